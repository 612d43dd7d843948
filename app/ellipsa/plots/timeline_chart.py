"""Batches across: the size of change, the model's performance, and a heat map of the columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QTransform

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.shift.diagnosis.changes import LARGE, MODERATE
from ellipsa.analysis.findings.batches.timeline import Timeline

from .figure import CENTRE, LEFT, RIGHT, Figure, pen, unclip, write
from .theme import Theme, colour, font, marker

ROW = 15
REPORTED_COLUMNS = 20
_GUTTER = 112
_TITLE = 17
_LANES = (30, 64)
"""The least and the most height of a lane."""
_WIDEST_NAME, _NARROWEST_MARK, _NUMBERED_CELL = 130, 2, 30
_SHADES = {MODERATE / 5: 0.16, MODERATE: 0.42, LARGE: 0.85}
_SHADE_NAMES = ("slight", "moderate", "large")
_LEAST_SPAN = 0.1
"""Of the reference's figure. On a tighter scale, chance wobbles would look like falls."""

type _KeyEntry = tuple[str, QColor, str]
"""A sign, its colour and its meaning."""


class Cell(NamedTuple):
    batch: int
    column: int | None
    """Its place in `Timeline.columns`, or None above the heat map."""


class TimelineChart(Figure):
    def __init__(self, theme: Theme, timeline: Timeline | None = None) -> None:
        super().__init__(theme)
        self.ci.setContentsMargins(4, 2, 8, 2)
        self.lanes = Lanes(theme, timeline)
        self.addItem(self.lanes, 0, 0)


def natural_height(timeline: Timeline) -> int:
    lanes = 1 + (timeline.performance is not None)
    return (
        lanes * (_TITLE + _LANES[1]) + _TITLE + ROW * (1 + min(len(timeline.columns), REPORTED_COLUMNS)) + 8
    )


