"""A short rule that picks out a group of rows, in the file's own names and rounded units."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.data.table import Column

MAX_CONDITIONS = 3
_BEAM = 3
_SHORTLIST = 16
_SAMPLE_ROWS = 2000
_MAX_LEVELS = 3
_MAX_DIGITS = 15
_WORTH_A_CONDITION = 1.1
_ROUNDING_SLACK = 1.15
"""A rounder bound may catch this many times as many rows."""


@dataclass(frozen=True, eq=False)
class Between:
    """A number within bounds, both included."""

    column: Column
    low: float = -math.inf
    high: float = math.inf

    def holds(self, values: Floats) -> Bools:
        return (self.low <= values) & (values <= self.high)

    def __str__(self) -> str:
        name, low, high = self.column.name, *(wording.number(v, _MAX_DIGITS) for v in (self.low, self.high))
        if self.low == self.high:
            return f"{name} = {low}"
        if self.low == -math.inf:
            return f"{name} is not blank" if self.high == math.inf else f"{name} ≤ {high}"
        return f"{name} ≥ {low}" if self.high == math.inf else f"{low} ≤ {name} ≤ {high}"


@dataclass(frozen=True, eq=False)
class OneOf:
    """A category with one of a few levels."""

    column: Column
    codes: tuple[int, ...]

    def holds(self, values: Ints) -> Bools:
        return np.logical_or.reduce([values == code for code in self.codes])

    def __str__(self) -> str:
        levels = (wording.quoted(self.column.levels[code]) for code in self.codes)
        return f"{self.column.name} = {' or '.join(levels)}"


@dataclass(frozen=True, eq=False)
class Blank:
    column: Column

    def holds(self, values: Floats | Ints) -> Bools:
        return np.isnan(values) if self.column.kind == "number" else values < 0

    def __str__(self) -> str:
        return f"{self.column.name} is blank"


type Condition = Between | OneOf | Blank


@dataclass(frozen=True, eq=False)
class Rule:
    conditions: tuple[Condition, ...]
    caught: Ints
    """Every row of the table that meets all the conditions."""
    covered: int
    """How many of those are the group's."""
    size: int = 0
    """How many rows the group has."""

    @property
    def others_caught(self) -> int:
        return len(self.caught) - self.covered

    @property
    def fits(self) -> bool:
        """Whether it holds for most of the group, and the group is most of what it catches."""
        return bool(self.conditions) and self.covered >= max(0.7 * self.size, self.others_caught)

    @property
    def lines(self) -> tuple[str, ...]:
        first, *others = self.conditions or (self,)
        return (str(first), *(f"and {condition}" for condition in others))

    @property
    def coverage(self) -> str:
        own = f"all {self.size:,}" if self.covered == self.size else f"{self.covered:,} of the {self.size:,}"
        others = wording.count(self.others_caught, "other row") if self.others_caught else "no other row"
        return f"The rule covers {own} and catches {others}."

    def to_json(self) -> dict[str, object]:
        counts = {"covered": self.covered, "others_caught": self.others_caught}
        return {"rule": str(self), "conditions": [_json(c) for c in self.conditions], **counts}

    @property
    def merit(self) -> float:
        return _merit(self.covered, len(self.caught), len(self.conditions))

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions)) or "any row"


def find_rule(
    features: Sequence[Column], group: Ints, favoured: Collection[str] = (), progress: Progress = silent
) -> Rule:
    """The best rule for the table rows `group`, on the `favoured` columns if they do about as well."""
    everything = Rule((), np.arange(len(features[0].values)), len(group))
    options = [list(_conditions(column, group)) for column in features]
    rule = _beam_search(everything, options, group, progress)
    if own := [row for row, column in zip(options, features, strict=True) if column.name in favoured]:
        narrow = _beam_search(everything, own, group, progress)
        rule = narrow if 1.5 * narrow.merit >= rule.merit else rule
    return _rounded(rule.conditions, everything, group)


def _merit(covered: int, caught: float, n_conditions: int) -> float:
    """Precision times the cube of coverage: a rule should first of all describe the whole group."""
    return covered**4 / max(caught, 1) / _WORTH_A_CONDITION**n_conditions


