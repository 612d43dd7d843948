"""What a kind of finding must give. docs/architecture.md shows how to add one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress
from ellipsa.data.batch import Batch
from ellipsa.data.table import Column

from .cards import Block, Card, Verdict
from .steps import Step

type Question = Literal[
    "What is in the table?", "Where will a model go wrong?", "Have later batches changed?"
]

_DECIMALS = 3


class Findings:
    """All that one kind has found. Each method is quick, except `row_columns`, and none has to be given."""

    def verdicts(self) -> Sequence[Verdict]:
        return ()

    def cards(self) -> Sequence[Card]:
        return ()

    def blocks(self) -> Sequence[Block]:
        """What its section of the report has before the cards."""
        return ()

    def notices(self) -> Sequence[str]:
        return ()

    def to_json(self) -> dict[str, Any]:
        return {}

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterable[Column]:
        """For the batch's rows, or else the reference's. Asked only where the kind declares a column."""
        return ()


@dataclass(frozen=True)
class RowColumn:
    name: str
    meaning: str
    of: Literal["reference", "batch", "both"] = "both"
    leading: bool = False
    """The Rows tab puts it beside the label."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Kind[R: Findings](Step[R]):
    name: str
    """How a saved view names it."""
    heading: str
    question: Question = "Where will a model go wrong?"
    noun: str = ""
    """What one of its numbered cards is called."""
    about: str = ""
    keys: Mapping[str, Any] = field(default_factory=dict)
    """Its top-level JSON keys, each with its value where there is no result. None leaves the key out."""
    columns: tuple[RowColumn, ...] = ()
    """Of two kinds' columns with one name, the later kind's is kept."""
    panel: Literal["always", "with cards", "never"] = "never"
    """When it has a section in the window's list of findings."""
    section: str = ""
    """A heading of that list that it shares with other kinds, such as "Problems", in place of its own."""
    on_request: bool = False


def number_column(name: str, values: Floats) -> Column:
    return Column(name, "number", np.round(values, _DECIMALS))


def numbered(groups: Iterable[Ints], n_rows: int) -> Floats:
    """For each row the number of its group, from 1, or NaN."""
    numbers = np.full(n_rows, np.nan)
    for number, rows in enumerate(groups, start=1):
        numbers[rows] = number
    return numbers
