import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from ellipsa.algorithms import OCClustE, OCClustEClassifier


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


AWKWARD = {
    "one row": normal(1, 3),
    "two rows": normal(2, 3),
    "identical rows": np.full((30, 3), 0.1),
    "two distinct rows": np.repeat(normal(2, 3), 20, axis=0),
    "one column": normal(60, 1),
    "more columns than rows": normal(12, 300),
    "indicators": (normal(80, 6) > 0).astype(int),
    "a constant column": np.column_stack([normal(60, 2), np.full(60, 0.1)]),
    "badly scaled": normal(60, 3) * [1e9, 1, 1e-9],
    "far from zero": normal(60, 3) + 1e12,
    "single precision": normal(60, 3).astype(np.float32),
}


@parametrize_with_checks([OCClustE(), OCClustEClassifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_clusters", ["auto", 4])
@pytest.mark.parametrize("X", AWKWARD.values(), ids=AWKWARD)
def test_awkward_tables(X, n_clusters):
    far = np.full((1, X.shape[1]), 50.0 * np.abs(X).max())
    detector = OCClustE(n_clusters).fit(X)
    memberships = detector.memberships(np.vstack([X, far]))
    assert memberships.shape == (len(X) + 1, detector.n_clusters_)
    assert memberships.sum(axis=1) == pytest.approx(1)
    assert detector.predict(far) == [-1]
    assert np.mean(detector.predict(X) == 1) > 0.8

    classifier = OCClustEClassifier(n_clusters).fit(X, np.arange(len(X)) % 3)
    assert classifier.predict_proba(np.vstack([X, far])).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("rate", [0.7, 0.9, 0.97])
@pytest.mark.parametrize("X", [normal(3000, 2), normal(3000, 30), normal(3000, 9) > 0.3])
def test_new_rows_are_accepted_at_the_stated_rate(X, rate):
    detector = OCClustE(acceptance_rate=rate).fit(X[:600])
    assert np.mean(detector.predict(X[600:]) == 1) == pytest.approx(rate, abs=0.05)


def test_a_training_row_does_not_vouch_for_itself():
    X = normal(100, 10)
    X[:3] += 5 * np.sign(normal(3, 10, seed=1))
    detector = OCClustE()
    assert detector.fit_predict(X)[:3].tolist() == [-1] * 3
    assert set(np.argsort(detector.score_samples(X))[:3]) == {0, 1, 2}


def test_the_gap_between_two_areas_is_refused():
    detector = OCClustE().fit(np.vstack([normal(150, 2) - 6, normal(150, 2, seed=1) + 6]))
    probes = [[-6, -6], [6, 6], [0, 0]]
    assert detector.n_clusters_ == 2
    assert detector.predict(probes).tolist() == [1, 1, -1]
    strongest = detector.memberships(probes).max(axis=1)
    assert strongest[:2].min() > 0.95 and strongest[2] < 0.8


def test_scores_keep_falling_however_far_a_row_lies():
    scores = OCClustE().fit(normal(80, 2)).score_samples([[10.0**power, 0] for power in range(1, 9)])
    assert np.all(np.diff(scores) < 0)


def test_a_small_unit_does_not_hide_a_column():
    units = [1e6, 1, 1e-6]
    new = normal(400, 3, seed=1) + np.outer(np.arange(400) < 200, [0, 0, 5])
    scores = OCClustE().fit(normal(300, 3) * units).score_samples(new * units)
    assert roc_auc_score(np.arange(400) >= 200, scores) > 0.97


def test_the_index_chooses_the_count():
    detector = OCClustE(index="aic", max_clusters=8).fit(normal(200, 2))
    assert detector.sweep_.counts == tuple(range(1, 9))
    assert detector.n_clusters_ == detector.sweep_.choice("AIC") > detector.sweep_.choice("auto")


def test_sampling_is_disclosed():
    assert OCClustE(1).fit(normal(5000, 2)).n_rows_used_ == 2000


@pytest.mark.parametrize(
    "parameters",
    [
        {"index": "best"},
        {"n_clusters": 0},
        {"n_clusters": "many"},
        {"max_clusters": 0},
        {"acceptance_rate": 1},
    ],
)
def test_bad_parameters_are_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        OCClustE(**parameters).fit(normal(10, 2))


def test_values_too_large_to_square_are_refused():
    with pytest.raises(ValueError, match="Scale it"):
        OCClustE().fit(normal(10, 2) * 1e200)


def test_rings_are_told_apart_among_noise_columns():
    rings, y = make_circles(800, noise=0.08, factor=0.4, random_state=0)
    X, labels = np.column_stack([rings, normal(800, 6)]), np.array(["outer", "inner"])[y]
    assert OCClustEClassifier().fit(X[:400], labels[:400]).score(X[400:], labels[400:]) > 0.95


def test_tiny_classes_that_stand_apart_are_predicted():
    centers = np.array([[0, 0], [9, 0], [0, 9], [-9, -9]])
    y = np.repeat(np.arange(4), [100, 1, 2, 3])
    classifier = OCClustEClassifier().fit(centers[y] + normal(len(y), 2) / 2, y)
    assert classifier.predict(centers).tolist() == [0, 1, 2, 3]


def test_many_classes():
    y = np.arange(40 * 20) % 40
    X = 4 * normal(40, 8, seed=1)[y] + normal(len(y), 8)
    assert OCClustEClassifier().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.95


def test_probabilities_are_calibrated():
    y = np.arange(4000) % 2
    X = normal(4000, 2) + np.outer(y, [1.5, 0])
    chances = OCClustEClassifier().fit(X[:600], y[:600]).predict_proba(X[600:])
    assert chances.max(axis=1).mean() == pytest.approx(np.mean(chances.argmax(axis=1) == y[600:]), abs=0.04)


def test_the_result_does_not_depend_on_the_workers():
    X, y = normal(90, 3), np.arange(90) % 3
    parallel = OCClustEClassifier(n_jobs=2).fit(X, y)
    assert parallel.predict_proba(X) == pytest.approx(
        OCClustEClassifier().fit(X, y).predict_proba(X), abs=1e-4
    )


def test_identical_rows_are_accepted():
    X = np.ones((200, 4))
    assert (OCClustE().fit(X).predict(X) == 1).all()


def test_shuffling_the_training_rows_changes_no_score():
    random = np.random.default_rng(0)
    X, new = random.normal(size=(2, 200, 4)).round(1)
    y, order = X[:, 0] + random.normal(size=200) > 0, random.permutation(200)
    for estimator, score in (OCClustE, "score_samples"), (OCClustEClassifier, "predict_proba"):
        first, second = (estimator(max_clusters=3).fit(X[rows], y[rows]) for rows in (slice(None), order))
        assert np.array_equal(getattr(first, score)(new), getattr(second, score)(new))


def test_a_row_that_breaks_a_relation_between_columns_is_refused():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 8))
    X[:, 1] = X[:, 0] + 0.05 * X[:, 1]
    probes = np.zeros((2, 8))
    probes[:, :2] = [[1, 1], [1, -1]]
    assert OCClustE(n_clusters=1).fit(X).predict(probes).tolist() == [1, -1]
