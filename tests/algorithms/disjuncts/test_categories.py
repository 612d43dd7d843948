import numpy as np
import pytest

from ellipsa.algorithms import find_disjuncts
from ellipsa.algorithms.disjuncts.columns import column_roles

N = 1500
FORMS = {
    "one-hot": lambda codes: (codes[:, None] == np.unique(codes), ()),
    "codes": lambda codes: (codes[:, None], ()),
    "codes with holes": lambda codes: (codes[:, None] ** 3, ()),
    "named": lambda codes: (codes[:, None], [0]),
}
forms = pytest.mark.parametrize("form", FORMS)


def table(weights, d=2):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(N, d)), np.arange(N) % 2
    X[:, 0] += 4 * y
    return X, y, rng.choice(len(weights), N, p=np.divide(weights, sum(weights))), rng


def search(X, y, codes, form):
    columns, named = FORMS[form](codes)
    return find_disjuncts(np.hstack([columns, X]), y, categorical=named)


@forms
@pytest.mark.parametrize("weights", [[99, 1], [40, 40, 1, 1, 0.5], 1 / np.arange(1, 61) ** 1.3])
def test_an_unrelated_category_is_no_gap(form, weights):
    X, y, codes, _ = table(weights)
    assert search(X, y, codes, form) == search(X, 0 * y, codes, form) == []


@forms
def test_a_pocket_inside_one_category(form):
    X, y, codes, _ = table([1] * 8, d=5)
    hosts = np.flatnonzero((y == 0) & (codes == 3))
    group = hosts[np.argsort(np.linalg.norm(X[hosts], axis=1))[:12]]
    y[group] = 1
    (found,) = search(X, y, codes, form)
    assert 2 * np.isin(found.rows, group).sum() / (len(found.rows) + len(group)) >= 0.8
    assert 0 in found.columns


@forms
def test_a_category_does_not_scatter_an_isolated_group(form):
    X, y, codes, rng = table([1] * 8, d=3)
    X[:10] = rng.normal(-5, 0.2, (10, 3))
    (found,) = search(X, 0 * y, codes, form)
    assert (found.kind, found.rows.tolist()) == ("isolated", list(range(10)))


def test_a_pocket_in_a_table_of_categories_alone():
    X = np.random.default_rng(0).integers(6, size=(3000, 7))
    y = (X[:, 0] % 2 + X[:, 1] % 2 == 2).astype(int)
    group = np.flatnonzero((X[:, 0] == 0) & (X[:, 3] == 4) & (X[:, 5] == 1))
    y[group] = 1
    (found,) = find_disjuncts(X, y, categorical=range(7))
    assert (found.rows.tolist(), found.columns) == (group.tolist(), (0, 3, 5))


def test_roles_of_columns():
    X, y, codes, rng = table([1, 1, 1])
    one_hot, flag, rating = codes[:, None] == [0, 1, 2], rng.random(N) < 0.3, X[:, 1].round()
    X = np.column_stack([X, one_hot, flag, rating, rng.integers(5, size=N), np.ones(N), codes])
    roles = column_roles(X, y, np.arange(N), declared=[9])
    assert (roles.measured, roles.doubtful) == ([0, 1, 6], [7])
    assert roles.categories == [[2, 3, 4], [5], [9], [7]]


def test_a_named_column_must_exist():
    with pytest.raises(ValueError, match="categorical"):
        find_disjuncts([[0.0], [1.0]], [0, 1], categorical=[1])
