"""The Columns tab: each column's role, blanks, importance and classes, and the roles of many at once."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from PySide6.QtCore import QObject, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QLineEdit,
    QMenu,
    QPushButton,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints, sample_rows
from ellipsa.analysis.findings.drivers import DRIVERS, Drivers
from ellipsa.analysis.findings.drivers.bands import bands
from ellipsa.data.dataset import Dataset
from ellipsa.data.options import Role
from ellipsa.data.table import Column
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import column, explained, holder, row
from ellipsa.gui.widgets.tables import ColumnsModel, Index, TableView, sorted_rows
from ellipsa.plots.theme import Theme, colour

_NAME, _ROLE, _BLANKS, _IMPORTANCE, _CHART, _SENTENCE = range(6)
_WIDTHS = (136, 76, 54, 92, 84)
_SHARED_ROLES: tuple[Role, ...] = ("number", "category", "ignored")
_CHARTED_ROWS = 5000
_BARS = 10
_MEANINGS = {
    "column": "Select several with Shift or Ctrl, then set their role.",
    "role": "How the analysis uses it.",
    "blanks": "The share of its cells that are missing.",
    "importance": DRIVERS.about,
    "by class": "The mix of classes from its lowest values to its highest, or level by level. "
    "A wider bar has more rows, and blanks come last.",
    "what it shows": "For the leading columns, how the label differs along them.",
}


class _Model(ColumnsModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.class_counts: Callable[[int], Ints] = lambda _: np.zeros((0, 0), int)

    def describe(self, dataset: Dataset, drivers: Drivers | None) -> None:
        own = dataset.table.columns
        names = [one.name for one in own]
        ranked = {name: d for d in (drivers.drivers if drivers else ()) for name in (d.column, *d.twins)}

        def remark(name: str) -> str:
            if name not in ranked:
                return dataset.reasons[name] if dataset.roles[name] not in _SHARED_ROLES[:2] else ""
            driver = ranked[name]
            if driver.column != name:
                return f"Says nearly the same as {driver.column}."
            return driver.effect.brief if driver.effect else ""

        def texts(name: str, cells: list[str]) -> Column:
            return Column(name, "text", np.arange(len(cells)), tuple(cells))

        columns = [
            texts("column", names),
            texts("role", [dataset.roles[name] for name in names]),
            Column("blanks", "number", np.array([one.missing / len(one.values) for one in own])),
            Column(
                "importance",
                "number",
                np.array([ranked[n].importance if n in ranked else np.nan for n in names]),
            ),
            texts("by class" if len(dataset.classes) > 1 else "values", [""] * len(names)),
            texts("what it shows", list(map(remark, names))),
        ]
        self.meanings = dict(zip(columns, _MEANINGS.values(), strict=True))
        self.class_counts = cache(partial(_class_counts, dataset))
        self.set_columns(columns)

    def text(self, row: int, column: int) -> str:
        if column not in (_BLANKS, _IMPORTANCE):
            return super().text(row, column)
        share = float(self.columns[column].values[row])
        if np.isnan(share) or (column == _BLANKS and not share):
            return ""
        return wording.percent(share).replace("under ", "<") if share else "none"


def _class_counts(dataset: Dataset, place: int) -> Ints:
    """(bands, classes), worked out only when its line is shown: there may be thousands."""
    rows, k = dataset.labelled[sample_rows(len(dataset.labelled), _CHARTED_ROWS)], len(dataset.classes)
    shown = dataset.table.columns[place]
    if dataset.roles[shown.name] == "ignored":
        return np.zeros((0, k), int)
    banded = bands(shown, rows, _BARS, _BARS)
    return np.bincount(banded.codes * k + dataset.y[rows], minlength=len(banded.names) * k).reshape(-1, k)


class _Charts(QStyledItemDelegate):
    def __init__(self, model: _Model, theme: Theme) -> None:
        super().__init__(model)
        self._model, self._theme = model, theme

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        box, place = QRectF(option.rect).adjusted(8, 3, -4, -3), int(self._model.order[index.row()])
        if index.column() == _IMPORTANCE:
            shares = np.nan_to_num(self._model.columns[_IMPORTANCE].values)
            box.setWidth((box.width() - 38) * shares[place] / (shares.max() or 1))
            painter.fillRect(box.adjusted(0, 3, 0, -3), colour(self._theme.accent, 0.65))
            return
        counts, x = self._model.class_counts(place), box.left()
        for band in counts[counts.any(axis=1)]:
            width, y = box.width() * band.sum() / counts.sum(), box.bottom()
            for class_id in np.argsort(counts.sum(axis=0), kind="stable").tolist():
                height = box.height() * band[class_id] / band.sum()
                y -= height
                ink = colour(self._theme.class_colour(class_id))
                painter.fillRect(QRectF(x, y, max(width - 1, width / 2), height), ink)
            x += width


class ColumnsTab(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state = state
        self._shown: object = None
        self.model = _Model(self)
        self.view = TableView(self.model, "Columns")
        self.view.setTextElideMode(Qt.TextElideMode.ElideRight)
        for place in (_IMPORTANCE, _CHART):
            self.view.setItemDelegateForColumn(place, _Charts(self.model, theme))
        self._header = self.view.make_sortable()
        self._header.setStretchLastSection(True)
        self.search = explained(
            QLineEdit(placeholderText="Find a column", clearButtonEnabled=True), name="Find a column"
        )
        self.search.setFixedWidth(130)
        self.role = explained(
            QPushButton("Role ▾", flat=True), "For the selected columns, or else all those found."
        )
        menu = QMenu(self.role)
        for role in _SHARED_ROLES:
            menu.addAction(role.capitalize(), partial(self.set_role, role))
        self.role.setMenu(menu)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.view.addActions(menu.actions())
        self.corner = holder(row(self.role, self.search, margin=2))
        self.setLayout(column(self.view))
        self._header.sortIndicatorChanged.connect(self._list)
        self.search.textChanged.connect(self._list)
        self.view.selectionModel().selectionChanged.connect(self._offer_role)
        state.analysis_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis is None or (shown := (analysis.dataset, analysis.get(DRIVERS))) == self._shown:
            return
        self._shown = shown
        self.model.describe(*shown)
        for place, width in enumerate(_WIDTHS):
            self.view.setColumnWidth(place, width)
        self.view.setColumnHidden(_IMPORTANCE, len(analysis.dataset.classes) < 2)
        self._list()

    def set_role(self, role: Role) -> None:
        lines = self.view.selected_lines()
        if len(lines) or self.search.text().strip():
            places = self.model.order[lines] if len(lines) else self.model.order
            self._state.set_roles([self.model.columns[_NAME].text(place) for place in places], role)

    def _offer_role(self) -> None:
        self.role.setEnabled(bool(len(self.view.selected_lines()) or self.search.text().strip()))

    def _list(self) -> None:
        if not self.model.columns:
            return
        wanted, section = self.search.text().strip().casefold(), self._header.sortIndicatorSection()
        found = np.flatnonzero([wanted in name.casefold() for name in self.model.columns[_NAME].levels])
        descending = section < 0 or self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        key = self.model.columns[_IMPORTANCE if section < 0 else section]
        self.model.set_columns(self.model.columns, sorted_rows(key, found, descending))
        self._offer_role()
