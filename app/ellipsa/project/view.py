"""What the map is asked to show. It loads no numeric library, so the window can start without one."""

from dataclasses import dataclass, field
from typing import Literal

from ellipsa.data.ranges import Natural

type Frame = tuple[float, float, float, float]
"""x0, x1, y0, y1"""


@dataclass(frozen=True)
class CardId:
    """A finding, by the name of its kind and its place among that kind's cards."""

    kind: str
    index: Natural


@dataclass(frozen=True)
class Plane:
    kind: Literal["best", "principal", "neighbours", "columns", "card", "region"] = "best"
    columns: tuple[str, ...] = ()
    """Across and up, for "columns"."""
    card: CardId | None = None
    """The finding that should stand out, for "card"."""
    region: Natural | None = None
    """The partition or segment that should stand apart, for "region"."""


@dataclass(frozen=True)
class ColourBy:
    kind: Literal["class", "errors", "trust", "unusualness", "column"] = "class"
    column: str = ""

    @staticmethod
    def named(name: str) -> ColourBy:
        """A kind, or else a column. "column:trust" is a column that has a kind's name."""
        match name:
            case "class" | "errors" | "trust" | "unusualness":
                return ColourBy(name)
        return ColourBy("column", name.removeprefix("column:"))


@dataclass(frozen=True)
class View:
    mode: Literal["partitions", "membership"] = "partitions"
    plane: Plane = field(default_factory=Plane)
    hidden: tuple[str, ...] = ()
    """Names of the classes left off the map."""
    membership_of: str | None = None
    """The class whose membership is mapped. None maps them all."""
    area: Natural | None = None
    """One competence area of that class."""
    outlines_over_membership: bool = False
    batch: Natural | None = None
    """The batch laid over the map."""
    zoom: Frame | None = None
    colour: ColourBy = field(default_factory=ColourBy)
    all_outlines: bool = False
    """Otherwise only the few that hold most rows are drawn."""
