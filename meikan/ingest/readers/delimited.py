"""Text tables as spreadsheets save them: any usual separator and encoding, perhaps under a title."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from meikan.errors import InputError

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

_SEPARATORS = ",\t;|"
_ROWS_ABOVE_HEADER = 20


def decode(data: bytes, name: str) -> str:
    import charset_normalizer

    found = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp932", "cp1252"]).best()
    if found is None:
        raise InputError(f"{name}: not text in UTF-8, UTF-16, Shift_JIS or Windows-1252; save it as UTF-8")
    return str(found).removeprefix("\ufeff")


def _rows(text: str, separator: str, name: str) -> Iterator[Row]:
    reader, line = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name} line {line}: {error}; is a quotation mark left open?") from error


def find_table(text: str, name: str, is_header: Callable[[Sequence[str]], bool]) -> Iterator[Row] | None:
    """The header and the rows below it, without blank ones, or None if no separator shows a header."""
    for separator in _SEPARATORS:
        for above, (_, cells) in enumerate(islice(_rows(text, separator, name), _ROWS_ABOVE_HEADER)):
            if is_header(cells):
                return islice(_rows(text, separator, name), above, None)
    return None
