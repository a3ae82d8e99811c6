"""Running a user's own SQL."""

from typing import Any

from meikan.db.database import Connection
from meikan.results import SqlResult


def run_sql(connection: Connection, query: str, parameters: Any = None) -> SqlResult:
    """The last result of one or more statements. meikan's views can be named without their schema."""
    connection.execute(
        "SELECT set_config('search_path', current_setting('search_path') || ', meikan', false)"
    )
    cursor = connection.execute(query, parameters)
    while cursor.nextset():
        pass
    if cursor.description is None:
        return SqlResult((), ())
    return SqlResult(tuple(column.name for column in cursor.description), tuple(cursor.fetchall()))
