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
    """What `ShiftDetector.test` finds in a batch of m rows.

    Attributes
    ----------
    shifted : bool
    p_value : float
        The chance of a difference this clear if batch and reference came from one source, or one series.
    differs : bool
        The batch is no random sample of the reference's source. In a series that alone is no shift.
    resampled : bool
        All of its rows are rows of the reference. Then only a plainly biased choice of them is a shift.
    stretches : float or None
        If the batch was judged as a stretch of a series, how many as long as it the reference holds.
    size : float
        The largest change as Cohen's d, less what chance would give.
    usual_size : float
        The size that about 19 clean batches in 20 stay under.
    column_sizes : ndarray of shape (d,)
        The size of each column's change.
    changes : tuple of Change
        What differs, the clearest first. Empty unless shifted.
    columns, ranking : list of int
        The responsible columns (none unless shifted), and all columns. The most responsible come first.
    row_scores : ndarray of shape (m,)
        From 0 to 1: the share of held-out reference rows that are more ordinary than each row.
    unusual, expected_unusual : ndarray, float
        The rows that score above about 98% of the held-out rows, and how many a clean batch would have.
    accuracy, reference_accuracy : float or None
        Of the detector's own classifier, if both sides have labels.

    References
    ----------
    Cohen, "Statistical Power Analysis for the Behavioral Sciences", 1988.

    Examples
    --------
    >>> import numpy as np
    >>> from ellipsa.algorithms import ShiftDetector
    >>> X = np.random.default_rng(0).normal(size=(600, 4))
    >>> result = ShiftDetector().fit(X[:500]).test(X[500:] + [0, 2, 0, 0])
    >>> result.size_word, result.kinds[0], result.ranking[0]
    ('large', 'columns', 1)
    """

    shifted: bool
    p_value: float
    differs: bool
    resampled: bool
    stretches: float | None
    size: float
    usual_size: float
    column_sizes: Floats = field(repr=False)
    changes: tuple[Change, ...]
    columns: list[int]
    ranking: list[int] = field(repr=False)
    row_scores: Floats = field(repr=False)
    unusual: Ints = field(repr=False)
    expected_unusual: float
    accuracy: float | None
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
