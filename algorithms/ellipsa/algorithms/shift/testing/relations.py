"""Probes of how columns go together, fitted on reference and batch together."""

from collections.abc import Iterator

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.pca import principal_components
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.row_model.embedding import fit_embedding, sum_by_source

from .columns import RankedColumns
from .probes import Aspect, Probes, soft_clip, standardised, tail_scores

_MOST_PAIRS = 200
_PAIRS_AT_ONCE = 20


def relation_probes(ranked: RankedColumns) -> Iterator[Probes]:
    """Regress each column on the others twice: as it is, for exact formulas, and by rank, for skewed ones."""
    embedding = fit_embedding(ranked.values.T, ranked.categorical)
    linear = np.ascontiguousarray(embedding.transform(ranked.values.T).T, dtype=np.float32)
    by_rank = linear.copy()
    by_rank[: len(embedding.numbers)] = ranked.normal[embedding.numbers]
    varies = (np.ptp(linear, axis=1) > 0) & (np.ptp(by_rank, axis=1) > 0)
    sources = embedding.sources[varies]
    extreme = np.abs(linear[: len(embedding.numbers)]).max(axis=0, keepdims=True, initial=0)
    if extreme.any():
        yield Probes(Aspect.WILD, tail_scores(extreme))
    if len(set(sources)) < 2:
        return
    linear, by_rank = unit_variance(linear[varies]), unit_variance(by_rank[varies])
    yield from _regression_probes(linear, sources)
    yield from _regression_probes(by_rank, sources)
    yield from _pair_probes(soft_clip(by_rank), _correlation(by_rank), sources)
    axes = principal_components(by_rank.T)[1][:, -CONSTANTS.principal_axes :]
    along_axes = standardised(axes.T.astype(np.float32) @ by_rank)
    yield Probes(Aspect.DIRECTION, np.vstack([along_axes, np.abs(along_axes[-1:])]))


def unit_variance(z: Floats) -> Floats:
    z = z - z.mean(axis=1, keepdims=True)
    return z / z.std(axis=1, keepdims=True)


def _correlation(z: Floats) -> Floats:
    return (z @ z.T).astype(np.float64) / z.shape[1]


def regression_residuals(z: Floats, sources: Ints) -> Floats:
    """Of the ridge regression of each of (d, n) standardised coordinates on those of the other columns."""
    n_coordinates, n_rows = z.shape
    ridge = 1e-4 + (n_coordinates / n_rows) ** 2
    return residual_weights(_correlation(z) + ridge * np.eye(n_coordinates), sources).astype(np.float32) @ z


def residual_weights(moments: Floats, sources: Ints) -> Floats:
    """(..., d, d) matrices that turn coordinates with these second moments into their residuals."""
    precision = np.linalg.inv(moments)
    # A category's indicators are predicted together, or each would give the others away.
    return np.linalg.solve(precision * (sources[:, None] == sources), precision)


def explained_shares(coordinates: Floats, sources: Ints, n_columns: int) -> Floats:
    """Each column's R^2 on the others, from (d, n) coordinates."""
    varies, shares = np.ptp(coordinates, axis=1) > 0, np.zeros(n_columns)
    residuals = regression_residuals(unit_variance(coordinates[varies]), sources[varies])
    np.maximum.at(shares, sources[varies], 1 - residuals.var(axis=1))
    return shares


def _regression_probes(z: Floats, sources: Ints) -> Iterator[Probes]:
    residual = regression_residuals(z, sources)
    offset = standardised(residual)
    scatter, columns = sum_by_source(np.square(offset), sources)
    slope, _ = sum_by_source(soft_clip(offset * (z - residual)), sources)
    yield Probes(Aspect.OFFSET, offset, sources)
    yield Probes(Aspect.SCATTER, scatter, columns)
    yield Probes(Aspect.SLOPE, slope, columns)
    yield Probes(Aspect.NOVELTY, tail_scores(scatter.sum(axis=0, keepdims=True)))


def _pair_probes(z: Floats, correlation: Floats, sources: Ints) -> Iterator[Probes]:
    """Each row's influence on the strongest correlations, which a change of spread leaves alone."""
    pairs = np.argwhere(sources[:, None] < sources)
    pairs = pairs[np.argsort(-np.abs(correlation[tuple(pairs.T)]), kind="stable")[:_MOST_PAIRS]]
    half_squares = np.square(z) / 2
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        a, b = pairs[start : start + _PAIRS_AT_ONCE].T
        strength = correlation[a, b, None].astype(np.float32)
        influence = z[a] * z[b] - strength * (half_squares[a] + half_squares[b])
        yield Probes(Aspect.CORRELATION, influence, sources[a], sources[b])
