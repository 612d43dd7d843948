"""Guessing what each column is for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ellipsa.data.cells.dates import are_serial_days, is_compact_date
from ellipsa.data.cells.text import are_codes, spelling_key
from ellipsa.data.options import Role
from ellipsa.data.table import FIRST_ROWS, Column

from .conversion import TICKS, holds_numbers, lone_mark, stray_rows
from .names import AMOUNT_WORDS, RESULT_PREFIX, name_words

ID_WORDS = {"id", "uuid", "guid"}
SERIAL_WORDS = {"index", "idx", "key", "no", "nr", "row", "rownames", "serial", "number", "code", "unnamed"}
NUMBERING_WORDS = {"no", "nr", "num", "number", "key", "ref"}
LONG_ID_WORDS = {"phone", "telephone", "tel", "mobile", "account", "card", "isbn", "ean", "barcode", "time"}
CODE_WORDS = {"code", "sku"}
SPLIT_NAMES = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "holdout"}
DATE_WORDS = {"date", "datetime", "timestamp", "datum"}
PERIOD_NAMES = {"day", "week", "month", "period"}
CHOSEN = "you chose so"

FEW_VALUES = 20
MOSTLY_DISTINCT = 0.5
NEARLY_UNIQUE = 0.95
SHORTEST_COUNT = 5
LONG_ID = 1e9
LONGEST_ID = 60
MANY_VALUES = 200
SELDOM = 0.2
SHARED_START = 1.1
WHOLE_DECADE = 8

_JOINED_ID = re.compile(
    r"(?:case|user|cust|customer|client|order|row|record|item|product|patient|person|subject|student|member"
    r"|emp|employee|account|session|store|site|sample|transaction|object|geo|respondent|loan|movie|obs"
    r"|invoice|ticket|policy|serial)(?:id|no|nr|number)"
)
"""`paid`, `acid` and `valid` end alike, so the first part must be known."""
_CODE = re.compile(r"\b(?:\w*fips|zip|zipcode|postcode|postalcode|plz|naics)(?: ?\d)?$")


@dataclass(frozen=True)
class Guess:
    role: Role
    reason: str
    """Completes "because ..."."""
    names_rows: bool = False


def guess_role(columns: Sequence[Column], place: int) -> Guess:
    """The role of the column at `place`, if it is not the label or a model's output."""
    column, words = columns[place], name_words(columns[place].name)
    if column.name.casefold().startswith(RESULT_PREFIX):
        return Guess("ignored", "it holds results of an earlier export")
    if column.kind == "date" or is_numeric_date(column):
        return Guess("ignored", "it holds dates or times")
    distinct = column.n_distinct
    if _is_tick_box(columns, place):
        return Guess("category", "its cells are ticked or blank")
    if distinct < 2 and not len(stray_rows(column)):
        return Guess("ignored", "it has only one value" if distinct else "it has no values")
    filled = len(column.values) - column.missing
    if _is_named_id(column, words, filled):
        return Guess("ignored", "it is an id", names_rows=True)
    if column.kind == "number" and _is_serial(column, place == 0):
        return Guess("ignored", "it is a row number or an id", names_rows=True)
    if 1 < len(column.levels) <= FEW_VALUES and {*map(spelling_key, column.levels)} <= SPLIT_NAMES:
        return Guess("ignored", "it parts training rows from test rows")
    is_code = _is_named_code(column, words) or are_codes(column.levels[:FIRST_ROWS])
    if holds_numbers(column) and not is_code:
        return Guess("number", "it holds numbers")
    if _is_scattered(column):
        return Guess("ignored", "its values seldom repeat, as in ids or names", names_rows=True)
    if distinct > max(FEW_VALUES, MOSTLY_DISTINCT * filled) or distinct == filled >= SHORTEST_COUNT:
        return Guess("ignored", "most of its values differ, as in ids, names or free text")
    return Guess("category", "it holds codes, not amounts" if is_code else "it holds values that repeat")


def id_column(columns: Sequence[Column]) -> Column | None:
    """Of ignored columns, the one by which the user knows the rows: an id, or else a short unique text."""

    def fitness(column: Column) -> tuple[bool, ...]:
        head = column.values[:FIRST_ROWS]
        unique = len(pd.unique(head)) >= NEARLY_UNIQUE * len(head)
        names_rows = guess_role([column], 0).names_rows
        short = column.kind == "text" and max(map(len, column.levels[:FIRST_ROWS]), default=0) <= LONGEST_ID
        own = not column.name.startswith("unnamed ") or column.kind == "text"
        usable = (names_rows or (unique and short)) and not column.name.casefold().startswith(RESULT_PREFIX)
        return usable, own, unique, names_rows

    best = max(columns, key=fitness, default=None)
    return best if best and fitness(best)[0] else None


def _is_tick_box(columns: Sequence[Column], place: int) -> bool:
    """A tick or blank, or in a survey an option's name or blank, under that name or beside another option."""
    if not (mark := lone_mark(columns[place])):
        return False
    own = set(name_words(mark))
    if mark in TICKS or (own and own <= set(name_words(columns[place].name))):
        return True
    beside = (lone_mark(column) for column in columns[max(0, place - 1) : place + 2])
    return any(other not in (None, mark) for other in beside)


def _is_named_id(column: Column, words: list[str], filled: int) -> bool:
    if not words or column.n_distinct <= min(FEW_VALUES, NEARLY_UNIQUE * filled):
        return False
    if ID_WORDS & {words[0], words[-1]} or _JOINED_ID.fullmatch(words[-1]):
        return column.is_whole
    if len(words) < 2 or words[-1] not in NUMBERING_WORDS or column.n_distinct <= FEW_VALUES:
        return False
    # Unlike a `number` of things, that of an invoice is on few rows, or rises down the file.
    head = column.values[:FIRST_ROWS]
    return column.is_whole and bool(
        len(pd.unique(head)) > SELDOM * len(head) or np.all(head[1:] >= head[:-1])
    )


def _is_named_code(column: Column, words: list[str]) -> bool:
    """`city_code` and `store_id`, but not `lines of code`."""
    if not words or "of" in words:
        return False
    named = words[-1] in CODE_WORDS | ID_WORDS or _JOINED_ID.fullmatch(words[-1])
    return bool(named or _CODE.search(" ".join(words))) and column.is_whole


def _is_scattered(column: Column) -> bool:
    """Whether texts repeat, but so little that even the commonest cover few rows."""
    n_rows = len(column.values)
    if (
        column.kind == "number"
        or not max(MANY_VALUES, SELDOM * n_rows) < column.n_distinct <= MOSTLY_DISTINCT * n_rows
    ):
        return False
    return bool(np.sort(column.counts)[-FEW_VALUES:].sum() < SELDOM * n_rows)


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
    named = (is_first or len(values) > FEW_VALUES) and words[-1] in SERIAL_WORDS - {"index"}
    return bool(counts_up or shuffled_count or named or _is_long_id(words, lowest, highest))


def _is_long_id(words: list[str], lowest: float, highest: float) -> bool:
    """Long numbers of one length. Unlike amounts, ids share their first digits or fill that length."""
    if lowest < LONG_ID or len(str(int(lowest))) != len(str(int(highest))):
        return False
    if not AMOUNT_WORDS.isdisjoint(words):
        return False
    return not LONG_ID_WORDS.isdisjoint(words) or not SHARED_START <= highest / lowest <= WHOLE_DECADE
