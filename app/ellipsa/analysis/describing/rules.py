"""A short rule for a group of rows, in the file's own names and units."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Ints
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.algorithms.rules import conditions as on_arrays
from ellipsa.algorithms.rules.describe import CELLS, describe_group
from ellipsa.data.columns.conversion import UNTICKED
from ellipsa.data.table import Column

NO_RULE = "No short rule fits"
NO_RULE_JSON = {"rule": None, "conditions": (), "covered": None, "others_caught": None}
LEAST_COVERED = 0.7
_NAME_LENGTH = 45


@dataclass(frozen=True, eq=False)
class ColumnBetween:
    """A number within bounds, both included."""

    column: Column
    low: float
    high: float

    def __str__(self) -> str:
        name, low, high = self.column.name, *map(self.column.spelt, (self.low, self.high))
        if self.low == self.high:
            return f"{name} = {low}"
        if self.low == -math.inf:
            return f"{name} is not blank" if self.high == math.inf else f"{name} ≤ {high}"
        return f"{name} ≥ {low}" if self.high == math.inf else f"{low} ≤ {name} ≤ {high}"

    def to_json(self) -> dict[str, Any]:
        low, high = (bound if math.isfinite(bound) else None for bound in (self.low, self.high))
        # An open end must not let in a blank, or a mark for one such as -999.
        if low is None and (high is None or self.column.missing_codes):
            low = float(np.nanmin(self.column.values))
        if high is None and self.column.missing_codes:
            high = float(np.nanmax(self.column.values))
        return {"column": self.column.name, "min": low, "max": high}


@dataclass(frozen=True, eq=False)
class ColumnOneOf:
    """One of a few categories, of which -1 is the blank. A number column can only be blank."""

    column: Column
    codes: tuple[int, ...]

    def __str__(self) -> str:
        name, column = self.column.name, self.column
        if self._levels(self.codes) == [None]:
            return f"{name} is blank"
        rest = np.setdiff1d(np.flatnonzero(np.append(column.missing, column.counts)) - 1, self.codes).tolist()
        if 0 < len(rest) < len(self.codes):
            denied = f"not {self._either(rest)}" if len(rest) == 1 else f"neither {self._either(rest, 'nor')}"
            return f"{name} is {denied}"
        return f"{name} = {self._either(self.codes)}"

    def to_json(self) -> dict[str, Any]:
        return {"column": self.column.name, "values": self._levels(self.codes)}

    def _levels(self, codes: Iterable[int]) -> list[str | None]:
        levels = (self.column.levels[code] if code >= 0 else UNTICKED for code in codes)
        return sorted((None if level == UNTICKED else level for level in levels), key=lambda v: v is None)

    def _either(self, codes: Iterable[int], link: str = "or") -> str:
        *others, last = ("blank" if v is None else wording.excerpt(v) for v in self._levels(codes))
        return f"{', '.join(others)} {link} {last}" if others else last


type Condition = ColumnBetween | ColumnOneOf


@dataclass(frozen=True, eq=False)
class Rule:
    conditions: tuple[Condition, ...]
    caught: Ints
    """Every row of the table that meets all the conditions."""
    covered: int
    """How many of those are the group's."""
    size: int
    """How many rows the group has."""

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions)) or "any row"

    @property
    def others_caught(self) -> int:
        return len(self.caught) - self.covered

    @property
    def fits(self) -> bool:
        """Whether it holds for most of the group, and the group is at least half of what it catches."""
        return bool(self.conditions) and self.covered >= max(LEAST_COVERED * self.size, self.others_caught)

    @property
    def lines(self) -> tuple[str, ...]:
        first, *others = self.conditions or (self,)
        return (str(first), *(f"and {condition}" for condition in others))

    @property
    def name(self) -> str:
        """Short enough for the map, with "…" for the conditions left out. Empty unless it fits."""
        parts = [str(condition) for condition in self.conditions] if self.fits else []
        count = len(parts)
        while count > 1 and len(", ".join(parts[:count])) > _NAME_LENGTH:
            count -= 1
        return wording.shortened(", ".join(parts[:count]), _NAME_LENGTH) + ", …" * (count < len(parts))

    @property
    def coverage(self) -> str:
        own = f"all {self.size:,}" if self.covered == self.size else f"{self.covered:,} of the {self.size:,}"
        others = wording.count(self.others_caught, "other row") if self.others_caught else "no other row"
        return f"The rule covers {own} and catches {others}."

    def to_json(self) -> dict[str, Any]:
        conditions = [condition.to_json() for condition in self.conditions]
        counts = {"covered": self.covered, "others_caught": self.others_caught}
        return {"rule": str(self), "conditions": conditions, **counts}

    def json_if_fits(self) -> dict[str, Any]:
        return self.to_json() if self.fits else dict(NO_RULE_JSON)


def find_rule(
    features: Sequence[Column],
    group: Ints,
    favoured: Collection[str] = (),
    progress: Progress = silent,
    cells: int = CELLS,
) -> Rule:
    """The best rule for the table rows `group`, on the `favoured` columns if they do about as well.

    Beyond `cells` cells its conditions are chosen on a sample. Its counts are always of all rows.
    """
    places = [place for place, column in enumerate(features) if column.name in favoured]
    conditions = describe_group([column.values for column in features], group, places, cells, progress)
    return rule_from(conditions, features, group)


def rule_from(
    conditions: Iterable[on_arrays.Condition], features: Sequence[Column], group: Ints | None = None
) -> Rule:
    """Conditions on the features' arrays, named and counted. Without a group, all that they catch is it."""
    columns = [column.values for column in features]
    held = [(condition, condition.holds(columns[condition.column])) for condition in conditions]
    held.sort(key=lambda pair: np.count_nonzero(pair[1]))  # The most telling comes first.
    met = np.logical_and.reduce([np.ones(len(columns[0]), bool), *(holds for _, holds in held)])
    caught = np.flatnonzero(met)
    group = caught if group is None else group
    named = tuple(_named(condition, features[condition.column], holds) for condition, holds in held)
    return Rule(named, caught, int(np.count_nonzero(met[group])), len(group))


def _named(condition: on_arrays.Condition, column: Column, holds: Bools) -> Condition:
    if not isinstance(condition, on_arrays.Between):
        return ColumnOneOf(column, condition.codes if isinstance(condition, on_arrays.OneOf) else (-1,))
    kept = column.values[holds]
    if len(kept) and kept.min() == kept.max() == float(f"{kept[0]:.6g}") and len(kept) > 1:
        return ColumnBetween(column, float(kept[0]), float(kept[0]))
    return ColumnBetween(column, condition.low, condition.high)
