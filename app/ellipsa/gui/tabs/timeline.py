"""The Timeline tab: batches across, and the two distributions behind a chosen cell."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from ellipsa import wording
from ellipsa.analysis.findings.batches import BATCHES
from ellipsa.analysis.findings.batches.distributions import distributions
from ellipsa.analysis.findings.batches.timeline import Timeline
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import label, row, tip
from ellipsa.plots.distribution_chart import DistributionChart
from ellipsa.plots.theme import Theme
from ellipsa.plots.timeline_chart import Cell, TimelineChart
from ellipsa.project.view import Plane

_DISTRIBUTIONS_WIDTH = 200
_NO_BATCHES = (
    "Drop later files on Batches, or choose Analysis > Split a file into batches, to see them in order."
)
_STEPS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class TimelineTab(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state = state
        self._column: str | None = None
        self.chart = _PickedChart(theme)
        self.distributions = DistributionChart(theme)
        self.distributions.setFixedWidth(_DISTRIBUTIONS_WIDTH)
        self.message = label(tone="muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(row(self.message, self.chart, self.chart.bar, self.distributions, spacing=0))
        self.chart.picked.connect(self._pick)
        state.analysis_changed.connect(self.refresh)
        state.view_changed.connect(self._follow_view)
        self.refresh()

    def refresh(self) -> None:
        analysis = self._state.analysis
        checked = analysis.get(BATCHES) if analysis else None
        timeline = checked.timeline if checked else Timeline(())
        if analysis and analysis.batches is None:
            self.message.setText(self._state.why_missing(BATCHES, "Checking batches…"))
        else:
            self.message.setText("No batch could be tested." if timeline.batches else _NO_BATCHES)
        self.message.setVisible(not timeline.columns)
        self.chart.setVisible(bool(timeline.columns))
        if timeline is not self.chart.lanes.timeline:
            self.chart.show_timeline(timeline)
            self._follow_view()

    def _pick(self, cell: Cell | None) -> None:
        columns, plane = self.chart.lanes.timeline.columns, self._state.view.plane
        self._column = None if cell is None or cell.column is None else columns[cell.column]
        self._state.show(batch=cell and cell.batch, plane=Plane() if plane.card else plane)
        self._follow_view()

    def _follow_view(self) -> None:
        timeline, place, name = self.chart.lanes.timeline, self._state.view.batch, self._column
        if place is None or place >= len(timeline.batches):
            self.chart.choose(None)
            self.distributions.hide()
            return
        self.chart.choose(Cell(place, timeline.columns.index(name) if name in timeline.columns else None))
        finding, analysis = timeline.batches[place].finding, self._state.analysis
        reference = analysis.dataset.table.by_name.get(name or "") if analysis else None
        later = finding.batch.table.by_name.get(name or "") if finding.batch else None
        self.distributions.setVisible(bool(reference and later))
        if reference and later:
            self.distributions.show_column(reference.name, finding.name, distributions(later, reference))


class _PickedChart(TimelineChart):
    """A cell is chosen by mouse or by arrow keys, and `bar` scrolls the columns."""

    picked = Signal(object)

    def __init__(self, theme: Theme) -> None:
        self.bar = QScrollBar()
        super().__init__(theme)
        self.setAccessibleName("Timeline. The arrow keys move among batches and columns.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.bar.valueChanged.connect(self._scroll)
        self.lanes.geometryChanged.connect(self._fit_bar)

    def show_timeline(self, timeline: Timeline) -> None:
        self.lanes.timeline = timeline
        self.bar.setValue(0)
        self._fit_bar()
        self.lanes.update()

    def choose(self, cell: Cell | None) -> None:
        self.lanes.chosen = cell
        if cell and cell.column is not None:
            self.bar.setValue(
                min(max(self.bar.value(), cell.column + 1 - self.lanes.columns_in_sight), cell.column)
            )
        self.lanes.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_under(event.position())
        self.picked.emit(None if cell == self.lanes.chosen else cell)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell, timeline = self._cell_under(event.position()), self.lanes.timeline
        self.setCursor(Qt.CursorShape.PointingHandCursor if cell else Qt.CursorShape.ArrowCursor)
        self.setToolTip(tip(*_about(timeline, cell)) if cell else "")

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.bar.event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        timeline, chosen = self.lanes.timeline, self.lanes.chosen
        if (step := _STEPS.get(Qt.Key(event.key()))) is None:
            event.ignore()
        elif chosen is None:
            self.picked.emit(Cell(0, 0))
        else:
            batch = min(max(chosen.batch + step[0], 0), len(timeline.batches) - 1)
            column = min(
                (-1 if chosen.column is None else chosen.column) + step[1], len(timeline.columns) - 1
            )
            self.picked.emit(Cell(batch, column if column >= 0 else None))

    def _cell_under(self, position: QPointF) -> Cell | None:
        return self.lanes.cell_at(self.lanes.mapFromScene(self.mapToScene(position.toPoint())))

    def _fit_bar(self) -> None:
        in_sight = self.lanes.columns_in_sight
        self.bar.setRange(0, max(0, len(self.lanes.timeline.columns) - in_sight))
        self.bar.setPageStep(in_sight)
        self.bar.setHidden(not self.bar.maximum() or not self.bar.parent())

    def _scroll(self, first: int) -> None:
        self.lanes.first_column = first
        self.lanes.update()


def _about(timeline: Timeline, cell: Cell) -> list[str]:
    one = timeline.batches[cell.batch]
    if cell.column is None or not one.finding.column_sizes:
        return [one.title, *one.lines]
    name = timeline.columns[cell.column]
    size = wording.number(round(one.finding.column_sizes.get(name, 0), 2), 2)
    return [
        one.title,
        f"{name}: a change of {size} standard deviations.",
        "Click to compare the distributions.",
    ]
