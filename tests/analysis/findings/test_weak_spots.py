import numpy as np
import pandas as pd
import pytest

from ellipsa.analysis.findings.model import BUILT_IN, MODEL
from ellipsa.analysis.findings.weak_spots import WEAK_SPOTS
from ellipsa.analysis.pipeline import analyse
from ellipsa.api import analyze
from ellipsa.data.options import ReadOptions
from ellipsa.project.project import Project, Source
from tests.analysis.describing.applying import rows_of_rule

ROWS = 3000


def customers():
    rng = np.random.default_rng(0)
    columns = {"spend": rng.normal(50, 10, ROWS).round(2), "age": rng.integers(18, 80, ROWS)}
    table = pd.DataFrame({**columns, "plan": rng.choice(["basic", "plus", "pro", "team"], ROWS)})
    return table, ((table.plan == "pro") & (table.age >= 50)).to_numpy(), rng


def scored(write_table, fault):
    table, inside, rng = customers()
    truth, hit = table.spend.to_numpy() > 50, rng.random(ROWS) < np.where(inside, 0.45, 0.03)
    label, prediction = (truth ^ hit, truth) if fault == "labels" else (truth, truth ^ hit)
    names = np.array(["stays", "leaves"])
    return write_table(table.assign(label=names[1 * label], prediction=names[1 * prediction])), inside


@pytest.mark.parametrize(("fault", "kind"), [("labels", "overlap"), ("model", "mendable")])
def test_the_figures_are_those_of_the_file(write_table, fault, kind):
    path, inside = scored(write_table, fault)
    (spot,) = analyze(path, label="label", prediction="prediction", only="weak_spots").to_dict()["weak_spots"]
    table = pd.read_csv(path)
    met, wrong = rows_of_rule(spot, table), table.label != table.prediction
    assert (met != inside).sum() < 20
    assert spot["rows"] == (np.flatnonzero(met) + 2).tolist()
    assert (spot["covered"], spot["others_caught"], spot["kind"]) == (met.sum(), 0, kind)
    figures = [wrong[met].mean(), wrong[~met].mean(), wrong[met].sum() / wrong.sum()]
    assert [spot[key] for key in ("error", "error_elsewhere", "share_of_errors")] == pytest.approx(figures)


def test_with_predictions_nothing_else_is_computed(write_table):
    path, _ = scored(write_table, "model")
    options = ReadOptions(label="label", roles={"prediction": "prediction"})
    analysis = analyse(Project((Source(path),), options=options), (WEAK_SPOTS,))
    assert set(analysis.results) == {MODEL, WEAK_SPOTS} and BUILT_IN not in analysis.results
    (card,) = analysis[WEAK_SPOTS].cards()
    assert (card.plane, card.colour_by) == (("age", "plan"), "errors")
    assert "your model" in analysis[WEAK_SPOTS].verdicts()[0].text


def test_a_number_that_is_predicted_too_low_in_one_place_can_be_mended(write_table):
    table, inside, rng = customers()
    price = 10 * table.spend + 80 * inside + rng.normal(0, 10, ROWS)
    path = write_table(table.assign(price=price.round(2), prediction=10 * table.spend))
    (spot,) = analyze(path, label="price", prediction="prediction", only="weak_spots").to_dict()["weak_spots"]
    assert (spot["rule"], spot["kind"]) == ("plan = “pro” and age ≥ 50", "mendable")
    assert spot["error"] == pytest.approx(80, abs=2)
