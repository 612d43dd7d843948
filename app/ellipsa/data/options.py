"""What the user can override about the reading of a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from .ranges import Natural

type Role = Literal["number", "category", "label", "ignored"]
ROLES: tuple[Role, ...] = get_args(Role.__value__)

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"}
DECIMALS = {".": "point", ",": "comma"}
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is guessed from the file."""

    separator: str | None = None
    """One character, or its name in `SEPARATORS`. A space stands for any run of spaces."""
    decimal: str | None = None
    encoding: str | None = None
    header_row: Natural | None = None
    """The number that a spreadsheet shows for the row of names, or 0 if there is none."""
    label: str | None = None
    """The column of classes, or "" to analyse the rows without one."""
    roles: Mapping[str, Role] = field(default_factory=dict)


GUESS_ALL = ReadOptions()
