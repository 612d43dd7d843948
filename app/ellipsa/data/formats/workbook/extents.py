"""How far each sheet of a zipped workbook reaches, found without holding it in memory.

The library sets aside the whole rectangle of a sheet, so two cells far apart would end the program. The size
that a sheet declares is often wrong, so the cells themselves are looked at.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.data import limits

type Merge = tuple[int, int, int]
"""A column, and the first and last row of cells that are merged down it, counted from 0."""

EXCEL_INDEX, OPEN_CONTENT = "xl/workbook.xml", "content.xml"
_BLOCK_BYTES = 2**20
_LONG_TEXT = 200
_LARGEST_INDEX = 50_000_000

# A cell that is only formatted closes at once.
_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^>]*+(?<!/)>(?!</)""")
_ROW_OR_CELL = re.compile(rb"""<(?:\w+:)?(row|c)\b(?:[^>]*?\sr=["']([0-9]{1,10})["'])?[^>]*?(/?)>""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^>]*+>\s*+<(?:\w+:)?v>([0-9]{1,10})""")
_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si ?/>")
_DECLARED_TEXTS = re.compile(rb"""uniqueCount=["']([0-9]{1,20})""")


@dataclass
class Extent:
    rows: int = 0
    columns: int = 0
    merges: list[Merge] = field(default_factory=list)
    copied_bytes: int = 0
    """Of texts that the file holds once, and that the library copies into each of their cells."""

    def reach(self, row: int, column: int) -> None:
        self.rows, self.columns = max(self.rows, row), max(self.columns, column)


def check_packed(name: str, archive: ZipFile) -> None:
    for member in archive.infolist():
        if member.filename.lower().endswith("sharedstrings.xml"):
            limits.check_size(name, 0, 0, member.file_size)
            with archive.open(member) as texts:
                declared = _DECLARED_TEXTS.search(texts.read(2_000))
            limits.check_size(name, 0, 0, int(declared[1]) * 24 if declared else 0)
    if sum(member.file_size for member in archive.infolist()) > limits.MAX_BYTES:
        raise limits.exceeded(name, limits.MAX_BYTES, "bytes once unpacked")


def excel_extents(archive: ZipFile, wanted: list[str], progress: Progress) -> dict[str, Extent]:
    targets = {
        link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.get("Target", "")))[1:].lower()
        for link in _tree(archive, "xl/_rels/workbook.xml.rels")
    }
    members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    sheets = {
        sheet.get("name"): next((value for key, value in sheet.items() if key.endswith("}id")), None)
        for sheet in _tree(archive, EXCEL_INDEX).iterfind(".//{*}sheet")
    }
    long_texts = _long_texts(archive, members.get("xl/sharedstrings.xml"), part(progress, 0, 0))
    return {
        name: _excel_extent(
            archive,
            members[targets[sheets[name]]],
            long_texts,
            part(progress, n / len(wanted), (n + 1) / len(wanted)),
        )
        for n, name in enumerate(wanted)
    }


def _long_texts(archive: ZipFile, member: str | None, progress: Progress) -> dict[int, int]:
    """The length of each long shared text, by its number."""
    lengths: dict[int, int] = {}
    number, tail, carried = 0, b"", 0
    for block in _blocks(archive, member, progress) if member else ():
        *texts, rest = _TEXT_END.split(tail + block)
        for text in texts:
            if carried + len(text) > _LONG_TEXT:
                lengths[number] = carried + len(text)
            number, carried = number + 1, 0
        tail = rest[-_LONG_TEXT:]
        carried += len(rest) - len(tail)
    return lengths


def _excel_extent(archive: ZipFile, member: str, long_texts: dict[int, int], progress: Progress) -> Extent:
    extent, rest, row, column = Extent(), b"", 0, 0
    for block in _blocks(archive, member, progress):
        text = rest + block
        end = max(text.rfind(b"<", -1_000), 0) or len(text)
        text, rest = text[:end], text[end:]
        if long_texts:
            extent.copied_bytes += sum(long_texts.get(int(n), 0) for n in _SHARED_TEXT.findall(text))
        if cells := _FILLED_CELL.findall(text):
            letters, digits = map(set, zip(*cells, strict=True))
            extent.reach(max(map(int, digits)), max(map(_column_number, letters)))
            continue
        # Some programs leave out the addresses, and each cell then follows the one before.
        for tag, number, closed in _ROW_OR_CELL.findall(text) if b"v>" in text or b"is>" in text else ():
            row, column = (int(number or row + 1), 0) if tag == b"row" else (row, column + 1)
            if column and not closed:
                extent.reach(row, column)
    return extent


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def open_document_extents(archive: ZipFile, progress: Progress) -> dict[str, Extent]:
    """One element can stand for any number of rows or cells."""
    extents: dict[str, Extent] = {}
    extent, row, last_row, column, copies = Extent(), 0, 0, 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal extent, row, last_row, column, copies
        if tag in ("table:table-cell", "table:covered-table-cell"):
            repeats = int(attributes.get("table:number-columns-repeated", 1))
            column, copies = column + repeats, repeats * (last_row - row)
            if "office:value-type" in attributes or "office:value" in attributes:
                extent.reach(last_row, column)
            down = int(attributes.get("table:number-rows-spanned", 1))
            if down > 1 and attributes.get("table:number-columns-spanned", "1") == "1":
                extent.merges.append((column - 1, row, row + down - 1))
        elif tag == "table:table-row":
            row, column = last_row, 0
            last_row += int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table":
            extent, last_row = extents.setdefault(attributes.get("table:name", ""), Extent()), 0

    def text(characters: str) -> None:
        extent.copied_bytes += copies * len(characters.strip())

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    for block in _blocks(archive, OPEN_CONTENT, progress):
        parser.Parse(block)
    return extents


def _blocks(archive: ZipFile, member: str, progress: Progress) -> Iterator[bytes]:
    size = archive.getinfo(member).file_size
    with archive.open(member) as file:
        while block := file.read(_BLOCK_BYTES):
            progress(file.tell() / size)
            yield block


def _tree(archive: ZipFile, member: str) -> ElementTree.Element:
    with archive.open(member) as file:
        return ElementTree.fromstring(file.read(_LARGEST_INDEX))
