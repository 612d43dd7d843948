"""What a test of one batch finds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.shift.diagnosis.changes import Change, name_kinds, size_word
from ellipsa.algorithms.shift.diagnosis.ellipsoids import EllipsoidEvidence
from ellipsa.algorithms.shift.testing.probes import Kind


@dataclass(frozen=True, eq=False)
class ShiftResult:
    shifted: bool
    p_value: float
    """The chance of a difference this clear if batch and reference came from one source."""
    size: float
    """The largest change, in standard deviations, less what chance would give."""
    changes: tuple[Change, ...]
    """What differs, the clearest first. Empty unless shifted."""
    columns: list[int]
    """The responsible columns, the most responsible first. Empty unless shifted."""
    ranking: list[int] = field(repr=False)
    """All columns in the same order, shifted or not."""
    row_scores: Floats = field(repr=False)
    """(n,) from 0 to 1: the share of held-out reference rows that are more ordinary than each row."""
    unusual: Ints = field(repr=False)
    """The rows that score above about 98% of the held-out rows."""
    expected_unusual: float
    accuracy: float | None
    """Of the detector's own classifier, if both sides have labels."""
    reference_accuracy: float | None
    _examine_ellipsoids: Callable[[], tuple[EllipsoidEvidence, ...]] = field(repr=False)

    @property
    def size_word(self) -> str:
        return size_word(self.size) if self.shifted else "none"

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return name_kinds(self.changes)

    @cached_property
    def ellipsoids(self) -> tuple[EllipsoidEvidence, ...]:
        """The paper's evidence for the ellipsoids that the batch strains most. Computed on first use."""
        return self._examine_ellipsoids()
