"""The search: a beam that adds conditions, then swaps of one condition at a time from its best rules."""

import math
from typing import NamedTuple

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Ints
from ellipsa.algorithms.common.progress import Progress

from .bins import Bins
from .scan import Goal, best_conditions

MAX_CONDITIONS = 3
_TIE = 1e-8
"""Of equal rules, that on earlier columns wins: a later column more often derives from an earlier."""
_SHORTLIST = 40
"""Of more columns than this, later conditions use only those that do best alone."""


class Term(NamedTuple):
    column: int
    bits: int
    cost: float


type Terms = tuple[Term, ...]


class ScoredRule(NamedTuple):
    score: float
    """The gain, less the goal's share of the cost."""
    terms: Terms
    cost: float


def best_rule(
    bins: Bins, tallies: Ints, goal: Goal, width: int, progress: Progress, columns: Ints | None = None
) -> ScoredRule | None:
    """The rule of the highest score that the search meets, or None if no condition gains anything.

    A beam alone fixes its first bounds on evidence that the later conditions had not yet sharpened.
    So each condition of its best rules is then dropped, or replaced by the best given the others.
    """
    search = _Search(bins, tallies, goal, width, progress, columns)
    beam: list[Terms] = [()]
    finished: list[ScoredRule] = []
    for _ in range(MAX_CONDITIONS):
        steps = [search.extensions(terms) for terms in beam]
        finished += (rule for _, fitting in steps for rule in fitting)
        beam = [rule.terms for rule in _distinct([rule for rules, _ in steps for rule in rules], width)]
    return max(map(search.improved, _distinct(finished, (width + 1) // 2)), default=None)


def rows_of(terms: Terms, bins: Bins) -> Bools:
    met = np.ones(len(bins.codes), bool)
    for term in terms:
        met &= (np.int64(term.bits) >> bins.codes[:, term.column] & 1).astype(bool)
    return met


def _distinct(rules: list[ScoredRule], count: int) -> list[ScoredRule]:
    """The best rules, no two on the same columns."""
    best: dict[frozenset[int], ScoredRule] = {}
    for rule in sorted(rules, reverse=True):
        best.setdefault(frozenset(term.column for term in rule.terms), rule)
        if len(best) == count:
            break
    return list(best.values())


class _Search:
    def __init__(
        self, bins: Bins, tallies: Ints, goal: Goal, width: int, progress: Progress, columns: Ints | None
    ) -> None:
        self._table = bins.codes, bins.ordered, bins.sizes, tallies
        self._goal, self._width, self._progress = goal, width, progress
        self._columns = np.arange(len(bins.sizes)) if columns is None else columns
        self._column_cost = math.log(len(bins.sizes))
        self._known: dict[Terms, tuple[list[ScoredRule], list[ScoredRule]]] = {}

    def extensions(self, terms: Terms) -> tuple[list[ScoredRule], list[ScoredRule]]:
        """The best rules with one more condition: of any size, and of a size that may be reported."""
        key = tuple(sorted(terms))
        if key not in self._known:
            self._progress(0.0)
            self._known[key] = self._extend(terms)
        return self._known[key]

    def improved(self, rule: ScoredRule) -> ScoredRule:
        while True:
            terms = rule.terms
            starts = [terms[:place] + terms[place + 1 :] for place in range(len(terms))]
            starts += [terms] if len(terms) < MAX_CONDITIONS else [(term,) for term in terms]
            best = max([rule, *(other for start in starts for other in self.extensions(start)[1][:1])])
            if best.score <= rule.score + 1e-9:
                return rule
            rule = best

    def _extend(self, terms: Terms) -> tuple[list[ScoredRule], list[ScoredRule]]:
        used = {term.column for term in terms}
        columns = [column for column in self._columns.tolist() if column not in used]
        rule = np.array([term[:2] for term in terms], np.int64).reshape(-1, 2)
        found, bits = best_conditions(*self._table, rule, np.array(columns, np.int64), self._goal)
        count = len(terms) + 1
        cost = sum(term.cost for term in terms) + count * self._column_cost
        cost += math.log(MAX_CONDITIONS / math.factorial(count))  # The conditions' order tells nothing.
        scores = found[:, :, 0] - self._goal.cost_factor * (cost + found[:, :, 1])
        scores -= _TIE * (np.array(columns)[:, None] + sum(used))
        order = np.argsort(-scores, axis=0, kind="stable")
        if not terms:
            self._columns = self._columns[np.sort(order[:_SHORTLIST, 0])]
        lists: tuple[list[ScoredRule], list[ScoredRule]] = [], []
        for kind, rules in enumerate(lists):
            for place in order[: self._width, kind].tolist():
                if chosen := bits.item(place, kind):
                    term = Term(columns[place], chosen, found.item(place, kind, 1))
                    rules.append(ScoredRule(scores.item(place, kind), (*terms, term), cost + term.cost))
        return lists
