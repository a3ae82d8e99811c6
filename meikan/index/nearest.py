"""Cosine search with FAISS, straight over an array that may be mapped from a file."""

import faiss
import numpy as np

from meikan.index.arrays import Floats, Ints, Mask


def nearest(queries: Floats, vectors: Floats, count: int, allowed: Mask | None = None) -> list[Ints]:
    """For each query, the `count` allowed rows of `vectors` with the highest inner product, best first.

    All vectors have length 1, or 0. A zero query has no direction, and finds nothing.
    """
    count = min(count, len(vectors))
    rows = np.full((len(queries), count), -1, np.int64)
    if rows.size:
        queries, scores = np.ascontiguousarray(queries, np.float32), np.empty(rows.shape, np.float32)
        bits = None if allowed is None else np.packbits(allowed, bitorder="little")
        selector = None if bits is None else faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
        faiss.knn_inner_product(
            faiss.swig_ptr(queries),
            faiss.swig_ptr(np.asarray(vectors)),
            vectors.shape[1],
            len(queries),
            len(vectors),
            count,
            faiss.swig_ptr(scores),
            faiss.swig_ptr(rows),
            selector,
        )
    return [
        found[found >= 0] if query.any() else found[:0] for query, found in zip(queries, rows, strict=True)
    ]
