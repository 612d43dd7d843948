"""Whether rows resemble their neighbours, for another reason than that the file was sorted."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.special import gammaincc

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.row_model.embedding import fit_embedding
from ellipsa.algorithms.shift.row_model.model import NO_LABEL
from ellipsa.algorithms.shift.testing.probes import standardised
from ellipsa.algorithms.shift.testing.relations import regression_residuals, unit_variance

_FEWEST_ROWS = 10
_FEWEST_BLOCKS = 4
_GROUPS_A_LINE = 5
_MOST_CLASSES = 12


def dependence_p_value(rows: Floats, y: Ints, categorical: Bools, change_points: int = 0) -> float:
    """The chance that independent (n, c) rows, sorted or not, would resemble their neighbours so much.

    It is an analysis of variance between blocks of 2, 4, 8 ... rows, with Bonferroni's correction.
    With `change_points`, the mean may jump at so many unknown places, and not where the sort has it.
    """
    same = (rows[1:] == rows[:-1]) | (np.isnan(rows[1:]) & np.isnan(rows[:-1]))
    fresh = np.r_[True, ~same.all(axis=1)]
    if fresh.mean() < 1 and np.count_nonzero(np.ptp(np.nan_to_num(rows), axis=0)) > 1:
        rows, y = rows[fresh], y[fresh]  # a row that was written twice says nothing of its neighbours
    if len(rows) < _FEWEST_ROWS:
        return 1.0
    cuts, keys = _sorting(rows, y)
    scores = _scores(rows[:, ~keys], y, categorical[~keys]) if not keys.all() else np.empty((0, len(y)))
    if change_points:
        scores = _without_jumps(scores, change_points)
    elif len(cuts):
        scores = _without_trends(scores, cuts)
    p_values = list(_block_p_values(scores))
    return min(1.0, float(np.min(p_values, initial=1)) * max(np.size(p_values), 1))


def _scores(rows: Floats, y: Ints, categorical: Bools) -> Floats:
    """(s, n) at unit variance: the coordinates, their residuals, the blanks and the classes."""
    embedding = fit_embedding(rows, categorical)
    z = embedding.transform(rows).T.astype(np.float32)
    varies = np.ptp(z, axis=1) > 0
    z = unit_variance(z[varies])
    classes, sizes = np.unique(y[y != NO_LABEL], return_counts=True)
    marks = np.vstack([np.isnan(rows.T), y == classes[np.argsort(-sizes)[:_MOST_CLASSES], None]])
    parts = [z, marks[marks.any(axis=1)].astype(np.float32)]
    if len(z) > 1:
        parts.append(regression_residuals(z, embedding.sources[varies]))
    scores = standardised(np.vstack(parts))
    return unit_variance(scores[scores.std(axis=1) > 1e-2])


def _sorting(rows: Floats, y: Ints) -> tuple[Ints, Bools]:
    """Cuts between which a line follows what sorting does, and which columns the rows are sorted by.

    A few groups get lines of their own. Many share them, or the lines would explain sites and customers too.
    There are no cuts if the rows are not sorted at all.
    """
    n, n_lines = len(rows), CONSTANTS.sorted_groups
    keys, starts = np.zeros(rows.shape[1], bool), np.empty(0, np.int64)
    group = np.zeros(n, np.int64)
    if y.min() < y.max() and _is_key(y.astype(float), group):
        group = np.cumsum(np.r_[0, y[1:] != y[:-1]])
        starts = np.flatnonzero(np.diff(group, prepend=-1))
    columns = np.nan_to_num(rows.T, nan=np.finfo(float).max)
    while group[-1] < n / 2:
        found = [j for j in np.flatnonzero(~keys) if _is_key(columns[j], group)]
        if not found:
            break
        keys[found] = True
        coarsest = min((columns[j][1:] != columns[j][:-1] for j in found), key=np.count_nonzero)
        group = np.cumsum(np.r_[0, coarsest | (np.diff(group) > 0)])
        if group[-1] < CONSTANTS.sorted_groups:
            starts = np.flatnonzero(np.diff(group, prepend=-1))
        elif not len(starts):
            starts, n_lines = np.zeros(1, np.int64), min(n_lines, (group[-1] + 1) // _GROUPS_A_LINE)
    cuts = np.union1d(starts, np.linspace(0, n, n_lines + 1).astype(np.int64))
    return (cuts if len(starts) else starts), keys


def _is_key(cells: Floats, group: Ints) -> bool:
    """Whether within each group the cells only rise, only fall, or come in one run for each value."""
    inside = group[1:] == group[:-1]
    rises, falls = (cells[1:] > cells[:-1]) & inside, (cells[1:] < cells[:-1]) & inside
    if not (rises.any() and falls.any()):
        return bool(rises.any() or falls.any())
    runs = np.flatnonzero(np.r_[True, rises | falls | ~inside])
    return len(runs) <= len(cells) / 2 and len(np.unique(group[runs] + 1j * cells[runs])) == len(runs)


def _without_trends(scores: Floats, cuts: Ints) -> Floats:
    for start, end in pairwise(cuts.tolist()):
        piece, line = scores[:, start:end], np.linspace(-1, 1, end - start)
        piece -= piece.mean(axis=1, keepdims=True)
        piece -= np.outer(piece @ line / (line @ line), line)
    # A score that follows the sort key leaves only the lines' misfit, which is smooth.
    return scores[scores.var(axis=1) > CONSTANTS.sorted_remainder]


def _without_jumps(scores: Floats, n_jumps: int) -> Floats:
    """Binary segmentation: cut where that takes most off the sum of squares, and centre both parts."""
    cuts = [0, scores.shape[1]]
    for _ in range(n_jumps):
        before = np.arange(1, cuts[-1])
        after = np.searchsorted(cuts, before)
        left, right = before - np.take(cuts, after - 1), np.take(cuts, after) - before
        gains = np.square(np.cumsum(scores, axis=1)[:, :-1]).sum(axis=0) * (
            1 / left + 1 / np.maximum(right, 1)
        )
        cuts = sorted({*cuts, int(gains.argmax()) + 1})
        for start, end in pairwise(cuts):
            scores[:, start:end] -= scores[:, start:end].mean(axis=1, keepdims=True)
    return scores[scores.var(axis=1) > CONSTANTS.sorted_remainder]


def _block_p_values(scores: Floats) -> Iterator[Floats]:
    """For each block size, from the sum of products within blocks, by a gamma of the same skew."""
    scores = unit_variance(scores.astype(np.float64))
    n, squares = scores.shape[1], np.square(scores)
    third = np.vecdot(squares, scores) / n
    sums, size = scores, 1
    while (n_blocks := sums.shape[1] // 2) >= _FEWEST_BLOCKS:
        sums, size = sums[:, : 2 * n_blocks : 2] + sums[:, 1 : 2 * n_blocks : 2], 2 * size
        pairs = n_blocks * size * (size - 1) / 2
        products = (np.vecdot(sums, sums) - squares[:, : n_blocks * size].sum(axis=1)) / 2
        z = (products + pairs / (n - 1)) / np.sqrt(pairs)
        shape = 4 * pairs / np.square(np.square(third) + 2 * (size - 2) + 1e-2)
        yield gammaincc(shape, np.maximum(shape + z * np.sqrt(shape), 0))
