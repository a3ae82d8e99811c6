"""Records of one work from several sources."""

from collections.abc import Sequence
from typing import NamedTuple

from meikan.db import papers
from meikan.db.database import Connection
from meikan.db.papers import Key

_KEYS = "(source, key) IN (SELECT * FROM unnest(%s::text[], %s::text[]))"


class Holding(NamedTuple):
    """`named_by` lists the sources that have given the paper an id. The greater `fullness` is kept."""

    named_by: list[str]
    fullness: tuple[object, ...]


def _columns(keys: Sequence[Key]) -> list[list[str]]:
    return [[source for source, _ in keys], [key for _, key in keys]]


def digests(connection: Connection, keys: Sequence[Key]) -> dict[Key, bytes]:
    """The digests of those of these records that were left out as duplicates."""
    if not connection.execute("SELECT FROM meikan_store.duplicates LIMIT 1").rowcount:
        return {}
    query = f"SELECT source, key, digest FROM meikan_store.duplicates WHERE {_KEYS}"
    return {(source, key): digest for source, key, digest in connection.execute(query, _columns(keys))}


def forget(connection: Connection, keys: Sequence[Key]) -> None:
    if keys:
        connection.execute(f"DELETE FROM meikan_store.duplicates WHERE {_KEYS}", _columns(keys))


def forget_those_of(connection: Connection, paper_ids: list[int]) -> None:
    connection.execute("DELETE FROM meikan_store.duplicates WHERE paper_id = ANY(%s::int[])", [paper_ids])


def alike(connection: Connection) -> list[list[int]]:
    """Sets of papers that share a DOI or a PMID, and then those that share title, year and first author.

    A number that one source gives to several papers, such as the DOI of a whole supplement, proves nothing.
    """
    rows = connection.execute(
        r"""
        SELECT array_agg(DISTINCT paper_id ORDER BY paper_id) AS ids
        FROM meikan_store.records,
             LATERAL (VALUES (1, substring(lower(doi) FROM '^10\..+/.+')), (2, pmid), (3, work::text))
                 AS marks (kind, mark)
        WHERE mark IS NOT NULL
        GROUP BY kind, mark COLLATE "C"
        HAVING min(paper_id) < max(paper_id)
           AND (kind = 3 OR count(DISTINCT source) = count(DISTINCT (source, paper_id)))
        ORDER BY kind, ids
        """
    )
    return [ids for (ids,) in rows]


def holdings(connection: Connection, paper_ids: list[int]) -> dict[int, Holding]:
    rows = connection.execute(
        """
        SELECT paper_id,
               array(SELECT source FROM meikan_store.records r
                     WHERE r.paper_id = p.paper_id AND r.source_id IS NOT NULL),
               body IS NOT NULL, abstract IS NOT NULL, a.*,
               coalesce(octet_length(body), 0) + coalesce(octet_length(abstract), 0), source, key
        FROM meikan_store.papers p,
             LATERAL (
                 SELECT count(*), count(*) FILTER (WHERE author_id > '' OR orcid > '') + count(affiliation),
                        coalesce(sum(length(name_key)), 0)
                 FROM meikan_store.authorships a JOIN meikan_store.signatures USING (signature_id)
                 WHERE a.paper_id = p.paper_id
             ) a
        WHERE paper_id = ANY(%s::int[])
        """,
        [paper_ids],
    )
    return {paper_id: Holding(named_by, tuple(fullness)) for paper_id, named_by, *fullness in rows}


def fold(connection: Connection, kept: int, others: list[int]) -> None:
    """Keep one paper in the place of the others, with its gaps filled, under the oldest of their ids."""
    values = {"kept": kept, "others": others, "oldest": min(kept, *others)}
    gaps = ", ".join(
        f"{name} = coalesce({name}, "
        f"(SELECT min({name}) FROM meikan_store.papers WHERE paper_id = ANY(%(others)s)))"
        for name in ("year", "venue_id", "doi", "pmid", "url")
    )
    for statement in (
        f"UPDATE meikan_store.papers SET {gaps} WHERE paper_id = %(kept)s",
        "UPDATE meikan_store.duplicates SET paper_id = %(kept)s WHERE paper_id = ANY(%(others)s)",
        """
        INSERT INTO meikan_store.duplicates (source, key, paper_id, digest, source_id, doi, pmid, work)
        SELECT source, key, %(kept)s, digest, source_id, doi, pmid, work
        FROM meikan_store.papers WHERE paper_id = ANY(%(others)s)
        """,
    ):
        connection.execute(statement, values)
    papers.delete_papers(connection, others)
    if values["oldest"] != kept:
        for table, condition in (("papers", "true"), ("tokens", "is_current")):
            connection.execute(
                f"UPDATE meikan_store.{table} SET paper_id = %(oldest)s "
                f"WHERE paper_id = %(kept)s AND {condition}",
                values,
            )
