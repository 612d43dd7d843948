"""How a model does on one batch, beside how it does on the reference."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ellipsa import wording
from ellipsa.algorithms.performance.uncertainty import Estimate

_NEARLY_ALL = 0.99
_TOO_UNFAMILIAR = 0.5


@dataclass(frozen=True)
class Measure:
    value: float
    reference: float
    chance: float
    """The standard deviation of their difference, were the batch one more stretch of the reference."""


@dataclass(frozen=True)
class Harm:
    points: float
    cost: str
    """Such as "costs 6 points"."""
    clause: str
    """Such as "your model's accuracy falls from 88% to 82%"."""


@dataclass(frozen=True, eq=False)
class Performance:
    """The figures are accuracies or, for a numeric target, mean absolute errors."""

    yours: bool
    model: str
    """Whose it is, as a phrase."""
    numeric: bool
    reference: float
    estimate: Estimate
    measured: Measure | None = None
    """None if the batch has too few labels."""
    recalls: Mapping[str, Measure] = field(default_factory=dict)
    rare_class: str | None = None
    """Of the rare classes in `recalls`, the one that has lost most clearly."""
    stands_in: bool = False
    """The batch lacks the outputs of the user's model, so these figures are the built-in one's."""
    by_stretches: bool = False
    """The built-in model was judged on whole stretches of the reference, as single rows flatter it."""
    unfamiliar: float = 0.0
    """The share of rows unlike any of the reference's, beyond the usual few. Nothing vouches for those."""

    def allowing_for(self, unusual: int, expected: float, n_rows: int) -> Performance:
        """With a range of accuracy that holds whether the unfamiliar rows are all right or all wrong."""
        share = max(0.0, unusual - expected - 3 * math.sqrt(expected)) / n_rows
        low, high = self.estimate.low * (1 - share), self.estimate.high * (1 - share) + share
        estimate = self.estimate if self.numeric else replace(self.estimate, low=low, high=high)
        return replace(self, estimate=estimate, unfamiliar=share)

    @property
    def _unknown(self) -> str:
        """Why no estimate should be quoted, if that is so."""
        if self.measured or self.unfamiliar <= _TOO_UNFAMILIAR:
            return ""
        figure = "error" if self.numeric else "accuracy"
        return f"{self.model}'s {figure} cannot be estimated, as most rows are unlike the reference's"

    @property
    def best_known(self) -> Measure:
        return self.measured or Measure(self.estimate.value, self.reference, self.estimate.chance)

    @property
    def drop(self) -> float:
        """Points of accuracy lost, or the per cent by which the mean error has grown."""
        return (
            100
            * self._loss(self.best_known)
            / ((self.reference or self.best_known.value or 1) if self.numeric else 1)
        )

    def harm(self, deviations: float) -> Harm | None:
        """The loss, if it is that many deviations beyond chance. Failing that, a rare class's."""
        if (
            self._loss(self.best_known) > deviations * self.best_known.chance
            and (points := round(self.drop)) >= 1
        ):
            if self._unknown:
                return Harm(self.drop, "cost unknown", self._unknown)
            about = "" if self.measured else "about "
            change = f"from {self.figure(self.reference)} to {about}{self.figure(self.best_known.value)}"
            change += "" if self.measured else self._proviso
            if self.numeric:
                return Harm(
                    self.drop, f"error up {about}{points:,}%", f"{self.model}'s mean error rises {change}"
                )
            cost = f"costs {about}{wording.count(points, 'point')}"
            return Harm(self.drop, cost, f"{self.model}'s accuracy falls {change}")
        if self.rare_class is None:
            return None
        recall = self.recalls[self.rare_class]
        if (
            self._loss(recall) <= deviations * recall.chance
            or (points := round(100 * self._loss(recall))) < 1
        ):
            return None
        change = f"from {wording.percent(recall.reference)} to {wording.percent(recall.value)}"
        return Harm(
            points / len(self.recalls),  # As it counts in balanced accuracy.
            f"costs {wording.count(points, 'point')} of recall",
            f"{self.model}'s recall of {wording.excerpt(self.rare_class)} falls {change}",
        )

    @property
    def sentence(self) -> str:
        if self._unknown:
            return f"{self._unknown[0].upper()}{self._unknown[1:]}."
        value, beside, rest = (
            self.figure(self.best_known.value),
            f"reference {self.figure(self.reference)}",
            "",
        )
        if not self.measured:
            value = f"about {value}"
            beside = f"{self.figure(self.estimate.low)} to {self.figure(self.estimate.high)}; {beside}"
            rest = self._proviso
        elif self.rare_class is not None:
            recall = self.recalls[self.rare_class]
            found = f"{wording.percent(recall.value)} of {wording.excerpt(self.rare_class)}"
            rest = f", and finds {found} (reference {wording.percent(recall.reference)})"
        how = f"off by {value} on average" if self.numeric else f"{value} right"
        return f"{self.model.capitalize()} is {how} ({beside}){rest}."

    @property
    def _proviso(self) -> str:
        return f", if {'targets' if self.numeric else 'labels'} arise as before"

    def figure(self, value: float) -> str:
        if self.numeric:
            return wording.number(value)
        return f"{min(value, 0.999):.1%}" if _NEARLY_ALL < value < 1 else f"{value:.0%}"

    def _loss(self, measure: Measure) -> float:
        return measure.value - measure.reference if self.numeric else measure.reference - measure.value


def performance_json(performance: Performance | None) -> dict[str, Any]:
    """A numeric target's figures have keys of their own, so that `accuracy` is always a share."""
    keys = ("accuracy", "reference_accuracy", "estimated_accuracy", "estimated_range")
    written: dict[str, Any] = dict.fromkeys(("model", "drop", *keys, "recall", "reference_recall"))
    if performance is None:
        return written
    estimate, measured = performance.estimate, performance.measured
    figures = (
        measured and measured.value,
        performance.reference,
        estimate.value,
        [estimate.low, estimate.high],
    )
    if performance.numeric:
        keys = ("mean_error", "reference_mean_error", "estimated_error", "estimated_error_range")
    if performance.recalls:
        written["recall"] = {name: recall.value for name, recall in performance.recalls.items()}
        written["reference_recall"] = {name: recall.reference for name, recall in performance.recalls.items()}
    model = "yours" if performance.yours else "built-in"
    return written | {"model": model, "drop": performance.drop, **dict(zip(keys, figures, strict=True))}
