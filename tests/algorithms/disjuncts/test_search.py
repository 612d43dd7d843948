import numpy as np
import pytest

from ellipsa.algorithms import find_disjuncts
from ellipsa.algorithms.common.progress import Cancelled
from ellipsa.algorithms.disjuncts.proposals import weigh_proposals
from ellipsa.algorithms.disjuncts.search import search_table
from ellipsa.algorithms.sepc.partitioning import partition_rows


def two_classes(n=600, d=2, gap=6.0, seed=0):
    """Class 0 round the origin, and class 1 `gap` along the first column."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n, d)), np.arange(n) % 2
    X[:, 0] += gap * y
    return X, y, rng


def with_group(X, y, rows, label=1):
    return np.vstack([X, rows]), np.r_[y, np.full(len(rows), label)], len(y) + np.arange(len(rows))


def only_finding(X, y, group):
    (found,) = find_disjuncts(X, y)
    assert 2 * np.isin(found.rows, group).sum() / (len(found.rows) + len(group)) >= 0.8
    assert found.p_value <= 0.05
    return found


def test_the_papers_figure_3():
    """Ten rows of one class lie on the far side of the other, so that no line separates the classes."""
    X, y, rng = two_classes(200)
    X, y, group = with_group(X, y, rng.normal([-6, 1], 0.3, (10, 2)))
    found = only_finding(X, y, group)
    assert (found.label, found.kind, found.rows.tolist()) == (1, "isolated", group.tolist())

    confirmed, _ = weigh_proposals(search_table(X, y), partition_rows(X, y, 5), alpha=0.05)
    assert [disjunct.rows.tolist() for disjunct in confirmed] == [group.tolist()]


@pytest.mark.parametrize("size", [5, 12, 28])
def test_a_group_inside_another_class_is_embedded(size):
    X, y, _ = two_classes(1000, 3)
    group = np.argsort(np.linalg.norm(X, axis=1))[:size]
    y[group] = 1
    assert only_finding(X, y, group).kind == "embedded"


def test_a_group_with_fewer_rows_than_columns():
    X, y, rng = two_classes(d=40)
    only_finding(*with_group(X, y, X[0] + 0.4 * rng.normal(size=(8, 40))))


def test_a_group_inside_a_curved_class():
    rng = np.random.default_rng(0)
    y, angles = np.arange(1500) % 2, rng.uniform(0, 2 * np.pi, 1500)
    X = (1 + y + 0.15 * rng.normal(size=1500))[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    assert find_disjuncts(X, y) == []
    group = np.argsort(np.linalg.norm(X - [0, 2], axis=1))[:10]
    y[group] = 0
    assert only_finding(X, y, group).label == 0


@pytest.mark.parametrize("columns", [(4, 11), (3, 7, 16)])
def test_a_group_that_is_compact_in_a_few_columns_of_many(columns):
    X, y, _ = two_classes(2000, 20)
    hosts = np.flatnonzero(y == 0)
    group = hosts[np.argsort(np.linalg.norm(X[hosts][:, columns] - 0.5, axis=1))[:12]]
    y[group] = 1
    assert set(columns) <= set(only_finding(X, y, group).columns)


def test_a_group_among_many_classes():
    rng = np.random.default_rng(0)
    y = np.arange(1500) % 15
    X = 3 * rng.normal(size=(15, 6))[y] + rng.normal(size=(1500, 6))
    group = np.argsort(np.linalg.norm(X - X[y == 3].mean(axis=0), axis=1))[:9]
    y[group] = 7
    assert only_finding(X, y, group).label == 7


def test_a_group_in_a_table_that_is_too_large_to_search_row_by_row():
    X, y, rng = two_classes(30_000, 5, gap=4)
    only_finding(*with_group(X, y, 0.05 * rng.normal(size=(12, 5))))


def test_a_tight_group_among_so_many_classes_that_no_label_surprises():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(6000, 10)), np.arange(6000) % 60
    only_finding(*with_group(X, y, X[0] + rng.normal(0, 0.1, (10, 10))))


def test_a_nearly_constant_column_does_not_scatter_a_group():
    X, y, rng = two_classes(d=8)
    X = np.column_stack([X / X.std(axis=0), np.zeros(len(X))])
    X, y, group = with_group(X, y, X[0] + rng.normal(0, 0.1, (10, 9)))
    assert only_finding(X, y, group).rows.tolist() == group.tolist()


def test_one_class_can_have_an_isolated_group():
    X, _, rng = two_classes(300, 3, gap=0)
    X, y, group = with_group(X, np.zeros(300, dtype=int), rng.normal(6, 0.3, (7, 3)), label=0)
    assert only_finding(X, y, group).kind == "isolated"


def test_two_groups_are_two_findings_with_the_stronger_first():
    X, y, rng = two_classes(1000, 3)
    X, y, small = with_group(X, y, rng.normal(0, 0.05, (7, 3)))
    X, y, large = with_group(X, y, rng.normal([6, 0, 0], 0.05, (15, 3)), label=0)
    first, second = find_disjuncts(X, y)
    assert (first.rows.tolist(), second.rows.tolist()) == (large.tolist(), small.tolist())


def test_overlap_alone_is_seldom_a_finding():
    tables = (
        two_classes(500, d, gap, seed)[:2] for seed, d in enumerate([2, 3, 5, 12]) for gap in (0, 1, 2, 3)
    )
    assert sum(bool(find_disjuncts(X, y)) for X, y in tables) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_the_sparse_tail_of_a_class_is_not_a_group(seed):
    rng = np.random.default_rng(seed)
    X = np.vstack([rng.lognormal(size=(400, 3)), rng.standard_t(2, (400, 3)) - 5])
    assert find_disjuncts(X, np.repeat([0, 1], 400)) == []


def test_noise_in_many_classes_gives_no_group():
    rng = np.random.default_rng(0)
    search = search_table(rng.normal(size=(1500, 5)), rng.integers(100, size=1500))
    assert search.disjuncts(0.05) == []


@pytest.mark.parametrize("center", [0, -8])
def test_a_small_class_is_not_a_disjunct(center):
    X, y, rng = two_classes()
    assert find_disjuncts(*with_group(X, y, rng.normal(center, 0.1, (12, 2)), label=2)[:2]) == []


@pytest.mark.parametrize("center", [0, -8])
def test_copies_of_one_row_are_not_a_group(center):
    X, y, _ = two_classes()
    assert find_disjuncts(*with_group(X, y, np.full((12, 2), center))[:2]) == []


def test_lone_foreign_rows_are_not_groups():
    X, y, rng = two_classes(1000, 4, gap=8)
    flipped = rng.choice(1000, 15, replace=False)
    y[flipped] = 1 - y[flipped]
    assert find_disjuncts(X, y) == []


def test_the_order_of_rows_and_the_units_do_not_matter():
    X, y, rng = two_classes(d=3)
    X, y, group = with_group(X, y, rng.normal(0, 0.05, (10, 3)))
    order = rng.permutation(len(y))
    found, shuffled = only_finding(X, y, group), find_disjuncts(X[order], y[order])[0]
    assert (sorted(order[shuffled.rows]), shuffled.p_value) == (found.rows.tolist(), found.p_value)
    only_finding(X * [1e-6, 1, 1e9] + [0, 1e6, 0], y, group)


def test_labels_come_back_as_given():
    X, y, rng = two_classes()
    X, y, group = with_group(X, y, rng.normal(-7, 0.2, (10, 2)))
    assert only_finding(X.tolist(), np.array(["no", "yes"])[y].tolist(), group).label == "yes"


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0.0], [np.nan]], [0, 1], "NaN"),
        ([[0.0], [np.inf]], [0, 1], "infinity"),
        ([0.0, 1.0], [0, 1], "2D"),
        ([[0.0], [1.0]], [0], "inconsistent"),
        ([["a"], ["b"]], [0, 1], "convert"),
        ([[0.0], [1.0]], [0.5, 1.5], "continuous"),
        ([[0.0], [1.0]], [0, np.nan], "NaN"),
        (np.empty((0, 2)), [], "0 sample"),
    ],
)
def test_bad_input_is_refused(X, y, message):
    with pytest.raises(ValueError, match=message):
        find_disjuncts(X, y)


def test_alpha_must_be_a_chance():
    with pytest.raises(ValueError, match="alpha"):
        find_disjuncts([[0.0]], [0], alpha=1)


@pytest.mark.parametrize(("n", "d"), [(1, 1), (14, 2), (15, 2), (20, 1), (40, 300), (200, 1)])
def test_tiny_and_odd_tables_give_nothing(n, d):
    X, y, _ = two_classes(n, d)
    assert find_disjuncts(X, y) == find_disjuncts(np.ones_like(X), y) == []


def test_progress_can_cancel():
    def cancel(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        find_disjuncts(*two_classes()[:2], progress=cancel)