def _conditions(column: Column, group: Ints) -> Iterator[Condition]:
    """What all or most of the group has in common in one column."""
    values = column.values[group]
    blank = Blank(column)
    present = np.sort(values[~blank.holds(values)]).tolist()
    if 2 * len(present) <= len(values):
        yield blank
    elif column.kind == "number":
        spare = max(1, len(present) // 8)
        ends = {(present[i], present[-1 - j]) for i in (0, spare) for j in (0, spare) if i + j < len(present)}
        yield from (Between(column, low, high) for low, high in sorted(ends))
    else:
        codes, counts = np.unique(present, return_counts=True)
        commonest = codes[np.argsort(-counts, kind="stable")].tolist()
        for count in range(1, min(len(commonest), _MAX_LEVELS) + 1):
            yield OneOf(column, tuple(sorted(commonest[:count])))


def _beam_search(start: Rule, options: list[list[Condition]], group: Ints, progress: Progress) -> Rule:
    beam, finished = [start], []
    for _ in range(MAX_CONDITIONS):
        steps = []
        for rule in beam:
            steps += [(*step, rule) for step in _next_conditions(rule, options, group)]
            progress(0.0)
        steps.sort(key=lambda step: -step[0])
        if beam == [start]:
            shortlist = {condition.column for _, condition, _ in steps[:_SHORTLIST]}
            options = [row for row in options if row[0].column in shortlist]
        # The same columns in another order would waste a place in the beam.
        fresh: dict[frozenset[Column], tuple[Rule, Condition]] = {}
        for _, condition, rule in steps:
            fresh.setdefault(frozenset(c.column for c in (*rule.conditions, condition)), (rule, condition))
        beam = [_narrowed(rule, condition, group) for rule, condition in list(fresh.values())[:_BEAM]]
        finished += beam
    return max(finished, key=lambda rule: rule.merit)


def _next_conditions(
    rule: Rule, options: list[list[Condition]], group: Ints
) -> list[tuple[float, Condition]]:
    """Each unused column's best condition to add, judged on a sample of the rows still caught."""
    members = _meeting(rule.conditions, group)
    stride = len(rule.caught) // _SAMPLE_ROWS + 1
    others = np.setdiff1d(rule.caught[::stride], members, assume_unique=True)
    rows, size = np.r_[members, others], len(members)
    used = {condition.column for condition in rule.conditions}
    best = []
    for conditions in (row for row in options if row[0].column not in used):
        values = conditions[0].column.values[rows]
        merits = []
        for condition in conditions:
            holds = condition.holds(values)
            covered, strangers = int(np.count_nonzero(holds[:size])), int(np.count_nonzero(holds[size:]))
            merits.append(_merit(covered, covered + stride * strangers, 0))
        best.append((max(merits), conditions[merits.index(max(merits))]))
    return best


def _meeting(conditions: Sequence[Condition], rows: Ints) -> Ints:
    for condition in conditions:
        rows = rows[condition.holds(condition.column.values[rows])]
    return rows


def _narrowed(rule: Rule, condition: Condition, group: Ints) -> Rule:
    conditions = (*rule.conditions, condition)
    return Rule(conditions, _meeting([condition], rule.caught), len(_meeting(conditions, group)))


def _rounded(conditions: Sequence[Condition], everything: Rule, group: Ints) -> Rule:
    """The rule with each bound as round as it can be. Its counts are those of the rounded bounds."""
    final = list(conditions)
    for place, condition in enumerate(final):
        if isinstance(condition, Between):
            rows = _meeting(final[:place] + final[place + 1 :], everything.caught)
            final[place] = _loosened(condition, condition.column.values[rows])
    return Rule(tuple(final), _meeting(final, everything.caught), len(_meeting(final, group)), len(group))


def _loosened(exact: Between, values: Floats) -> Between:
    """The roundest bounds that take in hardly more of `values` than the exact ones."""
    if exact.low == exact.high == float(f"{exact.low:.6g}"):
        return exact
    allowed = _ROUNDING_SLACK * np.count_nonzero(exact.holds(values))
    width = exact.high - exact.low or abs(exact.high)
    loose = exact
    for side, bound, open_end in (("low", exact.low, -math.inf), ("high", exact.high, math.inf)):
        for value in (open_end, *_roundings(bound, width, down=side == "low")):
            trial = replace(loose, low=value) if side == "low" else replace(loose, high=value)
            bounded = math.isfinite(trial.low) or math.isfinite(trial.high)
            if bounded and np.count_nonzero(trial.holds(values)) <= allowed:
                break
        loose = trial
    return loose


def _roundings(bound: float, width: float, down: bool) -> list[float]:
    """`bound` rounded one way, from about the interval's own `width` to as fine as can be printed."""
    exact = Decimal(repr(bound))
    finest = exact.adjusted() - _MAX_DIGITS + 1
    coarsest = max(Decimal(width).adjusted(), finest)
    units = (Decimal(1).scaleb(power) for power in range(coarsest, max(finest, coarsest - 4) - 1, -1))
    return [float(exact.quantize(unit, ROUND_FLOOR if down else ROUND_CEILING)) for unit in units]


def _json(condition: Condition) -> dict[str, object]:
    name = condition.column.name
    if isinstance(condition, Between):
        low, high = (bound if math.isfinite(bound) else None for bound in (condition.low, condition.high))
        return {"column": name, "min": low, "max": high}
    if isinstance(condition, OneOf):
        return {"column": name, "values": [condition.column.levels[code] for code in condition.codes]}
    return {"column": name, "values": [None]}
