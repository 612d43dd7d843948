"""What passes between the screens, the tests and the search."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints

type Kind = Literal["embedded", "isolated"]


@dataclass(frozen=True, eq=False)
class Candidate:
    """Points of one class that may be part of a group."""

    members: Ints
    columns: tuple[int, ...] = ()
    """The columns in which they are close. Empty means all."""


@dataclass(frozen=True, eq=False)
class Group:
    """A tested group."""

    kind: Kind
    members: Ints
    columns: tuple[int, ...]
    evidence: float
    """Minus the logarithm of the p-value, which allows for the search."""


def log_ratio(chance: Floats, fraction: float | Floats) -> Floats:
    """The log likelihood ratio of a row of the group's class, if a `fraction` of the rows were given it.

    A row of any other class scores log(1 - fraction), whatever its chance was.
    """
    return np.log1p(fraction * (1 - chance) / chance)


def distinct(candidates: list[Candidate], at_most: int) -> list[Candidate]:
    """The first candidates that do not mostly repeat an earlier one."""
    kept: list[Candidate] = []
    seen: set[int] = set()
    for candidate in candidates:
        members = set(candidate.members.tolist())
        if 2 * len(members & seen) <= len(members):
            kept.append(candidate)
            seen |= members
            if len(kept) == at_most:
                break
    return kept
