from datetime import date, timedelta

import numpy as np
from PySide6.QtCore import QDate

from ellipsa.gui.dialogs.split import SplitDialog
from ellipsa.project.file import SavedProject, project_text, read_project


def opened_dialog(app):
    dialog = SplitDialog(app.window, app.window.jobs, app.state.project)
    app.wait_until(dialog.ok.isEnabled)
    return dialog


def test_the_open_file_can_be_split_into_runs(app, tour_files):
    app.open(tour_files[0])
    dialog = opened_dialog(app)
    dialog.run.setValue(100)
    app.wait_until(dialog.ok.isEnabled)
    dialog.reference_parts.setValue(5)
    app.state.change(dialog.project)
    analysis = app.settle()
    assert analysis.dataset.table.n_rows == 500
    assert [batch.batch.table.row_numbers[0] for batch in analysis.batches] == [502, 602, 702, 802]


def test_parts_are_listed_before_a_range_of_dates_becomes_the_reference(app, write_table, tmp_path):
    days = ["2024-03-03", *(str(date(2024, 3, 4) + timedelta(row // 30)) for row in range(840))]
    app.open(write_table({"day": days, "x": np.random.default_rng(0).normal(size=841)}))
    dialog = opened_dialog(app)
    assert dialog.each.currentText() == "day"
    dialog.each.setCurrentText("week")
    app.wait_until(dialog.ok.isEnabled)
    assert dialog.listed.columns[1].texts() == ["1", "210", "210", "210", "210"]

    dialog.last_day.setDate(QDate(2024, 4, 1))
    assert not dialog.ok.isEnabled()
    dialog.last_day.setDate(QDate(2024, 3, 24))
    assert dialog.outcome.text().startswith("A reference of 3 weeks, 631 rows. That includes 1 row")
    app.state.change(dialog.project)
    analysis = app.settle()
    assert analysis.dataset.table.name == "table.csv (3 weeks)"
    assert [batch.name for batch in analysis.batches] == ["week of 2024-03-25"]
    assert opened_dialog(app).listed.rowCount() == 29

    saved = tmp_path / "weeks.ellipsa"
    saved.write_text(project_text(SavedProject(dialog.project), saved))
    assert read_project(saved).project == dialog.project
