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

_REPORTED = 15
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
        noun = region_noun(dataset)
        rows = [
            (
                str(index + 1),
                *[dataset.classes[region.class_id]] * bool(dataset.label),
                f"{len(region.rows):,}",
                *[f"{region.impurities:,}"] * bool(dataset.label),
                str(rule),
                wording.percent(rule.covered / rule.size),
                f"{rule.others_caught:,}",
            )
            for index, region in enumerate(regions)
            if (rule := self.fitting(index))
        ]
        lead = f"There {'is' if len(regions) == 1 else 'are'} {wording.count(len(regions), noun)}."
        sought = "" if len(self.rules) == len(regions) else f" the largest {len(self.rules):,}"
        if not rows:
            return [f"{lead} No short rule fits{' any of' * bool(sought)}{sought}."]
        if len(rows) < len(regions):
            lead += f" A short rule fits {len(rows):,} of{sought or ' them'}."
        sizes: tuple[str, ...] = ("Rows",)
        if dataset.label:
            sizes = ("Range" if dataset.ranges else "Class", "Rows", "Impurities")
        headings = (noun.capitalize(), *sizes, "Rule", "Covers", "Others caught")
        numeric = (2, 3, 5, 6) if dataset.label else (1, 3, 4)
        return [lead, Grid(headings, rows[:_REPORTED], numeric, len(rows))]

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
