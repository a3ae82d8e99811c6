"""JSON Lines: one paper record a line."""

import io
import json
from collections.abc import Iterator

from meikan.errors import InputError, located
from meikan.records import Paper, Record

# Python writes a data frame's missing values as NaN.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))


def read_jsonl(stream: io.BufferedReader, name: str) -> Iterator[Record]:
    # Undecodable bytes pass through as surrogates, which Paper refuses with this line's number.
    lines = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"{name} line {number}"
        with located(where):
            try:
                values = _DECODER.decode(line.removeprefix("\ufeff"))
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "nested too deeply, or a number is too long")
                raise InputError(f"not valid JSON ({cause}); each line must be one whole object") from error
            if not isinstance(values, dict):
                raise InputError("each line must be a JSON object")
            paper = Paper.from_dict(values)
        yield Record(paper, where)
