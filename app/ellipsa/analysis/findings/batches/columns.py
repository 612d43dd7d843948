"""How one column changed, as a clause that is checked against the cells before it is said."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, mid_ranks, sample_rows
from ellipsa.algorithms.shift.diagnosis.changes import Change
from ellipsa.algorithms.shift.row_model.embedding import center_and_scale
from ellipsa.algorithms.shift.testing.probes import Aspect
from ellipsa.data.table import Column
from ellipsa.wording import excerpt, number, percent

_CLEAR_CORRELATION_CHANGE = 0.1
_FEWER_VALUES = 0.7
_CLEAR_FACTOR = 2.0
_LIKE_SHARES = 3.0
_MOSTLY = 0.9
_NEARLY_ALL = 0.99
_MOST_REGRESSED = (5_000, 50)
_MOST_RANKED_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class ColumnPair:
    """One column in the reference and in a batch, with the same codes for the same categories."""

    reference: Column
    batch: Column

    @property
    def name(self) -> str:
        return self.reference.name

    @property
    def is_number(self) -> bool:
        return self.reference.kind == "number"

    @cached_property
    def before(self) -> Floats:
        return cells_of(self.reference)

    @cached_property
    def after(self) -> Floats:
        return cells_of(self.batch)

    @cached_property
    def present(self) -> tuple[Floats, Floats]:
        return self.before[~np.isnan(self.before)], self.after[~np.isnan(self.after)]

    def measure(self, statistic: Callable[[Floats], float | np.floating]) -> tuple[float, float]:
        """Of the cells that are not blank, before and after."""
        before, after = (float(statistic(cells)) if len(cells) else np.nan for cells in self.present)
        return before, after


def cells_of(column: Column) -> Floats:
    """Numbers or category codes, with NaN for a blank."""
    return column.values if column.kind == "number" else np.where(column.absent, np.nan, column.values)


def column_clause(change: Change, columns: Sequence[ColumnPair]) -> str | None:
    """The change in words, or None if the plain figures do not bear it out."""
    assert change.column is not None
    pair = columns[change.column]
    if change.aspect is Aspect.CORRELATION:
        return _correlation(pair, columns[int(change.detail)])
    if change.aspect is Aspect.OFFSET and pair.is_number:
        return _offset(pair, change, columns)
    return _CLAUSES[change.aspect](pair, change)


def evident_clause(pair: ColumnPair) -> str | None:
    """A change that is plain from the cells, whichever of the test's measures saw it best."""
    before, after = pair.present
    if (
        len(after) == len(pair.after)
        and np.all(after == after[0])
        and np.mean(before == after[0]) < _NEARLY_ALL
    ):
        return _value(pair, Change(Aspect.VALUE, None, float(after[0]), 1, 0))
    return _scaled(pair) if pair.is_number and 2 * len(after) > len(pair.after) else None


def from_to(before: float, after: float) -> str:
    """'117 to 141', with as many digits as tell the two apart."""
    digits = next((n for n in range(3, 12) if number(before, n) != number(after, n)), 3)
    return f"{number(before, digits)} to {number(after, digits)}"


def share_change(before: float, after: float) -> str:
    """'30% of rows (reference 4%)'."""
    now, then = percent(after), percent(before)
    if now == then:
        now, then = f"{number(100 * after)}%", f"{number(100 * before)}%"
    return f"{now} of rows (reference {then})"


def _bears_out(before: float, after: float, change: Change) -> bool:
    return bool((after - before) * change.effect > 0)


def _level(pair: ColumnPair, change: Change) -> str | None:
    word = "higher" if change.effect > 0 else "lower"
    if change.aspect is Aspect.RANK and _bears_out(*(medians := pair.measure(np.median)), change):
        return f"{pair.name} is {word} (median {from_to(*medians)})"
    means = pair.measure(np.mean)
    return f"{pair.name} is {word} (mean {from_to(*means)})" if _bears_out(*means, change) else None


