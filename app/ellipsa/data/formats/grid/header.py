"""Telling the row of names from titles above it and rows of data below it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ellipsa.data.cells.dates import is_date
from ellipsa.data.cells.text import NO_NUMBER, is_number, is_sign, quantity
from ellipsa.data.columns.names import LABEL_NAMES

from .records import Record, is_comment

WORD, NUMBER, BLANK = "word", "number", "blank"
PROFILED_ROWS = 100
PROFILED_COLUMNS = 30
"""At each end of a wide table."""
WELL_FILLED = 0.75
LONG_SERIES = 4

_UNIT = re.compile(
    r"[(\[{].*[)\]}]|.{0,4}|.*/.*|[-=_ ]+|float\d*|int\w*|str\w*|numeric|number|continuous|years"
)


@lru_cache(maxsize=4096)
def _shape(cell: str) -> str:
    """WORD, BLANK, NUMBER, "date", or the unit of a number that has one."""
    if cell.lower() in NO_NUMBER:
        return BLANK
    if found := quantity(cell):
        return NUMBER if is_sign(found[1]) else f"in {found[1]}"
    return "date" if is_date(cell) else WORD


@dataclass(frozen=True)
class _Profile:
    """What the cells of one column look like further down."""

    shape: str
    cells: Counter[str]

    def is_unusual(self, number: float) -> bool:
        values = np.array([found[0] for found in map(quantity, self.cells) if found])
        whole_among_fractions = number.is_integer() and bool(np.all(values != np.floor(values)))
        return whole_among_fractions or abs(number - np.median(values)) > 2 * np.ptp(values)


class HeaderFinder:
    """Weighs each of a file's first records against the rows that follow."""

    def __init__(self, records: Sequence[Record], width: int) -> None:
        self._records, self._width = records, width
        rows = [record for record in records if len(record.cells) == width]
        self._body = rows[min(1, len(rows) - 1) :][-PROFILED_ROWS:]
        self._usual_fill = float(np.median([record.filled for record in self._body]))
        self.used = max(record.used for record in self._body)
        self._profiles = {
            place: _profile([record.cells[place] for record in self._body])
            for place in range(self.used)
            if min(place, self.used - 1 - place) < PROFILED_COLUMNS
        }

    def find(self) -> Record | None:
        """The header, with any comment mark removed, or None if the data start without one."""
        best = None
        for record in self._records:
            record = self._uncommented(record)
            if self._weight(record) < 0:
                if record.filled >= WELL_FILLED * self._usual_fill and len(record.cells) >= self.used - 1:
                    break
            elif record.filled >= max(min(2, self.used - 1), self._usual_fill / 2) and (
                best is None or self._is_better(record, best)
            ):
                best = record
        return best

    def is_second_header(self, record: Record) -> bool:
        """Units or an underline: words where the rows have numbers, and nothing that is like the rows."""
        if all(re.fullmatch(r"[-=:+]{3,}|-|", cell) for cell in record.cells):
            return True
        pairs = [(cell, profile) for cell, profile in self._pairs(record) if _shape(cell) != BLANK]
        alike = (
            self._word_weight(record, cell, profile) < 0 if profile.shape == WORD else _shape(cell) != WORD
            for cell, profile in pairs
        )
        return not any(alike) and any(profile.shape not in (WORD, BLANK) for _, profile in pairs)

    def lacks_index_name(self, header: Record) -> bool:
        """R writes row names in the first column, and no name for that column."""
        if not 2 <= len(header.cells) == self.used - 1:
            return False
        row_names = {record.cells[0] for record in self._body}
        measured = any(is_number(name) and not name.isdecimal() for name in row_names)
        return len(row_names) == len(self._body) and not measured

    def _uncommented(self, record: Record) -> Record:
        """numpy and others write the names as a comment. `#` and `# of rooms` can be names themselves."""
        first, *rest = record.cells
        if first == "#" and len(rest) == self._width:
            return replace(record, cells=rest)
        if first.startswith("# ") and not first.startswith("# of "):
            return replace(record, cells=[first[2:].strip(), *rest] if len(rest) + 1 >= self.used else [""])
        return record

    def _is_better(self, later: Record, earlier: Record) -> bool:
        """Whether `earlier` is a title or a row of groups, rather than `later` being units or data."""
        names, earlier_names = (len(set(record.cells[: self._width]) - {""}) for record in (later, earlier))
        if len(later.cells) != len(earlier.cells) and len(earlier.cells) > self._width:
            return len(later.cells) >= self.used - 1 and self.is_second_header(later)
        if names != earlier_names:
            fills_gaps = later.filled > earlier.filled + 1 or self.is_second_header(later)
            return names > earlier_names and (fills_gaps or earlier.filled == 1)
        set_apart = later.number > earlier.number + 1 or is_comment(earlier.cells[0])
        units = sum(_UNIT.fullmatch(cell.lower()) is not None for cell in later.cells) > later.filled / 2
        return self.is_second_header(later) and (set_apart or not units)

    def _pairs(self, record: Record) -> list[tuple[str, _Profile]]:
        cells = ["", *record.cells] if self.lacks_index_name(record) else record.cells
        return [(cells[place], profile) for place, profile in self._profiles.items() if place < len(cells)]

    def _weight(self, record: Record) -> float:
        """Above 0 for a row that looks like names, below 0 for one that looks like data."""
        weight = 0.0
        numbers = []
        for cell, profile in self._pairs(record):
            if not cell or profile.shape == BLANK:
                continue
            if profile.shape == WORD:
                weight += self._word_weight(record, cell, profile)
            elif _shape(cell) == profile.shape == NUMBER and (found := quantity(cell)):
                numbers.append((found[0], profile))
            elif _shape(cell) == BLANK:
                weight -= 0.25  # Only a little, since `Na` also stands for sodium.
            else:
                weight += -1.0 if _shape(cell) in (profile.shape, NUMBER) else 1.0
        return weight + _numbers_weight(numbers, has_names=weight > 0)

    def _word_weight(self, record: Record, cell: str, profile: _Profile) -> float:
        """A word that recurs below is data. A header can itself recur, but not in most rows."""
        n_rows = len(self._body)
        if profile.cells[cell]:
            repeats = sum(
                other.cells == record.cells or other.number == record.number for other in self._body
            )
            if profile.cells[cell] > repeats or repeats > n_rows / 4 > 1:
                return -1.0
        if cell.lower() in LABEL_NAMES:
            return 3.0
        return 0.5 if 2 * len(profile.cells) <= n_rows else 0.0


def _profile(cells: Sequence[str]) -> _Profile:
    shapes = Counter(shape for shape in map(_shape, cells) if shape != BLANK)
    return _Profile(next((shape for shape, _ in shapes.most_common(1)), BLANK), Counter(cells))


def _numbers_weight(numbers: Sequence[tuple[float, _Profile]], has_names: bool) -> float:
    """Numbers speak for data, unless they run in a series as years, wavelengths and positions do."""
    values = np.array([value for value, _ in numbers]).clip(-1e300, 1e300)
    steps = np.diff(values)
    counts_up = len(steps) > 0 and bool(np.all(steps == 1))
    if counts_up or (len(values) >= LONG_SERIES and (np.all(steps > 0) or np.all(steps < 0))):
        with np.errstate(all="ignore"):
            unusual = sum(profile.is_unusual(value) for value, profile in numbers)
        if (counts_up and (has_names or len(values) > LONG_SERIES)) or 2 * unusual > len(values):
            return 1.0
    return -float(len(values))
