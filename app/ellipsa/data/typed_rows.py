"""A table's rows as they were typed, read again from their files."""

import csv
import hashlib
import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.data.formats.csv.layout import read_head
from ellipsa.data.formats.csv.records import split_lines
from ellipsa.data.formats.csv.source import Source

from .cells import tidy
from .errors import InputError
from .origin import Origin
from .table import Table

CELLS_AT_ONCE = 40_000

type Block = tuple[Ints, list[list[str]]]
"""Some rows' positions in the table, and the cells of each."""


@dataclass(frozen=True, eq=False)
class TypedRows:
    names: list[str]
    """The columns' distinct names."""
    header: list[str]
    """Their names as typed, which may be blank or alike."""
    blocks: Iterator[Block]


def typed_rows(
    table: Table, hashes: Mapping[Path, str], rows: Ints | None = None, progress: Progress = silent
) -> TypedRows:
    """Those rows, or all, with the columns and rows in the order of the file.

    In a joined table each further file follows, under the first one's columns and then any of its own.
    Only one block is in memory at a time. A file whose SHA-256 is not the one in `hashes` raises
    `InputError`, at the latest when `blocks` ends, so nothing may be published before then.
    """
    files = _rows_by_file(table, np.arange(table.n_rows) if rows is None else rows)
    header: dict[str, str] = {}
    places: list[dict[str, int]] = []
    for origin, _, _ in files:
        _require_unchanged(origin.path, hashes)
        aliases = origin.aliases if places else {}
        places.append({aliases.get(name, name): place for name, place in origin.places.items()})
        typed = _typed_header(origin)
        header |= {
            name: typed[place] if origin.header_row else name
            for name, place in places[-1].items()
            if name not in header
        }

    def blocks() -> Iterator[Block]:
        step = CELLS_AT_ONCE // len(header) + 1
        for done, (origin, positions, numbers) in enumerate(files):
            width = len(origin.header)
            picked, blanks = [places[done].get(name, width) for name in header], [""] * (width + 1)
            records = _records_at(origin, numbers, part(progress, done / len(files), (done + 1) / len(files)))
            try:
                for start in range(0, len(positions), step):
                    padded = (cells[:width] + blanks for cells in islice(records, step))
                    yield positions[start : start + step], [[row[p] for p in picked] for row in padded]
            except InputError:
                _require_unchanged(origin.path, hashes)  # The likelier cause.
                raise
            _require_unchanged(origin.path, hashes)

    return TypedRows(list(header), list(header.values()), blocks())


def _rows_by_file(table: Table, rows: Ints) -> list[tuple[Origin, Ints, Ints]]:
    """For each file, the positions of its share of the rows and their ascending numbers in that file."""
    if table.origin is None:
        raise InputError(f"{table.name} was not read from a file, so its cells cannot be read again.")
    numbers = table.row_numbers[rows]
    file_of = np.searchsorted([added.first_number for added in table.appended], numbers, side="right")
    for index, added in enumerate(table.appended, 1):
        numbers[file_of == index] = added.file_rows[numbers[file_of == index] - added.first_number]
    order = np.argsort(numbers, kind="stable")
    origins = [table.origin, *(added.origin for added in table.appended)]
    shares = [order[file_of[order] == index] for index in range(len(origins))]
    return [(origin, rows[share], numbers[share]) for origin, share in zip(origins, shares, strict=True)]


def _require_unchanged(path: Path, hashes: Mapping[Path, str]) -> None:
    with suppress(OSError):
        if path.is_file():  # Opening a pipe a second time would wait for ever.
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() == hashes.get(path):
                    return
                raise _changed(path)
    raise InputError(f"The rows were not written: they are copied from {path}, which cannot be read again.")


def _changed(path: Path) -> InputError:
    return InputError(
        f"The rows were not written: {path.name} has changed since it was analysed. Analyse it again first."
    )


def _typed_header(origin: Origin) -> list[str]:
    """Where the names are not one to a cell, as under a comment mark, the tidied ones stand in."""
    if not origin.header_row:
        return origin.header
    cells = next(islice(_records(origin, 0, silent), origin.header_row - 1, None), [])
    return [
        cell if " ".join(tidy(cell).split()) == name else name
        for name, cell in zip(origin.header, chain(cells, origin.header), strict=False)
    ]


def _records_at(origin: Origin, numbers: Ints, progress: Progress) -> Iterator[list[str]]:
    records = _records(origin, origin.first_line, progress)
    reached = origin.first_row - 1
    cells: list[str] | None = None
    for number in map(int, numbers):
        if number > reached:
            cells, reached = next(islice(records, number - reached - 1, None), None), number
        if cells is None:
            raise _changed(origin.path)
        yield cells


def _records(origin: Origin, first_line: int, progress: Progress) -> Iterator[list[str]]:
    blocks = iter(Source(origin.path, origin.encoding, progress))
    texts = chain([read_head(blocks)[0]], map(bytes.decode, blocks))
    lines = islice(chain.from_iterable(map(io.StringIO, texts)), first_line, None)
    try:
        for line in lines:
            if origin.separator == " ":
                yield next(split_lines(chain([line], lines), " "))
            elif '"' in line:
                yield _quoted_record(chain([line], lines), origin.separator)
            else:
                yield line.removesuffix("\n").split(origin.separator)
    except csv.Error:
        raise InputError(
            f"The rows were not written: {origin.path.name} has a row with quotes and a cell of more than "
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
