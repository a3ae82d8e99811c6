"""Vectors of terms, papers and researchers, to and from pgvector."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meikan.db.builds import StoredBuild
from meikan.db.bulk import array_text, copy_in, copy_out, pack_vector, unpack_vector
from meikan.db.database import Connection

Array = NDArray[Any]


def _insert_vectors(
    connection: Connection, table: str, columns: dict[str, str], owner: int, *values: Array, vectors: Array
) -> None:
    lists = (column.tolist() for column in values)
    rows = zip([owner] * len(vectors), *lists, map(pack_vector, vectors), strict=True)
    copy_in(connection, f"meikan_store.{table}", columns | {"embedding": "bytea"}, rows)


def insert_term_vectors(
    connection: Connection, space_id: int, ids: Array, probabilities: Array, vectors: Array
) -> None:
    columns = {"space_id": "int4", "term_id": "int4", "probability": "float8"}
    _insert_vectors(connection, "term_vectors", columns, space_id, ids, probabilities, vectors=vectors)


def insert_paper_vectors(connection: Connection, space_id: int, tokens_ids: Array, vectors: Array) -> None:
    columns = {"space_id": "int4", "tokens_id": "int8"}
    _insert_vectors(connection, "paper_vectors", columns, space_id, tokens_ids, vectors=vectors)


def delete_paper_vectors(connection: Connection, space_id: int, tokens_ids: Array) -> None:
    query = "DELETE FROM meikan_store.paper_vectors WHERE space_id = %s AND tokens_id = ANY(%s::bigint[])"
    connection.execute(query, [space_id, array_text(tokens_ids.tolist())])


def insert_researcher_vectors(
    connection: Connection, space_id: int, build_id: int, ids: Array, papers: Array, vectors: Array
) -> None:
    columns = dict.fromkeys(("space_id", "since_build", "researcher_id", "papers"), "int4")
    since = np.full(len(ids), build_id)
    _insert_vectors(connection, "researcher_vectors", columns, space_id, since, ids, papers, vectors=vectors)


def retire_researcher_vectors(connection: Connection, space_id: int, build_id: int, ids: Array) -> None:
    """Keep these researchers' present vectors for earlier builds only."""
    connection.execute(
        """
        UPDATE meikan_store.researcher_vectors SET until_build = %s
        WHERE space_id = %s AND researcher_id = ANY(%s::int[]) AND until_build IS NULL
        """,
        [build_id, space_id, array_text(ids.tolist())],
    )


def read_vectors(
    connection: Connection, query: str, parameters: Sequence[Any], ids: Array, dimensions: int
) -> Array:
    """One row for each of `ids`, from a query that gives (bigint id, vector) in any order."""
    row_of = {key: row for row, key in enumerate(ids.tolist())}
    vectors = np.zeros((len(ids), dimensions), np.float32)
    for key, packed in copy_out(connection, query, ["int8", "bytea"], parameters):
        if key in row_of:
            vectors[row_of[key]] = unpack_vector(packed)
    return vectors


def read_space(connection: Connection, build: StoredBuild) -> tuple[Array, Array, Array, Array]:
    """Term ids, p(w), term vectors and singular values."""
    [(values,)] = connection.execute(
        "SELECT singular_values FROM meikan_store.spaces WHERE space_id = %s", [build.space_id]
    )
    ids, probabilities = zip(
        *connection.execute(
            """
            SELECT term_id, probability FROM meikan_store.term_vectors JOIN meikan_store.terms USING (term_id)
            WHERE space_id = %s ORDER BY term
            """,
            [build.space_id],
            binary=True,
        ),
        strict=True,
    )
    term_ids = np.array(ids, np.int32)
    query = "SELECT term_id::bigint, embedding FROM meikan_store.term_vectors WHERE space_id = %s"
    return (
        term_ids,
        np.array(probabilities),
        read_vectors(connection, query, [build.space_id], term_ids, build.dimensions),
        np.array(values),
    )


def read_paper_vectors(connection: Connection, build: StoredBuild, tokens_ids: Array) -> Array:
    query = """
        SELECT tokens_id, embedding FROM meikan_store.paper_vectors
        WHERE space_id = %s AND tokens_id = ANY(%s::bigint[])
    """
    parameters = [build.space_id, array_text(tokens_ids.tolist())]
    return read_vectors(connection, query, parameters, tokens_ids, build.dimensions)


def read_researcher_vectors(connection: Connection, build: StoredBuild, ids: Array) -> Array:
    """The latest in the build's space."""
    query = """
        SELECT researcher_id::bigint, embedding FROM meikan_store.researcher_vectors
        WHERE space_id = %s AND researcher_id = ANY(%s::int[]) AND until_build IS NULL
    """
    return read_vectors(connection, query, [build.space_id, array_text(ids.tolist())], ids, build.dimensions)


def unencoded(connection: Connection, encoder: str) -> list[int]:
    """The ids of the papers that this encoder has yet to read."""
    connection.execute(
        """
        INSERT INTO meikan_store.encoded_papers
        SELECT e.encoder, now.tokens_id, e.digest, e.embedding
        FROM meikan_store.encoded_papers e
        JOIN meikan_store.tokens old ON old.tokens_id = e.tokens_id AND NOT old.is_current
        JOIN meikan_store.papers p ON p.paper_id = old.paper_id AND p.digest = e.digest
        JOIN meikan_store.tokens now ON now.paper_id = p.paper_id AND now.is_current
        WHERE e.encoder = %s
        ON CONFLICT DO NOTHING
        """,
        [encoder],
    )
    rows = connection.execute(
        """
        SELECT paper_id FROM meikan_store.tokens t
        WHERE is_current AND NOT EXISTS (
            SELECT FROM meikan_store.encoded_papers e WHERE e.tokens_id = t.tokens_id AND e.encoder = %s
        )
        ORDER BY paper_id
        """,
        [encoder],
    )
    return [paper_id for (paper_id,) in rows]


def insert_encoded(connection: Connection, encoder: str, paper_ids: Sequence[int], vectors: Array) -> None:
    """`paper_ids` are in ascending order."""
    versions = connection.execute(
        """
        SELECT t.tokens_id, p.digest FROM meikan_store.papers p JOIN meikan_store.tokens t USING (paper_id)
        WHERE t.is_current AND p.paper_id = ANY(%s) ORDER BY p.paper_id
        """,
        [list(paper_ids)],
    ).fetchall()
    columns = {"encoder": "text", "tokens_id": "int8", "digest": "bytea", "embedding": "bytea"}
    rows = (
        (encoder, *version, pack_vector(vector)) for version, vector in zip(versions, vectors, strict=True)
    )
    copy_in(connection, "meikan_store.encoded_papers", columns, rows)


def encoded_dimensions(connection: Connection, encoder: str) -> int | None:
    found = connection.execute(
        "SELECT embedding FROM meikan_store.encoded_papers WHERE encoder = %s LIMIT 1", [encoder]
    ).fetchone()
    return found[0].count(",") + 1 if found else None


def read_encoded(connection: Connection, encoder: str, tokens_ids: Array) -> Array:
    query = "SELECT tokens_id, embedding FROM meikan_store.encoded_papers WHERE encoder = %s"
    return read_vectors(
        connection, query, [encoder], tokens_ids, encoded_dimensions(connection, encoder) or 1
    )
