"""The Evaluation tab: how good the model is and, on request, how the methods compare."""

from PySide6.QtWidgets import QBoxLayout, QWidget

from ellipsa.analysis.findings.accuracy import ACCURACY
from ellipsa.analysis.findings.evaluation import EVALUATION
from ellipsa.analysis.result import Analysis
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Item, button, column, label, row
from ellipsa.gui.widgets.cards import Scrolled
from ellipsa.plots.theme import Theme

from .methods_page import MethodsPage
from .model_page import ModelPage

_ABOUT = "Cross-validates SEP-C, OCClustE and gradient boosting, in five rounds of two halves."
_ALL_THE_ROOM = 1000


class EvaluationTab(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state, self._theme = state, theme
        self._shown: object = None
        self._comparing = False
        self._content = Scrolled()
        self.page: ModelPage | MethodsPage | None = None
        self.setLayout(column(self._content, margin=8))
        state.analysis_changed.connect(self.refresh)

    def compare(self, comparing: bool = True) -> None:
        self._comparing = comparing
        if comparing and self._state.analysis and not self._state.analysis.get(EVALUATION):
            self._state.resume(evaluate=True)
        self.refresh()

    def showEvent(self, event: object) -> None:
        self.refresh()

    def refresh(self) -> None:
        if (analysis := self._state.analysis) is None or not self.isVisible():
            return
        step = EVALUATION if self._comparing else ACCURACY
        waiting = (len(analysis.dataset.classes), self._state.evaluating, analysis.failures.get(step))
        shown = (step, analysis.get(step) or waiting)
        if shown == self._shown:
            return
        self._shown, self.page = shown, None
        if len(analysis.dataset.classes) < 2:
            self._content.fill(label("Choose a label to see how well a model predicts it.", "muted"))
        else:
            self._content.fill(*(self._methods(analysis) if self._comparing else self._model(analysis)))
        content = self._content.widget()
        if isinstance(self.page, ModelPage) and content and isinstance(box := content.layout(), QBoxLayout):
            box.setStretchFactor(self.page, _ALL_THE_ROOM)

    def _model(self, analysis: Analysis) -> list[Item]:
        if not (accuracy := analysis.get(ACCURACY)):
            return [label(analysis.failures.get(ACCURACY, "Judging the model…"), "muted")]
        compare = button("Compare methods", self.compare, _ABOUT, flat=True)
        self.page = ModelPage(self._state, self._theme, accuracy, compare)
        return [self.page]

    def _methods(self, analysis: Analysis) -> list[Item]:
        back = row(button("Back to the model", lambda: self.compare(False), flat=True), None)
        if evaluation := analysis.get(EVALUATION):
            self.page = MethodsPage(self._state, self._theme, evaluation, analysis.dataset.classes)
            return [back, self.page]
        if self._state.evaluating:
            return [back, label("Cross-validating…", "muted")]
        start = button("Cross-validate", self.compare)
        return [back, label(analysis.failures.get(EVALUATION, _ABOUT), "muted"), row(start, None)]
