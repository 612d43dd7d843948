import logging
import sys

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QInputDialog, QLabel, QMessageBox, QWidget

from ellipsa.analysis.findings.disjuncts import DISJUNCTS
from ellipsa.analysis.findings.unusual_rows import UNUSUAL_ROWS
from ellipsa.gui.dialogs import errors
from ellipsa.gui.dialogs.reading import ReadingDialog
from ellipsa.gui.preferences import recent_files
from ellipsa.resources import SAMPLES


def drop(widget, *paths, offered=Qt.DropAction.CopyAction | Qt.DropAction.MoveAction):
    """Drags with Shift held, which proposes a move. Gives the actions that the sender is told of."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    drag = (offered, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    actions = set()
    for event in (
        QDragEnterEvent(QPointF(), *drag),
        QDragMoveEvent(QPointF(), *drag),
        QDropEvent(QPointF(), *drag),
    ):
        QApplication.sendEvent(widget, event)
        if not event.isAccepted():
            break
        actions.add(event.dropAction())
    return actions


@pytest.fixture
def large_file(write_table):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=30_000)
    return write_table({**{f"x{i}": rng.normal(0.3 * y).round(3) for i in range(6)}, "class": y}, "large.csv")


def test_a_dropped_file_is_analysed_drawn_and_remembered(app, tour_files):
    drop(app.window, tour_files[0])
    analysis = app.settle()
    assert app.window.pages.currentWidget() is app.panels
    assert 3 <= len(app.panels.map.figure.box.drawn.outlines) <= len(analysis.regions)
    assert app.panels.rows.model.rowCount() == 900
    assert "900 rows in 3 classes" in app.window.status.overview.whole
    assert recent_files() == [tour_files[0]]


def test_every_drop_is_a_copy(toured, tour_files):
    takers = [toured.window, *(w for w in toured.window.findChildren(QWidget) if w.acceptDrops())]
    assert toured.panels.batches in takers
    assert not any(drop(widget, tour_files[1], offered=Qt.DropAction.MoveAction) for widget in takers)
    assert set().union(*(drop(widget, tour_files[1]) for widget in takers)) == {Qt.DropAction.CopyAction}


def test_dropping_several_files_asks_for_the_reference(app, tour_files, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_, **__: ("apples.csv", True))
    drop(app.window, tour_files[5], tour_files[0])
    analysis = app.settle()
    assert analysis.dataset.table.name == "apples.csv"
    assert [(b.name, b.verdict) for b in analysis.batches] == [("week-5.csv", "shifted")]


def test_a_drop_on_the_batches_adds_to_them_and_can_be_undone(app, tour_files):
    dataset = app.open(tour_files[0]).dataset
    drop(app.panels.batches, *tour_files[1:3])
    assert app.settle().dataset is dataset
    assert len(app.panels.batches.cards) == 2
    app.workspace.commands["Undo"].trigger()
    assert app.settle().batches == ()


@pytest.mark.parametrize("sample", SAMPLES[1:], ids=lambda sample: sample.file)
def test_the_samples_open_with_their_label(app, sample):
    app.window.open_sample(sample)
    analysis = app.settle()
    assert analysis.dataset.label == analysis.dataset.table.columns[-1].name
    assert not analysis.failures


def test_bad_input_names_the_cause_and_keeps_what_is_open(toured, tmp_path):
    dataset = toured.state.analysis.dataset
    (tmp_path / "nothing.csv").touch()
    assert toured.open(tmp_path / "nothing.csv").dataset is dataset
    assert toured.window.banner.isVisible()
    assert "empty" in toured.window.banner.message.text()


def test_an_unfit_label_is_refused_and_the_choice_springs_back(app, tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("who,x,class\n" + "".join(f"P{row},{row % 7}.5,c{row % 2}\n" for row in range(40)))
    app.open(path)
    choice = app.panels.data.label_choice
    choice.setCurrentText("who")
    assert app.settle().dataset.label == "class"
    assert choice.currentText() == "class"
    assert "“who”" in app.window.banner.message.text()


def test_roles_and_the_label_can_be_changed(toured):
    toured.panels.data.set_role("days in store", "ignored")
    assert len(toured.settle().dataset.features) == 4
    toured.panels.data.label_choice.setCurrentIndex(0)
    analysis = toured.settle()
    assert analysis.dataset.label is None
    assert sum(len(region.rows) for region in analysis.regions) == 900
    assert len(analysis[UNUSUAL_ROWS].rows)


def test_the_preview_follows_an_override(toured):
    project = toured.state.project
    dialog = ReadingDialog(toured.window, toured.window.jobs, project.reference[0].path, project.options)
    toured.settle()
    assert "900 rows and 6 columns" in dialog.outcome.text()
    dialog.choices["separator"].setCurrentText("semicolon")
    toured.settle()
    assert dialog.options.separator == ";"
    assert "6 columns" not in dialog.outcome.text()


def test_only_the_last_of_quick_drops_is_shown(app, large_file, tour_files):
    for path in (large_file, tour_files[1], large_file, tour_files[0]):
        app.window.open_files([path])
    assert app.settle().dataset.table.name == "apples.csv"
    assert app.state.scene.analysis.dataset is app.state.analysis.dataset


def test_cancel_keeps_what_is_finished_and_resume_completes_it(app, large_file):
    app.state.opened.connect(app.window.status.cancel.click)
    analysis = app.open(large_file)
    assert analysis.get(DISJUNCTS) is None
    assert "Stopped" in app.panels.findings.sections[DISJUNCTS.heading].findChildren(QLabel)[-1].text()
    app.workspace.commands["Resume and check files"].trigger()
    assert app.settle().get(DISJUNCTS) is not None
    assert app.state.analysis.dataset is analysis.dataset


def test_closing_in_mid_run_ends_the_work(app, large_file):
    app.window.open_files([large_file])
    app.wait_until(lambda: app.state.analysis)
    assert app.window.close()
    assert not app.window.jobs.running()


def test_unsaved_work_is_not_lost_without_asking(toured, answers, tmp_path):
    assert not toured.window.isWindowModified()
    toured.state.change_settings(max_impurities=3)
    toured.settle()
    answers.append(QMessageBox.StandardButton.Cancel)
    assert not toured.window.close()
    toured.workspace.documents.save_to(tmp_path / "work.ellipsa")
    assert not toured.window.isWindowModified()


def test_a_project_reopens_as_it_was_and_reports_a_changed_file(toured, tour_files, tmp_path):
    toured.state.change_settings(max_impurities=4)
    before = toured.settle()
    toured.state.show(mode="membership", hidden=("juice",), batch=3)
    view = toured.state.view
    toured.workspace.documents.save_to(tmp_path / "work.ellipsa")
    toured.open(SAMPLES[1].paths[0])
    tour_files[1].write_bytes(tour_files[2].read_bytes())

    after = toured.open(tmp_path / "work.ellipsa")
    assert toured.state.scene.view == view
    assert [len(r.rows) for r in after.regions] == [len(r.rows) for r in before.regions]
    assert "week-1.csv has changed" in toured.window.banner.message.text()


def test_labels_show_the_users_text_as_text(app, hostile_file):
    app.open(hostile_file)
    app.state.resume(evaluate=True)
    app.settle()
    labels = [label for label in app.window.findChildren(QLabel) if "<" in label.text()]
    assert labels
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    assert "<script>" not in app.window.status.overview.toolTip()


def test_an_unexpected_error_is_logged_and_shown(toured, tmp_path, monkeypatch):
    monkeypatch.setattr(errors, "log_path", lambda: tmp_path / "ellipsa.log")
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(logging.getLogger("ellipsa"), "handlers", [])
    errors.catch_errors(toured.window)
    toured.window.jobs.start("faulty", lambda _: 1 / 0, print)
    toured.settle()
    logging.getLogger("ellipsa").handlers[0].close()
    assert "ZeroDivisionError" in toured.window.findChild(errors.ErrorDialog).details.toPlainText()
    assert "ZeroDivisionError" in (tmp_path / "ellipsa.log").read_text()
    assert QApplication.activeModalWidget() is None
