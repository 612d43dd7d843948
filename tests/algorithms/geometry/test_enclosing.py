from itertools import product

import numpy as np
import pytest

from ellipsa.algorithms import enclosing_ellipsoid
from ellipsa.algorithms.geometry import reference
from ellipsa.algorithms.geometry.enclosing import covariance_ellipsoid, enclose_quickly


def normal(*shape):
    return np.random.default_rng(sum(shape)).normal(size=shape)


def test_a_square_gets_its_circumscribed_circle():
    ellipsoid = enclosing_ellipsoid([[0, 0], [0, 2], [2, 0], [2, 2], [1, 1]])
    assert ellipsoid.center == pytest.approx([1, 1], abs=1e-4)
    assert ellipsoid.log_volume == pytest.approx(np.log(2 * np.pi), abs=1e-4)
    assert ellipsoid.distance([[1, 1], [2, 2], [3, 3]]) == pytest.approx([0, 1, 2], abs=1e-4)


def test_one_column_gives_an_interval():
    ellipsoid = enclosing_ellipsoid([[3], [-1], [7], [2]])
    assert ellipsoid.center == pytest.approx([3])
    assert ellipsoid.log_volume == pytest.approx(np.log(8))


@pytest.mark.parametrize("shape", [(4, 3), (40, 2), (120, 6)])
def test_the_volume_is_the_conic_solvers(shape):
    X = np.exp(normal(*shape) / 2)
    center, semi_axes = reference.minimum_volume(X)
    ellipsoid = enclosing_ellipsoid(X)
    assert ellipsoid.center == pytest.approx(center, abs=1e-3)
    assert np.log(ellipsoid.principal_axes()[1]).sum() == pytest.approx(
        np.linalg.slogdet(semi_axes)[1], abs=1e-4
    )


def test_it_follows_a_change_of_units_and_origin():
    X, scales = normal(200, 4), np.array([1e-8, 1, 1e3, 1e9])
    moved = enclosing_ellipsoid((X + 1e4) * scales)
    assert moved.log_volume == pytest.approx(
        enclosing_ellipsoid(X).log_volume + np.log(scales).sum(), abs=1e-4
    )


def test_many_rows_give_the_ellipsoid_of_their_outermost():
    X = normal(40_000, 3)
    outermost = X[np.linalg.norm(X, axis=1) > 3.2]
    assert enclosing_ellipsoid(X).log_volume == pytest.approx(
        enclosing_ellipsoid(outermost).log_volume, abs=1e-4
    )


def rare_directions():
    X = np.hstack([normal(10_000, 2), np.zeros((10_000, 3))])
    X[[1, 4321, 9999], [2, 3, 4]] = 1
    return X


AWKWARD = {
    "one row": normal(1, 3),
    "one row, repeated": np.full((50, 4), 0.1),
    "two rows": normal(2, 5),
    "duplicates": normal(6, 3).repeat(40, axis=0),
    "more columns than rows": normal(12, 3000),
    "a constant column": np.hstack([normal(50, 2), np.full((50, 1), 7.3)]),
    "one-hot": np.eye(5)[np.arange(100) % 5],
    "a cube's corners": np.array(list(product([0, 1], repeat=7))),
    "far from the origin": normal(100, 3) + 1e12,
    "one wild value": np.vstack([normal(100, 3), [1e15, 0, 0]]),
    "tiny": normal(30, 3) * 1e-100,
    "float32 on a plane": (normal(80, 2) @ normal(2, 5)).astype(np.float32),
    "column-major": np.asfortranarray(normal(30, 3)),
    "directions that few of many rows fill": rare_directions(),
    **{
        f"{rows} rows within 1e-{k} of a plane": normal(rows, 2) @ normal(2, 4)
        + 5
        + normal(rows, 4) * 10.0**-k
        for k, rows in product(range(4, 16), [60, 5000])
    },
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("tol", [0.1, 1e-5])
def test_every_row_is_enclosed(name, tol):
    X = AWKWARD[name]
    X.setflags(write=False)
    ellipsoid = enclosing_ellipsoid(X, tol=tol)
    assert ellipsoid.contains(X).all()
    assert all(ellipsoid.contains(row) for row in X[:20])
    assert np.isfinite(ellipsoid.log_volume)


def test_a_flat_set_gets_a_tight_flat_ellipsoid():
    ellipsoid = enclosing_ellipsoid([[0, 0, 0], [2, 2, 0], [1, 1, 0]])
    assert ellipsoid.contains([[0.5, 0.5, 0], [1, 1.01, 0], [1, 1, 0.01], [2.01, 2.01, 0]]).tolist() == [
        *(True, False, False, False)
    ]


@pytest.mark.parametrize(
    ("X", "tol", "cause"),
    [([], 1e-5, "one row"), ([1, 2], 1e-5, "shape"), ([[np.nan]], 1e-5, "NaN"), ([[1]], 0, "tol")],
)
def test_bad_input_is_named(X, tol, cause):
    with pytest.raises(ValueError, match=cause):
        enclosing_ellipsoid(X, tol)


@pytest.mark.parametrize("n", [400, 9000])
@pytest.mark.parametrize("kind", ["normal", "heavy tails", "rare levels"])
def test_the_quick_ellipsoid_holds_all_rows_and_is_nearly_the_smallest(kind, n):
    rng = np.random.default_rng(0)
    X = {
        "normal": rng.normal(size=(n, 30)),
        "heavy tails": rng.standard_t(2, size=(n, 30)),
        "rare levels": np.eye(10)[rng.geometric(0.6, size=(n, 3)).clip(max=10) - 1].reshape(n, -1),
    }[kind]
    quick = enclose_quickly(X, 0.02)
    assert quick.contains(X).all()
    assert quick.log_volume < enclosing_ellipsoid(X, tol=0.001).log_volume + 30 * np.log(1.03)


def test_the_covariance_ellipsoid_measures_mahalanobis_distance():
    X = np.random.default_rng(0).gamma(2, size=(50, 3)) @ np.triu(np.ones((3, 3)))
    offsets = X - X.mean(axis=0)
    expected = (offsets @ np.linalg.inv(np.cov(X.T, bias=True)) * offsets).sum(axis=1)
    flat = np.c_[X, X.sum(axis=1)]
    assert covariance_ellipsoid(flat).squared_distance(flat) == pytest.approx(expected / 3)
