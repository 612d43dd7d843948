"""SEP-C's fast solvers against cvxpy, in processor time with one BLAS thread."""

import time
from functools import partial

import numpy as np
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from ellipsa.algorithms import SEPClassifier, enclosing_ellipsoid
from ellipsa.algorithms.geometry.reference import minimum_volume
from tests.benchmarks.common import few, load, parser, print_table, sized

SHAPES = sized([(200, 6), (200, 20), (500, 12), (1000, 8), (2000, 6), (2000, 20)], [(30, 3)])
FAST_RUNS = sized(7, 1)


def processor_time(work, runs=1):
    """The median of several runs in seconds, and the last result."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return float(np.median(times)), result


def ellipsoids():
    rows, ratios = [], []
    for n, d in SHAPES:
        X = np.random.default_rng(0).normal(size=(n, d))
        fast, ellipsoid = processor_time(partial(enclosing_ellipsoid, X), FAST_RUNS)
        slow, (_, semi_axes) = processor_time(partial(minimum_volume, X))
        excess = np.log(ellipsoid.principal_axes()[1]).sum() - np.linalg.slogdet(semi_axes)[1]
        ratios.append(slow / fast)
        rows.append([f"{n} x {d}", 1000 * fast, slow, excess, f"{slow / fast:.0f}x", ""])
    rows.append(["geometric mean", "", "", "", f"{np.exp(np.log(ratios).mean()):.0f}x", "500x"])
    print_table(
        ["enclosing_ellipsoid", "fast, ms", "Clarabel, s", "log volume over", "speed-up", "target"], rows
    )


def fitted_tables(folder):
    for name in few(["pima", "vehicle"]):
        data = load(folder, name)
        yield name, data.X[: sized(None, 40)], data.y[: sized(None, 40)]
    for d in sized([6, 12], []):
        yield f"noisy, 500 x {d}", *make_classification(500, d, n_informative=4, flip_y=0.2, random_state=0)


def whole_fits(folder):
    rows = []
    for name, X, y in fitted_tables(folder):
        fast, model = processor_time(partial(SEPClassifier().fit, X, y), FAST_RUNS)
        slow, exact = processor_time(partial(SEPClassifier(solver="reference").fit, X, y))
        counts = f"{len(model.partitions_)} and {len(exact.partitions_)}"
        rows.append([name, fast, slow, counts, f"{slow / fast:.0f}x", "200x"])
    print_table(["SEPClassifier.fit", "fast, s", "reference, s", "partitions", "speed-up", "target"], rows)


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    with threadpool_limits(1):
        minimum_volume(np.eye(3, 2))  # cvxpy's first call is slow
        ellipsoids()
        whole_fits(options.data)
