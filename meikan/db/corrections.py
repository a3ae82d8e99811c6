"""The log of what users have said about who is who."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from meikan.db.bulk import copy_in
from meikan.db.database import Connection
from meikan.db.identity import Signature
from meikan.results import Correction


class Alias(NamedTuple):
    """The names of one person, and their ids; "" where there is none."""

    name_keys: list[str]
    id_source: str = ""
    author_id: str = ""
    orcid: str = ""


def history(connection: Connection) -> list[Correction]:
    """The oldest first."""
    rows = connection.execute(
        """
        SELECT correction_id, kind, researcher_ids, description, created_at
        FROM meikan_store.corrections ORDER BY correction_id
        """
    )
    return [
        Correction(number, kind, tuple(ids), description, made.isoformat(timespec="seconds"))
        for number, kind, ids, description, made in rows
    ]


def insert(connection: Connection, kind: str, researcher_ids: Sequence[int], description: str) -> Correction:
    connection.execute(
        "INSERT INTO meikan_store.corrections (kind, researcher_ids, description) VALUES (%s, %s::int[], %s)",
        [kind, list(researcher_ids), description],
    )
    return history(connection)[-1]


def delete(connection: Connection, correction_id: int) -> None:
    connection.execute("DELETE FROM meikan_store.corrections WHERE correction_id = %s", [correction_id])


def own_ids(connection: Connection, researcher_id: int) -> list[int]:
    """The ids that merges and aliases have joined into this one, itself first."""
    rows = connection.execute(
        "SELECT researcher_id FROM meikan_store.researchers WHERE merged_into = %s AND successor IS NULL",
        [researcher_id],
    )
    return [researcher_id, *sorted(own_id for (own_id,) in rows)]


def insert_aliases(connection: Connection, correction_id: int, people: Iterable[Alias]) -> None:
    columns = {"correction_id": "int4", "name_keys": "text[]"} | dict.fromkeys(Alias._fields[1:], "text")
    copy_in(connection, "meikan_store.aliases", columns, ((correction_id, *person) for person in people))


def aliases(connection: Connection) -> list[tuple[int, Alias]]:
    """Each with the id of its import."""
    rows = connection.execute(
        "SELECT correction_id, name_keys, id_source, author_id, orcid FROM meikan_store.aliases "
        "ORDER BY 1, 2, 3, 4, 5"
    )
    return [(correction_id, Alias(*rest)) for correction_id, *rest in rows]


def owned_signatures(connection: Connection) -> list[tuple[int, Signature]]:
    """Each signature that has ever been given a researcher, with that id before any merge."""
    rows = connection.execute(
        """
        SELECT own_id, name_key, id_source, author_id, orcid FROM meikan_store.signatures
        WHERE own_id IS NOT NULL AND split_id = 0
        """
    )
    return [(own_id, Signature(*rest)) for own_id, *rest in rows]


def signed_papers(connection: Connection, researcher_id: int) -> list[tuple[int, str, str]]:
    """Each of someone's papers, with the author id and the ORCID that tie it to them."""
    return connection.execute(
        """
        SELECT paper_id, CASE split_id WHEN 0 THEN author_id ELSE '' END,
               CASE split_id WHEN 0 THEN orcid ELSE '' END
        FROM meikan_store.authorships JOIN meikan_store.signatures USING (signature_id)
        WHERE researcher_id = %s
        """,
        [researcher_id],
    ).fetchall()


def insert_split(
    connection: Connection, correction_id: int, researcher_id: int, paper_ids: list[int]
) -> None:
    connection.execute(
        """
        INSERT INTO meikan_store.split_papers (correction_id, source, key, position, name_key)
        SELECT %s, r.source, r.key, a.position, s.name_key
        FROM meikan_store.authorships a
        JOIN meikan_store.signatures s USING (signature_id)
        JOIN meikan_store.records r USING (paper_id)
        WHERE s.researcher_id = %s AND paper_id = ANY(%s::int[])
        """,
        [correction_id, researcher_id, paper_ids],
    )


def apply_splits(connection: Connection) -> None:
    """Move each authorship that a split names to a copy of its signature, and any other back from one.

    A paper may have changed since, so the author is found by name; among namesakes, by nearest position.
    """
    connection.execute(
        """
        CREATE TEMPORARY TABLE moves AS
        WITH named AS (
            SELECT DISTINCT ON (x.correction_id, x.source, x.key, x.position)
                   a.paper_id, a.position, x.correction_id, c.researcher_ids[2] AS split_id
            FROM meikan_store.split_papers x
            JOIN meikan_store.corrections c USING (correction_id)
            JOIN meikan_store.records r USING (source, key)
            JOIN meikan_store.authorships a USING (paper_id)
            JOIN meikan_store.signatures s ON s.signature_id = a.signature_id AND s.name_key = x.name_key
            ORDER BY x.correction_id, x.source, x.key, x.position, abs(a.position - x.position), a.position
        ), wanted AS (
            SELECT DISTINCT ON (paper_id, position) * FROM (
                SELECT * FROM named
                UNION ALL
                SELECT paper_id, position, 0, 0
                FROM meikan_store.authorships JOIN meikan_store.signatures USING (signature_id)
                WHERE split_id <> 0
            ) either
            ORDER BY paper_id, position, correction_id DESC
        )
        SELECT paper_id, position, s.name_key, s.id_source, s.author_id, s.orcid, w.split_id
        FROM wanted w
        JOIN meikan_store.authorships USING (paper_id, position)
        JOIN meikan_store.signatures s USING (signature_id)
        WHERE s.split_id <> w.split_id;

        INSERT INTO meikan_store.signatures
            (name_key, id_source, author_id, orcid, split_id, own_id, researcher_id)
        SELECT DISTINCT name_key, id_source, author_id, orcid, split_id, split_id, split_id
        FROM moves WHERE split_id <> 0
        ON CONFLICT DO NOTHING;

        UPDATE meikan_store.authorships a SET signature_id = s.signature_id
        FROM moves m JOIN meikan_store.signatures s USING (name_key, id_source, author_id, orcid, split_id)
        WHERE a.paper_id = m.paper_id AND a.position = m.position;

        DROP TABLE moves
        """
    )
