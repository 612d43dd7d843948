"""The panels, laid out round the map."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.panels.data import DataPanel
from ellipsa.gui.panels.label_strip import LabelStrip
from ellipsa.gui.panels.map import MapPanel
from ellipsa.gui.panels.settings import SettingsPanel
from ellipsa.gui.panels.side import SidePanel
from ellipsa.gui.tabs.clusters import ClustersTab
from ellipsa.gui.tabs.columns import ColumnsTab
from ellipsa.gui.tabs.evaluation import EvaluationTab
from ellipsa.gui.tabs.partitions import PartitionsTab
from ellipsa.gui.tabs.rows import RowsTab
from ellipsa.gui.tabs.timeline import TimelineTab
from ellipsa.gui.widgets.basics import column, holder, row, tip
from ellipsa.plots.theme import Theme

from .editing import EditStrip
from .preferences import preferences
from .state import State

_CHART_TAB_HEIGHT, _TIMELINE_HEIGHT = 265, 350


class Panels(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self.data, self.settings = DataPanel(state), SettingsPanel(state)
        self.map, self.edits = MapPanel(state, theme), EditStrip(state)
        self.label_strip = LabelStrip(state)
        self.rows, self.partitions = RowsTab(state, theme), PartitionsTab(state)
        self.clusters, self.evaluation = ClustersTab(state, theme), EvaluationTab(state, theme)
        self.timeline = TimelineTab(state, theme)
        self.columns = ColumnsTab(state, theme)
        side = SidePanel(state, theme)
        self.findings, self.batches = side.findings, side.batches

        self.tabs = QTabWidget()
        for tab, name, help in (
            (self.rows, "Rows", "The rows, with what the analysis says of each."),
            (self.columns, "Columns", "Each column's role and importance, and how the classes lie along it."),
            (self.partitions, "Partitions", TERMS["Partition"]),
            (self.clusters, "Clusters", TERMS["Cluster"]),
            (
                self.timeline,
                "Timeline",
                "The batches in order: how much each has changed, where, and at what cost.",
            ),
            (self.evaluation, "Evaluation", "How well the methods classify rows that they have not seen."),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(tab, name), tip(help))
        self.tabs.setCornerWidget(holder(row(self.rows.corner, self.columns.corner)))
        self.tabs.currentChanged.connect(self._fit_corner)
        self._fit_corner()

        left = column(self.data, self.settings, margin=10, spacing=12)
        left.setStretch(0, 1)
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        centre = _splitter(
            "centre",
            down,
            (holder(column(self.label_strip, self.edits, self.map, spacing=0)), 490, 3),
            (self.tabs, 175, 1),
        )
        whole = _splitter("whole", across, (holder(left), 236, 0), (centre, 700, 1), (side, 320, 0))
        self._splitters = (centre, whole)
        self.setLayout(column(whole))
        self._usual_sizes: list[int] = []
        self.tabs.currentChanged.connect(self._make_room)
        for panel in (self.data, self.settings, self.map.toolbar, self.map, self.rows, self.partitions):
            panel.refresh()
        for finding_panel in (self.evaluation, self.findings, self.batches):
            finding_panel.refresh()

    def _fit_corner(self) -> None:
        for tab in (self.rows, self.columns):
            tab.corner.setVisible(tab is self.tabs.currentWidget())

    def _make_room(self) -> None:
        """The tabs with charts need more height than the tables, and give it back afterwards."""
        centre = self._splitters[0]
        above, below = centre.sizes()
        needed = _TIMELINE_HEIGHT if self.tabs.currentWidget() is self.timeline else _CHART_TAB_HEIGHT
        if self.tabs.currentWidget() not in (self.columns, self.clusters, self.evaluation, self.timeline):
            centre.setSizes(self._usual_sizes or [above, below])
            self._usual_sizes = []
        elif below < needed:
            self._usual_sizes = self._usual_sizes or [above, below]
            centre.setSizes([above + below - needed, needed])

    def remember_layout(self) -> None:
        self.tabs.setCurrentWidget(self.rows)
        for splitter in self._splitters:
            preferences().setValue(splitter.objectName(), splitter.saveState())


def _splitter(name: str, orientation: Qt.Orientation, *parts: tuple[QWidget, int, int]) -> QSplitter:
    """Each part is a widget, its first size, and its share of any extra room."""
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    splitter.setObjectName(f"layout/{name}")
    for index, (widget, _, stretch) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, stretch)
    splitter.setSizes([size for _, size, _ in parts])
    stored = preferences().value(splitter.objectName())
    if isinstance(stored, QByteArray):
        splitter.restoreState(stored)
    return splitter
