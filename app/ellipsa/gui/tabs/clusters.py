"""The Clusters tab: each segment's size and rule, and behind them the charts of the validity indexes."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from ellipsa import wording
from ellipsa.algorithms.occluste.sweep import AUTO
from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.analysis.findings.clusters.areas import Clusters
from ellipsa.data.table import Column
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Choice, button, column, label, row
from ellipsa.gui.widgets.tables import ColumnsModel, TableView
from ellipsa.plots.charts import IndexCharts
from ellipsa.plots.theme import Theme
from ellipsa.scene.selection import Selection, region_selection

from .index_charts import IndexPage


class ClustersTab(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state = state
        self._clusters: Clusters | None = None
        self._class = Choice("Class", "Each class has its own clusters.", letters=14)
        self._summary = label(tone="muted")
        self.model = ColumnsModel(self)
        self.view = TableView(self.model, "Segments")
        self.view.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.view.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.view.horizontalHeader().setStretchLastSection(True)
        self.indexes = IndexPage(state, theme, self._class)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.view)
        self._pages.addWidget(self.indexes)
        self.turn = button("", self._turn_page, "Ten other ways to choose the number of segments.", flat=True)
        self._automatic = button(
            "Automatic", lambda: state.change_settings(index=AUTO, n_clusters=None), flat=True
        )
        heading = row(self._class, self._summary, self._automatic, self.turn, margin=4)
        heading.setStretch(1, 1)
        self.setLayout(column(heading, self._pages, spacing=0))
        self._class.chosen.connect(self.refresh)
        self.view.selectionModel().selectionChanged.connect(self._select)
        state.analysis_changed.connect(self.refresh)
        state.selection_changed.connect(self._follow_selection)

    @property
    def charts(self) -> IndexCharts:
        return self.indexes.charts

    def refresh(self) -> None:
        if (analysis := self._state.analysis) is None:
            return
        clusters, classes = analysis.get(CLUSTERS), analysis.dataset.classes
        settings, charted = analysis.project.settings, self._pages.currentWidget() is self.indexes
        self._class.offer(dict(enumerate(classes)), self._class.currentIndex())
        self._class.setVisible(charted and len(classes) > 1)
        self._automatic.setVisible(bool(settings.n_clusters) or settings.index != AUTO)
        self.turn.setText("Back to segments" if charted else "Index charts")
        if clusters is not self._clusters:
            self._clusters = clusters
            self.model.meanings = _columns(clusters) if clusters else {}
            self.model.set_columns(list(self.model.meanings))
            self.view.fit_columns(self.model, len(self.model.columns) - 1 if clusters else 0)
            self._follow_selection()
        self.indexes.refresh()
        if clusters is None:
            self._summary.setText(self._state.why_missing(CLUSTERS, "Finding clusters…"))
        elif charted:
            one = clusters.classes[self._class.currentIndex()]
            self._summary.setText(
                f"{wording.count(one.n_clusters, 'cluster')} in use; automatic picks {one.sweep.choice()}. "
                "Click a chart to follow its index."
            )
        else:
            self._summary.setText(_summary(clusters))

    def _turn_page(self) -> None:
        self._pages.setCurrentIndex(1 - self._pages.currentIndex())
        self.refresh()

    def _select(self) -> None:
        if self._state.analysis and self._clusters and len(lines := self.view.selected_lines()):
            segment = self._clusters.segments[lines[0]]
            analysis = self._state.analysis
            # With no classes the map outlines the segments, and can turn to one.
            outlined = [i for i, region in enumerate(analysis.regions) if region.rows is segment.rows]
            named = Selection(segment.rows, f"segment {segment.number}")
            self._state.select_reference_rows(region_selection(analysis, outlined[0]) if outlined else named)

    def _follow_selection(self) -> None:
        selection, segments = self._state.selection, self._clusters.segments if self._clusters else ()
        lines = [
            line for line, segment in enumerate(segments) if selection and selection.rows is segment.rows
        ]
        with QSignalBlocker(self.view.selectionModel()):
            if lines:
                self.view.selectRow(lines[0])
            else:
                self.view.clearSelection()
        self.view.viewport().update()


def _summary(clusters: Clusters) -> str:
    count, several = len(clusters.segments), len(clusters.classes) > 1
    if count == len(clusters.classes):
        return "No class is split into segments." if several else "The rows are not split into segments."
    return f"{count} segments{', each within one class' * several}. Click one to select its rows."


def _columns(clusters: Clusters) -> dict[Column, str]:
    """With what each means."""
    segments, names = clusters.segments, clusters.dataset.classes
    others = "other rows of its class" if len(names) > 1 else "other rows"

    def numbers(name: str, values: list[int]) -> Column:
        return Column(name, "number", np.array(values, float))

    columns = {numbers("segment", [s.number for s in segments]): "Its number on the map and in exports."}
    if len(names) > 1:
        columns[Column("class", "text", np.array([s.class_id for s in segments]), names)] = "Its rows' class."
    rules = Column("rule", "text", np.arange(len(segments)), tuple(s.description for s in segments))
    return columns | {
        numbers("rows", [len(s.rows) for s in segments]): "How many rows it has.",
        numbers("covered", [s.rule.covered for s in segments]): "How many of them meet the rule.",
        numbers("others", [s.rule.others_caught for s in segments]): f"How many {others} meet the rule.",
        rules: f"What tells its rows from the {others}.",
    }
