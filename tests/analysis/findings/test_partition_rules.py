import numpy as np
import pandas as pd

from ellipsa.analysis.findings.partitions import rules
from ellipsa.api import analyze
from tests.analysis.describing.applying import rows_of_rule


def partitions(path):
    return analyze(path, label="class", only="partitions").to_dict()["partitions"]


def test_each_rule_has_the_counts_of_the_file(write_table):
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=600)
    columns = {"size": (rng.normal(size=600) + 8 * (kind == 1)).round(2), "noise": rng.normal(size=600)}
    colour = np.where(kind == 2, "red", rng.choice(["green", "blue"], 600))
    path = write_table({**columns, "colour": colour, "class": np.array(["a", "b", "c"])[kind]})
    found = partitions(path)
    assert {entry["label"]: entry["rule"] for entry in found}["c"] == "colour = “red”"
    for entry in found:
        assert rows_of_rule(entry, pd.read_csv(path)).sum() == entry["covered"] == entry["size"]


def test_a_partition_that_no_rule_fits_has_none(write_table, monkeypatch):
    X = np.random.default_rng(0).normal(size=(900, 40))
    columns = {f"x{place}": values for place, values in enumerate(X.T)}
    path = write_table({**columns, "class": np.array(["a", "b", "c"])[np.digitize(X.sum(axis=1), [-3, 3])]})
    monkeypatch.setattr(rules, "_MOST_DESCRIBED", 2)
    result = analyze(path, label="class", only="partitions")
    (told,) = result.analysis[rules.PARTITION_RULES].blocks()
    assert told.endswith("No short rule fits any of the largest 2.")
    found = sorted(result.to_dict()["partitions"], key=lambda entry: -entry["size"])
    assert [entry["rule_sought"] for entry in found[:3]] == [True, True, False]
    assert {(entry["rule"], entry["covered"], len(entry["conditions"])) for entry in found} == {
        (None, None, 0)
    }
