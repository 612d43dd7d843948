"""A model's ROC, precision-recall and calibration curves, and its predictions of a number."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats
from ellipsa.analysis.findings.model.curves import Curves, Residuals

from .figure import Figure, Text, pen
from .theme import Theme, colour

CURVES = ("ROC", "Precision", "Calibration")
_PERCENT_TICKS = [(0.0, "0"), (50.0, "50"), (100.0, "100")]


class CurveCharts(Figure):
    """Some of `CURVES` side by side. A dashed line is what guessing gives, or perfect calibration."""

    def __init__(self, theme: Theme, curves: Curves, shown: Sequence[str] = CURVES) -> None:
        super().__init__(theme)
        self.ci.layout.setHorizontalSpacing(14)
        self._curves = curves
        self._marks: dict[str, Any] = {}
        drawings = dict(zip(CURVES, (self._roc, self._precision, self._calibration), strict=True))
        for place, name in enumerate(shown):
            title = Text(theme.ink, 11, lines=1 if len(shown) == 1 else 2)
            self.addItem(title, 0, place)
            plot = self.add_plot(1, place)
            title.set_text(drawings[name](plot))
            self._marks[name] = pg.ScatterPlotItem(size=9, pen=pg.mkPen(theme.paper), brush=theme.ink)
            plot.addItem(self._marks[name])
            self.ci.layout.setColumnStretchFactor(place, 1)

    def mark(self, found: int, mistaken: int) -> None:
        """Shows where a threshold stands, from the class's own rows and the others that it takes."""
        recall = 100 * found / len(self._curves.own)
        points = {CURVES[0]: [(100 * mistaken / len(self._curves.others), recall)]}
        if found + mistaken:
            points[CURVES[1]] = [(recall, 100 * found / (found + mistaken))]
        for name, mark in self._marks.items():
            mark.setData(pos=points.get(name, []))

    def _roc(self, plot: Any) -> str:
        self._draw(plot, self._curves.false_alarms, self._curves.recall, (0, 100))
        plot.getAxis("bottom").name("% of other rows flagged", "% false alarms", ticks=_PERCENT_TICKS)
        plot.getAxis("left").name("% found", ticks=_PERCENT_TICKS)
        return f"ROC for {self._name}: area {self._curves.roc_area:.2f}, against 0.50 by guessing"

    def _precision(self, plot: Any) -> str:
        curves = self._curves
        self._draw(plot, curves.recall, curves.precision, (100 * curves.share, 100 * curves.share))
        plot.getAxis("bottom").name("% found (recall)", ticks=_PERCENT_TICKS)
        plot.getAxis("left").name("% right (precision)", "% right", ticks=_PERCENT_TICKS)
        return (
            f"Average precision {wording.percent(curves.average_precision)}, "
            f"against {wording.percent(curves.share)} by guessing"
        )

    def _calibration(self, plot: Any) -> str:
        promised, observed = self._curves.promised, self._curves.observed
        top = min(100, max(1, 115 * max(promised.max(), observed.max())))
        self._draw(plot, promised, observed, (0, top), top)
        plot.addItem(
            pg.ScatterPlotItem(100 * promised, 100 * observed, size=6, pen=None, brush=self.theme.accent)
        )
        plot.getAxis("bottom").name(f"% chance given to {self._name}", "% chance given")
        plot.getAxis("left").name("% that are")
        return "Calibration: on the dashed line, the chances come true"

    @property
    def _name(self) -> str:
        return wording.quoted(wording.shortened(self._curves.name, 16))

    def _draw(self, plot: Any, x: Floats, y: Floats, guide: tuple[float, float], top: float = 100) -> None:
        plot.plot([0, top], guide, pen=pen(self.theme.muted, 0, dashes=(4, 4)))
        plot.plot(100 * x, 100 * y, pen=pg.mkPen(self.theme.accent, width=2), antialias=True)
        plot.setRange(xRange=(-0.05 * top, 1.12 * top), yRange=(-0.08 * top, 1.12 * top), padding=0)


class ResidualChart(Figure):
    """Predicted against actual values. A perfect model would keep to the dashed line."""

    def __init__(self, theme: Theme, residuals: Residuals) -> None:
        super().__init__(theme)
        plot, both = self.add_plot(0), np.concatenate([residuals.actual, residuals.predicted])
        ends = (float(both.min()), float(both.max()))
        ink = colour(theme.accent, 0.45)
        plot.addItem(pg.ScatterPlotItem(residuals.actual, residuals.predicted, size=4, pen=None, brush=ink))
        plot.plot(ends, ends, pen=pen(theme.muted, 0, dashes=(4, 4)))
        plot.getAxis("bottom").name(f"actual {residuals.name}", "actual")
        plot.getAxis("left").name("predicted")
        plot.setRange(xRange=ends, yRange=ends, padding=0.05)
