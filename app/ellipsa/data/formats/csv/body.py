"""The rows under the header, block by block, with every irregular line accounted for."""

import csv
import io
import os
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ellipsa.algorithms.common.arrays import Bools, Ints
from ellipsa.data.errors import InputError
from ellipsa.data.formats.grid.layout import Layout
from ellipsa.data.formats.grid.records import is_comment, used_width
from ellipsa.wording import count, excerpt, row_list

from .separator import split_lines

THREADS = min(4, os.cpu_count() or 1)
BYTES_A_COLUMN = 4_000
"""Wide tables are parsed in larger blocks, since each call has a cost for every column."""
LARGE_BUFFER = 31 * 2**20
"""Just under the most that glibc learns from."""
EVENED_CELLS = 200_000
SHOWN_ROWS = 5
MOST_LONG_ROWS = 0.25


@dataclass
class Tally:
    """Rows that share a fault."""

    n_rows: int = 0
    first_numbers: list[int] = field(default_factory=list)
    example: str = ""

    def add(self, number: int, cells: list[str]) -> None:
        self.n_rows += 1
        self.example = self.example or ", ".join(cells)
        if self.n_rows <= SHOWN_ROWS:
            self.first_numbers.append(number)

    def __str__(self) -> str:
        return f"{row_list(self.first_numbers, total=self.n_rows)} ({excerpt(self.example)})"


