import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from ellipsa.algorithms.validation.boosting import fit_booster

NUMBER, CATEGORY = np.array([False]), np.array([True])


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_on_one_column_the_trees_are_scikit_learns(n_classes):
    random = np.random.default_rng(0)
    X = random.integers(40, size=(2000, 1)).astype(float)
    y = np.sin(X[:, 0] / 3) + random.normal(size=len(X))
    X[y > 1.5] = np.nan
    if n_classes:
        y = np.searchsorted(
            np.quantile(y, np.arange(1, n_classes) / n_classes), y + random.normal(size=len(y))
        )
    margins = fit_booster(X, NUMBER, y, n_classes, rounds=3).margins(X)
    reference = (HistGradientBoostingClassifier if n_classes else HistGradientBoostingRegressor)(
        learning_rate=12 / 66 if n_classes == 3 else 0.15, max_iter=3, max_leaf_nodes=16, l2_regularization=1
    ).fit(X, y)
    if n_classes:
        assert np.allclose(log_softmax(margins, axis=1), np.log(reference.predict_proba(X)), atol=1e-5)
    else:
        assert np.allclose(margins[:, 0], reference.predict(X), atol=1e-5)


def test_one_split_parts_categories_in_any_order():
    random = np.random.default_rng(0)
    X, sides = random.integers(100, size=(5000, 1)), random.permutation(100) % 2
    y = sides[X[:, 0]]
    assert np.array_equal(fit_booster(X + 0.0, CATEGORY, y, 2, rounds=2).margins(X + 0.0).argmax(axis=1), y)


def test_an_unseen_category_or_blank_goes_with_most_rows():
    X = np.repeat([0.0, 1.0], [200, 50])[:, None]
    booster = fit_booster(X, CATEGORY, X[:, 0].astype(int), 2)
    assert booster.margins(np.array([[0], [1], [2], [np.nan]])).argmax(axis=1).tolist() == [0, 1, 0, 0]


def test_watched_rows_end_the_boosting_of_noise():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(1000, 1)), random.integers(2, size=1000)
    assert fit_booster(X[:500], NUMBER, y[:500], 2, watched=(X[500:], y[500:])).rounds < 10


def test_blank_columns_give_the_classes_shares():
    X = np.full((8, 1), np.nan)
    margins = fit_booster(X, NUMBER, np.arange(8) // 6, 2).margins(X)
    assert np.allclose(np.exp(log_softmax(margins, axis=1)), [0.75, 0.25])
