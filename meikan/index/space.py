"""Researcher2Vec's space: Y ≈ UΣVᵀ, with paper vectors D = UΣ^½ and word vectors W = VΣ^½."""

from dataclasses import dataclass

import numpy as np

from meikan.index.arrays import Floats, Ints, Sparse
from meikan.index.ppmi import ppmi, term_probabilities
from meikan.index.svd import multiply, truncated_svd
from meikan.progress import Advance, ignore

MAX_DIMENSIONS = 4_000
DEFAULT_DIMENSIONS = 1_000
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
        return self.term_vectors.shape[1]

    def embed_weights(self, query_terms: Sparse) -> Floats:
        """Equation 5, d* = Ry*, for weights of shape (queries, all term ids)."""
        return multiply(query_terms[:, self.term_ids], self.term_vectors)

    def embed_counts(self, paper_terms: Sparse) -> Floats:
        """Equation 5 for documents, given as counts of shape (papers, all term ids).

        For the papers that the space was fitted on, this is YVΣ^-½ = UΣ^½ = D.
        """
        return multiply(ppmi(paper_terms[:, self.term_ids], self.probabilities), self.term_vectors)


def default_min_count(term_counts: Floats, papers: int) -> int:
    """The vocabulary cut-off: low, since rare words say most about an author, but higher for full texts,
    whose rarest words are mostly debris, and never so low that the vocabulary outgrows memory."""
    by_length = 1 if papers < 200 else 5 if term_counts.sum() / papers > 1_000 else 2
    if len(term_counts) <= MAX_DEFAULT_TERMS:
        return by_length
    return max(by_length, int(np.sort(term_counts)[-MAX_DEFAULT_TERMS - 1]) + 1)


def vocabulary(paper_terms: Sparse, term_order: Ints, min_count: int | None) -> tuple[Ints, int]:
    """The ids of the terms that occur at least `min_count` times, in `term_order`, and that cut-off."""
    totals = np.bincount(paper_terms.indices, paper_terms.data, paper_terms.shape[1])
    cut_off = min_count or default_min_count(totals, paper_terms.shape[0])
    return term_order[totals[term_order] >= cut_off], cut_off


def fit_space(
    paper_terms: Sparse, term_ids: Ints, dimensions: int | None, *, seed: int = 0, advance: Advance = ignore
) -> Space:
    """Fit on counts of shape (papers, all term ids). K is clamped to the rank of Y."""
    counts = paper_terms[:, term_ids]
    counts.sort_indices()
    probabilities = term_probabilities(counts)
    values, right = truncated_svd(
        ppmi(counts, probabilities), dimensions or DEFAULT_DIMENSIONS, seed=seed, advance=advance
    )
    right /= np.sqrt(values).astype(np.float32)
    return Space(term_ids, probabilities, np.ascontiguousarray(right), values)
