"""Positive pointwise mutual information between papers and terms."""

import numpy as np

from meikan.index.arrays import Floats, Ragged, RowNumbers, Sparse, blocks, sum_by


def term_probabilities(paper_terms: Sparse) -> Floats:
    """p(w), of shape (terms,), from counts of shape (papers, terms)."""
    totals = sum_by(paper_terms.indices, paper_terms.data, paper_terms.shape[1])
    return np.asarray(totals / max(totals.sum(), 1))


def ppmi(paper_terms: Sparse, probabilities: Floats) -> Sparse:
    """Y = max(ln(p(w|d) / p(w)), 0), in the shape of the counts (equation 1 with k = 1, and footnote 10)."""
    result = paper_terms.astype(np.float32)
    for rows in blocks(result.shape[0], result.nnz // max(result.shape[0], 1)):
        offsets = result.indptr[rows.start : rows.stop + 1]
        entries, owners = (
            slice(offsets[0], offsets[-1]),
            np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)),
        )
        counts = result.data[entries]
        expected = np.bincount(owners, counts)[owners] * probabilities[result.indices[entries]]
        information = np.log(counts / expected)
        # Rounding must not turn p(w|d) = p(w) into a tiny positive entry, which would count toward the rank.
        counts[:] = np.where(information > 1e-9, information, 0)
    result.eliminate_zeros()
    return result


def ppmi_of_tokens(tokens: Ragged, vocabulary: RowNumbers, probabilities: Floats) -> Sparse:
    """`ppmi` for rows of term ids."""
    counts = Ragged(vocabulary.of(tokens.values), tokens.offsets).counts(len(probabilities))
    return ppmi(counts, probabilities)
