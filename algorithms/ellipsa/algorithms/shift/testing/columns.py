"""Probes of each column alone, from its ranks and ties among reference and batch together."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ellipsa.algorithms.common.arrays import Bools, Floats
from ellipsa.algorithms.shift.constants import CONSTANTS

from .probes import Aspect, Probes, standardised

_MOST_VALUES = 10
_MOST_CATEGORIES = 40
_VALUES_IN_ALL = 4_000


@dataclass(frozen=True, eq=False)
class RankedColumns:
    """c columns over n pooled rows. Blank cells score 0."""

    values: Floats
    """(c, n), NaN for a blank."""
    categorical: Bools
    normal: Floats
    """(c, n) normal scores of the mid-ranks."""
    linear: Floats
    """(c, n) offsets from the median in standard deviations, winsorised."""
    log_count: Floats
    """(c, n) how many rows share the value."""
    log_peak: Floats
    """(c, n) the same, against the next values up and down: low off the column's usual grid."""
    thresholds: Floats
    """(c, 2, tails) where the low and the high tails start."""
    common: list[Floats]
    """Each column's most frequent values."""


def rank_columns(rows: Floats, categorical: Bools, counted: Bools) -> RankedColumns:
    """Rank (n, c) rows. Rows not `counted` are copies of others, and make no ties."""
    values = np.ascontiguousarray(rows.T)
    scores = np.zeros((4, *values.shape), np.float32)
    thresholds = np.full((len(values), 2, len(CONSTANTS.tail_shares)), np.nan)
    common, allowed = [], max(1, _VALUES_IN_ALL // len(values))
    for j, column in enumerate(values):
        present = ~np.isnan(column)
        distinct, which = np.unique(column[present], return_inverse=True)
        counts = np.bincount(which, counted[present]).astype(np.float64)
        frequent = np.flatnonzero(counts >= CONSTANTS.fewest_ties)
        frequent = frequent[np.argsort(-counts[frequent], kind="stable")]
        common.append(
            distinct[frequent[: min(_MOST_CATEGORIES if categorical[j] else _MOST_VALUES, allowed)]]
        )
        if len(distinct) > 1:
            by_value, thresholds[j] = _score_values(distinct, counts)
            cells = slice(None) if present.all() else present
            scores[:, j, cells] = by_value.take(which, axis=1)
    normal, linear, log_count, log_peak = scores
    return RankedColumns(values, categorical, normal, linear, log_count, log_peak, thresholds, common)


def _score_values(distinct: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The four scores of each distinct value, and the tails' thresholds."""
    shares = counts / counts.sum()
    up_to = np.cumsum(shares)

    def quantile(share: Floats) -> Floats:
        return distinct[np.searchsorted(up_to, share)]

    low, median, high = quantile(np.array([CONSTANTS.winsorised_share, 0.5, 1 - CONSTANTS.winsorised_share]))
    linear = (distinct.clip(low, high) if low < high else distinct) - median
    linear /= np.abs(linear).max()
    linear /= np.sqrt(shares @ np.square(linear - shares @ linear))
    log_count = np.log(counts)
    around = np.pad(log_count, 1, mode="reflect")
    log_peak = log_count - np.maximum(around[:-2], around[2:])
    centred = [score - shares @ score for score in (log_count, log_peak)]
    scores = np.array([ndtri(up_to - shares / 2), linear, *centred], np.float32)
    cuts = CONSTANTS.tail_shares
    tails = np.clip(np.divide(CONSTANTS.fewest_in_tails, counts.sum()), cuts, cuts[-1])
    return scores, quantile(np.array([tails, 1 - tails]))


def column_probes(ranked: RankedColumns) -> Iterator[Probes]:
    every = np.arange(len(ranked.values))
    numbers = every[~ranked.categorical]
    blank = np.isnan(ranked.values)
    with_blanks = every[blank.any(axis=1)]
    yield Probes(Aspect.BLANK, blank[with_blanks].astype(np.float32), with_blanks)
    yield Probes(Aspect.TIES, ranked.log_count, every)
    yield _common_values(ranked, Aspect.CATEGORY, every[ranked.categorical].tolist())
    if not len(numbers):
        return

    normal, linear, values = ranked.normal[numbers], ranked.linear[numbers], ranked.values[numbers]
    present = ~blank[numbers]
    rank_spread, spread = _where_present(np.square(normal), present), _where_present(np.abs(linear), present)
    yield Probes(Aspect.MEAN, _where_present(linear, present), numbers)
    yield Probes(Aspect.RANK, normal, numbers)
    yield Probes(Aspect.SPREAD, spread, numbers)
    yield Probes(Aspect.RANK_SPREAD, rank_spread, numbers)
    yield Probes(Aspect.TIES, ranked.log_peak[numbers], numbers)
    yield _common_values(ranked, Aspect.VALUE, numbers.tolist())
    for low, high in ranked.thresholds[numbers].transpose(2, 1, 0):
        yield Probes(Aspect.LOW_TAIL, (values < low[:, None]).astype(np.float32), numbers, low)
        yield Probes(Aspect.HIGH_TAIL, (values > high[:, None]).astype(np.float32), numbers, high)
    overall = [scores.mean(axis=0) for scores in (normal, rank_spread, ranked.log_peak, blank)]
    yield Probes(Aspect.ALL_COLUMNS, standardised(np.array(overall, np.float32)))


def _where_present(scores: Floats, present: Bools) -> Floats:
    """Give blank cells the mean score, so that more blanks do not pass for another change."""
    if present.all():
        return scores
    mean = scores.sum(axis=1, where=present) / np.maximum(present.sum(axis=1), 1)
    return np.where(present, scores, mean[:, None].astype(np.float32))


def _common_values(ranked: RankedColumns, aspect: Aspect, columns: list[int]) -> Probes:
    owners = np.repeat(columns, [len(ranked.common[j]) for j in columns]).astype(np.int64)
    values = np.concatenate([np.empty(0), *(ranked.common[j] for j in columns)])
    scores = np.empty((len(values), ranked.values.shape[1]), np.float32)
    for score, column, value in zip(scores, owners, values, strict=True):
        np.equal(ranked.values[column], value, out=score)
    return Probes(aspect, scores, owners, values)
