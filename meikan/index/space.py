"""Researcher2Vec's space: Y ≈ UΣVᵀ, with paper vectors D = UΣ^½ and word vectors W = VΣ^½."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meikan.index.arrays import Floats, Ints, Ragged, RowNumbers, Sparse, highest_by_key, sum_by, unit_rows
from meikan.index.ppmi import ppmi, ppmi_of_tokens, term_probabilities
from meikan.index.svd import Gram, multiply, truncated_svd
from meikan.options import DEFAULT_DIMENSIONS
from meikan.progress import Advance, ignore

MAX_DEFAULT_TERMS = 100_000


@dataclass(frozen=True)
class Space:
    term_ids: Ints
    """The vocabulary, of shape (terms,)."""
    probabilities: Floats
    """p(w), of shape (terms,)."""
    term_vectors: Floats
    """Rᵀ, of shape (terms, K). With this W, equation 4's R = (WᵀW)⁻¹Wᵀ is Σ^-½Vᵀ."""
    singular_values: Floats

    @property
    def dimensions(self) -> int:
        return len(self.singular_values)

    @cached_property
    def _rows(self) -> RowNumbers:
        return RowNumbers(self.term_ids)

    def rows_of(self, term_ids: Ints) -> Ints:
        """The row of each term, or -1 outside the vocabulary."""
        return self._rows.of(term_ids)

    def embed_keywords(self, term_ids: Ints, weights: Floats) -> Floats:
        """Equation 5, d* = Ry*. A repeated term counts once, at its highest weight."""
        rows = self.rows_of(term_ids)
        rows, weights = highest_by_key(rows[rows >= 0], weights[rows >= 0])
        if weights.max(initial=0) <= 0:
            return np.zeros(self.dimensions, np.float32)
        return np.asarray(weights.astype(np.float32) @ self.term_vectors[rows])

    def embed_documents(self, tokens: Ragged) -> Floats:
        """`embed_counts` for rows of term ids."""
        return multiply(ppmi_of_tokens(tokens, self._rows, self.probabilities), self.term_vectors)

    @cached_property
    def _word_lengths(self) -> Floats:
        squares = np.square(self.singular_values).astype(np.float32)
        return np.asarray(np.einsum("ij,ij,j->i", self.term_vectors, self.term_vectors, squares) ** 0.5)

    def similar_terms(self, vector: Floats) -> Floats:
        """Each term's cosine with a sum of term vectors, measured between rows of W = RᵀΣ."""
        values = self.singular_values.astype(np.float32)
        products = self.term_vectors @ (unit_rows(vector * values) * values)
        return np.asarray(products / np.maximum(self._word_lengths, 1e-12))

    def embed_counts(self, paper_terms: Sparse) -> Floats:
        """Equation 5 for documents, given as counts of shape (papers, all term ids).

        For the papers that the space was fitted on, this is YVΣ^-½ = UΣ^½ = D.
        """
        return multiply(ppmi(paper_terms[:, self.term_ids], self.probabilities), self.term_vectors)


def forget(space: Space, paper_vectors: Floats, rows: Ints) -> tuple[Space, Floats]:
    """Nearly the space and the paper vectors of a fit without these rows, for the cost of a K × K problem.

    Within the span of V, the remaining papers have YᵀY = Σ² − AᵀA, where A = DΣ^½ for the rows that go.
    """
    roots = np.sqrt(space.singular_values)
    gone = paper_vectors[rows] * roots
    squares, axes = np.linalg.eigh(np.diag(space.singular_values**2) - gone.T @ gone)
    kept = np.flatnonzero(squares > 0.01 * space.singular_values[-1] ** 2)[::-1]
    values = np.sqrt(squares[kept])
    turn = (roots[:, None] * axes[:, kept] / np.sqrt(values)).astype(np.float32)
    return Space(space.term_ids, space.probabilities, space.term_vectors @ turn, values), paper_vectors @ turn


def default_min_count(term_counts: Floats, papers: int) -> int:
    """The vocabulary cut-off: low, since rare words say most about an author, but higher for full texts,
    whose rarest words are mostly debris, and never so low that the vocabulary outgrows memory."""
    by_length = 1 if papers < 200 else 10 if term_counts.sum() / papers > 1_000 else 2
    if len(term_counts) <= MAX_DEFAULT_TERMS:
        return by_length
    return max(by_length, int(np.sort(term_counts)[-MAX_DEFAULT_TERMS - 1]) + 1)


def vocabulary(paper_terms: Sparse, term_order: Ints, min_count: int | None) -> tuple[Ints, int]:
    """The ids of the terms that occur at least `min_count` times, in `term_order`, and that cut-off."""
    totals = sum_by(paper_terms.indices, paper_terms.data, paper_terms.shape[1])
    cut_off = min_count or default_min_count(totals, paper_terms.shape[0])
    return term_order[totals[term_order] >= cut_off], cut_off


def fit_space(
    paper_terms: Sparse,
    term_ids: Ints,
    dimensions: int | None,
    *,
    seed: int = 0,
    advance: Advance = ignore,
    gram_of: Callable[[Ints, Floats], Gram] | None = None,
) -> Space:
    """Fit on counts of shape (papers, all term ids). K is clamped to the rank of Y.

    `gram_of` is given the vocabulary and p(w), and takes over the products with Y.
    """
    matrix = paper_terms[:, term_ids]
    matrix.sort_indices()
    probabilities = term_probabilities(matrix)
    matrix, gram = ppmi(matrix, probabilities), gram_of(term_ids, probabilities) if gram_of else None
    values, right = truncated_svd(
        matrix, dimensions or DEFAULT_DIMENSIONS, seed=seed, advance=advance, gram=gram
    )
    right /= np.sqrt(values).astype(np.float32)
    return Space(term_ids, probabilities, np.ascontiguousarray(right), values)
