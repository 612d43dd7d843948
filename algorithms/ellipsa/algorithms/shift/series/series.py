"""A reference in the order in which its rows depend on each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.rows import Cleaning, RowSource, most_rows

from .clocks import counts_time, rises_steadily, run_length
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
    rows: RowSource
    y: Ints
    categorical: Bools
    cleaning: Cleaning
    order: Ints
    clock: int | None
    """Which of the candidate times gave the order. None for the rows' own."""
    middle_span: float
    """How long the middle 90% of the rows last by that clock."""
    rising: dict[int, float]
    """The columns that only rise or fall, which are either clocks or sort keys, with their middle spans."""
    runs: dict[int, float]
    """The categories that name runs of rows, as a site does, with the mean length of a run."""
    in_blocks: bool
    """Its rows are independent between a few change points, as if sorted by a class that is not given."""
    _yardsticks: dict[int, Yardstick] = field(default_factory=dict)

    def spanned_by(self, rows: Floats) -> bool:
        """Whether rows cover a rising column, or the runs, far more widely than a stretch would."""
        widely = [middle_span(rows[:, j]) > span / 2 > 0 for j, span in self.rising.items()]
        widely += [len(np.unique(rows[:, j])) > 2 * (1 + len(rows) / run) for j, run in self.runs.items()]
        return any(widely)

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
    rows: RowSource,
    y: Ints,
    categorical: Bools,
    roundable: Bools,
    times: Sequence[Floats],
    names: Sequence[str],
) -> tuple[Series | None, Cleaning]:
    """The series, if the rows are one in the order of some of the `times` or else in their own.

    The cleaning blanks out the columns that surely count time. The series' own adds the rising ones,
    and those that name its runs.
    """
    clocks = np.zeros(len(categorical), bool)
    for clock in (*range(len(times)), None):
        order = np.arange(len(rows)) if clock is None else np.argsort(times[clock], kind="stable")
        taken = runs_in_order(order, len(categorical))
        sample = Cleaning(roundable, np.zeros_like(clocks))(rows[taken])
        columns = list(zip(sample.T, names, categorical.tolist(), strict=True))
        clocks |= [counts_time(*column) for column in columns]
        alpha = CONSTANTS.dependence_alpha if clock is None else CONSTANTS.dated_dependence_alpha
        test = partial(dependence_p_value, np.where(clocks, 0, sample), y[taken], categorical)
        if test() <= alpha:
            in_blocks = clock is None and test(CONSTANTS.change_points) > CONSTANTS.dated_dependence_alpha
            rises = ~clocks & ~categorical & [rises_steadily(cells) for cells in sample.T]
            rising = {j: middle_span(sample[:, j]) for j in np.flatnonzero(rises).tolist()}
            lengths = np.array([run_length(cells) for cells in sample.T]) * categorical
            runs = {j: float(lengths[j]) for j in np.flatnonzero(lengths).tolist()}
            span = np.nan if clock is None else middle_span(times[clock])
            series = Series(
                rows,
                y,
                categorical,
                Cleaning(roundable, clocks | rises | (lengths > 0)),
                order,
                clock,
                span,
                rising,
                runs,
                in_blocks,
            )
            return series, Cleaning(roundable, clocks)
    return None, Cleaning(roundable, clocks)


def middle_span(times: Floats) -> float:
    """The range of the middle 90% of the times that are known."""
    known = times[~np.isnan(times)]
    return float(np.ptp(np.quantile(known, [0.05, 0.95]))) if len(known) else np.nan
