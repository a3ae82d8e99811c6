"""Signatures, and the researchers that they are assigned to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from meikan.db.bulk import copy_in, new_ids
from meikan.db.database import Connection


class Signature(NamedTuple):
    """A name with the ids printed beside it; "" where there is none."""

    name_key: str
    id_source: str = ""
    author_id: str = ""
    orcid: str = ""


def all_signature_ids(connection: Connection) -> dict[Signature, int]:
    rows = connection.execute(
        "SELECT signature_id, name_key, id_source, author_id, orcid FROM meikan_store.signatures"
    )
    return {Signature(*signature): signature_id for signature_id, *signature in rows}


def insert_signatures(connection: Connection, signatures: Sequence[Signature]) -> list[int]:
    ids = new_ids(connection, "meikan_store.signatures", "signature_id", len(signatures))
    columns = {"signature_id": "int4"} | dict.fromkeys(Signature._fields, "text")
    rows = ((signature_id, *signature) for signature_id, signature in zip(ids, signatures, strict=True))
    copy_in(connection, "meikan_store.signatures", columns, rows)
    return ids


def signatures_in_use(connection: Connection) -> list[tuple[int, int | None, Signature]]:
    """The id, the researcher so far and the content of each signature on a paper, oldest first."""
    rows = connection.execute(
        """
        SELECT signature_id, researcher_id, name_key, id_source, author_id, orcid
        FROM meikan_store.signatures
        WHERE signature_id IN (SELECT signature_id FROM meikan_store.authorships)
        ORDER BY signature_id
        """
    )
    return [(signature_id, researcher_id, Signature(*rest)) for signature_id, researcher_id, *rest in rows]


def retired_signatures(connection: Connection) -> list[tuple[int, Signature]]:
    """The last researcher and the content of each signature that is no longer on any paper."""
    rows = connection.execute(
        """
        SELECT researcher_id, name_key, id_source, author_id, orcid
        FROM meikan_store.signatures s
        WHERE researcher_id IS NOT NULL
          AND NOT EXISTS (SELECT FROM meikan_store.authorships a WHERE a.signature_id = s.signature_id)
        """
    )
    return [(researcher_id, Signature(*rest)) for researcher_id, *rest in rows]


def new_researchers(connection: Connection, count: int) -> list[int]:
    ids = new_ids(connection, "meikan_store.researchers", "researcher_id", count)
    copy_in(connection, "meikan_store.researchers", {"researcher_id": "int4"}, zip(ids))
    return ids


def assign_signatures(connection: Connection, researcher_of: Mapping[int, int]) -> None:
    # psycopg adapts a list element by element, which is slow for a whole corpus.
    arrays = ["{" + ",".join(map(str, ids)) + "}" for ids in (researcher_of, researcher_of.values())]
    connection.execute(
        """
        UPDATE meikan_store.signatures s SET researcher_id = new.researcher_id
        FROM unnest(%s::int[], %s::int[]) AS new (signature_id, researcher_id)
        WHERE s.signature_id = new.signature_id
        """,
        arrays,
    )


def redirect(connection: Connection, successor_of: Mapping[int, int]) -> None:
    """Let ids that lost all their signatures lead, in one step, to the people who took them."""
    pairs = [{"old": old, "new": new} for old, new in successor_of.items()]
    for statement in (
        "UPDATE meikan_store.researchers SET merged_into = %(new)s "
        "WHERE researcher_id = %(old)s OR merged_into = %(old)s",
        "UPDATE meikan_store.signatures SET researcher_id = %(new)s WHERE researcher_id = %(old)s",
    ):
        connection.cursor().executemany(statement, pairs)


def summarise_researchers(connection: Connection) -> None:
    """Give each person their commonest spelling, their latest affiliation and their number of papers."""
    connection.execute(
        """
        ANALYZE meikan_store.signatures, meikan_store.researchers;

        UPDATE meikan_store.researchers r
        SET name = now.name, orcid = now.orcid, affiliation = now.affiliation, papers = now.papers
        FROM (
            SELECT s.researcher_id,
                   mode() WITHIN GROUP (ORDER BY a.display_name COLLATE "C") AS name,
                   nullif(max(s.orcid), '') AS orcid,
                   (array_agg(a.affiliation ORDER BY p.year DESC NULLS LAST, p.key DESC)
                       FILTER (WHERE a.affiliation IS NOT NULL))[1] AS affiliation,
                   count(DISTINCT a.paper_id) AS papers
            FROM meikan_store.authorships a
            JOIN meikan_store.signatures s USING (signature_id)
            JOIN meikan_store.papers p USING (paper_id)
            GROUP BY s.researcher_id
        ) now
        WHERE r.researcher_id = now.researcher_id
          AND (r.name, r.orcid, r.affiliation, r.papers)
              IS DISTINCT FROM (now.name, now.orcid, now.affiliation, now.papers);

        UPDATE meikan_store.researchers r SET papers = 0
        WHERE papers > 0
          AND NOT EXISTS (SELECT FROM meikan.authorships a WHERE a.researcher_id = r.researcher_id);

        ANALYZE meikan_store.researchers
        """
    )
