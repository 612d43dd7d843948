"""A reference prepared once, so that each batch is quick."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.hashing import row_hashes
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.shift.row_model.model import NO_LABEL, Measures, RowModel, fit_row_model
from ellipsa.algorithms.shift.row_model.row_scores import RowScale, fit_row_scale
from ellipsa.algorithms.shift.testing.repeats import canonical, roundable_columns

FEWEST_REFERENCE_ROWS = 30
_MOST_TRAINING_ROWS = 2_000
_CELLS_A_SIDE = 400_000
_MOST_CELLS_A_SIDE = 2_000_000
_FEWEST_ROWS, _ENOUGH_ROWS, _MOST_ROWS = 300, 2_000, 50_000


@dataclass(frozen=True, eq=False)
class Reference:
    """A random sample of the reference in random order. The model has seen its first `n_training` rows."""

    positions: Ints
    """Where each row was in the whole reference."""
    rows: Floats
    keys: Ints
    y: Ints
    categorical: Bools
    roundable: Bools
    n_training: int
    model: RowModel
    held_out: Measures
    """Of the rows after the training rows."""
    unseen: Ints
    """Positions in `held_out` of the rows that do not repeat a training row."""
    row_scale: RowScale
    seed: int


def rows_to_test(n_rows: int, n_columns: int, seed: int) -> Ints:
    """As many rows of one side as the test takes, in random order. A copy of a table gives the same rows."""
    most = min(max(_CELLS_A_SIDE // n_columns, _ENOUGH_ROWS), _MOST_CELLS_A_SIDE // n_columns, _MOST_ROWS)
    return np.random.default_rng(seed).choice(n_rows, min(n_rows, max(most, _FEWEST_ROWS)), replace=False)


def fit_reference(
    rows: Floats,
    y: Ints | None = None,
    categorical: Bools | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Reference:
    """Prepare (n, c) rows, with NaN for blanks and any numbers as the codes of `categorical` columns.

    `y` holds class numbers, or -1 for a row without a label.
    """
    positions = rows_to_test(len(rows), rows.shape[1], seed)
    roundable = roundable_columns(rows[positions].astype(np.float64))
    rows = canonical(rows[positions], roundable)
    y = np.full(len(rows), NO_LABEL) if y is None else y[positions]
    categorical = np.zeros(rows.shape[1], bool) if categorical is None else categorical
    keys = row_hashes(rows)
    n_training = _training_size(keys)
    model = fit_row_model(rows[:n_training], categorical, y[:n_training], part(progress, 0, 0.6))
    held_out = model.measure(rows[n_training:], part(progress, 0.6, 1))
    unseen = np.flatnonzero(~np.isin(keys[n_training:], keys[:n_training]))
    if len(unseen) < min(FEWEST_REFERENCE_ROWS, (len(keys) - n_training) // 4):
        unseen = np.arange(len(keys) - n_training)  # so few kinds of row that a batch will repeat them too
    scale = fit_row_scale(held_out.outlyingness[:, unseen])
    return Reference(
        positions, rows, keys, y, categorical, roundable, n_training, model, held_out, unseen, scale, seed
    )


def _training_size(keys: Ints) -> int:
    """Enough rows to hold half of the distinct ones, so that duplicates do not use up the held-out rows."""
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    enough = np.clip(firsts[len(firsts) // 2], max(1, len(keys) // 6), len(keys) // 2)
    return int(min(enough, _MOST_TRAINING_ROWS))
