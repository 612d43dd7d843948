import numpy as np
import pytest

from ellipsa.algorithms import enclosing_ellipsoid


def box(center, radii):
    """The ellipsoid with these radii along the columns."""
    return enclosing_ellipsoid(center + np.vstack([np.diag(radii), -np.diag(radii)]), tol=1e-9)


def surface(ellipsoid, n=20_000):
    directions, radii = ellipsoid.principal_axes()
    sphere = np.random.default_rng(0).normal(size=(n, len(radii)))
    return ellipsoid.center + sphere / np.linalg.norm(sphere, axis=1, keepdims=True) * radii @ directions.T


def test_principal_axes_come_longest_first():
    directions, radii = box([1, 1, 1], [2, 5, 1]).principal_axes()
    assert radii == pytest.approx([5, 2, 1], abs=1e-6)
    assert np.abs(directions) == pytest.approx(np.eye(3)[:, [1, 0, 2]], abs=1e-6)


@pytest.mark.parametrize("n_rows", [3, 30])
def test_the_axes_describe_the_surface(n_rows):
    ellipsoid = enclosing_ellipsoid(np.random.default_rng(1).normal(size=(n_rows, 4)))
    assert ellipsoid.distance(surface(ellipsoid)) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("n_rows", [2, 3, 30])
def test_a_shadow_is_just_filled_by_the_projected_surface(n_rows):
    rng = np.random.default_rng(2)
    ellipsoid, basis = enclosing_ellipsoid(rng.normal(size=(n_rows, 4))), rng.normal(size=(4, 2))
    assert 0.99 < ellipsoid.shadow(basis).distance(surface(ellipsoid) @ basis).max() < 1 + 1e-6


def test_a_shadow_on_one_column_twice_is_a_segment():
    shadow = box([0, 0], [2, 1]).shadow([[1, 1], [0, 0]])
    assert shadow.contains([[1.9, 1.9], [2.1, 2.1], [1, 0]]).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("center", "radii", "meets"),
    [
        ([4.99, 0, 0], [3, 1, 1], True),
        ([5.01, 0, 0], [3, 1, 1], False),
        ([0, 0, 0], [0.1, 0.1, 0.1], True),
        ([0, 0.99, 0], [9, 0, 0], True),
        ([0, 1.01, 0], [9, 0, 0], False),
        ([1.9, 0, 0], [0, 0, 0], True),
        ([1.9, 0.9, 0], [0, 0, 0], False),
    ],
)
def test_intersection(center, radii, meets):
    first, second = box([0, 0, 0], [2, 1, 1]), box(center, radii)
    assert first.intersects(second) == second.intersects(first) == meets


def test_intersection_agrees_with_sampled_outlines():
    rng = np.random.default_rng(3)
    for _ in range(30):
        first, second = (enclosing_ellipsoid(rng.normal(size=(3, 2)) + rng.normal(size=2)) for _ in "ab")
        meets = first.contains(surface(second)).any() or second.contains(surface(first)).any()
        assert first.intersects(second) == meets


def test_rows_of_the_wrong_width_are_refused():
    with pytest.raises(ValueError, match="2 columns"):
        box([0, 0], [1, 1]).contains([[1]])
