"""Guessing what each column is for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ellipsa.data.cells.dates import are_serial_days, is_compact_date
from ellipsa.data.cells.text import are_codes
from ellipsa.data.options import Role
from ellipsa.data.table import FIRST_ROWS, Column

from .conversion import are_ticks, holds_numbers, stray_rows
from .names import RESULT_PREFIX, name_words

ID_WORDS = {"id", "uuid", "guid"}
SERIAL_WORDS = {"index", "idx", "key", "no", "nr", "row", "rownames", "serial", "number", "code", "unnamed"}
POSTCODE_NAMES = {"zip", "zipcode", "postcode", "postalcode", "plz"}
DATE_WORDS = {"date", "datetime", "timestamp", "datum"}
PERIOD_NAMES = {"day", "week", "month", "period"}
CHOSEN = "you chose so"

FEW_VALUES = 20
MOSTLY_DISTINCT = 0.5
NEARLY_UNIQUE = 0.95
SHORTEST_COUNT = 5
LONG_ID = 1e9
LONGEST_ID = 60


@dataclass(frozen=True)
class Guess:
    role: Role
    reason: str
    """Completes "because ..."."""
    names_rows: bool = False


def guess_role(column: Column, is_first: bool) -> Guess:
    """The role of a column that is not the label."""
    if column.name.casefold().startswith(RESULT_PREFIX):
        return Guess("ignored", "it holds results of an earlier export")
    if column.kind == "date" or is_numeric_date(column):
        return Guess("ignored", "it holds dates or times")
    distinct = column.n_distinct
    if distinct == 1 and are_ticks(column):
        return Guess("category", "its cells are ticked or blank")
    if distinct < 2 and not len(stray_rows(column)):
        return Guess("ignored", "it has only one value" if distinct else "it has no values")
    filled = len(column.values) - column.missing
    if _is_named_id(column) and distinct > min(FEW_VALUES, NEARLY_UNIQUE * filled):
        return Guess("ignored", "it is an id", names_rows=True)
    if column.kind == "number" and _is_serial(column, is_first):
        return Guess("ignored", "it is a row number or an id", names_rows=True)
    is_postcode = "".join(name_words(column.name)) in POSTCODE_NAMES
    if holds_numbers(column) and not (is_postcode or are_codes(column.levels[:FIRST_ROWS])):
        return Guess("number", "it holds numbers")
    if distinct > max(FEW_VALUES, MOSTLY_DISTINCT * filled) or distinct == filled >= SHORTEST_COUNT:
        return Guess("ignored", "most of its values differ, as in ids, names or free text")
    return Guess("category", "it holds values that repeat")


def id_column(columns: Sequence[Column]) -> Column | None:
    """Of ignored columns, the one by which the user knows the rows: an id, or else a short unique text."""

    def fitness(column: Column) -> tuple[bool, ...]:
        head = column.values[:FIRST_ROWS]
        unique = len(pd.unique(head)) >= NEARLY_UNIQUE * len(head)
        names_rows = guess_role(column, column is columns[0]).names_rows
        short = column.kind == "text" and max(map(len, column.levels[:FIRST_ROWS]), default=0) <= LONGEST_ID
        own = not column.name.startswith("unnamed ") or column.kind == "text"
        usable = (names_rows or (unique and short)) and not column.name.casefold().startswith(RESULT_PREFIX)
        return usable, own, unique, names_rows

    best = max(columns, key=fitness, default=None)
    return best if best and fitness(best)[0] else None


def _is_named_id(column: Column) -> bool:
    words = name_words(column.name)
    named = not ID_WORDS.isdisjoint(words[:1] + words[-1:])
    return named and (column.kind != "number" or column.is_whole)


def is_numeric_date(column: Column) -> bool:
    """Dates written as 20240131, or as serial numbers under a name such as `order date`."""
    if column.kind != "number" or column.missing == len(column.values):
        return False
    lowest = np.nanmin(column.values)
    if DATE_WORDS.intersection(name_words(column.name)[-1:]) and lowest > 10_000:
        return True
    if " ".join(name_words(column.name)) in PERIOD_NAMES and are_serial_days(column.values):
        return True
    return lowest > 1e7 and all(map(is_compact_date, filter(None, column.texts(slice(FIRST_ROWS)))))


def _is_serial(column: Column, is_first: bool) -> bool:
    """Whole numbers that name rows. Being sorted and distinct is not enough: a measurement can be both."""
    values = column.values[:FIRST_ROWS]
    values = values[~np.isnan(values)]
    if len(values) < 2 or not column.is_whole:
        return False
    words = name_words(column.name)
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
