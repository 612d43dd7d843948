import json
import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from ellipsa.plots import qt_libraries


def test_inspect_prints_how_the_file_was_read(run, tour_files):
    status, out, _ = run("inspect", tour_files[0], "--role", "days in store=ignored")
    data = json.loads(out)
    assert (status, data["rows"], data["label"], sum(data["classes"].values())) == (0, 900, "grade", 900)
    assert [column["role"] for column in data["columns"]] == ["number"] * 4 + ["ignored", "label"]


def test_analyze_prints_only_json_and_the_same_each_time(run, tour_files):
    words = ("analyze", tour_files[0], "--batch", *tour_files[1:], "--json", "-", "--impurities", 6)
    status, out, err = run(*words)
    result = json.loads(out)
    assert (status, err, result["format"]) == (0, "", 1)
    assert sum(partition["size"] for partition in result["partitions"]) == 900
    assert max(partition["impurities"] for partition in result["partitions"]) <= 6
    assert [batch["verdict"] for batch in result["batches"]] == ["no shift found"] * 3 + ["shifted"] * 2
    assert result["batches"][3]["columns"][0] == "sugar (%)"
    assert "evaluation" not in result
    lines = tour_files[0].read_text().splitlines()
    assert {lines[number - 1].split(",")[-1] for number in result["disjuncts"][0]["rows"]} == {"compost"}
    assert run(*words)[1] == out


def test_fail_on_shift_sets_the_exit_status(run, tour_files, tmp_path):
    check = ("analyze", tour_files[0], "--fail-on-shift", "--batch")
    assert run(*check, tour_files[1])[0] == 0
    assert run(*check, tour_files[5], tmp_path / "absent.csv")[0] == 3
    assert run(*check, tour_files[1], tmp_path / "absent.csv")[0] == 2


def test_a_projects_old_batches_do_not_fail_the_check_of_a_new_one(run, tour_files, tmp_path):
    run("analyze", tour_files[0], "--batch", tour_files[5], "--save", tmp_path / "work.ellipsa")
    check = ("analyze", tmp_path / "work.ellipsa", "--fail-on-shift")
    assert (run(*check)[0], run(*check, "--batch", tour_files[1])[0]) == (3, 0)


def test_a_folder_gives_its_files_as_batches_but_not_the_reference(run, tour_files, tmp_path):
    result = json.loads(run("analyze", tour_files[0], "--batch", tmp_path, "--json", "-")[1])
    assert [batch["file"] for batch in result["batches"]] == [path.name for path in tour_files[1:]]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--label", "colour"], "colour"),
        (["--index", "best"], "XBI"),
        (["--columns", "grade", "sugar (%)"], "axis"),
        (["--png", "absent/map.png"], "does not exist"),
        (["--of-disjunct", "9"], "disjunct 9"),
        (["--fail-on-shift"], "nothing to check"),
        (["--rows", "-"], "file name"),
    ],
)
def test_bad_input_names_the_cause(run, tour_files, words, cause):
    status, out, err = run("analyze", tour_files[0], *words)
    assert (status, out) == (2, "")
    assert cause in err


def test_a_saved_project_checks_a_new_batch_after_moving(run, tour_files, tmp_path):
    run(
        "analyze",
        tour_files[0],
        "--batch",
        tour_files[1],
        "--impurities",
        3,
        "--save",
        tmp_path / "work.ellipsa",
    )
    moved = shutil.copytree(tmp_path, tmp_path / "moved")
    tour_files[0].unlink()
    result = json.loads(run("analyze", moved / "work.ellipsa", "--batch", tour_files[5], "--json", "-")[1])
    assert result["max_impurities"] == 3
    assert [batch["verdict"] for batch in result["batches"]] == ["no shift found", "shifted"]
    status, _, err = run("analyze", tmp_path / "work.ellipsa")
    assert status == 2
    assert "apples.csv has moved" in err


def test_evaluate_adds_the_cross_validation(run, tour_files):
    methods = json.loads(run("analyze", tour_files[1], "--evaluate", "--json", "-")[1])["evaluation"][
        "methods"
    ]
    assert len(methods) == 3
    assert all(method["accuracy"] > 0.75 for method in methods)


def without_display(*words):
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    return subprocess.run([sys.executable, *map(str, words)], env=environment, capture_output=True, text=True)


def test_pictures_need_no_display(tour_files, tmp_path):
    options = ("--view", "membership", "--png", tmp_path / "map.png", "--size", 600, 400, "--dpi", 96)
    done = without_display("-m", "ellipsa.cli", "analyze", tour_files[0], *options)
    assert (done.returncode, done.stderr) == (0, "")
    assert QImage(tmp_path / "map.png").size().toTuple() == (600, 400)


def test_a_command_that_draws_nothing_loads_neither_qt_nor_cvxpy(tour_files):
    code = "import sys; from ellipsa.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    modules = without_display("-c", code, "analyze", tour_files[0]).stdout.split()
    assert "numpy" in modules
    assert not {"PySide6", "cvxpy"} & set(modules)


def test_the_window_shows_before_the_numeric_libraries_load():
    modules = without_display("-c", "import sys, ellipsa.gui.application; print(*sys.modules)").stdout.split()
    assert "PySide6" in modules
    assert "numpy" not in modules


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="a Linux feature")


@linux_only
def test_a_missing_qt_library_names_its_package(run, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(qt_libraries, "_loads", lambda library: "cursor" not in library)
    status, _, err = run()
    assert status == 2
    assert "apt install libxcb-cursor0" in err
