"""Removing the rows that have the table's width but are not data: blanks, headers again, totals and notes."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Ints
from ellipsa.data.cells.text import NO_NUMBER
from ellipsa.data.table import Column
from ellipsa.wording import excerpt, row_list

from .records import is_comment

LONGEST_FOOTER = 20
FEW_LEVELS = 5_000
FEWEST_SUMMED = 4
SUM_TOLERANCE = 1e-3

_TOTAL = re.compile(r"(?:grand |sub-? ?)?totals?:?|.+ (?:sub)?total", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(?:grand |sub-? ?)?(?:totals?|totale|totaal|sum|summe|gesamt)\b.{0,20}|.+ total|.+:"
    r"|mean|average|avg|median|min|max|minimum|maximum|count|std|stdev|sd",
    re.IGNORECASE,
)


def rows_to_keep(
    columns: Sequence[Column], names: Sequence[str], row_numbers: Ints
) -> tuple[Bools, list[str]]:
    """(n,) which rows are data, and notices about the others. `names` are the header's cells."""
    n_filled = np.full(len(row_numbers), len(columns), np.int16)
    for column in columns:
        if column.missing:
            n_filled -= column.blank
    keep = n_filled > 0
    gaps = np.flatnonzero(~keep[: len(keep) - np.argmax(keep[::-1])])
    notices = [f"Skipped as empty: {row_list(row_numbers[gaps])}."] if len(gaps) else []
    rules: list[tuple[str, Callable[[], Bools]]] = [
        ("repeats of the header", lambda: _repeated_headers(columns, names)),
        ("totals or notes under the table", lambda: _footer(columns, keep, n_filled)),
        ("subtotals, notes or comments", lambda: _asides(columns, n_filled)),
    ]
    for what, find in rules:
        if len(rows := np.flatnonzero(find() & keep)):
            keep[rows] = False
            example = ", ".join(filter(None, (column.text(rows[0]) for column in columns)))
            notices.append(f"Skipped as {what}: {row_list(row_numbers[rows])} ({excerpt(example)}).")
    return keep, notices


def kept_rows(column: Column, keep: Bools) -> Column:
    """Those rows, without the levels that only the others had."""
    if column.kind == "number":
        words = column.words and kept_rows(column.words, keep)
        words, typed = (
            words if words and words.levels else None,
            column.typed and kept_rows(column.typed, keep),
        )
        return replace(column, values=column.values[keep], words=words, typed=typed)
    column = column.take(keep)
    used = column.counts > 0
    levels = [level for level, is_used in zip(column.levels, used.tolist(), strict=True) if is_used]
    return column.recoded(np.cumsum(used) - 1, levels)


def _words(column: Column) -> Column | None:
    return column.words if column.kind == "number" else column


def _has_word(column: Column, test: Callable[[str], object]) -> Bools:
    """(n,) where a cell is text that passes the test. Columns of free text or ids are not searched."""
    words = _words(column)
    levels = words.levels if words and len(words.levels) <= FEW_LEVELS else ()
    codes = [code for code, level in enumerate(levels) if test(level)]
    return np.isin(words.values, codes) if words and codes else np.zeros(len(column.values), bool)


def _repeated_headers(columns: Sequence[Column], names: Sequence[str]) -> Bools:
    repeats = np.full(len(columns[0].values), any(names))
    for column, name in zip(columns, names, strict=True):
        words = _words(column)
        if not name or not repeats.any():
            continue
        if words and name in words.levels:
            repeats &= words.values == words.levels.index(name)
        else:
            repeats &= column.values == float(name) if column.kind == "number" and name.isdecimal() else False
    return repeats


def _asides(columns: Sequence[Column], n_filled: Ints) -> Bools:
    """Text among the rows, told by its first cell: a comment, a heading or a subtotal."""
    first, *rest = columns
    usual = [column for column in rest if column.missing < len(n_filled) / 2]
    totals = _has_word(first, _TOTAL.fullmatch)
    comments = _has_word(first, lambda word: is_comment(word) and word.strip("#"))
    if first.kind == "number" and first.missing < len(n_filled) / 2:
        headings = _has_word(first, lambda word: word.lower() not in NO_NUMBER) & (n_filled == 1)
        return totals | comments | (headings & (len(columns) > 2))
    # Here `Total` or `#1` can be a category, so the rest of the row must be unlike data too.
    numbers = [column for column in usual if column.kind == "number"]
    texts = [column for column in usual if column.kind != "number"]
    totals &= _all_absent(texts) if texts else n_filled <= len(usual)
    return totals | (comments & (_all_absent(numbers or texts) if usual else False))


def _all_absent(columns: Sequence[Column]) -> Bools:
    return functools.reduce(np.logical_and, (column.absent for column in columns))


def _footer(columns: Sequence[Column], keep: Bools, n_filled: Ints) -> Bools:
    footer = np.zeros(len(keep), bool)
    rows = np.flatnonzero(keep)
    has_numbers = any(column.kind == "number" and column.missing < len(keep) for column in columns)
    for row in rows[: max(0, len(rows) - LONGEST_FOOTER - 1) : -1]:
        words = [
            (own.text(row), own.counts[own.values[row]])
            for own in map(_words, columns)
            if own and own.text(row)
        ]
        novel = [word for word, times in words if times == 1 and word.lower() not in NO_NUMBER]
        only_novel = len(novel) == n_filled[row] and (has_numbers or len(novel) == 1 < len(columns))
        summary = len(novel) > 0 and len(novel) == len(words) and _SUMMARY.fullmatch(novel[0])
        if not (only_novel or summary or (len(novel) == len(words) and _is_sum(columns, rows, row))):
            break
        footer[row] = True
    return footer


def _is_sum(columns: Sequence[Column], rows: Ints, row: int) -> bool:
    """Whether each number in the row is the sum of its column above, and too large to be that by chance."""
    cells = [column for column in columns if column.kind == "number" and not np.isnan(column.values[row])]
    above = rows[rows < row]
    telling = False
    for column in cells:
        values = column.values[above]
        with np.errstate(over="ignore", invalid="ignore"):
            total = np.nansum(values)
            if not np.isclose(column.values[row], total, rtol=SUM_TOLERANCE, atol=0):
                return False
        telling |= bool(np.count_nonzero(np.nan_to_num(values)) >= FEWEST_SUMMED and total != 0)
    return telling
