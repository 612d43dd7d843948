"""Rows that occur more than once, which would otherwise pass for independent evidence."""

from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.shift.constants import CONSTANTS


@dataclass(frozen=True, eq=False)
class Repeats:
    """Of n pooled rows, the reference's first."""

    pattern: Ints
    """The same number for equal rows."""
    copy: Bools
    """The row has equals, and is too particular to have them by chance."""
    counted: Bools
    """False for all but one of each set of copies."""
    from_reference: bool
    """Batch rows equal reference rows far more often than those equal each other."""
    kept: Bools
    """The rows to test: those counted, or all if the batch was taken from the reference."""


def find_repeats(rows: Floats, keys: Ints, n_reference: int, rng: np.random.Generator) -> Repeats:
    """Let one row, chosen blind to its side, stand for each set of copies. That keeps the test exact."""
    _, pattern, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    copy = (sizes[pattern] > 1) & (sizes[pattern] <= CONSTANTS.most_copies)
    if copy.any():
        copy[copy] = _too_particular(rows, np.flatnonzero(copy), sizes[pattern[copy]])
    order = rng.permutation(len(rows))
    counted = ~copy
    counted[order[np.unique(pattern[order], return_index=True)[1]]] = True
    all_known, from_reference = _copied_from_reference(pattern, n_reference)
    kept = np.ones(len(rows), bool) if all_known or from_reference else counted
    return Repeats(pattern, copy, counted, from_reference, kept)


def _too_particular(rows: Floats, repeated: Ints, n_copies: Ints) -> Bools:
    """Whether independent columns would seldom produce each of the `repeated` rows again."""
    log_expected = np.full(len(repeated), np.log(len(rows)))
    for column in rows.T:
        values, counts = np.unique(column, return_counts=True)
        elsewhere = counts[np.searchsorted(values, column[repeated])] - n_copies
        smoothed = np.maximum(elsewhere, np.median(counts) - 1) + CONSTANTS.pseudocount
        log_expected += np.log(smoothed / len(rows))
    return log_expected < np.log(CONSTANTS.chance_recurrences)


def _copied_from_reference(pattern: Ints, n_reference: int) -> tuple[bool, bool]:
    """Whether all batch rows equal reference rows, and whether far more do than those equal each other."""
    in_reference = np.bincount(pattern[:n_reference], minlength=pattern.max() + 1)
    usual = (np.count_nonzero(in_reference[pattern[:n_reference]] > 1) + 1) / (n_reference + 1)
    matched = in_reference[pattern[n_reference:]] > 0
    share = matched.mean()
    surprise = len(matched) * (rel_entr(share, usual) + rel_entr(1 - share, 1 - usual))
    return bool(share == 1), bool(share > usual and surprise > CONSTANTS.copying_evidence)


def duplicates_within(pattern: Ints, n_reference: int) -> tuple[int, float]:
    """How many batch rows repeat an earlier one that the reference lacks, and a bound on the chance of that.

    A few duplicates are a blemish and not a shift, and among few kinds of row they are the norm.
    Both have a p-value of 1.
    """
    sizes = np.bincount(pattern)
    in_batch = np.bincount(pattern[n_reference:], minlength=len(sizes))
    n_batch = len(pattern) - n_reference
    surplus = int((sizes - 1)[in_batch == sizes].sum())
    few_kinds = np.count_nonzero(sizes > in_batch) < CONSTANTS.fewest_distinct_rows
    if few_kinds or surplus < CONSTANTS.material_duplicates * n_batch:
        return surplus, 1.0
    # Chernoff's bound holds, since sets of rows fall wholly in the batch with negative association.
    sizes, n_sets = np.unique(sizes[sizes > 1], return_counts=True)
    log_wholly = sizes * np.log(n_batch / len(pattern))
    tilts = np.geomspace(0.01, 30, 80)
    log_moments = (
        np.logaddexp(np.log1p(-np.exp(log_wholly)), log_wholly + np.outer(tilts, sizes - 1)) @ n_sets
    )
    return surplus, float(np.exp(min(0, np.min(log_moments - tilts * surplus))))
