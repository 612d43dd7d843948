"""Turning a column into numbers or categories, and saying what that changed."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.data.cells.dates import SECONDS_A_DAY
from ellipsa.data.cells.text import (
    NO_NUMBER,
    NO_VALUE,
    TRUTHS,
    closing_zeros,
    is_sign,
    natural_key,
    number_text,
    quantity,
    spelling_key,
)
from ellipsa.data.table import Column
from ellipsa.wording import count, excerpt, excerpts, listing, quoted, row_list

JUDGED_ROWS = 2_000
RARE_WORDS = 0.02
"""Up to this share of words, a column is numbers whatever else it holds."""
MANY_NUMBERS = 8
TEXTS_AT_ONCE = 5_000
MAGNITUDES = ("k", "K", "M", "B", "bn")
TICKS = {"x", "y", "yes", "true", "1", "on", "checked", "selected", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}"}
UNTICKED = "(blank)"
FEWEST_UNTICKED = 0.05


def read_numbers(texts: Sequence[str], decimal: str, unit: str = "") -> tuple[Floats, set[str]]:
    """Each text's number, NaN if it has none or a unit other than `unit`, and the units that were met."""
    numbers, units = np.full(len(texts), np.nan), set()
    for index, text in enumerate(texts):
        found = quantity(text, decimal)
        if found and math.isfinite(found[0]) and _fits(found[1], unit):
            numbers[index] = found[0]
            units.add(found[1])
    return numbers, units


def _fits(own: str, unit: str) -> bool:
    """A bare 58 among `53 kg` is in kg too, but a bare 567 among `49K` is not in thousands."""
    return own.casefold() == unit.casefold() or (is_sign(own) and unit not in MAGNITUDES)


def are_numbers(cells: Counter[str], unit: str = "") -> bool:
    """Whether counted cells are measurements with some stray words, not categories such as 2, 4, `more`."""
    filled = [cell for cell in cells if cell.lower() not in NO_NUMBER]
    counts = np.array([cells[cell] for cell in filled], int)
    # Where the column has a unit, a cell in another is stray, but still a measurement.
    numeric = np.array(
        [bool(q and (is_sign(q[1]) or not is_sign(unit))) for q in map(quantity, filled)], bool
    )
    n_numbers, n_words = counts[numeric].sum(), counts[~numeric].sum()
    if n_numbers > n_words and n_words <= max(1, RARE_WORDS * counts.sum()):
        return True
    varied = numeric.sum() > min(MANY_NUMBERS, max(2, 0.6 * n_numbers))
    return bool(varied and ((~numeric).sum() <= max(3, 0.1 * numeric.sum()) or n_words <= 0.1 * counts.sum()))


def holds_numbers(column: Column) -> bool:
    if column.kind == "date":
        return False
    if column.kind == "number" and not len(stray_rows(column)):
        return True
    cells = _sample(column)
    return are_numbers(cells, _usual_unit(cells))


def as_numbers(column: Column, progress: Progress = silent) -> Column:
    """Cells that are no numbers become missing, and dates become days since 1970."""
    if column.kind == "number":
        return column
    if column.kind == "date":
        return Column(column.name, "number", column.sort_keys() / SECONDS_A_DAY, counts_days=True)
    unit = _usual_unit(_sample(column))
    used = np.flatnonzero(column.counts)
    numbers = np.full(len(column.levels) + 1, np.nan)
    for start in range(0, len(used), TEXTS_AT_ONCE):
        progress(start / len(used))
        codes = used[start : start + TEXTS_AT_ONCE]
        numbers[codes] = read_numbers([column.levels[code] for code in codes], column.decimal, unit)[0]
    word_codes = used[np.isnan(numbers[used])]
    new_codes = np.full(len(column.levels), -1)
    new_codes[word_codes] = np.arange(len(word_codes))
    words = column.recoded(new_codes, [column.levels[code] for code in word_codes])
    stray = words if len(word_codes) else None
    return Column(column.name, "number", numbers[column.values], words=stray, unit=unit)


def as_categories(column: Column, known: Sequence[str] = ()) -> Column:
    """Coded with one level for all spellings of a value: the `known` levels first, then the rest in order."""
    column = column.as_text()
    spellings = {spelling_key(level): level for level in known}
    keys = {}
    for code in np.argsort(-column.counts, kind="stable")[: np.count_nonzero(column.counts)].tolist():
        level = column.levels[code]
        if level.lower() not in NO_VALUE:
            keys[code] = spelling_key(level)
    spellings |= _repadded(set(keys.values()), column.levels, spellings)
    spellings |= _same_truths(set(keys.values()), {spelling_key(level): level for level in known})
    for code, key in keys.items():
        spellings.setdefault(key, column.levels[code])
    levels = [*known, *sorted(set(spellings.values()).difference(known), key=natural_key)]
    places = {level: place for place, level in enumerate(levels)}
    new_codes = [places[spellings[keys[code]]] if code in keys else -1 for code in range(len(column.levels))]
    return column.recoded(new_codes, levels)


def _same_truths(keys: set[str], known: dict[str, str]) -> dict[str, str]:
    """The known level for `True`, `yes` or `1`, if neither side has any other kind of value."""
    known = {key: level for key, level in known.items() if level != UNTICKED}
    if not TRUTHS.keys() >= keys | known.keys():
        return {}
    meanings = {TRUTHS[key]: level for key, level in known.items()}
    return {key: meanings[TRUTHS[key]] for key in keys.difference(known) if TRUTHS[key] in meanings}


