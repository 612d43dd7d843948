"""A rule for each partition. It is a step of its own, so that the first picture does not wait for it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.analysis.cards import Block, Grid
from ellipsa.analysis.contract import Findings, Kind
from ellipsa.analysis.describing.rules import NO_RULE, NO_RULE_JSON, Rule, find_rule
from ellipsa.analysis.steps import Inputs

from . import PARTITIONS, Partitions
from .regions import region_noun

_REPORTED = 30
_ROW_PASSES = 6_000_000
_FEWEST_DESCRIBED, _MOST_DESCRIBED = 12, 300
"""Each rule is counted on all rows, so a longer table has fewer of its partitions described."""
_CELLS = 400_000
_NOT_SOUGHT = "Not among the largest, so no rule was sought"


@dataclass(frozen=True, eq=False)
class PartitionRules(Findings):
    partitions: Partitions
    rules: Mapping[int, Rule]
    """The best rule of each of the largest partitions, by its place in the list. It may not fit."""

    def name(self, index: int) -> str:
        """Short enough for the map. Empty if no rule fits."""
        return self.rules[index].name if index in self.rules else ""

    def text(self, index: int) -> str:
        rule = self.rules.get(index)
        return _NOT_SOUGHT if rule is None else str(rule) if rule.fits else NO_RULE

    def lines(self, index: int) -> tuple[str, ...]:
        rule = self.fitting(index)
        return (*rule.lines, rule.coverage) if rule else (self.text(index),)

    def fitting(self, index: int) -> Rule | None:
        return rule if (rule := self.rules.get(index)) and rule.fits else None

    def blocks(self) -> list[Block]:
        dataset, regions = self.partitions.dataset, self.partitions.regions
        rows = []
        for index, region in enumerate(regions[:_REPORTED]):
            rule = self.fitting(index)
            sizes = f"{len(region.rows):,}", f"{region.impurities:,}"
            counts = (
                (wording.percent(rule.covered / rule.size), f"{rule.others_caught:,}") if rule else ("", "")
            )
            rows.append((str(index + 1), dataset.classes[region.class_id], *sizes, self.text(index), *counts))
        noun = region_noun(dataset).capitalize()
        headings = (noun, "Class", "Rows", "Impurities", "Rule", "Covers", "Others caught")
        return [Grid(headings, rows, (2, 3, 5, 6), len(regions))]

    def to_json(self) -> dict[str, Any]:
        entries = self.partitions.to_json()["partitions"]
        return {"partitions": [entry | self._json(index) for index, entry in enumerate(entries)]}

    def _json(self, index: int) -> dict[str, Any]:
        rule = self.rules.get(index)
        return {**(rule.json_if_fits() if rule else NO_RULE_JSON), "rule_sought": rule is not None}


def _describe(inputs: Inputs, progress: Progress) -> PartitionRules:
    partitions, dataset = inputs[PARTITIONS], inputs.dataset
    count = int(np.clip(_ROW_PASSES // len(dataset.y), _FEWEST_DESCRIBED, _MOST_DESCRIBED))
    largest = np.argsort([-len(region.rows) for region in partitions.regions], kind="stable")[:count]
    rules = {}
    for done, index in enumerate(largest.tolist()):
        step = part(progress, done / len(largest), 1)
        rules[index] = find_rule(dataset.features, partitions.regions[index].rows, (), step, _CELLS)
    return PartitionRules(partitions, rules)


PARTITION_RULES = Kind(
    name="partition_rules",
    title="Describing partitions",
    heading=PARTITIONS.heading,
    about=f"{PARTITIONS.about} A rule is given if it holds for most of a partition, and the partition is "
    "at least half of what it catches.",
    question=PARTITIONS.question,
    compute=_describe,
    needs=(PARTITIONS,),
    keys={"partitions": None},
)
