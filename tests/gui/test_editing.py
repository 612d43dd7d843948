import csv
import json

import numpy as np
import pytest
from PySide6.QtCore import Qt

from ellipsa.analysis.cards import Action, IgnoreColumn
from ellipsa.cli.main import main
from ellipsa.gui import editing
from ellipsa.gui.dialogs.filter import FilterDialog
from ellipsa.scene.selection import Selection
from tests.data.formats.writing import save_sheets


@pytest.fixture
def orders(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "orders.csv"
    lines = [
        f"A{i:03};{['Köln', 'Bonn', 'Ulm'][i % 3]};{3 * (i % 2) + rng.normal():.2f};{i % 2}".replace(".", ",")
        for i in range(90)
    ]
    path.write_text("\n".join(["order;city;weight;class", *lines]) + "\n", "utf-8")
    return path


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=";"))


def choose(menu, text):
    next(action for action in menu.actions() if action.text().startswith(text)).trigger()


def edit(app):
    """Excludes the first three rows, then gives the next two the class 1."""
    app.state.select(Selection(np.arange(3)))
    editing.exclude(app.state)
    app.settle()
    app.state.select(Selection(np.arange(2)))
    choose(app.panels.rows.menu(0, 0).actions()[-2].menu(), "As “1”")
    return app.settle()


def test_undo_never_puts_one_sheets_edits_on_another(app, tmp_path):
    rows = [["weight", "class"], *([i**1.5, i % 2] for i in range(40))]
    app.open(save_sheets(tmp_path / "t.xlsx", {"all": rows, "few": rows[:31]}))
    edit(app)
    app.panels.data.sheet_choice.setCurrentText("few")
    assert app.settle().dataset.table.n_rows == 30
    app.state.undo()
    table = app.settle().dataset.table
    assert (table.reading.sheet, table.n_rows) == ("all", 37)


def test_edits_run_the_analysis_again_and_can_be_undone(app, orders):
    typed = orders.read_bytes()
    app.open(orders)
    dataset = edit(app).dataset
    assert (dataset.table.row_numbers[0], dataset.y[:4].tolist()) == (5, [1, 1, 1, 0])
    assert app.panels.edits.text.text() == "Edited: 3 rows excluded; 1 row relabelled “1”"
    app.state.select(Selection(np.arange(40)))
    editing.focus(app.state)
    assert app.settle().dataset.table.row_numbers.tolist() == list(range(5, 45))
    for _ in range(3):
        app.workspace.commands["Undo"].trigger()
    assert app.settle().dataset.y.tolist() == [0, 1] * 45
    assert app.panels.edits.isHidden()
    assert orders.read_bytes() == typed


def test_ignoring_a_column_from_a_card_can_be_undone(app, orders):
    app.open(orders)
    app.state.act(Action("Ignore", IgnoreColumn("city")))
    assert app.settle().dataset.roles["city"] == "ignored"
    app.workspace.commands["Undo"].trigger()
    assert app.settle().dataset.roles["city"] == "category"


def test_the_cleaned_table_is_as_typed_but_for_the_edits_here_and_on_the_command_line(app, orders, tmp_path):
    app.open(orders)
    edit(app)
    app.workspace.exports.cleaned(tmp_path / "window.csv")
    app.workspace.documents.save_to(tmp_path / "work.ellipsa")
    app.settle()
    header, *expected = cells(orders)
    expected[4][3] = "1"
    assert cells(tmp_path / "window.csv") == [header, *expected[3:]]
    outputs = ["--cleaned", str(tmp_path / "command.csv"), "--json", str(tmp_path / "found.json")]
    assert main(["analyze", str(tmp_path / "work.ellipsa"), "--only", "data", *outputs]) == 0
    assert (tmp_path / "command.csv").read_bytes() == (tmp_path / "window.csv").read_bytes()
    assert json.loads((tmp_path / "found.json").read_text())["data"]["rows"] == 87


def test_edits_are_refused_once_the_file_has_changed(app, orders, tmp_path, capsys):
    app.open(orders)
    edit(app)
    app.workspace.documents.save_to(tmp_path / "work.ellipsa")
    orders.write_text(orders.read_text("utf-8").replace("A000", "Z000"), "utf-8")
    assert main(["analyze", str(tmp_path / "work.ellipsa")]) == 2
    assert "orders.csv has changed since its rows were edited" in capsys.readouterr().err


def test_an_edit_that_leaves_nothing_is_refused_and_forgotten(app, orders):
    app.open(orders)
    app.state.select(Selection(np.arange(90)))
    editing.exclude(app.state)
    assert app.settle().dataset.table.n_rows == 90
    assert "too few" in app.window.banner.message.text()
    assert not app.state.project.edits


def test_search_and_filters_select_rows_together(app, orders, qtbot):
    table = app.open(orders).dataset.table
    finder = app.panels.rows.finder
    qtbot.keyClicks(finder.search, "BONN")
    qtbot.keyClick(finder.search, Qt.Key.Key_Return)
    app.settle()
    assert app.state.selection.rows.tolist() == list(range(1, 90, 3))
    dialog = FilterDialog(app.window, table.column("weight"))
    dialog.numbers[0].setText("1.5")
    finder.add(dialog.chosen())
    app.settle()
    expected = [i for i in range(1, 90, 3) if table.column("weight").values[i] >= 1.5]
    assert app.state.selection.rows.tolist() == expected
    assert finder.note.text() == f"{len(expected)} rows where weight ≥ 1.5 and a cell holds “BONN”"
    app.state.select(None)
    assert (finder.search.text(), finder.bar.isHidden()) == ("", True)
    choose(
        app.panels.rows.menu(2, [c.name for c in app.panels.rows.model.columns].index("city")), "Select rows"
    )
    app.settle()
    assert app.state.selection.rows.tolist() == list(range(2, 90, 3))
