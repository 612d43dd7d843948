"""The window never saves, exports or shows anything but what the user chose."""

import json
import random
import sys

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from ellipsa.analysis import pipeline
from ellipsa.export.document import analysis_document
from ellipsa.export.files import json_text
from ellipsa.project.file import read_project

ANSWER = QMessageBox.StandardButton


@pytest.fixture
def write(write_table):
    def write(name, n_rows, shift=0):
        rng, y = np.random.default_rng(n_rows), np.arange(n_rows) % 2
        columns = {name: rng.normal(2 * y + shift).round(3) for name in "xzw"}
        return write_table(columns | {"class": np.where(y, "a", "b")}, name)

    return write


@pytest.fixture
def files(app, write):
    """A reference and two batches, each with its own number of rows."""
    files = [write("first.csv", 80), write("a.csv", 30), write("b.csv", 40)]
    app.open(*files)
    return files


def n_rows(path):
    return len(path.read_text("utf-8-sig").splitlines()) - 1


def as_json(analysis):
    return json.loads(json_text(analysis_document(analysis)))


def test_a_change_counts_from_the_moment_it_is_made(app, files, answers, tmp_path):
    app.state.change_settings(max_impurities=7)
    app.panels.batches.remove(0)
    app.panels.batches.remove(1)
    answers.append(ANSWER.Cancel)
    assert not app.window.close()
    app.workspace.documents.save_to(tmp_path / "work.ellipsa")
    app.workspace.exports.json(tmp_path / "results.json")
    analysis, saved = app.settle(), read_project(tmp_path / "work.ellipsa").project
    assert (saved.settings.max_impurities, saved.batches) == (7, ())
    assert json.loads((tmp_path / "results.json").read_bytes()) == as_json(analysis)


def test_a_batchs_rows_are_exported_after_its_scoring_is_cancelled(app, files, tmp_path):
    app.state.show(batch=1)
    app.workspace.cancel()
    app.settle()
    app.workspace.exports.rows(tmp_path / "rows.csv")
    app.settle()
    assert n_rows(tmp_path / "rows.csv") == 40


def test_closing_asks_about_an_export_and_can_wait_for_it(app, files, answers, tmp_path):
    app.workspace.exports.rows(tmp_path / "rows.csv")
    for answer in (ANSWER.Cancel, ANSWER.Save):
        answers.append(answer)
        assert not app.window.close()
    app.wait_until(lambda: not app.window.isVisible())
    assert n_rows(tmp_path / "rows.csv") == 80


def test_an_export_that_fails_keeps_the_closing_window_open(app, files, answers):
    app.workspace.exports.rows(files[1])
    answers.append(ANSWER.Save)
    app.window.close()
    app.settle()
    app.settle()
    assert app.window.banner.isVisible()


def test_an_unexpected_error_in_opening_leaves_no_trace(app, files, monkeypatch):
    errors = []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "excepthook", lambda kind, *_: errors.append(kind))
        patch.setattr(pipeline.SourceReader, "reference", lambda *_: 1 / 0)
        app.open(files[1])
    app.state.change_settings(max_impurities=2)
    assert errors == [ZeroDivisionError]
    assert app.settle().dataset.table.name == "first.csv"
    assert app.panels.isEnabled()


def test_f5_reads_the_files_that_have_changed(app, files, write):
    before = app.state.analysis
    write("a.csv", 30, shift=6)
    app.state.refresh()
    after = app.settle()
    assert [one.batches[0].verdict for one in (before, after)] == ["no shift found", "shifted"]
    assert after.dataset is before.dataset
    write("first.csv", 90)
    app.state.refresh()
    assert app.settle().dataset.table.n_rows == 90


@pytest.mark.parametrize("seed", range(3))
def test_random_actions_end_as_a_fresh_analysis_does(app, files, write, tmp_path, qtbot, seed):
    rng, state, workspace, panel = random.Random(seed), app.state, app.workspace, app.panels.batches
    out = tmp_path / "out"
    out.mkdir()
    (tmp_path / "empty.csv").touch()
    promised = {}

    def on_a_batch(action):
        if state.analysis.batches:
            action(rng.randrange(len(state.analysis.batches)))

    def save():
        workspace.documents.save_to(out / "work.ellipsa")
        assert read_project(out / "work.ellipsa").project == state.project
        assert not app.window.isWindowModified()

    def export():
        path = out / f"{len(list(out.iterdir()))}-{rng.random()}.json"
        promised[path] = state.project
        workspace.exports.json(path)

    def cancel():
        for path in workspace.exports.unfinished:
            del promised[path]
        workspace.cancel()

    actions = [
        lambda: state.change_settings(max_impurities=rng.choice([None, 0, 3])),
        lambda: state.change_settings(n_clusters=rng.choice([1, 2])),
        lambda: app.panels.data.set_role("w", rng.choice(["ignored", "number"])),
        lambda: panel.add([rng.choice(files[1:])]),
        lambda: on_a_batch(panel.remove),
        lambda: on_a_batch(panel.add_to_reference),
        lambda: on_a_batch(lambda index: state.show(batch=index)),
        lambda: app.window.open_files([rng.choice([files[0], tmp_path / "empty.csv"])]),
        state.undo,
        state.refresh,
        save,
        export,
        cancel,
    ]
    for action in rng.sample(actions * 2, 2 * len(actions)):
        action()
        qtbot.wait(rng.choice([0, 0, 5, 40]))
        assert state.working or state.project == state.analysis.project
        assert state.rows is None or state.rows.table is state.shown.table
    app.settle()
    fresh = {}
    for path, project in promised.items():
        if repr(project) not in fresh:
            fresh[repr(project)] = as_json(pipeline.analyse(project))
        assert json.loads(path.read_bytes()) == fresh[repr(project)]

    write(rng.choice(files).name, 50, shift=1)
    state.refresh()
    workspace.exports.rows(out / "rows.csv")
    assert as_json(app.settle()) == as_json(pipeline.analyse(state.project))
    assert state.scene_is_current
    assert n_rows(out / "rows.csv") == state.shown.table.n_rows
