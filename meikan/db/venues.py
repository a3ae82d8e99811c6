"""Journals and conferences."""

from meikan.db.database import Connection


def venue_for(connection: Connection, name: str, name_key: str, issn: str | None) -> int:
    """The venue with this ISSN, else the one with this name, else a new one."""
    found = (
        connection.execute("SELECT venue_id FROM meikan_store.venue_issns WHERE issn = %s", [issn]).fetchall()
        or connection.execute(
            "SELECT venue_id FROM meikan_store.venues WHERE name_key = %s", [name_key]
        ).fetchall()
        or connection.execute(
            "INSERT INTO meikan_store.venues (name, name_key) VALUES (%s, %s) RETURNING venue_id",
            [name, name_key],
        ).fetchall()
    )
    venue_id: int = found[0][0]
    if issn:
        connection.execute(
            "INSERT INTO meikan_store.venue_issns VALUES (%s, %s) ON CONFLICT DO NOTHING", [issn, venue_id]
        )
    return venue_id
