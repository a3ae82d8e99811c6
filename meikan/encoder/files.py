"""A model's files: in a folder, in the hub's cache or on the hub."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from meikan.errors import import_extra


@dataclass(frozen=True)
class ModelFiles:
    name: str
    download: bool

    def find(self, *filenames: str) -> Path | None:
        """The first of these files that the model has."""
        return next(filter(None, map(self._find, filenames)), None)

    def settings(self, filename: str) -> Any:
        """The content of a JSON file, or an empty dict."""
        path = self.find(filename)
        return json.loads(path.read_bytes()) if path else {}

    def _find(self, filename: str) -> Path | None:
        if Path(self.name).is_absolute():
            path = Path(self.name, filename)
            return path if path.is_file() else None
        hub = import_extra("huggingface_hub", "encoder")
        cached = hub.try_to_load_from_cache(self.name, filename)
        if isinstance(cached, str):
            return Path(cached)
        listed = self.download and filename in self._listing
        return Path(hub.hf_hub_download(self.name, filename)) if listed else None

    @cached_property
    def _listing(self) -> list[str]:
        # Asking for a file instead would not do: through a mirror, a missing one looks like a network fault.
        return list(import_extra("huggingface_hub", "encoder").list_repo_files(self.name))
