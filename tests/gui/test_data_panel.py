import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from ellipsa.gui.dialogs.model_columns import ModelColumnsDialog
from ellipsa.gui.dialogs.reading import ReadingDialog
from tests.data.formats.writing import awkward_rows, save_sheets


@pytest.fixture
def table(tmp_path):
    def write(**columns):
        pd.DataFrame({"x": X, "z": X[::-1], **columns}).to_csv(tmp_path / "t.csv", index=False)
        return tmp_path / "t.csv"

    return write


X = np.random.default_rng(0).normal(size=60).round(2)
SIGN = np.where(X > 0, "up", "down")


def test_the_strip_offers_the_likeliest_labels_until_one_is_confirmed(app, table, qtbot):
    app.open(table(survived=[0, 1] * 30, **{"class": SIGN}))
    strip = app.panels.label_strip
    assert [(each.text(), each.isChecked()) for each in strip.choices if each.isVisible()] == [
        ("class", True),
        ("survived", False),
    ]
    qtbot.mouseClick(strip.choices[1], Qt.MouseButton.LeftButton)
    assert app.settle().dataset.label == "survived" == app.panels.data.label_choice.value
    assert strip.isVisible() and not strip.choices[0].isChecked()
    qtbot.mouseClick(strip.choices[1], Qt.MouseButton.LeftButton)
    assert not strip.isVisible()


def test_the_model_can_be_chosen_turned_off_and_turned_on_again(app, table, monkeypatch):
    def answer(dialog):
        dialog.prediction.setCurrentText("said")
        dialog.probability.findItems("sure", Qt.MatchFlag.MatchExactly)[0].setCheckState(
            Qt.CheckState.Checked
        )
        return True

    monkeypatch.setattr(ModelColumnsDialog, "exec", answer)
    app.open(table(target=SIGN, said=SIGN, sure=1 / (1 + np.exp(-X))))
    choice = app.panels.data.model_choice
    assert choice.currentText() == "built-in" and not app.panels.label_strip.isVisible()
    choice.setCurrentText("your own…")
    assert app.settle().dataset.model_columns.names == ("said", "sure")
    choice.setCurrentText("built-in")
    dataset = app.settle().dataset
    assert dataset.predicted is None and [column.name for column in dataset.features] == ["x", "z"]
    choice.setCurrentText("yours: said, …")
    assert app.settle().dataset.probabilities.shape == (60, 2)


def test_a_column_is_found_by_part_of_its_name(app, table):
    app.open(table(**{f"Extra {n}": np.roll(X, n) for n in range(1, 12)}, target=SIGN))
    panel = app.panels.data
    panel.finder.setText("extra 1")
    assert panel.finder.isVisible()
    assert [line for line in range(14) if not panel.columns.isRowHidden(line)] == [2, 11, 12]


def test_a_workbook_offers_its_sheets(app, tmp_path):
    rows = awkward_rows()
    app.open(save_sheets(tmp_path / "t.xlsx", {"notes": [["Draft"]], "all": rows, "few": rows[:41]}))
    choice = app.panels.data.sheet_choice
    assert (choice.isVisible(), choice.value) == (True, "all")
    choice.setCurrentText("few")
    assert app.settle().dataset.table.n_rows == 40
    dialog = ReadingDialog(app.window, app.window.jobs, tmp_path / "t.xlsx", app.state.project.options)
    app.settle()
    assert dialog.choices["separator"].isHidden()
    dialog.choices["sheet"].setCurrentText("all")
    app.settle()
    assert dialog.outcome.text().startswith("120 rows and 13 columns. Sheet: all.")


def test_f5_reads_the_chosen_sheet_again(app, tmp_path):
    rows = awkward_rows()
    app.open(save_sheets(tmp_path / "t.ods", {"all": rows, "few": rows[:41]}))
    app.panels.data.sheet_choice.setCurrentText("few")
    app.settle()
    save_sheets(tmp_path / "t.ods", {"all": rows, "few": rows[:51]})
    next(action for action in app.window.findChildren(QAction) if action.shortcut() == "F5").trigger()
    assert app.settle().dataset.table.n_rows == 50
