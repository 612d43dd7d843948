"""The start of a text file to its separator and layout."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ellipsa.data.cells.dates import is_date
from ellipsa.data.formats.grid.layout import Layout, find_layout, mismatch
from ellipsa.data.formats.grid.records import Record
from ellipsa.data.options import ReadOptions

from .separator import DECIMAL_COMMA, chosen_separator, guess_separator, head_records

HEAD_CHARACTERS = 500_000

_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)


def read_head(blocks: Iterator[bytes]) -> tuple[str, str | None]:
    """The first blocks, without the `sep=` line that Excel hides, and the separator that it declares."""
    text = ""
    while len(text) < HEAD_CHARACTERS and (block := next(blocks, None)):
        text += block.decode()
    text = text.lstrip("\N{ZERO WIDTH NO-BREAK SPACE}")
    declared = _DECLARATION.match(text)
    return (text[declared.end() :], declared[1]) if declared else (text, None)


def text_layout(name: str, text: str, options: ReadOptions, declared: str | None) -> tuple[str, Layout]:
    """The separator, and the layout that it gives."""
    text = text[: text.find("\n", HEAD_CHARACTERS) + 1 or None]
    separator = chosen_separator(options) or declared or guess_separator(text, options.decimal)
    records = head_records(text, separator)

    def respaced(header: Record, width: int) -> Record:
        if separator == " " and header.used > width:
            if (aligned := _aligned(header, text)).used != width:
                raise mismatch(name, header, width)
            return aligned
        lacks_one = separator == " " and header.used == width - 1
        return _with_time_named(header, records[-1]) if lacks_one else header

    layout = find_layout(name, records, options.header_row, respaced)
    if len(layout.names) == 1:
        layout.notices.append("Only one column was found. Set the separator if there are more.")
    lines = (",".join(record.cells) for record in records if record.number >= layout.first_row)
    if (layout.header_row, separator, len(layout.names)) == (0, ",", 2) and all(
        map(DECIMAL_COMMA.fullmatch, lines)
    ):
        layout.notices.append("If the commas are decimal marks, set the decimal mark.")
    return separator, layout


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
