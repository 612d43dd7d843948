"""Seconds to prepare a reference, and to test one clean batch against it."""

import numpy as np

from ellipsa.algorithms import ShiftDetector
from tests.benchmarks.common import best_time, few, parser, print_table

N_COLUMNS = 20
# reference rows, batch rows, the target for one batch
CASES = [(2_000, 100, ""), (10_000, 10_000, "0.3"), (1_000_000, 100, ""), (1_000_000, 1_000_000, "")]


def overlapping_classes(n_rows, rng):
    y = rng.integers(2, size=n_rows)
    X = rng.normal(size=(n_rows, N_COLUMNS)) + 0.4 * y[:, None]
    return (X @ rng.normal(size=(N_COLUMNS, N_COLUMNS))).round(3), y


def measure(n, m):
    X, y = overlapping_classes(n + m, np.random.default_rng(0))
    fitting, detector = best_time(lambda: ShiftDetector().fit(X[:n], y[:n]), repeats=2)
    testing, _ = best_time(lambda: detector.test(X[n:]), repeats=5 if m <= 10_000 else 1)
    return fitting, testing


def main():
    parser(__doc__, needs_data=False).parse_args()
    rows = [[f"{n:,}", f"{m:,}", *measure(n, m), target] for n, m, target in few(CASES)]
    print_table(["Reference rows", "Batch rows", "Fit, s", "One batch, s", "Target, s"], rows)


if __name__ == "__main__":
    main()
