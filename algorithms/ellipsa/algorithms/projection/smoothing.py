"""Values at scattered points, or on a coarse grid, spread smoothly over a picture's cells.

Positions are in units of the frame: 0 to 1 across and up.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ellipsa.algorithms.common.arrays import Floats, Ints

type Shape = tuple[int, int]
"""Height and width, in cells."""

BANDWIDTHS = np.array([0.004, 0.01, 0.021, 0.04])
"""The standard deviations of the kernels round points from crowded places to sparse ones."""
_NEIGHBOURS = 15
_BANDWIDTH_PER_DISTANCE = 0.5
_CELLS_PER_BANDWIDTH = 1.1
_GRID_BLUR = 0.6
_FAINTEST = 1e-9


@dataclass(frozen=True, eq=False)
class KernelSmoother:
    """A Gaussian kernel round each point, narrow where points crowd, so that detail shows there."""

    points: Floats
    sizes: Ints
    """Each point's index in `BANDWIDTHS`."""
    shape: Shape

    @staticmethod
    def around(points: Floats, shape: Shape) -> KernelSmoother:
        distances = KDTree(points).query(points, [_NEIGHBOURS])[0][:, 0] if len(points) else np.empty(0)
        bounds = np.sqrt(BANDWIDTHS[1:] * BANDWIDTHS[:-1])
        return KernelSmoother(points, np.searchsorted(bounds, _BANDWIDTH_PER_DISTANCE * distances), shape)

    def wider(self) -> KernelSmoother:
        return replace(self, sizes=np.minimum(self.sizes + 1, len(BANDWIDTHS) - 1))

    def sum(self, values: Floats) -> Floats:
        """The sum (h, w, m) of the kernels, each scaled to peak at its point's `values` (n, m)."""
        rows, columns = [], []
        for size in np.union1d(self.sizes, [len(BANDWIDTHS) - 1]):
            own, bandwidth = self.sizes == size, BANDWIDTHS[size]
            side = round(_CELLS_PER_BANDWIDTH / bandwidth)
            binned = (_bilinear_bins(self.points[own], side) @ values[own].astype(np.float32)).reshape(
                side, side, -1
            )
            across = _gaussian_matrix(self.shape[1], side, bandwidth)
            rows.append((across @ binned).reshape(side, -1))
            columns.append(_gaussian_matrix(self.shape[0], side, bandwidth))
        return (np.hstack(columns) @ np.vstack(rows)).reshape(*self.shape, -1)


def cell_centres(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


def cells(points: Floats, shape: Shape) -> tuple[Ints, Ints]:
    """The row and the column of the cell that holds each of `points` (n, 2)."""
    across, up = np.clip(points * shape[::-1], 0, np.subtract(shape[::-1], 1)).astype(int).T
    return up, across


def enlarged(grid: Floats, shape: Shape) -> Floats:
    """`grid` (H, W, m) resampled smoothly to (h, w, m)."""
    up, across = (
        _gaussian_matrix(new, old, _GRID_BLUR / old) for new, old in zip(shape, grid.shape, strict=False)
    )
    wide = (across / across.sum(axis=1, keepdims=True)) @ grid.astype(np.float32)
    return ((up / up.sum(axis=1, keepdims=True)) @ wide.reshape(len(grid), -1)).reshape(*shape, -1)


def _gaussian_matrix(n_cells: int, n_bins: int, bandwidth: float) -> Floats:
    """(n_cells, n_bins). Its faint tails are cut, because denormal numbers are slow."""
    weights = np.exp(
        -0.5 * np.minimum(((cell_centres(n_cells)[:, None] - cell_centres(n_bins)) / bandwidth) ** 2, 99)
    )
    return np.where(weights > _FAINTEST, weights, 0).astype(np.float32)


def _bilinear_bins(points: Floats, side: int) -> csr_array:
    """A matrix (side * side, n) that shares each point among the four nearest bins."""
    places = np.clip(points * side - 0.5, 0, side - 1.001)
    corners = places.astype(int)[:, None] + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    shares = np.prod(1 - np.abs(places[:, None] - corners), axis=2)
    entries = (corners @ [1, side]).ravel(), np.repeat(np.arange(len(points)), 4)
    return csr_array((shares.ravel(), entries), shape=(side * side, len(points)), dtype=np.float32)
