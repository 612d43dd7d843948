"""Where the table sits in a file: its names and its first row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ellipsa.data import limits
from ellipsa.data.cells.text import is_number
from ellipsa.data.errors import InputError
from ellipsa.wording import count, excerpt, row_list

from .header import HeaderFinder
from .records import Record, is_comment, usual_width


@dataclass(frozen=True)
class Layout:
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
    header_may_recur: bool = True
    """Not where the names are stored apart. There a row of 0 and 1 under the names 0 and 1 is data."""


def find_layout(
    name: str,
    records: Sequence[Record],
    header_row: int | None,
    respaced: Callable[[Record, int], Record] = lambda header, _: header,
) -> Layout:
    """From a file's first records. `respaced` may split a guessed header anew, given the rows' width."""
    if not records:
        raise InputError(f"{name} is empty. Open a file with a row of names and rows of data.")
    below = [record for record in records if record.number >= (header_row or 0)]
    if header_row and (header_row < 0 or not below or below[0].number != header_row):
        raise InputError(f"Row {header_row} of {name} holds no names. Set another header row, or 0.")
    width = usual_width(below)
    if width > limits.MAX_COLUMNS:
        raise limits.exceeded(name, limits.MAX_COLUMNS, "columns")
    finder = HeaderFinder(below, width)
    if header_row is not None:
        header = below[0] if header_row else None
    elif header := finder.find() if len(below) > 1 or any(map(is_number, below[0].cells)) else below[0]:
        header = respaced(header, finder.used)
        if len(header.cells) < finder.used and not finder.lacks_index_name(header):
            raise mismatch(name, header, finder.used)
    data = _data_records(records, header, finder)
    if not data:
        raise InputError(f"{name} has a header but no rows of data. Open a file with rows under the names.")
    names, notices = _names(header, finder, guessed=header_row is None)
    names += [""] * (width - len(names))
    skipped = [r for r in records if r.number < data[0].number and (not header or r.number != header.number)]
    if skipped:
        notices.append(
            f"Skipped above the data: {row_list([record.number for record in skipped])}, starting "
            f"{excerpt(' '.join(filter(None, skipped[0].cells)))}. Set the header row if that is wrong."
        )
    rows = [record.cells + [""] * (len(names) - width) for record in data if len(record.cells) == width]
    return Layout(header.number if header else 0, names, data[0].number, data[0].line, rows, notices)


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


def mismatch(name: str, header: Record, width: int) -> InputError:
    return InputError(
        f"Row {header.number} of {name} has {count(header.used, 'name')}, but the rows have {width} cells. "
        "If numbers or texts hold the separator, save the file with quotes or another separator. "
        f"Otherwise set the header row to {header.number} to read it as it is, or to 0 for no header."
    )
