"""A reference prepared once, so that each batch is quick."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.hashing import row_hashes
from ellipsa.algorithms.common.progress import Progress, part, runs, silent

from .row_model.model import NO_LABEL, Measures, RowModel, fit_row_model
from .row_model.row_scores import RowScale, fit_row_scale
from .rows import Cleaning, RowSource, most_rows, roundable_columns, rows_to_test
from .series.series import Series, find_series
from .testing.relations import explained_shares

FEWEST_REFERENCE_ROWS = 30
_MOST_TRAINING_ROWS = 2_000
_CHANCE_OF_ALL_KNOWN = 1e-3


@dataclass(frozen=True, eq=False)
class KnownRows:
    """Every row of the reference, by its hash."""

    keys: Ints
    """Sorted."""
    y: Ints

    def hold(self, keys: Ints, y: Ints) -> bool:
        """Whether all these rows are the reference's, with its labels, and would not all be so by chance."""
        if not np.array_equal(self.keys[np.searchsorted(self.keys, keys) % len(self.keys)], keys):
            return False
        twins = self.keys[1:] == self.keys[:-1]
        if np.mean(np.r_[twins, False] | np.r_[False, twins]) ** len(keys) > _CHANCE_OF_ALL_KNOWN:
            return False
        labelled = (keys + y.astype(np.uint64))[y != NO_LABEL]
        return bool(np.isin(labelled, self.keys + self.y.astype(np.uint64)).all())


@dataclass(frozen=True, eq=False)
class Reference:
    """A random sample of the reference in random order. The model has seen its first `n_training` rows."""

    positions: Ints
    """Where each row was in the whole reference."""
    rows: Floats
    keys: Ints
    y: Ints
    categorical: Bools
    cleaning: Cleaning
    n_training: int
    model: RowModel
    held_out: Measures
    """Of the rows after the training rows."""
    unseen: Ints
    """Positions in `held_out` of the rows that do not repeat a training row."""
    row_scale: RowScale
    explained: Floats
    """Each column's R^2 on the others."""
    known: KnownRows
    series: Series | None
    """None if the rows are independent."""
    seed: int


def fit_reference(
    whole: RowSource,
    y: Ints | None,
    categorical: Bools,
    seed: int = 0,
    progress: Progress = silent,
    times: Sequence[Floats] = (),
    names: Sequence[str] | None = None,
) -> Reference:
    """Prepare (n, c) rows, with NaN for blanks and any numbers as the codes of `categorical` columns.

    `y` holds class numbers, or -1 for a row without a label. Each of `times` (n,) may give the rows' order.
    """
    n_columns = len(categorical)
    y = np.full(len(whole), NO_LABEL) if y is None else y
    positions = rows_to_test(len(whole), n_columns, seed)
    roundable = roundable_columns(whole[positions].astype(np.float64))
    series, cleaning = find_series(whole, y, categorical, roundable, times, names or [""] * n_columns)
    all_keys = np.empty(len(whole), np.uint64)
    for run, report in runs(len(whole), part(progress, 0.05, 0.1), most_rows(n_columns)):
        all_keys[run] = row_hashes(cleaning(whole[np.arange(run.start, run.stop)]), report)
    by_key = np.argsort(all_keys)

    rows, keys, labels = cleaning(whole[positions]), all_keys[positions], y[positions]
    n_training = _training_size(keys)
    model = fit_row_model(rows[:n_training], categorical, labels[:n_training], part(progress, 0.1, 0.6))
    held_out = model.measure(rows[n_training:], part(progress, 0.6, 1))
    unseen = np.flatnonzero(~np.isin(keys[n_training:], keys[:n_training]))
    if len(unseen) < np.clip((len(keys) - n_training) // 4, 1, FEWEST_REFERENCE_ROWS):
        unseen = np.arange(len(keys) - n_training)  # so few kinds of row that a batch will repeat them too
    return Reference(
        positions,
        rows,
        keys,
        labels,
        categorical,
        cleaning,
        n_training,
        model,
        held_out,
        unseen,
        fit_row_scale(held_out.outlyingness[:, unseen]),
        explained_shares(held_out.coordinates, model.embedding.sources, n_columns),
        KnownRows(all_keys[by_key], y[by_key]),
        series,
        seed,
    )


def _training_size(keys: Ints) -> int:
    """Enough rows to hold half of the distinct ones, so that duplicates do not use up the held-out rows."""
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    enough = np.clip(firsts[len(firsts) // 2], max(2, len(keys) // 6), len(keys) // 2)
    return int(min(enough, _MOST_TRAINING_ROWS))
