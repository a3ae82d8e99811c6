"""A new build on the active one's space, with its ranker: for new papers, or a change in who is who."""

import numpy as np
from scipy import sparse

from meikan.db import builds, tokens, vectors
from meikan.db.builds import StoredBuild
from meikan.db.collection import StoredCollection, read_collection
from meikan.db.database import Connection, Database
from meikan.encoder import Encoder
from meikan.index.arrays import Floats, Ints, Mask, Ragged, RowNumbers, unit_rows
from meikan.index.catalogue import TOPIC_DIMENSIONS, Catalogue, Vectors
from meikan.index.collection import Collection
from meikan.index.lexical import Lexicon
from meikan.index.people import People, means
from meikan.index.space import Space
from meikan.ingest.build import finish_build, tidy
from meikan.ingest.encoding import encode_ahead, read_encoded
from meikan.ingest.tokens import tokenize_papers
from meikan.progress import Progress
from meikan.query.snapshot import Snapshot, Snapshots, collection_of


def _changed_ids(*sides: tuple[People, Ints]) -> Ints:
    """The researchers whose papers differ between two builds, each given by its people and tokens ids."""
    cells = [(people.ids[people.papers.row_numbers()], ids[people.papers.values]) for people, ids in sides]
    shape = [max(int(side[axis].max(initial=0)) for side in cells) + 1 for axis in (0, 1)]
    old, new = (sparse.csr_array((np.ones(len(side[0]), bool), side), shape=tuple(shape)) for side in cells)
    return np.unique((old != new).nonzero()[0])


def _patched(old: Floats, rows: Ints, changed: Mask, new: Floats) -> Floats:
    """The old vectors in their new order, with new ones in the changed rows."""
    patched = (
        old.take(rows, axis=0, mode="clip") if len(old) else np.empty((len(rows), new.shape[1]), np.float32)
    )
    patched[changed] = unit_rows(new)
    return patched


def _topics(
    connection: Connection, last: StoredBuild, old: Snapshot, collection: Collection, tokens_ids: Ints
) -> Floats:
    """Store the new papers' vectors, and give the leading components of all."""
    rows = RowNumbers(old.tokens_ids).of(tokens_ids)
    new = rows < 0
    embedded = old.catalogue.space.embed_documents(collection.tokens.take(np.flatnonzero(new)))
    # A build that was switched away from may have folded them in already.
    vectors.delete_paper_vectors(connection, last.space_id, tokens_ids[new])
    vectors.insert_paper_vectors(connection, last.space_id, tokens_ids[new], embedded)
    return _patched(old.catalogue.svd.papers, rows, new, embedded[:, :TOPIC_DIMENSIONS])


def _researchers(
    connection: Connection, last: StoredBuild, build_id: int, old: Snapshot, people: People, tokens_ids: Ints
) -> Floats:
    """Store the vectors of those whose papers have changed, and give everybody's."""
    ids = _changed_ids((old.catalogue.people, old.tokens_ids), (people, tokens_ids))
    changed = np.isin(people.ids, ids)
    theirs = people.papers.take(np.flatnonzero(changed))
    needed, places = np.unique(theirs.values, return_inverse=True)
    new = means(
        Ragged(places, theirs.offsets), vectors.read_paper_vectors(connection, last, tokens_ids[needed])
    )
    vectors.retire_researcher_vectors(connection, last.space_id, build_id, ids)
    vectors.insert_researcher_vectors(
        connection, last.space_id, build_id, people.ids[changed], theirs.lengths, new
    )
    return _patched(old.catalogue.svd.researchers, old.catalogue.people.rows_of(people.ids), changed, new)


def _drift(space: Space, collection: Collection, folded: Mask) -> tuple[float, float]:
    """The share of papers that the space was not fitted on, and the share of their words that it lacks."""
    words = collection.tokens.take(np.flatnonzero(folded)).values
    return float(folded.mean()), float(np.count_nonzero(space.rows_of(words) < 0) / max(len(words), 1))


def _extend(
    connection: Connection, last: StoredBuild, old: Snapshot, encoder: Encoder | None
) -> tuple[Catalogue, StoredCollection]:
    build_id = builds.insert_build(connection, last.space_id, last.options, last.ranker)
    stored = read_collection(connection, build_id)
    collection, ids, space = collection_of(stored), stored.tokens_ids, old.catalogue.space
    people = People.of(collection.authors)
    builds.describe(
        connection, build_id, len(ids), len(people), *_drift(space, collection, ids > last.last_tokens_id)
    )
    topics = _topics(connection, last, old, collection, ids)
    svd = Vectors(topics, _researchers(connection, last, build_id, old, people, ids))
    encoded = Vectors.of(people, read_encoded(connection, encoder, ids)) if encoder else None
    lexicon = old.catalogue.lexicon if np.array_equal(ids, old.tokens_ids) else Lexicon.of(collection.tokens)
    return Catalogue(space, lexicon, people, collection.years, svd, encoded), stored


def fold_in(
    database: Database, snapshots: Snapshots, encoder: Encoder | None, progress: Progress, *, papers: bool
) -> None:
    """Do nothing where only a refit will do: after a change of tokeniser or, without `papers`, of papers."""
    if encoder and papers:
        encode_ahead(database, encoder, progress)
    with database.write() as connection:
        tokenize_papers(connection, progress)
        last, old = snapshots.active(connection)
        now = tokens.current_ids(connection)
        if not last.is_stale or not len(now) or last.tokenizer != tokens.tokenizer(connection):
            return
        if not (papers or np.array_equal(now, np.sort(old.tokens_ids))):
            return
        with progress.stage("Updating the build"):
            pruned = finish_build(
                connection, snapshots, Snapshot.of(*_extend(connection, last, old, encoder))
            )
    if pruned:
        tidy(database)
