import csv

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.analysis.findings.disjuncts import DISJUNCTS
from ellipsa.analysis.findings.partitions import PARTITIONS
from ellipsa.export.picture import PictureSize
from ellipsa.gui.panels.hover import hover_lines
from ellipsa.plots.theme import DARK
from ellipsa.project.view import CardId, Plane

FIRST_DISJUNCT = CardId("disjuncts", 0)
LEFT = Qt.MouseButton.LeftButton


def on_screen(app, xy):
    figure = app.panels.map.figure
    return figure.mapFromScene(figure.box.mapViewToScene(QPointF(*xy)))


def listed(app, name):
    model = app.panels.rows.model
    place = [column.name for column in model.columns].index(name)
    return [model.data(model.index(line, place)).strip() for line in range(model.rowCount())]


def test_the_slider_partitions_afresh_without_reading_again(toured):
    before, slider = toured.state.analysis, toured.panels.settings.slider
    slider.setSliderDown(True)
    for position in (5, 3, 0):
        slider.setValue(position)
    toured.wait_until(lambda: toured.state.scene.analysis[PARTITIONS].max_impurities == 0)
    slider.setSliderDown(False)
    after = toured.settle()
    assert (after.dataset, after[CLUSTERS]) == (before.dataset, before[CLUSTERS])
    assert len(after.regions) > len(before.regions)
    assert not toured.panels.settings.automatic.isChecked()


def test_a_click_on_a_point_selects_its_row(toured, qtbot):
    xy = toured.state.scene.projection.xy
    row = int(xy[:, 0].argmin())
    qtbot.mouseClick(toured.panels.map.figure.viewport(), LEFT, pos=on_screen(toured, xy[row]))
    assert toured.state.selection.rows.tolist() == [row]
    assert listed(toured, "row") == [str(row + 2)]


def test_a_click_on_an_outline_selects_its_partition_in_the_table(toured, qtbot):
    scene = toured.state.scene
    outline = scene.outlines[-1]
    for place in outline.shape.loops[0]:
        qtbot.mouseClick(toured.panels.map.figure.viewport(), LEFT, pos=on_screen(toured, place))
        if toured.state.selection and toured.state.selection.region == outline.region:
            break
    assert toured.panels.partitions.view.selected_lines().tolist() == [outline.region]
    assert set(listed(toured, "partition")) == {str(outline.region + 1)}


def test_the_lasso_selects_the_shown_rows_inside_it(toured, qtbot):
    toured.state.show(plane=Plane("columns", ("weight (g)", "sugar (%)")), hidden=("juice",))
    dataset, viewport = toured.settle().dataset, toured.panels.map.figure.viewport()
    toured.panels.map.toolbar.lasso.click()
    corners = [
        on_screen(toured, xy) for xy in [(120.5, 10.05), (170.5, 10.05), (170.5, 13.05), (120.5, 13.05)]
    ]
    qtbot.mousePress(viewport, LEFT, pos=corners[0])
    for corner in corners[1:]:
        qtbot.wait(20)  # pyqtgraph drops moves that follow each other too closely.
        qtbot.mouseMove(viewport, corner)
    qtbot.mouseRelease(viewport, LEFT, pos=corners[-1])
    weight, sugar = toured.state.scene.projection.xy.T
    inside = (
        (abs(weight - 145.5) < 25)
        & (abs(sugar - 11.55) < 1.5)
        & (dataset.y != dataset.classes.index("juice"))
    )
    assert len(np.setxor1d(toured.state.selection.rows, np.flatnonzero(inside))) <= 0.05 * inside.sum()


def test_the_table_sorts_and_sets_the_selection(toured):
    rows = toured.panels.rows
    weight = [column.name for column in rows.model.columns].index("weight (g)")
    rows.view.horizontalHeader().setSortIndicator(weight, Qt.SortOrder.DescendingOrder)
    weights = toured.settle().dataset.table.column("weight (g)").values
    assert list(map(float, listed(toured, "weight (g)"))) == sorted(weights, reverse=True)
    rows.view.selectRow(0)
    assert toured.panels.map.figure.box.selection.rows.tolist() == [weights.argmax()]
    assert rows.model.rowCount() == 900


def test_a_disjunct_card_selects_its_rows_and_turns_the_map(toured, qtbot):
    qtbot.keyClick(toured.panels.findings.cards[FIRST_DISJUNCT], Qt.Key.Key_Return)
    finding = toured.settle()[DISJUNCTS].found[0]
    assert toured.state.scene.view.plane.card == FIRST_DISJUNCT
    assert toured.panels.map.figure.box.selection.rows is finding.rows
    assert listed(toured, "disjunct") == ["1"] * len(finding.rows)


