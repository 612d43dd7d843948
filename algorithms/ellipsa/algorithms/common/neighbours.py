"""Nearest neighbours, by matrix products."""

import numpy as np

from .arrays import Floats, Ints
from .kernels import kernel
from .progress import Progress, silent

_BLOCK_ROWS = 2048
_BLOCK_QUERIES = 256
_STRIDE = 32


def nearest(queries: Floats, X: Floats, k: int, progress: Progress = silent) -> tuple[Ints, Floats]:
    """The `k` rows of `X` (n, d) nearest to each query (q, d), and their distances: both (q, k), in order."""
    k = min(k, len(X))
    rows = np.zeros((len(queries), k), dtype=np.int64)
    values = np.full((len(queries), k), np.inf, dtype=np.float32)
    doubled = (-2 * queries).astype(np.float32)
    for first in range(0, len(X), _BLOCK_ROWS):
        block = X[first : first + _BLOCK_ROWS]
        norms = np.einsum("ij,ij->i", block, block)
        for start in range(0, len(queries), _BLOCK_QUERIES):
            some = slice(start, start + _BLOCK_QUERIES)
            _keep_smallest(doubled[some] @ block.T, norms, first, values[some], rows[some])
            progress((first + len(block) * start / len(queries)) / len(X))
    order = np.argsort(values, axis=1, kind="stable")
    squared = np.take_along_axis(values, order, axis=1) + np.einsum("ij,ij->i", queries, queries)[:, None]
    return np.take_along_axis(rows, order, axis=1), np.sqrt(np.maximum(squared, 0))


@kernel
def _keep_smallest(products: Floats, norms: Floats, first: int, values: Floats, rows: Ints) -> None:
    """Push products + norms into each query's max-heap of `values`, with `rows` counted from `first`."""
    k = values.shape[1]
    for query in range(products.shape[0]):
        for start in range(0, len(norms), _STRIDE):
            end = min(start + _STRIDE, len(norms))
            # Nearly every stride holds nothing nearer, and this count vectorises.
            nearer = 0
            limit = values[query, 0]
            for j in range(np.uint64(start), np.uint64(end)):
                nearer += products[query, j] + norms[j] < limit
            if nearer == 0:
                continue
            for j in range(start, end):
                value = products[query, j] + norms[j]
                if value >= values[query, 0]:
                    continue
                at, child = 0, 1
                while child < k:
                    child += child + 1 < k and values[query, child + 1] > values[query, child]
                    if values[query, child] <= value:
                        break
                    values[query, at] = values[query, child]
                    rows[query, at] = rows[query, child]
                    at, child = child, 2 * child + 1
                values[query, at] = value
                rows[query, at] = first + j
