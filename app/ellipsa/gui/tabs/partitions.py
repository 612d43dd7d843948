"""The Partitions tab: each ellipsoid's class, size, impurities and what sets it apart."""

from functools import cache, partial

import numpy as np
from PySide6.QtCore import QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from ellipsa.analysis.describing.traits import Traits
from ellipsa.analysis.findings.partitions.regions import Region
from ellipsa.analysis.result import Analysis
from ellipsa.data.table import Column
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import column
from ellipsa.gui.widgets.tables import ColumnsModel, TableView, sorted_rows
from ellipsa.scene.selection import region_selection

_TRAITS = 4


class _PartitionsModel(ColumnsModel):
    """Works out what sets a partition apart only when its line is shown: there may be thousands."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._traits = cache(lambda _: "")

    def describe(self, analysis: Analysis) -> None:
        regions, dataset = analysis.regions, analysis.dataset
        traits = cache(partial(Traits, dataset))
        self._traits = cache(lambda index: traits().of(regions[index].rows))
        classes = np.array([region.class_id for region in regions], int)
        columns = {
            Column(analysis.region_noun, "number", np.arange(len(regions)) + 1.0): TERMS["Partition"],
            Column("class", "text", classes, dataset.classes): "The class of its members.",
            Column(
                "rows", "number", np.array([len(r.rows) for r in regions], float)
            ): "How many members it has.",
            Column("impurities", "number", np.array([r.impurities for r in regions], float)): (
                "The rows of other classes inside its ellipsoid."
            ),
            Column("what sets it apart", "text", np.full(len(regions), -1)): (
                "The columns in which its members differ most from the table, with their median."
            ),
        }
        self.meanings = columns
        self.set_columns(list(columns))

    def text(self, row: int, column: int) -> str:
        return self._traits(row) if column == _TRAITS else super().text(row, column)


class PartitionsTab(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._regions: tuple[Region, ...] | None = None
        self.model = _PartitionsModel(self)
        self.view = TableView(self.model, "Partitions")
        self.view.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.view.setTextElideMode(Qt.TextElideMode.ElideRight)  # A cut in the middle would join two traits.
        self._header = self.view.make_sortable()
        self._header.setStretchLastSection(True)
        self.setLayout(column(self.view))
        self._header.sortIndicatorChanged.connect(self._sort)
        self.view.selectionModel().selectionChanged.connect(self._select)
        state.analysis_changed.connect(self.refresh)
        state.selection_changed.connect(self._follow_selection)

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis and analysis.regions is not self._regions:
            self._regions = analysis.regions
            self.model.describe(analysis)
            self.view.fit_columns(self.model, _TRAITS)
            self._sort()

    def _sort(self) -> None:
        key = self.model.columns[max(self._header.sortIndicatorSection(), 0)]
        descending = self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        self.model.set_columns(self.model.columns, sorted_rows(key, np.arange(len(key.values)), descending))
        self._follow_selection()

    def _select(self) -> None:
        lines = self.view.selected_lines()
        if self._state.analysis and len(lines):
            self._state.select_reference_rows(
                region_selection(self._state.analysis, int(self.model.order[lines[0]]))
            )

    def _follow_selection(self) -> None:
        selection = self._state.selection
        lines = np.flatnonzero(self.model.order == (selection.region if selection else None))
        with QSignalBlocker(self.view.selectionModel()):
            if len(lines):
                self.view.selectRow(int(lines[0]))
                self.view.scrollTo(self.model.index(int(lines[0]), 0))
            else:
                self.view.clearSelection()
        self.view.viewport().update()
