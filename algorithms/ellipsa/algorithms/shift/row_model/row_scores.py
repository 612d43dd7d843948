"""How unusual a row is, as the share of held-out reference rows that are more ordinary."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints

_UNUSUAL_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class RowScale:
    center: Floats
    spread: Floats
    held_out: Floats
    """The held-out rows' combined oddness, sorted."""

    def scores(self, oddness: Floats) -> Floats:
        """(n,) from 0 to 1 for (k, n) measures of oddness. Past the oddest held-out row they still rise."""
        combined = _combined(oddness, self.center, self.spread)
        beyond = np.maximum(combined - self.held_out[-1], 0)
        return (np.searchsorted(self.held_out, combined) + beyond / (1 + beyond)) / (len(self.held_out) + 1)

    @property
    def unusual_share(self) -> float:
        """The chance that a clean row is called unusual."""
        places = len(self.held_out) + 1
        return max(1, int(_UNUSUAL_SHARE * places)) / places

    def unusual(self, scores: Floats) -> Ints:
        return np.flatnonzero(scores > 1 - self.unusual_share - 1e-9)


def fit_row_scale(oddness: Floats) -> RowScale:
    center, spread = oddness.mean(axis=1, keepdims=True), oddness.std(axis=1, keepdims=True) + 1e-2
    # The margin makes a row equal to a held-out one rank below it, whatever the rounding.
    return RowScale(center, spread, np.sort(_combined(oddness, center, spread)) + 1e-3)


def _combined(oddness: Floats, center: Floats, spread: Floats) -> Floats:
    return ((oddness - center) / spread).mean(axis=0)
