import csv
import io

import numpy as np

from ellipsa.analysis.pipeline import analyse
from ellipsa.analysis.project import Project, Source
from ellipsa.analysis.row_results import expected_results, row_results
from ellipsa.export.rows import write_rows


def exported(results):
    file = io.BytesIO()
    write_rows(file, results)
    return list(csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig"))))


def test_rows_keep_the_files_cells_and_gain_the_results(tour):
    lines = exported(row_results(tour))
    with tour.dataset.table.path.open() as file:
        originals = list(csv.DictReader(file))
    assert [{name: line[name] for name in originals[0]} for line in lines] == originals
    assert list(lines[0]) == ["row", *originals[0], *expected_results(tour, None)]
    assert [int(line["row"]) for line in lines if line["disjunct"] == "1"] == sorted(tour.found[0].rows + 2)
    assert np.mean([line["prediction"] == line["grade"] for line in lines]) > 0.9
    assert all(line["prediction"] in line["reason"] for line in lines)


def test_a_batchs_unusual_rows_score_highest(tour):
    finding = tour.batches[4]
    scores = np.array([float(line["unusualness"]) for line in exported(row_results(tour, finding))])
    assert scores[finding.unusual].min() >= np.delete(scores, finding.unusual).max()


def test_formulas_are_disarmed_and_negative_numbers_are_not(hostile_file):
    lines = exported(row_results(analyse(Project((Source(hostile_file),)), {"model"})))
    assert "'=SUM(A1)" in lines[0]
    assert {line["種類"] for line in lines} == {"'@cmd", "'+x", "<img src=x>"}
    assert {line["prediction"] for line in lines} == {"'=1+1", "<script>alert(1)</script>"}
    assert float(lines[0]["<b>größe</b> & co"]) < 0


def test_a_row_without_a_label_gets_a_prediction_and_names_do_not_clash(write_table):
    x = np.r_[np.linspace(0, 1, 30), np.linspace(5, 6, 30), 5.5]
    path = write_table({"trust": x, "other": np.sin(7 * x), "class": ["a"] * 30 + ["b"] * 30 + [""]})
    last = exported(row_results(analyse(Project((Source(path),)), {"model"})))[-1]
    assert (last["class"], last["prediction"], last["trust"]) == ("", "b", "5.5")
    assert float(last["ellipsa trust"]) > 0.5
