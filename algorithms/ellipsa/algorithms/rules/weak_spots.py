"""Rules under which a model's loss is higher than chance would make it."""

import math
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, part, silent

from .beam import ScoredRule, best_rule, rows_of
from .bins import BINS, Bins, bin_columns
from .bounds import rounded
from .conditions import Columns, Condition, meeting
from .scan import WEIGHT_SHIFT, Goal, gains

FEWEST_ROWS = 20
LARGEST_SHARE = 1 / 3
MOST_SPOTS = 5
_SEARCHED_CELLS = 4_000_000
_PERMUTED_CELLS = 500_000
_FEWEST_SEARCHED = 10_000
_GUIDES = 10_000
_WIDTH = 8
_COST_FACTOR = 0.7
_ROUNDING_SLACK, _ROUNDING_SHARE = 0.5, 0.003
"""A round bound may cost the larger of so many nats and this share of the rule's gain."""
_WORTH_A_CONDITION = 2.0
_TOP = 1 << 16
"""The largest loss, as a whole number."""
_CAPPED = 0.99
_TILTS = 1024
_CERTAIN = 0.02
"""A bound under this share of alpha is taken as the p-value, and spares the permutations."""
_EXCEEDANCES = 5
_MOST_PERMUTATIONS = 999


@dataclass(frozen=True, eq=False)
class WeakSpot:
    conditions: tuple[Condition, ...]
    p_value: float


