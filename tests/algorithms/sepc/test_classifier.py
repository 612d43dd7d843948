import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_wine, make_circles, make_classification, make_moons
from sklearn.utils.estimator_checks import parametrize_with_checks

from ellipsa.algorithms import SEPClassifier


@parametrize_with_checks([SEPClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def overlapping():
    """A model of three noisy classes, and new rows with their classes."""
    X, y = make_classification(
        5000, 4, n_informative=4, n_redundant=0, n_classes=3, flip_y=0.1, random_state=0
    )
    names = np.array(["low", "mid", "high"])[y]
    return SEPClassifier(max_impurities=8).fit(X[:1000], names[:1000]), X[1000:], names[1000:]


def holders(model, X):
    """(n, partitions) whether each ellipsoid holds each row, and (partitions,) their labels."""
    holds = np.array([partition.ellipsoid.contains(X) for partition in model.partitions_]).T
    return holds, np.array([partition.label for partition in model.partitions_])


def test_a_row_inside_ellipsoids_takes_one_of_their_classes(overlapping):
    model, X, _ = overlapping
    holds, labels = holders(model, X)
    claims = [set(labels[row]) for row in holds]
    assert {0, 1, 2} <= {len(classes) for classes in claims}
    assert all(label in classes for label, classes in zip(model.predict(X), claims, strict=True) if classes)


def test_probabilities_agree_with_predictions(overlapping):
    model, X, _ = overlapping
    proba = model.predict_proba(X)
    assert proba.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(model.classes_[proba.argmax(axis=1)], model.predict(X))


def test_reasons_agree_with_predictions_and_ellipsoids(overlapping):
    model, X, _ = overlapping
    holds, labels = holders(model, X)
    found, predicted = model.predictions(X), model.predict(X)
    assert np.array_equal(labels[found.partition], predicted)
    assert np.array_equal(found.inside, holds.sum(axis=1))
    assert np.array_equal(holds[np.arange(len(X)), found.partition], holds.any(axis=1))
    for row, reason in enumerate(model.explain(X)):
        assert f"“{predicted[row]}”" in reason
        assert f"partition {found.partition[row] + 1}" in reason
        assert reason.startswith("Inside" if holds[row].any() else "Outside")
        assert ("several classes" in reason) == (len(set(labels[holds[row]])) > 1)


def test_trust_is_the_share_of_right_predictions(overlapping):
    model, X, y = overlapping
    trust, right = model.trust(X), model.predict(X) == y
    fifths = np.array_split(trust.argsort(), 5)
    assert np.mean([abs(trust[rows].mean() - right[rows].mean()) for rows in fifths]) < 0.05
    assert right[fifths[-1]].mean() > right[fifths[0]].mean() + 0.25
    assert model.model_.held_out_accuracy == pytest.approx(right.mean(), abs=0.05)


def test_a_row_far_from_all_others_is_not_trusted(overlapping):
    model, X, _ = overlapping
    assert model.trust(X[:50] + 100).max() < 0.4


def test_a_pickled_model_predicts_the_same(overlapping):
    model, X, _ = overlapping
    assert np.array_equal(pickle.loads(pickle.dumps(model)).trust(X), model.trust(X))


@pytest.mark.parametrize(
    ("X", "y"),
    [
        make_moons(600, noise=0.15, random_state=0),
        make_circles(600, noise=0.08, factor=0.5, random_state=0),
        load_wine(return_X_y=True),
    ],
    ids=["moons", "circles", "unscaled wine"],
)
def test_it_is_accurate_on_new_rows(X, y):
    assert SEPClassifier().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.94


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]),
        ([[0], [1]], [True, False]),
        ([[5, 5]], ["only"]),
        ([[0, 0]] * 5 + [[1, 1]] * 5, [3] * 5 + [-1] * 5),
        ([[0], [1], [2], [3], [1.5]], ["many"] * 4 + ["one"]),
        (np.random.default_rng(0).normal(size=(12, 2000)), [0, 1, 2] * 4),
    ],
)
def test_without_impurities_training_rows_keep_their_class(X, y):
    model = SEPClassifier(max_impurities=0).fit(X, y)
    assert model.predict(X).tolist() == y
    assert ((model.trust(X) >= 0) & (model.trust(X) <= 1)).all()


def test_identical_rows_take_their_commonest_class():
    model = SEPClassifier(max_impurities=0).fit(np.ones((100, 2)), ["a"] * 30 + ["b"] * 70)
    assert model.predict([[1, 1]]).tolist() == ["b"]
    assert model.trust([[1, 1]]) == pytest.approx(0.7, abs=0.05)


def test_the_reference_solver_predicts_alike():
    X, y = make_classification(400, 6, n_redundant=0, random_state=0)
    fast, exact = (SEPClassifier(2, solver).fit(X[:60], y[:60]) for solver in ("fast", "reference"))
    assert np.mean(fast.predict(X) == exact.predict(X)) > 0.95


@pytest.mark.parametrize(
    "options", [{"max_impurities": m} for m in (-1, 1.5, "many")] + [{"solver": "quick"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        SEPClassifier(**options).fit([[0], [1]], [0, 1])


def test_the_model_loads_without_the_slow_libraries():
    code = "import sys, ellipsa.algorithms.sepc.model\n"
    code += "print({'cvxpy', 'sklearn', 'scipy.stats'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_shuffling_the_training_rows_changes_no_prediction_and_no_partition():
    random = np.random.default_rng(0)
    X, new = random.normal(size=(2, 200, 4)).round(1)
    y, order = X[:, 0] + random.normal(size=200) > 0, random.permutation(200)
    first, second = SEPClassifier().fit(X, y), SEPClassifier().fit(X[order], y[order])
    assert np.array_equal(first.predict_proba(new), second.predict_proba(new))
    for one, other in zip(first.partitions_, second.partitions_, strict=True):
        assert np.array_equal(one.rows, np.sort(order[other.rows]))
        assert one.ellipsoid.contains(X[one.rows]).all()


def test_one_deciding_column_is_not_drowned_by_thirty_others():
    X = np.random.default_rng(0).normal(size=(1600, 31))
    y = np.sin(3 * X[:, 0]) > 0
    assert SEPClassifier().fit(X[:800], y[:800]).score(X[800:], y[800:]) > 0.8