class Body:
    """pandas parses regular blocks as they are. Others are first evened out, record by record."""

    def __init__(
        self, name: str, blocks: Iterator[bytes], separator: str, layout: Layout, parsing: Mapping[str, Any]
    ) -> None:
        self._name, self._blocks, self._parsing = name, blocks, parsing
        self._separator, self._width = separator, len(layout.names)
        self._first_row = self._next_row = layout.first_row
        self._notes, self._short, self._long, self._joined = Tally(), Tally(), Tally(), Tally()

    def frames(self) -> Generator[tuple[pd.DataFrame, Ints]]:
        """Block by block, the cells and their row numbers. Closing it stops the threads."""
        # glibc returns each block's buffers to the system until it has seen a larger one freed.
        # Showing it one halves the page faults and saves a sixth of the time.
        np.empty(LARGE_BUFFER, np.uint8)
        with ThreadPoolExecutor(THREADS) as pool:
            blocks = self._parsed_ahead(pool)
            for data, parsed in blocks:
                if (frame := parsed.result()) is not None:
                    self._next_row += len(frame)
                    yield frame, np.arange(self._next_row - len(frame), self._next_row)
                else:
                    yield from self._parse_irregular(data, (later for later, _ in blocks))

    @property
    def notices(self) -> list[str]:
        width = count(self._width, "cell")
        facts = [
            (self._notes, "Skipped as notes or comments: {}."),
            (self._short, f"Fewer than {width}, so read from the left with the rest missing: {{}}."),
            (self._long, f"More than {width}, so skipped: {{}}. Quote the cells that hold the separator."),
            (self._joined, "Quotes join lines that look like rows into one: {}. Remove any stray quote."),
        ]
        return [sentence.format(tally) for tally, sentence in facts if tally.n_rows]

    def _parsed_ahead(self, pool: Executor) -> Iterator[tuple[bytes, Future[pd.DataFrame | None]]]:
        """Each block with its regular reading, while the next few are parsed on other cores."""
        ahead: deque[tuple[bytes, Future[pd.DataFrame | None]]] = deque()
        for data in self._blocks:
            while len(data) < BYTES_A_COLUMN * self._width and (more := next(self._blocks, b"")):
                data += more
            ahead.append((data, pool.submit(self._parse_regular, data)))
            if len(ahead) > THREADS:
                yield ahead.popleft()
        yield from ahead

    def _parse(self, data: bytes, separator: str) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            skip_blank_lines=False,
            # It is slow, and only a quote needs it.
            skipinitialspace=b'"' in data and bool((_where(data, " ")[:-1] & _where(data, '"')[1:]).any()),
            keep_default_na=False,
            low_memory=False,
            **self._parsing,
        )

    def _parse_regular(self, data: bytes) -> pd.DataFrame | None:
        """The block's rows, if each line is blank or one row of the right width."""
        try:
            frame = self._parse(data, self._separator)
        except pd.errors.ParserError, pd.errors.EmptyDataError:
            return None
        if frame.shape != (np.count_nonzero(_where(data, "\n")), self._width):
            return None
        # pandas refuses a long row but pads a short one in silence, which leaves its last cell blank.
        last = pd.Series(frame[self._width - 1].unique())
        if not (last.hasnans or (last == "").any()):
            return frame
        return frame if self._separator != " " and self._has_all_separators(data) else None

    def _has_all_separators(self, data: bytes) -> bool:
        line_ends = _where(data, "\n")
        n_filled = np.count_nonzero(line_ends) - np.count_nonzero(line_ends[1:] & line_ends[:-1])
        n_quoted = b"".join(data.split(b'"')[1::2]).count(self._separator.encode()) if b'"' in data else 0
        return np.count_nonzero(_where(data, self._separator)) - n_quoted == n_filled * (self._width - 1)

    def _parse_irregular(self, data: bytes, later: Iterator[bytes]) -> Iterator[tuple[pd.DataFrame, Ints]]:
        rows = self._even_rows(self._records(data, later))
        while piece := list(islice(rows, 1 + EVENED_CELLS // self._width)):
            numbers, cells = zip(*piece, strict=True)
            evened = io.StringIO()
            csv.writer(evened, lineterminator="\n").writerows(cells)
            yield self._parse(evened.getvalue().encode(), ","), np.array(numbers)
        self._refuse_many_long_rows()

    def _even_rows(self, records: Iterator[list[str]]) -> Iterator[tuple[int, list[str]]]:
        """Each row's number and its cells, cut or padded to the right width."""
        for cells in records:
            if self._is_row(cells):
                yield self._next_row, cells[: self._width] + [""] * (self._width - len(cells))
            self._next_row += 1

    def _is_row(self, cells: list[str]) -> bool:
        if len(cells) == self._width:
            return True
        used = used_width(cells)
        if used == 0:
            return True  # Removed later, together with the rows that hold only separators.
        if is_comment(cells[0]) or len(cells) == 1:
            self._notes.add(self._next_row, cells)
            return False
        if used > self._width:
            self._long.add(self._next_row, cells)
            return False
        if len(cells) < self._width:
            self._short.add(self._next_row, cells)
        return True

    def _records(self, data: bytes, later: Iterator[bytes]) -> Iterator[list[str]]:
        """Reads on into the next block where a quoted cell runs over the end of this one."""
        waiting, taken = deque(io.StringIO(data.decode())), []

        def lines() -> Iterator[str]:
            while waiting:
                taken.append(waiting.popleft())
                yield taken[-1]
                if taken and not waiting:
                    waiting.extend(io.StringIO(next(later, b"").decode()))

        try:
            for cells in split_lines(lines(), self._separator):
                if len(taken) > 1:
                    self._check_quotes(taken, cells)
                taken.clear()
                yield cells
        except csv.Error:
            raise InputError(
                f"Row {self._next_row} of {self._name} opens a quote that is not closed, or has a cell of "
                f"more than {csv.field_size_limit():,} characters: {excerpt(taken[0].strip())}. Mend it."
            ) from None

    def _check_quotes(self, lines: list[str], cells: list[str]) -> None:
        """A stray quote swallows the rows after it. A strict reading raises, unless a second one ends it."""
        list(split_lines(lines, self._separator, strict=True))
        if self._width > 2 and all(line.count(self._separator) == self._width - 1 for line in lines):
            self._joined.add(self._next_row, cells)

    def _refuse_many_long_rows(self) -> None:
        if self._long.n_rows > max(2, MOST_LONG_ROWS * (self._next_row - self._first_row)):
            raise InputError(
                f"Many rows of {self._name} have more than {count(self._width, 'cell')}: {self._long}. "
                "Set the separator, or save the file with quotes round the cells that hold it."
            )


def _where(data: bytes, character: str) -> Bools:
    """Unlike the methods of `bytes`, this lets other threads run."""
    return np.frombuffer(data, np.uint8) == ord(character)
