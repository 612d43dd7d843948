"""Rows as a CSV for a spreadsheet: the file's own columns as typed, then the results."""

import csv
import io
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import BinaryIO

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.analysis.editing import new_values
from ellipsa.analysis.result import Analysis
from ellipsa.analysis.row_results import ROW_COLUMNS, ROW_NUMBER, RowResults
from ellipsa.data.columns.names import RESULT_PREFIX
from ellipsa.data.rows.typed import TypedRows, typed_rows
from ellipsa.data.table import Column, Table
from ellipsa.project.edits import Edit
from ellipsa.scene.planes import plane_projection
from ellipsa.scene.scene import fitted_view
from ellipsa.scene.shown import Shown

_PLACE_COLUMNS = ("x", "y")
_SIGNS = "=+\\-@\uff1d\uff0b\uff0d\uff20"
_SUSPECT = re.compile(f"[{_SIGNS}\t\r]")
# A spreadsheet that splits at semicolons or tabs overlooks our quotes, so a cell can start at each of these.
_FORMULA = re.compile(rf'(?<![^;\t\r\n])(?:[^\S\t\r\n]|")*+[{_SIGNS}][^;\t\r\n]*')
_SIGN_OR_NUMBER = re.compile(
    r"\s*[+-](?:[$€£¥]?[.,]?\d[\d.,\s]*+(?:e[+-]?\d+)?[%$€£¥]?|inf)?\s*", re.IGNORECASE
)


def placed(results: RowResults, shown: Shown, progress: Progress = silent) -> RowResults:
    """With each row's place in the plane on show, to a millionth of the frame."""
    analysis, batch = shown.analysis, shown.batch_rows
    projection = plane_projection(analysis, fitted_view(analysis, shown.view).plane, progress)
    xy = projection.place(batch.table, batch.X) if batch else projection.xy
    spans = np.subtract(projection.frame[1::2], projection.frame[::2])
    columns = (
        Column(name, "number", np.round(places, max(6 - int(np.log10(span)), 0)))
        for name, places, span in zip(_PLACE_COLUMNS, xy.T, spans, strict=True)
    )
    return replace(results, columns=(*results.columns, *columns))


def write_rows(
    file: BinaryIO, results: RowResults, rows: Ints | None = None, progress: Progress = silent
) -> None:
    """Raises `InputError` if a file that the rows come from has changed since it was analysed."""
    table = results.table
    typed = typed_rows(table, results.hashes, rows, progress)
    kept, added = beside(typed.names, results)
    header = [*(typed.header[place] for place in kept), *added]

    def blocks() -> Iterator[Sequence[Sequence[str]]]:
        for positions, own in _edited_blocks(typed, table, results.edits):
            yield [*(own[place] for place in kept), *(column.texts(positions) for column in added.values())]

    _write_csv(file, header, blocks(), ",")


def beside(names: Sequence[str], results: RowResults) -> tuple[list[int], dict[str, Column]]:
    """Which of a table's own columns stay, and the results to follow them under names that are free."""
    added = (Column(ROW_NUMBER.name, "number", results.table.row_numbers.astype(float)), *results.columns)
    # The results of an earlier export give way to the new ones, unless the analysis was told to use them.
    outdated = {RESULT_PREFIX + name for name in (*ROW_COLUMNS, *_PLACE_COLUMNS)} - results.used_columns
    kept = [place for place, name in enumerate(names) if name.casefold() not in outdated]
    taken = {names[place].casefold() for place in kept}
    return kept, {_unused(RESULT_PREFIX + column.name, taken): column for column in added}


def write_cleaned(file: BinaryIO, analysis: Analysis, progress: Progress = silent) -> None:
    """The reference with its edits and nothing added, in its own separator."""
    table = analysis.dataset.table
    typed = typed_rows(table, analysis.hashes, None, progress)
    blocks = (own for _, own in _edited_blocks(typed, table, analysis.project.edits))
    separator = table.reading.separator or ","
    _write_csv(file, typed.header, blocks, separator if separator in ",;\t|" else ",")


def _edited_blocks(
    typed: TypedRows, table: Table, edits: Sequence[Edit]
) -> Iterator[tuple[Ints, list[Sequence[str]]]]:
    """Each block's positions in the table, and its columns."""
    changes = [(typed.names.index(name), value, rows) for name, value, rows in new_values(table, edits)]
    for positions, cells in typed.blocks:
        for place, value, rows in changes:
            for line in np.flatnonzero(rows[positions]):
                cells[line][place] = value
        yield positions, list(zip(*cells, strict=True))


def _write_csv(
    file: BinaryIO, header: Sequence[str], blocks: Iterable[Sequence[Sequence[str]]], separator: str
) -> None:
    # Excel reads a CSV as UTF-8 only if it starts with the byte order mark.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    try:
        writer = csv.writer(text, delimiter=separator)
        writer.writerow(map(_inert, header))
        for columns in blocks:
            safe = (map(_inert, texts) if _SUSPECT.search("".join(texts)) else texts for texts in columns)
            writer.writerows(zip(*safe, strict=True))
    finally:
        text.detach()


def _unused(name: str, taken: Container[str]) -> str:
    return next(free for n in count(1) if (free := f"{name}_{n}" if n > 1 else name) not in taken)


def _inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running what follows as a formula."""
    if _SIGN_OR_NUMBER.fullmatch(text):
        return text
    text = _FORMULA.sub(
        lambda found: found[0] if _SIGN_OR_NUMBER.fullmatch(found[0]) else "'" + found[0], text
    )
    return "'" + text if text.startswith(("\t", "\r")) else text
