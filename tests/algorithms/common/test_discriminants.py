import numpy as np
import pytest

from ellipsa.algorithms.common.discriminants import fit_discriminants


def test_a_band_of_one_column_becomes_one_coordinate():
    X, new = np.random.default_rng(0).normal(size=(2, 1000, 10))
    Z = fit_discriminants(X, (np.abs(X[:, 3]) < 0.7).astype(int)).place(new)
    assert Z.shape == (1000, 1)
    assert abs(np.corrcoef(Z[:, 0], np.abs(new[:, 3]) < 0.7)[0, 1]) > 0.9


def test_coordinates_have_unit_variance_within_classes():
    y = np.arange(3000) % 3
    X = np.random.default_rng(0).normal(size=(3000, 4)) + 2 * np.eye(4)[y]
    Z = fit_discriminants(X, y).place(X)
    assert np.mean([Z[y == k].var(axis=0) for k in range(3)], axis=0) == pytest.approx([1, 1], abs=0.1)


@pytest.mark.parametrize("y", [np.zeros(6, int), np.arange(6) % 2])
def test_constant_columns_give_finite_coordinates(y):
    assert np.isfinite(fit_discriminants(np.ones((6, 2)), y).place(np.zeros((3, 2)))).all()
