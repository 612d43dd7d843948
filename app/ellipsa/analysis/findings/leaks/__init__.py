"""Columns that give the label away."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import sample_rows
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.analysis.cards import Action, Card, IgnoreColumn, Verdict
from ellipsa.analysis.contract import Findings, Kind
from ellipsa.analysis.describing.comparison import ColumnComparison, compare_column
from ellipsa.analysis.findings.model.built_in import fit_built_in
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.analysis.findings.model.sentences import performance
from ellipsa.analysis.steps import Inputs, several_classes
from ellipsa.data.dataset import Dataset

from .clues import Clue, find_clue

_SCREENED_ROWS = 20_000
_TIMES_THE_ERRORS = 5
_LEFT_OF_BASELINE = 0.1
"""Other columns make a strong one redundant if they leave less than this share of a constant's errors."""
_FEW_COLUMNS = 4
_SOME_SKILL = 3.0
"""In standard errors."""
_COMPARED_CLASSES = 4


@dataclass(frozen=True, eq=False)
class Leaks(Findings):
    dataset: Dataset
    found: tuple[Clue, ...] = ()
    comparisons: tuple[ColumnComparison, ...] = ()
    without: Model | None = None
    """The built-in model without those columns, if there are others."""

    @property
    def names(self) -> str:
        return wording.excerpts([clue.column for clue in self.found], 3)

    def qualified(self, verdict: Verdict) -> Verdict:
        """Another finding's verdict, which must not reassure anyone while it rests on a leak."""
        if not (self.found and verdict.uses_all_columns):
            return verdict
        text = f"{verdict.text} With the leak in {self.names}, this may mislead."
        return replace(
            verdict, text=text, severity="plain" if verdict.severity == "good" else verdict.severity
        )

    def verdicts(self) -> list[Verdict]:
        if not self.found:
            return []
        one = len(self.found) == 1
        text = f"{self.names} give{'s' * one} {wording.quoted(self.dataset.label or '')} away."
        it = "it" if one else "them"
        advice = (
            f"Ignore {it}, unless {'it is' if one else 'they are'} really known before the outcome. "
            f"Until then the other findings may mislead."
        )
        told = f"{text} {self.found[0].evidence}" if one else text
        return [Verdict("Leak", told, "alert", advice, 1.0, f"{text} Ignore {it} before you trust the rest.")]

    def cards(self) -> list[Card]:
        without = (
            [f"Without {self.names}, {self.without.name} {performance(self.without)}."]
            if self.without
            else []
        )
        return [
            Card(
                f"{wording.excerpt(clue.column)} gives the label away",
                (clue.evidence,),
                "alert",
                (*without, "If it is filled in with or after the label, no model can use it on new rows."),
                (comparison,),
                rows=clue.rows if len(clue.rows) < len(self.dataset.labelled) else None,
                actions=(Action(f"Ignore {wording.excerpt(clue.column)}", IgnoreColumn(clue.column)),),
            )
            for clue, comparison in zip(self.found, self.comparisons, strict=True)
        ]

    def to_json(self) -> dict[str, Any]:
        return {"leaks": [clue.column for clue in self.found]}


def find_leaks(dataset: Dataset, seed: int, progress: Progress) -> Leaks:
    """A column that tells the label is honest if the others tell it too, unless it is plainly a copy."""
    sample, clues = dataset.labelled[sample_rows(len(dataset.labelled), _SCREENED_ROWS)], []
    for done, column in enumerate(dataset.features):
        progress(0.2 * done / len(dataset.features))
        if find_clue(dataset, column, sample) and (clue := find_clue(dataset, column, dataset.labelled)):
            clues.append(clue)
    if not clues:
        return Leaks(dataset)
    # They all go at once, or twins would cover for each other.
    others = _model_without(dataset, clues, seed, part(progress, 0.2, 0.6))
    found = [clue for clue in clues if clue.certain or (others and _stands_out(clue, others))]
    if not found:
        return Leaks(dataset)
    if len(found) < len(clues):
        others = _model_without(dataset, found, seed, part(progress, 0.6, 1))
    return Leaks(dataset, tuple(found), tuple(_by_class(dataset, clue.column) for clue in found), others)


def _model_without(dataset: Dataset, clues: list[Clue], seed: int, progress: Progress) -> Model | None:
    names = {clue.column for clue in clues}
    if not (features := tuple(column for column in dataset.features if column.name not in names)):
        return None
    built_in = fit_built_in(replace(dataset, features=features), seed, progress)
    return Model(dataset, built_in.scores, built_in)


def _stands_out(clue: Clue, others: Model) -> bool:
    """Whether it tells the class of its rows far better than all other columns together."""
    dataset, errors = others.dataset, others.wrong[clue.rows].sum()
    usual = min(1 - others.baseline_accuracy, 0.5) * len(clue.rows)
    if errors < max(_TIMES_THE_ERRORS * (clue.errors + 1), _LEFT_OF_BASELINE * usual):
        return False
    # Beside few or useless columns, a measurement that parts the classes is simply the one that counts.
    return not clue.measured or (len(dataset.features) > _FEW_COLUMNS and _has_skill(others, dataset))


def _has_skill(model: Model, dataset: Dataset) -> bool:
    if (chances := model.scores.probabilities) is None:
        return model.mean_loss < model.baseline_loss
    y = dataset.y[model.judged]
    gains = np.log(np.maximum(chances[model.judged, y], 1e-9) * len(y) / model.class_sizes[y])
    return bool(gains.mean() > _SOME_SKILL * gains.std() / np.sqrt(len(y)))


def _by_class(dataset: Dataset, name: str) -> ColumnComparison:
    column, largest = dataset.table.column(name), np.argsort(-dataset.class_sizes)[:_COMPARED_CLASSES]
    return compare_column(
        {dataset.classes[i]: (column, np.flatnonzero(dataset.y == i)) for i in np.sort(largest)}
    )


def _find(inputs: Inputs, progress: Progress) -> Leaks:
    return find_leaks(inputs.dataset, inputs.settings.seed, progress)


LEAKS = Kind(
    name="leaks",
    title="Looking for leaks",
    heading="Leaks",
    about="A leak is a column that tells the label too well to have been known beforehand.",
    compute=_find,
    settings=("seed",),
    applies=several_classes,
    keys={"leaks": ()},
    panel="with cards",
    section="Problems",
)