def _scaled(pair: ColumnPair) -> str | None:
    """A column of one sign whose values other than 0 are all some times larger or smaller."""
    before, after = (cells[cells != 0] for cells in pair.present)
    shares = len(before) / len(pair.before), len(after) / len(pair.after)
    if min(len(before), len(after)) < 2 or max(shares) > _LIKE_SHARES * min(shares):
        return None
    then, now = (np.quantile(cells, [0.1, 0.5, 0.9], method="nearest") for cells in (before, after))
    if not (np.all(then * now > 0) and then[0] * then[2] > 0):
        return None
    factors = now / then
    if factors.min() < _CLEAR_FACTOR and factors.max() > 1 / _CLEAR_FACTOR:
        return None
    factor, word = (factors[1], "large") if factors[1] > 1 else (1 / factors[1], "small")
    median, medians = "median without zeros", (then[1], now[1])
    if min(shares) > _MOSTLY:
        median, medians = "median", pair.measure(np.median)
    times = number(float(f"{factor:.2g}"))
    return f"{pair.name} is about {times} times as {word} ({median} {from_to(*medians)})"


def _steps(pair: ColumnPair, change: Change) -> str:
    return f"{pair.name} {'jumps about more' if change.effect > 0 else 'moves less'} from row to row"


def _mode(cells: Floats) -> float:
    values, counts = np.unique(cells, return_counts=True)
    return float(values[counts.argmax()])


def _run(pair: ColumnPair, change: Change) -> str:
    if change.effect < 0:
        return f"{pair.name} keeps one value for fewer rows on end than usual"
    return f"{pair.name} sticks at one value for longer than usual"


def _new_values(pair: ColumnPair, change: Change) -> str | None:
    before, after = pair.present
    new = after[np.isin(after, before, invert=True)]
    if not len(new):
        return None
    if not pair.is_number and np.mean(new == _mode(new)) > 0.5:
        return _value(pair, replace(change, detail=_mode(new)))
    return f"{pair.name} has values that the reference lacks in {percent(len(new) / len(pair.after))} of rows"


def _spread(pair: ColumnPair, change: Change) -> str | None:
    lows = pair.measure(lambda cells: np.quantile(cells, 0.1))
    highs = pair.measure(lambda cells: np.quantile(cells, 0.9))
    word = "more" if change.effect > 0 else "less"
    if change.aspect is Aspect.RANK_SPREAD and _bears_out(highs[0] - lows[0], highs[1] - lows[1], change):
        then, now = map(from_to, lows, highs, strict=False)
        return f"{pair.name} varies {word} (80% of rows within {now}, reference {then})"
    deviations = pair.measure(np.std)
    if _bears_out(*deviations, change):
        return f"{pair.name} varies {word} (standard deviation {from_to(*deviations)})"
    return None


def _share(pair: ColumnPair, change: Change, state: str, holds: Callable[[Floats], Bools]) -> str | None:
    shares = float(holds(pair.before).mean()), float(holds(pair.after).mean())
    return f"{pair.name} is {state} in {share_change(*shares)}" if _bears_out(*shares, change) else None


def _nearest_cell(pair: ColumnPair, value: float) -> float:
    """The test rounds values to single precision; the sentence quotes them as the file has them."""
    cells = np.concatenate(pair.present)
    return float(cells[np.argmin(np.abs(cells - value))])


def _tail(pair: ColumnPair, change: Change) -> str | None:
    exact = _nearest_cell(pair, change.detail)
    side, beyond = ("below", np.less) if change.aspect is Aspect.LOW_TAIL else ("above", np.greater)
    for digits in range(3, 16):
        limit = float(f"{exact:.{digits}g}")
        if np.mean(beyond(pair.after, limit) != beyond(pair.after, exact)) < 0.01:
            break
    clause = _share(pair, change, f"{side} {number(limit, digits)}", lambda cells: beyond(cells, limit))
    usual_end, end = pair.measure(np.min if change.aspect is Aspect.LOW_TAIL else np.max)
    if clause and change.effect > 0 and beyond(end, usual_end):
        return f"{clause}, reaching {number(end, digits)}"
    return clause


def _value(pair: ColumnPair, change: Change) -> str | None:
    """Of the change's value, or without one the commonest on the side that has more of it."""
    if np.isnan(change.detail) and change.aspect is Aspect.CATEGORY:
        return _blank(pair, change)
    if not len(pair.present[change.effect > 0]):
        return None
    value = (
        _mode(pair.present[change.effect > 0])
        if np.isnan(change.detail)
        else _nearest_cell(pair, change.detail)
    )
    text = number(value, 7) if pair.is_number else excerpt(pair.batch.levels[int(value)])
    return _share(pair, change, text, lambda cells: cells == value)


