import csv
import io

import numpy as np
import pytest

from ellipsa.analysis.findings.disjuncts import DISJUNCTS
from ellipsa.analysis.findings.predictions import PREDICTIONS
from ellipsa.analysis.pipeline import analyse
from ellipsa.analysis.row_results import expected_columns, row_results
from ellipsa.data.errors import InputError
from ellipsa.data.options import ReadOptions
from ellipsa.export.rows import write_rows
from ellipsa.project.project import Project, Source


def exported(results):
    file = io.BytesIO()
    write_rows(file, results)
    return list(csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig"))))


def test_rows_keep_the_files_cells_and_gain_the_results(tour):
    lines = exported(row_results(tour))
    with tour.dataset.table.path.open() as file:
        originals = list(csv.DictReader(file))
    assert [{name: line[name] for name in originals[0]} for line in lines] == originals
    assert list(lines[0]) == [
        *originals[0],
        *(f"ellipsa_{name}" for name in ["row", *(column.name for column in expected_columns(tour, None))]),
    ]
    assert [int(line["ellipsa_row"]) for line in lines if line["ellipsa_disjunct"] == "1"] == sorted(
        tour[DISJUNCTS].found[0].rows + 2
    )
    assert np.mean([line["ellipsa_prediction"] == line["grade"] for line in lines]) > 0.9
    assert all(line["ellipsa_prediction"] and "partition" in line["ellipsa_reason"] for line in lines)


def test_a_batchs_unusual_rows_score_highest(tour):
    finding = tour.batches[4]
    scores = np.array(
        [float(line["ellipsa_unusualness"]) for line in exported(row_results(tour, finding.batch))]
    )
    assert scores[finding.unusual].min() >= np.delete(scores, finding.unusual).max()


def test_formulas_are_disarmed_and_negative_numbers_are_not(hostile_file):
    lines = exported(row_results(analyse(Project((Source(hostile_file),)), [PREDICTIONS])))
    assert "'=SUM(A1)" in lines[0]
    assert {line["種類"] for line in lines} == {"'@cmd", "'+x", "<img src=x>"}
    assert {line["ellipsa_prediction"] for line in lines} == {"'=1+1", "<script>alert(1)</script>"}
    assert float(lines[0]["<b>größe</b> & co"]) < 0


def test_a_row_without_a_label_gets_a_prediction_and_names_do_not_clash(write_table):
    x = np.r_[np.linspace(0, 1, 30), np.linspace(5, 6, 30), 5.5]
    path = write_table({"trust": x, "other": np.sin(7 * x), "class": ["a"] * 30 + ["b"] * 30 + [""]})
    last = exported(row_results(analyse(Project((Source(path),)), [PREDICTIONS])))[-1]
    assert (last["class"], last["ellipsa_prediction"], last["trust"]) == ("", "b", "5.5")
    assert float(last["ellipsa_trust"]) > 0.5


def with_notes(path, notes):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = (
            [row % 2 + row / 100, row * 7 % 11, notes[row % len(notes)], "ab"[row % 2]] for row in range(60)
        )
        csv.writer(file).writerows([["x", "z", "note", "class"], *rows])
    return analyse(Project((Source(path),)), [PREDICTIONS])


def test_only_what_could_run_as_a_formula_is_changed(tmp_path):
    same = ["003", "17E2", "038.9", "1.10", "$7.50", "N/A", "+4915112345000", "+49 151 123", "-1,5", "-1e-3"]
    same += ["+", "-", "-$5.00", "a-b", "a;b", "1;-2", " padded ", 'say "hi", twice', "two\nlines"]
    changed = {
        "=1+1": "'=1+1",
        " @cmd": "' @cmd",
        "-1+1": "'-1+1",
        "x;=1+1": "x;'=1+1",
        'x;"=1+1";+A1': "x;'\"=1+1\";'+A1",
        "x\t=1": "x\t'=1",
        "x\n=1": "x\n'=1",
    }
    lines = exported(row_results(with_notes(tmp_path / "notes.csv", [*same, *changed])))
    assert [line["note"] for line in lines[: len(same) + len(changed)]] == [*same, *changed.values()]


def test_a_changed_file_is_refused(tmp_path):
    path = tmp_path / "notes.csv"
    results = row_results(with_notes(path, ["old", "other"]))
    path.write_bytes(path.read_bytes().replace(b"old", b"new"))
    with pytest.raises(InputError, match="has changed"):
        exported(results)


def test_an_export_opened_again_gives_the_same_analysis_and_the_same_export(tmp_path):
    first, export = with_notes(tmp_path / "notes.csv", ["p", "x;=1", "r"]), tmp_path / "export.csv"
    with export.open("wb") as file:
        write_rows(file, row_results(first))
    second = analyse(Project((Source(export),)), [PREDICTIONS])
    assert np.array_equal(second.dataset.X, first.dataset.X)
    assert any(
        "ellipsa_prediction" in notice and "earlier export" in notice for notice in second.dataset.notices
    )
    again = io.BytesIO()
    write_rows(again, row_results(second))
    assert again.getvalue() == export.read_bytes()

    relabelled = Project((Source(export),), options=ReadOptions(label="ellipsa_prediction"))
    assert {"ellipsa_prediction", "ellipsa_prediction_2"} <= set(
        exported(row_results(analyse(relabelled, [PREDICTIONS])))[0]
    )
