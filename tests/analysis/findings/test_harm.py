import numpy as np
import pandas as pd
import pytest

from ellipsa.analysis.findings.batches.distributions import distributions
from ellipsa.api import analyze
from ellipsa.data.table import Column


def loans(n, seed, spread=1.0, age=0.0):
    """The model is right unless `risk` is near its threshold. `age` plays no part."""
    rng = np.random.default_rng(seed)
    risk = 1 + spread * rng.normal(-1, 1, n)
    columns = {
        "risk": risk.round(3),
        "age": rng.normal(40 + age, 8, n).round(1),
        "class": np.where(risk + rng.normal(0, 0.3, n) > 1, "bad", "good"),
        "guess": np.where(risk > 1, "bad", "good"),
    }
    return pd.DataFrame(columns)


@pytest.fixture
def check(write_table):
    def check(reference, choices=None, **batches):
        files = [write_table(frame, f"{name}.csv") for name, frame in batches.items()]
        choices = {"label": "class", "prediction": "guess"} if choices is None else choices
        return analyze(write_table(reference, "reference.csv"), batches=files, only="batches", **choices)

    return check


def test_harm_ranks_before_size(check):
    reference, hard = loans(1500, 0), loans(500, 3, spread=0.2)
    result = check(reference, clean=loans(500, 1), older=loans(500, 2, age=60), hard=hard)
    clean, older, worst = result.to_dict()["batches"]
    assert (clean["rank"], older["rank"], worst["rank"]) == (3, 2, 1)
    assert older["size"] > worst["size"]
    assert worst["accuracy"] == pytest.approx(np.mean(hard["class"] == hard.guess))
    assert worst["reference_accuracy"] == pytest.approx(np.mean(reference["class"] == reference.guess))
    assert worst["recall"]["bad"] == pytest.approx(np.mean(hard.guess[hard["class"] == "bad"] == "bad"))
    assert "The worst is hard.csv" in result.summary()
    assert f"SHIFTED hard.csv: costs {round(worst['drop'])} points\n" in result.summary()
    assert "SHIFTED older.csv: a large change\n" in result.summary()


def test_the_estimate_never_sees_the_labels(check):
    hard = loans(500, 3, spread=0.2)
    result = check(loans(1500, 0), labelled=hard, unlabelled=hard.drop(columns="class"))
    labelled, unlabelled = result.to_dict()["batches"]
    assert unlabelled["accuracy"] is None
    assert unlabelled["estimated_range"] == labelled["estimated_range"]
    assert unlabelled["estimated_accuracy"] == pytest.approx(labelled["accuracy"], abs=0.06)
    assert "if labels arise as before" in result.summary()


def test_a_rare_class_can_be_lost_at_little_cost_in_accuracy(check):
    reference = loans(3000, 0).query("risk < 1.2 or index % 4 == 0")
    batch = loans(1500, 1).query("risk < 1.2 or index % 4 == 0")
    summary = check(reference, new=batch.assign(guess="good")).summary()
    assert "finds 0% of “bad”" in summary


def test_a_lost_column_costs_the_built_in_model_what_it_knew(check):
    batch = loans(600, 1).drop(columns="guess")
    found = check(loans(1500, 0).drop(columns="guess"), {"label": "class"}, new=batch.drop(columns="risk"))
    (lost,) = found.to_dict()["batches"]
    assert lost["model"] == "built-in"
    assert lost["accuracy"] < lost["reference_accuracy"] - 0.05
    assert lost["estimated_accuracy"] == pytest.approx(lost["accuracy"], abs=0.04)


def test_a_numeric_target_has_an_error_and_no_accuracy(check):
    def houses(seed, size):
        rng = np.random.default_rng(seed)
        area = rng.lognormal(size, 0.4, 800).round(1)
        return {"area": area, "price": (area * rng.normal(3000, 400, 800)).round(), "guess": area * 3000}

    result = check(houses(0, 4.2), {"label": "price", "prediction": "guess"}, large=houses(1, 4.6))
    (large,) = result.to_dict()["batches"]
    assert large["accuracy"] is large["estimated_accuracy"] is None
    assert large["drop"] == pytest.approx(100 * (large["mean_error"] / large["reference_mean_error"] - 1))
    assert large["estimated_error"] == pytest.approx(large["mean_error"], rel=0.15)
    assert "SHIFTED large.csv: error up" in result.summary()


def test_without_a_label_nothing_is_said_of_a_model(check):
    reference, batch = (frame[["risk", "age"]] for frame in (loans(300, 0), loans(100, 1, age=20)))
    result = check(reference, {"label": ""}, new=batch)
    assert result.to_dict()["batches"][0]["estimated_accuracy"] is None
    assert "model" not in result.summary()


def test_neighbours_in_time_do_not_flatter_the_reference(write_table):
    """The label follows an unseen level, which the columns' own drift lets a model look up."""
    rng = np.random.default_rng(0)
    level, a, b = np.repeat(rng.normal(size=(3, 160)), 25, axis=1)
    table = {"a": a + rng.normal(0, 0.02, 4000), "b": b + rng.normal(0, 0.02, 4000), "class": level + a > 0}
    found = analyze(
        write_table(table), label="class", split_rows=250, reference_parts=8, only=["batches", "model"]
    )
    document = found.to_dict()
    assert document["model"]["accuracy"] > 0.9
    assert abs(np.mean([batch["drop"] for batch in document["batches"]])) < 10


@pytest.mark.parametrize(
    "values", [[np.nan] * 9, [1e308, -1e308, *range(7)], [5.0] * 9, [0.5 * n for n in range(9)]]
)
def test_distributions_account_for_every_number(values):
    batch = Column("x", "number", np.array(values, float))
    found = distributions(batch, Column("x", "number", np.arange(50.0)))
    assert found.shares.sum(axis=1) == pytest.approx([1 - batch.missing / 9, 1])
