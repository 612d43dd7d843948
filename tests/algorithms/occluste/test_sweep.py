import numpy as np
import pytest
from sklearn.datasets import make_moons

from ellipsa.algorithms.common.progress import Cancelled
from ellipsa.algorithms.occluste.cmeans import fuzzy_cmeans
from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.algorithms.occluste.sampling import CLASS_ROWS, TOTAL_ROWS, rows_per_class
from ellipsa.algorithms.occluste.sweep import sweep_classes, sweep_clusters


def blobs(count, columns, seed=0, size=50):
    grid = [[i % 3, i // 3] for i in range(count)]
    centers = 8 * (np.array(grid) if columns == 2 else np.eye(columns)[:count])
    return np.repeat(centers, size, axis=0) + np.random.default_rng(seed).normal(size=(count * size, columns))


def test_centres_and_memberships_satisfy_the_update_equations():
    X = blobs(3, 2)
    (found,) = fuzzy_cmeans(X, [3])
    kernel = np.exp(-np.sum((X[:, None] - found.centers) ** 2, axis=2) / found.width**2)
    u = (1 - kernel) ** (-1 / (found.fuzzifier - 1))
    u /= u.sum(axis=1, keepdims=True)
    weights = u**found.fuzzifier * kernel
    assert found.memberships(X) == pytest.approx(u, abs=1e-8)
    assert found.centers == pytest.approx(weights.T @ X / weights.sum(axis=0)[:, None], abs=0.01)


def test_a_count_gives_the_same_clustering_alone_as_in_a_sweep():
    X = blobs(4, 20)
    assert fuzzy_cmeans(X, [4])[0].centers == pytest.approx(sweep_clusters(X).clustering(4).centers, abs=1e-3)


def test_memberships_do_not_collapse_in_many_columns():
    X = blobs(3, 60)
    assert fuzzy_cmeans(X, [3])[0].memberships(X).max(axis=1).mean() > 0.9


@pytest.mark.parametrize("columns", [2, 20])
@pytest.mark.parametrize("count", range(1, 7))
def test_the_default_rule_counts_separated_clusters(count, columns):
    assert [sweep_clusters(blobs(count, columns, seed)).choice() for seed in range(3)] == [count] * 3


def test_the_default_rule_is_not_misled_by_wild_rows_or_by_standardising():
    X = blobs(3, 20, size=80)
    assert sweep_clusters(np.vstack([X, np.full(20, 1e7), np.arange(20) * 9])).choice() == 3
    assert sweep_clusters(X / X.std(axis=0)).choice() == 3


@pytest.mark.parametrize("shape", [(30, 100), (40, 20), (1000, 2)])
def test_noise_is_one_cluster(shape):
    rng = np.random.default_rng(0)
    for X in rng.normal(size=shape), rng.random(shape), rng.standard_t(3, shape):
        assert sweep_clusters(X).choice() == 1


def test_a_curved_class_gets_several_areas():
    X, moon = make_moons(1200, noise=0.08, random_state=0)
    assert sweep_clusters(X[moon == 0]).choice() > 2


def test_the_sweep_is_bounded_by_the_rows_and_by_the_distinct_ones():
    assert sweep_clusters(blobs(2, 2)).counts == tuple(range(1, 21))
    assert sweep_clusters(blobs(1, 2, size=10)).counts == (1, 2, 3)
    repeated = sweep_clusters(np.tile(np.eye(3), (40, 1)))
    assert repeated.counts == (1, 2, 3)
    assert len(repeated.clustering(7).centers) == 3


@pytest.mark.parametrize("X", [np.ones((1, 2)), np.ones((30, 2)), np.tile(np.eye(2), (20, 1)), blobs(1, 90)])
def test_every_index_chooses_a_swept_count_on_degenerate_rows(X):
    sweep = sweep_clusters(X)
    assert {sweep.choice(name) for name in INDEXES} <= set(sweep.counts)


def test_large_classes_are_sampled_and_unlabelled_rows_left_out():
    y = np.repeat([-1, 0, 1], [5, CLASS_ROWS + 500, 40])
    sweeps = sweep_classes(y[:, None] + np.random.default_rng(0).random((len(y), 1)), y, max_clusters=2)
    assert [len(sweep.X) for sweep in sweeps] == [CLASS_ROWS, 40]
    assert sweeps[0].X.min() >= 0
    assert 100 * rows_per_class([5000] * 100) <= TOTAL_ROWS


def test_can_be_cancelled():
    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        sweep_clusters(blobs(2, 2), progress=cancel)
