"""Where the table sits in a file: its separator, its names and its first row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ellipsa.data import limits
from ellipsa.data.cells import is_number
from ellipsa.data.dates import is_date
from ellipsa.data.errors import InputError
from ellipsa.data.options import SEPARATORS, ReadOptions
from ellipsa.wording import count, excerpt, quoted, row_list

from .header import HeaderFinder
from .records import Record, guess_separator, head_records, is_comment, usual_width

HEAD_CHARACTERS = 500_000

_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"-?[0-9]+(?:,[0-9]+)?")
_SEPARATOR_NAMES = {name: mark for mark, name in SEPARATORS.items()} | {
    "\\t": "\t",
    "space": " ",
    "pipe": "|",
}


@dataclass(frozen=True)
class Layout:
    separator: str
    header_row: int
    names: list[str]
    """One for each cell of a row, as written: some may be blank or alike."""
    first_row: int
    """The spreadsheet's number for the first row of data."""
    first_line: int
    """How many lines come before it."""
    rows: list[list[str]]
    """The first rows of data that have the usual width."""
    notices: list[str]


def read_head(blocks: Iterator[bytes]) -> tuple[str, str | None]:
    """The first blocks, without the `sep=` line that Excel hides, and the separator that it declares."""
    text = ""
    while len(text) < HEAD_CHARACTERS and (block := next(blocks, None)):
        text += block.decode()
    text = text.lstrip("\N{ZERO WIDTH NO-BREAK SPACE}")
    declared = _DECLARATION.match(text)
    return (text[declared.end() :], declared[1]) if declared else (text, None)


def find_layout(name: str, text: str, options: ReadOptions, declared: str | None = None) -> Layout:
    """From the start of a file's text."""
    text = text[: text.find("\n", HEAD_CHARACTERS) + 1 or None]
    separator = _chosen_separator(options) or declared or _guessed_separator(text, options.decimal)
    records = head_records(text, separator)
    if not records:
        raise InputError(f"{name} is empty. Open a file with a row of names and rows of data.")
    below = [record for record in records if record.number >= (options.header_row or 0)]
    if options.header_row and (options.header_row < 0 or not below or below[0].number != options.header_row):
        raise InputError(f"Row {options.header_row} of {name} holds no names. Set another header row, or 0.")
    width = usual_width(below)
    if width > limits.MAX_COLUMNS:
        raise limits.exceeded(name, limits.MAX_COLUMNS, "columns")
    finder = HeaderFinder(below, width)
    header = _header(name, text, separator, below, finder, options.header_row)
    data = _data_records(records, header, finder)
    if not data:
        raise InputError(f"{name} has a header but no rows of data. Open a file with rows under the names.")
    names, notices = _names(header, finder, guessed=options.header_row is None)
    names += [""] * (width - len(names))
    if len(names) == 1:
        notices.append("Only one column was found. Set the separator if there are more.")
    if not header and separator == "," and all(_DECIMAL_COMMA.fullmatch(",".join(r.cells)) for r in data):
        notices += ["If the commas are decimal marks, set the decimal mark."] * (width == 2)
    skipped = [r for r in records if r.number < data[0].number and (not header or r.number != header.number)]
    if skipped:
        notices.append(
            f"Skipped above the data: {row_list([record.number for record in skipped])}, starting "
            f"{excerpt(' '.join(filter(None, skipped[0].cells)))}. Set the header row if that is wrong."
        )
    rows = [record.cells + [""] * (len(names) - width) for record in data if len(record.cells) == width]
    return Layout(
        separator, header.number if header else 0, names, data[0].number, data[0].line, rows, notices
    )


def _chosen_separator(options: ReadOptions) -> str | None:
    separator = _SEPARATOR_NAMES.get((options.separator or "").lower(), options.separator)
    if separator and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise InputError(
            f"{quoted(separator)} cannot be the separator. Give one character, such as ; or tab."
        )
    return separator


def _guessed_separator(text: str, decimal: str | None) -> str:
    """A European spreadsheet of one column has no semicolon, and its decimal commas pass for separators."""
    separator = guess_separator(text)
    if separator != "," or len(records := head_records(text, ";")) < 2:
        return separator
    first, *rest = (";".join(record.cells) for record in records)
    if not any("," in line for line in rest) or not all(map(_DECIMAL_COMMA.fullmatch, rest)):
        return separator
    return ";" if decimal == "," or ("," not in first and decimal != ".") else separator


def _data_records(records: Sequence[Record], header: Record | None, finder: HeaderFinder) -> Sequence[Record]:
    for place, record in enumerate(records):
        if header is None:
            has_cells = record.filled > 1 or finder.used == 1 or any(map(is_number, record.cells))
            commented = is_comment(record.cells[0]) and not any(map(is_number, record.cells))
            if has_cells and not commented and 2 * len(record.cells) > finder.used:
                return records[place:]
        elif record.number > header.number and not finder.is_second_header(record):
            return records[place:]
    return []


def _header(
    name: str, text: str, separator: str, records: Sequence[Record], finder: HeaderFinder, chosen: int | None
) -> Record | None:
    if chosen is not None:
        return records[0] if chosen else None
    header = finder.find() if len(records) > 1 or any(map(is_number, records[0].cells)) else records[0]
    if header and separator == " " and header.used > finder.used:
        if (aligned := _aligned(header, text)).used != finder.used:
            raise _mismatch(name, header, finder.used)
        return aligned
    if header and separator == " " and header.used == finder.used - 1:
        header = _with_time_named(header, records[-1])
    if header and len(header.cells) < finder.used and not finder.lacks_index_name(header):
        raise _mismatch(name, header, finder.used)
    return header


def _with_time_named(header: Record, row: Record) -> Record:
    """Spaces also part a date from its time, which share one name."""
    for place, (date, time) in enumerate(pairwise(row.cells[: header.used + 1])):
        if ":" not in date and ":" in time and is_date(f"{date} {time}"):
            return replace(header, cells=[*header.cells[: place + 1], *header.cells[place:]])
    return header


def _aligned(header: Record, text: str) -> Record:
    """In columns lined up with spaces, a single space can be part of a name."""
    line = text.split("\n", header.line + 1)[header.line]
    return replace(header, cells=re.split(r"\s{2,}|\t", line.strip()))


def _names(header: Record | None, finder: HeaderFinder, guessed: bool) -> tuple[list[str], list[str]]:
    """The header's cells in line with the rows, and the notices about them."""
    if header is None:
        notice = "No header was found, so the columns are numbered. Set the header row if there is one."
        return [], [notice] if guessed else []
    names = [" ".join(cell.split()) for cell in header.cells[: header.used]]
    if finder.lacks_index_name(header):
        return ["", *names], ["The header is one name short, so the first column is read as row names."]
    if guessed and 2 * sum(map(is_number, names)) > len(names):
        notice = (
            f"Row {header.number} holds numbers but is read as names. If it is data, set the header row to 0."
        )
        return names, [notice]
    return names, []


def _mismatch(name: str, header: Record, width: int) -> InputError:
    return InputError(
        f"Row {header.number} of {name} has {count(header.used, 'name')}, but the rows have {width} cells. "
        "If numbers or texts hold the separator, save the file with quotes or another separator. "
        f"Otherwise set the header row to {header.number} to read it as it is, or to 0 for no header."
    )
