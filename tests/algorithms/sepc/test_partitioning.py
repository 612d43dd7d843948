from itertools import product

import numpy as np
import pytest

from ellipsa.algorithms import enclosing_ellipsoid
from ellipsa.algorithms.common.progress import Cancelled
from ellipsa.algorithms.sepc.partitioning import partition_rows


def assert_guarantees(X, y, partitioning):
    """Recount everything that a partition promises, from its public parts alone."""
    places = np.unique(X + 0.0, axis=0, return_inverse=True)[1]
    assert np.array_equal(
        np.sort(np.concatenate([p.rows for p in partitioning.partitions])), np.arange(len(X))
    )
    for number, partition in enumerate(partitioning.partitions):
        inside = partition.ellipsoid.contains(X)
        assert inside[partition.rows].all()
        assert (y[partition.rows] == partition.label).all()
        assert (partitioning.assignment[partition.rows] == number).all()
        foreign = inside & (y != partition.label) & ~np.isin(places, places[partition.rows])
        assert np.array_equal(partition.foreign_rows, np.flatnonzero(foreign))
        assert partition.impurities == foreign.sum() <= partitioning.max_impurities
    sizes = [len(partition.rows) for partition in partitioning.partitions]
    assert sizes == sorted(sizes, reverse=True)


def blobs(n, d, apart, n_classes=2):
    """Unit normal classes in a line."""
    y = np.arange(n) % n_classes
    X = np.random.default_rng(d).normal(size=(n, d))
    X[:, 0] += apart * y
    return X, y


def awkward_tables():
    rng = np.random.default_rng(0)
    square, (X, y) = rng.uniform(-1, 1, (200, 2)), blobs(160, 3, 1)
    cube = np.array(list(product([0.0, 1.0], repeat=6)))
    angles = np.linspace(0, 2 * np.pi, 160, endpoint=False)
    return {
        "xor": (square, (square.prod(axis=1) > 0).astype(int)),
        "parity": (cube, cube.sum(axis=1).astype(int) % 2),
        "concentric circles": (np.c_[np.cos(angles), np.sin(angles)] * (1 + y)[:, None], y),
        "all rows identical": (np.ones((160, 3)), y),
        "conflicting duplicates": (X.round(), y),
        "every row in both classes": (X[:80].repeat(2, axis=0), y),
        "rows a hair apart": (X[:80].repeat(2, axis=0) + 1e-13 * y[:, None], y),
        "a class of one row": (X, (np.arange(160) == 7).astype(int)),
        "a class id without rows": (X, 2 * y),
        "a class for each row": (X[:30], np.arange(30)),
        "one column": (X[:, :1], y),
        "more columns than rows": blobs(20, 300, 1),
        "badly scaled": (X * [1e-9, 1, 1e9] + [0, 1e9, 0], y),
        "tiny": (X * 1e-100, y),
        "a wild value": (np.vstack([X[1:], [1e12, 0, 0]]), y),
        "one-hot and constant": (np.c_[np.eye(4)[rng.integers(4, size=160)], X[:, 0], np.ones(160)], y),
    }


AWKWARD = awkward_tables()


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("allowed", [0, 3, None])
def test_the_guarantees_hold_on_awkward_tables(name, allowed):
    assert_guarantees(*AWKWARD[name], partition_rows(*AWKWARD[name], allowed))


@pytest.mark.parametrize(("d", "decimals"), [(2, 9), (4, 0), (3, 1), (12, 9)])
def test_the_guarantees_hold_where_samples_steer_the_cuts(d, decimals):
    X, y = blobs(30_000, d, 2)
    X = X.round(decimals)
    partitioning = partition_rows(X, y)
    assert_guarantees(X, y, partitioning)
    assert len(partitioning.partitions) < 100


def test_the_papers_skewed_case():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.gamma(2, size=(400, 2)), 9 - rng.gamma(2, size=(100, 2))])
    y = np.repeat([0, 1], [400, 100])
    assert enclosing_ellipsoid(X[y == 0]).contains(X[y == 1]).sum() > 2
    partitioning = partition_rows(X, y, max_impurities=2)
    assert_guarantees(X, y, partitioning)
    assert len(partitioning.partitions) <= 12
    for label in (0, 1):
        assert max(len(p.rows) for p in partitioning.partitions if p.label == label) > 0.7 * np.sum(
            y == label
        )


@pytest.mark.parametrize("d", [2, 8])
def test_a_small_far_group_gets_its_own_ellipsoid(d):
    X, y = blobs(420, d, 5)
    group = np.arange(1, 21, 2)
    X[group] = 0.3 * X[group] + np.eye(d)[0] * 4 + np.eye(d)[1] * 8
    assert group.tolist() in [p.rows.tolist() for p in partition_rows(X, y, 5).partitions]


