"""The Clusters tab: each validity index against the number of clusters, and what it would choose."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ellipsa import wording
from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Choice, column, label, row, tip
from ellipsa.plots.charts import IndexCharts
from ellipsa.plots.theme import Theme


class ClustersTab(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state, self._theme = state, theme
        self._class = Choice("Class", "Each class has its own clusters.", letters=14)
        self._summary = label(tone="muted")
        self.charts: IndexCharts | None = None
        heading = row(self._class, self._summary, margin=4)
        heading.setStretch(1, 1)
        self._layout = column(heading, spacing=0)
        self.setLayout(self._layout)
        self._class.chosen.connect(self.refresh)
        state.analysis_changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        """Ten plots take a while to make, so they wait until they are looked at."""
        if self.charts is None:
            self.charts = IndexCharts(self._theme, list(INDEXES))
            self.charts.picked.connect(self._use_index)
            self.charts.scene().sigMouseMoved.connect(self._explain)
            self._layout.addWidget(self.charts, 1)
        self.refresh()

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis is None or self.charts is None or not self.isVisible():
            return
        self._class.offer(dict(enumerate(analysis.dataset.classes)), self._class.currentIndex())
        clusters = analysis.get(CLUSTERS)
        self.charts.setEnabled(clusters is not None)
        if clusters is None:
            self.charts.clear_curves()
            self._summary.setText(self._state.why_missing(CLUSTERS, "Finding clusters…"))
            return
        one, settings = clusters.classes[self._class.currentIndex()], analysis.project.settings
        self.charts.show_class(one, None if settings.n_clusters else settings.index)
        self._summary.setText(
            f"{wording.count(one.n_clusters, 'cluster')} in use; automatic picks {one.choices['auto']}. "
            "Each chart scores the numbers of clusters. Click one to follow it."
        )

    def _use_index(self, index: str) -> None:
        self._state.change_settings(index=index, n_clusters=None)

    def _explain(self, point: QPointF) -> None:
        if self.charts:
            name = self.charts.index_at(point)
            self.charts.setToolTip(tip(INDEXES[name].title, INDEXES[name].sentence) if name else "")
