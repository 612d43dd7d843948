"""Tables with planted groups, and tables without any, for the disjunct benchmarks."""

import warnings

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

NOISE = 0.02
SIZES = (8, 15)
MIN_DISTINCT = 6
ATTEMPTS = 200


GENERATED = {"2 clouds": 2, "6 clouds": 6}


def generated(name, rng):
    """Gaussian classes that hardly overlap, in 4 to 30 columns."""
    n_classes, d = GENERATED[name], rng.choice([4, 8, 15, 30])
    y = rng.integers(n_classes, size=rng.choice([600, 1500, 3000]))
    centers = rng.standard_normal((n_classes, d))
    X = rng.uniform(3, 4.5) * (centers / np.linalg.norm(centers, axis=1, keepdims=True))[y]
    X += rng.standard_normal(X.shape)
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def flip(y, rng, spared=()):
    """`y` with 2% of the labels outside `spared` changed at random."""
    flipped = rng.random(len(y)) < NOISE
    flipped[np.asarray(spared, dtype=int)] = False
    n_classes = y.max() + 1
    return np.where(flipped, (y + rng.integers(1, n_classes, len(y))) % n_classes, y)


def _other_class(y, host, rng):
    """A class other than `host`, large enough that a planted group is a small part of it."""
    sizes = np.bincount(y)
    sizes[host] = 0
    return rng.choice(np.flatnonzero(sizes >= min(45, sizes.max())))


def _deep_row(X, y, rng):
    """A row whose 40 nearest rows are as purely of its class as any of 200 tried."""
    tried = rng.permutation(len(y))[:200]
    near = np.argsort(cdist(X[tried], X), axis=1)[:, :40]
    purity = (y[near] == y[tried, None]).mean(axis=1)
    return tried[np.argmax(purity >= min(0.95, purity.max()))]


def _fine_columns(X, count, rng):
    """Some columns with enough values for a small box to exist in them."""
    levels = np.array([len(np.unique(column)) for column in X.T])
    return rng.choice(np.flatnonzero(levels >= min(15, np.sort(levels)[-count])), count, replace=False)


def _inserted(X, y, rows, label):
    return np.vstack([X, rows]), np.r_[y, np.full(len(rows), label)], len(y) + np.arange(len(rows))


def _relabelled(X, y, rows, label):
    y = y.copy()
    y[rows] = label
    return X, y, rows


def relabel_nearest(X, y, size, rng):
    center = _deep_row(X, y, rng)
    rows = np.argsort(cdist(X[[center]], X)[0], kind="stable")[:size]
    return _relabelled(X, y, rows, _other_class(y, y[center], rng))


def insert_blob(X, y, size, rng):
    center = _deep_row(X, y, rng)
    reach = np.sort(cdist(X[[center]], X)[0])[size] / np.sqrt(X.shape[1])
    rows = X[center] + rng.uniform(0.1, 0.6) * reach * rng.standard_normal((size, X.shape[1]))
    return _inserted(X, y, rows, _other_class(y, y[center], rng))


def relabel_in_columns(count, shape="ball"):
    """The host class's rows nearest to one of them in `count` columns, in a ball or in a box of ranks."""

    def plant(X, y, size, rng):
        center, columns = _deep_row(X, y, rng), _fine_columns(X, count, rng)
        hosts = np.flatnonzero(y == y[center])
        place, metric = X[:, columns], "euclidean"
        if shape == "box":
            ranks = np.column_stack([np.searchsorted(np.sort(c), c) for c in place.T])
            place, metric = ranks * rng.uniform(1, 2, count), "chebyshev"
        distances = cdist(place[[center]], place[hosts], metric)[0]
        if np.count_nonzero(distances <= np.sort(distances)[size - 1]) > 2 * size:
            return None  # a few rows picked from a heap of equal values are not a place
        rows = hosts[np.argsort(distances, kind="stable")[:size]]
        return _relabelled(X, y, rows, _other_class(y, y[center], rng))

    return plant


