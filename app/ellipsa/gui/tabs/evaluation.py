"""The Evaluation tab: cross-validated scores, a confusion matrix, and error against partition size."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHeaderView, QRadioButton, QTableWidget, QTableWidgetItem, QWidget

from ellipsa import wording
from ellipsa.analysis.findings.evaluation import EVALUATION
from ellipsa.analysis.findings.evaluation.methods import Evaluation
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.appearance import tint
from ellipsa.gui.widgets.basics import button, column, explained, holder, label, row, tip
from ellipsa.gui.widgets.cards import Scrolled
from ellipsa.plots.charts import ErrorCharts
from ellipsa.plots.theme import Theme
from ellipsa.scene.selection import Selection
from ellipsa.wording.legible import legible

_ABOUT = (
    "Compares SEP-C and OCClustE with a standard classifier on rows that they were not fitted on, "
    "in five rounds of two halves."
)
_CELL_HEIGHT = 22
_STRETCHED_CLASSES = 8


class EvaluationTab(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state, self._theme = state, theme
        self._shown: object = None
        self._content = Scrolled()
        self.matrix: QTableWidget | None = None
        self._method = 0
        self.setLayout(column(self._content, margin=8))
        state.analysis_changed.connect(self.refresh)

    def refresh(self) -> None:
        analysis, state = self._state.analysis, self._state
        if analysis is None:
            return
        evaluation = analysis.get(EVALUATION)
        shown = evaluation or (len(analysis.dataset.classes), state.evaluating, analysis.failures)
        if shown == self._shown:
            return
        self._shown, self.matrix = shown, None
        if evaluation:
            self._show(evaluation, analysis.dataset.classes)
        elif len(analysis.dataset.classes) < 2:
            self._content.fill(label("Evaluation needs a label with two or more classes.", "muted"))
        elif state.evaluating:
            self._content.fill(label("Cross-validating…", "muted"))
        else:
            start = button("Cross-validate", partial(state.resume, evaluate=True), _ABOUT)
            self._content.fill(label(analysis.failures.get(EVALUATION, _ABOUT), "muted"), row(start, None))

    def _show(self, evaluation: Evaluation, classes: tuple[str, ...]) -> None:
        self.matrix = self._empty_matrix(classes)
        self.matrix.cellClicked.connect(partial(self._select_cell, evaluation, classes))
        self.matrix.cellActivated.connect(partial(self._select_cell, evaluation, classes))
        key = label("True class down, predicted across. Click a cell for its rows.", "muted")
        scores = holder(
            column(self._scores(evaluation), *(label(v, "muted") for v in evaluation.comparisons), None)
        )
        upper = row(scores, column(key, self.matrix, None), spacing=16)
        upper.setStretch(0, 1)
        upper.setStretch(1, 1)
        charts = ErrorCharts(self._theme, evaluation.concentration)
        charts.setFixedHeight(170)
        heading = label("ERROR AGAINST PARTITION SIZE", "heading", TERMS["Error concentration"])
        notices = (label(notice, "muted") for notice in evaluation.notices())
        self._content.fill(
            upper, heading, label(evaluation.concentration.sentence, "muted"), charts, *notices
        )
        self._fill_matrix(evaluation, 0)

    def _scores(self, evaluation: Evaluation) -> QGridLayout:
        grid, right = QGridLayout(), Qt.AlignmentFlag.AlignRight
        grid.setVerticalSpacing(2)
        grid.addWidget(
            label("Accuracy", "muted", "The share of held-out rows classified rightly.", False), 0, 1, right
        )
        grid.addWidget(label("Balanced", "muted", TERMS["Balanced accuracy"], False), 0, 2, right)
        for index, method in enumerate(evaluation.methods):
            choose = explained(QRadioButton(method.name), "Show its confusion matrix.")
            choose.setChecked(index == 0)
            choose.clicked.connect(partial(self._fill_matrix, evaluation, index))
            grid.addWidget(choose, index + 1, 0)
            for place, score in enumerate((method.accuracy, method.balanced_accuracy), start=1):
                grid.addWidget(label(f"{score:.1%}", wrap=False), index + 1, place, right)
        return grid

    def _empty_matrix(self, classes: tuple[str, ...]) -> QTableWidget:
        matrix = explained(QTableWidget(len(classes), len(classes)), name="Confusion matrix")
        matrix.setTabKeyNavigation(False)
        matrix.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        matrix.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        matrix.setCornerButtonEnabled(False)
        matrix.setHorizontalHeaderLabels(list(map(legible, classes)))
        matrix.setVerticalHeaderLabels(list(map(legible, classes)))
        across, down = matrix.horizontalHeader(), matrix.verticalHeader()
        down.setDefaultSectionSize(_CELL_HEIGHT)
        down.setMaximumWidth(110)
        across.setDefaultSectionSize(44)
        if len(classes) <= _STRETCHED_CLASSES:
            across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for header in (across, down):
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        matrix.setFixedHeight(down.sectionSize(0) * min(len(classes), 12) + 36)
        return matrix

    def _fill_matrix(self, evaluation: Evaluation, method: int, *_: object) -> None:
        if self.matrix is None:
            return
        self._method = method
        self.matrix.clearContents()
        confusion = evaluation.methods[method].confusion
        for true, predicted in zip(*confusion.nonzero(), strict=True):
            cell = QTableWidgetItem(f"{confusion[true, predicted]:,.0f}")
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            share = confusion[true, predicted] / confusion[true].sum()
            ink = self._theme.good if true == predicted else self._theme.alert
            cell.setBackground(tint(self._theme, ink, 0.06 + 0.34 * share))
            cell.setToolTip(tip(f"{wording.percent(share)} of this true class"))
            self.matrix.setItem(true, predicted, cell)

    def _select_cell(
        self, evaluation: Evaluation, classes: tuple[str, ...], true: int, predicted: int
    ) -> None:
        name = f"{wording.quoted(classes[true])} predicted as {wording.quoted(classes[predicted])}"
        self._state.select_reference_rows(
            Selection(evaluation.methods[self._method].cell_rows(true, predicted), name)
        )
