import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from ellipsa.algorithms import ShiftDetector
from ellipsa.algorithms.common.progress import Cancelled
from ellipsa.algorithms.shift.compare import compare_batch


def draw(n, seed, share=0.5):
    """Two classes apart in column 0. Columns 1 and 2 go together, and column 4 holds whole numbers."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < share).astype(int)
    X = rng.normal(size=(n, 5))
    X[:, 0] += 4 * y
    X[:, 2] = X[:, 1] + 0.3 * X[:, 2]
    X[:, 4] = np.round(8 * X[:, 4])
    return X, y


@pytest.fixture(scope="module")
def detector():
    return ShiftDetector().fit(*draw(1000, 0))


@parametrize_with_checks([ShiftDetector()])
def test_follows_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "make",
    [
        lambda rng, n: rng.lognormal(size=(n, 3)),
        lambda rng, n: rng.poisson(0.7, size=(n, 4)),
        lambda rng, n: rng.poisson(30, size=(n, 1)),
        lambda rng, n: np.where(rng.random((n, 3)) < 0.2, np.nan, rng.normal(size=(n, 3))),
    ],
    ids=["skewed", "few values", "one column", "blanks"],
)
def test_clean_batches_give_valid_p_values(make):
    rng = np.random.default_rng(0)
    p_values = []
    for _ in range(20):
        detector = ShiftDetector().fit(make(rng, 80))
        p_values += [detector.test(make(rng, size)).p_value for size in (10, 40, 200)]
    assert np.mean(np.array(p_values) <= 0.05) <= 0.12
    assert 0.35 < np.median(p_values) < 0.85


@pytest.mark.parametrize(
    ("column", "change"),
    [
        (3, lambda x: x + 0.6),
        (2, lambda x: x + 0.3),
        (3, lambda x: x * 1.7),
        (3, np.round),
        (3, lambda x: x.clip(max=1)),
        (4, lambda x: np.where(np.arange(len(x)) < 25, 3, x)),
        (0, lambda x: np.where(np.arange(len(x)) < 15, np.nan, x)),
    ],
    ids=["moved", "moved against its partner", "spread", "rounded", "clipped", "stuck", "blank"],
)
def test_names_the_changed_column(detector, column, change):
    batch, _ = draw(150, 1)
    batch[:, column] = change(batch[:, column])
    result = detector.test(batch)
    assert result.shifted
    assert (result.columns[0], result.kinds[0]) == (column, "columns")


def test_a_shuffled_column_breaks_a_relation(detector):
    batch, _ = draw(100, 1)
    batch[:, 2] = batch[::-1, 2]
    result = detector.test(batch)
    assert result.kinds[0] == "relations"
    assert set(result.columns) <= {1, 2}
    assert result.columns


def test_scores_foreign_rows_highest(detector):
    batch, _ = draw(200, 1)
    batch[:8, 2] = batch[:8, 1] + 3 * (-1) ** np.arange(8)
    result = detector.test(batch)
    assert result.shifted
    assert set(np.argsort(-result.row_scores)[:8]) == set(range(8)) <= set(result.unusual)
    assert np.all((result.row_scores >= 0) & (result.row_scores <= 1))


def test_clean_rows_are_unusual_as_often_as_expected():
    result = ShiftDetector().fit(draw(6000, 0)[0]).test(draw(5000, 1)[0])
    assert len(result.unusual) == pytest.approx(result.expected_unusual, rel=0.35)


def test_class_mix_shows_with_and_without_labels(detector):
    batch, y = draw(150, 1, share=0.8)
    assert "class mix" in detector.test(batch).kinds
    assert "class mix" in detector.test(batch, y).kinds


def test_a_fall_in_accuracy_is_flagged_though_the_columns_are_the_same(detector):
    batch, y = draw(150, 1)
    assert not detector.test(batch, y).shifted
    result = detector.test(batch, np.where(np.arange(150) < 30, 1 - y, y))
    assert (result.kinds, result.columns) == (("accuracy",), [])
    assert result.accuracy < 0.85 < 0.95 < result.reference_accuracy


def test_a_trivial_change_in_a_huge_batch_is_slight():
    detector = ShiftDetector().fit(draw(30_000, 0)[0])
    result = detector.test(draw(60_000, 1)[0] + [0, 0, 0, 0.06, 0])
    assert (result.shifted, result.size_word, result.columns) == (True, "slight", [3])
    assert np.isfinite(result.row_scores).all()


def test_size_is_in_standard_deviations(detector):
    result = detector.test(draw(500, 1)[0] + [0, 0, 0, 1, 0])
    assert result.size == pytest.approx(1, abs=0.2)
    assert result.p_value < 1e-12


@pytest.mark.parametrize("decimals", [0, 6])
def test_rows_of_the_reference_are_not_a_shift(decimals):
    X, y = draw(600, 0)
    X = X.round(decimals)
    detector = ShiftDetector().fit(X, y)
    for rows in (np.arange(600), np.arange(100), np.random.default_rng(0).integers(600, size=400)):
        assert not detector.test(X[rows], y[rows]).shifted
    assert not detector.test(X.astype(np.float32)).shifted


def test_a_biased_choice_of_reference_rows_is_a_shift(detector):
    X, _ = draw(1000, 0)
    assert detector.test(X[X[:, 3] > 0]).columns[0] == 3


def test_duplicates_shift_a_batch_but_not_a_reference(detector):
    X, _ = draw(200, 2)
    assert detector.test(np.tile(X[:40], (3, 1))).kinds == ("duplicates",)
    repetitive = ShiftDetector().fit(np.tile(X, (4, 1)))
    assert np.median([repetitive.test(draw(100, seed)[0]).p_value for seed in range(3, 8)]) > 0.1


def test_a_constant_table_shifts_only_when_it_changes():
    detector = ShiftDetector().fit(np.ones((50, 3)))
    assert detector.test(np.ones((20, 3))).p_value == 1
    assert detector.test(np.ones((20, 3)) + np.array([0, 1, 0])).columns == [1]


def test_units_do_not_matter(detector):
    scale, offset = 2.0 ** np.array([200, -200, 0, 0, 0]), np.array([0, 0, 0, 1e9, 0])
    (X, y), batch = draw(1000, 0), draw(100, 1)[0] + [0, 0, 0, 0.7, 0]
    result = ShiftDetector().fit(X * scale + offset, y).test(batch * scale + offset)
    assert result.columns == [3]
    assert result.row_scores == pytest.approx(detector.test(batch).row_scores, abs=0.02)


def test_takes_lists_text_labels_and_more_columns_than_rows():
    rng = np.random.default_rng(0)
    detector = ShiftDetector().fit(rng.normal(size=(40, 90)).tolist(), ["a", "b"] * 20)
    result = detector.test(rng.normal(size=(30, 90)).tolist(), ["a", "new"] * 15)
    assert "class mix" in result.kinds


def test_a_result_depends_on_its_batch_alone(detector):
    batch, _ = draw(50, 1)
    first = detector.test(batch)
    detector.test(draw(80, 2)[0] + 1)
    again = pickle.loads(pickle.dumps(detector)).test(batch)
    assert first.p_value == detector.test(batch).p_value == again.p_value


def test_rejects_misuse(detector):
    with pytest.raises(NotFittedError):
        ShiftDetector().test(np.ones((20, 5)))
    with pytest.raises(ValueError, match="features"):
        detector.test(np.ones((20, 4)))
    with pytest.raises(ValueError, match="alpha"):
        ShiftDetector(alpha=5).fit(np.ones((20, 4)))


def test_can_be_cancelled(detector):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        compare_batch(detector.reference_, draw(50, 1)[0], progress=cancel)


def test_the_papers_two_column_case():
    """Ten usual rows of class 0 leave its ellipsoid alone, and ten foreign rows stretch that of class 1."""
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], 100)
    detector = ShiftDetector().fit(rng.normal(size=(200, 2)) + 10 * y[:, None], y)
    usual, foreign = rng.normal(size=(10, 2)), rng.normal(size=(10, 2)) + np.array([16, 12])
    assert not detector.test(np.vstack([usual, rng.normal(size=(10, 2)) + 10])).shifted

    result = detector.test(np.vstack([usual, foreign]))
    stretched, unchanged = result.ellipsoids
    assert result.shifted
    assert (stretched.label, stretched.expanded, unchanged.label, unchanged.expanded) == (1, True, 0, False)
    assert stretched.batch_rows.tolist() == list(range(10, 20))
    assert set(y[stretched.members]) == {1}
    assert stretched.ks_p_value < 0.001 < 0.05 < unchanged.ks_p_value
    assert stretched.expansion.center_move > 3 * stretched.usual_expansion.center_move
    assert stretched.expansion.smallest_ratio < 0.3 < unchanged.expansion.smallest_ratio
