"""A workbook's sheets, each checked against the limits before the library unpacks it."""

import mmap
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ellipsa.algorithms.common.progress import Progress
from ellipsa.data import limits
from ellipsa.data.errors import InputError
from ellipsa.data.formats import ZIP_START, first_bytes
from ellipsa.data.formats.damage import damage_reported, damaged, encrypted
from ellipsa.data.formats.grid.stored import Block, CellGrid, rows_at_once
from ellipsa.wording import quoted

from .extents import (
    EXCEL_INDEX,
    OPEN_CONTENT,
    Extent,
    Merge,
    check_packed,
    excel_extents,
    open_document_extents,
)

_WHAT = "workbook"
_OPEN_MANIFEST = "META-INF/manifest.xml"
_UNPACKING_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ParseError, ExpatError)


class Book:
    def __init__(self, path: Path, progress: Progress) -> None:
        self._path, self._progress = path, progress
        self._extents: dict[str, Extent] = {}
        self._zipped = first_bytes(path).startswith(ZIP_START)
        self._open_document = False
        if self._zipped:
            self._check_archive()
        self._book = self._opened()
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] or self.names

    def sizes(self, names: list[str]) -> list[int]:
        """How many cells each sheet spans."""
        unknown = [name for name in names if name not in self._extents]
        if self._zipped and unknown:
            with self._archive() as archive:
                self._extents |= excel_extents(archive, unknown, self._progress)
        elif unknown:  # The old format is small by design.
            for name in unknown:
                row, column = self._sheet(name).end or (-1, -1)
                self._extents[name] = Extent(row + 1, column + 1)
        return [self._extents[name].rows * self._extents[name].columns for name in names]

    def grid(self, name: str) -> tuple[CellGrid, list[Merge]]:
        self.sizes([name])
        self._check(name)
        sheet = self._sheet(name)
        merges = self._extents[name].merges
        if not self._open_document:
            ranges = sheet.merged_cell_ranges
            merges = [(left, top, end) for (top, left), (end, right) in ranges if left == right and end > top]
        n_rows = sheet.end[0] + 1 if sheet.end else 0
        return CellGrid(lambda: _blocks(sheet, merges), n_rows), merges

    def _check(self, name: str) -> None:
        extent = self._extents[name]
        if extent.copied_bytes > limits.MAX_BYTES:
            raise limits.exceeded(self._path.name, limits.MAX_BYTES, "bytes once unpacked")
        try:
            limits.check_size(self._path.name, extent.rows, extent.columns, 0)
        except InputError as error:
            raise InputError(
                f"{error} Its sheet {quoted(name)} reaches row {extent.rows:,} and column "
                f"{extent.columns:,}: clear any stray cells there."
            ) from None

    def _check_archive(self) -> None:
        name = self._path.name
        with self._archive() as archive:
            members = archive.namelist()
            check_packed(name, archive)
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise encrypted(name)
            if EXCEL_INDEX in members:
                return
            if _OPEN_MANIFEST in members:
                with archive.open(_OPEN_MANIFEST) as manifest:
                    start = manifest.read(100_000)
                if b"encryption-data" in start:
                    raise encrypted(name)
                self._open_document = OPEN_CONTENT in members and b"opendocument.spreadsheet" in start
            if not self._open_document:
                raise InputError(
                    f"{name} is a zip archive, or a document that is no .xlsx or .ods workbook. "
                    "Unpack it, or save the table as .xlsx or CSV, and open that."
                )
            self._extents = open_document_extents(archive, self._progress)
        for sheet in self._extents:  # The library reads them all on opening.
            self._check(sheet)
        if sum(self.sizes(list(self._extents))) > limits.MAX_CELLS:
            raise limits.exceeded(name, limits.MAX_CELLS, "cells")

    @contextmanager
    def _archive(self) -> Iterator[ZipFile]:
        try:
            with ZipFile(self._path) as archive:
                yield archive
        except (*_UNPACKING_ERRORS, KeyError, ValueError) as error:
            raise damaged(self._path.name, _WHAT, error) from None

    def _opened(self) -> CalamineWorkbook:
        name = self._path.name
        if self._path.stat().st_size > limits.MAX_BYTES:
            raise limits.exceeded(name, limits.MAX_BYTES, "bytes")
        with self._path.open("rb") as file:
            try:
                with damage_reported(name, _WHAT):
                    return CalamineWorkbook.from_filelike(file)  # By content, whatever its name.
            except InputError:
                if self._zipped:
                    raise
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                if content.find("EncryptedPackage".encode("utf-16-le"), 0) >= 0:
                    raise encrypted(name)
        raise InputError(
            f"{name} is an Excel workbook that is damaged or has a password, or another kind of Office file. "
            "Save the table as .xlsx or CSV without a password, and open that."
        )

    def _sheet(self, name: str) -> CalamineSheet:
        with damage_reported(self._path.name, _WHAT):
            return self._book.get_sheet_by_name(name, load_merged_cells=not self._open_document)


def _blocks(sheet: CalamineSheet, merges: list[Merge]) -> Iterator[Block]:
    """From cell A1, so that rows and columns have the numbers that a spreadsheet shows."""
    if not (sheet.start and sheet.end):
        return
    # The library gives the empty rows above the first cell, but not the empty columns before it.
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    left, top, step = sheet.start[1], 0, rows_at_once(sheet.end[1] + 1, 50_000)
    waiting: dict[int, list[Merge]] = defaultdict(list)
    for merge in merges:
        if left <= merge[0] <= sheet.end[1]:
            waiting[merge[1] // step].append(merge)
    running: list[tuple[Merge, Any]] = []
    while piece := list(islice(rows, step)):
        own = [np.array(_plain(cells), object) for cells in zip(*piece, strict=True)]
        columns = list(chain(repeat(np.full(len(piece), None), left), own))
        running += [(m, columns[m[0]][m[1] - top]) for m in waiting[top // step] if m[1] < top + len(piece)]
        for (column, first, last), value in running:
            columns[column][max(first - top, 0) : last - top + 1] = value
        yield Block(top + 1, columns)
        top += step
        running = [(merge, value) for merge, value in running if merge[2] >= top]


def _plain(cells: tuple[Any, ...]) -> tuple[Any, ...]:
    if CellError not in set(map(type, cells)):
        return cells
    return tuple(cell.value if isinstance(cell, CellError) else cell for cell in cells)
