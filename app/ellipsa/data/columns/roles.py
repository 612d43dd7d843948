"""Guessing what each column is for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ellipsa.data.cells.dates import are_serial_days, is_compact_date
from ellipsa.data.cells.text import NO_VALUE, are_codes, spelling_key
from ellipsa.data.limits import MAX_CLASSES
from ellipsa.data.options import Role
from ellipsa.data.table import Column

from .conversion import are_ticks, holds_numbers, stray_rows

LABEL_WORDS = (
    {"class", "classes", "label", "labels", "target", "klasse", "classe", "clase"},
    {"y", "outcome", "diagnosis", "species", "survived", "churn", "fraud", "response", "result"},
)
"""Names of label columns, the surest first."""
ID_WORDS = {"id", "uuid", "guid"}
SERIAL_WORDS = {"index", "idx", "key", "no", "nr", "row", "rownames", "serial", "number", "code", "unnamed"}
POSTCODE_NAMES = {"zip", "zipcode", "postcode", "postalcode", "plz"}
DATE_WORDS = {"date", "datetime", "timestamp", "datum"}
PERIOD_NAMES = {"day", "week", "month", "period"}
RESULT_PREFIX = "ellipsa_"
"""Starts the name of each column that an export adds."""

FEW_CLASSES = 10
MANY_CLASSES = 30
FEW_VALUES = 20
MOSTLY_DISTINCT = 0.5
CROWDED = 0.75
FEW_REPEATS = 5
NEARLY_UNIQUE = 0.95
SHORTEST_COUNT = 5
LONG_ID = 1e9
FIRST_ROWS = 5_000


@dataclass(frozen=True)
class Guess:
    role: Role
    reason: str
    """Completes "because ..."."""


def guess_role(column: Column, is_first: bool) -> Guess:
    """The role of a column that is not the label."""
    if column.name.casefold().startswith(RESULT_PREFIX):
        return Guess("ignored", "it holds results of an earlier export")
    if column.kind == "date" or is_numeric_date(column):
        return Guess("ignored", "it holds dates or times")
    distinct = _distinct(column)
    if distinct == 1 and are_ticks(column):
        return Guess("category", "its cells are ticked or blank")
    if distinct < 2 and not len(stray_rows(column)):
        return Guess("ignored", "it has only one value" if distinct else "it has no values")
    filled = len(column.values) - column.missing
    if _is_named_id(column) and distinct > min(FEW_VALUES, NEARLY_UNIQUE * filled):
        return Guess("ignored", "it is an id")
    if column.kind == "number" and _is_serial(column, is_first):
        return Guess("ignored", "it is a row number or an id")
    is_postcode = "".join(_name_words(column.name)) in POSTCODE_NAMES
    if holds_numbers(column) and not (is_postcode or are_codes(column.levels[:FIRST_ROWS])):
        return Guess("number", "it holds numbers")
    if distinct > max(FEW_VALUES, MOSTLY_DISTINCT * filled) or distinct == filled >= SHORTEST_COUNT:
        return Guess("ignored", "most of its values differ, as in ids, names or free text")
    return Guess("category", "it holds values that repeat")


def label_fault(column: Column) -> str | None:
    """Why the column cannot be the label, completing "because ...", or None if it can."""
    distinct, filled = _distinct(column), len(column.values) - column.missing
    if distinct == 0 and column.words is None:
        return "it has no values"
    crowded = distinct > max(FEW_CLASSES, CROWDED * filled) or distinct == filled >= SHORTEST_COUNT
    if column.kind == "number" and (crowded or distinct > FEW_VALUES) and _is_continuous(column, distinct):
        return "it holds continuous numbers, not classes"
    if distinct > MAX_CLASSES:
        return f"it has more than {MAX_CLASSES} different values, the limit for classes"
    if crowded:
        return f"it has {distinct:,} different values in {filled:,} rows, nearly a class for each row"
    return None


def named_label(columns: Sequence[Column]) -> Column | None:
    """The column whose name says that it is the label. A whole name beats a part, as in `ticket class`."""
    names = [(column, _name_words(column.name)) for column in reversed(columns)]
    for rank, label_words in enumerate(LABEL_WORDS):
        for column, words in names:
            # A `y` or a `result` of measurements is an ordinary column.
            if len(words) == 1 and words[0] in label_words and (rank == 0 or _may_be_classes(column)):
                return column
    return None


def likely_label(columns: Sequence[Column], guesses: dict[str, Guess]) -> tuple[Column, str] | None:
    """The column that looks most like classes, and the reason, when no name gives the label away."""
    used = [column for column in columns if guesses[column.name].role != "ignored"]
    if len(used) < 2:
        return None
    first, last = used[0], used[-1]
    texts = [column for column in reversed(used) if guesses[column.name].role == "category"]
    hinted = [c for c in reversed(used) if set.union(*LABEL_WORDS).intersection(_name_words(c.name))]
    candidates = [
        (last, "it is the last column", last in texts or _has_few_codes(last, 2)),
        *((column, "its name suggests classes", True) for column in hinted),
        *((column, "it is the only column of categories", len(texts) == 1) for column in texts),
        (last, "it is the last column", _has_few_codes(last, FEW_CLASSES)),
        (first, "it is the first column", first in texts or _has_few_codes(first, FEW_CLASSES)),
        *((column, "it is the last column of categories", True) for column in texts),
        (last, "it is the last column", _has_few_codes(last, MANY_CLASSES) and _are_numbered(last)),
    ]
    usable = ((column, reason) for column, reason, fits in candidates if fits and _may_be_classes(column))
    return next(usable, None)


def _is_continuous(column: Column, distinct: int) -> bool:
    """Fractions, or many whole numbers that seldom repeat and, unlike numbered classes, leave gaps."""
    if not _is_whole(column):
        return True
    seldom = MANY_CLASSES < distinct > (len(column.values) - column.missing) / FEW_REPEATS
    return bool(seldom and np.nanmax(column.values) > np.nanmin(column.values) + distinct / CROWDED)


def _may_be_classes(column: Column) -> bool:
    whole = column.kind != "number" or _is_whole(column)
    return whole and label_fault(column) is None and _distinct(column) > 1


def _has_few_codes(column: Column, at_most: int) -> bool:
    return column.kind == "number" and _distinct(column) <= at_most and _is_whole(column)


def _are_numbered(column: Column) -> bool:
    """Whether whole numbers repeat and leave few gaps, as numbered classes do and ages or counts do not."""
    distinct, span = _distinct(column), np.nanmax(column.values) - np.nanmin(column.values)
    return bool(distinct * FEW_REPEATS <= len(column.values) and span * CROWDED < distinct)


def _name_words(name: str) -> list[str]:
    """`customerID` and `customer_id` both give ["customer", "id"]."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _distinct(column: Column) -> int:
    """How many values the column has. Far above the limit for classes, this is only a lower bound."""
    if column.kind == "number":
        for values in (column.values[:FIRST_ROWS], column.values):
            distinct = int(np.count_nonzero(~np.isnan(pd.unique(values))))
            if distinct > MAX_CLASSES:
                break
        return distinct
    used = np.flatnonzero(column.counts)
    if len(used) > FIRST_ROWS:
        return len(used)
    return len({spelling_key(column.levels[code]) for code in used} - NO_VALUE)


