"""What the benchmarks share: a corpus as arrays, and a stopwatch."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

import click

from meikan.db.database import Database
from meikan.evaluate.trials import Material, read_material

T = TypeVar("T")

with_abstracts = click.option("--with-abstracts", is_flag=True, help="Use only the papers that have one.")


def material(database: str, with_abstracts: bool) -> Material:
    with closing(Database(database)) as opened, opened.read() as connection:
        return read_material(connection, with_abstracts=with_abstracts)


def timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started
