"""The ingest job: everything is stored in one transaction, or nothing is."""

import gc
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from meikan.db import papers
from meikan.db.database import Database
from meikan.errors import InputError
from meikan.ingest.identity import resolve_researchers
from meikan.ingest.load import Loader
from meikan.ingest.readers import read_records
from meikan.ingest.sources import expand
from meikan.ingest.tokens import Tokenizer
from meikan.progress import Advance, Progress, ignore
from meikan.records import Paper, Record

Input = str | os.PathLike[str] | Paper | Iterable[Paper]
"""A file, a folder, a URL, or papers."""

_OBJECTS_PER_COLLECTION = 200_000


class Reading:
    """The records of some inputs. A missing file is refused here, before any work starts."""

    def __init__(self, inputs: Iterable[Input]) -> None:
        self._parts = [
            (expand([item]), ()) if isinstance(item, str | os.PathLike) else ([], item) for item in inputs
        ]

    @property
    def size(self) -> int | None:
        """The number of bytes to read, if it is known."""
        sizes = [source.size for sources, _ in self._parts for source in sources]
        return None if None in sizes else sum(filter(None, sizes)) or None

    def records(self, advance: Advance = ignore) -> Iterator[Record]:
        for sources, given in self._parts:
            yield from read_records(sources, advance)
            for number, paper in enumerate([given] if isinstance(given, Paper) else given, 1):
                if not isinstance(paper, Paper):
                    raise InputError(f"item {number} is a {type(paper).__name__}, not a Paper")
                yield Record(paper, f"paper {number}")


@contextmanager
def _rare_collections() -> Iterator[None]:
    """At its default pace the garbage collector spends a third of an ingest rescanning live records."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _OBJECTS_PER_COLLECTION:
        yield
        return
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def run_ingest(
    database: Database, inputs: Iterable[Input], *, source: str, replace: bool, progress: Progress
) -> Counter[str]:
    """Store the papers, and count those "added", "replaced" and "unchanged"."""
    reading = Reading(inputs)
    database.migrate()
    with _rare_collections(), database.write() as connection, closing(Tokenizer(connection)) as tokenizer:
        # With `replace`, a paper just added may change further down the input, so tokenising has to wait.
        loader = Loader(connection, replace=replace, on_added=None if replace else tokenizer.add)
        with progress.stage("Reading", reading.size, "B") as advance:
            loader.load(reading.records(advance), source)
        if loader.counts["added"] or loader.counts["replaced"]:
            with progress.stage("Identifying researchers"):
                papers.mark_changed(connection)
                resolve_researchers(connection)
        tokenizer.finish(progress)
    return loader.counts
