"""What is known about one batch, and the verdicts of several together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.shift.diagnosis.changes import size_word
from ellipsa.analysis.describing.comparison import ColumnComparison
from ellipsa.data.batch import Batch

type Verdict = Literal["shifted", "no shift found", "too few rows", "unreadable"]
WITHIN_USUAL = "Differs, but no more than usual."
_MOST_LINES = 3


@dataclass(frozen=True, eq=False)
class Shift:
    """What to say of a batch if its verdict is "shifted"."""

    clauses: tuple[str, ...]
    """Short statements, the clearest first."""
    kinds: tuple[str, ...]
    columns: tuple[str, ...]
    certain: bool = False
    """A column is missing or empty, which needs no test."""
    expanded: tuple[tuple[int, Ints, Ints], ...] = ()


@dataclass(frozen=True, eq=False)
class BatchFinding:
    name: str
    batch: Batch | None
    verdict: Verdict
    remark: str
    """What to say of it under any other verdict than "shifted"."""
    shift: Shift | None = None
    p_value: float | None = None
    adjusted_p_value: float | None = None
    size: float = 0.0
    """The largest change, in standard deviations, less what chance would give."""
    notices: tuple[str, ...] = ()
    row_scores: Floats = field(default_factory=lambda: np.empty(0))
    """For each batch row, the share of reference rows that are more ordinary. NaN if untested."""
    unusual: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    expected_unusual: float = 0.0
    comparisons: tuple[ColumnComparison, ...] = ()
    evidence: tuple[str, ...] = ()
    usual_size: float = 0.0
    """The size that about 19 clean batches in 20 stay under."""
    column_sizes: Mapping[str, float] = field(default_factory=dict)
    """The size of each watched column's change, in the reference's order. Empty if untested."""
    basis: str = ""
    """What it was judged against, if that is stretches of the reference and not its independent rows."""

    @property
    def _told(self) -> Shift:
        return self.shift if self.shift and self.verdict == "shifted" else Shift((self.remark,), (), ())

    @property
    def summary(self) -> str:
        return "; ".join(self._told.clauses)

    @property
    def headline(self) -> str:
        return self._told.clauses[0].removesuffix(".")

    @property
    def lines(self) -> tuple[str, ...]:
        """At most three, to stand under the headline."""
        basis = (self.basis,) if self.basis else ()
        return (*self._told.clauses[1 : 1 + _MOST_LINES - len(basis)], *basis)

    @property
    def within_usual(self) -> bool:
        """It differs from the reference as a whole, but no more than the reference's own stretches do."""
        return self.verdict == "no shift found" and self.remark == WITHIN_USUAL

    @property
    def kinds(self) -> tuple[str, ...]:
        return self._told.kinds

    @property
    def columns(self) -> tuple[str, ...]:
        """The most responsible first."""
        return self._told.columns

    @property
    def expanded(self) -> tuple[tuple[int, Ints, Ints], ...]:
        """The class, the reference's table rows and the batch rows of each ellipsoid that had to grow."""
        return self._told.expanded

    @property
    def size_word(self) -> str:
        return size_word(self.size) if self.verdict == "shifted" else "none"


def unreadable(name: str, message: str) -> BatchFinding:
    return BatchFinding(name, None, "unreadable", message)


def adjust(findings: Sequence[BatchFinding], alpha: float) -> tuple[BatchFinding, ...]:
    """Decide the tested batches' verdicts together, by Benjamini and Hochberg's rule."""
    tested = [place for place, finding in enumerate(findings) if finding.p_value is not None]
    raw = np.array([findings[place].p_value for place in tested], dtype=float)
    falling = np.argsort(-raw, kind="stable")
    adjusted = np.minimum.accumulate(raw[falling] * (len(raw) / np.arange(len(raw), 0, -1)))
    decided = list(findings)
    for order, p_value in zip(falling.tolist(), adjusted.tolist(), strict=True):
        finding = findings[tested[order]]
        shifted = finding.shift is not None and (finding.shift.certain or p_value <= alpha)
        verdict: Verdict = "shifted" if shifted else "no shift found"
        decided[tested[order]] = replace(finding, verdict=verdict, adjusted_p_value=p_value)
    return tuple(decided)
