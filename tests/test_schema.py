from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from meikan.db import schema
from meikan.db.database import Database, NoCorpusError
from meikan.db.embedded import EmbeddedServer
from meikan.errors import DatabaseError
from meikan.ingest.job import run_ingest
from meikan.progress import Progress
from meikan.records import Paper


def execute(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def ingest(database):
    paper = Paper(title="墨の maps", authors=["Ada Quill"])
    return run_ingest(database, [paper], source="local", replace=False, progress=Progress())


def read(database):
    with database.read() as connection:
        return connection.execute("SELECT name, papers FROM meikan.researchers").fetchall()


@pytest.fixture
def empty_url(new_database_url):
    return new_database_url(migrated=False)


@pytest.mark.parametrize("use", [read, ingest, Database.migrate])
def test_a_newer_database_is_refused(database, database_url, use):
    execute(database_url, "UPDATE meikan_store.alembic_version SET version_num = '9999'")
    with pytest.raises(DatabaseError, match="written by a newer meikan"):
        use(database)


def test_reading_does_not_upgrade_an_older_database(database, database_url):
    execute(database_url, "UPDATE meikan_store.alembic_version SET version_num = '0000'")
    with pytest.raises(DatabaseError, match="meikan db migrate"):
        read(database)


def test_reading_an_empty_database_creates_nothing(empty_url):
    with closing(Database(empty_url)) as database, pytest.raises(NoCorpusError, match="meikan ingest"):
        read(database)
    assert execute(empty_url, "SELECT nspname FROM pg_namespace WHERE nspname LIKE 'meikan%'") == []
    assert execute(empty_url, "SELECT extname FROM pg_extension WHERE extname = 'vector'") == []


def test_a_reading_transaction_cannot_run_ddl(database):
    with pytest.raises(DatabaseError, match="read-only"), database.read() as connection:
        connection.execute("CREATE TABLE notes ()")


def test_concurrent_first_migrations(empty_url):
    with closing(Database(empty_url)) as database, ThreadPoolExecutor(3) as pool:
        list(pool.map(Database.migrate, [database] * 3))
    assert execute(empty_url, "TABLE meikan_store.alembic_version") == [(schema.HEAD,)]


def test_another_encoding_is_refused(server_url):
    execute(server_url, "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1' LOCALE_PROVIDER libc")
    url = psycopg.conninfo.make_conninfo(server_url, dbname="latin")
    with psycopg.connect(url) as connection, pytest.raises(DatabaseError, match="ENCODING 'UTF8'"):
        schema._prepare_server(connection)


@pytest.mark.parametrize("major", [17, 18])
def test_an_outside_server_with_an_ordinary_role(major, tmp_path, monkeypatch, request):
    monkeypatch.delenv("MEIKAN_PG_BIN", raising=False)
    server = EmbeddedServer(tmp_path, major=major)
    request.addfinalizer(server.release)
    admin = server.acquire()
    assert execute(admin, "SHOW server_version")[0][0].startswith(f"{major}.")
    execute(admin, "CREATE ROLE app LOGIN; GRANT CREATE ON DATABASE meikan TO app")
    with closing(Database(f"{admin}&user=app")) as database:
        with pytest.raises(DatabaseError, match="have a superuser run CREATE EXTENSION vector"):
            ingest(database)
        execute(admin, "CREATE SCHEMA extras; GRANT USAGE ON SCHEMA extras TO app")
        execute(admin, "CREATE EXTENSION vector SCHEMA extras")
        ingest(database)
        assert read(database) == [("Ada Quill", 1)]
