"""The batches in order, as the arrays that the timeline draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Floats

from .performance import Performance
from .standing import Standing


@dataclass(frozen=True, eq=False)
class Timeline:
    batches: Sequence[Standing]

    @cached_property
    def sizes(self) -> Floats:
        """(batches,) NaN where untested."""
        return np.array([np.nan if one.severity == "plain" else one.finding.size for one in self.batches])

    @cached_property
    def usual_sizes(self) -> Floats:
        return np.array([np.nan if b.finding.p_value is None else b.finding.usual_size for b in self.batches])

    @cached_property
    def performance(self) -> Performance | None:
        """The first, for what they all share."""
        return next((one.performance for one in self.batches if one.performance), None)

    @cached_property
    def figures(self) -> Floats:
        """(4, batches) the reference's figure, the batch's, and the ends of an estimate's range."""
        figures = np.full((4, len(self.batches)), np.nan)
        for one in self.batches:
            if did := one.performance:
                ends = (np.nan, np.nan) if did.measured else (did.estimate.low, did.estimate.high)
                figures[:, one.place] = did.reference, did.best_known.value, *ends
        return figures

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns that a verdict blames, then the others, each by their largest change."""
        largest: dict[str, tuple[bool, float]] = {}
        for one in self.batches:
            blamed = set(one.finding.columns)
            for name, size in one.finding.column_sizes.items():
                largest[name] = max(largest.get(name, (False, 0.0)), (name in blamed, size))
        return tuple(sorted(largest, key=largest.__getitem__, reverse=True))

    @cached_property
    def heat(self) -> Floats:
        """(columns, batches) the size of each column's change. NaN where untested."""
        sizes = [[b.finding.column_sizes.get(name, np.nan) for b in self.batches] for name in self.columns]
        return np.array(sizes).reshape(len(self.columns), len(self.batches))
