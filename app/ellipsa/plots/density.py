"""Very many rows as an image: colour shows the class mix of a place, and opacity how crowded it is."""

import numpy as np
from numpy.typing import NDArray

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.kernels import kernel
from ellipsa.project.view import Frame

_LONE_OPACITY = 0.4


def density_image(
    xy: Floats, classes: Ints, palette: Floats, frame: Frame, shape: tuple[int, int]
) -> NDArray[np.uint8]:
    """(h, w, 4) RGBA with its top row first. `palette` is (k, 4): RGB to 255, then 1, or all 0 to hide."""
    x0, x1, y0, y1 = frame
    sums = np.zeros((*shape, 4), np.float32)
    _accumulate(xy, classes, palette, x0, shape[1] / (x1 - x0), y1, shape[0] / (y0 - y1), sums)
    image = np.zeros((*shape, 4), np.uint8)
    _shade(sums, float(np.log(sums[..., 3].max(initial=8))), image)
    return image


def warm_up() -> None:
    """Compile the kernels, which must not happen while the window paints."""
    density_image(
        np.zeros((1, 2)), np.zeros(1, np.int64), np.ones((1, 4), np.float32), (-1.0, 1.0, -1.0, 1.0), (1, 1)
    )


@kernel
def _accumulate(
    xy: Floats,
    classes: Ints,
    palette: Floats,
    x0: float,
    x_scale: float,
    y0: float,
    y_scale: float,
    sums: Floats,
) -> None:
    height, width, _ = sums.shape
    for row in range(len(xy)):
        x, y = (xy[row, 0] - x0) * x_scale, (xy[row, 1] - y0) * y_scale
        if 0 <= x < width and 0 <= y < height:
            for channel in range(4):
                sums[int(y), int(x), channel] += palette[classes[row], channel]


@kernel
def _shade(sums: Floats, log_most: float, image: NDArray[np.uint8]) -> None:
    for y in range(sums.shape[0]):
        for x in range(sums.shape[1]):
            rows = sums[y, x, 3]
            if rows > 0:
                for channel in range(3):
                    image[y, x, channel] = sums[y, x, channel] / rows
                image[y, x, 3] = 255 * (_LONE_OPACITY + (1 - _LONE_OPACITY) * np.log(rows) / log_most)
