"""The best condition to add to a rule in each column, from one histogram of the rule's rows.

Each row has a tally: one integer with its weight in the high bits and its value in the low ones, so that
one addition sums both. A set of rows with weight n and value s has a gain:

- to describe a group of weight S, where a value is the weight of a member: log(precision x recall^2),
  which is log(s^3 / (n S^2)), and a little more if the set is exactly the group;
- to find high losses: the log likelihood ratio t s - n log E exp(t x), where x is the loss of a random
  row and the tilt t suits the mean s / n. For errors of 0 or 1 that is n KL(s / n, the table's rate).

A condition's cost is the length of its description in nats. Over all conditions exp(-cost) sums to at
most 1, which is what lets a score bound a p-value.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.kernels import kernel

from .bins import BINS, BLANK

WEIGHT_SHIFT = 40
VALUE_BITS = (1 << WEIGHT_SHIFT) - 1
EXACT_BONUS = 1.1
_MOST_LEVELS = 8
"""A condition lists at most so many categories, or all but so many."""
_BLANKS, _ONE_BOUND, _TWO_BOUNDS = 0.05, 0.6, 0.3
"""How the chances are shared among the forms of a condition on a number. The first counts twice."""


class Goal(NamedTuple):
    total: float
    """The value of all rows together."""
    mean: float
    """Their value for each unit of weight."""
    fewest: float
    most: float
    """The least and the greatest weight of a finished rule."""
    cost_factor: float
    tilts: Floats
    """(k, 2) t and log E exp(t x), for means whose square roots step evenly. Empty to describe a group."""
    steps: float = 0.0
    """The rows of `tilts` for each unit of that square root."""
    curvature: float = 0.0
    """No gain is above this times (s - n x mean)^2 / n, which rules most sets out cheaply."""


@kernel
def gains(tallies: Ints, goal: Goal) -> Floats:
    """The gain of each set of rows, whatever its size."""
    return np.array([_gain(_raw_gain(tally, 0.0, goal), goal) for tally in tallies])


@kernel
def _raw_gain(tally: int, to_beat: float, goal: Goal) -> float:
    """A number that rises with the gain and needs no logarithm, or 0 if it cannot be above `to_beat`."""
    n, s = float(tally >> WEIGHT_SHIFT), float(tally & VALUE_BITS)
    if len(goal.tilts) == 0:
        cube = s * s * s * (EXACT_BONUS if s == n == goal.total else 1.0)
        return cube / n if cube > to_beat * n else 0.0
    excess = s - n * goal.mean
    if excess <= 0 or goal.curvature * excess * excess <= to_beat * n:
        return 0.0
    step = min(int(math.sqrt(s / n) * goal.steps + 0.5), len(goal.tilts) - 1)
    return max(goal.tilts[step, 0] * s - goal.tilts[step, 1] * n, 0.0)


@kernel
def _gain(raw: float, goal: Goal) -> float:
    return raw if len(goal.tilts) else np.log(raw / goal.total**2)


@kernel
def best_conditions(
    codes: NDArray[np.uint8],
    ordered: Bools,
    sizes: Ints,
    tallies: Ints,
    rule: Ints,
    columns: Ints,
    goal: Goal,
) -> tuple[Floats, Ints]:
    """For each of `columns`, the best condition to add to `rule`, whose lines are a column and its bits.

    Returns the gains and costs, (len(columns), 2, 2), and the bits, (len(columns), 2). Along the second
    axis lie the best condition of all, and the best that leaves at most `goal.most`. No bits mean none.
    """
    histograms = _histograms(codes, tallies, rule, columns)
    scores, bits = np.zeros((len(columns), 2, 2)), np.zeros((len(columns), 2), np.int64)
    scores[:, :, 0] = -np.inf
    for place, column in enumerate(columns):
        if ordered[column]:
            _scan_ranges(histograms[place], sizes[column], goal, scores[place], bits[place])
        else:
            _scan_sets(histograms[place], sizes[column], goal, scores[place], bits[place])
    return scores, bits


@kernel
def _histograms(codes: NDArray[np.uint8], tallies: Ints, rule: Ints, columns: Ints) -> Ints:
    rows, count = np.arange(len(codes)).astype(np.uint32), len(codes)
    for line in range(len(rule)):
        column, bits, kept = np.uint32(rule[line, 0]), rule[line, 1], 0
        for place in range(count):
            row = rows[place]
            rows[np.uint32(kept)] = row
            kept += bits >> codes[row, column] & 1
        count = kept
    histograms, unsigned = np.zeros((len(columns), BINS), np.int64), columns.astype(np.uint32)
    for row in rows[:count]:
        tally = tallies[row]
        for place in range(len(unsigned)):
            histograms[place, codes[row, unsigned[place]]] += tally
    return histograms


@kernel
def _offer(tally: int, chosen: int, cost: float, goal: Goal, scores: Floats, bits: Ints) -> None:
    weight = tally >> WEIGHT_SHIFT
    raw = _raw_gain(tally, 0.0, goal) if weight >= goal.fewest else 0.0
    if raw > 0:
        gain = _gain(raw, goal)
        for kind in range(2 if weight <= goal.most else 1):
            if gain - goal.cost_factor * cost > scores[kind, 0] - goal.cost_factor * scores[kind, 1]:
                scores[kind, 0], scores[kind, 1], bits[kind] = gain, cost, chosen


@kernel
def _scan_ranges(histogram: Ints, size: int, goal: Goal, scores: Floats, bits: Ints) -> None:
    below = np.zeros(size + 1, np.int64)
    # The best range with two bounds starts and ends with a bin that is worth having.
    worth, n_worth = np.empty(size, np.int64), 0
    least_mean = goal.mean if len(goal.tilts) else 0.0
    for place in range(size):
        tally = histogram[place]
        below[place + 1] = below[place] + tally
        worth[n_worth] = place
        n_worth += 0 < place < size - 1 and (tally & VALUE_BITS) > least_mean * (tally >> WEIGHT_SHIFT)
    if histogram[BLANK]:
        _offer(histogram[BLANK], -1 << BLANK, -math.log(_BLANKS), goal, scores, bits)
        _offer(below[size], ~(-1 << size), -math.log(_BLANKS), goal, scores, bits)
    if size < 2:
        return
    cost = math.log(2 * (size - 1) / _ONE_BOUND)
    for cut in range(1, size):
        if histogram[cut - 1]:
            _offer(below[cut], ~(-1 << cut), cost, goal, scores, bits)
        if histogram[cut]:
            _offer(below[size] - below[cut], ~(-1 << size) & (-1 << cut), cost, goal, scores, bits)
    if n_worth:
        cost = math.log((size - 1) * (size - 2) / 2 / _TWO_BOUNDS)
        for most in (np.inf, goal.most):
            tally, chosen = _best_range(below, worth[:n_worth], most, goal)
            _offer(tally, chosen, cost, goal, scores, bits)
            if tally >> WEIGHT_SHIFT <= goal.most:
                break


@kernel
def _best_range(below: Ints, ends: Ints, most: float, goal: Goal) -> tuple[int, int]:
    best, best_tally, chosen = 0.0, 0, 0
    for start in range(len(ends)):
        first = ends[start]
        for last in ends[start:]:
            tally = below[last + 1] - below[first]
            if goal.fewest <= tally >> WEIGHT_SHIFT <= most:
                raw = _raw_gain(tally, best, goal)
                if raw > best:
                    best, best_tally, chosen = raw, tally, ~(-2 << last) & (-1 << first)
    return best_tally, chosen


@kernel
def _scan_sets(histogram: Ints, size: int, goal: Goal, scores: Floats, bits: Ints) -> None:
    """Each category alone, and the runs of categories from the highest mean down."""
    means = np.zeros(BINS)
    for place in range(BINS):
        if histogram[place] and (place < size or place == BLANK):
            means[place] = (histogram[place] & VALUE_BITS) / (histogram[place] >> WEIGHT_SHIFT)
    levels, tally, chosen = size + 1, 0, 0
    cost = single_cost = math.log(size * levels)
    for count in range(1, levels):
        place = int(np.argmax(means))
        if means[place] <= 0:
            break
        means[place] = 0
        tally, chosen = tally + histogram[place], chosen | 1 << place
        _offer(histogram[place], 1 << place, single_cost, goal, scores, bits)
        if min(count, levels - count) <= _MOST_LEVELS:
            _offer(tally, chosen, cost, goal, scores, bits)
        cost += math.log((levels - count) / (count + 1))
