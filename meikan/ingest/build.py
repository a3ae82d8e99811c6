"""The build job: fit a space and a ranker to the stored papers, and switch to them in one transaction."""

import logging
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from meikan.db import builds, tokens, vectors
from meikan.db.collection import StoredCollection, read_collection
from meikan.db.database import Connection, Database
from meikan.encoder import Encoder, paper_text
from meikan.errors import InputError
from meikan.index.arrays import Floats
from meikan.index.catalogue import Catalogue
from meikan.index.collection import Collection
from meikan.index.space import Space, fit_space, vocabulary
from meikan.index.svd import PASSES
from meikan.index.weights import fit_weights
from meikan.ingest.tokens import tokenize_papers
from meikan.progress import Advance, Progress, ignore
from meikan.query.snapshot import Snapshot, Snapshots, collection_of

log = logging.getLogger(__name__)

SEED = 0
_ENCODED_A_COMMIT = 2_048


class TooFewPapersError(InputError):
    """There is nothing yet that a space could tell apart."""


def _encode_some(
    connection: Connection, encoder: Encoder, paper_ids: list[int], advance: Advance = ignore
) -> None:
    encoded = encoder.encode(
        [paper_text(*texts) for texts in tokens.read_texts(connection, paper_ids)], advance
    )
    if vectors.encoded_dimensions(connection, encoder.name) not in (None, encoded.shape[1]):
        raise InputError(f"{encoder.name} is not the model that it was; give the new one a folder of its own")
    vectors.insert_encoded(connection, encoder.name, paper_ids, encoded)


def _encode_ahead(database: Database, encoder: Encoder, progress: Progress) -> None:
    """Encoding can take hours, so it commits as it goes and an interrupted build loses little."""
    with database.write() as connection:
        tokenize_papers(connection, progress)
        left = len(vectors.unencoded(connection, encoder.name))
    if left:
        with progress.stage("Encoding", left, " papers") as advance:
            for _ in range(0, left, _ENCODED_A_COMMIT):
                with database.write() as connection:
                    if some := vectors.unencoded(connection, encoder.name)[:_ENCODED_A_COMMIT]:
                        _encode_some(connection, encoder, some, advance)


def _fit(
    collection: Collection, dimensions: int | None, min_count: int | None, progress: Progress
) -> tuple[Space, Floats, int]:
    """The space, the paper vectors and the vocabulary's cut-off."""
    with progress.stage("Fitting the space", PASSES, " passes") as advance:
        counts = collection.tokens.counts(collection.terms)
        term_ids, cut_off = vocabulary(counts, collection.term_order, min_count)
        if not len(term_ids):
            raise TooFewPapersError(
                f"a build needs words that occur {cut_off} or more times, and there are none"
            )
        space = fit_space(counts, term_ids, dimensions, seed=SEED, advance=advance)
        if not space.dimensions:
            raise TooFewPapersError(
                "a build needs at least two papers that differ in their words. Ingest more papers."
            )
        if dimensions and space.dimensions < dimensions:
            log.warning(
                "using %d dimensions, not %d: that is the rank of these papers", space.dimensions, dimensions
            )
        return space, space.embed_counts(counts), cut_off


def _store_space(
    connection: Connection, stored: StoredCollection, space: Space, papers: Floats, cut_off: int
) -> int:
    space_id = builds.insert_space(
        connection, space.singular_values, terms=len(space.term_ids), min_count=cut_off, seed=SEED
    )
    vectors.insert_term_vectors(connection, space_id, space.term_ids, space.probabilities, space.term_vectors)
    vectors.insert_paper_vectors(connection, space_id, stored.tokens_ids, papers)
    return space_id


def _switch_to(
    connection: Connection,
    snapshots: Snapshots,
    build_id: int,
    stored: StoredCollection,
    catalogue: Catalogue,
    paper_vectors: Floats,
) -> bool:
    """Complete a new build. Says whether an old one was pruned."""
    people = catalogue.people
    means = people.mean_vectors(paper_vectors)
    vectors.insert_researcher_vectors(connection, build_id, people.ids, people.papers.lengths, means)
    del means
    pruned = builds.prune(connection)
    # The cache is in place before any reader can see the build.
    if build := builds.active_build(connection):
        snapshots.keep(connection, build, Snapshot.of(catalogue, stored))
    return pruned


def regroup(database: Database, snapshots: Snapshots, progress: Progress) -> bool:
    """If only who is who has changed since the active build, make a new one on its space, and say so."""
    with database.write() as connection:
        if not (last := builds.active_build(connection)):
            return False
        if not last.is_stale:
            return True
        stored, (_, old) = read_collection(connection), snapshots.active(connection)
        if not np.array_equal(stored.tokens_ids, old.tokens_ids):
            return False
        with progress.stage("Storing the build"):
            paper_vectors = vectors.read_paper_vectors(connection, last, stored.tokens_ids)
            same = old.catalogue
            catalogue = Catalogue.of(
                collection_of(stored),
                same.space,
                paper_vectors,
                same.encoded.papers if same.encoded else None,
                same.lexicon,
            )
            build_id = builds.insert_build(
                connection, last.space_id, last.options, last.ranker, last.papers, len(catalogue.people)
            )
            _switch_to(connection, snapshots, build_id, stored, catalogue, paper_vectors)
    with database.session() as connection:
        builds.vacuum(connection)
    return True


def run_build(
    database: Database,
    snapshots: Snapshots,
    *,
    dimensions: int | None,
    min_count: int | None,
    encoder: Encoder | None,
    progress: Progress,
) -> None:
    options = {"dimensions": dimensions, "min_count": min_count, "encoder": encoder and encoder.name}
    if encoder:
        _encode_ahead(database, encoder, progress)
    with database.write() as connection:
        tokenize_papers(connection, progress)
        stored = read_collection(connection)
        collection, encoded = collection_of(stored), None
        if not len(collection):
            raise TooFewPapersError("a build needs papers. Add some with: meikan ingest FILE")
        if encoder:
            if latecomers := vectors.unencoded(connection, encoder.name):
                _encode_some(connection, encoder, latecomers)
            encoded = vectors.read_encoded(connection, encoder.name, stored.tokens_ids)
        space, paper_vectors, cut_off = _fit(collection, dimensions, min_count, progress)
        # The server stores the space while this process works on the ranker.
        with progress.stage("Fitting the ranker"), ThreadPoolExecutor(1) as pool:
            storing = pool.submit(_store_space, connection, stored, space, paper_vectors, cut_off)
            catalogue = Catalogue.of(collection, space, paper_vectors, encoded)
            weights = fit_weights(collection, catalogue, paper_vectors)
        with progress.stage("Storing the build"):
            people = catalogue.people
            if not len(people):
                log.warning("no paper has an author, so searches for researchers find nobody")
            build_id = builds.insert_build(
                connection, storing.result(), options, weights, len(collection), len(people)
            )
            pruned = _switch_to(connection, snapshots, build_id, stored, catalogue, paper_vectors)
    if pruned:
        with database.session() as connection:
            builds.vacuum(connection)