def find_weak_spots(
    columns: Columns, loss: Floats, alpha: float = 0.05, seed: int = 0, progress: Progress = silent
) -> list[WeakSpot]:
    """Up to five rules, of 20 rows to a third of the table each, under which `loss` is high.

    Parameters
    ----------
    columns : sequence of arrays of shape (n,)
        Floats with NaN for a blank, or category codes with -1.
    loss : array of shape (n,)
        Errors as 0 or 1, or absolute residuals.
    alpha : float
        The accepted chance of any finding where the loss does not depend on the columns.

    Returns
    -------
    list of WeakSpot
        In the order found. Each has high losses in rows that no earlier one covers.

    Notes
    -----
    A rule's score is its log likelihood ratio less a cost for its length. Its p-value is the share of
    shuffles of the losses in which the same search scores as high. By Hoeffding's inequality for sampling
    without replacement, summed over all rules, the chance that a shuffle gives any rule so high a ratio
    for its full cost is at most exp(cost - ratio). That bound stands in for the shuffles where it is
    tiny, and in tables too large to shuffle.

    References
    ----------
    Hoeffding, "Probability inequalities for sums of bounded random variables", 1963, theorem 4.

    Examples
    --------
    >>> age = np.arange(1000.0) % 100
    >>> find_weak_spots([age], (age >= 90) * 1.0)[0].conditions
    (Between(column=0, low=90.0, high=inf),)
    """
    if LARGEST_SHARE * len(loss) < FEWEST_ROWS or loss.min() == loss.max():
        return []
    values = _whole_numbers(loss)
    goal = _goal(values)
    rows = sample_rows(len(loss), max(_SEARCHED_CELLS // len(columns), _FEWEST_SEARCHED), seed)
    bins = bin_columns(columns, rows, sample_rows(len(loss), _GUIDES, seed), _cuts)
    searched = goal._replace(most=LARGEST_SHARE * len(rows))
    shuffles = _Shuffles(bins, values[rows], searched, alpha, seed, part(progress, 0.3, 1))
    spots: list[WeakSpot] = []
    fresh, unexplained = values.copy(), np.ones(len(loss), bool)
    while len(spots) < MOST_SPOTS:
        best = best_rule(
            bins, _tallies(fresh[rows]), searched, _WIDTH, part(progress, 0.05 * len(spots), 0.3)
        )
        if best is None:
            break
        conditions = [bins.condition(term.column, term.bits) for term in best.terms]
        met = meeting(conditions, columns) if len(rows) < len(loss) else rows_of(best.terms, bins)
        gain = gains(np.array([_tallies(own[met]).sum() for own in (values, fresh)]), goal).min()
        p_value = math.exp(min(best.cost - gain, 0))
        if p_value > _CERTAIN * alpha and len(loss) * len(columns) <= _PERMUTED_CELLS:
            p_value = shuffles.p_value(gain - _COST_FACTOR * best.cost)
        if p_value > alpha:
            break
        if spots:
            conditions = _without_detours(conditions, columns, _tallies(values) * unexplained, goal)
        slack = max(_ROUNDING_SLACK, _ROUNDING_SHARE * float(gain))
        conditions = rounded(conditions, columns, _tallies(fresh), goal, slack)
        covered = meeting(conditions, columns)
        if goal.fewest <= covered.sum() <= goal.most:
            spots.append(WeakSpot(tuple(conditions), p_value))
        # Rows that are accounted for now look ordinary, so the next rule must find its errors elsewhere.
        unexplained &= ~(covered | met)
        fresh[~unexplained] = int(goal.mean)
    return spots


def _without_detours(
    conditions: list[Condition], columns: Columns, tallies: Ints, goal: Goal
) -> list[Condition]:
    """Drops a condition that only steers round earlier spots, whose rows have no tally."""
    options = [conditions, *([c for c in conditions if c is not dropped] for dropped in conditions)]
    masks = [meeting(option, columns) for option in options]
    scores = gains(np.array([tallies[met].sum() for met in masks]), goal)
    scores[0] -= _WORTH_A_CONDITION
    best = np.argmax(np.where([0 < met.sum() <= goal.most for met in masks], scores, -np.inf))
    return _without_detours(options[best], columns, tallies, goal) if best else conditions


class _Shuffles:
    """The search's best scores on shuffled losses, drawn only until a score is seen to be ordinary."""

    def __init__(
        self, bins: Bins, values: Ints, goal: Goal, alpha: float, seed: int, progress: Progress
    ) -> None:
        self._bins, self._tallies, self._goal, self._progress = bins, _tallies(values), goal, progress
        self._alpha, self._count = alpha, min(math.ceil(_EXCEEDANCES / alpha) - 1, _MOST_PERMUTATIONS)
        self._rng = np.random.default_rng(seed)
        self._scores: list[float] = []

    def p_value(self, score: float) -> float:
        """Exact if it is at most alpha."""
        while True:
            p_value = (1 + sum(other >= score - 1e-9 for other in self._scores)) / (self._count + 1)
            if p_value > self._alpha or len(self._scores) == self._count:
                return p_value
            done = len(self._scores) / self._count
            shuffled = self._rng.permutation(self._tallies)
            best: ScoredRule | None = best_rule(
                self._bins, shuffled, self._goal, _WIDTH, part(self._progress, done, done)
            )
            self._scores.append(best.score if best else -math.inf)


def _tallies(values: Ints) -> Ints:
    return (1 << WEIGHT_SHIFT) + values


def _whole_numbers(loss: Floats) -> Ints:
    """Capped, so that a few huge residuals do not make a weak spot of any rows that happen to hold them."""
    excess = loss - loss.min()
    cap = np.quantile(excess[excess > 0], _CAPPED)
    return np.round(np.minimum(excess / cap, 1) * _TOP).astype(np.int64)


def _goal(values: Ints) -> Goal:
    """Tabulates, for each mean that a set of rows might have, the exponential tilt that gives that mean."""
    coarse = -(-values // 128)  # Rounding up keeps the bound on the safe side.
    counts = np.bincount(coarse)
    losses, shares = np.flatnonzero(counts) * 128.0, counts[counts > 0] / len(values)
    tilts = np.append(0, np.geomspace(1e-3, 500, 400)) / _TOP
    tilted = shares * np.exp(np.outer(tilts, losses))
    means, log_moments = tilted @ losses / tilted.sum(axis=1), np.log(tilted.sum(axis=1))
    steps = _TILTS / math.sqrt(_TOP)
    targets = (np.arange(_TILTS + 1) / steps) ** 2
    nearest = np.minimum(np.searchsorted(np.maximum.accumulate(means), targets * (1 - 1e-9)), len(tilts) - 1)
    table = np.column_stack([tilts, log_moments])[nearest]
    mean = float(values.mean())
    above = targets > mean
    ratios = (table[above, 0] * targets[above] - table[above, 1]) / (targets[above] - mean) ** 2
    sizes = float(FEWEST_ROWS), LARGEST_SHARE * len(values)
    return Goal(float(values.sum()), mean, *sizes, _COST_FACTOR, table, steps, 1.01 * float(ratios.max()))


def _cuts(numbers: Floats) -> Floats:
    """Every value if there are few, and otherwise even quantiles with a few more in each tail."""
    distinct = np.unique(numbers)
    if len(distinct) < BINS:
        return distinct[1:]
    tail = np.array([0.002, 0.005, 0.01])
    shares = np.r_[tail, np.linspace(0, 1, BINS - 6)[1:-1], 1 - tail]
    picks = np.searchsorted(distinct, numbers[(shares * len(numbers)).astype(int)])
    # A value that spans quantiles, such as the 0 of most rows, gets a bin to itself.
    places, repeats = np.unique(picks, return_counts=True)
    places = np.union1d(places, places[repeats > 1] + 1)
    return distinct[places[(places > 0) & (places < len(distinct))]]
