"""A reference in the order in which its rows depend on each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.rows import Cleaning, Rows, most_rows

from .clocks import counts_time
from .dependence import dependence_p_value
from .yardstick import Yardstick

_RUNS = 16
_FEWEST_STRETCH_ROWS = 5
_MOST_STRETCHES = 100
_ENOUGH_STRETCHES = 30
_MOST_CELLS = 300_000
_ENOUGH_STRETCH_ROWS = 100
_REMEMBERED = 4


@dataclass(frozen=True, eq=False)
class Series:
    rows: Rows
    y: Ints
    categorical: Bools
    cleaning: Cleaning
    order: Ints
    clock: int | None
    """Which of the candidate times gave the order. None for the rows' own."""
    middle_span: float
    """How long the middle half of the rows lasts by that clock."""
    _yardsticks: dict[int, Yardstick] = field(default_factory=dict)

    def n_stretches(self, n_batch: int) -> int:
        """How many stretches a batch is judged against. If that many do not fit, they are shorter than it."""
        n = len(self.order)
        return min(max(round(n / n_batch), CONSTANTS.fewest_stretches), n // _FEWEST_STRETCH_ROWS)

    def yardstick(self, k: int) -> tuple[Yardstick, int]:
        """For the reference cut in `k`; and the step at which rows are taken, to bound the work."""
        n, n_columns = len(self.order), len(self.categorical)
        length = n // k
        n_taken = min(
            k, int(np.clip(_MOST_CELLS // (length * n_columns), _ENOUGH_STRETCHES, _MOST_STRETCHES))
        )
        step = max(1, length // max(_MOST_CELLS // (n_taken * n_columns), _ENOUGH_STRETCH_ROWS))
        if (found := self._yardsticks.get(k)) is None:
            starts = np.linspace(0, k - 1, n_taken).round().astype(np.int64) * n // k
            taken = self.order[starts[:, None] + np.arange(0, length, step)]
            cells = self.cleaning(self.rows[taken.ravel()]).reshape(*taken.shape, n_columns)
            if len(self._yardsticks) >= _REMEMBERED:
                self._yardsticks.clear()
            found = self._yardsticks[k] = Yardstick(cells, self.y[taken], self.categorical)
        return found, step


def runs_in_order(order: Ints, n_columns: int) -> Ints:
    """All of `order`, or evenly spaced runs of it with as many rows as the test takes."""
    length = most_rows(n_columns) // _RUNS
    if len(order) <= length * _RUNS:
        return order
    return order[
        (np.linspace(0, len(order) - length, _RUNS).astype(np.int64)[:, None] + np.arange(length)).ravel()
    ]


def find_series(
    rows: Rows, y: Ints, categorical: Bools, roundable: Bools, times: Sequence[Floats], names: Sequence[str]
) -> tuple[Series | None, Cleaning]:
    """The series, if the rows are one in the order of some of the `times` or else in their own.

    The cleaning blanks out the columns that only count time.
    """
    clocks = np.zeros(len(categorical), bool)
    for clock in (*range(len(times)), None):
        order = np.arange(len(rows)) if clock is None else np.argsort(times[clock], kind="stable")
        taken = runs_in_order(order, len(categorical))
        sample = Cleaning(roundable, np.zeros_like(clocks))(rows[taken])
        columns = list(zip(sample.T, names, categorical.tolist(), strict=True))
        clocks |= [counts_time(*column, in_series=False) for column in columns]
        alpha = CONSTANTS.dependence_alpha if clock is None else CONSTANTS.dated_dependence_alpha
        if dependence_p_value(np.where(clocks, 0, sample), y[taken], categorical) <= alpha:
            cleaning = Cleaning(roundable, clocks | [counts_time(*c, in_series=True) for c in columns])
            span = np.nan if clock is None else middle_span(times[clock])
            return Series(rows, y, categorical, cleaning, order, clock, span), cleaning
    return None, Cleaning(roundable, clocks)


def middle_span(times: Floats) -> float:
    """The interquartile range of the times that are known."""
    known = times[~np.isnan(times)]
    return float(np.ptp(np.quantile(known, [0.25, 0.75]))) if len(known) else np.nan
