import numpy as np
import pytest

from ellipsa.data.batch import read_batch
from ellipsa.data.errors import InputError
from ellipsa.data.labels.label import NEW_CLASS

N = 200
RNG = np.random.default_rng(0)
X = RNG.normal(size=N).round(2)
CHANCE = (1 / (1 + np.exp(-3 * X))).round(3)
TRUE = (RNG.random(N) < CHANCE).astype(int)
SAID = (CHANCE > 0.5).astype(int)
CHURN = {"x": X, "churn": np.array(["No", "Yes"])[TRUE]}
THREE = RNG.dirichlet([1, 1, 1], N).round(4)
FRUIT = {"x": X, "class": np.array(["fig", "pear", "plum"])[THREE.argmax(axis=1)]}


@pytest.mark.parametrize("words", [("No", "Yes"), ("no", "YES "), (0, 1), (0.0, 1.0), (False, True)])
@pytest.mark.parametrize("name", ["prediction", "y_pred", "PredictedChurn"])
def test_a_prediction_is_guessed_whatever_its_spelling(load_columns, name, words):
    dataset = load_columns(CHURN | {name: [words[said] for said in SAID]})
    assert (dataset.label, dataset.roles[name], dataset.X.shape[1]) == ("churn", "prediction", 1)
    assert dataset.predicted.tolist() == SAID.tolist() and dataset.probabilities is None


@pytest.mark.parametrize(
    "columns",
    [
        {"probability": CHANCE},
        {"prediction": CHANCE},
        {"churn_score": CHANCE},
        {"prob": [f"{100 * chance:.1f}%" for chance in CHANCE]},
        {"prob_no": 1 - CHANCE},
        {"pred": SAID, "proba": 1 - CHANCE},
        {"pred": SAID, "confidence": np.maximum(CHANCE, 1 - CHANCE)},
        {"p_yes": CHANCE, "p_no": 1 - CHANCE},
        {"proba_0": 1 - CHANCE, "proba_1": CHANCE},
    ],
    ids=" ".join,
)
def test_two_classes_get_the_same_probabilities_from_any_form(load_columns, columns):
    dataset = load_columns(CHURN | columns)
    np.testing.assert_allclose(dataset.probabilities, np.column_stack([1 - CHANCE, CHANCE]), atol=1e-9)
    assert dataset.predicted.tolist() == SAID.tolist()
    assert [column.name for column in dataset.features] == ["x"]


def test_columns_for_each_class_are_matched_by_name_or_else_by_order(load_columns):
    named = load_columns(
        FRUIT | {"prob_plum": THREE[:, 2], "prob_fig": THREE[:, 0], "prob_pear": THREE[:, 1]}
    )
    ordered = load_columns(FRUIT | dict(zip("uvw", THREE.T, strict=True)), probability=tuple("uvw"))
    for dataset in (named, ordered):
        np.testing.assert_allclose(dataset.probabilities, THREE, atol=1e-3)
        assert dataset.predicted.tolist() == dataset.y.tolist()


@pytest.mark.parametrize("name", ["rain_probability", "predicted_rain", "score", "credit_score"])
def test_an_ordinary_column_with_such_a_name_stays_a_feature(load_columns, name):
    dataset = load_columns(CHURN | {name: np.random.default_rng(1).random(N).round(2)})
    assert (dataset.roles[name], dataset.predicted) == ("number", None)


def test_a_guessed_prediction_of_other_classes_is_set_aside_with_the_reason(load_columns):
    dataset = load_columns(CHURN | {"prediction": ["stay", "go"] * 100})
    assert (dataset.roles["prediction"], dataset.predicted) == ("ignored", None)
    assert "“go” and “stay”, where the classes of “churn” are “No” and “Yes”" in " ".join(dataset.notices)


@pytest.mark.parametrize(
    ("base", "cells", "options", "message"),
    [
        (CHURN, ["stay", "go"] * 100, {"prediction": "m"}, "“go” and “stay”, where the classes"),
        (CHURN, X, {"probability": ("m",)}, "outside 0 to 1"),
        (CHURN, CHANCE, {"probability": ("m", "m")}, "different columns"),
        (FRUIT, CHANCE, {"probability": ("m",)}, "one column for each class"),
        (CHURN, SAID, {"prediction": "m", "label": ""}, "needs a label"),
        (CHURN, CHANCE, {"probability": ("m",), "label": "x"}, "is a quantity"),
        (CHURN, SAID, {"prediction": "mine"}, "no column “mine”"),
    ],
)
def test_a_chosen_column_that_does_not_fit_is_refused(load_columns, base, cells, options, message):
    with pytest.raises(InputError, match=message):
        load_columns(base | {"m": cells}, **options)


def test_blanks_and_an_unseen_class_are_marked(load_columns):
    dataset = load_columns(FRUIT | {"m": ["", "kiwi", *FRUIT["class"][2:]]}, roles={"m": "prediction"})
    assert dataset.predicted[:3].tolist() == [-1, NEW_CLASS, dataset.y[2]]


def test_a_model_that_is_turned_off_is_still_no_feature(load_columns):
    dataset = load_columns(CHURN | {"prediction": SAID, "prob": CHANCE}, prediction="", probability=())
    assert (dataset.predicted, dataset.X.shape[1]) == (None, 1)


def test_a_batch_without_labels_has_the_models_output(load_columns, write):
    dataset = load_columns(CHURN | {"pred": SAID, "prob": 1 - CHANCE})
    batch = read_batch(write("x,pred,prob\n1,TRUE,0.2\n2,FALSE,0.7\n3,,\n"), dataset)
    assert batch.y is None and batch.predicted.tolist() == [1, 0, -1]
    np.testing.assert_allclose(batch.probabilities, [[0.2, 0.8], [0.7, 0.3], [np.nan] * 2])
    broken = read_batch(write("x,prob\n1,20\n2,70\n"), dataset)
    assert broken.predicted is None and "outside 0 to 1" in broken.notices[-1]
