"""A sortable table of columns, which stays quick at millions of rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtWidgets import QHeaderView, QTableView

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.data.table import Column
from ellipsa.wording.legible import legible

from .basics import tip

type Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()
DISPLAY = int(Qt.ItemDataRole.DisplayRole)
TOOLTIP = int(Qt.ItemDataRole.ToolTipRole)
ALIGNMENT = int(Qt.ItemDataRole.TextAlignmentRole)
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

_ROW_HEIGHT = 22
_MEASURED_ROWS = 8
_MEASURED_COLUMNS = 60
_WIDEST = 340
_LONGEST_NUMBER = 10


class ColumnsModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.columns: Sequence[Column] = ()
        self.order: Ints = np.arange(0)
        """The row of the columns that each line shows."""
        self.meanings: Mapping[Column, str] = {}

    def set_columns(self, columns: Sequence[Column], order: Ints | None = None) -> None:
        self.beginResetModel()
        self.columns = columns
        self.order = np.arange(len(columns[0].values) if columns else 0) if order is None else order
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            # The spaces part a left-aligned cell from a right-aligned number before it.
            gap = "" if self.columns[index.column()].kind == "number" else "  "
            return gap + legible(self.text(int(self.order[index.row()]), index.column()))
        if role == ALIGNMENT:
            return self._alignment(index.column())
        if role == TOOLTIP:
            row, column = int(self.order[index.row()]), index.column()
            return tip(self.columns[column].text(row) or self.text(row, column))
        return None

    def text(self, row: int, column: int) -> str:
        shown = self.columns[column]
        text = shown.text(row)
        if shown.kind != "number" or len(text) <= _LONGEST_NUMBER or np.isnan(shown.values[row]):
            return text
        # Such as 0.30000000000000004. The tooltip and the exports have every digit.
        return (
            f"{shown.values[row]:.{max(_LONGEST_NUMBER - 3, text.find('.') + 2)}g}" if "." in text else text
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == TOOLTIP:
            return tip(self.meanings.get(column, column.name))
        if role == DISPLAY:
            return legible(column.name if column.kind == "number" else f" {column.name}")
        return self._alignment(section) if role == ALIGNMENT else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return RIGHT if self.columns[column].kind == "number" else LEFT


def sorted_rows(column: Column, rows: Ints, descending: bool) -> Ints:
    """Blank cells come last either way."""
    keys = column.sort_keys()[rows]
    return rows[np.argsort(-keys if descending else keys, kind="stable")]


class TableView(QTableView):
    def __init__(self, model: QAbstractItemModel, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # Like names differ at their ends.
        self.setModel(model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def make_sortable(self) -> QHeaderView:
        """The owner sorts when the header's indicator changes."""
        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        # Otherwise a press on the header selects the column, cell by cell.
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        return header

    def fit_columns(self, model: ColumnsModel, count: int = _MEASURED_COLUMNS) -> None:
        """From a few rows, since Qt's own fitting asks for thousands of cells."""
        width = self.fontMetrics().horizontalAdvance
        for place, column in enumerate(model.columns[:count]):
            cells = [
                model.text(int(row), place) for row in model.order[:: len(model.order) // _MEASURED_ROWS + 1]
            ]
            widest = max(map(width, [*cells, *column.levels[:20]]), default=0)
            self.setColumnWidth(place, min(max(width(column.name) + 26, widest + 22), _WIDEST))

    def selected_lines(self) -> Ints:
        ranges = self.selectionModel().selection()
        spans = [np.arange(ranges.at(i).top(), ranges.at(i).bottom() + 1) for i in range(ranges.count())]
        return np.concatenate([np.arange(0), *spans])
