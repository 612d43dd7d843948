import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.metrics import adjusted_rand_score

from ellipsa.algorithms.common.progress import Cancelled
from ellipsa.algorithms.occluste.cmeans import fuzzy_cmeans
from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.algorithms.occluste.sampling import CLASS_ROWS, TOTAL_ROWS, rows_per_class
from ellipsa.algorithms.occluste.shapes import PlacedRows, joined
from ellipsa.algorithms.occluste.sweep import sweep_classes, sweep_clusters
from ellipsa.algorithms.occluste.valleys import have_valleys, islands


def blobs(count, columns, seed=0, size=50):
    grid = [[i % 3, i // 3] for i in range(count)]
    centers = 8 * (np.array(grid) if columns == 2 else np.eye(columns)[:count])
    return np.repeat(centers, size, axis=0) + np.random.default_rng(seed).normal(size=(count * size, columns))


def test_centres_and_memberships_satisfy_the_update_equations():
    X = blobs(3, 2)
    (found,) = fuzzy_cmeans(X, [3])
    kernel = np.exp(-np.sum(((X[:, None] - found.centers) / found.width) ** 2, axis=2))
    u = (1 - kernel) ** (-1 / (found.fuzzifier - 1))
    u /= u.sum(axis=1, keepdims=True)
    weights = u**found.fuzzifier * kernel
    assert found.memberships(X) == pytest.approx(u, abs=1e-8)
    assert found.centers == pytest.approx(weights.T @ X / weights.sum(axis=0)[:, None], abs=0.01)


def test_a_count_gives_the_same_clustering_alone_as_in_a_sweep():
    X = blobs(4, 20)
    assert fuzzy_cmeans(X, [4])[0].centers == pytest.approx(
        sweep_clusters(X).clusterings[3].centers, abs=1e-3
    )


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


@pytest.mark.parametrize("columns", [2, 8])
def test_one_skewed_lump_is_one_cluster(columns):
    rng = np.random.default_rng(0)
    related = rng.normal(size=(800, columns)) + rng.normal(size=(800, 1))
    for X in (
        np.exp(related / 1.5),
        rng.exponential(size=(800, columns)) @ rng.normal(size=(columns, columns)),
    ):
        assert sweep_clusters(X).choice() == 1


def test_unrelated_categories_neither_make_clusters_nor_hide_them():
    rng = np.random.default_rng(0)
    categories = np.hstack([np.eye(levels)[rng.integers(levels, size=600)] for levels in (2, 3, 5)])
    assert sweep_clusters(np.hstack([rng.normal(size=(600, 2)), categories])).choice() == 1
    assert sweep_clusters(np.hstack([blobs(3, 2, size=200) / 3, categories])).choice() == 3


@pytest.mark.parametrize(("load", "least"), [(load_wine, 0.85), (load_breast_cancer, 0.65)])
@pytest.mark.parametrize("scaled", [True, False])
def test_hidden_classes_are_recovered(load, least, scaled):
    X, y = load(return_X_y=True)
    X = X / X.std(axis=0) if scaled else X
    assert adjusted_rand_score(y, sweep_clusters(X).clustering().memberships(X).argmax(axis=1)) > least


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


def test_clusters_with_no_valley_between_them_join_into_islands():
    X = blobs(2, 2, size=200)
    rows, side = PlacedRows(X, np.ones(2)), np.repeat([0, 1], 200)
    parts, areas = rows.refine(2 * side + (X[:, 1] > 0))
    groups = islands(rows, areas)
    assert groups.tolist() == [0, 0, 1, 1] and not have_valleys(rows, areas)
    whole = joined(parts, np.bincount(areas), groups).reordered(np.array([1, 0]))
    assert np.array_equal(whole.distances(X).argmin(axis=1), 1 - side)
    assert whole.centers == pytest.approx(np.array([[8, 0], [0, 0]]), abs=0.3)
