"""The user's corrections to the reference's rows. They live in the project, and the file is never touched."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

type RowSpans = Annotated[str, Meta(pattern=r"^(\d{1,12}(-\d{1,12})?(,(?=\d)|$))*+$")]
"""Rows by the numbers that a spreadsheet shows, such as "2-5,9"."""


@dataclass(frozen=True)
class Edit:
    name: str
    """What the window says of it, such as "41 rows excluded"."""
    sha256: tuple[str, ...]
    """Of the reference's files when it was made. In other bytes the same numbers may be other rows."""
    removed: RowSpans = ""
    column: str = ""
    values: Mapping[str, RowSpans] = field(default_factory=dict)
    """The rows that take each new value in `column`."""
