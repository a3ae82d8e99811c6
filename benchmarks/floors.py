"""The least that a stage could do."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import ipadic
import MeCab

from meikan.db.database import Connection


def parse(lines: Iterable[bytes]) -> list[Any]:
    return list(map(json.loads, lines))


def mecab(texts: Sequence[str]) -> int:
    """Forms and base forms as one string a text, which nothing reads."""
    tagger = MeCab.Tagger(ipadic.MECAB_ARGS + r' -F "%m\\t%f[6]\\n" -U "%m\\t%m\\n" -E ""')
    return sum(len(tagger.parse(text)) for text in texts)


def copy(connection: Connection, values: Iterable[bytes]) -> None:
    """Into a table with no index or constraint."""
    connection.execute("CREATE TABLE bare (value bytea)")
    connection.execute("ALTER TABLE bare ALTER value SET STORAGE EXTERNAL")
    with connection.cursor().copy("COPY bare FROM STDIN (FORMAT BINARY)") as stream:
        for value in values:
            stream.write_row([value])
    connection.execute("DROP TABLE bare")
