"""The ways in which one column can give the label away."""

from dataclasses import dataclass

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, mid_ranks
from ellipsa.data.columns.conversion import UNTICKED
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column

_FEW_VALUES = 20
_FEWEST_ROWS = 15
"""That a clue must get right, beyond those that the commonest class would."""
_FEWEST_MEASURED = 60
"""Fewer rows than this often lie apart along one column by their nature."""
_EXACT, _NEAR = 0.01, 0.2
"""The errors that a column may leave, as shares of those of always answering the commonest class."""
_OF_SMALLER_CLASS, _OF_LARGER_CLASS = 0.25, 0.8
"""How much of its class a blank or a zero must mark. Ruling out a rare class is common and honest."""
_BY_CHANCE = 1e-9
_RANK_CORRELATION = 0.995
_AROUND_CUT = 10


@dataclass(frozen=True, eq=False)
class Clue:
    column: str
    evidence: str
    rows: Ints
    """The table rows whose class it claims to tell."""
    errors: int
    """Among those."""
    certain: bool = False
    """Whether no honest measurement looks like this, however well the other columns do."""
    measured: bool = False
    """Whether it rests on the size of a number, as honest classes that lie apart do."""
    marked_class: int | None = None
    """The one class that it marks, perhaps only in part."""


def find_clue(dataset: Dataset, column: Column, rows: Ints) -> Clue | None:
    """The strongest sign, on some labelled `rows`, that the column was made from the label or after it."""
    values, y = column.values[rows], dataset.y[rows]
    if len(y) - np.bincount(y).max() < _FEWEST_ROWS:
        return None
    if column.kind == "number":
        distinct, codes = np.unique(values, return_inverse=True)
        few = len(distinct) <= max(_FEW_VALUES, len(dataset.classes) + 1)
    else:
        codes, few = values + 1, True
    if dataset.target is not None:
        return _same_quantity(dataset, column, rows, codes if few else None)
    clue = _telling_values(dataset, column, rows, codes) if few else _telling_order(dataset, column, rows)
    return clue or _marked_class(dataset, column, rows)


