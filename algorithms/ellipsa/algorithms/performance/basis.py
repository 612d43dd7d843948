"""Columns as bounded terms for a linear model, so that a wild value cannot carry an estimate away."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats

_MOST_LEVELS = 16
_PRIOR_DEVIATION = 0.25
"""What a term is expected to add to the log odds. Scaled by it, their weights are of order 1."""


@dataclass(frozen=True, eq=False)
class ColumnTerms:
    """A number gives its rank, a bend and its tails, and a category its commonest levels. Blanks count."""

    known: tuple[Floats, ...]
    """For each column its sorted numbers, or its commonest levels."""
    categorical: Bools
    has_blanks: Bools

    def terms(self, X: Floats) -> Floats:
        """(n, terms) for rows X (n, d)."""
        return _PRIOR_DEVIATION * np.vstack([np.empty((0, len(X))), *self._each(X)]).T.astype(float)

    def _each(self, X: Floats) -> Iterator[Floats | Bools]:
        for values, known, categorical, has_blanks in zip(
            X.T, self.known, self.categorical, self.has_blanks, strict=True
        ):
            blank = np.isnan(values)
            if has_blanks:
                yield blank
            if categorical:
                yield known[:, None] == values
            elif len(known):
                order, rank = np.argsort(values), np.empty(len(values))
                ordered = values[order]  # Sorted keys are found several times as fast.
                rank[order] = known.searchsorted(ordered) + known.searchsorted(ordered, "right")
                rank = rank / len(known) - 1
                for term in (rank, rank**2 - 1 / 3, (rank**2) ** 2 * rank):
                    yield np.where(blank, 0, term)


def fit_basis(X: Floats, categorical: Bools) -> ColumnTerms:
    """From rows X (n, d), in which NaN is a blank and the `categorical` (d,) columns hold codes."""
    known = []
    for values, is_category in zip(X.T, categorical, strict=True):
        present = np.sort(values[~np.isnan(values)])
        levels, counts = np.unique_counts(present)
        known.append(levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]] if is_category else present)
    return ColumnTerms(tuple(known), categorical, np.isnan(X).any(axis=0))
