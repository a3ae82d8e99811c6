"""The papers that a build is made of, read as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from meikan.db.bulk import copy_out, unpack_ints
from meikan.db.database import Connection

Ints = NDArray[np.int32]
Rows = tuple[Ints, NDArray[np.int64]]
"""Values end to end, and the length of each row."""


class StoredCollection(NamedTuple):
    paper_ids: Ints
    tokens_ids: NDArray[np.int64]
    years: Ints
    venue_ids: Ints
    title_lengths: Ints
    abstract_lengths: Ints
    tokens: Rows
    authors: Rows
    term_order: Ints


CURRENT_PAPERS = """
    SELECT p.paper_id, t.tokens_id, p.year, p.venue_id, coalesce(a.ids, '{}') AS researcher_ids,
           row_number() OVER (ORDER BY p.source, p.key) AS place
    FROM meikan_store.papers p
    JOIN meikan_store.tokens t ON t.paper_id = p.paper_id AND t.is_current
    LEFT JOIN (
        SELECT paper_id, array_agg(researcher_id ORDER BY position) AS ids
        FROM (
            SELECT paper_id, researcher_id, min(position) AS position
            FROM meikan_store.authorships JOIN meikan_store.signatures USING (signature_id) GROUP BY 1, 2
        ) once
        GROUP BY paper_id
    ) a ON a.paper_id = p.paper_id
"""
"""`place` orders papers by key, so that a fit does not depend on the order of ingestion.

Removed people are included: they are hidden when a build is read, so that a removal needs no new one.
"""


def _end_to_end(arrays: Sequence[Ints]) -> Rows:
    return np.concatenate([np.zeros(0, np.int32), *arrays]), np.fromiter(map(len, arrays), np.int64)


def size(connection: Connection) -> tuple[int, int, int, int]:
    """How many papers, words, researchers and terms a build would read."""
    [sizes] = connection.execute(
        """
        SELECT count(*), coalesce(sum(cardinality(title) + cardinality(abstract) + cardinality(body)), 0),
               (SELECT count(*) FROM meikan_store.researchers WHERE papers > 0),
               (SELECT count(*) FROM meikan_store.terms)
        FROM meikan_store.tokens WHERE is_current
        """
    )
    return tuple(sizes)


def read_collection(connection: Connection, build_id: int | None = None) -> StoredCollection:
    """A build's papers, or without a build the papers as they are now. 0 stands for no year or venue."""
    papers = (
        CURRENT_PAPERS
        if build_id is None
        else f"SELECT * FROM meikan_store.build_papers WHERE build_id = {build_id:d}"
    )
    query = f"""
        SELECT p.place::int, p.paper_id, p.tokens_id, coalesce(p.year, 0), coalesce(p.venue_id, 0),
               cardinality(t.title), cardinality(t.abstract),
               t.title || t.abstract || t.body, p.researcher_ids
        FROM ({papers}) p JOIN meikan_store.tokens t USING (tokens_id)
    """
    types = ["int4", "int4", "int8", "int4", "int4", "int4", "int4", "bytea", "bytea"]
    rows = sorted((*row[:-2], *map(unpack_ints, row[-2:])) for row in copy_out(connection, query, types))
    _, paper_ids, tokens_ids, *numbers, tokens, authors = (
        zip(*rows, strict=True) if rows else [()] * len(types)
    )
    [(order,)] = copy_out(
        connection, "SELECT array(SELECT term_id FROM meikan_store.terms ORDER BY term)", ["bytea"]
    )
    years, venue_ids, title_lengths, abstract_lengths = (np.array(column, np.int32) for column in numbers)
    return StoredCollection(
        np.array(paper_ids, np.int32),
        np.array(tokens_ids, np.int64),
        years,
        venue_ids,
        title_lengths,
        abstract_lengths,
        _end_to_end(tokens),
        _end_to_end(authors),
        unpack_ints(order),
    )


def read_tokens(connection: Connection, tokens_ids: Sequence[int]) -> Rows:
    """The term ids of some papers, in no particular order."""
    query = "SELECT title || abstract || body FROM meikan_store.tokens WHERE tokens_id = ANY(%s)"
    rows = copy_out(connection, query, ["bytea"], [list(tokens_ids)])
    return _end_to_end([unpack_ints(packed) for (packed,) in rows])


def read_printed_names(connection: Connection) -> dict[int, str]:
    """For each paper id, its authors' names in one text."""
    query = "SELECT paper_id, string_agg(printed_name, ', ') FROM meikan_store.authorships GROUP BY paper_id"
    return dict(connection.execute(query, binary=True))
