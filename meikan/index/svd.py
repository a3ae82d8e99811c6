"""Truncated SVD of a sparse matrix, by the method that suits its shape."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from meikan.index.arrays import Floats, Sparse, blocks
from meikan.progress import Advance, ignore

PASSES = 5
"""Products with YᵀY in subspace iteration. benchmarks/svd.py measures the energy that they capture."""

_OVERSAMPLING = 1.15
_EXACT_SIDE = 2_500
_PANEL_COLUMNS = 64
_BLOCK_ROWS = 4_096
_RANK_TOLERANCE = 1e-5

Gram = Callable[[Floats], Floats]
"""Multiplies by YᵀY."""


def _by_panels(product: Callable[[Floats], Floats], dense: Floats, rows: int) -> Floats:
    """Apply a sparse product to a few columns at a time, on all cores. A panel fits the processor's cache."""
    result = np.empty((rows, dense.shape[1]), np.float32)

    def fill(start: int) -> None:
        panel = np.s_[:, start : start + _PANEL_COLUMNS]
        result[panel] = product(np.ascontiguousarray(dense[panel], np.float32))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(fill, range(0, dense.shape[1], _PANEL_COLUMNS)))
    return result


def multiply(matrix: Sparse, dense: Floats) -> Floats:
    """matrix @ dense, in float32."""
    if matrix.nnz * dense.shape[1] < 1e8:
        return np.asarray(matrix @ dense, np.float32)
    return _by_panels(lambda panel: matrix @ panel, dense, matrix.shape[0])


def gram_product(matrix: Sparse, dense: Floats) -> Floats:
    """matrixᵀ matrix dense. Over blocks of the matrix's rows, it adds up."""
    transposed = matrix.T
    return _by_panels(lambda panel: transposed @ (matrix @ panel), dense, matrix.shape[1])


def _gram(tall: Floats | Sparse) -> Floats:
    """tallᵀ tall, summed in float64: squaring a matrix squares its condition number."""
    total = np.zeros((tall.shape[1],) * 2)
    for start in range(0, tall.shape[0], _BLOCK_ROWS):
        block = tall[start : start + _BLOCK_ROWS].astype(np.float64)
        block = block if isinstance(block, np.ndarray) else block.toarray()
        total += block.T @ block
    return total


def _roots(gram: Floats, count: int) -> tuple[Floats, Floats]:
    """The square roots of the leading eigenvalues that are not zero, and their eigenvectors."""
    values, vectors = np.linalg.eigh(gram)
    roots = np.sqrt(np.maximum(values[::-1][:count], 0))
    rank = np.count_nonzero(roots > _RANK_TOLERANCE * roots[0])
    return roots[:rank], vectors[:, ::-1][:, :rank]


def _transform(tall: Floats, small: Floats) -> Floats:
    """tall @ small, written over `tall`: fresh memory of this size is slow to touch."""
    result, small = tall[:, : small.shape[1]], small.astype(np.float32)
    for rows in blocks(*tall.shape):
        result[rows] = tall[rows] @ small
    return result


def _orthogonalise(tall: Floats, count: int) -> tuple[Floats, Floats]:
    """The leading singular values and left singular vectors of a dense matrix, which is used up."""
    values, right = _roots(_gram(tall), count)
    return values, _transform(tall, right / values)


def _exact(matrix: Sparse, count: int) -> tuple[Floats, Floats]:
    if matrix.shape[1] <= matrix.shape[0]:
        values, right = _roots(_gram(matrix), count)
        return values, right.astype(np.float32)
    transposed = matrix.T.tocsr()
    values, left = _roots(_gram(transposed), count)
    return values, multiply(transposed, (left / values).astype(np.float32))


def _iterate(
    gram: Gram, shape: tuple[int, int], count: int, seed: int, advance: Advance
) -> tuple[Floats, Floats]:
    """Subspace iteration on YᵀY − shift·I.

    Text has a flat spectrum, on which plain iteration crawls. Shifting by half of the smallest eigenvalue
    that is kept spreads the wanted ones apart at no cost. The last product serves twice, as a Nyström
    approximation: with Q the basis and Z = YᵀYQ, YᵀY ≈ Z (QᵀZ)⁻¹ Zᵀ.
    """
    width = min(int(count * _OVERSAMPLING) + 10, *shape)
    basis: Floats = np.random.default_rng(seed).standard_normal((shape[1], width), np.float32)
    shift = 0.0
    for step in range(PASSES):
        image = gram(basis)
        advance(1)
        if step == PASSES - 1:
            break
        basis *= np.float32(shift)
        image -= basis
        values, basis = _orthogonalise(image, width)
        if step and len(values) == width:
            shift = max(shift, (values[-1] + shift) / 2)
    roots, axes = _roots((basis.T @ image).astype(np.float64), width)
    return _orthogonalise(_transform(image, axes / roots), count)


def truncated_svd(
    matrix: Sparse, count: int, *, seed: int = 0, advance: Advance = ignore, gram: Gram | None = None
) -> tuple[Floats, Floats]:
    """Σ, of shape (k,), and V, of shape (columns, k), where k is `count` or the rank if that is lower.

    A matrix with a short side is decomposed exactly, through that side's Gram matrix.
    `advance` is told of `PASSES` steps. `gram` takes over the products, say for a cluster.
    """
    if matrix.nnz == 0:
        return np.zeros(0), np.zeros((matrix.shape[1], 0), np.float32)
    if min(matrix.shape) <= max(_EXACT_SIDE, 2.5 * count):
        values, right = _exact(matrix, count)
        advance(PASSES)
    else:
        values, right = _iterate(gram or partial(gram_product, matrix), matrix.shape, count, seed, advance)
        right = np.ascontiguousarray(right)
    # A singular vector's sign is arbitrary, and differs between LAPACK builds.
    right *= np.where(right.max(axis=0) >= -right.min(axis=0), 1, -1).astype(np.float32)
    return values, right
