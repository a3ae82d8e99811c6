"""JSON: one record a line, an array of records, or an API's page of results."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from meikan.errors import InputError
from meikan.ingest.readers.documents import stem_of
from meikan.ingest.readers.entries import Draft, Entry, File, entry, first_issn, paper_fields, without_tags
from meikan.ingest.readers.openalex import is_work, work_draft
from meikan.ingest.sources import MAX_RECORD_BYTES, read_whole, too_large
from meikan.text.authors import split_authors
from meikan.text.names import join_name

MAX_DEPTH = 256
"""As for XML, whose limit is libxml2's."""

# Python writes a data frame's missing values as NaN.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))
_SPACE = re.compile(r"[\s\ufeff]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
_TOO_DEEP = f"the record is nested over {MAX_DEPTH} deep, which is the limit"
_LISTS = ("results", "papers", "items", "records", "data")


def _from_csl(values: dict[str, Any]) -> dict[str, Any]:
    """CSL JSON, which Zotero and Crossref write, has its own keys for authors, date and venue."""

    def first(value: Any) -> Any:
        return next(iter(value), None) if isinstance(value, list) else value

    try:
        issued = values.get("issued") or {}
        return values | {
            "title": without_tags(first(values.get("title"))),
            "authors": [
                join_name(name.get("given", ""), name.get("family", "")) or name.get("literal", "")
                for name in values.get("author", ())
            ],
            "year": first(first(issued.get("date-parts"))) or issued.get("raw"),
            "venue": first(values.get("container-title")),
            "issn": first_issn(first(values.get("issn"))),
        }
    except (AttributeError, TypeError) as error:
        raise InputError(f"not shaped like CSL JSON ({error})") from error


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if not (nested := [item for item in level if isinstance(item, dict | list)]):
            return False
        level = [item for each in nested for item in (each.values() if isinstance(each, dict) else each)]
    return True


def _draft(value: object, columns: Mapping[str, str]) -> Draft:
    if not isinstance(value, dict):
        raise InputError("each record must be a JSON object")
    if _too_deep(value):
        raise InputError(_TOO_DEEP)
    if is_work(value):
        return work_draft(value)
    values = {key.strip().lower(): item for key, item in value.items()}
    if "authors" not in values and (isinstance(values.get("issued"), dict) or "container-title" in values):
        values = _from_csl(values)
    values |= {field: values.get(key.lower()) for field, key in columns.items()}
    if isinstance(values.get("authors"), str):
        values["authors"] = split_authors(values["authors"])
    file = values.get("file")
    return Draft(paper_fields(values), file=file if isinstance(file, str) and stem_of(file) else None)


def _entries(value: Any, where: str, columns: Mapping[str, str]) -> Iterator[Entry]:
    is_page = isinstance(value, dict) and not (value.get("abstract") or value.get("text"))
    for key in _LISTS if is_page else ():
        items = value.get(key)
        # A paper may have "results" too, but they have no titles of their own.
        if isinstance(items, list) and (not value.get("title") or any(map(_is_titled, items))):
            for number, item in enumerate(items, 1):
                yield entry(f"{where}, record {number}", _draft, item, columns)
            return
    yield entry(where, _draft, value, columns)


def _is_titled(item: object) -> bool:
    return isinstance(item, dict) and "title" in item


def _cause(error: Exception, advice: str = "") -> str:
    if isinstance(error, RecursionError):
        return _TOO_DEEP
    if _UNDECODED.search(getattr(error, "doc", "")):
        return "not valid UTF-8; give --encoding, or save the file as UTF-8"
    return f"not valid JSON ({getattr(error, 'msg', 'a number is too long')}){advice}"


def read_jsonl(file: File) -> Iterator[Entry]:
    # Undecodable bytes pass through as surrogates, which Paper refuses with this line's number.
    encoding = file.encoding or json.detect_encoding(file.stream.peek())
    lines = io.TextIOWrapper(file.stream, encoding=encoding, errors="surrogateescape")
    for number, line in enumerate(iter(lambda: lines.readline(MAX_RECORD_BYTES + 1), ""), 1):
        where = f"{file.name} line {number}"
        if len(line) > MAX_RECORD_BYTES:
            yield Entry(where, too_large())
            while line and not line.endswith("\n"):
                line = lines.readline(MAX_RECORD_BYTES)
        elif line.strip():
            try:
                value = _DECODER.decode(line.removeprefix("\ufeff"))
            except (ValueError, RecursionError) as error:
                yield Entry(where, InputError(_cause(error, "; each line must be one whole object")))
            else:
                yield from _entries(value, where, file.columns)


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level object, or item of a top-level array, after its position, which `json.loads` loses."""

    def skip(position: int) -> int:
        found = _SPACE.match(text, position)
        return found.end() if found else position

    position = skip(0)
    while position < len(text):
        if text[position] != "[":
            value, end = _DECODER.raw_decode(text, position)
            yield position, value
            position = skip(end)
            continue
        position = skip(position + 1)
        while not text.startswith("]", position):
            value, end = _DECODER.raw_decode(text, position)
            yield position, value
            position = skip(end)
            if not text.startswith((",", "]"), position):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, position)
            position = skip(position + 1) if text[position] == "," else position
        position = skip(position + 1)


def read_json(file: File) -> Iterator[Entry]:
    data = read_whole(file.stream, file.name)
    text = data.decode(file.encoding or json.detect_encoding(data), "surrogateescape")
    line, counted = 1, 0
    try:
        for number, (position, value) in enumerate(_values(text), 1):
            line, counted = line + text.count("\n", counted, position), position
            where = f"{file.name} line {line}" + (f", record {number}" if line == 1 < number else "")
            yield from _entries(value, where, file.columns)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.name} line {getattr(error, 'lineno', line)}: {_cause(error)}") from error
