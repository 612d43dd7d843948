import numpy as np
import pandas as pd
import pytest

from ellipsa.analysis.explaining import explain
from ellipsa.analysis.findings.model import MODEL
from ellipsa.analysis.pipeline import analyse
from ellipsa.data.batch import conform
from ellipsa.data.options import ReadOptions
from ellipsa.project.project import Project, Source

ROWS = 600


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    spend, age = rng.normal(50, 10, ROWS).round(2), rng.integers(18, 80, ROWS)
    age[0], spend[0] = 140, 70
    plan = rng.choice(["basic", "plus", "pro", "team"], ROWS)
    return pd.DataFrame({"spend": spend, "age": age, "plan": plan, "left": np.where(spend > 55, "yes", "no")})


@pytest.fixture(scope="module")
def analysis(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("explaining") / "customers.csv"
    table.to_csv(path, index=False)
    return analyse(Project((Source(path),), options=ReadOptions(label="left")), (MODEL,))


def test_the_rows_of_a_rule_give_it_back_with_their_classes_and_errors(analysis, table):
    chosen = (table.plan == "pro") & (table.age >= 50)
    said = explain(analysis, np.flatnonzero(chosen))
    assert said.headline == ("plan = “pro”", "and age ≥ 50")
    coverage, classes, errors = said.sentences
    assert coverage == f"The rule covers all {chosen.sum()} and catches no other row."
    shares = (table.left == "yes").groupby(chosen).mean()
    assert classes == f"left: {shares[True]:.0%} “yes”, against {shares[False]:.0%} in the rest."
    assert errors.startswith("The built-in model gets")
    assert [comparison.column for comparison in said.comparisons] == ["plan", "age"]


def test_random_rows_get_no_rule(analysis):
    assert explain(analysis, np.arange(0, ROWS, 7)).headline == ("No short rule fits.",)


def test_all_rows_are_compared_with_nothing(analysis):
    assert not any("against" in sentence for sentence in explain(analysis, np.arange(ROWS)).sentences)


def test_a_row_has_its_reason_and_its_unusual_columns(analysis):
    said = explain(analysis, np.array([0]))
    _, reasons, unusual, *_ = said.sentences
    assert said.headline[0].startswith("The built-in model predicts “yes”")
    assert reasons.splitlines()[1].startswith("• spend = 70: up")
    assert unusual == "Unusual: age = 140, higher than in all the rest of the rows."


def test_batch_rows_are_set_against_the_rest_of_the_batch(analysis, table):
    batch = conform(analysis.dataset.table.take(np.arange(100, 400)), analysis.dataset)
    chosen = np.flatnonzero(table.plan[100:400] == "team")
    said = explain(analysis, chosen, batch)
    assert (said.headline, said.rule.caught.tolist()) == (("plan = “team”",), chosen.tolist())
    assert "The built-in model gets" in said.sentences[-1]
    assert explain(analysis, np.array([5]), batch).headline == explain(analysis, np.array([105])).headline
