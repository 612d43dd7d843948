import numpy as np
import pytest
from scipy import stats

from ellipsa.algorithms.common.progress import Cancelled
from ellipsa.algorithms.validation.five_by_two import combined_f_test, five_by_two
from ellipsa.analysis.findings.evaluation import methods as evaluation
from ellipsa.analysis.findings.evaluation.concentration import error_concentration
from ellipsa.analysis.findings.evaluation.methods import encode_fold, evaluate
from ellipsa.data.dataset import load_dataset
from ellipsa.data.errors import InputError
from ellipsa.project.settings import Settings


@pytest.fixture
def separated(write_table):
    """Makes a table in which each label lies by itself, except that row 5 lies among the last rows."""

    def make(labels):
        places = 10.0 * np.unique(labels, return_inverse=True)[1]
        places[5 % len(labels)] = places[-1]
        x, z = places + np.random.default_rng(0).normal(size=(2, len(labels)))
        return load_dataset(write_table({"x": x, "z": z, "class": labels}))

    return make


def test_scores_and_cells(separated):
    result = evaluate(separated([""] * 4 + ["a"] * 20 + ["b"] * 60), Settings())
    assert [method.name for method in result.methods] == list(evaluation.METHOD_NAMES)
    standard = result.methods[-1]
    assert standard.accuracy == pytest.approx(79 / 80)
    assert standard.balanced_accuracy == pytest.approx((19 / 20 + 1) / 2)
    assert standard.confusion.tolist() == [[19, 1], [0, 60]]
    for method in result.methods:
        assert method.accuracy > 0.9
        assert method.cell_rows(0, 1).tolist() == [5]
        assert len(method.cell_rows(1, 1)) == method.confusion[1, 1]
    assert len(result.comparisons) == 3 and not any("more accurate" in text for text in result.comparisons)
    assert result.caveats == ()


@pytest.mark.parametrize("labels", [["a"] + ["b"] * 15 + ["c"] * 15, ["a"] + ["b"] * 15])
def test_a_class_of_one_row_counts_as_an_error(separated, labels):
    result = evaluate(separated(labels), Settings())
    assert all(method.confusion[0].sum() == 1 > method.confusion[0, 0] for method in result.methods)
    assert "“a”" in result.caveats[0]


def test_a_large_table_is_sampled_without_losing_a_class(separated, monkeypatch):
    monkeypatch.setattr(evaluation, "MAX_ROWS", 60)
    result = evaluate(separated(["a"] * 3 + ["b"] * 300 + ["c"] * 297), Settings())
    assert result.methods[0].confusion.sum(axis=1).tolist() == [3, 30, 30]
    assert "63 of the 600" in result.caveats[0]


def test_one_class_cannot_be_evaluated(separated):
    with pytest.raises(InputError, match="only one class"):
        evaluate(separated(["a"] * 20), Settings())


def test_can_be_cancelled(separated):
    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        evaluate(separated(["a", "b"] * 10), Settings(), cancel)


def test_held_out_rows_have_no_say_in_the_encoding(separated):
    X, new = encode_fold(separated(["a"] * 30 + ["b"] * 30), np.arange(6, 30), np.arange(30, 60))
    assert X.mean(axis=0) == pytest.approx(0, abs=0.1)
    assert new.min() > 3


def test_folds_halve_every_class():
    y = np.repeat([0, 1, 2], [40, 11, 2])
    folds = five_by_two(y)
    assert len({held.tobytes() for held in folds}) == 10
    assert all(np.array_equal(first, ~second) for first, second in zip(folds[::2], folds[1::2], strict=True))
    assert all(np.abs(2 * np.bincount(y[held]) - [40, 11, 2]).max() <= 1 for held in folds)


def test_combined_f_test():
    # Each repeat differs by 0.01 and 0.03: the squares sum to 0.005, and the five variances to 0.001.
    base = np.full(10, 0.8)
    assert combined_f_test(base + [0.01, 0.03] * 5, base, 2000) == pytest.approx(stats.f.sf(2.5, 10, 5))
    assert combined_f_test(base, base, 2000) == 1


@pytest.mark.parametrize("rows_apart", [1, 3, 12])
def test_tied_folds_are_only_as_telling_as_the_rows_that_differ(rows_apart):
    base = np.full(10, 0.4)
    assert combined_f_test(base + rows_apart / 20, base, 40) == pytest.approx(stats.f.sf(rows_apart, 10, 5))


def test_a_clear_difference_is_put_in_words():
    def method(name, accuracies):
        return evaluation.MethodResult(name, np.array(accuracies * 5), None, None, np.arange(400), None, None)

    verdict = evaluation._verdict(method("Weak", [0.6, 0.62]), method("Strong", [0.9, 0.9]), 0.05)
    assert verdict.startswith("Strong is more accurate than Weak: 90.0% against 61.0%")


@pytest.mark.parametrize(
    ("errors", "value", "words"),
    [
        ((10, 0), 1, "up to 2 rows decide 10% of the held-out rows and make 100% of the errors"),
        ((1, 9), 0, "depend little"),
        ((0, 90), -1, "large partitions"),
        ((0, 0), 0, "no held-out row wrong"),
    ],
)
def test_error_concentration(errors, value, words):
    wrong = np.concatenate([np.arange(10) < errors[0], np.arange(90) < errors[1]])
    result = error_concentration(np.repeat([2, 500], [10, 90]), wrong)
    assert result.value == pytest.approx(value)
    assert words in result.sentence
    assert result.by_size == [("2", 10, errors[0] / 10), ("500", 90, errors[1] / 90)]
