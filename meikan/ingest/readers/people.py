"""A list of people: one id, ORCID or name a line."""

import os
from pathlib import Path

from meikan.errors import InputError
from meikan.options import People, Person


def _read(path: Path) -> list[str]:
    """Blank lines and lines that start with # are passed. Quotes that a spreadsheet added are removed."""
    try:
        lines = path.expanduser().read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not valid UTF-8; save the file as UTF-8") from error
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from error
    people = (line.strip().strip(',;"').strip() for line in lines)
    return [person for person in people if person and not person.startswith("#")]


def read_people(given: People) -> list[Person]:
    """The people given, with each file's in its place."""
    people: list[Person] = []
    for item in [given] if isinstance(given, int | str | os.PathLike) else given:
        people += _read(Path(item)) if isinstance(item, os.PathLike) else [item]
    return people
