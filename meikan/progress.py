"""Progress on stderr: a bar on a terminal, one line a stage elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

Advance = Callable[[int], object]


def ignore(steps: int) -> None:
    """The `Advance` for work that nobody watches."""


@dataclass(frozen=True)
class Progress:
    shown: bool = False

    @contextmanager
    def stage(self, name: str, total: int | None = None, unit: str = "it") -> Iterator[Advance]:
        if not self.shown:
            yield ignore
        elif not sys.stderr.isatty():
            print(f"{name}…", file=sys.stderr, flush=True)
            yield ignore
        else:
            from tqdm import tqdm

            plain = "{desc}…" if total is None and unit == "it" else None
            with tqdm(
                desc=name, total=total, unit=unit, unit_scale=unit == "B", leave=False, bar_format=plain
            ) as bar:
                yield bar.update
