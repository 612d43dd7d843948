"""The partition of large generated tables: its processor time, and its guarantees recounted over all rows."""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from ellipsa.algorithms.sepc.partitioning import partition_rows
from tests.benchmarks.common import parser, print_table, sized


def overlapping(n, d, n_classes=2, apart=2.0):
    """Unit normal classes whose means lie about `apart` from each other."""
    rng = np.random.default_rng(0)
    means = rng.normal(size=(n_classes, d))
    means *= apart / np.sqrt(2 * means.var(axis=0, ddof=1).sum())
    y = rng.integers(n_classes, size=n)
    return rng.normal(size=(n, d)) + means[y], y


def tables():
    yield "100,000 x 20", *overlapping(100_000, 20)
    yield "1,000,000 x 20", *overlapping(1_000_000, 20)
    yield "100,000 x 20, random labels", *overlapping(100_000, 20, apart=0)
    yield "100,000 x 20, 200 classes", *overlapping(100_000, 20, 200, apart=5)
    yield "1,000,000 x 2", *overlapping(1_000_000, 2)
    yield "1,000,000 x 5", *overlapping(1_000_000, 5)
    X, y = overlapping(1_000_000, 5)
    yield "1,000,000 x 5, mostly duplicates", X.round(), y


def guarantees_hold(X, y, partitioning):
    """Whether every row is in one ellipsoid of its class, and none holds too many foreign rows."""
    # Equal rows have equal sums; the few others that do could only hide a foreign row or two.
    places = np.unique((X * np.sqrt(np.arange(2, X.shape[1] + 2))).sum(axis=1), return_inverse=True)[1]
    for partition in partitioning.partitions:
        inside, own = partition.ellipsoid.contains(X), y == partition.label
        foreign = np.isin(places[inside & ~own], places[partition.rows], invert=True).sum()
        if not (inside & own)[partition.rows].all() or foreign > partitioning.max_impurities:
            return False
    rows = np.concatenate([partition.rows for partition in partitioning.partitions])
    return np.array_equal(np.sort(rows), np.arange(len(X)))


def measure(name, X, y):
    start = time.process_time()
    partitioning = partition_rows(X, y)
    seconds = time.process_time() - start
    verdict = "hold" if guarantees_hold(X, y, partitioning) else "BROKEN"
    return [name, seconds, partitioning.max_impurities, len(partitioning.partitions), verdict]


if __name__ == "__main__":
    parser(__doc__, needs_data=False).parse_args()
    with threadpool_limits(1):
        partition_rows(*overlapping(500, 3))  # loads the kernels
        header = ["table", "seconds", "impurities allowed", "partitions", "guarantees"]
        cases = sized(tables(), [("500 x 3", *overlapping(500, 3))])
        print_table(header, [measure(*case) for case in cases])
