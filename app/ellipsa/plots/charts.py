"""The small charts with axes: the validity indexes, and error by partition size."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from ellipsa.analysis.findings.batches.timeline import Timeline
from ellipsa.analysis.findings.clusters.areas import ClassClusters
from ellipsa.analysis.findings.drivers import Effects
from ellipsa.analysis.findings.evaluation.concentration import Concentration
from ellipsa.analysis.findings.model.curves import Curves, Residuals

from .effect_chart import EffectChart
from .figure import Figure, Text, pen
from .model_charts import CurveCharts, ResidualChart
from .theme import Theme, colour
from .timeline_chart import TimelineChart, natural_height

_INDEXES_A_ROW = 5


class IndexCharts(Figure):
    """Each validity index against the number of clusters, with its choice marked."""

    picked = Signal(str)

    def __init__(self, theme: Theme, indexes: Sequence[str]) -> None:
        super().__init__(theme)
        self.ci.setContentsMargins(6, 2, 6, 0)
        self.ci.layout.setHorizontalSpacing(12)
        self.ci.layout.setVerticalSpacing(0)
        self._cells = {index: self._add_cell(position) for position, index in enumerate(indexes)}
        self.scene().sigMouseClicked.connect(self._pick)

    def show_class(self, clusters: ClassClusters, in_use: str | None) -> None:
        counts = np.asarray(clusters.counts)
        ticks = [(float(n), str(n)) for n in counts if n == 1 or n % 5 == 0 or len(counts) < 6]
        for index, (title, plot, curve, choice) in self._cells.items():
            values, chosen = np.asarray(clusters.index_values[index]), clusters.choices[index]
            known = np.isfinite(values)
            title.set_text(f"{index} picks {chosen}" + (" (in use)" if index == in_use else ""))
            curve.setData(counts[known], values[known])
            choice.setData(counts[known & (counts == chosen)], values[known & (counts == chosen)])
            plot.getAxis("bottom").name(ticks=ticks)
            plot.vb.setBackgroundColor(colour(self.theme.accent, 0.1 if index == in_use else 0))
            low, high = (values[known].min(), values[known].max()) if known.any() else (0, 1)
            margin = 0.2 * (high - low) or 1
            plot.setRange(xRange=(0, counts.max() + 1), yRange=(low - margin, high + margin), padding=0)

    def clear_curves(self) -> None:
        for index, (title, _, curve, choice) in self._cells.items():
            title.set_text(index)
            curve.setData([], [])
            choice.clear()

    def index_at(self, point: Any) -> str | None:
        cells = self._cells.items()
        return next(
            (i for i, cell in cells if any(c.sceneBoundingRect().contains(point) for c in cell[:2])), None
        )

    def _add_cell(self, position: int) -> tuple[Text, Any, Any, Any]:
        row, column = divmod(position, _INDEXES_A_ROW)
        title = Text(self.theme.ink, 11)
        self.addItem(title, 2 * row, column)
        plot = self.add_plot(2 * row + 1, column)
        plot.hideAxis("left")
        curve = pg.PlotCurveItem(pen=pg.mkPen(self.theme.muted, width=1.4), antialias=True)
        choice = pg.ScatterPlotItem(size=8, pen=None, brush=self.theme.accent)
        plot.addItem(curve)
        plot.addItem(choice)
        return title, plot, curve, choice

    def _pick(self, event: Any) -> None:
        if index := self.index_at(event.scenePos()):
            self.picked.emit(index)


class ErrorCharts(Figure):
    """Held-out error by the size of the deciding partition, and how concentrated it is in the small ones."""

    def __init__(self, theme: Theme, concentration: Concentration) -> None:
        super().__init__(theme)
        self.ci.layout.setHorizontalSpacing(14)
        bars = self.add_plot(0, 0)
        sizes, _, errors = zip(*concentration.by_size, strict=True)
        heights = 100 * np.array(errors)
        bars.addItem(
            pg.BarGraphItem(x=np.arange(len(sizes)), height=heights, width=0.6, pen=None, brush=theme.accent)
        )
        bars.getAxis("bottom").name("rows in the partition", ticks=list(enumerate(sizes)))
        bars.getAxis("left").name("errors (%)")
        bars.setRange(xRange=(-0.6, len(sizes) - 0.4), yRange=(0, 1.1 * max(heights.max(), 1)), padding=0)

        curve = self.add_plot(0, 1)
        curve.plot([0, 100], [0, 100], pen=pen(theme.muted, 0, dashes=(4, 4)))
        line = pg.mkPen(theme.accent, width=2)
        curve.plot(100 * concentration.correct, 100 * concentration.errors, pen=line, antialias=True)
        curve.getAxis("bottom").name("% of correct rows, small partitions first")
        curve.getAxis("left").name("% of errors")
        curve.setRange(xRange=(0, 100), yRange=(0, 100), padding=0.06)


def chart_of(data: object, theme: Theme) -> tuple[Figure, int]:
    """The chart that draws a finding's data, and the height that suits it."""
    match data:
        case Timeline():
            return TimelineChart(theme, data), natural_height(data)
        case Concentration():
            return ErrorCharts(theme, data), 200
        case Effects():
            bars = EffectChart(theme, data.effects)
            return bars, bars.natural_height
        case Curves():
            return CurveCharts(theme, data), 230
        case Residuals():
            return ResidualChart(theme, data), 260
    raise TypeError(f"No chart draws {type(data).__name__}")
