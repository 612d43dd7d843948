"""The rule that best tells a group of rows from the rest."""

from collections.abc import Collection

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, silent

from .beam import best_rule
from .bins import bin_columns
from .bounds import rounded
from .conditions import Columns, Condition
from .scan import WEIGHT_SHIFT, Goal

CELLS = 2_000_000
_FEWEST_ROWS = 2_000
_WIDTH = 4
_COST_FACTOR = 0.004
"""A condition of one bound must raise precision x recall^2 by about 3%, or make the rule exact."""
_ROUNDING_SLACK = 0.01
_ROUGH, _SAMPLED_ENOUGH = 0.5, 20
"""A rule that scores below the first is bounded on the sample, if that would hold so many of the group."""
_FAVOUR = 0.4
_QUANTILES = np.array(
    [0, 0.005, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.995, 1]
)


def describe_group(
    columns: Columns,
    group: Ints,
    favoured: Collection[int] = (),
    cells: int = CELLS,
    progress: Progress = silent,
) -> list[Condition]:
    """Up to three conditions that the rows `group` meet and few others do.

    Parameters
    ----------
    columns : sequence of arrays of shape (n,)
        Floats with NaN for a blank, or category codes with -1.
    group : array of int
        Distinct rows.
    favoured : collection of int
        Columns to keep to, if they do nearly as well as all.
    cells : int
        The conditions of a larger table are chosen on a sample of so many cells. Those that fit closely, or
        are for a small group, are then bounded on all rows.

    Returns
    -------
    list of Condition
        Those of the highest precision x recall^2, less a small cost for their length. Empty if none
        does better than no rule.

    Examples
    --------
    >>> describe_group([np.arange(100.0)], np.arange(70, 100))
    [Between(column=0, low=70.0, high=inf)]
    """
    member = np.zeros(len(columns[0]), np.int64)
    member[group] = 1
    if not 0 < len(group) < len(member):
        return []
    rows, weights = _sample(group, np.flatnonzero(member == 0), max(cells // len(columns), _FEWEST_ROWS))
    bins = bin_columns(columns, rows, rows[member[rows] == 1], _cuts)
    values = weights * member[rows]
    tallies, goal = (weights << WEIGHT_SHIFT) + values, _goal(int(values.sum()), int(weights.sum()))
    best = best_rule(bins, tallies, goal, _WIDTH, progress)
    if best is None or best.score <= np.log(goal.mean):
        return []
    if favoured:
        narrow = best_rule(bins, tallies, goal, _WIDTH, progress, np.array(sorted(favoured)))
        best = narrow if narrow and narrow.score + _FAVOUR >= best.score else best
    conditions = [bins.condition(term.column, term.bits) for term in best.terms]
    if best.score < np.log(_ROUGH) and len(group) >= _SAMPLED_ENOUGH * weights.max():
        return rounded(conditions, [values[rows] for values in columns], tallies, goal, _ROUNDING_SLACK)
    tallies, goal = (1 << WEIGHT_SHIFT) + member, _goal(len(group), len(member))
    if len(rows) < len(member):  # Rounding keeps a rule exact only if it starts so.
        conditions = rounded(conditions, columns, tallies, goal, 0.0)
    return rounded(conditions, columns, tallies, goal, _ROUNDING_SLACK)


def _goal(members: int, rows: int) -> Goal:
    return Goal(float(members), members / rows, 1.0, np.inf, _COST_FACTOR, np.empty((0, 2)))


def _sample(group: Ints, others: Ints, at_most: int) -> tuple[Ints, Ints]:
    """Rows of both sides, and how many rows each stands for. The smaller side is thinned last."""
    rows, weights = [], []
    for side, opposite in ((group, others), (others, group)):
        stride = -(-len(side) // (at_most - min(len(opposite), at_most // 2)))
        rows.append(side[sample_rows(len(side), -(-len(side) // stride))])
        weights.append(np.full(len(rows[-1]), stride))
    return np.concatenate(rows), np.concatenate(weights)


def _cuts(numbers: Floats) -> Floats:
    """Just before and just after the group's own quantiles, so that a tiny group can be fitted tightly."""
    picks = numbers[np.round(_QUANTILES * (len(numbers) - 1)).astype(int)]
    return np.union1d(picks, np.nextafter(picks, np.inf))
