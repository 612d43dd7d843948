"""The Evaluation tab's first page: the model's confusion matrix, its curves, and a threshold to try."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QSizePolicy, QSlider, QStackedWidget, QWidget

from ellipsa import wording
from ellipsa.analysis.findings.accuracy import Accuracy
from ellipsa.analysis.findings.model.curves import Curves
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Choice, Item, button, column, explained, holder, label, row
from ellipsa.gui.widgets.confusion import ConfusionMatrix
from ellipsa.plots.model_charts import CURVES, CurveCharts, ResidualChart
from ellipsa.plots.theme import Theme
from ellipsa.scene.selection import Selection

_CHART_HEIGHT = 140
_STEPS = 1000
_STEEPNESS = 14
"""The slider spans this many log odds, so that a rare class's small chances get room."""


class ModelPage(QWidget):
    def __init__(self, state: State, theme: Theme, accuracy: Accuracy, corner: Item) -> None:
        super().__init__()
        self._state, self._theme, self._accuracy, self._model = state, theme, accuracy, accuracy.model
        self.threshold: float | None = None
        """None while the matrix shows the model's own predictions."""
        self.matrix = ConfusionMatrix(theme, self._model.dataset.classes)
        self.matrix.chosen.connect(self._select)
        self.chart: CurveCharts | None = None
        self._frame = QStackedWidget()
        self._frame.setMinimumHeight(_CHART_HEIGHT)
        self._frame.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.curve, self.of_class = (
            Choice("Curve", letters=7),
            Choice("Class", "The class to judge against the rest.", 4),
        )
        self.slider = explained(QSlider(Qt.Orientation.Horizontal), name="Threshold")
        self.outcome, self._reset = (
            label(),
            button("Reset", self._show_own, "Back to its own predictions.", flat=True),
        )
        adjustable = len(self._model.dataset.classes) == 2 and accuracy.curves
        left = column(
            label("True down, predicted across", "muted"),
            self.matrix,
            *(self._threshold_controls() if adjustable else ()),
            None,
            spacing=3,
        )
        body = row(holder(left), holder(self._charts(corner)), spacing=14)
        body.setStretch(0, 4 if len(self._model.dataset.classes) == 2 else 5)
        body.setStretch(1, 4)
        page = column(label(accuracy.verdict.text), body, spacing=4)
        page.setStretch(1, 1)
        self.setLayout(page)
        self._show_own()

    @property
    def _curves(self) -> Curves:
        return self._accuracy.curves[self.of_class.value]

    def _threshold_controls(self) -> list[Item]:
        self.slider.setMaximum(_STEPS)
        self.slider.setPageStep(50)
        self.slider.setSingleStep(5)
        self.slider.valueChanged.connect(self._try_threshold)
        return [row(label("Threshold", "muted", wrap=False), self.slider, self._reset), self.outcome]

    def _charts(self, corner: Item) -> QLayout:
        accuracy = self._accuracy
        if accuracy.residuals:
            self._frame.addWidget(ResidualChart(self._theme, accuracy.residuals))
            return column(
                row(label("Predicted against actual", "muted", wrap=False), None, corner),
                self._frame,
                spacing=3,
            )
        if not (weakest := accuracy.weakest_curves):
            hint = "Give the model's probability column that role to see its curves and try other thresholds."
            return column(row(None, corner), label(hint, "muted"), None)
        self.curve.offer({name: name for name in CURVES}, CURVES[0])
        self.of_class.offer(
            dict(enumerate(own.name for own in accuracy.curves)), accuracy.curves.index(weakest)
        )
        for choice in (self.curve, self.of_class):
            choice.chosen.connect(self._draw)
        self._draw()
        classes = [self.of_class] if len(accuracy.curves) > 1 else []
        return column(row(self.curve, *classes, None, corner), self._frame, spacing=3)

    def _draw(self) -> None:
        if self.chart:
            self._frame.removeWidget(self.chart)
            self.chart.deleteLater()
        self.chart = CurveCharts(self._theme, self._curves, [self.curve.value])
        self._frame.addWidget(self.chart)
        self._mark()

    def _mark(self) -> None:
        if not self.chart:
            return
        curves, confusion = self._curves, self._model.confusion
        if self.threshold is not None:
            self.chart.mark(*map(int, curves.flagged(self.threshold)))
        elif len(curves.own) + len(curves.others) == len(self._model.judged):
            found = confusion[curves.class_id, curves.class_id]
            self.chart.mark(found, confusion[:, curves.class_id].sum() - found)

    def _show_own(self) -> None:
        self.slider.setValue(_STEPS // 2)
        self.threshold = None
        self._reset.setEnabled(False)
        self.matrix.fill(self._model.confusion, self._model.class_sizes)
        if self.chart:
            self.outcome.setText(f"Drag to say {wording.excerpt(self._curves.name)} more or less readily.")
        self._mark()

    def _try_threshold(self, position: int) -> None:
        self.threshold = float(f"{1 / (1 + np.exp(_STEEPNESS * (0.5 - position / _STEPS))):.3g}")
        curves = self._curves
        (found, mistaken), sizes = (
            map(int, curves.flagged(self.threshold)),
            np.array([len(curves.others), len(curves.own)]),
        )
        confusion = np.array([[sizes[0] - mistaken, mistaken], [sizes[1] - found, found]])
        order = [0, 1] if curves.class_id else [1, 0]
        self.matrix.fill(confusion[order][:, order], sizes[order])
        self._reset.setEnabled(True)
        said = (
            f"{wording.percent(found / (found + mistaken))} rightly"
            if found + mistaken
            else "so none is found"
        )
        name = wording.excerpt(curves.name)
        self.outcome.setText(
            f"From a {wording.number(100 * self.threshold)}% chance it says {name} for "
            f"{wording.count(int(found + mistaken), 'row')}, {said}. "
            f"Accuracy is {wording.percent(confusion.trace() / sizes.sum())}."
        )
        self._mark()

    def _select(self, true: int, predicted: int) -> None:
        model, name = self._model, self.matrix.cell_name(true, predicted)
        rows = model.judged[model.dataset.y[model.judged] == true]
        if self.threshold is None or model.scores.probabilities is None:
            inside = model.scores.predicted[rows] == predicted
        else:
            chances = model.scores.probabilities[rows, self._curves.class_id].astype(float)
            inside = (
                chances >= self.threshold if predicted == self._curves.class_id else chances < self.threshold
            )
            name += f" at a threshold of {wording.number(100 * self.threshold)}%"
        self._state.select_reference_rows(Selection(rows[inside], name))
