import numpy as np
import pytest
from PySide6.QtCore import Qt

from ellipsa.plots.timeline_chart import Cell


def shown(app):
    tab = app.panels.timeline
    app.panels.tabs.setCurrentWidget(tab)
    app.settle()
    return tab


def click(qtbot, chart, cell):
    point = chart.mapFromScene(chart.lanes.mapToScene(chart.lanes.box_of(cell).center()))
    qtbot.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=point)


def test_a_cell_shows_its_columns_two_distributions(toured, qtbot):
    tab = shown(toured)
    column = tab.chart.lanes.timeline.columns[0]
    assert column in {name for batch in toured.state.analysis.batches for name in batch.columns}
    click(qtbot, tab.chart, Cell(3, 0))
    drawing = tab.distributions.drawing
    assert (toured.state.view.batch, drawing.column, drawing.batch) == (3, column, toured.state.batch.name)
    assert tab.distributions.isVisible()
    assert drawing.shown.shares.sum(axis=1) == pytest.approx(1, abs=0.1)

    toured.settle()
    click(qtbot, tab.chart, Cell(3, 0))
    assert toured.state.view.batch is None
    assert not tab.distributions.isVisible()


def test_the_keyboard_reaches_columns_that_are_out_of_sight(app, write_table, qtbot):
    rng = np.random.default_rng(0)
    reference, batch = ({f"x{n}": rng.normal(size=80).round(2) for n in range(30)} for _ in range(2))
    app.open(write_table(reference), write_table(batch | {"x17": batch["x17"] + 5}, "new.csv"))
    tab = shown(app)
    qtbot.keyClick(tab.chart, Qt.Key.Key_Down)
    assert tab.distributions.drawing.column == "x17"
    for _ in range(40):
        qtbot.keyClick(tab.chart, Qt.Key.Key_Down)
    assert tab.chart.lanes.chosen == Cell(0, len(tab.chart.lanes.timeline.columns) - 1)
    assert tab.chart.bar.value() == tab.chart.bar.maximum() > 0


def test_without_batches_it_says_how_to_get_some(app, tour_files):
    app.open(tour_files[0])
    tab = shown(app)
    assert "Split a file" in tab.message.text()
    assert not tab.chart.isVisible()
