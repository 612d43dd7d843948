"""Columns to one matrix of comparable coordinates, fitted once on the training table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.data.table import Column, Table
from ellipsa.wording import count, excerpts, quoted

from .filling import fill_gaps, fit_regressions
from .reduction import Reduction, fit_reduction
from .scales import CategoryScale, NumberScale, Scale, fit_scale

WIDEST = 120
"""More encoded columns than this are reduced."""
FITTED_ROWS = 5_000
FITTED_CELLS = 4_000_000
CELLS_AT_ONCE = 250_000
FEWEST_ROWS_AT_ONCE = 1_000


@dataclass(frozen=True, eq=False)
class Encoder:
    scales: tuple[Scale, ...]
    regressions: Floats | None = None
    """(d, d), for filling in missing numbers. A wide table has none, and takes the mean."""
    reduction: Reduction | None = None
    fitted_rows: Ints | None = None
    """Those of the training rows that the reduction saw."""

    @property
    def reduced(self) -> bool:
        return self.reduction is not None

    @cached_property
    def names(self) -> tuple[str, ...]:
        """One for each column of X, such as "age" or "colour = red"."""
        return self._reduced([name for scale in self.scales for name in scale.names])

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The file's column behind each column of X. A blend of columns stands for itself."""
        return self._reduced([scale.source for scale in self.scales for _ in scale.names])

    def _reduced(self, names: list[str]) -> tuple[str, ...]:
        if self.reduction is None:
            return tuple(names)
        return (
            *(names[place] for place in self.reduction.kept_columns),
            *(f"blend {place + 1}" for place in range(self.reduction.own_pull.shape[1])),
        )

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
            X[rows] = block @ self.reduction.matrix if self.reduction else block
        return X

    def encode_training(self, features: Sequence[Column], progress: Progress = silent) -> Floats:
        """As `encode`, for the very rows that were fitted. No row's own label has a say in where it lies."""
        X = self.encode(features, progress)
        if self.reduction:
            X[self.fitted_rows, len(self.reduction.kept_columns) :] -= self.reduction.own_pull
        return X

    def column_weights(self, direction: Floats) -> dict[str, float]:
        """How much of a direction (d,) lies along each of the file's columns: signed for numbers."""
        weights = self.reduction.matrix @ direction if self.reduction else direction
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
        if reduction := self.reduction:
            kept = list(dict.fromkeys(self.sources[: len(reduction.kept_columns)]))
            added = [excerpts(kept, 3)] * bool(kept)
            added += [count(n, "direction") + " through all columns"] if (n := reduction.n_directions) else []
            notices.append(
                f"The table is wide, so its {count(len(self.scales), 'column')} were reduced to "
                f"{count(reduction.n_components, 'principal component')}, which keep "
                f"{reduction.kept_variance:.0%} of the variation."
                + (f" Also kept, for what they say of the label: {', and '.join(added)}." if added else "")
                + " Ignore the columns that do not matter to see the others in full."
            )
        return notices


def fit_encoder(features: Sequence[Column], y: Ints | None = None, progress: Progress = silent) -> Encoder:
    """Scales for number and coded columns. If they come to very many, a reduction that heeds classes `y`."""
    scales = []
    for done, column in enumerate(features):
        progress(0.5 * done / len(features))
        scales.append(fit_scale(column))
    encoder = Encoder(tuple(scales))
    width = len(encoder.names)
    n_fitted = int(np.clip(FITTED_CELLS // width, FEWEST_ROWS_AT_ONCE, FITTED_ROWS))
    rows = sample_rows(len(features[0].values), n_fitted)
    sample = encoder.encode([column.take(rows) for column in features], part(progress, 0.5, 0.7))
    if width <= WIDEST:
        return replace(encoder, regressions=fit_regressions(sample))
    reduction = fit_reduction(sample, None if y is None else y[rows], part(progress, 0.7, 1.0))
    return replace(encoder, reduction=reduction, fitted_rows=rows)
