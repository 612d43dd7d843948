"""What an unattended run relies on: true exit statuses, and no traceback."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from ellipsa.cli.main import main

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's files")


@pytest.fixture
def table(write_table):
    def table(n_rows, name="table.csv", scale=1.0, labels=("x", "y")):
        a, b = np.random.default_rng(0).uniform(-1, 1, (2, n_rows))
        return write_table({"a": a * scale, "b": b * scale, "class": np.where(a > 0, *labels)}, name)

    return table


@pytest.mark.parametrize(("reference", "batch"), [(60, 9), (8, 60)])
def test_a_gate_does_not_pass_an_untested_batch(run, table, reference, batch):
    words = ("analyze", table(reference), "--batch", table(batch, "new.csv"))
    status, _, err = run(*words, "--fail-on-shift")
    assert (status, run(*words)[0]) == (2, 0)
    assert "new.csv was not tested" in err


def test_a_gate_needs_a_split_to_leave_a_batch(run, table):
    words = ("analyze", table(60), "--fail-on-shift", "--split-rows", 30)
    assert (run(*words, "--reference-parts", 2)[0], run(*words)[0]) == (2, 0)


def test_an_unreadable_batch_fails_after_the_results_are_written(run, table, tmp_path):
    status, _, err = run("analyze", table(60), "--batch", tmp_path / "absent.csv", "--json", tmp_path / "out")
    assert status == 2
    assert "absent.csv" in err
    assert json.loads((tmp_path / "out").read_text())["partitions"]


@pytest.mark.parametrize("option", ["--alpha=0", "--alpha=nan", "--seed=-1", "--clusters=0", "--dpi=1"])
def test_an_option_out_of_range_is_named(capsys, option):
    with pytest.raises(SystemExit, match="2"):
        main(["analyze", "table.csv", option])
    assert f"argument {option.split('=')[0]}" in capsys.readouterr().err


@linux_only
def test_a_file_name_need_not_be_utf_8(run, table, tmp_path):
    path, project, report = (
        table(60, os.fsdecode(b"caf\xe9.csv")),
        tmp_path / "p.ellipsa",
        tmp_path / "r.html",
    )
    outputs = ("--save", project, "--report", report, "--svg", tmp_path / "map.svg")
    assert run("analyze", path, "--batch", path, *outputs)[0] == 0
    assert "caf\ufffd.csv" in report.read_text("utf-8")
    assert "caf\ufffd.csv" in "".join(ElementTree.parse(tmp_path / "map.svg").getroot().itertext())
    assert json.loads(run("analyze", project, "--json", "-")[1])["batches"][0]["file"] == "caf\ufffd.csv"


@linux_only
@pytest.mark.parametrize("option", ["--version", "--help"])
def test_a_full_standard_output_is_named(option):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with Path("/dev/full").open("w") as full:
        words = [sys.executable, "-m", "ellipsa.cli", option]
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True, env=environment)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "Standard output could not be written" in done.stderr


def test_running_out_of_memory_is_named(run, table, monkeypatch):
    monkeypatch.setattr("ellipsa.api.entry.analyse", lambda *_: np.empty(2**58))
    status, _, err = run("analyze", table(60))
    assert status == 2
    assert "not enough memory" in err


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("scale", [1.7e308, 1e-300])
def test_columns_of_any_magnitude_give_the_same_partitions_and_a_map(run, table, tmp_path, scale):
    plain = json.loads(run("analyze", table(60), "--json", "-")[1])
    outputs = ("--json", "-", "--svg", tmp_path / "map.svg", "--view", "membership")
    status, out, _ = run("analyze", table(60, scale=scale), *outputs)
    scaled, usual = (
        [(p["label"], p["size"], p["impurities"]) for p in found["partitions"]]
        for found in (json.loads(out), plain)
    )
    assert (status, scaled) == (0, usual)
    assert "a (in units of 1e" in (tmp_path / "map.svg").read_text("utf-8")


def test_labels_cannot_break_the_svg_or_turn_our_text(run, table, tmp_path):
    labels = ("a\x01\x1bb", "c\u202ed")
    outputs = ("--svg", tmp_path / "map.svg", "--report", tmp_path / "r.html", "--json", tmp_path / "out")
    out = run("analyze", table(60, labels=labels), *outputs)[1]
    drawn = "".join(ElementTree.parse(tmp_path / "map.svg").getroot().itertext())
    for text in (out, drawn, (tmp_path / "r.html").read_text("utf-8")):
        assert "a\ufffd\ufffdb" in text
        assert not {"\x01", "\x1b", "\u202e"} & set(text)
    assert set(json.loads((tmp_path / "out").read_text())["data"]["classes"]) == set(labels)
