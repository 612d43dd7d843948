"""The rows on their way from one plane to the next, so that the eye can follow them."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QPainter

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows

from .layer import Canvas, Layer, Viewport
from .markers import draw_markers
from .row_layers import FADED, colour_markers, marker_size

_MOVED_ROWS = 6_000
_MOVED_SELECTED = 1_000


@dataclass(eq=False)
class Turn:
    rows: Ints
    """A sample, with the selected ones last."""
    n_selected: int
    start: Floats
    """Where they were, in units of the viewport."""
    share: float = 0.0

    @staticmethod
    def leaving(canvas: Canvas, selected: Ints) -> Turn:
        scene = canvas.scene
        rows = sample_rows(len(scene.projection.xy), _MOVED_ROWS)
        rows = rows[scene.shown[scene.analysis.dataset.y[rows]]]
        rows = np.random.default_rng(0).permutation(rows)
        selected = selected[sample_rows(len(selected), _MOVED_SELECTED)]
        rows = np.r_[rows, selected]
        return Turn(
            rows, len(selected), Viewport(canvas.viewport.frame, 1, 1).pixels(scene.projection.xy[rows])
        )


class TurnLayer(Layer):
    """Halfway between two linear planes lies another, so the rows move as if the cloud were turned."""

    turning = True

    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        turn, scene, viewport = self._box.turn, canvas.scene, canvas.viewport
        start, end = (
            turn.start * (viewport.width, viewport.height),
            viewport.pixels(scene.projection.xy[turn.rows]),
        )
        pixels, codes = np.clip(start + turn.share * (end - start), -1e4, 1e4), scene.colours.codes[turn.rows]
        markers = colour_markers(canvas.theme, scene.colours, marker_size(len(pixels), canvas), 0.8, None)
        others = len(pixels) - turn.n_selected
        for part, opacity in ((slice(others), FADED if turn.n_selected else 1), (slice(others, None), 1)):
            painter.setOpacity(opacity)
            draw_markers(painter, pixels[part], markers, codes[part])
