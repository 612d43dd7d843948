"""The Rows tab: the reference's rows or the chosen batch's, with what the analysis says of each."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QObject, QPoint, Qt
from PySide6.QtWidgets import QAbstractItemView, QApplication, QMenu, QWidget

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Ints
from ellipsa.analysis.row_results import ROW_COLUMNS, ROW_NUMBER, expected_columns
from ellipsa.data.rows.matching import Filter
from ellipsa.data.table import Column, Table
from ellipsa.gui import editing
from ellipsa.gui.dialogs.filter import ask_filter
from ellipsa.gui.state import State
from ellipsa.gui.widgets.appearance import tint
from ellipsa.gui.widgets.basics import button, caption, column, holder, row
from ellipsa.gui.widgets.tables import DISPLAY, ColumnsModel, Index, TableView, sorted_rows
from ellipsa.plots.theme import Theme
from ellipsa.scene.selection import Selection

from .row_finder import RowFinder

_BACKGROUND = int(Qt.ItemDataRole.BackgroundRole)
_REASON_WIDTH = 420


class _RowsModel(ColumnsModel):
    """Paints the selection itself: Qt's own would need a range for each of its scattered rows."""

    def __init__(self, parent: QObject, theme: Theme) -> None:
        super().__init__(parent)
        self.marked: Bools | None = None
        self._mark = tint(theme, theme.accent)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == _BACKGROUND and self.marked is not None and self.marked[self.order[index.row()]]:
            return self._mark
        return super().data(index, role)


class RowsTab(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state = state
        self._table: Table | None = None
        self._only: Ints | None = None
        """The rows that are listed, when a selection made elsewhere has narrowed the list."""
        self._own: Selection | None = None
        self.model = _RowsModel(self, theme)
        self.view = TableView(self.model, "Rows")
        self._header = self.view.make_sortable()
        self.finder = RowFinder(self, state)
        self._show_all = button(
            "Show all", self._widen, "List the other rows beside the selected ones.", True
        )
        self._show_all.hide()
        self.corner = holder(row(self._show_all, self.finder.search, margin=2))
        self.setLayout(column(self.finder.bar, self.view, spacing=0))
        for widget in (self.view, self._header):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(partial(self._pop_up, widget))

        self._header.sortIndicatorChanged.connect(self._list)
        self.view.selectionModel().selectionChanged.connect(self._select)
        for signal in (state.analysis_changed, state.view_changed, state.rows_changed):
            signal.connect(self.refresh)
        state.selection_changed.connect(self._follow_selection)

    def refresh(self) -> None:
        if (on_show := self._state.shown) is None:
            return
        analysis, table, rows = on_show.analysis, on_show.table, on_show.rows
        ready = {c.name: c for c in rows.columns} if rows and rows.table is table else {}
        # Results have their columns from the start, so that nothing moves when they arrive.
        blank = np.broadcast_to(np.nan, table.n_rows)
        results = [
            ready.get(c.name) or Column(c.name, "number", blank)
            for c in expected_columns(analysis, on_show.batch_rows)
        ]
        numbers = Column(ROW_NUMBER.name, "number", table.row_numbers)
        labels = [c for c in table.columns if c.name == analysis.dataset.label]
        columns = [numbers, *labels, *(c for c in results if ROW_COLUMNS[c.name].leading)]
        columns += [c for c in (*table.columns, *results) if c not in columns]
        self.model.meanings = {c: ROW_COLUMNS[c.name].meaning for c in (numbers, *results)}

        self.finder.columns = [numbers, *table.columns]
        if table is self._table:
            self.model.columns = columns
            self.view.viewport().update()
            self._header.viewport().update()
            return
        self._table, self._only, self.model.marked = table, None, None
        self.model.set_columns(columns)
        self._header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.view.fit_columns(self.model)
        for place, shown in enumerate(columns):
            if shown in results and shown.name == "reason":
                self.view.setColumnWidth(place, _REASON_WIDTH)
            elif shown in results and shown.name == "prediction" and labels:
                self.view.setColumnWidth(place, max(self.view.columnWidth(place), self.view.columnWidth(1)))
        self._follow_selection()

    def _select(self) -> None:
        self._own = Selection(np.unique(self.model.order[self.view.selected_lines()]))
        self._state.select(self._own)

    def _follow_selection(self) -> None:
        selection = self._state.selection
        if self._table is None:
            return
        self.model.marked = None
        if selection:
            self.model.marked = np.zeros(self._table.n_rows, bool)
            self.model.marked[selection.rows] = True
        if selection is not self._own or selection is None:
            QItemSelectionModel.reset(self.view.selectionModel())
            if selection or self._only is not None:
                self._only = selection.rows if selection else None
                self._list()
        self.view.viewport().update()
        self._show_all.setVisible(self._only is not None)

    def _widen(self) -> None:
        self._only = None
        self._list()
        self._show_all.setVisible(self._only is not None)

    def _list(self) -> None:
        if self._table is None:
            return
        rows = np.arange(self._table.n_rows) if self._only is None else self._only
        section, jobs = self._header.sortIndicatorSection(), self._state.jobs
        if not 0 <= section < len(self.model.columns):
            jobs.cancel("sort")
            self._show(rows)
            return
        key, descending = (
            self.model.columns[section],
            self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        jobs.start("sort", lambda _: sorted_rows(key, rows, descending), self._show)

    def _show(self, order: Ints) -> None:
        self.model.set_columns(self.model.columns, order)
        self.view.scrollToTop()

    def _pop_up(self, widget: QAbstractItemView, point: QPoint) -> None:
        line = self.view.rowAt(point.y()) if widget is self.view else -1
        menu = self.menu(line, self.view.columnAt(point.x()))
        menu.exec(widget.viewport().mapToGlobal(point))
        menu.deleteLater()

    def menu(self, line: int, place: int) -> QMenu:
        """For a cell, or with a `line` of -1 for a column's heading."""
        menu, state = QMenu(self), self._state
        row = int(self.model.order[line]) if line >= 0 else None
        if row is not None and not (self.model.marked is not None and self.model.marked[row]):
            self.view.selectRow(line)
        if place >= 0:
            shown = self.model.columns[place]
            if row is not None:
                same = Filter.like(shown, row)
                menu.addAction(_entry(f"Select rows where {same}"), partial(self.finder.add, same))
            menu.addAction(
                _entry(f"Filter by {shown.name}") + "…", lambda: self.finder.add(ask_filter(self, shown))
            )
            if row is not None:
                menu.addAction("Copy the cell", partial(QApplication.clipboard().setText, shown.text(row)))
        if state.selection and row is not None:
            rows = wording.count(len(state.selection.rows), "row")
            menu.addSeparator()
            if editing.can_edit(state):
                menu.addAction(f"Focus on {rows}", partial(editing.focus, state))
                menu.addAction(f"Exclude {rows}", partial(editing.exclude, state))
            if editing.can_relabel(state):
                editing.fill_relabel_menu(menu.addMenu(f"Relabel {rows}"), state)
            menu.addAction(f"Export {rows}…", state.selection_export_asked.emit)
        return menu


def _entry(text: str) -> str:
    return caption(wording.shortened(text, 70))
