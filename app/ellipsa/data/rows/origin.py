"""Where a table's rows stand in their files, so that they can be read again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress


class TypedFile(Protocol):
    """A file that was read, and gives its cells again as they were typed."""

    def header(self) -> list[str] | None:
        """The name over each cell of a row, or None if the file has no header."""

    def rows(self, numbers: Ints, progress: Progress) -> Iterator[list[str]]:
        """The cells of the rows with these ascending numbers. A short row may lack its last cells."""


@dataclass(frozen=True, eq=False)
class Origin:
    path: Path
    file: TypedFile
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
