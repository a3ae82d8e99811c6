"""pgvector's HNSW index over a large space's researchers, which the SQL functions use where it exists."""

from contextlib import suppress

from psycopg.errors import LockNotAvailable

from meikan.db.builds import StoredBuild
from meikan.db.database import Connection

INDEXED_FROM = 100_000_000
"""In researchers times dimensions."""
_PREFIX = "researchers_hnsw_"
_MOST_MEGABYTES = 900
"""A parallel build keeps its graph in shared memory, of which docker-compose.yml grants a gigabyte."""


def _indexed_spaces(connection: Connection) -> set[int]:
    query = (
        "SELECT indexname FROM pg_indexes WHERE schemaname = 'meikan_store' AND starts_with(indexname, %s)"
    )
    return {int(name.removeprefix(_PREFIX)) for (name,) in connection.execute(query, [_PREFIX])}


def is_missing(connection: Connection, build: StoredBuild) -> bool:
    large = build.researchers * build.dimensions >= INDEXED_FROM
    return large and build.space_id not in _indexed_spaces(connection)


def create(connection: Connection, build: StoredBuild) -> None:
    """Half precision, since an index on `vector` stops at 2,000 dimensions."""
    [(home,)] = connection.execute(
        "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
    )
    megabytes = min(64 + build.researchers * (2 * build.dimensions + 1_000) // 2**20, _MOST_MEGABYTES)
    connection.execute(
        f"""
        SET LOCAL maintenance_work_mem = '{megabytes}MB';
        CREATE INDEX IF NOT EXISTS {_PREFIX}{build.space_id} ON meikan_store.researcher_vectors
        USING hnsw ((embedding::{home}.halfvec({build.dimensions})) {home}.halfvec_cosine_ops)
        WHERE space_id = {build.space_id}
        """
    )


def drop_all(connection: Connection) -> None:
    for space_id in _indexed_spaces(connection):
        connection.execute(f"DROP INDEX meikan_store.{_PREFIX}{space_id}")


def drop_unused(session: Connection) -> None:
    """Without holding searches up. An index that a long transaction pins is left for the next time."""
    indexed = _indexed_spaces(session)
    kept = {space_id for (space_id,) in session.execute("SELECT space_id FROM meikan_store.spaces")}
    session.execute("SET lock_timeout = '5s'")
    for space_id in indexed - kept:
        with suppress(LockNotAvailable):
            session.execute(f"DROP INDEX CONCURRENTLY IF EXISTS meikan_store.{_PREFIX}{space_id}")
    session.execute("RESET lock_timeout")
