"""The methods that author prediction compares. Each is fitted on a trial's training papers alone."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from meikan.errors import import_extra
from meikan.evaluate.trials import MIN_PAPERS, Trial
from meikan.index.arrays import Floats, Ragged, Sparse, csr, per_entry
from meikan.index.catalogue import Catalogue
from meikan.index.queries import Kind, Query, document_queries, keyword_query
from meikan.index.ranking import Scope, Weights, candidate_signals, combine
from meikan.index.space import fit_space, vocabulary
from meikan.options import DEFAULT_LIMIT

Method = Callable[[Ragged, Kind], Iterator[Floats]]
"""From the test papers' term ids to one array of candidates' scores for each."""

_BATCH = 64


def _unit(matrix: Sparse) -> Sparse:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= per_entry(matrix, np.maximum(lengths, 1e-12))
    return matrix


def tf_idf(trial: Trial) -> Method:
    """Cosine with the centroid of a researcher's unit vectors of (1 + ln tf) × idf."""
    terms, own = trial.train.terms, trial.people.papers.take(np.arange(trial.candidates))
    counts = trial.train.tokens.counts(terms)
    idf = np.log((1 + len(trial.train)) / (1 + np.bincount(counts.indices, minlength=terms))) + 1

    def weighted(matrix: Sparse) -> Sparse:
        matrix.data = (1 + np.log(matrix.data)) * idf[matrix.indices]
        return _unit(matrix)

    centroids = _unit(
        csr(np.ones(len(own.values)), own.values, own.offsets, len(trial.train)) @ weighted(counts)
    )
    return lambda tokens, kind: iter((weighted(tokens.counts(terms)) @ centroids.T).toarray())


def bm25(trial: Trial) -> Method:
    """bm25s with its defaults, over each researcher's papers joined into one text."""
    bm25s: Any = import_extra("bm25s", "evaluate")
    texts = [
        trial.train.tokens.take(trial.people.papers.row(row)).values.tolist()
        for row in range(trial.candidates)
    ]
    model = bm25s.BM25()
    model.index((texts, {str(term): term for term in range(trial.train.terms)}), show_progress=False)
    return lambda tokens, kind: (
        model.get_scores_from_ids(tokens.row(row).tolist()) for row in range(len(tokens))
    )


def fit_catalogue(trial: Trial, dimensions: int | None) -> tuple[Catalogue, Floats]:
    """What a build makes of the training papers, and their vectors."""
    counts = trial.train.tokens.counts(trial.train.terms)
    space = fit_space(counts, vocabulary(counts, trial.train.term_order, None)[0], dimensions)
    paper_vectors = space.embed_counts(counts)
    return Catalogue.of(trial.train, space, paper_vectors), paper_vectors


def query_batches(trial: Trial, catalogue: Catalogue, tokens: Ragged, kind: Kind) -> Iterator[list[Query]]:
    for start in range(0, len(tokens), _BATCH):
        rows = np.arange(start, min(start + _BATCH, len(tokens)))
        if kind == "documents":
            yield document_queries(catalogue, tokens.take(rows), trial.test.years[rows].tolist())
        else:
            yield [keyword_query(catalogue, words, np.ones(len(words))) for words in map(tokens.row, rows)]


def cosine(trial: Trial, catalogue: Catalogue) -> Method:
    def score(tokens: Ragged, kind: Kind) -> Iterator[Floats]:
        if kind == "documents":
            vectors = catalogue.space.embed_documents(tokens)
        else:
            rows = map(tokens.row, range(len(tokens)))
            vectors = np.stack([catalogue.space.embed_keywords(words, np.ones(len(words))) for words in rows])
        return iter(vectors @ catalogue.svd.researchers[: trial.candidates].T)

    return score


def hybrid(trial: Trial, catalogue: Catalogue, weights: Weights) -> Method:
    """As `match` and `search` rank. An author whom the candidate stage misses counts as never found."""

    def score(tokens: Ragged, kind: Kind) -> Iterator[Floats]:
        for queries in query_batches(trial, catalogue, tokens, kind):
            for rows, signals in candidate_signals(catalogue, queries, Scope(MIN_PAPERS), DEFAULT_LIMIT):
                scores = np.full(trial.candidates, -np.inf)
                scores[rows] = combine(signals, weights[kind])
                yield scores

    return score
