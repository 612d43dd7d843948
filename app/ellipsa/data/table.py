"""A file's cells, column by column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.data.cells.dates import SECONDS_A_DAY, read_dates
from ellipsa.data.cells.text import NO_NUMBER, NO_VALUE, closing_zeros, natural_key, number_text, spelling_key
from ellipsa.data.rows.origin import Appended, Origin

from .errors import InputError
from .limits import MAX_CLASSES
from .options import GUESS_ALL, ReadOptions

type Kind = Literal["number", "text", "date"]
type Rows = Ints | Bools | Sequence[int] | slice

NAMES_SHOWN = 20
FIRST_ROWS = 5_000
NATURAL_SORT_LIMIT = 20_000


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    values: NDArray[Any]
    """(n,) floats with NaN for a missing number, or else codes into `levels` with -1 for missing."""
    levels: tuple[str, ...] = ()
    words: Column | None = None
    """For a number column, the text of the cells that are neither blank nor numbers."""
    decimal: str = "."
    """The decimal mark of any numbers among `levels`."""
    unit: str = ""
    """The unit or sign that was taken off a number column's cells."""
    typed: Column | None = None
    """For a number column of few values, its cells as text, if the numbers do not give that back."""
    missing_codes: tuple[float, ...] = ()
    """Numbers such as -999 that were taken as missing."""
    counts_days: bool = False
    """Whether a number column was made of dates, as days since 1970."""

    @property
    def absent(self) -> Bools:
        """(n,) which cells are missing."""
        return np.isnan(self.values) if self.kind == "number" else self.values < 0

    @property
    def blank(self) -> Bools:
        """(n,) which cells are missing and hold no word either."""
        return self.absent if self.words is None else self.absent & self.words.absent

    @cached_property
    def missing(self) -> int:
        return int(np.count_nonzero(self.absent))

    @cached_property
    def counts(self) -> Ints:
        """How many rows have each level."""
        return np.bincount(self.values + 1, minlength=len(self.levels) + 1)[1:]

    @cached_property
    def is_constant(self) -> bool:
        """Whether the cells that are not missing, if any, are all the same."""
        present = self.values[~self.absent]
        return bool(np.all(present == present[:1]))

    @cached_property
    def n_distinct(self) -> int:
        """How many values there are. Far above the limit for classes, this is only a lower bound."""
        if self.kind == "number":
            for values in (self.values[:FIRST_ROWS], self.values):
                distinct = int(np.count_nonzero(~np.isnan(pd.unique(values))))
                if distinct > MAX_CLASSES:
                    break
            return distinct
        used = np.flatnonzero(self.counts)
        if len(used) > FIRST_ROWS:
            return len(used)
        return len({spelling_key(self.levels[code]) for code in used} - NO_VALUE)

    @cached_property
    def is_whole(self) -> bool:
        """Whether no cell is a fraction."""
        return not any(np.any(part > np.floor(part)) for part in (self.values[:FIRST_ROWS], self.values))

    @cached_property
    def _holds_years(self) -> bool:
        present = self.values[~self.absent]
        return bool(len(present)) and wording.may_be_years([present.min(), present.max()])

    def spelt(self, value: float, digits: int = 15) -> str:
        """A value on a number column's scale, for a sentence: an amount, a year or a date."""
        if self.counts_days and np.isfinite(value):
            moment = np.datetime64(round(value * SECONDS_A_DAY), "s")
            return str(moment).replace("T", " ").removesuffix(":00").removesuffix(" 00:00")
        return wording.number(float(value), digits, self._holds_years)

    def text(self, row: int) -> str:
        """One cell for display. A missing one is "", but stray text among numbers is shown as typed."""
        value = self.values[row]
        if self.kind != "number":
            return self.levels[value] if value >= 0 else ""
        word = self.words.text(row) if self.words else ""
        return number_text(float(value)) if not word or word.lower() in NO_NUMBER else word

    def texts(self, rows: Rows = slice(None)) -> list[str]:
        """Many cells, as `text` gives them."""
        values = self.values[rows]
        if self.kind != "number":
            return [self.levels[code] if code >= 0 else "" for code in values.tolist()]
        numbers = map(number_text, values.tolist())
        if self.words is None:
            return list(numbers)
        pairs = zip(numbers, self.words.texts(rows), strict=True)
        return [number if word.lower() in NO_NUMBER else word for number, word in pairs]

    def sort_keys(self) -> Floats:
        """(n,) numbers in the order of the cells, NaN where missing. Dates give seconds since 1970."""
        return self.values if self.kind == "number" else np.append(self._level_keys, np.nan)[self.values]

    @cached_property
    def _level_keys(self) -> Floats:
        if self.kind == "date":
            return read_dates(self.levels)
        key = natural_key if len(self.levels) <= NATURAL_SORT_LIMIT else str.casefold
        keys: list[Any] = [key(level) for level in self.levels]
        return np.argsort(sorted(range(len(keys)), key=keys.__getitem__)).astype(float)

    def take(self, rows: Rows) -> Column:
        """Those rows. The levels, and so the meaning of the codes, stay."""
        words, typed = (texts and texts.take(rows) for texts in (self.words, self.typed))
        return replace(self, values=self.values[rows], words=words, typed=typed)

    def recoded(self, new_codes: Ints | Sequence[int], levels: Sequence[str]) -> Column:
        """With level `i` turned into `levels[new_codes[i]]`, or into missing where that is -1."""
        lookup = np.append(new_codes, -1).astype(np.int32)
        return replace(self, values=lookup[self.values], levels=tuple(levels))

    def as_text(self, decimal: str = ".") -> Column:
        """A number column as coded text, with its words put back. Other columns are returned as they are."""
        if self.kind != "number":
            return self
        if self.typed:
            names = [name.replace(".", decimal) if number else name for name, number in self._typed_names]
            places = {name: place for place, name in enumerate(dict.fromkeys(names))}
            coded = self.typed.recoded([places[name] for name in names], list(places))
            return replace(coded, name=self.name, decimal=decimal)
        present = ~self.absent
        numbers, inverse = np.unique(self.values[present], return_inverse=True)
        codes = np.full(len(present), -1, np.int32)
        codes[present] = inverse
        levels = [number_text(float(number)).replace(".", decimal) for number in numbers]
        if self.words:
            codes = np.where(self.words.absent, codes, self.words.values + len(levels))
            levels += self.words.levels
        return Column(self.name, "text", codes, tuple(levels), decimal=decimal)

    @cached_property
    def first_rows(self) -> Ints:
        """The first row of each level, or -1 if it has none."""
        rows = np.full(len(self.levels) + 1, -1)
        rows[self.values[::-1]] = np.arange(len(self.values))[::-1]
        return rows[:-1]

    @cached_property
    def _typed_names(self) -> list[tuple[str, bool]]:
        """For each typed level, its name as a category, and whether it is a number."""
        if self.typed is None:
            return []
        names = []
        for level, row in zip(self.typed.levels, self.typed.first_rows.tolist(), strict=True):
            number = number_text(float(self.values[row])) if row >= 0 else ""
            zeros = closing_zeros(level) if "." in number and "e" not in number else ""
            names.append((number + zeros or level, bool(number)))
        return names

    @cached_property
    def equal_versions(self) -> tuple[str, ...]:
        """Two cells such as `1.1` and `1.10`, which are one number but two categories, if there are any."""
        names = {name for name, is_number in self._typed_names if is_number}
        return next(
            ((n.rstrip("0"), n) for n in sorted(names) if closing_zeros(n) and n.rstrip("0") in names), ()
        )


def blank_column(name: str, kind: Kind, n_rows: int) -> Column:
    return Column(name, kind, np.full(n_rows, np.nan) if kind == "number" else np.full(n_rows, -1, np.int32))


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    name: str
    columns: tuple[Column, ...]
    row_numbers: Ints
    """(n,) the number that a spreadsheet shows for each row."""
    notices: tuple[str, ...] = ()
    reading: ReadOptions = GUESS_ALL
    """The separator, decimal mark, encoding and header row that were used, and a workbook's sheet."""
    origin: Origin | None = None
    appended: tuple[Appended, ...] = ()
    sheets: tuple[str, ...] = ()
    """Of a workbook: the one that was read, and all that are not hidden."""

    @property
    def n_rows(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        if name not in self.by_name:
            names = wording.excerpts(list(self.by_name), NAMES_SHOWN)
            raise InputError(f"{self.name} has no column {wording.quoted(name)}. Its columns are {names}.")
        return self.by_name[name]

    def take(self, rows: Rows, name: str | None = None) -> Table:
        """Those rows, with their row numbers. The notices stay with the whole file."""
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(
            self, name=name or self.name, columns=columns, row_numbers=self.row_numbers[rows], notices=()
        )
