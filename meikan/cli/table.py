"""Text tables that line up with Japanese."""

import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from numbers import Number

from wcwidth import wcswidth, wcwidth

# Papers are other people's text, and must not steer the terminal.
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def plain(value: object) -> str:
    return "" if value is None else CONTROL.sub(" ", str(value))


def shorten(text: str, width: int) -> str:
    if wcswidth(text) <= width:
        return text
    used = 0
    for end, character in enumerate(text):
        used += wcwidth(character)
        if used >= width:
            return text[:end] + "…"
    return text


def screen_width() -> int:
    """Output that goes to a file or a pipe is never cut."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def table_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """The header's line, then one line a row. Columns of numbers align right."""
    values = list(rows)
    lines = [[plain(value) for value in row] for row in [header, *values]]
    for column in range(len(header)):
        width = max(wcswidth(line[column]) for line in lines)
        numeric = any(isinstance(row[column], Number) for row in values)
        for line in lines:
            padding = " " * (width - wcswidth(line[column]))
            line[column] = padding + line[column] if numeric else line[column] + padding
    return ["  ".join(line).rstrip() for line in lines]
