"""Positive pointwise mutual information between papers and terms."""

import numpy as np

from meikan.index.arrays import Floats, Sparse, per_entry


def term_probabilities(paper_terms: Sparse) -> Floats:
    """p(w), of shape (terms,), from counts of shape (papers, terms)."""
    totals = np.bincount(paper_terms.indices, paper_terms.data, paper_terms.shape[1])
    return np.asarray(totals / max(totals.sum(), 1))


def ppmi(paper_terms: Sparse, probabilities: Floats) -> Sparse:
    """Y = max(ln(p(w|d) / p(w)), 0), in the shape of the counts (equation 1 with k = 1, and footnote 10)."""
    result = paper_terms.astype(np.float32)
    expected = per_entry(result, paper_terms.sum(axis=1, dtype=np.float64)) * probabilities[result.indices]
    information = np.log(result.data / expected)
    # Rounding must not turn p(w|d) = p(w) into a tiny positive entry, which would count toward the rank.
    result.data = np.where(information > 1e-9, information, 0).astype(np.float32)
    result.eliminate_zeros()
    return result
