"""Gathering one column from the blocks of a file."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.data.cells.dates import are_dates
from ellipsa.data.cells.text import NO_NUMBER, are_codes, decimal_votes, is_number, number_text, tidy_all
from ellipsa.data.columns.conversion import read_numbers
from ellipsa.data.table import Column
from ellipsa.wording import excerpts, quoted

from .decimals import DecimalRule

BLANK = ("",)
QUICK_BLANKS = ("", "?", "NA", "NaN", "nan", "#N/A", "N/A", "null", "NULL", "None")
"""Left to the fast parser in columns of measurements. Other columns may be labels, where `NA` is a class."""
VOTERS = 100
BYTES_A_TEXT = 130
FEW_LEVELS = 20
MOST_SPELLINGS = 2_000

_SWAP_MARKS = str.maketrans(",.", ".,")


class Pile:
    """An array that grows. Filling it while later blocks are parsed beats joining them at the end."""

    def __init__(self, expected: int) -> None:
        self._room = np.empty(expected)
        self.size = 0

    def add(self, values: Floats) -> None:
        start, self.size = self.size, self.size + len(values)
        if self.size > len(self._room):
            full, self._room = self._room, np.empty(2 * self.size)
            self._room[:start] = full[:start]
        self._room[start : self.size] = values

    @property
    def values(self) -> Floats:
        return self._room[: self.size]


class TextCollector:
    """Gives each distinct text a code."""

    def __init__(self, repeats: bool = False, decimal: str = ".") -> None:
        self.dtype: Any = object
        """How pandas is to parse the column. Its `category` type would turn `007` into 7."""
        self.blanks: Sequence[str] = ()
        self.text_bytes = 0
        self._repeats, self._decimal = repeats, decimal
        # A text keeps the first ticket drawn for it. Unlike a running code, that needs no Python loop.
        self._tickets, self._next_ticket = {"": 0}, itertools.count(1)
        self._parts: list[NDArray[np.int32]] = []

    @property
    def n_levels(self) -> int:
        return len(self._tickets) - 1

    def add(self, cells: pd.Series) -> None:
        texts = cells.to_numpy()
        codes, texts = pd.factorize(texts) if self._repeats else (np.arange(len(texts)), texts)
        self.add_coded(codes, tidy_all(texts.tolist()))

    def add_coded(self, codes: Ints, texts: Sequence[str]) -> None:
        """Rows whose `codes` are positions in `texts`, or -1 for blank."""
        n_before = len(self._tickets)
        tickets = np.fromiter(
            map(self._tickets.setdefault, [*texts, ""], self._next_ticket, strict=False), np.int32
        )
        self.text_bytes += (len(self._tickets) - n_before) * _mean_bytes(texts)
        self._parts.append(tickets[codes])

    def finish(self, name: str) -> Column:
        codes = np.zeros(next(self._next_ticket), np.int32)
        codes[np.fromiter(self._tickets.values(), np.int32)] = np.arange(-1, len(self._tickets) - 1)
        levels = tuple(itertools.islice(self._tickets, 1, None))
        return Column(name, "text", codes[np.concatenate(self._parts)], levels, decimal=self._decimal)

    def notices(self, name: str) -> list[str]:
        return []


class IdCollector(TextCollector):
    """Holds the texts back while all differ, which sorted hashes show far sooner than a dictionary does."""

    def __init__(self, decimal: str) -> None:
        super().__init__(decimal=decimal)
        self._held: list[list[str]] = []
        self._hashes = [np.array([hash("")])]  # So that a blank counts as a repeat.

    def add(self, cells: pd.Series) -> None:
        if self._parts:
            super().add(cells)
            return
        texts = tidy_all(cells.to_numpy().tolist())
        self._held.append(texts)
        self._hashes.append(np.fromiter(map(hash, texts), np.int64, len(texts)))
        self.text_bytes += len(texts) * _mean_bytes(texts)
        if len(self._held).bit_count() == 1:  # At each doubling, which keeps the sorting cheap.
            self._code_if_repeated()

    def _code_if_repeated(self) -> None:
        hashes = np.sort(np.concatenate(self._hashes))
        if (hashes[1:] == hashes[:-1]).any():
            self.text_bytes = 0
            for texts in self._held:
                self.add_coded(np.arange(len(texts)), texts)
            self._held, self._hashes = [], []

    def finish(self, name: str) -> Column:
        if self._held:
            self._code_if_repeated()
        if self._parts:
            return super().finish(name)
        levels = tuple(itertools.chain.from_iterable(self._held))
        return Column(name, "text", np.arange(len(levels), dtype=np.int32), levels, decimal=self._decimal)


def _mean_bytes(texts: Sequence[str]) -> int:
    return len("".join(texts)) // max(1, len(texts)) + BYTES_A_TEXT


class NumberCollector:
    """Takes what pandas read as numbers, reads the other cells itself, and keeps those that are words."""

    def __init__(self, sample: set[str], rule: DecimalRule, expected_rows: int, spelled: bool) -> None:
        self._rule = rule
        self._votes = decimal_votes(sample)
        self._mark = rule.mark_for(self._votes)
        self.dtype: Any = None if self._mark in (None, rule.usual) and not spelled else object
        self.blanks: Sequence[str] = QUICK_BLANKS if self._mark and len(sample) > FEW_LEVELS else BLANK
        self._signs: set[str] = set()
        self._values = Pile(expected_rows)
        self._words: TextCollector | None = None
        self._typed = TextCollector() if spelled else None
        self._respelled = False

    @property
    def text_bytes(self) -> int:
        return self._words.text_bytes if self._words else 0

    def add(self, cells: pd.Series, stored: Floats | None = None) -> None:
        """`stored` has the cells that the file holds as numbers, which no decimal mark can change."""
        if cells.dtype.kind in "iuf":
            values = cells.to_numpy(float)
            if (infinite := np.isinf(values)).any():
                values = np.where(infinite, np.nan, values)
            codes, words = np.full(len(values), -1, np.int8), []
        else:
            codes, distinct = pd.factorize(cells.to_numpy(object))
            texts = tidy_all(list(map(str, distinct)))
            numbers = self._read(texts)
            self._keep_spellings(codes, texts, numbers)
            values = np.append(numbers, np.nan)[codes]
            if stored is not None:
                values = np.where(np.isfinite(stored), stored, values)
            words = [text if is_word else "" for text, is_word in zip(texts, np.isnan(numbers), strict=True)]
        if self._words is None and any(words):
            self._words = TextCollector()
            self._words.add_coded(np.full(self._values.size, -1), [])
        if self._words:
            self._words.add_coded(codes, words)
        self._values.add(values)

    def _keep_spellings(self, codes: Ints, texts: list[str], numbers: Floats) -> None:
        if self._typed is None or self._typed.n_levels > MOST_SPELLINGS:
            self._typed = None
            return
        self._typed.add_coded(codes, texts)
        self._respelled = self._respelled or any(
            number_text(number) not in ("", text)
            for number, text in zip(numbers.tolist(), texts, strict=True)
        )

    def _read(self, texts: list[str]) -> Floats:
        votes = decimal_votes(texts[:: 1 + len(texts) // VOTERS])
        self._votes += votes
        self._mark = self._mark or self._rule.mark_for(votes)
        mark = self._mark or self._rule.usual
        plain = texts if mark == "." else [text.translate(_SWAP_MARKS) for text in texts]
        numbers = np.array(pd.to_numeric(np.array(plain, object), errors="coerce"), float)
        dressed = np.flatnonzero(~np.isfinite(numbers))
        if len(dressed) < len(texts):
            self._signs.add("")
        numbers[dressed], signs = read_numbers([texts[place] for place in dressed], mark)
        self._signs |= signs
        return numbers

    def finish(self, name: str) -> Column:
        words = self._words.finish(name) if self._words else None
        unit = " or ".join(sorted(self._signs - {""}))
        typed = self._typed.finish(name) if self._typed and self._respelled else None
        return Column(name, "number", self._values.values, words=words, unit=unit, typed=typed)

    def notices(self, name: str) -> list[str]:
        notices = [self._rule.doubt(name, self._mark or self._rule.usual, self._votes)]
        if signs := sorted(self._signs - {""}):
            mixed = " Its cells differ in this, and none was converted." if len(self._signs) > 1 else ""
            notices.append(f"{quoted(name)} is read as numbers, without {excerpts(signs)}.{mixed}")
        return [notice for notice in notices if notice]


type Collector = TextCollector | NumberCollector


def collector_for(cells: Sequence[str], rule: DecimalRule, expected_rows: int, prominent: bool) -> Collector:
    """Chosen by a column's first cells. The role is guessed later, from all of them.

    Numbers that repeat may be classes, so their spellings are kept. That is slower, so it is not done for
    plain whole numbers, such as the pixels of a wide table, unless the column is `prominent`.
    """
    sample = {cell for cell in set(cells) if cell.lower() not in NO_NUMBER}
    if 2 * sum(map(is_number, sample)) >= len(sample) and not are_codes(sample):
        repeats = len(sample) <= max(FEW_LEVELS, len(cells) // 3)
        spelled = repeats and (prominent or not all(map(str.isdecimal, sample)))
        return NumberCollector(sample, rule, expected_rows, spelled)
    mark = rule.mark_for(decimal_votes(sample)) or rule.usual
    return (
        IdCollector(mark) if len(sample) == len(cells) else TextCollector(2 * len(sample) < len(cells), mark)
    )


def with_final_kind(column: Column) -> Column:
    """Text if a column that began blank has no numbers, and dates if its texts are."""
    if column.words and column.missing == len(column.values):
        column = column.words
    return replace(column, kind="date") if column.kind == "text" and are_dates(column.levels) else column
