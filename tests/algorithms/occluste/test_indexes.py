"""Each index against a value worked out on paper for a small partition, and against plain loops."""

from math import e, log, pi, sqrt

import numpy as np
import pytest

from ellipsa.algorithms.occluste.constants import OCCLUSTE
from ellipsa.algorithms.occluste.indexes import INDEXES, FuzzyPartition, Rows

# Rows 0, 2, 8 and 10 with centres 1 and 9. Each centre is at 1, 1, 7 and 9 from rows in which it has the
# memberships 0.9, 0.8, 0.2 and 0.1.
ROWS = Rows(np.array([[0.0], [2], [8], [10]]))
U = np.array([[0.9, 0.1], [0.8, 0.2], [0.2, 0.8], [0.1, 0.9]])
TWO = FuzzyPartition(ROWS, np.array([[1.0], [9]]), 2.0, U)
VARIANCE = (0.9 + 0.8 + 0.2 * 49 + 0.1 * 81) / 2 + OCCLUSTE.volume_ridge * 17
SCATTER = 2 * (0.81 + 0.64 + 0.04 * 49 + 0.01 * 81)
EXPECTED = {
    "PC": 0.75,
    "PE": -(0.9 * log(0.9) + 0.1 * log(0.1) + 0.8 * log(0.8) + 0.2 * log(0.2)) / 2,
    "MPC": 0.5,
    "I": (16 * 8 / (2 * 8)) ** 2,
    "CVM": (20 / sqrt(2 * pi) + 1) / 8,
    "FS": SCATTER - 3 * 16,
    "FHV": log(2 * sqrt(VARIANCE)),
    "APD": log(1.7 / sqrt(VARIANCE)),
    "XBI": SCATTER / (4 * 64),
    "AIC": 1 + 2 * 6 * 1 / abs(4 - 6),
}


@pytest.mark.parametrize("name", INDEXES)
def test_value_of_a_small_partition(name):
    assert INDEXES[name].value(TWO, TWO) == pytest.approx(EXPECTED[name])


def test_three_clusters_in_several_columns_against_plain_loops():
    rng = np.random.default_rng(0)
    X, centers = rng.normal(size=(80, 3)) * [1, 2, 3] + 50, rng.normal(size=(3, 3)) + 50
    u = rng.dirichlet(np.ones(3), 80)
    volumes, densities = [], []
    for center, weights in zip(centers, u.T, strict=True):
        covariance = sum(w * np.outer(x - center, x - center) for x, w in zip(X, weights, strict=True))
        covariance = covariance / weights.sum() + OCCLUSTE.volume_ridge * X.var(axis=0).mean() * np.eye(3)
        central = [(x - center) @ np.linalg.solve(covariance, x - center) < 1 for x in X]
        volumes.append(sqrt(np.linalg.det(covariance)))
        densities.append(weights[central].sum() / volumes[-1])
    distances = np.linalg.norm(X[:, None] - centers, axis=2)
    gaps = [np.linalg.norm(centers[a] - centers[b]) for a, b in [(0, 1), (0, 2), (1, 2)]]
    total = np.linalg.norm(X - X.mean(axis=0), axis=1).sum()
    expected = {
        "FHV": log(sum(volumes)),
        "APD": log(np.mean(densities)),
        "I": (total * max(gaps) / (3 * (u * distances).sum())) ** 2,
        "CVM": (20 / sqrt(2 * pi * e) + 1) * distances.min(axis=1).mean() / min(gaps),
        "XBI": ((u * distances) ** 2).sum() / (80 * min(gaps) ** 2),
    }
    partition = FuzzyPartition(Rows(X), centers, 1.5, u)
    assert {name: INDEXES[name].value(partition, partition) for name in expected} == pytest.approx(expected)


def test_only_four_are_defined_for_one_cluster():
    one = FuzzyPartition(ROWS, np.array([[5.0]]), 2.0)
    values = {name: index.value(one, TWO) for name, index in INDEXES.items()}
    assert {name for name, value in values.items() if not np.isnan(value)} == {"FS", "FHV", "APD", "AIC"}
    assert values["AIC"] == pytest.approx(4 + 2 * 1 * 1 / 2)


def test_choice_follows_the_direction_and_skips_undefined_values():
    values = np.array([np.nan, 3, 1, 5])
    assert INDEXES["PC"].choose((1, 2, 3, 4), values) == 4
    assert INDEXES["XBI"].choose((1, 2, 3, 4), values) == 3
    assert INDEXES["XBI"].choose((1,), values[:1]) == 1
