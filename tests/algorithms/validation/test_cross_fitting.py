import numpy as np
import pytest
from scipy.special import expit

from ellipsa.algorithms.common.progress import Cancelled
from ellipsa.algorithms.validation import cross_fitting
from ellipsa.algorithms.validation.boosting import fit_booster
from ellipsa.algorithms.validation.cross_fitting import cross_fit


def fitted(X, y, n_classes=2, **options):
    return cross_fit(X, np.zeros(X.shape[1], bool), y, n_classes, **options)


def logistic_table(n, offset=0.0):
    random = np.random.default_rng(0)
    X = random.normal(size=(n, 3))
    chance = expit(2 * X[:, 0] + offset)
    return X, (random.random(n) < chance).astype(int), chance


def test_chances_are_near_the_true_ones():
    X, y, chance = logistic_table(3000)
    assert np.abs(fitted(X, y).held_out[:, 1] - chance).mean() < 0.06


def test_a_sample_for_training_keeps_a_rare_class_and_its_chances(monkeypatch):
    monkeypatch.setattr(cross_fitting, "MOST_TRAINING_ROWS", 1000)
    X, y, chance = logistic_table(9000, offset=-4)
    chances = fitted(X, y).held_out[:, 1]
    assert chances.mean() == pytest.approx(y.mean(), abs=0.015)
    assert np.corrcoef(chances, chance)[0, 1] > 0.85


def test_copies_of_a_row_do_not_vouch_for_each_other():
    random = np.random.default_rng(0)
    X, y = np.repeat(random.normal(size=(200, 4)), 10, axis=0), np.repeat(random.integers(2, size=200), 10)
    assert np.mean(fitted(X, y).held_out.argmax(axis=1) == y) < 0.62


def test_rows_that_recur_by_chance_are_learnt_from():
    random = np.random.default_rng(0)
    X = random.integers(6, size=(1500, 2))
    y = random.integers(2, size=(6, 6))[X[:, 0], X[:, 1]]
    assert np.mean(cross_fit(X + 0.0, np.ones(2, bool), y, 2).held_out.argmax(axis=1) == y) > 0.95


def test_the_order_of_the_rows_does_not_matter():
    X, y, _ = logistic_table(600)
    order = np.random.default_rng(1).permutation(len(y))
    assert np.array_equal(fitted(X, y).held_out[order], fitted(X[order], y[order]).held_out)


def test_a_blank_can_tell_the_class_and_rows_without_one_are_scored():
    X, y, _ = logistic_table(300)
    X[y == 1, 1], X[:, 2] = np.nan, np.nan
    given = np.where(np.arange(len(y)) < 20, -1, y)
    assert np.array_equal(fitted(X, given).held_out.argmax(axis=1), y)


def test_a_wide_table_keeps_its_telling_column_and_invents_nothing():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(120, 200)), random.integers(2, size=120)
    assert np.mean(fitted(X, y).held_out.argmax(axis=1) == y) < 0.65
    X[:, 150] += 5 * y
    assert np.mean(fitted(X, y).held_out.argmax(axis=1) == y) > 0.9


@pytest.mark.parametrize("y", [[0, 1], [0, 0, 1], [0, 1, 2, 2, -1], [0] * 30 + [1]])
def test_tiny_tables_give_chances(y):
    y = np.array(y)
    chances = fitted(np.arange(len(y), dtype=float)[:, None], y, y.max() + 1).held_out
    assert np.allclose(chances.sum(axis=1), 1)


def test_many_classes_do_not_diverge():
    y = np.arange(3000) % 30
    X = np.column_stack([y % 6, y // 6]) + np.random.default_rng(0).normal(0, 0.15, (len(y), 2))
    booster = fit_booster(X[:2400], np.zeros(2, bool), y[:2400], 30, rounds=8)
    assert np.mean(booster.margins(X[2400:]).argmax(axis=1) == y[2400:]) > 0.95


def test_a_number_is_predicted_in_its_own_units():
    X, *_ = logistic_table(1000)
    target = 1e6 + 1000 * X[:, 0]
    assert np.abs(fitted(X, target, 0).held_out[:, 0] - target).mean() < 100


def test_it_can_be_cancelled_within_a_fit():
    calls = []

    def cancel(share):
        calls.append(share)
        if len(calls) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        fitted(*logistic_table(600)[:2], progress=cancel)
    assert 0 < calls[-1] < 0.05
