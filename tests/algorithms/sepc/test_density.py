import numpy as np
import pytest

from ellipsa.algorithms.sepc.density import Smoothing, fit_density
from ellipsa.algorithms.sepc.partitioning import partition_rows


def fitted(scales, smoothing=None):
    y = (np.arange(300) % 3 == 0).astype(int)
    X = (np.random.default_rng(0).normal(size=(300, len(scales))) + 2 * y[:, None]) * scales
    partitioning = partition_rows(X, y, 4)
    return X, partitioning, fit_density(X, y, partitioning, smoothing)


def test_each_class_integrates_to_its_share():
    *_, density = fitted([1, 100])
    line = np.linspace(-15, 15, 301)
    grid = np.stack(np.meshgrid(line, 100 * line), axis=-1).reshape(-1, 2)
    assert np.exp(density.log_joint(grid)).sum(axis=0) == pytest.approx([2 / 3, 1 / 3], abs=1e-3)


def test_most_rows_are_likeliest_in_their_own_partition():
    X, partitioning, density = fitted([1, 1], Smoothing(prior_rows=1, shrinkage=0.01))
    likeliest = density.log_components(density.squared_distances(X)).argmax(axis=0)
    assert np.mean(likeliest == partitioning.assignment) > 0.8


def test_no_rows_give_no_scores():
    X, _, density = fitted([1, 1])
    assert density.log_joint(X[:0]).shape == (0, 2)