def _is_whole(column: Column) -> bool:
    return not any(
        np.any(values > np.floor(values)) for values in (column.values[:FIRST_ROWS], column.values)
    )


def _is_named_id(column: Column) -> bool:
    words = _name_words(column.name)
    named = not ID_WORDS.isdisjoint(words[:1] + words[-1:])
    return named and (column.kind != "number" or _is_whole(column))


def is_numeric_date(column: Column) -> bool:
    """Dates written as 20240131, or as serial numbers under a name such as `order date`."""
    if column.kind != "number" or column.missing == len(column.values):
        return False
    lowest = np.nanmin(column.values)
    if DATE_WORDS.intersection(_name_words(column.name)[-1:]) and lowest > 10_000:
        return True
    if " ".join(_name_words(column.name)) in PERIOD_NAMES and are_serial_days(column.values):
        return True
    return lowest > 1e7 and all(map(is_compact_date, filter(None, column.texts(slice(FIRST_ROWS)))))


def _is_serial(column: Column, is_first: bool) -> bool:
    """Whole numbers that name rows. Being sorted and distinct is not enough: a measurement can be both."""
    values = column.values[:FIRST_ROWS]
    values = values[~np.isnan(values)]
    if len(values) < 2 or not _is_whole(column):
        return False
    words = _name_words(column.name)
    if is_first and words[:1] == ["unnamed"] and len(np.unique(values)) > FEW_VALUES:
        return True  # An index from pandas repeats where frames were joined.
    if len(np.unique(values)) < NEARLY_UNIQUE * len(values):
        return False
    if not words or words[0] == "unnamed" or (len(words) == 1 and words[0] in SERIAL_WORDS):
        return True
    lowest, highest = np.nanmin(column.values), np.nanmax(column.values)
    if len(values) < SHORTEST_COUNT or not -(2**53) < lowest <= highest < 2**53:
        return False
    counts_up = np.mean(np.diff(values) == 1) >= NEARLY_UNIQUE and (is_first or len(values) > FEW_VALUES)
    shuffled_count = is_first and lowest in (0, 1) and highest - lowest + 1 == len(column.values)
    same_length = lowest >= LONG_ID and len(str(int(lowest))) == len(str(int(highest)))
    named = (is_first or len(values) > FEW_VALUES) and words[-1] in SERIAL_WORDS - {"index"}
    return bool(counts_up or shuffled_count or same_length or named)
