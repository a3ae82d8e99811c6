"""What one `Corpus` and its parts share: the database, the worker and the open builds."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING

from meikan.db.builds import active_build, is_mapped
from meikan.db.database import Database
from meikan.progress import Progress
from meikan.worker import Worker

if TYPE_CHECKING:
    from meikan.encoder import Encoder
    from meikan.query.questions import Request
    from meikan.query.snapshot import Snapshots

log = logging.getLogger(__name__)


class Engine:
    def __init__(self, database: str | os.PathLike[str] | None, progress: Progress) -> None:
        self.database, self.progress, self.worker = Database(database), progress, Worker()
        self._lock = Lock()
        self._snapshots: Snapshots | None = None

    def close(self) -> None:
        self.worker.close()
        self.database.close()

    @property
    def snapshots(self) -> "Snapshots":
        from meikan.query.snapshot import Snapshots

        with self._lock:
            self._snapshots = self._snapshots or Snapshots(self.database.cache)
            return self._snapshots

    def encoder(self, name: str | os.PathLike[str] | None) -> "Encoder | None":
        from meikan.encoder import Encoder

        return None if name is None else Encoder(name, self.worker)

    @contextmanager
    def request(self) -> Iterator["Request"]:
        from meikan.query.questions import Request

        with self.database.read() as connection:
            build, snapshot = self.snapshots.active(connection)
            yield Request(connection, build, snapshot, self.encoder(build.options.get("encoder")))

    def build(
        self, dimensions: int | None, min_count: int | None, encoder: str | os.PathLike[str] | None
    ) -> None:
        with self.database.building():
            self._build(dimensions, min_count, encoder)

    def _build(
        self, dimensions: int | None, min_count: int | None, encoder: str | os.PathLike[str] | None
    ) -> None:
        from meikan.ingest.build import run_build

        run_build(
            self.database,
            self.snapshots,
            dimensions=dimensions,
            min_count=min_count,
            encoder=self.encoder(encoder),
            progress=self.progress,
        )
        self.complete_map()

    def complete_map(self) -> None:
        """Draw the active build's map if that is quick and has not been done."""
        from meikan.query.maps import QUICK_PEOPLE

        with self.database.read() as connection:
            build = active_build(connection)
            if not build or is_mapped(connection, build.build_id):
                return
        if 0 < build.researchers <= QUICK_PEOPLE:
            self.make_map()

    def catch_up(self, dimensions: int | None = None) -> None:
        """Build as last time, if the papers or the dimensions have changed since."""
        # Deciding outside the turn would repeat a build under way, or undo the options that it sets.
        with self.database.building():
            self._catch_up(dimensions)

    def _catch_up(self, dimensions: int | None) -> None:
        with self.database.read() as connection:
            last = active_build(connection)
        options = dict(last.options if last else {})
        if dimensions:
            options["dimensions"] = dimensions
        if last is None or last.is_stale or options != last.options:
            from meikan.ingest.build import TooFewPapersError

            try:
                self._build(options.get("dimensions"), options.get("min_count"), options.get("encoder"))
            except TooFewPapersError as error:
                log.warning("the papers are stored, but %s", error)
        else:
            # The last run may have been killed between its build and the map.
            self.complete_map()

    def make_map(self) -> None:
        from meikan.query.maps import make_map
        from meikan.query.questions import Request

        with self.database.write() as connection, self.progress.stage("Drawing the map"):
            make_map(Request(connection, *self.snapshots.active(connection), None))
