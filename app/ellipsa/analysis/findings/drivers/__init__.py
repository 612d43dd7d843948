"""What drives the label: the columns in order of importance, and how the label differs along each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ellipsa import wording
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.analysis.cards import Block, Grid, Illustration, Verdict
from ellipsa.analysis.contract import Findings, Kind
from ellipsa.analysis.findings.model import BUILT_IN
from ellipsa.analysis.steps import Inputs, several_classes

from .effects import Effect, effect_of
from .ranking import Ranked, rank_columns

_EXPLAINED = 12
_LEAST_EXPLAINED = 0.02
_CHARTED = 3


@dataclass(frozen=True, eq=False)
class Driver:
    column: str
    twins: tuple[str, ...]
    importance: float
    sentence: str
    effect: Effect | None

    @property
    def name(self) -> str:
        return f"{self.column} (or {wording.listing(self.twins, 2)})" if self.twins else self.column


@dataclass(frozen=True, eq=False)
class Drivers(Findings):
    label: str
    drivers: tuple[Driver, ...]
    """All columns in use, the most important first."""

    @property
    def leading(self) -> Sequence[Driver]:
        return [driver for driver in self.drivers if driver.effect]

    def verdicts(self) -> list[Verdict]:
        if not self.leading:
            text = f"No column helps the built-in model to predict {self.label} by more than chance."
            return [Verdict("Drivers", text, weight=1)]
        first, *others = self.leading[:3]
        then = f", then {wording.listing([driver.column for driver in others])}" if others else ""
        return [
            Verdict(
                "Drivers",
                f"{first.name} counts most{then}: {first.sentence}",
                weight=1,
                uses_all_columns=True,
            )
        ]

    def blocks(self) -> list[Block]:
        rows = [(d.name, wording.percent(d.importance), d.sentence) for d in self.leading]
        effects = tuple(d.effect for d in self.leading if d.effect and d.effect.clear)[:_CHARTED]
        charts = [Illustration(Effects(effects), f"How {self.label} differs along the leading columns")]
        return (
            [*charts[: len(effects)], Grid(("Column", "Importance", "What it shows"), rows, (1,))]
            if rows
            else []
        )

    def to_json(self) -> dict[str, Any]:
        fields = ("column", "importance", "sentence", "twins")
        return {"drivers": [{name: getattr(driver, name) for name in fields} for driver in self.drivers]}


@dataclass(frozen=True, eq=False)
class Effects:
    """The data of a chart."""

    effects: tuple[Effect, ...]


def _find(inputs: Inputs, progress: Progress) -> Drivers:
    dataset, label = inputs.dataset, inputs.dataset.label or ""

    def described(place: int, ranked: Ranked) -> Driver:
        progress(0.9)
        names = [column.name for column in ranked.columns]
        if not ranked.importance:
            sentence = f"{names[0]} adds nothing clear to what the other columns say about {label}."
            return Driver(names[0], tuple(names[1:]), 0.0, sentence, None)
        if place >= _EXPLAINED or (place and ranked.importance < _LEAST_EXPLAINED):
            return Driver(names[0], tuple(names[1:]), ranked.importance, f"{names[0]} adds a little.", None)
        effects = (effect_of(dataset, column) for column in ranked.columns[:_EXPLAINED])
        best = max(effects, key=lambda effect: effect.sizes @ (effect.values - effect.overall) ** 2)
        twins = tuple(name for name in names if name != best.column)
        return Driver(best.column, twins, ranked.importance, best.sentence, best)

    ranking = rank_columns(dataset, inputs[BUILT_IN], inputs.settings, part(progress, 0, 0.9))
    return Drivers(label, tuple(described(place, ranked) for place, ranked in enumerate(ranking)))


DRIVERS = Kind(
    name="drivers",
    title="Ranking the columns",
    heading="What drives the label",
    question="What is in the table?",
    about="A column's importance is its share of what the built-in model loses on held-out rows when each "
    "column in turn is shuffled. It shows what predicts the label, which need not be what causes it.",
    compute=_find,
    needs=(BUILT_IN,),
    settings=("alpha", "seed"),
    applies=several_classes,
    keys={"drivers": ()},
)
