"""The exceptions that meikan raises on purpose."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


class MeikanError(Exception):
    """The root of every expected failure. Its message says where, and what to do."""


class InputError(MeikanError):
    """A file, record, query or option cannot be used as given."""


class NotFoundError(MeikanError):
    """No such researcher or paper, or no build yet."""


class DatabaseError(MeikanError):
    """The database cannot be started, reached or used."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put a file and line in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a package that only an extra installs, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MeikanError(
            f'this needs {error.name}, from the "{extra}" extra. '
            f'In a clone of meikan, run: pip install ".[{extra}]"'
        ) from error
