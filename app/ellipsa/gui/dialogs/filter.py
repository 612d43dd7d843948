"""Asks which values of one column to keep."""

import math

import numpy as np
from PySide6.QtCore import QDate, QLocale, Qt
from PySide6.QtGui import QDoubleValidator
from PySide6.QtWidgets import (
    QCheckBox,
    QDateEdit,
    QDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from ellipsa import wording
from ellipsa.data.rows.matching import Filter
from ellipsa.data.table import Column
from ellipsa.gui.widgets.basics import Item, column, label, ok_cancel
from ellipsa.wording.legible import legible

_LISTED_LEVELS = 300
_DAY = 86_400
_EPOCH = QDate(1970, 1, 1)


def ask_filter(parent: QWidget, filtered: Column) -> Filter | None:
    dialog = FilterDialog(parent, filtered)
    chosen = dialog.chosen() if dialog.exec() else None
    dialog.deleteLater()
    return chosen


class FilterDialog(QDialog):
    def __init__(self, parent: QWidget, filtered: Column) -> None:
        super().__init__(parent)
        self.setWindowTitle("Filter")
        self._column = filtered
        self.levels, self.blank = QListWidget(), QCheckBox("Only blanks")
        self.numbers, self.days = (QLineEdit(), QLineEdit()), (QDateEdit(), QDateEdit())
        content = self._level_list() if filtered.kind == "text" else self._bounds()
        self.setLayout(
            column(label(filtered.name, "strong"), *content, ok_cancel(self), margin=12, spacing=8)
        )

    def chosen(self) -> Filter | None:
        """None if no value was ticked."""
        if self._column.kind == "text":
            items = map(self.levels.item, range(self.levels.count()))
            ticked = (item for item in items if item.checkState() == Qt.CheckState.Checked)
            codes = tuple(item.data(Qt.ItemDataRole.UserRole) for item in ticked)
            return Filter(self._column, codes=codes) if codes else None
        if self.blank.isChecked():
            return Filter(self._column, codes=(-1,))
        if self._column.kind == "date":
            first, last = (_EPOCH.daysTo(edit.date()) for edit in self.days)
            return Filter(self._column, first * _DAY, (last + 1) * _DAY - 0.001)
        ends = zip(self.numbers, (-math.inf, math.inf), strict=True)
        low, high = (float(edit.text()) if edit.hasAcceptableInput() else end for edit, end in ends)
        return Filter(self._column, low, high)

    def _level_list(self) -> list[Item]:
        counts = np.append(self._column.counts, self._column.missing)
        commonest = np.argsort(-counts, kind="stable")[: min(_LISTED_LEVELS, int(np.count_nonzero(counts)))]
        for code in commonest.tolist():
            blank = code == len(self._column.levels)
            name = "(blank)" if blank else legible(wording.shortened(self._column.levels[code], 60))
            item = QListWidgetItem(f"{name} ({counts[code]:,})", self.levels)
            item.setData(Qt.ItemDataRole.UserRole, -1 if blank else code)
            item.setCheckState(Qt.CheckState.Unchecked)
        cut = f"The {_LISTED_LEVELS} commonest values are listed. Search finds the others."
        return [
            self.levels,
            label(cut if np.count_nonzero(counts) > _LISTED_LEVELS else "Tick those to keep.", "muted"),
        ]

    def _bounds(self) -> list[Item]:
        keys = self._column.sort_keys()
        known = keys[np.isfinite(keys)]
        ends = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
        form, locale = QFormLayout(), QLocale.c()
        locale.setNumberOptions(QLocale.NumberOption.RejectGroupSeparator)
        for name, end, number, day in zip(("From", "To"), ends, self.numbers, self.days, strict=True):
            if self._column.kind == "date":
                day.setDisplayFormat("yyyy-MM-dd")
                day.setDate(_EPOCH.addDays(int(end // _DAY)))
                form.addRow(name, day)
            else:
                validator = QDoubleValidator(number)
                validator.setLocale(locale)
                number.setValidator(validator)
                number.setPlaceholderText(f"{end:.10g}")
                form.addRow(name, number)
        return [form, self.blank] if self._column.missing else [form]
