"""Conditions on one column. A column is floats with NaN for a blank, or category codes with -1."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints

type Columns = Sequence[Floats | Ints]


@dataclass(frozen=True)
class Between:
    """A number within bounds, both included. With neither, any number: no blank meets it."""

    column: int
    low: float = -math.inf
    high: float = math.inf

    def holds(self, values: Floats | Ints) -> Bools:
        return (self.low <= values) & (values <= self.high)


@dataclass(frozen=True)
class OneOf:
    """A category with one of these codes, of which -1 is the blank."""

    column: int
    codes: tuple[int, ...]

    def holds(self, values: Floats | Ints) -> Bools:
        return np.isin(values, self.codes)


@dataclass(frozen=True)
class NoNumber:
    column: int

    def holds(self, values: Floats | Ints) -> Bools:
        return np.isnan(values)


type Condition = Between | OneOf | NoNumber


def meeting(conditions: Iterable[Condition], columns: Columns) -> Bools:
    """(n,) which rows meet all the conditions."""
    met = np.ones(len(columns[0]), bool)
    for condition in conditions:
        met &= condition.holds(columns[condition.column])
    return met