@pytest.mark.parametrize("d", [1, 2, 10])
def test_classes_that_lie_apart_get_one_smallest_ellipsoid_each(d):
    X, y = blobs(600, d, 20, n_classes=3)
    partitions = partition_rows(X, y, 0).partitions
    assert sorted(p.label for p in partitions) == [0, 1, 2]
    for partition in partitions:
        smallest = enclosing_ellipsoid(X[partition.rows]).log_volume
        assert partition.ellipsoid.log_volume == pytest.approx(smallest, abs=0.005 * d)


def test_one_class_gives_one_partition():
    X, y = blobs(100, 2, 50)
    assert len(partition_rows(X, 0 * y).partitions) == 1


def test_more_impurities_give_fewer_ellipsoids():
    counts = [len(partition_rows(*blobs(500, 2, 2), allowed).partitions) for allowed in (0, 5, 30, 250)]
    assert counts[0] > counts[1] > counts[2] > counts[3] == 2


def test_the_automatic_allowance_grows_with_the_table_and_its_overlap():
    small, large, mixed = (
        partition_rows(*blobs(n, 6, apart)) for n, apart in [(500, 3), (5000, 3), (5000, 1)]
    )
    assert 5 * small.max_impurities < large.max_impurities < mixed.max_impurities


def test_threads_do_not_change_the_result():
    X, y = blobs(21_000, 6, 3, n_classes=3)
    assert np.array_equal(partition_rows(X, y).assignment, partition_rows(X, y, n_jobs=2).assignment)


def test_the_reference_solver_gives_a_like_partition():
    X, y = blobs(80, 6, 2)
    fast, exact = partition_rows(X, y, 2), partition_rows(X, y, 2, solver="reference")
    assert_guarantees(X, y, exact)
    assert len(exact.partitions) == pytest.approx(len(fast.partitions), abs=2)
    assert len(exact.partitions) > 2


def test_progress_rises_to_one_and_can_cancel():
    shares = []
    partition_rows(*blobs(300, 2, 1), progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def cancel_midway(share):
        if 0.3 < share < 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        partition_rows(*blobs(300, 2, 1), progress=cancel_midway)


def test_a_stray_row_does_not_stretch_a_tight_groups_ellipsoid():
    X, y = blobs(400, 5, 8)
    group = [8, 0, 0, 0, 9] + 0.1 * np.random.default_rng(0).normal(size=(12, 5))
    X, y = np.vstack([X, group, [8, 0, 0, 6, 9]]), np.r_[y, np.zeros(13, int)]
    assert list(range(400, 412)) in [p.rows.tolist() for p in partition_rows(X, y, 5).partitions]


def one_hot_table(n, n_columns=10, n_levels=4):
    """All rows lie on a sphere, and the first three categories tilt the label."""
    rng = np.random.default_rng(0)
    codes = rng.integers(n_levels, size=(n, n_columns))
    y = codes[:, :3].sum(axis=1) - 1.5 * (n_levels - 1) > 1.5 * rng.logistic(size=n)
    return np.eye(n_levels)[codes].reshape(n, -1), y.astype(int)


def wide_tables():
    (X, y), (Z, z) = one_hot_table(14_000), blobs(14_000, 26, 1.5)
    rare = np.eye(1, len(X), 5000).T
    return {
        "categories": (X, y),
        "rows in both classes": (np.vstack([X[:7000]] * 2), np.r_[y[:7000], y[:3500], 1 - y[3500:7000]]),
        "every row in both classes": (X[:4000].repeat(2, axis=0), np.arange(8000) % 2),
        "a lone level and a wild value": (np.c_[X, rare, Z[:, 0] + 1e12 * rare[::-1, 0]], y),
        "badly scaled numbers": (Z * np.geomspace(1e-6, 1e6, 26) + 1e3, z),
    }


WIDE = wide_tables()


@pytest.mark.parametrize("name", WIDE)
def test_the_guarantees_hold_for_large_classes_in_many_dimensions(name):
    partitioning = partition_rows(*WIDE[name], 800)
    assert_guarantees(*WIDE[name], partitioning)
    assert len(partitioning.partitions) < 30


def test_many_categories_are_sliced_by_what_drives_the_label():
    X, y = WIDE["categories"]
    for partition in partition_rows(X, y, 800).partitions[:2]:
        assert len(partition.rows) > 3 * partition.impurities
        smallest = enclosing_ellipsoid(X[partition.rows], tol=0.05)
        assert np.median(partition.ellipsoid.principal_axes()[1] / smallest.principal_axes()[1]) < 1.6


def test_large_classes_that_lie_apart_in_many_dimensions_stay_whole():
    assert len(partition_rows(*blobs(8000, 26, 30)).partitions) == 2


def test_a_small_far_group_is_not_lost_in_a_lens():
    X, y = blobs(14_000, 26, 1.5)
    group = np.arange(1, 41, 2)
    X[group] = 0.2 * X[group] + 3 * np.eye(26)[0] + 7.5 * np.eye(26)[1]
    holding = [p for p in partition_rows(X, y, 800).partitions if group[0] in p.rows]
    assert set(group) <= set(holding[0].rows)
    assert len(holding[0].rows) < 500
