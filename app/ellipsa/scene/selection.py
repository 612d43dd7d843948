"""The one selection of rows that the map, the tables and the side panel share."""

from dataclasses import dataclass

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.analysis.result import Analysis


@dataclass(frozen=True, eq=False)
class Selection:
    rows: Ints
    """Rows of the batch on show if there is one, and otherwise of the reference."""
    name: str = ""
    """What the rows are, such as 'partition 3'."""
    region: int | None = None
    disjunct: int | None = None


def region_selection(analysis: Analysis, index: int) -> Selection:
    return Selection(analysis.regions[index].rows, f"{analysis.region_noun} {index + 1}", region=index)


def disjunct_selection(analysis: Analysis, index: int) -> Selection:
    return Selection(analysis.found[index].rows, f"small disjunct {index + 1}", disjunct=index)
