import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from ellipsa.algorithms.common.progress import silent
from ellipsa.analysis.cards import IgnoreColumn
from ellipsa.analysis.findings.accuracy import ACCURACY
from ellipsa.analysis.findings.drivers import DRIVERS
from ellipsa.analysis.findings.leaks import LEAKS, find_leaks
from ellipsa.analysis.findings.partitions import PARTITIONS
from ellipsa.analysis.findings.weak_spots import WEAK_SPOTS
from ellipsa.analysis.pipeline import analyse
from ellipsa.data.dataset import load_dataset
from ellipsa.data.options import ReadOptions
from ellipsa.project.project import Project, Source

N = 600
random = np.random.default_rng(0)
MEASURES = random.normal(size=(4, N))
RISK = MEASURES[0] + MEASURES[1] + 1.5 * random.normal(size=N)
LEFT = RISK > 1
AMOUNT, LUCK = random.uniform(1, 100, N).round(2), random.random(N)
CUSTOMERS = dict(zip("abcd", MEASURES, strict=True)) | {"class": np.where(LEFT, "left", "stayed")}


@pytest.fixture
def leaks_of(write_table):
    def find(columns, label="class"):
        dataset = load_dataset(write_table(columns), ReadOptions(label=label))
        return find_leaks(dataset, 0, silent).to_json()["leaks"]

    return find


@pytest.mark.parametrize(
    "leak",
    [
        pytest.param(np.where(LEFT, "no", "yes"), id="a twin"),
        pytest.param(
            np.where((LUCK < 0.015) != LEFT, "closed", np.resize(["open", "new"], N)), id="a near twin"
        ),
        pytest.param(np.where(LEFT, AMOUNT, np.nan), id="filled for one class"),
        pytest.param(np.where(LEFT & (LUCK < 0.5), np.nan, AMOUNT), id="blank in part of one class"),
        pytest.param(np.where(LEFT & (LUCK < 0.5), AMOUNT, 0), id="zero but in part of one class"),
        pytest.param(RISK, id="what the label was cut from"),
        pytest.param(LEFT + LUCK / 10, id="the label with jitter"),
    ],
)
def test_a_leak_is_named(leaks_of, leak):
    assert leaks_of(CUSTOMERS | {"extra": leak}) == ["extra"]


def test_twins_do_not_cover_for_each_other(leaks_of):
    near = (LUCK < 0.015) != LEFT
    assert leaks_of(CUSTOMERS | {"one": near * 1, "two": np.where(near, "x", "y")}) == ["one", "two"]


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine, datasets.load_breast_cancer])
def test_honest_strong_columns_are_no_leaks(leaks_of, load):
    X, y = load(return_X_y=True, as_frame=True)
    assert leaks_of(X.assign(**{"class": y})) == []


def test_a_telling_category_is_honest_if_the_other_columns_tell_as_much(leaks_of):
    smell = np.where((LUCK < 0.015) != LEFT, "foul", "none")
    apart = {name: CUSTOMERS[name] + 3 * LEFT for name in "abcd"}
    assert leaks_of(CUSTOMERS | apart | {"smell": smell}) == []


def test_a_numeric_target_in_other_units_or_in_bands(leaks_of):
    columns = CUSTOMERS | {
        "risk": RISK,
        "scaled": np.exp(RISK / 4).round(3),
        "band": pd.qcut(RISK, 3, list("lmh")),
    }
    assert leaks_of(columns, "risk") == ["class", "scaled", "band"]


def test_the_summary_does_not_praise_a_leak(write_table):
    analysis = analyse(Project((Source(write_table(CUSTOMERS | {"active": 1 - LEFT})),)), [ACCURACY])
    leak, accuracy = analysis.verdicts
    assert (leak.severity, accuracy.severity) == ("alert", "warning")
    assert "rests on “active”. Without it, it gets 7" in accuracy.text
    assert analysis[LEAKS].cards()[0].actions[0].change == IgnoreColumn("active")


def test_no_verdict_reassures_while_it_rests_on_a_leak(write_table):
    project = Project((Source(write_table(CUSTOMERS | {"active": 1 - LEFT})),))
    said = {v.topic: v for v in analyse(project, [LEAKS, PARTITIONS, DRIVERS, WEAK_SPOTS]).verdicts}
    for topic in ("Classes", "Drivers", "Weak spots"):
        assert said[topic].text.endswith("With the leak in “active”, this may mislead.")
        assert said[topic].severity != "good"
