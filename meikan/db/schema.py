"""Checking and migrating the schema."""

from pathlib import Path
from typing import Any

import psycopg
import sqlalchemy

from meikan.errors import DatabaseError

MIGRATIONS = Path(__file__).with_name("migrations")
# Revisions are numbered, which spares each query process the import of Alembic.
HEAD = max(file.name[:4] for file in MIGRATIONS.glob("versions/[0-9]*.py"))
MIGRATION_LOCK = 0x6D65696B616E01


def is_current(connection: psycopg.Connection[Any]) -> bool | None:
    """Whether the schema is this release's; None if there is none. A newer one is refused."""
    if connection.execute("SELECT to_regclass('meikan_store.alembic_version')").fetchone() == (None,):
        return None
    [(revision,)] = connection.execute("SELECT version_num FROM meikan_store.alembic_version")
    if revision > HEAD:
        raise DatabaseError(
            f"this database was written by a newer meikan (schema {revision}; this release knows {HEAD}). "
            "Upgrade meikan."
        )
    return bool(revision == HEAD)


def _prepare_server(connection: psycopg.Connection[Any]) -> None:
    if connection.info.server_version < 160000:
        found = connection.info.parameter_status("server_version")
        raise DatabaseError(f"meikan needs PostgreSQL 16 or later, and this server is {found}")
    if connection.info.parameter_status("server_encoding") != "UTF8":
        raise DatabaseError("meikan needs a database created with ENCODING 'UTF8'")
    try:
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.Error as error:
        raise DatabaseError(
            f"cannot enable pgvector ({error.diag.message_primary}). Install it on the server, "
            "and have a superuser run CREATE EXTENSION vector in this database."
        ) from error
    [(version, home)] = connection.execute(
        "SELECT extversion, extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
    )
    if [int(part) for part in version.split(".")[:2]] < [0, 8]:
        raise DatabaseError(f"meikan needs pgvector 0.8 or later, and this database has {version}")
    connection.execute("SELECT set_config('search_path', %s, true)", [home])
    connection.execute("CREATE SCHEMA IF NOT EXISTS meikan_store")


def migrate(engine: sqlalchemy.Engine) -> None:
    """Create or upgrade the schema, in one transaction."""
    with engine.begin() as transaction:
        connection: Any = transaction.connection.driver_connection
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        if is_current(connection):
            return
        from alembic import command, config

        _prepare_server(connection)
        settings = config.Config(attributes={"connection": transaction})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")
