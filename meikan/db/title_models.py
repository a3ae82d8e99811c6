"""Title models in the database. A model is a folder of files, stored in parts that fit a row."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from psycopg.types.json import Jsonb

from meikan.db.bulk import copy_in, copy_out
from meikan.db.database import Connection

_PART_BYTES = 16 << 20


class StoredModel(NamedTuple):
    uuid: str
    name: str
    format_version: int
    description: dict[str, Any]
    created_at: datetime


def list_models(connection: Connection) -> list[StoredModel]:
    """The newest first."""
    rows = connection.execute(
        """
        SELECT uuid::text, name, format_version, description, created_at FROM meikan_store.title_models
        ORDER BY created_at DESC
        """
    )
    return [StoredModel(*row) for row in rows]


def delete_model(connection: Connection, name: str) -> None:
    connection.execute("DELETE FROM meikan_store.title_models WHERE name = %s", [name])


def store_model(
    connection: Connection, name: str, version: int, description: dict[str, Any], folder: Path
) -> None:
    """Store a folder's files, in place of any model of that name."""
    delete_model(connection, name)
    [(uuid,)] = connection.execute(
        """
        INSERT INTO meikan_store.title_models (name, format_version, description) VALUES (%s, %s, %s)
        RETURNING uuid
        """,
        [name, version, Jsonb(description)],
    )
    columns = {"uuid": "uuid", "file": "text", "part": "int4", "content": "bytea"}
    for path in sorted(path for path in folder.iterdir() if path.is_file()):
        with path.open("rb") as file:
            parts = enumerate(iter(partial(file.read, _PART_BYTES), b""))
            copy_in(
                connection,
                "meikan_store.title_model_files",
                columns,
                ((uuid, path.name, *part) for part in parts),
            )


def fetch_model(connection: Connection, uuid: str, folder: Path) -> None:
    """Write a model's files into an empty folder."""
    query = (
        "SELECT file, content FROM meikan_store.title_model_files WHERE uuid = %s::uuid ORDER BY file, part"
    )
    for name, content in copy_out(connection, query, ["text", "bytea"], [uuid]):
        with (folder / Path(name).name).open("ab") as file:
            file.write(content)
