from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from ellipsa.algorithms import ShiftDetector
from ellipsa.algorithms.shift.series.clocks import counts_time
from ellipsa.algorithms.shift.series.dependence import dependence_p_value


def wandering(n, seed=0):
    """Four columns that drift about 20. The last follows the first."""
    noise = np.random.default_rng(seed).normal(size=(n, 4))
    X = lfilter([0.3], [1, -0.95], noise, axis=0)
    X[:, 3] = X[:, 0] + 0.2 * noise[:, 3]
    return X + 20


def customers(n, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 4)) + rng.normal(size=(n, 4))[np.arange(n) // 25] + 20


def independent(n, seed, n_classes=2):
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n)
    X = rng.normal(size=(n, 4)) + 2 * np.random.default_rng(0).normal(size=(n_classes, 4))[y]
    X[:, 1] += X[:, 0]
    X[:, 3] = rng.normal(size=n)
    return X, y


SERIES = wandering(6000)
LATER = SERIES[3000:].reshape(30, 100, 4)


@pytest.fixture(scope="module")
def detector():
    return ShiftDetector().fit(SERIES[:3000])


@pytest.mark.parametrize("make", [wandering, customers])
def test_ordinary_stretches_differ_but_are_not_shifted(make):
    X = make(6000)
    detector = ShiftDetector().fit(X[:3000])
    results = [detector.test(batch) for batch in X[3000:].reshape(30, 100, 4)]
    assert detector.dependent_
    assert sum(result.differs for result in results) >= 25
    assert sum(result.shifted for result in results) <= 3
    assert sum(result.size > result.usual_size for result in results) <= 5
    assert results[0].stretches == 30


@pytest.mark.parametrize(
    "fault",
    [
        lambda x: x * 3.6,
        lambda x: x + 8,
        lambda x: np.r_[x[:50], np.full(50, x[50])],
        lambda x: np.r_[x[:50], np.full(50, np.nan)],
        lambda x: x + np.random.default_rng(0).normal(size=100),
    ],
    ids=["unit", "moved", "stuck", "blank", "noisy"],
)
@pytest.mark.parametrize("column", [0, 1])
def test_a_fault_in_a_series_is_named(detector, fault, column):
    batch = LATER[0].copy()
    batch[:, column] = fault(batch[:, column])
    result = detector.test(batch)
    assert (result.shifted, result.columns) == (True, [column])


def test_a_gross_fault_would_stand_out_among_thousands(detector):
    assert detector.test(LATER[0] * [1, 3.6, 1, 1]).p_value < 1e-5


def test_a_broken_relation_shows_though_each_column_is_usual(detector):
    result = detector.test(LATER[0] + [0, 0, 0, 0.7])
    assert result.shifted
    assert set(result.columns) <= {0, 3}


def test_labels_that_stop_following_the_columns_are_a_shift():
    y = SERIES[:, 3] > SERIES[:, 1]
    detector = ShiftDetector().fit(SERIES[:3000], y[:3000])
    assert not detector.test(SERIES[3000:3200], y[3000:3200]).shifted
    assert "accuracy" in detector.test(SERIES[3000:3200], ~y[3000:3200]).kinds


def test_a_shuffled_stretch_is_no_shift(detector):
    rng = np.random.default_rng(0)
    assert sum(detector.test(rng.permutation(batch)).shifted for batch in LATER[:10]) <= 1


def test_dates_give_the_order():
    frame = pd.DataFrame(SERIES, columns=list("abcd")).assign(
        when=pd.date_range("2024", periods=6000, freq="h")
    )
    reference, batch = (rows.sample(frac=1, random_state=0) for rows in (frame[:3000], frame[3000:3100]))
    result = ShiftDetector().fit(reference).test(batch)
    assert (result.differs, result.shifted) == (True, False)
    by_argument = ShiftDetector().fit(reference[list("abcd")], time=reference.when)
    assert by_argument.test(batch[list("abcd")], time=batch.when).stretches == 30
    assert not ShiftDetector().fit(reference[list("abcd")]).dependent_


def test_a_series_is_not_shifted_against_its_own_rows(detector):
    for rows in (SERIES[:3000], SERIES[500:700], SERIES[:3000:7]):
        assert detector.test(rows).p_value == 1


def test_every_combination_of_categories_is_not_shifted_against_itself():
    X = np.array(list(product(range(4), range(4), range(4), range(3), range(3))), float)
    rng = np.random.default_rng(0)
    for reference in (X, rng.permutation(X)):
        detector = ShiftDetector().fit(reference)
        for rows in (X, *(rng.permutation(X)[:size] for size in (20, 100, 400))):
            assert detector.test(rows).p_value > 0.5


@pytest.mark.parametrize(
    ("n_classes", "order", "labelled"),
    [
        (2, lambda X, y: np.argsort(y), True),
        (2, lambda X, y: np.argsort(y), False),
        (15, lambda X, y: np.argsort(y), False),
        (2, lambda X, y: np.argsort(-X[:, 0]), True),
        (2, lambda X, y: np.lexsort([X[:, 1], y]), True),
    ],
    ids=["class", "hidden class", "many hidden classes", "column", "class and column"],
)
def test_a_sorted_table_keeps_the_power_of_independent_rows(n_classes, order, labelled):
    X, y = independent(1500, 1, n_classes)
    rows = order(X, y)
    detector = ShiftDetector().fit(X[rows], y[rows] if labelled else None)
    result = detector.test(independent(300, 2, n_classes)[0] + [0, 0, 0, 0.35])
    assert (result.stretches, result.columns) == (None, [3])


def test_independent_rows_seldom_look_dependent():
    rng = np.random.default_rng(0)
    tables = (np.c_[rng.lognormal(size=(200, 3)), rng.random((200, 3)) < 0.03] for _ in range(200))
    p_values = np.array([dependence_p_value(X, np.full(200, -1), np.zeros(6, bool)) for X in tables])
    assert np.mean(p_values <= 0.05) <= 0.08
    assert np.mean(p_values <= 0.001) <= 0.01


@pytest.mark.parametrize("make", [lambda n: independent(n, 1)[0], wandering], ids=["independent", "series"])
def test_running_numbers_and_years_drive_no_verdict(make):
    X = np.c_[make(2100), np.arange(2100), np.where(np.arange(2100) < 2000, 2023, 2024)]
    detector = ShiftDetector().fit(X[:2000])
    assert not detector.test(X[2000:]).shifted
    assert detector.test(X[2000:] * [1, 1, 10, 1, 1, 1]).columns == [2]


@pytest.mark.parametrize(
    ("name", "cells", "counts"),
    [
        ("order_month", [3, 1, 2, 3], True),
        ("Year", [2016, 2015, 2016], True),
        ("day", [1, 1, 2, 4], True),
        ("day", [4, 1, 2, 1], False),
        ("visits_per_month", [3, 1, 2, 3], False),
        ("sales month", [300.5, 120, 180], False),
        ("year_built", [1990, 1950, 2001], False),
        ("age", [18, 18, 19, 20, 20], False),
    ],
)
def test_which_columns_count_time(name, cells, counts):
    assert counts_time(np.array(cells, float), name, False) == counts
