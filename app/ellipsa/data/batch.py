"""A later table, lined up with the reference's columns, categories and encoding."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.data.cells.text import spelling_key
from ellipsa.data.columns.conversion import (
    UNTICKED,
    as_categories,
    as_numbers,
    conversion_notices,
    truths_as_numbers,
    with_unticked,
)
from ellipsa.data.columns.missing_codes import without_missing_codes
from ellipsa.data.formats.files import read_table, sheet_names
from ellipsa.data.labels.label import Label
from ellipsa.data.labels.outputs import Outputs
from ellipsa.data.rows.fingerprints import fingerprints
from ellipsa.wording import count, excerpts, quoted, row_list

from .dataset import Dataset
from .errors import InputError
from .options import GUESS_ALL, ReadOptions
from .table import Column, Table, blank_column

CHANCE_OF_EMPTY = 0.001
"""A column is emptied unless the reference's own blanks would leave it empty more often than this."""
NOTABLE_Z = 2.0
SHOWN_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Batch:
    name: str
    table: Table
    """With the reference's names and roles. Its levels come first in a coded column, so codes compare."""
    X: Floats
    y: Ints | None
    """(n,) positions in the reference's classes, -1 for none, or `NEW_CLASS`. None if no row has a label."""
    own_names: dict[str, str]
    """For each of the reference's columns that the file has, what the file calls it."""
    missing_columns: tuple[str, ...]
    emptied_columns: tuple[str, ...]
    notices: tuple[str, ...]
    repeated: Bools
    """(n,) which rows equal a reference row in every feature."""
    target: Floats | None
    predicted: Ints | None
    probabilities: Floats | None
    predicted_target: Floats | None
    """These four are as on `Dataset`, and None if the batch lacks their columns or values."""


def read_batch(path: Path | str, dataset: Dataset, progress: Progress = silent) -> Batch:
    """Reads with the overrides that the reference needed, unless the file fits better without.

    Of a workbook it takes the sheet named like the reference's, or else the main one, unless another fits
    better.
    """
    overrides = replace(dataset.options, label=None, roles={}, prediction=None, probability=None, sheet=None)
    if dataset.table.reading.header_row == 0:
        overrides = replace(overrides, header_row=0)
    tables: list[Table] = []
    errors = []

    def readings() -> Iterator[ReadOptions]:
        usual = [overrides] if overrides == GUESS_ALL else [overrides, GUESS_ALL]
        yield from usual
        tried = {table.reading.sheet for table in tables}
        for sheet in sheet_names(path if isinstance(path, Path) else Path(path)):
            if sheet not in tried:
                yield from (replace(options, sheet=sheet) for options in usual)

    def fit(table: Table) -> int:
        """A sheet with no header matches any table of its width, so one with the names comes first."""
        by_chance = (
            len(table.sheets) > 1 and table.reading.header_row == 0 != dataset.table.reading.header_row
        )
        return 0 if by_chance else len(_match(table, dataset))

    for options in readings():
        try:
            table = read_table(path, options, part(progress, 0.0, 0.8), like=dataset.table.reading)
            tables = [max([*tables, table], key=fit)]
        except InputError as error:
            errors.append(error)
        if tables and fit(tables[0]) >= len(dataset.features):
            break
    if not tables:
        raise errors[-1]
    return conform(tables[0], dataset, part(progress, 0.8, 1.0))


