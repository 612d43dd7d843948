"""Segments against hidden labels, beside scikit-learn's ways to choose clusters, and on single lumps."""

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from ellipsa.algorithms.common.arrays import sample_rows
from ellipsa.algorithms.occluste.sweep import sweep_clusters
from tests.benchmarks.common import few, load, parser, print_table, sized
from tests.benchmarks.occluste import aside

TUNED_ON = [
    *("iris", "breast-wisconsin", "dermatology", "ecoli", "segment", "vote"),
    *("heart-statlog", "ionosphere", "mnist-1500", "yeast", "vehicle", "flare"),
]
ROWS = 1000
COUNTS = range(1, sized(11, 4))
LUMP_SIZES = [(50, 2), (50, 20), (200, 5), (200, 30), (1000, 2), (1000, 10)]
TRIALS = sized(5, 1)


def segments(X):
    return sweep_clusters(X).clustering().memberships(X).argmax(axis=1)


def by_silhouette(X):
    distances = pairwise_distances(X)
    clusterings = (KMeans(count, n_init=3, random_state=0).fit_predict(X) for count in COUNTS[1:])
    return max(clusterings, key=lambda labels: silhouette_score(distances, labels, metric="precomputed"))


def by_bic(X):
    mixtures = (GaussianMixture(count, max_iter=30, random_state=0).fit(X) for count in COUNTS)
    return min(mixtures, key=lambda mixture: mixture.bic(X)).predict(X)


def compare(title, tables):
    methods, rows = (segments, by_silhouette, by_bic, HDBSCAN(copy=True).fit_predict), []
    for name, (X, y) in tables.items():
        kept = sample_rows(len(y), ROWS)
        rows.append([name, *(adjusted_rand_score(y[kept], method(X[kept])) for method in methods)])
    rows.append(["mean", *np.mean([row[1:] for row in rows], axis=0)])
    print_table(
        [f"adjusted Rand, {title}", "Ellipsa", "k-means by silhouette", "mixture by BIC", "HDBSCAN"],
        [[name, *(f"{value:.2f}" for value in values)] for name, *values in rows],
    )


def lumps(random, n, d):
    """Tables of n rows that have no segments."""
    mixing = random.normal(size=(d, d)) * np.exp(random.normal(size=(d, 1)))
    normal = random.normal(size=(n, d))
    levels = random.integers(2, 7, size=random.integers(1, 5))
    categories = [np.eye(k)[random.choice(k, n, p=random.dirichlet(np.full(k, 3)))] for k in levels]
    return {
        "round Gaussian": normal,
        "Gaussian of any shape": scale(normal @ mixing),
        "uniform": random.random((n, d)),
        "log-normal": scale(np.exp(scale(normal + random.normal(size=(n, 1))))),
        "exponential": scale(random.exponential(size=(n, d)) @ mixing),
        "Student's, 3 degrees": scale(normal @ mixing / np.sqrt(random.chisquare(3, (n, 1)))),
        "unrelated categories": np.hstack([normal[:, :3], *categories]),
    }


def whole_lumps():
    random = np.random.default_rng(7)
    trials = [lumps(random, *size) for size in few(LUMP_SIZES) for _ in range(TRIALS)]
    rows = [[kind, sum(sweep_clusters(trial[kind]).choice() == 1 for trial in trials)] for kind in trials[0]]
    print_table(["one lump", f"left whole, of {len(trials)} (target: 9 in 10)"], rows)


def bundled(loader):
    X, y = loader(return_X_y=True)
    return scale(X), y


def labelled(dataset):
    return dataset.X[dataset.labelled], dataset.y[dataset.labelled]


if __name__ == "__main__":
    options = parser(__doc__)
    aside.add_option(options)
    arguments = options.parse_args()
    tuned_on = {name: labelled(load(arguments.data, name)) for name in few(TUNED_ON)}
    tuned_on |= few({"wine": bundled(load_wine), "breast-cancer (Wisconsin)": bundled(load_breast_cancer)})
    compare("tuned on", tuned_on)
    if kept := aside.load_aside(arguments.aside, aside.GROUPED):
        compare(
            "kept aside", {name: labelled(d) for name, d in kept.items()} | {"digits": bundled(load_digits)}
        )
    whole_lumps()
