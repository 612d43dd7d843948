import numpy as np
import pytest
from scipy.special import expit, softmax

from ellipsa.algorithms.performance.accuracy import Scored, fit_accuracy
from ellipsa.algorithms.performance.agreement import fit_agreement
from ellipsa.algorithms.performance.error import fit_error
from ellipsa.algorithms.performance.uncertainty import between_stretches

NUMBERS = np.zeros(2, bool)


def two(chance):
    return np.column_stack([1 - chance, chance])


def rows(rng, n, centre=(0, 0)):
    """The model sees the first column only, but the label follows the second too."""
    X = rng.normal(centre, 1, (n, 2))
    y = (rng.random(n) < expit(2 * X[:, 0] + 1.5 * X[:, 1])).astype(int)
    return Scored(X, (X[:, 0] > 0).astype(int), [two(expit(1.5 * X[:, 0]))]), y


def test_it_sees_a_fall_that_the_models_own_chances_hide():
    rng = np.random.default_rng(0)
    estimator = fit_accuracy(*rows(rng, 4000), 2, NUMBERS)
    batch, y = rows(rng, 5000, centre=(-0.7, 1))
    truth = np.mean(batch.predicted == y)
    assert batch.chances[0].max(axis=1).mean() - truth > 0.08
    assert estimator.estimate(batch).value == pytest.approx(truth, abs=0.02)


def test_the_range_covers_about_nine_in_ten():
    rng, covered = np.random.default_rng(0), []
    for _ in range(30):
        estimator = fit_accuracy(*rows(rng, 800), 2, NUMBERS)
        for _ in range(10):
            batch, y = rows(rng, rng.choice([50, 300, 3000]), rng.normal(0, 0.5, 2))
            found = estimator.estimate(batch)
            covered.append(found.low <= np.mean(batch.predicted == y) <= found.high)
    assert 0.85 <= np.mean(covered) <= 0.96


def test_several_classes_with_categories_blanks_and_no_chances():
    rng = np.random.default_rng(0)

    def drawn(n, shares):
        site, y = rng.choice([0, 1, np.nan], n, p=shares), rng.integers(4, size=n)
        margins = np.eye(4)[y] * np.where(np.isnan(site), 0.3, 3)[:, None] + rng.gumbel(size=(n, 4))
        chances = softmax(margins, axis=1)
        return Scored(site[:, None], chances.argmax(axis=1)), y

    estimator = fit_accuracy(*drawn(4000, (0.45, 0.45, 0.1)), 4, np.array([True]))
    batch, y = drawn(4000, (0.1, 0.1, 0.8))
    assert estimator.estimate(batch).value == pytest.approx(np.mean(batch.predicted == y), abs=0.04)


def test_a_model_stuck_on_one_class_is_not_taken_at_its_word():
    rng = np.random.default_rng(0)
    (reference, y), (batch, later_y) = rows(rng, 3000), rows(rng, 1000)
    second = [two(expit(2 * some.X[:, 0] + 1.5 * some.X[:, 1])) for some in (reference, batch)]
    estimator = fit_accuracy(
        Scored(reference.X[:, :0], reference.predicted, reference.chances), y, 2, NUMBERS[:0]
    )
    agreement = fit_agreement(reference.predicted, second[0], y)
    stuck = Scored(batch.X[:, :0], np.ones(1000, int), [two(np.full(1000, 0.99))])
    sound = estimator.estimate(Scored(batch.X[:, :0], batch.predicted, batch.chances))
    assert agreement.checked(sound, batch.predicted, second[1]) is sound
    found = agreement.checked(estimator.estimate(stuck), stuck.predicted, second[1])
    assert found.low < later_y.mean() < found.high < 0.65


def test_a_regressions_error_follows_the_noisy_rows():
    rng = np.random.default_rng(0)

    def drawn(n, centre):
        X = rng.normal(centre, 1, (n, 2))
        return X, X[:, 0], np.abs(rng.normal(0, 100 * (0.2 + expit(2 * X[:, 1]))))

    X, predicted, errors = drawn(3000, 0)
    later, later_predicted, later_errors = drawn(2000, 1)
    found = fit_error(X, predicted, errors, NUMBERS).estimate(later, later_predicted)
    assert 1.2 * errors.mean() < found.low < later_errors.mean() < found.high


def test_the_variance_between_stretches_leaves_out_that_of_rows():
    rng, stretches = np.random.default_rng(0), np.repeat(np.arange(400), 25)
    noise = rng.normal(0, 2, 10_000)
    assert between_stretches(noise, stretches) < 0.03
    assert between_stretches(noise + rng.normal(0, 0.5, 400)[stretches], stretches) == pytest.approx(
        0.25, abs=0.06
    )
