"""A text file's cells as they were typed."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.data.cells.text import tidy
from ellipsa.data.errors import InputError
from ellipsa.data.formats.grid.layout import Layout

from .head import read_head
from .separator import split_lines
from .text import TextBlocks


@dataclass(frozen=True, eq=False)
class TypedText:
    path: Path
    encoding: str | None
    separator: str
    layout: Layout

    def header(self) -> list[str] | None:
        """Where the names are not one to a cell, as under a comment mark, the tidied ones stand in."""
        if not self.layout.header_row:
            return None
        cells = next(islice(self._records(0, silent), self.layout.header_row - 1, None), [])
        return [
            cell if " ".join(tidy(cell).split()) == name else name
            for name, cell in zip(self.layout.names, chain(cells, self.layout.names), strict=False)
        ]

    def rows(self, numbers: Ints, progress: Progress) -> Iterator[list[str]]:
        records = self._records(self.layout.first_line, progress)
        reached = self.layout.first_row - 1
        cells: list[str] | None = None
        for number in map(int, numbers):
            if number > reached:
                cells, reached = next(islice(records, number - reached - 1, None), None), number
            if cells is None:
                raise InputError(f"The rows were not written: {self.path.name} no longer has row {number}.")
            yield cells

    def _records(self, first_line: int, progress: Progress) -> Iterator[list[str]]:
        blocks = iter(TextBlocks(self.path, self.encoding, progress))
        texts = chain([read_head(blocks)[0]], map(bytes.decode, blocks))
        lines = islice(chain.from_iterable(map(io.StringIO, texts)), first_line, None)
        try:
            for line in lines:
                if self.separator == " ":
                    yield next(split_lines(chain([line], lines), " "))
                elif '"' in line:
                    yield _quoted_record(chain([line], lines), self.separator)
                else:
                    yield line.removesuffix("\n").split(self.separator)
        except csv.Error:
            raise InputError(
                f"The rows were not written: {self.path.name} has a row with quotes and a cell of more than "
                f"{csv.field_size_limit():,} characters. Shorten that cell."
            ) from None


def _quoted_record(lines: Iterator[str], separator: str) -> list[str]:
    """Split as the reader splits it, but with the spaces before unquoted cells, which the reader skips."""
    taken: list[str] = []

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    cells = next(split_lines(taking(), separator))
    spaced = next(csv.reader(taken, delimiter=separator))
    if spaced == cells or len(spaced) != len(cells):
        return cells
    return [typed if typed.lstrip(" ") == cell else cell for typed, cell in zip(spaced, cells, strict=True)]