def _repadded(keys: set[str], levels: Sequence[str], known: dict[str, str]) -> dict[str, str]:
    """The known level for each new key, if only the number format is new: `0.50`, `1.50` for `0.5`, `1.5`."""
    new = keys.difference(known)
    if not (new and known):
        return {}
    own = {spelling_key(level) for level in levels}
    spare = {_unpadded(key): key for key in known if key not in own}
    matches = {key: spare[_unpadded(key)] for key in new if _unpadded(key) in spare}
    padded_sides = {key > match for key, match in matches.items()}
    if len(set(matches.values())) < len(new) or not all(
        _is_fixed_width(own if side else set(known)) for side in padded_sides
    ):
        return {}
    return {key: known[match] for key, match in matches.items()}


def _unpadded(key: str) -> str:
    return key.removesuffix(closing_zeros(key))


def _is_fixed_width(keys: set[str]) -> bool:
    return len({len(match[1]) for key in keys if (match := re.fullmatch(r"-?\d+\.(\d+)", key))}) == 1


def lone_mark(column: Column) -> str | None:
    """The spelling key of the only value in a column that is otherwise blank, as a form's tick box is."""
    if column.n_distinct != 1 or not FEWEST_UNTICKED * len(column.values) <= column.missing:
        return None
    marks = {spelling_key(cell) for cell in _sample(column)}
    return marks.pop() if len(marks) == 1 and column.blank.any() else None


def truths_as_numbers(column: Column) -> Column:
    """`True` and `yes` as 1, and their opposites as 0, if the column has no other words."""
    text = column.as_text() if column.kind != "number" or column.words else None
    if text is None or len(text.levels) > len(TRUTHS):
        return column
    keys = [spelling_key(level) for level in text.levels]
    if not all(key in TRUTHS or key in NO_NUMBER for key in keys):
        return column
    return Column(
        column.name, "number", np.array([*(TRUTHS.get(key, np.nan) for key in keys), np.nan])[text.values]
    )


def with_unticked(column: Column) -> Column:
    """A coded column whose blanks are a category of their own."""
    levels = tuple(dict.fromkeys([*column.levels, UNTICKED]))
    return replace(
        column, values=np.where(column.absent, levels.index(UNTICKED), column.values), levels=levels
    )


def stray_rows(column: Column) -> Ints:
    """The rows of a number column that hold text, other than the usual marks for a missing value."""
    if column.words is None:
        return np.empty(0, int)
    stray = [level.lower() not in NO_NUMBER for level in column.words.levels]
    return np.flatnonzero(np.array([*stray, False])[column.words.values])


def conversion_notices(before: Column, after: Column, row_numbers: Ints) -> list[str]:
    """What turning `before` into `after` merged, stripped or could not read."""
    name = quoted(after.name)
    if after.kind != "number":
        merged = _merged_spellings(before, after, row_numbers)
        return [f"In {name}, spellings were merged: {listing(merged, 5)}."] if merged else []
    notices = []
    for code in after.missing_codes:
        notices.append(
            f"In {name}, {number_text(code)} lies far from all other values, so it is taken as missing: "
            f"{row_list(row_numbers[as_numbers(before).values == code])}. To keep it, set the role to number."
        )
    if before.equal_versions:
        notices.append(
            f"{name} is read as numbers, so {excerpts(before.equal_versions)} are one value. "
            "Make it a category if they differ."
        )
    if before.kind == "text" and not is_sign(after.unit):
        notices.append(f"{name} is read as numbers, without the unit {quoted(after.unit)}.")
    if len(rows := stray_rows(after)):
        words = excerpts(list(dict.fromkeys(after.texts(rows[:JUDGED_ROWS]))))
        notices.append(
            f"{name} is a number column with text in {count(len(rows), 'cell')}, counted as missing: "
            f"{words} in {row_list(row_numbers[rows])}."
        )
    return notices


def _merged_spellings(before: Column, after: Column, row_numbers: Ints) -> list[str]:
    named = before.as_text()
    typed = before.typed or named
    rows = typed.first_rows[typed.first_rows >= 0]
    cells = list(zip(rows.tolist(), typed.texts(rows), named.texts(rows), after.texts(rows), strict=True))
    n_spellings = Counter(level for *_, level in cells)
    # A column that has `1.0` throughout calls it `1`, which merges nothing.
    return [
        f"{excerpt(cell)} (row {row_numbers[row]}) into {excerpt(level)}"
        for row, cell, name, level in cells
        if level not in ("", cell) and (name != level or n_spellings[level] > 1)
    ]


def _sample(column: Column) -> Counter[str]:
    """The counted texts of some of the cells that are not blank."""
    rows = np.flatnonzero(~column.blank)
    return Counter(column.texts(rows[sample_rows(len(rows), JUDGED_ROWS)]))


def _usual_unit(cells: Counter[str]) -> str:
    """The unit, such as `kg`, that most of the numbers carry."""
    units: Counter[str] = Counter()
    for cell, times in cells.items():
        if found := quantity(cell):
            units[found[1]] += times
    return next((unit for unit, times in units.most_common(1) if 2 * times > units.total()), "")
