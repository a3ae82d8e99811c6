"""Who wrote what, as arrays."""

from dataclasses import dataclass

import numpy as np

from meikan.index.arrays import Floats, Ints, Ragged, csr
from meikan.index.svd import multiply


@dataclass(frozen=True)
class People:
    """One row a researcher, the most published first: those with n or more papers are a prefix."""

    ids: Ints
    papers: Ragged
    """Rows of the collection."""

    @classmethod
    def of(cls, paper_authors: Ragged) -> "People":
        ids, numbers, counts = np.unique(paper_authors.values, return_inverse=True, return_counts=True)
        by_id = Ragged.of_lengths(paper_authors.row_numbers()[np.argsort(numbers, kind="stable")], counts)
        order = np.argsort(-counts, kind="stable")
        return cls(ids[order], by_id.take(order))

    def __len__(self) -> int:
        return len(self.ids)

    def having(self, min_papers: int) -> int:
        """How many have at least this many papers."""
        return int(np.count_nonzero(self.papers.lengths >= min_papers))

    def rows_of(self, researcher_ids: Ints) -> Ints:
        """The row of each id, or -1."""
        rows = np.full(max(self.ids.max(initial=0), researcher_ids.max(initial=0)) + 1, -1, np.int32)
        rows[self.ids] = np.arange(len(self))
        return rows[researcher_ids]

    def mean_vectors(self, paper_vectors: Floats) -> Floats:
        """Equation 3: each researcher is the mean of their papers' vectors."""
        lengths = self.papers.lengths
        shares = np.repeat(1 / lengths, lengths).astype(np.float32)
        return multiply(
            csr(shares, self.papers.values, self.papers.offsets, len(paper_vectors)), paper_vectors
        )
