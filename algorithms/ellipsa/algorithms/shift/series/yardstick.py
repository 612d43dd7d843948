"""The reference cut into stretches of one length, each summarised as a later batch would be.

What is fitted, the regressions and the sets of known values, leaves out a stretch's own fold of neighbours.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.hashing import row_hashes
from ellipsa.algorithms.common.scaling import deviation_quantile
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.row_model.embedding import (
    Embedding,
    center_and_scale,
    fit_embedding,
    sum_by_source,
)
from ellipsa.algorithms.shift.row_model.model import NO_LABEL
from ellipsa.algorithms.shift.testing.probes import NO_COLUMN
from ellipsa.algorithms.shift.testing.relations import residual_weights

from .summaries import (
    Statistic,
    Summaries,
    arcsine,
    duplicate_share,
    mean_present,
    number_summaries,
    value_summaries,
)

_MOST_FOLDS = 12
_MOST_CLASSES = 12
_FARTHEST = 1e9


@dataclass(frozen=True, eq=False)
class Yardstick:
    cells: Floats
    """(k, m, c)"""
    y: Ints
    """(k, m)"""
    categorical: Bools

    @cached_property
    def folds(self) -> Ints:
        """(k,) each stretch's fold."""
        k = len(self.cells)
        return np.arange(k) * min(k, _MOST_FOLDS) // k

    @cached_property
    def usual(self) -> list[Summaries]:
        """Of the reference's own stretches."""
        return self.summarise(self.cells, self.y, self.folds)

    def summarise(self, cells: Floats, y: Ints, folds: Ints | None = None) -> list[Summaries]:
        """Of (k, m, c) stretches. Without `folds` they are new, and judged by all of the reference."""
        folds = np.full(len(cells), -1) if folds is None else folds
        numbers = np.flatnonzero(~self.categorical)
        center, scale, zero = self._scales
        with np.errstate(over="ignore"):
            z = ((cells[..., numbers] - center) / scale).clip(-_FARTHEST, _FARTHEST)
        embedding, design = self._embedding, self._design(cells)
        n_numbers = len(embedding.numbers)
        weights, class_weights, unit = self._regressions
        regressed, level_residuals = np.split(design @ weights[folds], [n_numbers], axis=2)
        residuals = np.full(z.shape, np.nan)  # a very wide table has only some of its columns regressed
        residuals[..., np.searchsorted(numbers, embedding.numbers)] = regressed / unit
        residuals[np.isnan(z)] = np.nan
        squares = np.square(level_residuals / CONSTANTS.indicator_height).clip(max=1).mean(axis=1) / 2
        category_loss, categories = sum_by_source(squares.T, embedding.level_columns)
        targets = np.where(y[..., None] == NO_LABEL, np.nan, y[..., None] == self._classes)
        loss = np.square(targets - (design @ class_weights[folds]).clip(0, 1)).sum(axis=2, keepdims=True) / 2
        keys = row_hashes(cells.reshape(-1, cells.shape[2])).reshape(y.shape)
        at_level = design[..., n_numbers:-1] > 0
        return [
            *number_summaries(z, zero, residuals, numbers),
            *value_summaries(cells, self._new_values(cells, folds), self._known_values[1]),
            Summaries(
                Statistic.CATEGORY, arcsine(at_level.mean(axis=1)), embedding.level_columns, embedding.levels
            ),
            Summaries(Statistic.CATEGORY_LOSS, arcsine(category_loss.T.clip(max=1)), categories),
            Summaries(Statistic.CLASS, arcsine(mean_present(targets)), NO_COLUMN, self._classes),
            Summaries(Statistic.LOSS, arcsine(mean_present(loss).clip(max=1)), NO_COLUMN),
            Summaries(Statistic.DUPLICATES, duplicate_share(keys), NO_COLUMN),
        ]

    @property
    def _rows(self) -> Floats:
        return self.cells.reshape(-1, self.cells.shape[2])

    @cached_property
    def _scales(self) -> tuple[Floats, Floats, Floats]:
        """The numbers' centres, scales and zeros.

        A column that is seldom off its median is scaled by how far it then is, so that its mean is a share.
        """
        numbers = self._rows[:, ~self.categorical]
        center, scale = center_and_scale(numbers)
        scale = np.maximum(scale, deviation_quantile(np.nan_to_num(numbers - center), 0.5))
        crosses_zero = (
            np.minimum(np.mean(numbers < 0, axis=0), np.mean(numbers > 0, axis=0)) > CONSTANTS.stretch_trim
        )
        return center, scale, np.where(crosses_zero, np.nan, -center / scale)

    @cached_property
    def _embedding(self) -> Embedding:
        return fit_embedding(self._rows, self.categorical)

    @cached_property
    def _classes(self) -> Ints:
        classes, sizes = np.unique(self.y[self.y != NO_LABEL], return_counts=True)
        return classes[np.argsort(-sizes, kind="stable")[:_MOST_CLASSES]]

    def _design(self, cells: Floats) -> Floats:
        """(k, m, d + 1) the coordinates and a constant."""
        X = self._embedding.transform(cells.reshape(-1, cells.shape[2]))
        return np.column_stack([X, np.ones(len(X))]).reshape(*cells.shape[:2], -1)

    @cached_property
    def _regressions(self) -> tuple[Floats, Floats, Floats]:
        """Ridge regressions without each fold, and last with all: min |t - Xw|^2 / n + ridge |w|^2.

        They give the weights that turn a row into its residuals, the weights that predict its class, and
        the usual sizes of the numbers' residuals.
        """
        design, n_numbers = self._design(self.cells), len(self._embedding.numbers)
        d = design.shape[2]
        labelled = (self.y != NO_LABEL)[..., None]
        targets = (self.y[..., None] == self._classes).astype(float)

        def without_each_fold(a: Floats, b: Floats) -> Floats:
            inside = [self.folds == fold for fold in range(self.folds[-1] + 1)]
            sums = np.array([np.tensordot(a[rows], b[rows], ([0, 1], [0, 1])) for rows in inside])
            return np.concatenate([sums.sum(axis=0) - sums, sums.sum(axis=0, keepdims=True)]) / self.y.size

        ridge = (CONSTANTS.regression_ridge + (d / self.y.size) ** 2) * np.eye(d)
        moments = without_each_fold(design, design)
        weights = residual_weights(moments + ridge, np.r_[self._embedding.sources, NO_COLUMN]).mT[:, :, :-1]
        if labelled.any() and not labelled.all():
            moments = without_each_fold(design * labelled, design)
        class_weights = np.linalg.solve(moments + ridge, without_each_fold(design, targets))
        unit = np.abs(design @ weights[-1, :, :n_numbers]).mean(axis=(0, 1)) + CONSTANTS.regression_ridge
        # The residual of a column that nearly always has one value is only that column again, magnified.
        unit[np.mean(design[..., :n_numbers] == 0, axis=(0, 1)) > 1 - 2 * CONSTANTS.stretch_trim] = np.nan
        return weights, class_weights, unit

    @cached_property
    def _known_values(self) -> tuple[list[tuple[Floats, Ints]], Floats]:
        """Each column's distinct values with the only fold that has each (-2 if several do), and its mode."""
        known, modes = [], []
        folds = np.repeat(self.folds, self.cells.shape[1])
        for column in self._rows.T:
            order = np.argsort(column, kind="stable")
            ordered = column[order]
            firsts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
            first, last = folds[order[firsts]], folds[order[np.r_[firsts[1:], len(order)] - 1]]
            known.append((ordered[firsts], np.where(first == last, first, -2)))
            modes.append(ordered[firsts[np.diff(firsts, append=len(order)).argmax()]])
        return known, np.array(modes)

    def _new_values(self, cells: Floats, folds: Ints) -> Bools:
        new = np.empty(cells.shape, bool)
        for j, (values, only_in) in enumerate(self._known_values[0]):
            places = np.searchsorted(values, cells[..., j]) % len(values)
            new[..., j] = (values[places] != cells[..., j]) | (only_in[places] == folds[:, None])
        return new