def _telling_values(dataset: Dataset, column: Column, rows: Ints, codes: Ints) -> Clue | None:
    y, k = dataset.y[rows], len(dataset.classes)
    cells, counts = np.unique(codes.astype(np.int64) * k + y, return_counts=True)
    by_size = np.argsort(-counts, kind="stable")
    leading = by_size[np.unique(cells[by_size] // k, return_index=True)[1]]
    # A value's first row could not have been told from the others, which keeps ids from passing.
    errors, baseline = len(y) - int(counts[leading].sum()), len(y) - np.bincount(y).max()
    if errors + max(0, len(leading) - k) > _NEAR * baseline:
        return None
    # The value that tells most is the commonest of those that stand for another class than the largest.
    telling = leading[cells[leading] % k != np.bincount(y).argmax()]
    code, class_id = divmod(int(cells[telling[counts[telling].argmax()]]), k)
    within = codes == code
    value = column.text(rows[within.argmax()])
    value = "blank" if value in ("", UNTICKED) else wording.excerpt(value)
    evidence = (
        f"Its value alone gives the class of {_of_rows(len(y) - errors, len(y))}. Where it is "
        f"{value}, {wording.percent(np.mean(y[within] == class_id))} "
        f"are {wording.quoted(dataset.classes[class_id])}, against "
        f"{wording.percent(np.mean(y[~within] == class_id))} elsewhere."
    )
    is_twin = errors <= _EXACT * baseline and (column.kind != "number" or len(leading) <= k + 1)
    return Clue(column.name, evidence, rows, errors, bool(is_twin))


def _telling_order(dataset: Dataset, column: Column, rows: Ints) -> Clue | None:
    """Each class keeps to a range of the number."""
    values, y = column.values[rows], dataset.y[rows]
    present = ~np.isnan(values)
    classes = np.unique(y[present])
    if len(classes) < 2 or present.mean() < 0.5:
        return None
    values, y = values[present], y[present]
    classes = classes[
        np.argsort([np.quantile(values[y == class_id], 0.5, method="lower") for class_id in classes])
    ]
    ranked, cuts = np.sort(values), np.cumsum(np.bincount(y)[classes])[:-1]
    errors = int(np.sum(classes[np.searchsorted(ranked[cuts], values, "right")] != y))
    baseline = len(y) - np.bincount(y).max()
    if baseline < _FEWEST_MEASURED or errors > _EXACT * baseline:
        return None
    top = wording.quoted(dataset.classes[classes[-1]])
    evidence = (
        f"Its size alone gives the class of {_of_rows(len(y) - errors, len(y))}"
        f"{'' if present.all() else ' that have it'}: "
        f"from {column.spelt(ranked[cuts[-1]], 4)} up they are {top}."
    )
    return Clue(
        column.name, evidence, rows[present], errors, not errors and _is_cut(ranked, cuts), measured=True
    )


def _is_cut(ranked: Floats, cuts: Ints) -> bool:
    """Whether the values run on through the bounds. Classes that merely lie apart thin out between."""
    places = np.arange(_AROUND_CUT, len(ranked) - _AROUND_CUT)
    if not np.isin(cuts, places).all():
        return False
    spans = ranked[places + _AROUND_CUT] - ranked[places - _AROUND_CUT]
    return bool(np.all(spans[cuts - _AROUND_CUT] <= 2 * np.median(spans)))


def _marked_class(dataset: Dataset, column: Column, rows: Ints) -> Clue | None:
    """A blank or a zero, or the lack of one, that only one class has."""
    y, blank = dataset.y[rows], column.absent[rows]
    marks: dict[str, Bools] = {"is blank": blank, "has a value": ~blank}
    if column.kind == "number":
        zero = column.values[rows] == 0
        # In a column of 0 and 1, zero is a value like any other.
        if zero.any() and len(np.unique(column.values[rows][~zero & ~blank])) > 1:
            marks |= {"is 0": zero, "has a value other than 0": ~zero & ~blank}
    sizes, clues = np.bincount(y), []
    for phrase, marked in marks.items():
        counts = np.bincount(y[marked], minlength=1)
        class_id, right = int(counts.argmax()), int(counts.max())
        share, errors = sizes[class_id] / len(y), int(counts.sum()) - right
        covers = right >= sizes[class_id] * (_OF_LARGER_CLASS if share > 0.5 else _OF_SMALLER_CLASS)
        pure = errors <= _EXACT * right * (1 - share)
        if covers and pure and right >= _FEWEST_ROWS and share**right < _BY_CHANCE:
            name = wording.quoted(dataset.classes[class_id])
            others = f"{errors:,}" if errors else "none"
            evidence = (
                f"It {phrase} in {right:,} of the {sizes[class_id]:,} {name} rows, "
                f"and in {others} of the {len(y) - sizes[class_id]:,} others."
            )
            whole = right == sizes[class_id] and not errors and phrase in ("is blank", "has a value")
            clues.append(Clue(column.name, evidence, rows[marked], errors, whole, marked_class=class_id))
    return min(clues, key=lambda clue: len(clue.rows), default=None)


def _same_quantity(dataset: Dataset, column: Column, rows: Ints, codes: Ints | None) -> Clue | None:
    """The target in other units, or cut into bands."""
    assert dataset.target is not None
    target, name = dataset.target[rows], wording.quoted(dataset.label or "")
    if codes is not None:
        order = np.argsort(target, kind="stable")
        changes, n_bands = np.count_nonzero(np.diff(codes[order])), len(np.unique(codes))
        steps = np.diff(target[order])[np.diff(codes[order]) != 0]
        if changes == n_bands - 1 > 0 and steps.all() and len(rows) >= _FEWEST_ROWS * n_bands:
            evidence = (
                f"Each of its {n_bands} values stands for a range of {name}, and no two ranges overlap."
            )
            cuts = np.flatnonzero(np.diff(codes[order])) + 1
            return Clue(column.name, evidence, rows, 0, _is_cut(target[order], cuts), measured=True)
    present = ~column.absent[rows]
    if column.kind != "number" or present.mean() < 0.5 or np.ptp(column.values[rows][present]) == 0:
        return None
    ranks = [mid_ranks(values[present]) for values in (column.values[rows], target)]
    if np.ptp(ranks[1]) == 0 or abs(correlation := np.corrcoef(np.array(ranks))[0, 1]) < _RANK_CORRELATION:
        return None
    way = "rises" if correlation > 0 else "falls"
    evidence = f"It {way} in step with {name}: their rank correlation is {correlation:.3f}."
    return Clue(column.name, evidence, rows[present], 0, certain=True)


def _of_rows(right: int, n_rows: int) -> str:
    return f"all {n_rows:,} rows" if right == n_rows else f"{right:,} of {n_rows:,} rows"
