"""One sheet of a workbook to a `Table`."""

from dataclasses import replace
from pathlib import Path

from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.data.errors import InputError
from ellipsa.data.formats.grid.stored import CellGrid, grid_preview, grid_table
from ellipsa.data.options import GUESS_ALL, ReadOptions
from ellipsa.data.table import Table
from ellipsa.wording import excerpts, quoted, row_list

from .book import Book

MAIN_SHEET = 0.5
"""A sheet with this share of the largest one's cells is no cover, summary or list of codes."""
NAMES_SHOWN = 12


def read(path: Path, options: ReadOptions, progress: Progress, like: ReadOptions) -> Table:
    book = Book(path, part(progress, 0.0, 0.2))
    sheet = _chosen_sheet(path.name, book, options.sheet, like.sheet)
    grid, merges = book.grid(sheet)
    others = [name for name in book.visible if name != sheet]
    told = f"The sheet {quoted(sheet)} was read, and not {excerpts(others, NAMES_SHOWN)}."
    advice = " Choose another in the Data panel or with --sheet." if like == GUESS_ALL else ""

    def again(step: Progress) -> CellGrid:
        return Book(path, step).grid(sheet)[0]

    try:
        table = grid_table(path, grid, again, options, part(progress, 0.5, 1.0), like)
    except InputError as error:
        raise InputError(f"{told} {error}" if others else str(error)) from None
    notices = [told + advice] if others else []
    if merged := sorted({first + 1 for _, first, _ in merges if first + 1 >= table.row_numbers[0]}):
        notices.append(f"A merged cell's value counts for each row that it spans, from {row_list(merged)}.")
    return replace(
        table,
        notices=(*notices, *table.notices),
        reading=replace(table.reading, sheet=sheet),
        sheets=tuple(name for name in book.names if name == sheet or name in others),
    )


def preview(path: Path, options: ReadOptions) -> list[str]:
    book = Book(path, silent)
    return grid_preview(book.grid(_chosen_sheet(path.name, book, options.sheet, None))[0])


def _chosen_sheet(name: str, book: Book, asked: str | None, related: str | None) -> str:
    if not book.names:
        raise InputError(f"{name} has no sheet of cells. Open a workbook with a table in it.")
    by_name = {sheet.strip().casefold(): sheet for sheet in book.names}
    if asked is not None:
        if found := by_name.get(asked.strip().casefold()):
            return found
        raise InputError(f"{name} has no sheet {quoted(asked)}. It has {excerpts(book.names, NAMES_SHOWN)}.")
    if (found := by_name.get((related or "").strip().casefold())) and book.sizes([found])[0]:
        return found
    sizes = book.sizes(book.visible)
    return next(s for s, size in zip(book.visible, sizes, strict=True) if size >= MAIN_SHEET * max(sizes))
