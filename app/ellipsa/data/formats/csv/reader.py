"""A file to a `Table`."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.data import limits
from ellipsa.data.cells import natural_key
from ellipsa.data.errors import InputError
from ellipsa.data.options import GUESS_ALL, ReadOptions
from ellipsa.data.origin import Origin
from ellipsa.data.table import Column, Table
from ellipsa.wording import excerpts, listing

from .body import Body
from .collectors import Collector, collector_for, with_final_kind
from .decimals import DecimalRule, decimal_rule
from .layout import Layout, find_layout, read_head
from .source import Source
from .trimming import kept_rows, rows_to_keep

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")
PREVIEW_LINES = 30
PREVIEW_WIDTH = 500
NARROW = 100


def read_table(
    path: Path | str,
    options: ReadOptions = GUESS_ALL,
    progress: Progress = silent,
    like: ReadOptions = GUESS_ALL,
) -> Table:
    """Reads a delimited text file, guessing whatever `options` leaves open.

    `like` is the reading of a related table. It settles the decimal mark where this file does not show it.
    Raises `InputError` for a file that cannot be read as a table.
    """
    path = Path(path)
    source = Source(path, options.encoding, part(progress, 0.0, 0.95))
    blocks = iter(source)
    head, declared = read_head(blocks)
    layout = find_layout(path.name, head, options, declared)
    rule = decimal_rule(set(chain.from_iterable(layout.rows)), layout.separator, options, like)
    # A little over, and within the limits: room that is never filled costs no memory.
    n_lines = head.count("\n") * max(1.0, 1.1 * source.size / len(head))
    expected_rows = int(min(n_lines, limits.MAX_CELLS / len(layout.names)))
    collectors = []
    for place in range(len(layout.names)):
        source.report()
        cells = [row[place] for row in layout.rows]
        prominent = len(layout.names) <= NARROW or place in (0, len(layout.names) - 1)
        collectors.append(collector_for(cells, rule, expected_rows, prominent))
    data = chain([head.split("\n", layout.first_line)[-1].encode()], blocks)
    row_numbers, notices = _collect(source, data, layout, rule, collectors)

    names, columns = _distinct_names(layout), []
    for name in names:
        progress(0.95)
        collector = collectors.pop(0)  # So that its working memory is freed at once.
        columns.append(collector.finish(name))
        notices += collector.notices(name)
    row_numbers, trimmed = _trim_rows(path.name, columns, layout, row_numbers, part(progress, 0.95, 1.0))
    columns, dropped = _trim_columns(columns, layout)
    reading = ReadOptions(layout.separator, rule.usual, source.encoding or "utf_8", layout.header_row)
    notices = [
        *source.notices,
        *layout.notices,
        *_renaming_notices(layout, names),
        *trimmed,
        *dropped,
        *notices,
    ]
    kept = {column.name for column in columns}
    places = {name: place for place, name in enumerate(names) if name in kept}
    origin = Origin(
        path,
        source.encoding,
        layout.separator,
        layout.header_row,
        layout.first_row,
        layout.first_line,
        layout.names,
        places,
    )
    return Table(
        path,
        path.name,
        tuple(map(with_final_kind, columns)),
        row_numbers,
        tuple(notices),
        reading,
        origin=origin,
    )


def preview_lines(path: Path | str, options: ReadOptions = GUESS_ALL) -> list[str]:
    """The first lines as text, to show beside an error. Empty if the file is no text at all."""
    try:
        head, _ = read_head(iter(Source(Path(path), options.encoding)))
    except InputError:
        return []
    return [line.rstrip("\n")[:PREVIEW_WIDTH] for line in islice(io.StringIO(head), PREVIEW_LINES)]


def table_files(folder: Path | str) -> list[Path]:
    """The folder's files that are named like tables, with `day 2` before `day 10`."""
    try:
        paths = [
            path
            for path in Path(folder).iterdir()
            if path.name.lower().removesuffix(".gz").endswith(TABLE_SUFFIXES)
            and not path.name.lower().startswith((".", "~$", "readme."))
            and path.is_file()
        ]
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be opened: {error.strerror}. Choose another.") from None
    return sorted(paths, key=lambda path: natural_key(path.name))


def _collect(
    source: Source,
    blocks: Iterator[bytes],
    layout: Layout,
    rule: DecimalRule,
    collectors: Sequence[Collector],
) -> tuple[Ints, list[str]]:
    """Feeds the rows to the collectors. Returns their numbers, and notices about irregular lines."""
    parsing = {
        "decimal": rule.usual,
        "dtype": {place: each.dtype for place, each in enumerate(collectors) if each.dtype},
        "na_values": {place: each.blanks for place, each in enumerate(collectors)},
    }
    name = source.path.name
    body = Body(name, blocks, layout, parsing)
    row_numbers, n_rows = [], 0
    with closing(body.frames()) as frames:
        for frame, numbers in frames:
            n_rows += len(numbers)
            for collector, (_, cells) in zip(collectors, frame.items(), strict=True):
                source.report()
                collector.add(cells)
            limits.check_size(name, n_rows, len(collectors), sum(each.text_bytes for each in collectors))
            row_numbers.append(numbers)
    if not row_numbers:
        raise _no_rows(name, body.notices)
    return np.concatenate(row_numbers), body.notices


def _no_rows(name: str, notices: Sequence[str]) -> InputError:
    return InputError(
        " ".join([f"{name} has no rows of data.", *notices, "Check the separator and the header row."])
    )


def _trim_rows(
    name: str, columns: list[Column], layout: Layout, row_numbers: Ints, progress: Progress
) -> tuple[Ints, list[str]]:
    """Replaces the columns one by one, so that the table is never in memory twice."""
    keep, notices = rows_to_keep(columns, layout.names, row_numbers)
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
