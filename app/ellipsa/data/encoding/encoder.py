"""Columns to one matrix of comparable coordinates, fitted once on the training table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, sample_rows
from ellipsa.algorithms.common.pca import randomised_components
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.data.table import Column, Table
from ellipsa.wording import count, quoted

from .filling import fill_gaps, fit_regressions
from .scales import CategoryScale, NumberScale, Scale, fit_scale

WIDEST = 120
"""More encoded columns than this are reduced."""
COMPONENTS = 40
SPARE_COMPONENTS = 20
POWER_STEPS = 2
FITTED_ROWS = 5_000
FITTED_CELLS = 4_000_000
CELLS_AT_ONCE = 250_000
FEWEST_ROWS_AT_ONCE = 1_000


@dataclass(frozen=True, eq=False)
class Encoder:
    scales: tuple[Scale, ...]
    regressions: Floats | None = None
    """(d, d), for filling in missing numbers. A wide table has none, and takes the mean."""
    components: Floats | None = None
    """(encoded columns, d), the projection of a wide table."""
    kept_variance: float = 1.0

    @property
    def reduced(self) -> bool:
        return self.components is not None

    @cached_property
    def names(self) -> tuple[str, ...]:
        """One for each column of X, such as "age" or "colour = red"."""
        if self.components is not None:
            return tuple(f"component {place + 1}" for place in range(self.components.shape[1]))
        return tuple(name for scale in self.scales for name in scale.names)

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The file's column behind each column of X. A component stands for itself."""
        return self.names if self.reduced else tuple(s.source for s in self.scales for _ in s.names)

    @cached_property
    def _edges(self) -> list[int]:
        """Where each scale's columns start before any reduction, and where the last ends."""
        return np.cumsum([0, *(len(scale.names) for scale in self.scales)]).tolist()

    def transform(self, table: Table, progress: Progress = silent) -> Floats:
        """(n, d), finite, for a table whose columns have been converted to the training table's roles."""
        return self.encode([table.column(scale.source) for scale in self.scales], progress)

    def encode(self, features: Sequence[Column], progress: Progress = silent) -> Floats:
        """As `transform`, for columns in the order in which they were fitted."""
        n_rows = len(features[0].values)
        X = np.empty((n_rows, len(self.names)))
        step = max(FEWEST_ROWS_AT_ONCE, CELLS_AT_ONCE // self._edges[-1])
        for start in range(0, n_rows, step):
            progress(start / n_rows)
            rows = slice(start, start + step)
            pairs = zip(self.scales, features, strict=True)
            block = np.concatenate([scale.encode(column, rows) for scale, column in pairs]).T
            fill_gaps(block, self.regressions)
            X[rows] = block if self.components is None else block @ self.components
        return X

    def column_weights(self, direction: Floats) -> dict[str, float]:
        """How much of a direction (d,) lies along each of the file's columns: signed for numbers."""
        weights = direction if self.components is None else self.components @ direction
        return {
            scale.source: float(part[0] if isinstance(scale, NumberScale) else np.linalg.norm(part))
            for scale, part in zip(self.scales, np.split(weights, self._edges[1:-1]), strict=True)
        }

    def affine(self, name: str, unit: float = 1.0) -> tuple[int, float, float] | None:
        """(index, offset, scale) with X[:, index] = (value / unit - offset) / scale, but for wild values."""
        for scale, index in zip(self.scales, self._edges, strict=False):
            if scale.source == name and isinstance(scale, NumberScale) and not self.reduced:
                reach = scale.reach / unit
                return index, scale.median / unit + scale.mean * reach, scale.spread * reach
        return None

    @property
    def notices(self) -> list[str]:
        notices = [
            f"{quoted(scale.source)} has many categories: the {scale.pooled:,} rarest count as one."
            for scale in self.scales
            if isinstance(scale, CategoryScale) and scale.pooled
        ]
        if self.reduced:
            notices.append(
                f"The table is wide, so its {count(len(self.scales), 'column')} were reduced to "
                f"{count(len(self.names), 'principal component')}, which keep {self.kept_variance:.0%} "
                "of the variation. Ignore the columns that do not matter to see the others in full."
            )
        return notices


def fit_encoder(features: Sequence[Column], reduce: bool = True, progress: Progress = silent) -> Encoder:
    """Scales for number and coded columns, and with `reduce` a projection if they come to very many."""
    scales = []
    for done, column in enumerate(features):
        progress(0.5 * done / len(features))
        scales.append(fit_scale(column))
    encoder = Encoder(tuple(scales))
    width = len(encoder.names)
    if width > WIDEST and not reduce:
        return encoder
    n_fitted = int(np.clip(FITTED_CELLS // width, FEWEST_ROWS_AT_ONCE, FITTED_ROWS))
    rows = sample_rows(len(features[0].values), n_fitted)
    sample = encoder.encode([column.take(rows) for column in features], part(progress, 0.5, 0.7))
    if width <= WIDEST:
        return replace(encoder, regressions=fit_regressions(sample))
    components, kept_variance = _principal_components(sample, part(progress, 0.7, 1.0))
    return replace(encoder, components=components, kept_variance=kept_variance)


def _principal_components(sample: Floats, progress: Progress) -> tuple[Floats, float]:
    """(d, k) leading directions by randomised SVD, scaled to a mean variance of 1, and their share of it."""
    sample = sample - sample.mean(axis=0)
    lengths, directions = randomised_components(sample, COMPONENTS + SPARE_COMPONENTS, POWER_STEPS, progress)
    kept = int(np.clip(np.count_nonzero(lengths > 1e-6 * lengths[0]), 1, COMPONENTS))
    variance = float(np.sum(lengths[:kept] ** 2)) or 1.0
    scale = np.sqrt(kept * len(sample) / variance)
    return scale * directions[:, :kept], variance / (float(np.vdot(sample, sample)) or 1.0)
