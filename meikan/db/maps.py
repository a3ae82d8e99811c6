"""The stored map of researchers."""

from collections.abc import Iterable

from psycopg.rows import args_row

from meikan.db.bulk import copy_in
from meikan.db.database import Connection
from meikan.results import MapPoint


def replace_map(
    connection: Connection,
    clusters: Iterable[tuple[int, int, str, list[str]]],
    points: Iterable[tuple[int, float, float, int]],
) -> None:
    connection.execute("DELETE FROM meikan_store.map_clusters; DELETE FROM meikan_store.map_points")
    columns = {"cluster": "int4", "build_id": "int4", "label": "text", "terms": "text[]"}
    copy_in(connection, "meikan_store.map_clusters", columns, clusters)
    columns = {"researcher_id": "int4", "x": "float4", "y": "float4", "cluster": "int4"}
    copy_in(connection, "meikan_store.map_points", columns, points)


def read_clusters(connection: Connection) -> list[tuple[int, int, str, list[str]]]:
    return connection.execute(
        "SELECT cluster, build_id, label, terms FROM meikan_store.map_clusters ORDER BY cluster"
    ).fetchall()


def read_points(connection: Connection) -> list[MapPoint]:
    query = """
        SELECT researcher_id, r.name, r.papers,
               round(p.x::numeric, 5)::float8, round(p.y::numeric, 5)::float8, p.cluster
        FROM meikan_store.map_points p JOIN meikan.researchers r USING (researcher_id)
        ORDER BY r.papers DESC, researcher_id
    """
    return connection.cursor(row_factory=args_row(MapPoint)).execute(query, binary=True).fetchall()
