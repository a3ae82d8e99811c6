"""Running a user's own SQL."""

from typing import Any, NamedTuple

from meikan.db.database import Connection


class Result(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]


def run_sql(connection: Connection, query: str, parameters: Any = None) -> Result:
    """The last result of one or more statements. meikan's views can be named without their schema."""
    connection.execute(
        "SELECT set_config('search_path', current_setting('search_path') || ', meikan', false)"
    )
    cursor = connection.execute(query, parameters)
    while cursor.nextset():
        pass
    if cursor.description is None:
        return Result([], [])
    return Result([column.name for column in cursor.description], cursor.fetchall())