def insert_in_columns(count, spreads):
    """New rows, close in `count` columns. The rest is copied from rows of the host class."""

    def plant(X, y, size, rng):
        center, columns = _deep_row(X, y, rng), _fine_columns(X, count, rng)
        label = _other_class(y, y[center], rng)
        rows = X[rng.choice(np.flatnonzero(y == y[center]), size)]
        reach = np.sort(cdist(X[[center]][:, columns], X[:, columns])[0])[size]
        spread = rng.uniform(*spreads) * max(reach, 0.05)
        rows[:, columns] = X[center, columns] + spread * rng.standard_normal((size, count))
        return _inserted(X, y, rows, label)

    return plant


def insert_far(spreads=(0.05, 0.3), count=None):
    """A blob moved out along a random line, in all columns or in `count`, until it is clear of every row."""

    def plant(X, y, size, rng):
        d = X.shape[1]
        label = _other_class(y, [], rng)
        rows = X[rng.integers(len(y))] + rng.uniform(*spreads) * rng.standard_normal((size, d))
        direction = rng.standard_normal(d)
        if count:
            direction[rng.permutation(d)[count:]] = 0
        spacing = np.median(KDTree(X).query(X[rng.integers(len(y), size=50)], k=6)[0][:, -1])
        radius = np.linalg.norm(rows - rows.mean(axis=0), axis=1).max()
        clearance = rng.uniform(1, 2) * max(2, 2 * spacing, 2 * radius)
        while cdist(rows, X).min() < clearance:
            rows += 0.25 * direction / np.linalg.norm(direction)
        return _inserted(X, y, rows, label)

    return plant


def shift_in_columns(X, y, size, rng):
    """Copies of rows of one class, moved beyond every row in one or two columns and as spread as ever."""
    label, columns = _other_class(y, [], rng), _fine_columns(X, rng.integers(1, 3), rng)
    rows = X[rng.choice(np.flatnonzero(y == label), size)]
    beyond = X[:, columns].max(axis=0) + rng.uniform(2.5, 5)
    rows[:, columns] = beyond + rng.uniform(0.1, 0.5) * rng.standard_normal((size, len(columns)))
    return _inserted(X, y, rows, label)


def planted(plant, X, y, rng):
    """A table with label noise, and the rows of the group that `plant` put in it."""
    size = rng.integers(SIZES[0], SIZES[1] + 1)
    attempts = filter(None, (plant(X, y, size, rng) for _ in range(ATTEMPTS)))
    # Copies count once, so a group needs enough different rows.
    X, y, group = next(
        (X, y, rows) for X, y, rows in attempts if len(np.unique(X[rows], axis=0)) >= MIN_DISTINCT
    )
    return X, flip(y, rng, group), group


def smooth_labels(X, shape, rng):
    """Labels of two to four classes, drawn from a smooth model of the columns of `X`."""
    n_classes, d = rng.choice([2, 2, 3, 4]), X.shape[1]
    logits = X @ rng.standard_normal((d, n_classes))
    logits /= logits.std(axis=0)
    if shape == "curved":
        for logit in logits.T:
            a, b, c = np.clip(X[:, rng.integers(d, size=3)], -3, 3).T
            logit += rng.normal() * a * b / 2 + rng.normal() * c**2 / 3 + rng.normal() * np.sin(1.5 * a)
    logits = (logits - logits.mean(axis=0)) / logits.std(axis=0) + 0.5 * rng.standard_normal(n_classes)
    steepness = rng.uniform(5, 20) if shape == "steep" else rng.uniform(0.7, 4)
    return flip((steepness * logits + rng.gumbel(size=logits.shape)).argmax(axis=1), rng)