def test_a_batch_is_laid_over_the_map_and_listed_with_predictions(toured, qtbot):
    qtbot.mouseClick(toured.panels.batches.cards[4], LEFT)
    toured.settle()
    overlay = toured.state.scene.batch
    assert len(overlay.xy) == 150
    assert len(overlay.unusual) > 10
    assert overlay.expanded
    assert set(listed(toured, "prediction")) == {"table", "juice", "compost"}
    assert all(listed(toured, "reason"))


def test_a_batch_can_become_or_join_the_reference_and_be_undone(toured):
    toured.panels.batches.add_to_reference(0)
    assert (toured.settle().dataset.table.n_rows, len(toured.state.analysis.batches)) == (1050, 4)
    toured.panels.batches.use_as_reference(3)
    assert toured.settle().dataset.table.name == "week-5.csv"
    toured.state.undo()
    toured.state.undo()
    assert (toured.settle().dataset.table.n_rows, len(toured.state.analysis.batches)) == (900, 5)


def test_another_index_refits_on_the_same_sweep(toured):
    sweep = toured.state.analysis[CLUSTERS].classes[0].sweep
    toured.panels.tabs.setCurrentWidget(toured.panels.clusters)
    toured.panels.clusters.charts.picked.emit("XBI")
    one = toured.settle()[CLUSTERS].classes[0]
    assert one.sweep is sweep
    assert one.n_clusters == one.choices["XBI"]
    assert toured.panels.settings.clusters.currentText() == "by XBI"


def test_hovering_over_the_membership_map_gives_the_memberships(toured):
    toured.panels.map.toolbar.modes["membership"].click()
    dataset = toured.settle().dataset
    canvas = toured.panels.map.figure.box.canvas()
    juice = np.median(canvas.scene.projection.xy[dataset.y == dataset.classes.index("juice")], axis=0)
    lines = hover_lines(canvas, QPointF(*canvas.viewport.pixels(juice)), toured.state.rows)
    name, membership = lines[lines.index("Membership here") + 1].split(": ")
    assert name == "juice"
    assert 0.5 < float(membership) <= 1
    assert hover_lines(canvas, QPointF(canvas.viewport.width - 1, 1), None) == ["Nothing belongs here."]


def test_keys_zoom_and_a_new_theme_keeps_the_view(toured, qtbot):
    figure = toured.panels.map.figure
    home = figure.box.frame
    qtbot.keyClick(figure, Qt.Key.Key_Plus)
    zoomed = figure.box.frame
    assert home[0] < zoomed[0] < zoomed[1] < home[1]
    toured.window.set_appearance("Dark")
    assert toured.panels.map.figure.theme is DARK
    assert np.allclose(toured.panels.map.figure.box.frame, zoomed)


def test_the_window_exports_each_kind(toured, tmp_path):
    exports = toured.workspace.exports
    toured.state.select_card(FIRST_DISJUNCT)
    toured.settle()
    exports.picture(tmp_path / "map.png", PictureSize(500, 400, 288))
    exports.picture(tmp_path / "map.svg", PictureSize(), svg=True)
    exports.report(tmp_path / "report.html")
    exports.report(tmp_path / "report.pdf", as_pdf=True)
    exports.rows(tmp_path / "rows.csv", selected=True)
    exports.copy_picture()
    analysis = toured.settle()
    assert QImage(tmp_path / "map.png").size().toTuple() == (1500, 1200)
    assert "<svg" in (tmp_path / "map.svg").read_text("utf-8")
    assert analysis[DISJUNCTS].found[0].headline in (tmp_path / "report.html").read_text("utf-8")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig") as file:
        assert [int(line["ellipsa_row"]) for line in csv.DictReader(file)] == sorted(
            analysis[DISJUNCTS].found[0].rows + 2
        )
    assert QApplication.clipboard().image().width() == 2 * toured.panels.map.figure.width()
    QApplication.clipboard().clear()


def test_an_export_never_overwrites_an_input(toured, tour_files):
    before = tour_files[2].read_bytes()
    toured.workspace.exports.rows(tour_files[2])
    toured.settle()
    assert tour_files[2].read_bytes() == before
    assert "input" in toured.window.banner.message.text()


def test_undoing_a_batch_keeps_a_later_change_of_role(app, tour_files):
    app.open(tour_files[0])
    app.panels.batches.add(tour_files[1:2])
    app.settle()
    app.panels.data.set_role("sugar (%)", "ignored")
    app.settle()
    app.state.undo()
    assert (app.settle().batches, app.state.analysis.dataset.roles["sugar (%)"]) == ((), "ignored")
