"""A column as the label: classes, or a quantity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.data.columns.conversion import as_categories, as_numbers, holds_numbers
from ellipsa.data.columns.missing_codes import without_missing_codes
from ellipsa.data.columns.names import name_words
from ellipsa.data.columns.roles import FEW_VALUES, SHORTEST_COUNT
from ellipsa.data.limits import MAX_CLASSES
from ellipsa.data.table import Column

from .target import Ranges, fit_ranges

NEW_CLASS = -2
CLASS_WORDS = {"class", "classes", "label", "labels", "klasse", "classe", "clase", "category", "code", "id"}
FEW_CLASSES = 10
CROWDED = 0.75
FEW_REPEATS = 5
ORDERED = 0.6
"""A correlation that 21 or more classes in an arbitrary order reach about once in 250 times."""
JUDGED_ROWS = 5_000
JUDGED_COLUMNS = 10


@dataclass(frozen=True, eq=False)
class Label:
    column: Column
    """Codes, or the numbers of a quantity."""
    ranges: Ranges | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.ranges.names if self.ranges else self.column.levels

    def alike(self, column: Column) -> Column:
        """Other values of the label, such as predictions, in its own terms."""
        return as_numbers(column) if self.ranges else as_categories(column, self.classes)

    def class_ids(self, alike: Column) -> Ints:
        """(n,) positions in `classes`, -1 for none, or `NEW_CLASS`."""
        if self.ranges:
            return self.ranges.codes(alike.values)
        return np.where(alike.values < len(self.classes), alike.values, NEW_CLASS).astype(np.int64)


def as_label(column: Column, quantity: bool, keep_codes: bool = False) -> Label:
    if not quantity:
        return Label(as_categories(column))
    numbers = as_numbers(column) if keep_codes else without_missing_codes(as_numbers(column))
    return Label(numbers, fit_ranges(numbers.values))


def classes_fault(column: Column) -> str | None:
    """Why the column's values cannot be classes, completing "because ...", or None if they can."""
    if column.n_distinct == 0 and column.words is None:
        return "it has no values"
    if column.n_distinct > MAX_CLASSES:
        return f"it has more than {MAX_CLASSES} different values, the limit for classes"
    if _is_crowded(column):
        filled = len(column.values) - column.missing
        return (
            f"it has {column.n_distinct:,} different values in {filled:,} rows, nearly a class for each row"
        )
    return None


def is_quantity(column: Column, others: Sequence[Column]) -> bool:
    """Whether a label measures something. Many whole numbers may also be numbered classes."""
    if not ((_is_crowded(column) or column.n_distinct > FEW_VALUES) and holds_numbers(column)):
        return False
    column = as_numbers(column)
    if classes_fault(column) or not column.is_whole:
        return True
    span = np.nanmax(column.values) - np.nanmin(column.values)
    seldom = column.n_distinct > (len(column.values) - column.missing) / FEW_REPEATS
    if seldom and span > column.n_distinct / CROWDED:
        return True
    return CLASS_WORDS.isdisjoint(name_words(column.name)) and _is_ordered(column, others)


def _is_crowded(column: Column) -> bool:
    distinct, filled = column.n_distinct, len(column.values) - column.missing
    return distinct > max(FEW_CLASSES, CROWDED * filled) or distinct == filled >= SHORTEST_COUNT


def _is_ordered(column: Column, others: Sequence[Column]) -> bool:
    """Whether neighbouring values are alike: in how common they are, or in another column's mean."""
    rows = np.flatnonzero(~column.absent)
    rows = rows[sample_rows(len(rows), JUDGED_ROWS)]
    _, codes, counts = np.unique(column.values[rows], return_inverse=True, return_counts=True)
    numbers = [other for other in others if other.kind == "number" and other.name != column.name]
    ranks = (np.searchsorted(np.sort(c.values[rows]), c.values[rows]) for c in numbers[:JUDGED_COLUMNS])
    profiles = [np.log(counts), *(np.bincount(codes, rank) / counts for rank in ranks)]
    return any(correlation(profile[1:], profile[:-1]) > ORDERED for profile in profiles)


def correlation(a: Floats, b: Floats) -> float:
    """Over the places where both have a value. It is 0 if either is constant there."""
    known = np.isfinite(a) & np.isfinite(b)
    if np.count_nonzero(known) < 2:
        return 0.0
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.corrcoef(a[known], b[known])[0, 1]))
