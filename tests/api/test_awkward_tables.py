"""Tiny and odd tables, alone and with edits, through every finding and export."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ellipsa.analysis.editing import exclusion, focus, relabelling
from ellipsa.analysis.findings import FINDINGS
from ellipsa.analysis.pipeline import analyse
from ellipsa.api import Result, analyze
from ellipsa.project.view import View


def usual(n=120, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2
    size = (rng.normal(size=n) + 2 * y).round(2)
    chance = (1 / (1 + np.exp(2 - 2 * size))).round(3)
    return pd.DataFrame(
        {
            "month": np.array(["2024-01", "2024-02", "2024-03"])[np.arange(n) * 3 // n],
            "size": size,
            "weight": rng.normal(size=n).round(2),
            "kind": rng.choice(["=a", "<b>", "c"], n),
            "label": np.where(y, "yes", "no"),
            "mine": np.where(chance > 0.5, "yes", "no"),
            "chance": chance,
        }
    )


def plain(frame):
    return frame[["size", "weight", "kind", "label"]]


def quantity(frame):
    price = (10 * frame["size"] + frame.weight).round(2)
    return frame.assign(label=price, mine=(10 * frame["size"]).round(2)).drop(columns="chance")


YOURS = {"prediction": "mine", "probability": "chance"}
TABLES = {
    "two rows": (lambda t: plain(t)[:2], {}),
    "one number": (lambda t: t[["size", "label"]], {}),
    "one category": (lambda t: t[["kind", "label"]], {}),
    "no label": (lambda t: t[["size"]], {"label": ""}),
    "blank and constant columns": (lambda t: plain(t).assign(blank=np.nan, same=1), {}),
    "one row against the rest": (lambda t: plain(t).assign(label=["yes"] + ["no"] * (len(t) - 1)), {}),
    "blank labels": (lambda t: t.assign(label=t.label.where(t.index % 3 > 0)), YOURS),
    "blank predictions": (lambda t: t.assign(mine=t.mine.where(t.index % 3 > 0)), {"prediction": "mine"}),
    "a perfect model": (lambda t: t.assign(mine=t.label, chance=1.0 * (t.label == "yes")), YOURS),
    "a quantity": (quantity, {"prediction": "mine"}),
}


def export_all(result, folder):
    """The JSON, which holds no NaN, once each export has been made without a failure."""
    result.write_rows(folder / "rows.csv")
    result.write_picture(folder / "map.png", (400, 300))
    result.write_report(folder / "report.html")
    assert result.analysis.failed == ()
    assert len(pd.read_csv(folder / "rows.csv")) == len(result.rows())
    assert "nan" not in result.summary().lower().replace("%", " ").split()
    return json.loads(result.to_json(), parse_constant=pytest.fail)


@pytest.mark.parametrize("name", TABLES)
def test_an_awkward_table_fails_no_finding(name, qapp, tmp_path):
    make, choices = TABLES[name]
    later = make(usual(60, 1))
    batches = [later, later[:1], later.drop(columns="label", errors="ignore")]
    result = analyze(make(usual()), batches=batches, **{"label": "label", **choices})
    assert len(export_all(result, tmp_path)["batches"]) == len(batches)


@pytest.mark.parametrize("key", [next(iter(kind.keys)) for kind in FINDINGS if kind.keys])
def test_each_finding_alone_can_be_exported(key, qapp, tmp_path):
    choices = {"label": ""} if key == "most_unusual_rows" else {"label": "label", **YOURS}
    result = analyze(usual(), batches=[usual(60, 1)], only=key, **choices)
    assert key in export_all(result, tmp_path)


EDITS = {
    "one class is left": lambda d, hashes: focus(d, hashes, np.flatnonzero(d.y == 0)),
    "three rows are left": lambda d, hashes: exclusion(d, hashes, np.arange(3, len(d.y))),
    "all take one label": lambda d, hashes: relabelling(d, hashes, np.arange(len(d.y)), 0 * d.y),
}


@pytest.mark.parametrize(
    ("edit", "numeric"), [*((edit, False) for edit in EDITS), ("three rows are left", True)]
)
def test_an_edited_split_table_is_saved_and_opens_the_same(edit, numeric, qapp, tmp_path):
    (quantity(usual(180)) if numeric else usual(180)).to_csv(tmp_path / "table.csv", index=False)
    choices = {"prediction": "mine", "roles": {"label": "number"}} if numeric else YOURS
    first = analyze(tmp_path / "table.csv", label="label", split_by="month", only="data", **choices).analysis
    project = replace(first.project, edits=(EDITS[edit](first.dataset, first.reference_hashes),))
    result = Result(analyse(project), View()).look(plane="neighbours", colour="kind")
    result.save(tmp_path / "saved.ellipsa")
    again = analyze(tmp_path / "saved.ellipsa")
    assert export_all(again, tmp_path) == result.to_dict()
    assert again.rows().equals(result.rows())


def focused(table, rows, path, **choices):
    table.to_csv(path, index=False)
    first = analyze(path, label="label", only="data", **choices).analysis
    edit = focus(first.dataset, first.reference_hashes, np.flatnonzero(rows))
    return analyse(replace(first.project, edits=(edit,)), ()).dataset


def test_a_focus_does_not_turn_a_models_chances_into_a_feature(tmp_path):
    table = usual().drop(columns="mine")
    assert focused(table, table.label == "yes", tmp_path / "t.csv").roles["chance"] == "ignored"


def test_a_focus_does_not_change_whose_chance_a_column_is(tmp_path):
    table = usual().assign(chance=lambda t: 1 - t.chance)
    rows = table.mine == "yes"
    dataset = focused(table, rows, tmp_path / "t.csv", **YOURS)
    assert dataset.probabilities[:, dataset.classes.index("no")] == pytest.approx(
        table.chance[rows].to_numpy()
    )
