"""The loops of histogram gradient boosting.

A row is given as its cells: for each column, the place of its bin among all columns' bins. `starts` (d + 1,)
says where each column's bins begin, and the first of them is the blank's.

A tree has no nodes. It is one 16-bit mask for each cell, of the leaves that a row in that cell can reach.
A row's masks have exactly one bit in common, so all trees are walked at once by a few vector ANDs, much as in
Lucchese and others' QuickScorer.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.kernels import kernel

type Words = NDArray[np.uint16]

LEAVES = 16
BINS = 127
"""A column has at most this many bins beside the blank's, so category codes must be below it."""
_SLOPE, _CURVATURE, _COUNT = range(3)
_LEAST_CURVATURE = 1e-3
_CATEGORY_SUPPORT = 10.0
"""A category with fewer rows than this has no place of its own in the order."""


@kernel
def fill_cells(columns: Floats, edges: Floats, starts: Ints, cells: Words) -> None:
    """Bin `columns` (d, n) by their `edges` (d, BINS), padded with infinity, into `cells` (n, d)."""
    for first in range(0, len(cells), 512):
        for j in range(len(columns)):
            for i in range(first, min(first + 512, len(cells))):
                value, below = columns[j, i], 0
                for step in (64, 32, 16, 8, 4, 2, 1):
                    below += step * (value > edges[j, np.uint64(below + step - 1)])
                cells[i, j] = starts[j] + (value == value) * (below + 1)  # NaN is unequal to itself.