def _blank(pair: ColumnPair, change: Change) -> str | None:
    return _share(pair, change, "blank", np.isnan)


def _ties(pair: ColumnPair, change: Change) -> str | None:
    before, after = pair.present
    n = min(len(before), len(after))
    if not n:
        return None
    rng = np.random.default_rng(0)
    distinct = [len(np.unique(rng.choice(cells, n, replace=False))) for cells in (before, after)]
    if distinct[1] < _FEWER_VALUES * distinct[0]:
        figures = f"{distinct[1]:,} in {n:,} rows, reference {distinct[0]:,}"
        return f"{pair.name} takes fewer distinct values ({figures})"
    counts = np.unique(before, return_counts=True)[1]
    usual, unseen = np.count_nonzero(counts == 1) / len(pair.before), np.isin(after, before, invert=True)
    if change.effect < 0 and unseen.sum() / len(pair.after) > usual:
        return (
            f"{pair.name} has values that the reference lacks in {percent(unseen.sum() / len(pair.after))} "
            f"of rows, where {percent(usual)} would be usual"
        )
    return None


def _offset(pair: ColumnPair, change: Change, columns: Sequence[ColumnPair]) -> str:
    """With the amount, if a plain regression on the other numbers bears it out."""
    most_rows, most_columns = _MOST_REGRESSED
    numbers = [pair, *(other for other in columns if other.is_number and other is not pair)][:most_columns]
    before, after = (
        np.column_stack([cells[sample_rows(len(cells), most_rows)] for cells in side])
        for side in zip(*((other.before, other.after) for other in numbers), strict=True)
    )
    before, after = (rows[~np.isnan(rows).any(axis=1)] for rows in (before, after))
    amount = ""
    if len(before) > 2 * len(numbers) and len(after):
        center, scale = center_and_scale(before)
        before, after = (before - center) / scale, (after - center) / scale
        slopes = np.linalg.lstsq(np.column_stack([np.ones(len(before)), before[:, 1:]]), before[:, 0])[0]
        gap = scale[0] * np.mean(after[:, 0] - after[:, 1:] @ slopes[1:] - slopes[0])
        amount = f"about {number(float(f'{abs(gap):.2g}'))} " if gap * change.effect > 0 else ""
    return (
        f"{pair.name} is {amount}{'higher' if change.effect > 0 else 'lower'} than the other columns suggest"
    )


def _fit(pair: ColumnPair, change: Change) -> str:
    if change.aspect is Aspect.SCATTER:
        return f"{pair.name} follows the other columns less closely"
    return f"{pair.name} relates differently to the other columns"


def _rank_correlation(a: Floats, b: Floats) -> float:
    both = np.flatnonzero(~np.isnan(a) & ~np.isnan(b))
    both = both[sample_rows(len(both), _MOST_RANKED_ROWS)]
    ranks = [mid_ranks(cells[both]) for cells in (a, b)]
    if not (len(both) and np.ptp(ranks, axis=1).all()):
        return np.nan
    return float(np.asarray(np.corrcoef(ranks))[0, 1])


def _correlation(a: ColumnPair, b: ColumnPair) -> str | None:
    if not (a.is_number and b.is_number):
        return f"{a.name} and {b.name} go together differently"
    before, after = _rank_correlation(a.before, b.before), _rank_correlation(a.after, b.after)
    if not abs(after - before) >= _CLEAR_CORRELATION_CHANGE:
        return None
    figures = " to ".join(f"{round(value, 2) + 0.0:.2f}" for value in (before, after))
    return f"{a.name} relates differently to {b.name} (rank correlation {figures})"


_CLAUSES: dict[Aspect, Callable[[ColumnPair, Change], str | None]] = {
    Aspect.MEAN: _level,
    Aspect.RANK: _level,
    Aspect.SPREAD: _spread,
    Aspect.RANK_SPREAD: _spread,
    Aspect.LOW_TAIL: _tail,
    Aspect.HIGH_TAIL: _tail,
    Aspect.VALUE: _value,
    Aspect.CATEGORY: _value,
    Aspect.BLANK: _blank,
    Aspect.TIES: _ties,
    Aspect.STEPS: _steps,
    Aspect.RUN: _run,
    Aspect.NEW_VALUES: _new_values,
    Aspect.OFFSET: _fit,
    Aspect.SCATTER: _fit,
    Aspect.SLOPE: _fit,
    Aspect.STRETCH: _fit,
}
