from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel

from ellipsa.analysis.findings.disjuncts import DISJUNCTS
from ellipsa.plots import picking
from ellipsa.project.view import CardId, ColourBy, Plane
from ellipsa.scene.selection import region_selection


def test_the_summary_leads_and_headings_stay_in_sight(toured, qtbot):
    findings = toured.panels.findings
    said = " ".join(label.text() for label in findings.summary.findChildren(QLabel) if label.isVisible())
    assert all(verdict.topic in said for verdict in toured.state.analysis.verdicts[:3])
    cards = findings.cards_list
    bar, section = cards.verticalScrollBar(), findings.sections[DISJUNCTS.heading]
    for position in (bar.maximum(), 0):
        bar.setValue(position)
        places = [one.heading.geometry() for one in cards.on_show]
        assert all(cards.viewport().rect().contains(place) for place in places)
        assert len({place.y() for place in places}) == len(places)
    assert section.heading.text().endswith("SMALL DISJUNCTS (1)")
    findings.summary.heading.click()
    assert not any(label.isVisible() for label in findings.summary.findChildren(QLabel))
    assert toured.window.width() == 1280


def test_escape_returns_from_a_finding_to_the_users_view(toured):
    state = toured.state
    state.show(plane=Plane("principal"))
    toured.settle()
    state.note_zoom((0.0, 1.0, 0.0, 1.0))
    own = state.view
    state.select_card(CardId("disjuncts", 0))
    state.select_reference_rows(region_selection(toured.settle(), 0))
    toured.settle()
    assert state.scene.view.plane == Plane("region", region=0)
    toured.workspace.commands["Clear selection"].trigger()
    toured.settle()
    assert (state.view, state.selection, toured.panels.map.figure.box.frame) == (own, None, own.zoom)


def test_the_map_turns_and_comes_to_rest(toured):
    panel, turned = toured.panels.map, []
    panel.turning.valueChanged.connect(lambda _: turned.append(panel.figure.box.turn is not None))
    toured.state.show(plane=Plane("principal"))
    toured.wait_until(lambda: turned and panel.figure.box.turn is None)
    assert panel.figure.box.drawn.view.plane == Plane("principal")


def test_a_click_on_a_colour_in_the_legend_selects_its_rows(toured):
    toolbar = toured.panels.map.toolbar
    toolbar.colour.setCurrentText("Errors")
    toured.settle()
    assert toured.state.scene.view.colour == ColourBy("errors")
    toured.panels.map.figure.legend.colour_clicked.emit(1)
    assert len(toured.state.selection.rows) == toured.state.scene.colours.counts[1] > 0


def test_an_outlines_name_can_be_clicked(toured):
    canvas = toured.panels.map.figure.box.canvas()
    points = (QPointF(x, y) for x in range(0, 700, 40) for y in range(0, 400, 12))
    named = {picking.region_named_at(canvas, point) for point in points}
    assert named == {None, *(outline.region for outline in canvas.scene.outlines)}


def test_cancel_leaves_the_neighbours_view(toured):
    toured.state.show(plane=Plane("neighbours"))
    toured.workspace.cancel()
    toured.settle()
    assert toured.state.view.plane == toured.state.scene.view.plane == Plane()


def test_a_table_with_no_label_is_not_told_of_classes(toured, qtbot):
    toured.panels.data.label_choice.setCurrentIndex(0)
    toured.settle()
    toolbar = toured.panels.map.toolbar
    qtbot.mouseClick(toolbar.modes["membership"], Qt.MouseButton.LeftButton)
    toured.settle()
    scene = toured.state.scene
    texts = [scene.title, scene.caption, *scene.colours.names, *(name.title for name in scene.names)]
    for choice in (toolbar.plane, toolbar.colour, toolbar.subject):
        texts += map(choice.itemText, range(choice.count()))
    assert not [text for text in texts if "class" in text.lower() or "all rows" in text]