def conform(table: Table, dataset: Dataset, progress: Progress = silent) -> Batch:
    matches = _match(table, dataset)
    if not matches:
        raise InputError(
            f"{table.name} has none of the reference's columns. It has {excerpts(list(table.by_name))}, "
            f"where the reference has {excerpts(list(dataset.roles))}. Check that it is the right file."
        )
    columns, notices = _convert(table, dataset, matches, part(progress, 0.0, 0.4))
    matched = {column.name for column in matches.values()}
    extra = [column for column in table.columns if column.name not in matched and column.name not in columns]
    aliases = {column.name: name for name, column in matches.items()}
    origin = table.origin and replace(table.origin, aliases=aliases)
    lined_up = replace(table, columns=(*columns.values(), *extra), origin=origin)
    missing = tuple(column.name for column in dataset.features if column.name not in matches)
    emptied = tuple(c.name for c in dataset.features if c.name in matches and _is_emptied(columns[c.name], c))
    hashes = fingerprints([columns[column.name] for column in dataset.features])
    known = dataset.fingerprints
    repeated = known[np.searchsorted(known, hashes) % len(known)] == hashes
    label = Label(dataset.table.column(dataset.label), dataset.ranges) if dataset.label else None
    own = columns.get(dataset.label or "")
    own = own if own and own.missing < table.n_rows else None
    outputs = dataset.model_columns.read(lined_up, label) if label else Outputs()
    facts = [
        (table.reading.header_row == 0, "The file has no header, so its columns are matched by position."),
        (missing, f"Missing from this batch: {excerpts(missing)}."),
        (emptied, f"No values in this batch: {excerpts(emptied)}."),
        (extra, f"Not in the reference, so not used: {excerpts([column.name for column in extra])}."),
        (_repeats_stand_out(repeated, known), _repeat_notice(table.row_numbers[repeated])),
    ]
    return Batch(
        name=table.name,
        table=lined_up,
        X=dataset.encoder.transform(lined_up, part(progress, 0.4, 1.0)),
        y=label.class_ids(own) if label and own else None,
        own_names={name: column.name for name, column in matches.items()},
        missing_columns=missing,
        emptied_columns=emptied,
        notices=(*table.notices, *(text for applies, text in facts if applies), *notices, *outputs.faults),
        repeated=repeated,
        target=own.values if own and dataset.ranges else None,
        predicted=outputs.predicted,
        probabilities=outputs.probabilities,
        predicted_target=outputs.predicted_target,
    )


def _match(table: Table, dataset: Dataset) -> dict[str, Column]:
    """The batch's column for each name of the reference that it has."""
    names = list(dataset.roles)
    if table.reading.header_row == 0 or dataset.table.reading.header_row == 0:
        for expected in (names, [name for name in names if name != dataset.label]):
            if len(expected) == len(table.columns):
                return dict(zip(expected, table.columns, strict=True))
    matches = {name: table.by_name[name] for name in names if name in table.by_name}
    spare = {_name_key(column.name): column for column in table.columns if column.name not in matches}
    for name in names:
        if name not in matches and _name_key(name) in spare:
            matches[name] = spare.pop(_name_key(name))
    return matches


def _name_key(name: str) -> str:
    """`Sepal Length`, `sepal_length` and R's `Sepal.Length` are one name."""
    return re.sub(r"[ _.-]", "", spelling_key(name))


def _convert(
    table: Table, dataset: Dataset, matches: dict[str, Column], progress: Progress
) -> tuple[dict[str, Column], list[str]]:
    columns, notices = {}, []
    for done, reference in enumerate(dataset.table.columns):
        progress(done / len(dataset.roles))
        name, role = reference.name, dataset.roles[reference.name]
        if name not in matches:
            if role in ("number", "category"):
                blank = blank_column(name, reference.kind, table.n_rows)
                columns[name] = replace(blank, levels=reference.levels)
            continue
        column = columns[name] = replace(matches[name], name=name)
        if role == "ignored":
            if name not in dataset.options.roles:
                notices += _constant_notices(column, reference, table.row_numbers)
            continue
        if role == "number" and (column.levels or column.words) and _is_zero_or_one(reference):
            column = truths_as_numbers(column)
        columns[name] = (
            as_numbers(column) if reference.kind == "number" else as_categories(column, reference.levels)
        )
        if role in ("number", "label") and reference.kind == "number" and name not in dataset.options.roles:
            columns[name] = without_missing_codes(columns[name], reference)
        notices += conversion_notices(column, columns[name], table.row_numbers)
        if role == "category" and reference.levels[1:] == (UNTICKED,):
            columns[name] = with_unticked(columns[name])
        notices += _unit_notices(columns[name], reference)
        notices += _new_level_notices(columns[name], reference, role != "category", table.row_numbers)
        notices += _blank_notices(columns[name], reference, table.row_numbers)
    return columns, notices


