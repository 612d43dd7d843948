"""The Partitions tab: each ellipsoid's class, size, impurities and rule."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from ellipsa.analysis.findings.partitions.rules import PARTITION_RULES
from ellipsa.analysis.result import Analysis
from ellipsa.data.table import Column
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import column
from ellipsa.gui.widgets.tables import ColumnsModel, TableView, sorted_rows
from ellipsa.scene.selection import region_selection

_MEANINGS = {
    "class": "The class of its members.",
    "rows": "How many members it has.",
    "impurities": "The rows of other classes inside its ellipsoid.",
    "covered": "How many of its members meet the rule.",
    "others": "How many other rows meet the rule.",
    "rule": "Conditions that most of its members meet, and no more other rows than members.",
}


def _columns(analysis: Analysis) -> dict[Column, str]:
    """Each with its meaning."""
    regions, rules = analysis.regions, analysis.get(PARTITION_RULES)
    places = range(len(regions))
    fitting = [rules.fitting(index) if rules else None for index in places]
    texts, codes = np.unique([rules.text(index) if rules else "" for index in places], return_inverse=True)
    numbers = {
        "rows": [len(region.rows) for region in regions],
        "impurities": [region.impurities for region in regions],
        "covered": [rule.covered if rule else np.nan for rule in fitting],
        "others": [rule.others_caught if rule else np.nan for rule in fitting],
    }
    columns = [
        Column(
            "class", "text", np.array([region.class_id for region in regions], int), analysis.dataset.classes
        ),
        *(Column(name, "number", np.array(values, float)) for name, values in numbers.items()),
        Column("rule", "text", codes, tuple(texts.tolist())),
    ]
    number = Column(analysis.region_noun, "number", np.arange(len(regions)) + 1.0)
    return {number: TERMS["Partition"], **{column: _MEANINGS[column.name] for column in columns}}


class PartitionsTab(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._described: object = None
        self.model = ColumnsModel(self)
        self.view = TableView(self.model, "Partitions")
        self.view.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.view.setTextElideMode(
            Qt.TextElideMode.ElideRight
        )  # A cut in the middle would join two conditions.
        self._header = self.view.make_sortable()
        self._header.setStretchLastSection(True)
        self.setLayout(column(self.view))
        self._header.sortIndicatorChanged.connect(self._sort)
        self.view.selectionModel().selectionChanged.connect(self._select)
        state.analysis_changed.connect(self.refresh)
        state.selection_changed.connect(self._follow_selection)

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis and (described := (analysis.regions, analysis.get(PARTITION_RULES))) != self._described:
            self._described = described
            self.model.meanings = _columns(analysis)
            self.model.set_columns(list(self.model.meanings))
            self.view.fit_columns(self.model, len(_MEANINGS))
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
