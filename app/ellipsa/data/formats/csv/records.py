"""Lines of text to records of cells, and the choice of the separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from ellipsa.data.cells import NO_VALUE, is_number, tidy

SEPARATORS_BY_PREFERENCE = "\t;|, "
COMMENT_MARKS = ("#", "//", "%")
HEAD_RECORDS = 300
FEWEST_HEAD_RECORDS = 60
HEAD_CELLS = 30_000
JUDGED_CELLS = 600

_PUNCTUATED = re.compile(r'[,;](?! )|[|\t"]')


@dataclass(frozen=True)
class Record:
    """A row that is not blank, among the first of a file."""

    number: int
    """As a spreadsheet shows it."""
    line: int
    """How many lines come before it."""
    cells: list[str]

    @property
    def used(self) -> int:
        """The number of cells up to the last one that is filled."""
        return used_width(self.cells)

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


def used_width(cells: Sequence[str]) -> int:
    return next((len(cells) - place for place, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def is_comment(first_cell: str) -> bool:
    return first_cell.startswith(COMMENT_MARKS) and first_cell.lower() not in NO_VALUE


def split_lines(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    """The cells of each record, taking no more lines than that record needs."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def head_records(text: str, separator: str) -> list[Record]:
    """The first records that are not blank, with tidy cells."""
    records: list[Record] = []
    lines_read = n_cells = 0

    def lines() -> Iterator[str]:
        nonlocal lines_read
        for line in io.StringIO(text):
            lines_read += 1
            yield line

    line = 0
    with suppress(csv.Error):  # An unclosed quote, which is reported when the rows are read.
        for number, cells in enumerate(split_lines(lines(), separator), 1):
            if any(cells := [tidy(cell) for cell in cells]):
                records.append(Record(number, line, cells))
                n_cells += len(cells)
            line = lines_read
            if len(records) >= (HEAD_RECORDS if n_cells < HEAD_CELLS else FEWEST_HEAD_RECORDS):
                break
    return records


def usual_width(records: Sequence[Record]) -> int:
    """The number of cells of the rows that hold most cells, so that a long preamble does not outvote them."""
    rows = [record for record in records if not is_comment(record.cells[0])]
    widths = Counter(len(record.cells) for record in (rows if len(rows) > 1 else records))
    return max(widths, key=lambda width: (widths[width] > 1, widths[width] * min(width, 8), width))


def guess_separator(text: str) -> str:
    # Runs of tabs, which line columns up, count as spaces.
    present = [mark for mark in SEPARATORS_BY_PREFERENCE if mark in text or (mark == " " and "\t" in text)]
    if len(present) < 2 and present != [" "]:
        return next(iter(present), ",")
    fits = {separator: _fit(head_records(text, separator)) for separator in present}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > 0 else ","


def _fit(records: Sequence[Record]) -> float:
    """From 0 to 1: how evenly a separator splits the rows, into cells that hold no other separator."""
    if not records or (width := usual_width(records)) == 1:
        return 0.0
    records = [record for record in records if len(record.cells) == width or not is_comment(record.cells[0])]
    places = [place for place, record in enumerate(records) if len(record.cells) == width]
    evenness = len(places) / (places[-1] - places[0] + 1)
    lengths = [sum(map(len, record.cells)) for record in records]
    coverage = min(1.0, 2 * sum(lengths[place] for place in places) / sum(lengths))
    cells = list(
        islice((cell for place in places for cell in records[place].cells), max(JUDGED_CELLS, 3 * width))
    )
    clean = sum(not _PUNCTUATED.search(cell) or (cell[-1] != "," and is_number(cell)) for cell in cells)
    # Rows that split evenly under a header that does not are often cut at their decimal commas.
    header_missed = places[0] > 0 and any(map(is_number, records[places[0]].cells))
    return evenness * coverage * (1 + clean) / (1 + len(cells)) * (0.7 if header_missed else 1.0)
