"""Each validity index against the number of clusters, and what it would choose."""

from functools import cached_property

from PySide6.QtCore import QPointF
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Choice, column, tip
from ellipsa.plots.charts import IndexCharts
from ellipsa.plots.theme import Theme


class IndexPage(QWidget):
    def __init__(self, state: State, theme: Theme, class_choice: Choice) -> None:
        super().__init__()
        self._state, self._theme, self._class = state, theme, class_choice
        self._layout = column()
        self.setLayout(self._layout)

    @cached_property
    def charts(self) -> IndexCharts:
        """Ten plots take a while to make, so they wait until they are looked at."""
        charts = IndexCharts(self._theme, list(INDEXES))
        charts.picked.connect(self._use_index)
        charts.scene().sigMouseMoved.connect(self._explain)
        self._layout.addWidget(charts, 1)
        return charts

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis is None or not self.isVisible():
            return
        clusters, settings = analysis.get(CLUSTERS), analysis.project.settings
        self.charts.setEnabled(clusters is not None)
        if clusters is None:
            self.charts.clear_curves()
        else:
            one = clusters.classes[self._class.currentIndex()]
            self.charts.show_class(one, None if settings.n_clusters else settings.index)

    def _use_index(self, index: str) -> None:
        self._state.change_settings(index=index, n_clusters=None)

    def _explain(self, point: QPointF) -> None:
        name = self.charts.index_at(point)
        self.charts.setToolTip(tip(INDEXES[name].title, INDEXES[name].sentence) if name else "")
