"""A confusion matrix whose cells can be chosen."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.plots.theme import Theme
from ellipsa.wording.legible import legible

from .appearance import tint
from .basics import explained, tip

KEY = "True class down, predicted across. Click a cell for its rows."
_CELL_HEIGHT = 22
_LONGEST_HEADING = 4
_STRETCHED_CLASSES, _SHOWN_CLASSES = 6, 6


class ConfusionMatrix(QTableWidget):
    """Its first column gives each class's recall."""

    chosen = Signal(int, int)

    def __init__(self, theme: Theme, classes: tuple[str, ...]) -> None:
        super().__init__(len(classes), len(classes) + 1)
        explained(self, KEY, "Confusion matrix")
        self._theme, self._classes = theme, classes
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        names = short = [legible(wording.shortened(name, 16)) for name in classes]
        if len(names) > 2 and max(map(len, names)) > _LONGEST_HEADING:
            short = [f"({place})" for place in range(1, len(names) + 1)]
            names = [f"{number} {name}" for number, name in zip(short, names, strict=True)]
        self.setHorizontalHeaderLabels(["found", *short])
        self.setVerticalHeaderLabels(names)
        across, down = self.horizontalHeader(), self.verticalHeader()
        down.setDefaultSectionSize(_CELL_HEIGHT)
        across.setMinimumSectionSize(36)
        across.setDefaultSectionSize(46)
        if len(classes) <= _STRETCHED_CLASSES:
            across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        across.setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        for header in (across, down):
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setHighlightSections(False)
        scrolls = len(classes) > 2
        self.setFixedHeight(down.sectionSize(0) * min(len(classes), _SHOWN_CLASSES) + 28 + 12 * scrolls)
        self.cellClicked.connect(self._choose)
        self.cellActivated.connect(self._choose)

    def fill(self, confusion: Ints, sizes: Ints) -> None:
        """From counts (k, k), and the rows (k,) of each true class."""
        self.clearContents()
        for true in np.flatnonzero(sizes).tolist():
            name, recall = wording.quoted(self._classes[true]), confusion[true, true] / sizes[true]
            text = f"{recall:.0%}" if 0.005 <= recall < 0.995 else wording.percent(recall)
            text = text.replace("under ", "<").replace("over ", ">")
            self._put(true, 0, text, f"Recall: the share of the {name} rows that are predicted as such.")
            for predicted in np.flatnonzero(confusion[true]).tolist():
                share = confusion[true, predicted] / sizes[true]
                about = f"{wording.percent(share)} of {self.cell_name(true, predicted, 'rows are ')}."
                cell = self._put(true, predicted + 1, f"{confusion[true, predicted]:,}", about)
                ink = self._theme.good if true == predicted else self._theme.alert
                cell.setBackground(tint(self._theme, ink, 0.06 + 0.34 * share))

    def cell_name(self, true: int, predicted: int, verb: str = "") -> str:
        own, said = (wording.quoted(self._classes[class_id]) for class_id in (true, predicted))
        return f"{own} {verb}predicted as {said}"

    def _put(self, line: int, place: int, text: str, about: str) -> QTableWidgetItem:
        cell = QTableWidgetItem(text)
        cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        cell.setToolTip(tip(about))
        self.setItem(line, place, cell)
        return cell

    def _choose(self, line: int, place: int) -> None:
        if place and self.item(line, place):
            self.chosen.emit(line, place - 1)
