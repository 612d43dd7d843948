"""Findings as plain data, which the window, the report and the terminal each show in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.analysis.describing.comparison import ColumnComparison
from ellipsa.analysis.describing.planes import GroupPlane
from ellipsa.project.view import View
from ellipsa.wording.severity import Severity


@dataclass(frozen=True)
class Verdict:
    """A line of the summary."""

    topic: str
    text: str
    severity: Severity = "plain"
    advice: str = ""
    weight: float = 0.0
    """Ranks verdicts of one severity: 0 to 1, roughly the share of rows or of accuracy at stake."""
    brief: str = ""
    """What the window says in place of the text, where cards close by tell the rest."""
    uses_all_columns: bool = False
    """Whether a column that gives the label away would make it mislead."""

    def rank(self) -> tuple[int, float]:
        return get_args(Severity.__value__).index(self.severity), -self.weight


@dataclass(frozen=True)
class IgnoreColumn:
    column: str


@dataclass(frozen=True, eq=False)
class Relabel:
    rows: Ints
    classes: Ints
    """Each row's new class."""


@dataclass(frozen=True)
class Action:
    """A button on a card. `State.act` carries it out."""

    text: str
    change: IgnoreColumn | Relabel


@dataclass(frozen=True, eq=False)
class Card:
    """One finding."""

    title: str
    lines: tuple[str, ...] = ()
    severity: Severity = "plain"
    details: tuple[str, ...] = ()
    """Shown once the card is chosen, and in the report."""
    comparisons: tuple[ColumnComparison, ...] = ()
    rows: Ints | None = None
    """The reference's rows that choosing it selects, in the order to list them."""
    plane: GroupPlane | None = None
    """Where the map turns to show them."""
    ringed: bool = False
    """Whether the map rings and numbers them."""
    batch: int | None = None
    """The batch that it speaks of."""
    colour_by: str = ""
    """What the map is coloured by while it is chosen, such as "errors"."""
    actions: tuple[Action, ...] = ()
    weight: float = 0.0
    """Where there is room for only some of a kind's pictures, the heaviest cards get them."""
    folded_under: str = ""
    """The heading under which the window folds a minor card. Such cards come last, and are in no export."""

    @property
    def sentence(self) -> str:
        return f"{self.title}: {' '.join(self.lines)}" if self.lines else self.title


@dataclass(frozen=True)
class Grid:
    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    numeric: tuple[int, ...] = ()
    """The columns to align right."""
    total: int = 0
    """How many rows there are, if only the first are given."""


@dataclass(frozen=True, eq=False)
class Illustration:
    subject: View | object
    """A view of the map, or data that `plots.charts.chart_of` draws."""
    description: str


type Block = str | Grid | Illustration
"""A part of a section of the report. Text is a paragraph."""
