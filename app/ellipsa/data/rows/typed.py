"""A table's rows as they were typed, read again from their files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.data.errors import InputError
from ellipsa.data.formats.files import file_hash
from ellipsa.data.table import Table

from .origin import Origin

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
        typed = origin.file.header()
        header |= {
            name: typed[place] if typed else name for name, place in places[-1].items() if name not in header
        }

    def blocks() -> Iterator[Block]:
        step = CELLS_AT_ONCE // len(header) + 1
        for done, (origin, positions, numbers) in enumerate(files):
            width = max(places[done].values()) + 1
            picked, blanks = [places[done].get(name, width) for name in header], [""] * (width + 1)
            records = origin.file.rows(numbers, part(progress, done / len(files), (done + 1) / len(files)))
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
    if not (digest := file_hash(path)):
        raise InputError(
            f"The rows were not written: they are copied from {path}, which cannot be read again."
        )
    if digest != hashes.get(path):
        raise InputError(
            f"The rows were not written: {path.name} has changed since it was analysed. "
            "Analyse it again first."
        )
