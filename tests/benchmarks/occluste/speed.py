"""The cluster sweep against scikit-fuzzy's `cmeans` over the same counts, on 10,000 rows by 20."""

from functools import partial

import numpy as np
from skfuzzy.cluster import cmeans

from ellipsa.algorithms.occluste.sweep import MAX_CLUSTERS, sweep_classes, sweep_clusters
from tests.benchmarks.common import best_time, parser, print_table, sized

TARGET = 5


def rival_sweep(X):
    """With the settings of scikit-fuzzy's own example, and no indexes beyond its partition coefficient."""
    return [cmeans(X.T, count, 2, error=0.005, maxiter=1000, seed=0) for count in range(1, MAX_CLUSTERS + 1)]


def default_sweep(X):
    (sweep,) = sweep_classes(X, np.zeros(len(X), int))
    return sweep.choice()


def default_sweep_and_indexes(X):
    (sweep,) = sweep_classes(X, np.zeros(len(X), int))
    return sweep.choice(), sweep.index_values


def unsampled_sweep(X):
    return sweep_clusters(X)


SWEEPS = {
    "default: a sample of 2,000 rows, and the choice": default_sweep,
    "the same with all ten indexes": default_sweep_and_indexes,
    "clustering all rows": unsampled_sweep,
}

if __name__ == "__main__":
    parser(__doc__, needs_data=False).parse_args()
    random = np.random.default_rng(0)
    noise = random.normal(size=(sized(10_000, 100), 20))
    centers = random.normal(size=(5, 20))[random.integers(5, size=len(noise))]
    rows = []
    for name, X in {
        "5 clear clusters": noise + 3 * centers,
        "5 overlapping clusters": noise + 0.7 * centers,
    }.items():
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        rival, results = best_time(partial(rival_sweep, X), repeats=1)
        # The partition coefficient of five clusters is 1/5 when all centres have fallen onto the mean.
        if results[4][-1] < 0.21:
            print(f"On {name}, scikit-fuzzy stops early with uniform memberships: it finds no clusters.\n")
        for label, work in SWEEPS.items():
            seconds, _ = best_time(partial(work, X))
            rows.append([name, label, seconds, rival, rival / seconds, TARGET])
    print_table(["data", "sweep", "Ellipsa (s)", "scikit-fuzzy (s)", "times faster", "target"], rows)
