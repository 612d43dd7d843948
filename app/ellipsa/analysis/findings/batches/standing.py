"""A batch's verdict and the model's performance on it together: its rank, and its card."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from ellipsa.analysis.cards import Card
from ellipsa.wording.severity import Severity

from .finding import BatchFinding
from .performance import Harm, Performance

_MOST_LINES = 3
_STANDS_IN = "The batch has no outputs of your model, so the built-in one stands in."
_BY_STRETCHES = (
    "The reference's figure is from whole stretches held out. Single rows would flatter the model."
)


@dataclass(frozen=True, eq=False)
class Standing:
    place: int
    """Among the batches as they were given."""
    finding: BatchFinding
    performance: Performance | None
    harm: Harm | None
    """None if chance could explain any loss."""

    @property
    def shifted(self) -> bool:
        return self.finding.verdict == "shifted"

    @property
    def severity(self) -> Severity:
        if self.shifted or self.harm:
            return "alert" if self.shifted else "warning"
        return "good" if self.finding.verdict == "no shift found" else "plain"

    @property
    def urgency(self) -> tuple[float, bool, float, bool]:
        """Harm, then size. Batches with nothing to tell are equal, and so keep their order."""
        return (
            self.harm.points if self.harm else 0.0,
            self.shifted,
            self.finding.size * self.shifted,
            self.severity == "plain",
        )

    @property
    def outcome(self) -> str:
        if self.shifted:
            return self.harm.cost if self.harm else f"a {self.finding.size_word} change"
        if self.harm:
            return f"no shift found, but {self.harm.cost}"
        return "differs, but no more than usual" if self.finding.within_usual else self.finding.verdict

    @property
    def title(self) -> str:
        return f"{'SHIFTED ' if self.shifted else ''}{self.finding.name}: {self.outcome}"

    @property
    def lines(self) -> tuple[str, ...]:
        """At most three: what has changed, what it does to the model, and what it was judged against."""
        return (*self._clauses[: _MOST_LINES - len(self._last_lines)], *self._last_lines)

    @property
    def asides(self) -> tuple[str, ...]:
        """What the lines have no room for."""
        did = self.performance
        caveats = [_STANDS_IN] * did.stands_in + [_BY_STRETCHES] * did.by_stretches if did else []
        notices = (f"Note: {notice}" for notice in self.finding.notices)
        return (*self._clauses[_MOST_LINES - len(self._last_lines) :], *caveats, *notices)

    @property
    def _clauses(self) -> list[str]:
        finding = self.finding
        if finding.shift and self.shifted:
            return [f"{clause.removesuffix('.')}." for clause in finding.shift.clauses]
        return [finding.remark] if self.severity == "plain" else []

    @property
    def _last_lines(self) -> list[str]:
        sentences = (self.performance.sentence if self.performance else "", self.finding.basis)
        return [f"{sentence.removesuffix('.')}." for sentence in sentences if sentence]

    def card(self, weight: float) -> Card:
        finding = self.finding
        told = dict.fromkeys((*self.asides, *finding.evidence))
        details = tuple(text for text in told if text not in self.lines)
        batch = self.place if finding.batch else None
        return Card(
            self.title, self.lines, self.severity, details, finding.comparisons, batch=batch, weight=weight
        )


def standings(
    findings: Sequence[BatchFinding], performances: Sequence[Performance | None], alpha: float
) -> tuple[Standing, ...]:
    """With no shift to account for it, a loss must be measured, and stand out among all the batches."""
    after_shift, unexplained = (-NormalDist().inv_cdf(alpha / tries) for tries in (2, 2 * len(findings) + 2))
    found = []
    for place, (finding, performance) in enumerate(zip(findings, performances, strict=True)):
        harm = None
        if performance and finding.verdict == "shifted":
            harm = performance.harm(after_shift)
        elif performance and performance.measured:
            harm = performance.harm(unexplained)
        found.append(Standing(place, finding, performance, harm))
    return tuple(found)
