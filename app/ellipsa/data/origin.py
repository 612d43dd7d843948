"""Where a table's rows stand in their files, so that they can be read again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ellipsa.algorithms.common.arrays import Ints


@dataclass(frozen=True, eq=False)
class Origin:
    path: Path
    encoding: str | None
    separator: str
    header_row: int
    first_row: int
    """The spreadsheet's number for the first row of data."""
    first_line: int
    """How many lines come before it."""
    header: list[str]
    """The tidied name over each cell of a row: some may be blank or alike."""
    places: Mapping[str, int]
    """Which cell of a row each of the file's columns is, by its distinct name."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The reference's names for those columns, once a batch has been matched with it."""


@dataclass(frozen=True, eq=False)
class Appended:
    """The rows of a further file in a joined table, where they are numbered on from `first_number`."""

    origin: Origin
    first_number: int
    file_rows: Ints
    """Their numbers in their own file."""
