"""Array types, and rows of unequal length."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any
"""A `scipy.sparse.csr_array`."""


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length 1. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def csr(data: Floats, indices: Ints, offsets: Ints, columns: int) -> Sparse:
    """A sparse matrix over these arrays, with 32-bit indexes where they fit."""
    kind = np.int32 if max(len(data), columns) < 2**31 else np.int64
    parts = (data, indices.astype(kind, copy=False), offsets.astype(kind, copy=False))
    return sparse.csr_array(parts, shape=(len(offsets) - 1, columns))


def per_entry(matrix: Sparse, row_values: NDArray[Any]) -> NDArray[Any]:
    """Repeat each row's value for each of the row's stored entries."""
    return np.repeat(row_values, np.diff(matrix.indptr))


@dataclass(frozen=True)
class Ragged:
    """Rows of integers: row i is `values[offsets[i]:offsets[i + 1]]`."""

    values: Ints
    offsets: Ints

    @classmethod
    def of_lengths(cls, values: Ints, lengths: Ints | Sequence[int]) -> "Ragged":
        return cls(values, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    @classmethod
    def of_rows(cls, rows: Iterable[Ints | Sequence[int]]) -> "Ragged":
        arrays = [np.asarray(row, np.int32) for row in rows]
        return cls.of_lengths(np.concatenate([np.zeros(0, np.int32), *arrays]), [len(row) for row in arrays])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def row(self, number: int) -> Ints:
        return self.values[self.offsets[number] : self.offsets[number + 1]]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def row_numbers(self) -> Ints:
        """For each value, the row that holds it."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def places(self) -> Ints:
        """For each value, its place in its row."""
        return np.arange(len(self.values)) - np.repeat(self.offsets[:-1], self.lengths)

    def take(self, rows: Ints) -> "Ragged":
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        return Ragged(
            self.values[np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])], offsets
        )

    def where(self, keep: Mask) -> "Ragged":
        """The same rows, with only the values that `keep` marks."""
        return Ragged(self.values[keep], np.concatenate([[0], np.cumsum(keep)])[self.offsets])

    def counts(self, columns: int) -> Sparse:
        """How often each value occurs in each row. Negative values, which stand for unknown ones, are left out."""
        known = self.where(self.values >= 0) if self.values.min(initial=0) < 0 else self
        matrix = csr(
            np.ones(len(known.values), np.float32), known.values.copy(), known.offsets.copy(), columns
        )
        matrix.sum_duplicates()
        return matrix.copy()  # Lets go of the arrays that held the duplicates.
