"""Papers in the rows of a table, whether it came from text or from a workbook."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from meikan.errors import InputError
from meikan.ingest.readers.columns import Layout, layout_of
from meikan.ingest.readers.delimited import ROWS_ABOVE_HEADER, SEPARATORS, Row, first_rows, strict_rows
from meikan.ingest.readers.entries import (
    Draft,
    Entry,
    UnknownFormatError,
    entry,
    first_issn,
    first_year,
    noted_pmid,
    paper_fields,
    with_pmid,
)
from meikan.records import Author
from meikan.text.authors import split_authors
from meikan.text.normalize import squash

log = logging.getLogger(__name__)

_MISSING = re.compile(r"(?i)[-–—―]|#?n/a|na|nan|null|none|\\N|なし|\[no abstract available\]")
_EXCEL_ERROR = re.compile(r"#(?:NAME\?|REF!|VALUE!|DIV/0!|NUM!)")
_KAKEN_MEMBER = re.compile(r"([^,]*?)(,.*?)?(?:\((\d{8})\))?")


def _kaken_member(line: str) -> Author:
    """`山森 花子 墨大学, 文学部, 教授 (10000001)`: only a space parts the name from the institution."""
    found = _KAKEN_MEMBER.fullmatch(" ".join(line.split()))
    assert found
    words = found[1].split()
    most = len(words) - 1 if found[2] or len(words) > 2 else len(words)
    length = max(1, min(most, max(2, sum(word.isascii() for word in words[:3]))))
    return Author(" ".join(words[:length]), found[3], affiliation=" ".join(words[length:]) + (found[2] or ""))


def _authors(cells: Sequence[str], affiliation: str, source: str | None) -> list[Author]:
    if source == "kaken":
        return [_kaken_member(line) for cell in cells for line in re.split("[\r\n;]", cell) if line.strip()]
    authors = [author for cell in cells for author in split_authors(cell)]
    places = [place.strip() for place in re.split("[;；]", affiliation)]
    if source == "scopus":
        places = [place.partition("., ")[2] for place in places]
    elif len(places) == 1 and not re.search("[,，、]", affiliation if len(authors) > 1 else ""):
        places *= len(authors)
    if len(places) != len(authors):
        return authors
    return [replace(a, affiliation=a.affiliation or place) for a, place in zip(authors, places, strict=True)]


def _issn(cell: str) -> str | None:
    # A spreadsheet takes 00079235 for a number, and drops its zeros.
    return first_issn(cell.zfill(8) if len(cell) > 3 else cell) or cell or None


def _draft(cells: Sequence[str], header: Sequence[str], layout: Layout) -> Draft:
    if any(cells[len(header) :]):
        raise InputError("more cells than headers; put quotes around a cell that holds the separator")
    if len(cells) == 1 < len(header) - 1:
        raise InputError(f"one cell under {len(header)} headers; is it a note, or part of the row above?")
    filled = {
        field: [
            value
            for place in places
            if (value := cells[place] if place < len(cells) else "")
            and (field == "title" or not _MISSING.fullmatch(value))
        ][: None if field in layout.joined else 1]
        for field, places in layout.columns.items()
    }
    cell = {field: "\n".join(values) for field, values in filled.items() if values}
    if broken := next((field for field, value in cell.items() if _EXCEL_ERROR.fullmatch(value)), None):
        raise InputError(f"{broken} holds the spreadsheet error {cell[broken]}")
    authors = _authors(filled.get("authors", []), cell.get("affiliation", ""), layout.source)
    pmid = cell.get("pmid") or noted_pmid(cell.get("note"))
    if pmid:
        # An author id holds within one source, so under "pubmed" it would make a second person.
        authors = [replace(author, id=None) for author in authors]
    fields = paper_fields(cell) | {
        "authors": authors,
        "year": cell.get("year") or first_year(cell.get("date")),
        "issn": _issn(cell.get("issn", "")),
    }
    label = cell.get("id") or cell.get("label")
    return with_pmid(Draft(fields, layout.source, label, cell.get("file")), pmid)


def find_header(rows: Sequence[Row], columns: Mapping[str, str]) -> tuple[int, int]:
    """The strength and the place of the row that looks most like a header."""
    strengths = [layout_of(cells, columns).strength for _, cells in rows]
    # One known word among several lines of prose is no header.
    strengths = [
        0 if strength == 1 and place and len(rows[place][1]) == 1 else strength
        for place, strength in enumerate(strengths)
    ]
    best = max(strengths, default=0)
    return best, strengths.index(best) if best else 0


def no_header(name: str, rows: Sequence[Row]) -> UnknownFormatError:
    widest = max((cells for _, cells in rows[:5]), key=lambda cells: sum(map(bool, cells)), default=[])
    shown = ", ".join(f'"{cell[:40]}"' for cell in widest[:12])
    if len(widest) < 2:
        return UnknownFormatError(f"{name}: not in a format that meikan reads; it starts with {shown}")
    return UnknownFormatError(
        f"{name}: no column of titles, abstracts or texts among {shown}; name it with --column title=HEADER"
    )


def _check(where: str, header: Sequence[str], layout: Layout, columns: Mapping[str, str]) -> None:
    for field, name in columns.items():
        if name and field not in layout.columns:
            known = ", ".join(filter(None, header))[:400]
            raise InputError(f'{where}: no column "{name}" for {field}; the headers are {known}')
    for field, places in layout.columns.items():
        if field not in layout.joined and len({squash(header[place]) for place in places}) < len(places):
            raise InputError(f'{where}: two columns are headed "{header[places[0]]}"; rename one')


def read_rows(rows: Iterable[Row], place: str, columns: Mapping[str, str]) -> Iterator[Entry]:
    """`rows` starts with the header. `place` is what goes before a row's number."""
    rows = iter(rows)
    number, header = next(rows)
    layout = layout_of(header, columns)
    _check(f"{place} {number}", header, layout, columns)
    for number, cells in rows:
        if cells != header:
            yield entry(f"{place} {number}", _draft, cells, header, layout)


def find_separator(text: str, columns: Mapping[str, str]) -> tuple[int, str, list[Row]]:
    """The strength of the best header, the separator that shows it, and the rows from the top."""
    tops = {separator: first_rows(text, separator, ROWS_ABOVE_HEADER) for separator in SEPARATORS}

    def merit(separator: str) -> tuple[int, int]:
        strength, place = find_header(tops[separator], columns)
        return strength, len(tops[separator][place][1]) if tops[separator] else 0

    separator = max(tops, key=merit)
    return merit(separator)[0], separator, tops[separator]


def read_delimited(text: str, name: str, columns: Mapping[str, str]) -> Iterator[Entry]:
    strength, separator, top = find_separator(text, columns)
    if not strength:
        raise no_header(name, top)
    above = find_header(top, columns)[1]
    if above > 3:
        log.warning("%s: passed over the %d rows above the header on line %d", name, above, top[above][0])
    return read_rows(islice(strict_rows(text, separator, name), above, None), f"{name} line", columns)