@kernel
def add_trees(cells: Words, masks: Words, values: Floats, first: int, last: int, margins: Floats) -> None:
    """Add the trees from `first` to `last` to `margins` (n, k), which take them in turn.

    `masks` is (cells, trees), and the leaves' `values` are (trees, LEAVES).
    """
    reached, k = np.empty(last - first, np.uint16), margins.shape[1]
    for i in range(len(cells)):
        for tree in range(len(reached)):
            reached[tree] = 0xFFFF
        for j in range(cells.shape[1]):
            own = masks[cells[i, j], first:last]
            for tree in range(len(reached)):
                reached[tree] &= own[tree]
        for output in range(k):
            total = 0.0
            for turn in range(len(reached) // k):
                place = np.uint64(turn * k + output)
                total += values[np.uint64(first) + place, trailing_zeros(reached[place])]
            margins[i, output] += total


@kernel
def fill_gradients(margins: Floats, targets: Floats, classify: bool, gradients: Floats) -> None:
    """The loss's slope and curvature (k, n, 2). One column of `margins` (n, k) serves two classes."""
    k = margins.shape[1]
    for i in range(len(margins)):
        top, total = margins[i, 0], 0.0
        if classify and k > 1:
            for c in range(k):
                top = max(top, margins[i, c])
            for c in range(k):
                gradients[c, i, _SLOPE] = np.exp(margins[i, c] - top)
                total += gradients[c, i, _SLOPE]
        for c in range(k):
            if not classify:
                slope, curvature = top - targets[i], 1.0
            else:
                chance = gradients[c, i, _SLOPE] / total if k > 1 else 1 / (1 + np.exp(-top))
                slope, curvature = chance - (targets[i] == c + (k == 1)), chance * (1 - chance)
            gradients[c, i, _SLOPE], gradients[c, i, _CURVATURE] = slope, curvature


@kernel
def grow_tree(
    cells: Words,
    starts: Ints,
    categorical: Bools,
    offered: Ints,
    gradients: Floats,
    limits: tuple[float, float, float],
    mask: Words,
    values: Floats,
    margins: Floats,
    output: int,
) -> None:
    """Fit a tree's `mask` and `values` to `gradients` (n, 2), and add it to column `output` of `margins`.

    The leaf that gains most splits first, on one of the columns in its own row of `offered`. The `limits` are
    the fewest rows in a leaf, the damping of its Newton step, and the share of that step to take.
    """
    fewest, damping, rate = limits
    n, n_cells = len(cells), len(mask)
    rows, spare = np.empty(n, np.uint32), np.empty(n, np.uint32)
    sums, sides = np.empty((LEAVES, n_cells * 3)), np.empty((LEAVES, BINS + 1), np.uint8)
    gains, columns = np.empty(LEAVES), np.empty(LEAVES, np.int64)
    spans, order = np.empty((LEAVES, 2), np.int64), np.empty(BINS + 1, np.int64)
    for i in range(n):
        rows[i] = i
    for cell in range(n_cells):
        mask[cell] = 1
    spans[0, 0], spans[0, 1] = 0, n
    parent, new = 0, 0
    while True:
        # The new leaf is the smaller, so only its rows are summed, and its sibling has what is left.
        _sum_cells(cells, rows[spans[new, 0] : spans[new, 1]], gradients, sums[new])
        if new:
            kept, taken = sums[parent], sums[new]
            for place in range(len(kept)):
                kept[place] -= taken[place]
        if new == LEAVES - 1:
            break
        for turn in range(2 if new else 1):
            leaf = parent if turn else new
            choice = offered[2 * new + turn]
            gains[leaf], columns[leaf] = _best_split(
                sums[leaf], starts, categorical, choice, fewest, damping, order, sides[leaf]
            )
        parent = 0
        for leaf in range(new + 1):
            if gains[leaf] > gains[parent]:
                parent = leaf
        if gains[parent] <= 0:
            break
        new += 1
        column, leaves = columns[parent], sides[parent]
        start, middle, moved = starts[column], spans[parent, 0], 0
        for row in rows[spans[parent, 0] : spans[parent, 1]]:
            goes = leaves[np.uint64(cells[row, column] - start)]
            rows[np.uint64(middle)] = spare[np.uint64(moved)] = row
            middle, moved = middle + 1 - goes, moved + goes
        for i in range(moved):
            rows[middle + i] = spare[i]
        spans[new, 0], spans[new, 1], spans[parent, 1] = middle, middle + moved, middle
        for cell in range(n_cells):
            mask[cell] |= (mask[cell] >> parent & 1) << new
        for cell in range(start, starts[column + 1]):
            mask[cell] &= ~(1 << (parent if leaves[cell - start] else new))
    for leaf in range(new + 1):
        slope, curvature, _ = _totals(sums[leaf], starts[1])
        values[leaf] = value = -rate * slope / (curvature + damping)
        for row in rows[spans[leaf, 0] : spans[leaf, 1]]:
            margins[row, output] += value


@kernel
def _sum_cells(cells: Words, rows: NDArray[np.uint32], gradients: Floats, sums: Floats) -> None:
    """The slope, curvature and count of the `rows` in each cell, side by side."""
    for place in range(len(sums)):
        sums[place] = 0.0
    for row in rows:
        slope, curvature = gradients[row, _SLOPE], gradients[row, _CURVATURE]
        for j in range(cells.shape[1]):
            at = 3 * cells[row, j]
            sums[at + _SLOPE] += slope
            sums[at + _CURVATURE] += curvature
            sums[at + _COUNT] += 1.0


@kernel
def _totals(sums: Floats, n_bins: int) -> tuple[float, float, float]:
    """Of a leaf, from its first column's bins."""
    slope = curvature = count = 0.0
    for at in range(0, 3 * n_bins, 3):
        slope += sums[at + _SLOPE]
        curvature += sums[at + _CURVATURE]
        count += sums[at + _COUNT]
    return slope, curvature, count


@kernel
def _best_split(
    sums: Floats,
    starts: Ints,
    categorical: Bools,
    offered: Ints,
    fewest: float,
    damping: float,
    order: Ints,
    leaves: NDArray[np.uint8],
) -> tuple[float, int]:
    """The gain and column of a leaf's best split. Marks the bins of its smaller side in `leaves`."""
    slope, curvature, count = _totals(sums, starts[1])
    best = unsplit = slope * slope / (curvature + damping)
    chosen = 0
    if count < 2 * fewest:
        return 0.0, chosen
    for column in offered:
        own, n_bins = sums[3 * starts[column] : 3 * starts[column + 1]], starts[column + 1] - starts[column]
        # Categories are tried from both ends of their order, and a number's blanks on both sides.
        for way in range(2 if categorical[column] or own[_COUNT] else 1):
            first, length = 1 - way, n_bins
            if categorical[column]:
                first, length = 0, _order_categories(own, 1.0 - 2 * way, curvature / count, order)
            left_slope = left_curvature = left_count = best_count = 0.0
            end = 0
            for place in range(first, length):
                at = np.uint64(3 * (order[place] if categorical[column] else place))
                left_slope += own[at]
                left_curvature += own[at + np.uint64(_CURVATURE)]
                left_count += own[at + np.uint64(_COUNT)]
                if count - left_count < fewest:
                    break
                left, right = left_curvature + damping, curvature - left_curvature + damping
                score = left_slope**2 * right + (slope - left_slope) ** 2 * left
                if (
                    score > best * left * right * (1 + 1e-9)
                    and left_count >= fewest
                    and min(left, right) >= damping + _LEAST_CURVATURE
                ):
                    best, end, best_count = score / (left * right), place + 1, left_count
            if end:
                chosen, left_is_smaller = column, 2 * best_count < count
                for place in range(n_bins):
                    leaves[place] = not left_is_smaller
                for place in range(first, end):
                    leaves[order[place] if categorical[column] else place] = left_is_smaller
                for place in range(n_bins if categorical[column] else 1):
                    if not own[3 * place + _COUNT]:
                        leaves[place] = 0  # What the leaf never saw goes with most of its rows.
    return best - unsplit, chosen


@kernel
def _order_categories(sums: Floats, sign: float, row_curvature: float, order: Ints) -> int:
    """Sort the well-supported categories by their step, after Fisher (1958), and count them."""
    length = 0
    for category in range(len(sums) // 3):
        slope, curvature = sums[3 * category + _SLOPE], sums[3 * category + _CURVATURE]
        if curvature >= _CATEGORY_SUPPORT * row_curvature:
            step, place = sign * slope / (curvature + _CATEGORY_SUPPORT), length
            while place:
                at = 3 * order[place - 1]
                if sign * sums[at + _SLOPE] <= step * (sums[at + _CURVATURE] + _CATEGORY_SUPPORT):
                    break
                order[place] = order[place - 1]
                place -= 1
            order[place] = category
            length += 1
    return length
