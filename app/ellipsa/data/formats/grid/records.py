"""The first rows of a file, from which its layout is judged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ellipsa.data.cells.text import NO_VALUE

COMMENT_MARKS = ("#", "//", "%")
HEAD_RECORDS = 300
FEWEST_HEAD_RECORDS = 60
HEAD_CELLS = 30_000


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


def is_whole_head(n_records: int, n_cells: int) -> bool:
    return n_records >= (HEAD_RECORDS if n_cells < HEAD_CELLS else FEWEST_HEAD_RECORDS)


def used_width(cells: Sequence[str]) -> int:
    return next((len(cells) - place for place, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def is_comment(first_cell: str) -> bool:
    return first_cell.startswith(COMMENT_MARKS) and first_cell.lower() not in NO_VALUE


def usual_width(records: Sequence[Record]) -> int:
    """The number of cells of the rows that hold most cells, so that a long preamble does not outvote them."""
    rows = [record for record in records if not is_comment(record.cells[0])]
    widths = Counter(len(record.cells) for record in (rows if len(rows) > 1 else records))
    return max(widths, key=lambda width: (widths[width] > 1, widths[width] * min(width, 8), width))
