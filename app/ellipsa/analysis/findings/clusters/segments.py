"""A class's clusters as its user meets them: each with its rows and a rule in the file's own terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.rules.describe import describe_group
from ellipsa.analysis.describing.rules import NO_RULE, Rule, rule_from
from ellipsa.data.dataset import Dataset

_SEARCHED_CELLS = 60_000


@dataclass(frozen=True, eq=False)
class Segment:
    number: int
    """From 1, through all classes."""
    class_id: int
    rows: Ints
    share: float
    """Of its class's rows."""
    rule: Rule
    """Tells it from the rest of its class, and counts only that class's rows."""
    caught_in_table: int
    """How many rows of any class meet the rule."""

    @property
    def whole(self) -> bool:
        return self.share == 1

    @property
    def name(self) -> str:
        """Short enough for the map. Empty if no rule fits."""
        return self.rule.name

    @property
    def description(self) -> str:
        if self.whole:
            return "Not split"
        return (
            str(self.rule) if self.rule.fits else f"Roughly {self.rule}" if self.rule.conditions else NO_RULE
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "size": len(self.rows),
            **self.rule.to_json(),
            "others_caught": self.caught_in_table - self.rule.covered,
            "others_caught_in_class": self.rule.others_caught,
        }


def describe_segments(
    dataset: Dataset, class_id: int, rows: Ints, areas: Sequence[Ints], first_number: int, progress: Progress
) -> tuple[Segment, ...]:
    """The class has the table's `rows`, and each of its `areas` holds places among those."""
    columns = [column.values[rows] for column in dataset.features] if len(areas) > 1 else []
    segments = []
    for place, area in enumerate(areas):
        progress(place / len(areas))
        conditions = describe_group(columns, area, cells=_SEARCHED_CELLS) if columns else []
        rule = rule_from(conditions, dataset.features, rows[area])
        in_class = Rule(
            rule.conditions, rule.caught[dataset.y[rule.caught] == class_id], rule.covered, rule.size
        )
        number, share = first_number + place, len(area) / len(rows)
        segments.append(Segment(number, class_id, rows[area], share, in_class, len(rule.caught)))
    return tuple(segments)


def segments_sentence(segments: tuple[Segment, ...], subject: str) -> str:
    """On one class that has several, largest first. `subject` names its rows."""
    opening = f"{subject} fall into {len(segments)} segments"
    if not (named := [segment for segment in segments if segment.rule.fits]):
        return f"{opening}, which no short rule describes."
    # A rule is most telling for a segment that it fits exactly.
    best = max(named, key=lambda s: np.round(s.rule.covered**2 / (s.rule.size * len(s.rule.caught)), 1))
    which = "The largest" if best is segments[0] else f"Segment {best.number}"
    exact = best.rule.covered == best.rule.size == len(best.rule.caught)
    return (
        f"{opening}. {which} ({wording.percent(best.share)} of them) is {'' if exact else 'mostly '}"
        f"those where {best.rule}."
    )
