"""The one selection of rows that the map, the tables and the side panel share."""

from dataclasses import dataclass

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.analysis.result import KINDS, Analysis
from ellipsa.project.view import CardId


@dataclass(frozen=True, eq=False)
class Selection:
    rows: Ints
    """Rows of the batch on show if there is one, and otherwise of the reference."""
    name: str = ""
    """What the rows are, such as 'partition 3'."""
    region: int | None = None
    card: CardId | None = None


def region_selection(analysis: Analysis, index: int) -> Selection:
    return Selection(analysis.regions[index].rows, f"{analysis.region_noun} {index + 1}", region=index)


def card_selection(analysis: Analysis, name: CardId) -> Selection | None:
    card = analysis.card(name)
    if card is None or card.rows is None:
        return None
    return Selection(card.rows, card_name(name) if card.ringed else card.title, card=name)


def card_name(name: CardId) -> str:
    """Such as 'small disjunct 2'."""
    kind = KINDS[name.kind]
    return f"{kind.noun or kind.heading.lower()} {name.index + 1}"
