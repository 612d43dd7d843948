"""The space in which the one-class SVMs measure distance, learnt from the data.

Distances are city-block, and a metric's unit is the kernel's width: k(x, z) = exp(-|x - z|_1).
"""

from dataclasses import dataclass, replace

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.discriminants import Discriminants, fit_discriminants
from ellipsa.algorithms.common.distances import city_block
from ellipsa.algorithms.common.pca import principal_components
from ellipsa.algorithms.common.scaling import winsorised

from .constants import OCCLUSTE
from .relevance import relevance_matrix

FAR = 1e12
"""Coordinates stop here, so that sums of them stay finite in single precision."""

WIDTH_ROWS = 400
WHITENED_COLUMNS = 128


@dataclass(frozen=True, eq=False)
class Metric:
    """The map (x - origin) / scale, then any `mixing` (d, p), with any `discriminants` beside it."""

    origin: Floats
    scale: Floats
    mixing: Floats | None = None
    discriminants: Discriminants | None = None

    def transform(self, X: Floats) -> Floats:
        Z = (X - self.origin) / self.scale
        if self.mixing is not None:
            Z = Z @ self.mixing
        if self.discriminants is not None:
            Z = np.hstack([Z, self.discriminants.place(X)])
        return np.ascontiguousarray(np.clip(Z, -FAR, FAR), dtype=np.float32)


def fit_metric(X: Floats, y: Ints, seed: int = 0) -> Metric:
    """Columns in units of their spread, stressed where that helps to tell the rows of y (n,) from others."""
    origin = np.median(X, axis=0)
    scale = _spreads(X - origin)
    sample = X[sample_rows(len(X), WIDTH_ROWS, seed)]
    if y.min() == y.max():
        # With no other class to learn from, the columns in which this one varies least say most about it.
        scale *= np.clip(scale / np.median(scale), 1 / OCCLUSTE.max_emphasis, OCCLUSTE.max_emphasis)
        metric = Metric(origin, scale, _whitening((X - origin) / scale))
        width = OCCLUSTE.one_class_width * _neighbourhood(metric.transform(sample))
        return replace(metric, scale=scale * width)
    metric = Metric(origin, scale, relevance_matrix((X - origin) / scale, y, seed))
    found = fit_discriminants(X, y)
    stress = OCCLUSTE.discriminant_weight * _extent(metric.transform(sample)) / _extent(found.place(sample))
    metric = replace(metric, discriminants=replace(found, weights=found.weights * stress))
    width = OCCLUSTE.class_width * _neighbourhood(metric.transform(sample))
    return Metric(
        origin, scale * width, metric.mixing, replace(found, weights=found.weights * stress / width)
    )


def _whitening(Z: Floats) -> Floats | None:
    """(d, d) stretches the directions in which rows Z (n, d) vary least, so that a broken relation shows.

    It is the symmetric root, which keeps each coordinate as near to its own column as can be.
    """
    if Z.shape[1] > WHITENED_COLUMNS or not Z.any():
        return None
    Z = winsorised(Z, OCCLUSTE.winsor_quantile, OCCLUSTE.winsor_factor)
    variances, axes = principal_components(Z - Z.mean(axis=0))
    ridge = OCCLUSTE.whitening_ridge + OCCLUSTE.whitening_rows * Z.shape[1] / len(Z)
    return (axes / np.sqrt(variances / variances.mean() + ridge)) @ axes.T


def _extent(Z: Floats) -> float:
    """The typical city-block distance of a row from the middle."""
    return float(np.median(np.abs(Z - np.median(Z, axis=0)).sum(axis=1))) or 1.0


def _spreads(offsets: Floats) -> Floats:
    """Each column's spread (d,), from its winsorised offsets from the median."""
    clipped = winsorised(offsets, OCCLUSTE.winsor_quantile, OCCLUSTE.winsor_factor)
    ranges = np.ptp(clipped, axis=0)
    spreads = clipped.std(axis=0) + OCCLUSTE.range_weight * ranges
    varies = ranges > 0
    of_constants = OCCLUSTE.constant_spread * np.median(spreads[varies]) if varies.any() else 1.0
    return np.where(varies, spreads, of_constants)


def _neighbourhood(Z: Floats) -> float:
    """The mean radius that holds a row's nearest few. It is small where the rows lie on a thin shape."""
    distances = np.sort(city_block(Z, Z), axis=1)
    if not distances.any():
        return 1.0
    typical = float(np.median(distances[distances > 0]))
    by_rank = np.minimum(distances, typical).mean(axis=0)
    # Between ranks, so that a fold with a few rows less gets the same width.
    radius = np.interp(max(1, OCCLUSTE.neighbour_fraction * len(Z)), np.arange(len(Z)), by_rank)
    return max(float(radius), OCCLUSTE.min_neighbourhood * typical)
