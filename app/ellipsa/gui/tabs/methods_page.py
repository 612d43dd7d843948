"""The Evaluation tab's second page: SEP-C, OCClustE and boosting, cross-validated on the same folds."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QRadioButton, QWidget

from ellipsa.analysis.findings.evaluation.methods import Evaluation
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import column, explained, holder, label, row
from ellipsa.gui.widgets.confusion import KEY, ConfusionMatrix
from ellipsa.plots.charts import ErrorCharts
from ellipsa.plots.theme import Theme
from ellipsa.scene.selection import Selection


class MethodsPage(QWidget):
    def __init__(self, state: State, theme: Theme, evaluation: Evaluation, classes: tuple[str, ...]) -> None:
        super().__init__()
        self._state, self._methods = state, evaluation.methods
        self.matrix = ConfusionMatrix(theme, classes)
        self.matrix.chosen.connect(self._select)
        scores = holder(column(self._scores(), *(label(v, "muted") for v in evaluation.comparisons), None))
        upper = row(scores, holder(column(label(KEY, "muted"), self.matrix, None)), spacing=16)
        upper.setStretch(0, 1)
        upper.setStretch(1, 1)
        charts = ErrorCharts(theme, evaluation.concentration)
        charts.setFixedHeight(170)
        heading = label("ERROR AGAINST PARTITION SIZE", "heading", TERMS["Error concentration"])
        notices = (label(notice, "muted") for notice in evaluation.notices())
        self.setLayout(
            column(upper, heading, label(evaluation.concentration.sentence, "muted"), charts, *notices)
        )
        self._show(0)

    def _scores(self) -> QGridLayout:
        grid, right = QGridLayout(), Qt.AlignmentFlag.AlignRight
        grid.setVerticalSpacing(2)
        grid.addWidget(
            label("Accuracy", "muted", "The share of held-out rows classified rightly.", False), 0, 1, right
        )
        grid.addWidget(label("Balanced", "muted", TERMS["Balanced accuracy"], False), 0, 2, right)
        for index, method in enumerate(self._methods):
            choose = explained(QRadioButton(method.name), "Show its confusion matrix.")
            choose.setChecked(index == 0)
            choose.clicked.connect(partial(self._show, index))
            grid.addWidget(choose, index + 1, 0)
            for place, score in enumerate((method.accuracy, method.balanced_accuracy), start=1):
                grid.addWidget(label(f"{score:.1%}", wrap=False), index + 1, place, right)
        return grid

    def _show(self, method: int, *_: object) -> None:
        self._method = self._methods[method]
        self.matrix.fill(self._method.confusion, self._method.confusion.sum(axis=1))

    def _select(self, true: int, predicted: int) -> None:
        name = f"{self.matrix.cell_name(true, predicted)} by {self._method.name}"
        self._state.select_reference_rows(Selection(self._method.cell_rows(true, predicted), name))
