import numpy as np
import pytest
from sklearn import metrics

from ellipsa.analysis.findings.accuracy import ACCURACY
from ellipsa.analysis.findings.batches import BATCHES
from ellipsa.analysis.findings.model import BUILT_IN, MODEL
from ellipsa.analysis.findings.partitions import PARTITIONS
from ellipsa.analysis.findings.predictions import PREDICTIONS
from ellipsa.analysis.pipeline import analyse
from ellipsa.analysis.row_results import row_results
from ellipsa.data.options import ReadOptions
from ellipsa.project.project import Project, Source


@pytest.fixture
def analysed(write_table):
    def run(columns, *wanted, label="class", batch=None):
        batches = (Source(write_table(batch, "batch.csv")),) if batch else ()
        analysis = analyse(
            Project((Source(write_table(columns)),), batches, ReadOptions(label=label)), wanted
        )
        assert not analysis.failed
        return analysis

    return run


def payments(n=600, gap=1.0, share=0.04):
    random = np.random.default_rng(0)
    fraud = np.arange(n) < share * n
    amount, speed, hour = random.normal(size=(3, n))
    return {
        "amount": amount + gap * fraud,
        "speed": speed,
        "hour": hour,
        "class": np.where(fraud, "fraud", "ok"),
    }


def scored():
    columns = payments(gap=2, share=0.3)
    chance = (1 / (1 + np.exp(2 * columns["amount"] - 2))).round(1)
    return columns | {"prediction": np.where(chance > 0.5, "ok", "fraud"), "probability": chance}


def test_an_accuracy_that_a_constant_answer_matches_is_no_praise(analysed):
    analysis = analysed(payments(), ACCURACY, PARTITIONS)
    verdict, model = analysis[ACCURACY].verdict, analysis[ACCURACY].to_json()["model"]
    assert verdict.severity == "warning"
    assert "always answering “ok”" in verdict.text and "of the 24 “fraud” rows" in verdict.text
    assert (model["source"], model["baseline_accuracy"]) == ("built-in", 0.96)
    assert model["recall"]["fraud"] < 0.2 and model["balanced_accuracy"] < 0.6
    assert "most “fraud” rows lie among “ok” rows" in analysis.overview


def test_a_table_without_a_label_hears_nothing_of_classes(analysed):
    analysis = analysed(payments(100), ACCURACY, PARTITIONS, label="")
    assert ACCURACY not in analysis.results and "class" not in analysis.overview


def test_your_model_is_judged_as_scikit_learn_would(analysed):
    columns = scored()
    analysis = analysed(columns, ACCURACY)
    found, truth, fraud = analysis[ACCURACY], columns["class"], 1 - columns["probability"]
    assert BUILT_IN not in analysis.results and found.verdict.text.startswith("Your model")
    assert found.model.confusion.tolist() == metrics.confusion_matrix(truth, columns["prediction"]).tolist()
    (curves,) = found.curves
    assert curves.roc_area == pytest.approx(metrics.roc_auc_score(truth == "fraud", fraud))
    assert curves.average_precision == pytest.approx(metrics.average_precision_score(truth == "fraud", fraud))


def test_exported_predictions_are_held_out(analysed):
    columns = payments(400, gap=0, share=0.5)
    analysis = analysed(columns, PREDICTIONS, BATCHES, batch=columns)
    for batch in (None, analysis.batches[0].batch):
        given = {column.name: column for column in row_results(analysis, batch).columns}
        assert np.mean(given["prediction"].texts() == columns["class"]) < 0.58
        assert given["trust"].values.mean() < 0.58


def test_a_numeric_target_is_judged_by_its_residuals(analysed):
    random = np.random.default_rng(0)
    size, zone = random.uniform(size=500), random.choice(list("abc"), 500)
    price = 1000 * size + 500 * (zone == "b") + random.normal(0, 50, 500)
    analysis = analysed({"size": size, "zone": zone, "price": price}, ACCURACY, PREDICTIONS, label="price")
    model = analysis[MODEL]
    assert model.loss == pytest.approx(np.abs(model.scores.values - price))
    assert 35 < model.mean_loss < 60 < 250 < model.baseline_loss
    assert "misses “price” by" in analysis[ACCURACY].verdict.text
    exported = next(column for column in row_results(analysis).columns if column.name == "prediction")
    assert exported.values == pytest.approx(model.scores.values, abs=0.1)


def test_a_batch_with_a_new_category_is_scored(analysed):
    zone = np.resize(list("abcd"), 200)
    columns = {"zone": zone, "noise": payments(200)["speed"], "class": np.where(zone == "b", "x", "y")}
    analysis = analysed(columns, MODEL, BATCHES, batch={"zone": ["b", "new", "a"], "noise": [0.5, None, 0.1]})
    scores = analysis[MODEL].score(analysis.batches[0].batch)
    assert scores.predicted[[0, 2]].tolist() == [0, 1] and np.isfinite(scores.trust).all()