class Lanes(pg.GraphicsWidget):
    def __init__(self, theme: Theme, timeline: Timeline | None) -> None:
        super().__init__()
        self._theme = theme
        self.timeline = timeline or Timeline(())
        self.first_column = 0
        self.chosen: Cell | None = None

    @property
    def columns_in_sight(self) -> int:
        return max(1, int((self.rect().height() - self._heat_top - ROW) // ROW))

    def cell_at(self, point: QPointF) -> Cell | None:
        batch = int((point.x() - _GUTTER) // self._step)
        row = int((point.y() - self._heat_top) // ROW)
        if not 0 <= batch < len(self.timeline.batches):
            return None
        if row not in range(len(self._rows)):
            return Cell(batch, None)
        # Where cells are too narrow to aim at, the hottest one near the pointer is meant.
        reach = int(_NARROWEST_MARK // self._step)
        near = sorted(
            range(len(self.timeline.batches))[max(0, batch - reach) : batch + reach + 1],
            key=lambda b: abs(b - batch),
        )
        heat = np.nan_to_num(self.timeline.heat[self._rows[row], near])
        return Cell(near[int(heat.argmax())], self._rows[row])

    def box_of(self, cell: Cell) -> QRectF:
        """With no column, the batch's whole strip."""
        width = max(self._step, _NARROWEST_MARK)
        left = self._x(cell.batch) - width / 2
        if cell.column is None:
            return QRectF(left, _TITLE, width, self._heat_top + ROW * len(self._rows) - _TITLE)
        return QRectF(left, self._heat_top + ROW * (cell.column - self.first_column), width, ROW)

    @property
    def _step(self) -> float:
        return float(max(self.rect().width() - _GUTTER, 1) / max(len(self.timeline.batches), 1))

    @property
    def _right(self) -> float:
        return _GUTTER + self._step * len(self.timeline.batches)

    @property
    def _lane_count(self) -> int:
        return 1 + (self.timeline.performance is not None)

    @property
    def _lane_height(self) -> float:
        """The lanes give way to the heat map, down to about two fifths of the height."""
        room = self.rect().height() - _TITLE * (self._lane_count + 1) - ROW
        spare = max(room - ROW * min(len(self.timeline.columns), REPORTED_COLUMNS), 0.42 * room)
        return float(np.clip(spare // self._lane_count, *_LANES))

    @property
    def _heat_top(self) -> float:
        return self._lane_count * (_TITLE + self._lane_height) + _TITLE

    @property
    def _rows(self) -> range:
        return range(len(self.timeline.columns))[self.first_column :][: self.columns_in_sight]

    def _x(self, batch: int) -> float:
        return _GUTTER + self._step * (batch + 0.5)

    def _lane(self, place: int) -> QRectF:
        top = place * (_TITLE + self._lane_height) + _TITLE
        return QRectF(_GUTTER, top, self._right - _GUTTER, self._lane_height)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not self.timeline.batches:
            return
        unclip(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw_sizes(painter, self._lane(0))
        self._draw_performance(painter, self._lane(1))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # Narrow cells would show seams.
        self._draw_heat(painter)
        self._draw_names(painter, self._heat_top + ROW * len(self._rows))
        if chosen := self.chosen:
            for place in range(self._lane_count if len(self.timeline.batches) > 1 else 0):
                strip = self.box_of(Cell(chosen.batch, None)).intersected(self._lane(place))
                painter.fillRect(strip, colour(self._theme.accent, 0.15 if self._step > 6 else 0.5))
            if chosen.column in self._rows:
                painter.setPen(pen(self._theme.ink, 1.5))
                painter.drawRect(self.box_of(chosen))

    def _draw_sizes(self, painter: QPainter, lane: QRectF) -> None:
        """On a square-root scale, so that one gross fault does not flatten the rest."""
        sizes, usual = self.timeline.sizes, self.timeline.usual_sizes
        top = float(np.nanmax([*sizes, *usual, LARGE]))

        def heights(values: Floats) -> Floats:
            return lane.bottom() - 4 - np.sqrt(values / top) * (lane.height() - 9)

        theme = self._theme
        key = [("■", colour(theme.muted, 0.3), "usual band"), ("▲", colour(theme.alert), "shifted")]
        self._title(painter, lane.top(), "Size of change", key)
        self._frame(painter, lane, {wording.number(top, 2): lane.top() + 5, "0": lane.bottom() - 4})
        self._bands(painter, heights(usual), heights(usual * 0), colour(self._theme.muted, 0.22))
        self._trace(painter, heights(sizes), [one.shifted for one in self.timeline.batches], 1)

    def _draw_performance(self, painter: QPainter, lane: QRectF) -> None:
        if (did := self.timeline.performance) is None:
            return
        figures = self.timeline.figures
        margin = _LEAST_SPAN * did.reference / 2
        low = min(float(np.nanmin(figures)), did.reference - margin)
        high = max(float(np.nanmax(figures)), min(did.reference + margin, np.inf if did.numeric else 1))
        reference, values, lows, highs = (
            lane.bottom() - 4 - (figures - low) / (high - low or 1) * (lane.height() - 9)
        )
        estimated = ~np.isnan(lows)
        muted, harmed = colour(self._theme.muted), [bool(one.harm) for one in self.timeline.batches]
        key = [
            *[("▲" if did.numeric else "▼", colour(self._theme.alert), "worse")] * any(harmed),
            *[("●", muted, "measured")] * bool(np.any(~estimated & ~np.isnan(values))),
            *[("○", muted, "estimated"), ("■", colour(self._theme.accent, 0.3), "90% range")]
            * bool(estimated.any()),
        ]
        self._title(painter, lane.top(), f"{'Error' if did.numeric else 'Accuracy'} of {did.model}", key)
        level = reference[~np.isnan(reference)][0]
        ends = ((high, lane.top() + 5), (low, lane.bottom() - 4))
        ticks = {
            wording.number(end) if did.numeric else f"{end:.0%}": y for end, y in ends if abs(y - level) > 11
        }
        self._frame(painter, lane, {**ticks, f"reference {did.figure(did.reference)}": level})
        self._bands(painter, highs, lows, colour(self._theme.accent, 0.22), widest=14)
        painter.setPen(pen(self._theme.muted, 1, dashes=(4, 3)))
        painter.drawLine(QPointF(lane.left(), level), QPointF(lane.right(), level))
        self._trace(painter, values, harmed, 1 if did.numeric else 4, estimated.tolist())

    def _title(self, painter: QPainter, above: float, title: str, key: Sequence[_KeyEntry]) -> None:
        """The key's first entries are left out where there is no room for all."""
        line = QRectF(0, above - _TITLE, self.rect().width(), _TITLE)
        write(painter, line, title, self._theme.ink, pixels=12)
        right = line.right()
        for sign, ink, meaning in reversed(key):
            left = right - _width(f"{sign} {meaning}", 10) - 2
            if left < _width(title, 12) + 8:
                break
            box = QRectF(left, line.top(), right - left, _TITLE)
            write(painter, box, meaning, self._theme.muted, RIGHT, 10)
            painter.setPen(ink)
            painter.drawText(box, LEFT, sign)
            right = left - 9

    def _frame(self, painter: QPainter, lane: QRectF, ticks: dict[str, float]) -> None:
        painter.fillRect(lane, colour(self._theme.panel))
        for text, y in ticks.items():
            write(painter, QRectF(0, y - 7, _GUTTER - 5, 14), text, self._theme.muted, RIGHT, 10)

    def _bands(
        self, painter: QPainter, tops: Floats, bottoms: Floats, ink: QColor, widest: float = np.inf
    ) -> None:
        width = min(self._step, widest)
        for batch in np.flatnonzero(~np.isnan(tops)).tolist():
            painter.fillRect(
                QRectF(self._x(batch) - width / 2, tops[batch], width, bottoms[batch] - tops[batch]), ink
            )

    def _trace(
        self,
        painter: QPainter,
        heights: Floats,
        flagged: list[bool],
        shape: int,
        hollow: list[bool] | None = None,
    ) -> None:
        """Flagged batches get the marker `shape`, on top of the others."""
        theme, known = self._theme, np.flatnonzero(~np.isnan(heights)).tolist()
        painter.setPen(pen(theme.muted, 1, 0.7))
        painter.drawPolyline([QPointF(self._x(batch), heights[batch]) for batch in known])
        radius = float(np.clip(self._step / 3, 0, 3))
        for batch in sorted(known, key=flagged.__getitem__):
            size, ink = (max(radius, 2.2), theme.alert) if flagged[batch] else (radius, theme.muted)
            if size > 1:
                path = QTransform.fromScale(size, size).map(marker(shape * flagged[batch]))
                path.translate(self._x(batch), heights[batch])
                painter.fillPath(
                    path, colour(theme.paper if hollow and hollow[batch] and radius > 2 else ink)
                )
                painter.strokePath(path, pen(ink))

    def _draw_heat(self, painter: QPainter) -> None:
        theme, timeline, rows = self._theme, self.timeline, self._rows
        some = f" ({rows.start + 1} to {rows.stop} of {len(timeline.columns):,})" * (
            len(rows) < len(timeline.columns)
        )
        key = [
            ("■", colour(theme.muted, shade), name)
            for name, shade in zip(_SHADE_NAMES, _SHADES.values(), strict=True)
        ]
        self._title(
            painter,
            self._heat_top,
            f"Columns{some}",
            [*key, ("▲", colour(theme.alert), "blamed for a shift")],
        )
        blamed = [set(one.finding.columns) for one in timeline.batches]
        gap = 1 if self._step > 5 else 0
        for column in rows:
            name, heat = timeline.columns[column], timeline.heat[column]
            top = self.box_of(Cell(0, column)).top()
            write(painter, QRectF(0, top, _GUTTER - 5, ROW), name, theme.ink, RIGHT)
            painter.fillRect(QRectF(_GUTTER, top, self._right - _GUTTER, ROW - 1), colour(theme.panel))
            shades = np.append(0, list(_SHADES.values()))[
                np.searchsorted(list(_SHADES), np.nan_to_num(heat), "right")
            ]
            at_fault = np.array([name in names for names in blamed])
            for batch in sorted(np.flatnonzero((shades > 0) | at_fault).tolist(), key=at_fault.__getitem__):
                box = self.box_of(Cell(batch, column)).adjusted(0, 0, -gap, -1)
                # A blamed cell is told by its height too, and not by colour alone.
                box = box if at_fault[batch] else box.adjusted(0, 2 * (not gap), 0, -2 * (not gap))
                shade = max(shades[batch], 0.3 * at_fault[batch])
                painter.fillRect(box, colour(theme.alert if at_fault[batch] else theme.muted, shade))
                ink = theme.paper if shade > 0.6 else theme.ink
                if self._step >= _NUMBERED_CELL:
                    size = f"{heat[batch]:.{int(heat[batch] < 10)}f}" if heat[batch] >= 0.05 else "<0.1"
                    write(painter, box, "▲" * bool(at_fault[batch]) + size, ink, CENTRE, 10)
                elif at_fault[batch] and self._step > 10:
                    write(painter, box, "▲", ink, CENTRE, 9)

    def _draw_names(self, painter: QPainter, top: float) -> None:
        """As many batches' names as fit, at even steps."""
        names = [one.finding.name for one in self.timeline.batches]
        room = min(max(_width(name, 10) for name in names[:: len(names) // 10 + 1]) + 10, _WIDEST_NAME)
        if self._step > 0.6 * room and len({wording.shortened(name, 10) for name in names}) == len(names):
            room = self._step
        painter.setPen(pen(self._theme.muted))
        for batch in range(0, len(names), int(np.ceil(room / self._step))):
            box = QRectF(self._x(batch) - room / 2, top + 2, room - 2, ROW - 1)
            if box.right() <= self.rect().right() + 6:
                write(painter, box, names[batch], self._theme.muted, CENTRE, 10)
                painter.drawLine(QPointF(self._x(batch), top - 1), QPointF(self._x(batch), top + 2))


def _width(text: str, pixels: int) -> float:
    return QFontMetricsF(font(pixels)).horizontalAdvance(text)
