import numpy as np
import pytest
from sklearn.datasets import load_digits

from ellipsa.algorithms.common.progress import Cancelled
from ellipsa.algorithms.projection.contrast import parting_plane
from ellipsa.algorithms.projection.directions import nearest_other, principal_plane
from ellipsa.algorithms.projection.neighbours import neighbour_layout


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    return X, y, neighbour_layout(X[:600])


def test_the_layout_keeps_neighbours_that_no_plane_does(digits):
    X, y, layout = digits
    flat = X[:600] @ principal_plane(X)
    assert (
        np.mean(y[nearest_other(layout.xy)] == y[:600])
        > 0.95
        > 0.75
        > np.mean(y[nearest_other(flat)] == y[:600])
    )


def test_new_rows_are_placed_among_their_own_kind(digits):
    X, y, layout = digits
    gaps = np.linalg.norm(layout.place(X[600:])[:, None] - layout.xy, axis=2)
    assert np.mean(y[gaps.argmin(axis=1)] == y[600:]) > 0.9
    assert np.allclose(layout.place(X[:20]), layout.xy[:20], atol=0.05)


def test_the_same_rows_give_the_same_layout(digits):
    X, _, layout = digits
    assert np.array_equal(neighbour_layout(X[:600]).xy, layout.xy)


@pytest.mark.parametrize("n_rows", [5, 60, 1600])
def test_equal_rows_are_laid_out_together(n_rows):
    kind = np.arange(n_rows) % 2
    xy = neighbour_layout(np.eye(2)[kind]).xy
    assert np.isfinite(xy).all()
    assert n_rows < 10 or np.mean(kind[nearest_other(xy)] == kind) > 0.99


def test_the_layout_can_be_cancelled_halfway():
    def cancel(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        neighbour_layout(np.random.default_rng(0).normal(size=(100, 3)), cancel)


@pytest.mark.parametrize("surrounded", [False, True])
def test_the_parting_plane_finds_where_a_group_stands_apart(surrounded):
    rng = np.random.default_rng(0)
    inside, outside = rng.normal(size=(300, 12)), rng.normal(size=(900, 12))
    angles = rng.uniform(0, 2 * np.pi if surrounded else 1, 900)
    outside[:, 3:5] += 8 * np.column_stack([np.cos(angles), np.sin(angles)])
    member = np.arange(1200) < 300
    xy = np.vstack([inside, outside]) @ parting_plane(inside, outside)
    assert np.mean(member[nearest_other(xy)] == member) > 0.99


def test_two_rows_are_parted_from_a_third():
    plane = parting_plane(np.array([[0.0, 1, 2], [1, 0, 3]]), np.array([[2.0, 2, 0]]))
    assert np.linalg.matrix_rank(plane) == 2