def _is_zero_or_one(column: Column) -> bool:
    return bool(np.all(column.absent | (column.values == 0) | (column.values == 1)))


def _is_emptied(column: Column, reference: Column) -> bool:
    n_rows = len(column.values)
    return (
        column.missing == n_rows and (reference.missing / len(reference.values)) ** n_rows < CHANCE_OF_EMPTY
    )


def _repeats_stand_out(repeated: Bools, known: Ints) -> bool:
    """Rounded or categorical rows recur by chance, as often as they do within the reference."""
    if not repeated.any():
        return False
    twins = known[1:] == known[:-1]
    usual = float(np.mean(np.r_[twins, False] | np.r_[False, twins]))
    return bool(repeated.all()) or _exceeds(float(repeated.mean()), usual, len(repeated))


def _exceeds(share: float, usual: float, n_rows: int) -> bool:
    return share > usual + NOTABLE_Z * math.sqrt(usual * (1 - usual) / n_rows)


def _repeat_notice(row_numbers: Ints) -> str:
    rows = count(len(row_numbers), "row repeats a row", "rows repeat rows")
    return f"{rows} of the reference: {row_list(row_numbers)}."


def _values_in(column: Column, rows: Ints, row_numbers: Ints) -> str:
    values = list(dict.fromkeys(column.texts(rows[:SHOWN_ROWS])))
    return f"{excerpts(values)} in {row_list(row_numbers[rows])}"


def _unit_notices(column: Column, reference: Column) -> list[str]:
    if not (column.unit and reference.unit) or column.unit.casefold() == reference.unit.casefold():
        return []
    return [
        f"{quoted(column.name)} is in {column.unit} here and in {reference.unit} in the reference. "
        "Its numbers are compared as they are."
    ]


def _new_level_notices(column: Column, reference: Column, is_label: bool, row_numbers: Ints) -> list[str]:
    n_new = len(column.levels) - len(reference.levels)
    if not n_new:
        return []
    what = (
        count(n_new, "new class", "new classes")
        if is_label
        else count(n_new, "new category", "new categories")
    )
    rows = np.flatnonzero(column.values >= len(reference.levels))
    return [f"{quoted(column.name)} has {what}: {_values_in(column, rows, row_numbers)}."]


def _blank_notices(column: Column, reference: Column, row_numbers: Ints) -> list[str]:
    """Blanks in a column that had none, or more of them than its usual share would give."""
    n_rows, usual = len(column.values), reference.missing / len(reference.values)
    share = column.missing / n_rows
    if share == 1 or not _exceeds(share, usual, n_rows):
        return []
    return [
        f"{quoted(column.name)} has more blanks: {column.missing:,} of {n_rows:,} cells are missing "
        f"({row_list(row_numbers[column.absent])}), against {reference.missing:,} of "
        f"{len(reference.values):,} in the reference."
    ]


def _constant_notices(column: Column, reference: Column, row_numbers: Ints) -> list[str]:
    """New values in a column that is ignored because the reference has one value in it, or none."""
    if not reference.is_constant:
        return []
    first = int(np.argmin(reference.absent))
    constant = as_categories(reference.take([first])).levels
    rows = np.flatnonzero(as_categories(column, constant).values >= len(constant))
    if not len(rows):
        return []
    was = f"always {excerpts(constant)}" if constant else "empty"
    now = _values_in(column, rows, row_numbers)
    return [f"{quoted(column.name)} was {was} in the reference, and now has {now}."]
