import numpy as np
import pytest
from scipy.special import logsumexp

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
    assert density.log_density(grid) == pytest.approx(logsumexp(density.log_joint(grid), axis=1))


@pytest.mark.parametrize("scales", [[1], [1, 100, 3], [1] * 150])
def test_the_gradient_is_that_of_the_log_density(scales):
    X, _, density = fitted(scales)
    step = 1e-5 * np.random.default_rng(1).normal(size=len(scales)) * scales
    rise = (density.log_density(X + step) - density.log_density(X - step)) / 2
    assert density.gradient(X) @ step == pytest.approx(rise, abs=1e-9)


def test_most_rows_are_likeliest_in_their_own_partition():
    X, partitioning, density = fitted([1, 1], Smoothing(strength=1, roundness=0.01))
    assert np.mean(density.component(X) == partitioning.assignment) > 0.8


def test_no_rows_give_no_scores():
    X, _, density = fitted([1, 1])
    assert density.log_joint(X[:0]).shape == (0, 2)