FITTED_MODELS = {
    "logistic": lambda: LogisticRegression(max_iter=200),
    "kernel logistic": lambda: make_pipeline(
        Nystroem(n_components=100, random_state=0), LogisticRegression(alpha=0.1, max_iter=200)
    ),
    "neural": lambda: MLPClassifier((16,), "tanh", solver="lbfgs", alpha=2, max_iter=80, random_state=0),
}


def fitted_labels(X, y, model, rng):
    """Labels drawn from a smooth model of the table's own labels."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        chances = FITTED_MODELS[model]().fit(X, y).predict_proba(X)
    return flip((np.log(chances + 1e-300) + rng.gumbel(size=chances.shape)).argmax(axis=1), rng)


ONE_MODE = {
    "Gaussian": lambda rng, shape: rng.standard_normal(shape),
    "skewed": lambda rng, shape: rng.lognormal(0, rng.uniform(0.5, 1.3), shape),
    "heavy columns": lambda rng, shape: rng.standard_t(rng.uniform(1.5, 4), shape),
    "heavy rows": lambda rng, shape: (
        rng.standard_normal(shape) / np.sqrt(rng.gamma(1.25, 0.8, (shape[0], 1)))
    ),
    "bounded": lambda rng, shape: rng.beta(*rng.uniform(1, 3, 2), shape) * 4,
    "discrete": lambda rng, shape: rng.poisson(rng.uniform(0.02, 3, shape[1]), shape),
}


def one_mode_classes(family, rng):
    """Two or three classes of one mode each. A third of the tables have one class of 12 to 40 rows."""
    d, n = rng.choice([2, 3, 5, 10, 20]), rng.choice([100, 300, 1000, 2500])
    sizes = [n] * rng.integers(2, 4)
    if rng.random() < 1 / 3:
        sizes[-1] = rng.integers(12, 41)
    classes = []
    for size in sizes:
        rows, offset = (
            ONE_MODE[family](rng, (size, d)),
            rng.uniform(1, 6) * rng.standard_normal(d) / np.sqrt(d),
        )
        if family == "discrete":
            offset = offset.round()
        elif rng.random() < 0.5:
            rows = rows @ (np.eye(d) + rng.standard_normal((d, d)) / np.sqrt(2 * d))
        classes.append(rows + offset)
    X = np.vstack(classes)
    return (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-12), flip(np.repeat(range(len(sizes)), sizes), rng)


def best_f1(group, findings):
    return max((2 * np.isin(rows, group).sum() / (len(rows) + len(group)) for rows in findings), default=0)


LEVELS = (2, 3, 4, 6, 12, 20, 40, 150)
FREQUENCIES = {
    "even": lambda k, rng: np.ones(k),
    "Zipf": lambda k, rng: np.arange(1, k + 1) ** -rng.uniform(0.8, 2),
    "a few rare": lambda k, rng: np.where(np.arange(k) < max(1, k // 3), 1, rng.uniform(0.003, 0.03, k)),
}


def unrelated_codes(n_rows, rng):
    """One to four categories, of 2 to 150 levels, drawn without regard to anything."""
    columns = []
    for k in rng.choice(LEVELS, rng.choice([1, 1, 2, 4])):
        weights = rng.permutation(FREQUENCIES[rng.choice(list(FREQUENCIES))](k, rng))
        columns.append(rng.choice(k, n_rows, p=weights / weights.sum()))
    return np.column_stack(columns)


def relabel_in_one_category(X, y, codes, rng):
    """At most a third of the host class's rows of one level: those nearest to one of them."""
    size = rng.integers(SIZES[0], SIZES[1] + 1)
    for _ in range(ATTEMPTS):
        center = _deep_row(X, y, rng)
        hosts = np.flatnonzero((y == y[center]) & (codes[:, 0] == codes[center, 0]))
        if len(hosts) >= 3 * size:
            rows = hosts[np.argsort(cdist(X[[center]], X[hosts])[0], kind="stable")[:size]]
            return flip(_relabelled(X, y, rows, _other_class(y, y[center], rng))[1], rng, rows), rows
    return None
