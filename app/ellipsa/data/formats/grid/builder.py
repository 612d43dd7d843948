"""Blocks of cells to a `Table`, whatever file they came from."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress
from ellipsa.data import limits
from ellipsa.data.errors import InputError
from ellipsa.data.options import ReadOptions
from ellipsa.data.rows.origin import Origin, TypedFile
from ellipsa.data.table import Column, Table
from ellipsa.wording import excerpts, listing

from .collectors import Collector, collector_for, with_final_kind
from .decimals import DecimalRule
from .layout import Layout
from .trimming import kept_rows, rows_to_keep

NARROW = 100


class TableBuilder:
    """Gathers the columns, names them, and drops the rows and columns that are not data."""

    def __init__(
        self, path: Path, layout: Layout, rule: DecimalRule, expected_rows: float, report: Callable[[], None]
    ) -> None:
        """`report` is called between slow steps, so that they can be cancelled."""
        self._path, self._layout, self._report = path, layout, report
        self._row_numbers: list[Ints] = []
        self._n_rows = 0
        self.collectors: list[Collector] = []
        width = len(layout.names)
        room = int(min(expected_rows, limits.MAX_CELLS / width))
        for place in range(width):
            report()
            prominent = width <= NARROW or place in (0, width - 1)
            self.collectors.append(collector_for([row[place] for row in layout.rows], rule, room, prominent))

    def add(self, frame: pd.DataFrame, row_numbers: Ints) -> None:
        """Further rows. A column holds text, or numbers if its collector has no `dtype`."""
        for collector, (_, cells) in zip(self.collectors, frame.items(), strict=True):
            self._report()
            collector.add(cells)
        self.count_rows(row_numbers)

    def count_rows(self, row_numbers: Ints) -> None:
        """After each of the `collectors` has been given these rows."""
        self._row_numbers.append(row_numbers)
        self._n_rows += len(row_numbers)
        text_bytes = sum(each.text_bytes for each in self.collectors)
        limits.check_size(self._path.name, self._n_rows, len(self.collectors), text_bytes)

    def finish(self, reading: ReadOptions, file: TypedFile, notices: list[str], progress: Progress) -> Table:
        """`notices` are the format's own."""
        path, layout = self._path, self._layout
        if not self._row_numbers:
            raise _no_rows(path.name, notices)
        names, columns, read = _distinct_names(layout), [], []
        for name in names:
            progress(0.0)
            collector = self.collectors.pop(0)  # So that its working memory is freed at once.
            columns.append(collector.finish(name))
            read += collector.notices(name)
        numbers, trimmed = _trim_rows(path.name, columns, layout, np.concatenate(self._row_numbers), progress)
        columns, dropped = _trim_columns(columns, layout)
        kept = {column.name for column in columns}
        origin = Origin(path, file, {name: place for place, name in enumerate(names) if name in kept})
        told = (*notices, *layout.notices, *_renaming_notices(layout, names), *trimmed, *dropped, *read)
        return Table(path, path.name, tuple(map(with_final_kind, columns)), numbers, told, reading, origin)


def _no_rows(name: str, notices: Sequence[str]) -> InputError:
    return InputError(
        " ".join([f"{name} has no rows of data.", *notices, "Check the separator and the header row."])
    )


def _trim_rows(
    name: str, columns: list[Column], layout: Layout, row_numbers: Ints, progress: Progress
) -> tuple[Ints, list[str]]:
    """Replaces the columns one by one, so that the table is never in memory twice."""
    header = layout.names if layout.header_may_recur else [""] * len(columns)
    keep, notices = rows_to_keep(columns, header, row_numbers)
    if not keep.any():
        raise _no_rows(name, notices)
    if keep.all():
        return row_numbers, notices
    for place, column in enumerate(columns):
        progress(place / len(columns))
        columns[place] = kept_rows(column, keep)
    return row_numbers[keep], notices


def _trim_columns(columns: Sequence[Column], layout: Layout) -> tuple[list[Column], list[str]]:
    """Without the columns that have neither a name nor a value, such as a trailing separator makes."""
    used = [
        place
        for place, column in enumerate(columns)
        if layout.names[place] or column.words or column.missing < len(column.values)
    ]
    if not layout.header_row:
        used = list(range(used[0], used[-1] + 1))  # Positions are all that a batch can be matched by.
    empty = [str(place + 1) for place in sorted(set(range(used[-1])).difference(used))]
    notices = [f"Skipped as empty: column{'s' * (len(empty) > 1)} {listing(empty, 5)}."] if empty else []
    return [columns[place] for place in used], notices


def _distinct_names(layout: Layout) -> list[str]:
    unnamed = "unnamed" if layout.header_row else "column"
    taken, times, names = set(layout.names), Counter[str](), []
    for place, written in enumerate(layout.names):
        name = base = written or f"{unnamed} {place + 1}"
        times[base] += 1
        if times[base] > 1 or (not written and base in taken):
            while (name := f"{base} ({times[base]})") in taken:
                times[base] += 1
        taken.add(name)
        names.append(name)
    return names


def _renaming_notices(layout: Layout, names: Sequence[str]) -> list[str]:
    renamed = [name for name, written in zip(names, layout.names, strict=True) if written and name != written]
    return (
        [f"Some columns share a name, so the later ones are called {excerpts(renamed)}."] if renamed else []
    )
