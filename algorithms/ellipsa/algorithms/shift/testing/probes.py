"""A probe gives every row a score, and asks whether the batch's mean score is the reference's.

It is a linear permutation statistic. Its scores must not depend on which rows are the batch's.
That alone makes the test exact.
"""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.shift.constants import CONSTANTS

type Kind = Literal["columns", "relations", "class mix", "unseen rows", "accuracy", "duplicates"]
NO_COLUMN = -1
_TIED_AT_TOP = 2
_ROUNDING = 1e-4


class Aspect(Enum):
    """What a probe responds to. `weight` is its share of the test's attention, among its panel's aspects.

    `sized` aspects change little when the values change little, so they can measure the size of a shift.
    """

    # name = label, kind, weight, one-sided, sized
    MEAN = "mean", "columns", 8, False, True
    RANK = "rank", "columns", 8, False, False
    SPREAD = "spread", "columns", 6, False, True
    RANK_SPREAD = "spread of ranks", "columns", 8, False, False
    LOW_TAIL = "share below a value", "columns", 4, False, False
    HIGH_TAIL = "share above a value", "columns", 4, False, False
    VALUE = "share of one value", "columns", 5, False, False
    CATEGORY = "share of one category", "columns", 14, False, True
    BLANK = "share of blanks", "columns", 4, False, True
    TIES = "how common the values are", "columns", 3, False, False
    DIRECTION = "move along a main axis", "columns", 10, False, False
    ALL_COLUMNS = "all columns at once", "columns", 6, False, False
    CORRELATION = "correlation", "relations", 8, False, True
    OFFSET = "level, given the other columns", "columns", 9, False, False
    SCATTER = "scatter, given the other columns", "relations", 10, True, False
    SLOPE = "dependence on the other columns", "relations", 8, False, False
    STRETCH = "spread, given the other columns", "relations", 5, False, False
    NOVELTY = "unusual rows", "unseen rows", 14, True, True
    MISFIT = "ordinary values in unusual combinations", "unseen rows", 22, True, True
    WILD = "extreme values", "unseen rows", 10, True, True
    OCCUPANCY = "share of one region", "columns", 4, False, False
    LIKELY_CLASS = "predicted class", "class mix", 18, False, True
    CLASS = "labelled class", "class mix", 1, False, True
    ERROR = "wrong predictions", "accuracy", 1, True, True
    LOSS = "doubt in the labelled class", "accuracy", 1, True, False
    DUPLICATES = "rows repeated within the batch", "duplicates", 1, True, True
    # Only a series is judged on these.
    STEPS = "size of the steps from row to row", "columns", 0, False, True
    RUN = "longest run of one value", "columns", 0, False, True
    NEW_VALUES = "share of values that the reference lacks", "columns", 0, True, False

    def __init__(self, label: str, kind: Kind, weight: int, one_sided: bool, sized: bool) -> None:
        self.kind = kind
        self.weight = weight
        self.one_sided = one_sided
        self.sized = sized


JOINT_WEIGHTS = {
    Aspect.RANK: 14,
    Aspect.CATEGORY: 6,
    Aspect.OCCUPANCY: 6,
    Aspect.LIKELY_CLASS: 18,
    Aspect.CLASS: 1,
}
"""Aspects whose probes are also tested as one, for changes that are spread thinly over many of them."""


@dataclass(frozen=True, eq=False)
class Probes:
    """k probes of one aspect over n rows, the reference's first."""

    aspect: Aspect
    scores: Floats
    """(k, n), of about unit size."""
    columns: ArrayLike = NO_COLUMN
    """The column behind each probe."""
    details: ArrayLike = np.nan
    """What else names each probe: a value, a threshold, a second column or a class."""


def soft_clip(scores: Floats) -> Floats:
    """Leave small scores as they are and level large ones off, so that no row decides alone."""
    return scores / np.sqrt(1 + np.square(scores / CONSTANTS.soft_limit))


def standardised(scores: Floats) -> Floats:
    """Each of (k, n) scores in units of its mean absolute deviation, soft-clipped. Flat ones stay near 0."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    return soft_clip(centred / (np.abs(centred).mean(axis=1, keepdims=True) + 1e-3))


def tail_scores(outlyingness: Floats) -> Floats:
    """(3 k, n) scores from (k, n) outlier scores: for many mild outliers, some, and a few extreme ones.

    Each is shaped like the log likelihood ratio of a batch with such rows at the far end of the ranks.
    """
    n_rows = outlyingness.shape[1]
    share_above = (np.arange(n_rows) + _TIED_AT_TOP) / n_rows
    onsets, powers = np.array(CONSTANTS.outlier_shapes).T[:, :, None]
    by_place = np.log1p((onsets / share_above) ** powers)
    scores = np.empty((len(outlyingness), *by_place.shape), np.float32)
    for measure, scored in zip(outlyingness, scores, strict=True):
        order = np.argsort(-measure)
        # Equal rows may differ in their last bits by side, so rows that close share their scores.
        starts = np.flatnonzero(np.diff(measure[order], prepend=np.inf) < -_ROUNDING)
        sizes = np.diff(starts, append=n_rows)
        scored[:, order] = np.repeat(np.add.reduceat(by_place, starts, axis=1) / sizes, sizes, axis=1)
    return scores.reshape(-1, n_rows)
