"""Lines of text to records of cells, and the choice of the separator."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ellipsa.data.cells.text import is_number, tidy
from ellipsa.data.errors import InputError
from ellipsa.data.formats.grid.records import Record, is_comment, is_whole_head, usual_width
from ellipsa.data.options import SEPARATORS, ReadOptions
from ellipsa.wording import quoted

SEPARATORS_BY_PREFERENCE = "\t;|, "
JUDGED_CELLS = 600
DECIMAL_COMMA = re.compile(r"-?[0-9]+(?:,[0-9]+)?")

_PUNCTUATED = re.compile(r'[,;](?! )|[|\t"]')
_SEPARATOR_NAMES = {name: mark for mark, name in SEPARATORS.items()} | {
    "\\t": "\t",
    "space": " ",
    "pipe": "|",
}


def split_lines(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    """The cells of each record, taking no more lines than that record needs."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def head_records(text: str, separator: str) -> list[Record]:
    """The first records that are not blank, with tidy cells."""
    records: list[Record] = []
    lines_read = n_cells = 0

    def lines() -> Iterator[str]:
        nonlocal lines_read
        for line in io.StringIO(text):
            lines_read += 1
            yield line

    line = 0
    with suppress(csv.Error):  # An unclosed quote, which is reported when the rows are read.
        for number, cells in enumerate(split_lines(lines(), separator), 1):
            if any(cells := [tidy(cell) for cell in cells]):
                records.append(Record(number, line, cells))
                n_cells += len(cells)
            line = lines_read
            if is_whole_head(len(records), n_cells):
                break
    return records


def chosen_separator(options: ReadOptions) -> str | None:
    separator = _SEPARATOR_NAMES.get((options.separator or "").lower(), options.separator)
    if separator and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise InputError(
            f"{quoted(separator)} cannot be the separator. Give one character, such as ; or tab."
        )
    return separator


def guess_separator(text: str, decimal: str | None) -> str:
    """A European spreadsheet of one column has no semicolon, and its decimal commas pass for separators."""
    separator = _best_fitting(text)
    if separator != "," or len(records := head_records(text, ";")) < 2:
        return separator
    first, *rest = (";".join(record.cells) for record in records)
    if not any("," in line for line in rest) or not all(map(DECIMAL_COMMA.fullmatch, rest)):
        return separator
    return ";" if decimal == "," or ("," not in first and decimal != ".") else separator


def _best_fitting(text: str) -> str:
    # Runs of tabs, which line columns up, count as spaces.
    present = [mark for mark in SEPARATORS_BY_PREFERENCE if mark in text or (mark == " " and "\t" in text)]
    if len(present) < 2 and present != [" "]:
        return next(iter(present), ",")
    fits = {separator: _fit(head_records(text, separator)) for separator in present}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > 0 else ","


def _fit(records: Sequence[Record]) -> float:
    """From 0 to 1: how evenly a separator splits the rows, into cells that hold no other separator."""
    if not records or (width := usual_width(records)) == 1:
        return 0.0
    records = [record for record in records if len(record.cells) == width or not is_comment(record.cells[0])]
    places = [place for place, record in enumerate(records) if len(record.cells) == width]
    evenness = len(places) / (places[-1] - places[0] + 1)
    lengths = [sum(map(len, record.cells)) for record in records]
    coverage = min(1.0, 2 * sum(lengths[place] for place in places) / sum(lengths))
    cells = list(
        islice((cell for place in places for cell in records[place].cells), max(JUDGED_CELLS, 3 * width))
    )
    clean = sum(not _PUNCTUATED.search(cell) or (cell[-1] != "," and is_number(cell)) for cell in cells)
    # Rows that split evenly under a header that does not are often cut at their decimal commas.
    header_missed = places[0] > 0 and any(map(is_number, records[places[0]].cells))
    return evenness * coverage * (1 + clean) / (1 + len(cells)) * (0.7 if header_missed else 1.0)
