"""Making edits from rows on show, and applying a project's edits to its table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Ints
from ellipsa.data.dataset import Dataset
from ellipsa.data.errors import InputError
from ellipsa.data.table import Column, Table
from ellipsa.project.edits import Edit, RowSpans

_FEWEST_ROWS = 2


def exclusion(dataset: Dataset, hashes: Mapping[Path, str], rows: Ints) -> Edit:
    name = f"{wording.count(len(rows), 'row')} excluded"
    return Edit(name, tuple(hashes.values()), _spans(dataset.table.row_numbers[rows]))


def focus(dataset: Dataset, hashes: Mapping[Path, str], rows: Ints, about: str = "") -> Edit:
    """Kept as the removal of the other rows, so that rows which join the reference later stay."""
    name = f"focus on {wording.count(len(rows), 'row')}" + (f" ({about})" if about else "")
    return Edit(name, tuple(hashes.values()), _spans(np.delete(dataset.table.row_numbers, rows)))


def relabelling(dataset: Dataset, hashes: Mapping[Path, str], rows: Ints, classes: Ints) -> Edit | None:
    """None if every row has its new class already."""
    changed = dataset.y[rows] != classes
    if not (dataset.label and changed.any()):
        return None
    numbers, classes = dataset.table.row_numbers[rows[changed]], classes[changed]
    values = {dataset.classes[i]: _spans(numbers[classes == i]) for i in np.unique(classes)}
    name = f"{wording.count(len(numbers), 'row')} relabelled"
    name += f" {wording.quoted(*values)}" if len(values) == 1 else ""
    return Edit(name, tuple(hashes.values()), column=dataset.label, values=values)


def edited(table: Table, edits: Sequence[Edit], hashes: Mapping[Path, str]) -> Table:
    """Raises `InputError` if a file is not the one that an edit was made on."""
    if not edits:
        return table
    removed = np.zeros(table.n_rows, bool)
    for edit in edits:
        for (path, digest), then in zip(hashes.items(), edit.sha256, strict=False):
            if digest != then:
                raise InputError(
                    f"{path.name} has changed since its rows were edited ({edit.name}), so the edits could "
                    "hit other rows. Put the earlier file back, or open the table itself to start afresh."
                )
        removed |= _within(table.row_numbers, edit.removed)
    columns = dict(table.by_name)
    for name, value, rows in new_values(table, edits):
        columns[name] = _with_value(columns[name], rows, value)
    if (left := table.n_rows - int(removed.sum())) < _FEWEST_ROWS:
        raise InputError(f"That would leave {wording.count(left, 'row')}, too few to analyse.")
    kept = replace(table, columns=tuple(columns.values())).take(~removed)
    notice = f"Edits in force: {'; '.join(edit.name for edit in edits)}. The file itself is unchanged."
    return replace(kept, notices=(notice, *table.notices))


def new_values(table: Table, edits: Sequence[Edit]) -> Iterator[tuple[str, str, Bools]]:
    """A column's name, a value, and which rows take it. Later ones overrule earlier ones."""
    for edit in edits:
        for value, spans in edit.values.items():
            yield table.column(edit.column).name, value, _within(table.row_numbers, spans)


def _with_value(column: Column, rows: Bools, value: str) -> Column:
    text = column.as_text()
    levels = text.levels if value in text.levels else (*text.levels, value)
    return replace(text, values=np.where(rows, levels.index(value), text.values), levels=levels)


def _spans(numbers: Ints) -> RowSpans:
    ordered = np.unique(numbers)
    if not len(ordered):
        return ""
    breaks = np.flatnonzero(np.diff(ordered) > 1)
    firsts, lasts = ordered[np.r_[0, breaks + 1]].tolist(), ordered[np.r_[breaks, -1]].tolist()
    return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))


def _within(numbers: Ints, spans: RowSpans) -> Bools:
    ends = [span.split("-") for span in spans.split(",") if span]
    firsts, lasts = (np.sort(np.array([int(span[end]) for span in ends], np.int64)) for end in (0, -1))
    return np.searchsorted(firsts, numbers, "right") > np.searchsorted(lasts, numbers, "left")
