"""Several tables to one, for a reference that is made of several files or parts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ellipsa.data.table import Column, Table, blank_column

from .origin import Appended


def join(tables: Sequence[Table], last_row: int = 0) -> Table:
    """The tables one under another, in the first one's columns, matched by name.

    Parts of the first one's file keep their row numbers. Other rows are numbered on from there, or from
    that file's `last_row`, so that their numbers, which edits go by, stay when more of its parts join.
    """
    first = tables[0]
    if len(tables) == 1:
        return first
    columns = tuple(
        _stack([table.by_name.get(name) or blank_column(name, column.kind, table.n_rows) for table in tables])
        for name, column in first.by_name.items()
    )
    last = max(last_row, *(int(table.row_numbers.max()) for table in tables if table.path == first.path))
    appended = list(first.appended)
    numbers, notices = [], list(first.notices)
    for table in tables:
        if table.path == first.path:
            numbers.append(table.row_numbers)
            continue
        numbers.append(last + 1 + np.arange(table.n_rows))
        if table.origin:
            appended.append(Appended(table.origin, last + 1, table.row_numbers))
        last += table.n_rows
        notices.append(f"The rows of {table.name} are numbered {numbers[-1][0]} to {last} here.")
        notices += [f"{table.name}: {notice}" for notice in table.notices]
    return replace(
        first,
        columns=columns,
        row_numbers=np.concatenate(numbers),
        notices=tuple(notices),
        appended=tuple(appended),
    )


def _stack(parts: Sequence[Column]) -> Column:
    first = parts[0]
    if all(part.kind == "number" for part in parts):
        words = None
        if any(part.words for part in parts):
            words = _stack(
                [part.words or blank_column(part.name, "text", len(part.values)) for part in parts]
            )
        typed = None
        if any(part.typed for part in parts):
            typed = _stack([part.typed or part.as_text() for part in parts])
        return replace(
            first, values=np.concatenate([part.values for part in parts]), words=words, typed=typed
        )
    decimal = next(part.decimal for part in parts if part.kind != "number")
    parts = [part.as_text(decimal) for part in parts]
    codes: dict[str, int] = {}
    values = [
        part.recoded([codes.setdefault(level, len(codes)) for level in part.levels], ()).values
        for part in parts
    ]
    return replace(parts[0], values=np.concatenate(values), levels=tuple(codes))
