"""How unusual a row is, as the share of held-out reference rows that are more ordinary."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.shift.constants import CONSTANTS


@dataclass(frozen=True, eq=False)
class RowScale:
    center: Floats
    spread: Floats
    held_out: Floats
    """The held-out rows' combined outlyingness, sorted."""

    def scores(self, outlyingness: Floats) -> Floats:
        """(n,) from 0 to 1 for (k, n) outlier scores. Past the farthest held-out row they still rise."""
        combined = _combined(outlyingness, self.center, self.spread)
        beyond = np.maximum(combined - self.held_out[-1], 0)
        return (np.searchsorted(self.held_out, combined) + beyond / (1 + beyond)) / (len(self.held_out) + 1)

    @property
    def unusual_share(self) -> float:
        """The chance that a clean row is called unusual."""
        places = len(self.held_out) + 1
        return max(1, int(CONSTANTS.unusual_share * places)) / places

    def unusual(self, scores: Floats) -> Ints:
        return np.flatnonzero(scores > 1 - self.unusual_share - 1e-9)


def fit_row_scale(outlyingness: Floats) -> RowScale:
    center, spread = outlyingness.mean(axis=1, keepdims=True), outlyingness.std(axis=1, keepdims=True) + 1e-2
    # The margin makes a row equal to a held-out one rank below it, whatever the rounding.
    return RowScale(center, spread, np.sort(_combined(outlyingness, center, spread)) + 1e-3)


def _combined(outlyingness: Floats, center: Floats, spread: Floats) -> Floats:
    return ((outlyingness - center) / spread).mean(axis=0)
