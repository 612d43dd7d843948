"""One row: what is predicted for it and why, and in which columns it is unusual."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import sample_rows
from ellipsa.analysis.findings.model import BUILT_IN, MODEL
from ellipsa.analysis.findings.model.built_in import BuiltInModel
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.analysis.findings.model.scores import Scores
from ellipsa.analysis.result import Analysis
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column

from .explanation import Explanation, features_of, scores_at

_NAMED = 3
_DONORS = 32
_LEAST_EFFECT = 0.01
_SHARE_OF_LARGEST = 0.15
_RARE = 0.02


def explain_row(analysis: Analysis, row: int, batch: Batch | None) -> Explanation:
    dataset, model, built_in = analysis.dataset, analysis.get(MODEL), analysis.get(BUILT_IN)
    cells = [column.take([row]) for column in features_of(dataset, batch)]
    unusual = _unusual(dataset.features, cells, "the reference's rows" if batch else "the rows", not batch)
    scores = scores_at(model, batch, np.array([row])) if model else None
    if model is None or scores is None or scores.predicted[0] < 0:
        return Explanation((), tuple(unusual))
    reasons = _reasons(built_in, model, scores, cells, 0 if batch else row) if built_in else ()
    return Explanation((_prediction(model, scores),), (*_label(dataset, batch, row), *reasons, *unusual))


def _prediction(model: Model, scores: Scores) -> str:
    start = f"{wording.capitalised(model.name)} predicts"
    if scores.values is not None:
        return f"{start} {wording.number(float(scores.values[0]))}."
    trust = scores.trust
    chance = "" if trust is None or np.isnan(trust[0]) else f", with a chance of {wording.percent(trust[0])}"
    return f"{start} {wording.excerpt(model.dataset.classes[scores.predicted[0]])}{chance}."


def _label(dataset: Dataset, batch: Batch | None, row: int) -> Iterator[str]:
    column = (batch or dataset).table.by_name.get(dataset.label or "")
    if column and column.text(row):
        yield f"In the file, {_cell(column.take([row]))}."


def _reasons(
    built_in: BuiltInModel, model: Model, scores: Scores, cells: Sequence[Column], fold_of: int
) -> Iterator[str]:
    """How far the prediction moves when one column at a time takes other rows' values."""
    dataset = built_in.dataset
    used = built_in.fit.boosters[built_in.fit.folds[fold_of]].columns.tolist()
    donors = sample_rows(len(dataset.y), _DONORS)
    altered = [replace(c, values=np.repeat(c.values, len(used) * len(donors) + 1)) for c in cells]
    for place, column in enumerate(used):
        altered[column].values[place * len(donors) :][: len(donors)] = dataset.features[column].values[donors]
    tried = built_in.predict(altered, np.full(len(altered[0].values), fold_of))
    predicted = scores.predicted[0]
    answers = tried.values if tried.probabilities is None else tried.probabilities[:, predicted]
    assert answers is not None
    effects = answers[-1] - answers[:-1].reshape(len(used), len(donors)).mean(axis=1)
    least = _LEAST_EFFECT * (model.baseline_loss if model.numeric else 1)
    least = max(least, _SHARE_OF_LARGEST * np.abs(effects).max(initial=0))
    largest = [i for i in np.argsort(-np.abs(effects), kind="stable")[:_NAMED] if abs(effects[i]) >= least]
    subject = "it" if model.numeric else f"the chance of {wording.excerpt(dataset.classes[predicted])}"
    if not largest:
        yield "No one column decides it in the built-in model."
        return
    parts = [f"• {_cell(cells[used[i]])}: {_effect(float(effects[i]), model.numeric)}" for i in largest]
    whose = " in the built-in model, which stands in for yours" if model.yours else ""
    yield "\n".join([f"What moves {subject} most{whose}:", *parts])


def _effect(effect: float, numeric: bool) -> str:
    amount = wording.number(abs(effect)) if numeric else wording.count(round(100 * abs(effect)), "point")
    return f"{'up' if effect > 0 else 'down'} {amount}"


def _unusual(reference: Sequence[Column], cells: Sequence[Column], rows: str, among_them: bool) -> list[str]:
    n_rows = len(reference[0].values)
    found = []
    for column, cell in zip(reference, cells, strict=True):
        count, side = _as_extreme(column, cell)
        if count <= _RARE * n_rows:
            found.append((count, side, cell))
    sentences = []
    for count, side, cell in sorted(found, key=lambda entry: entry[0])[:_NAMED]:
        if count <= among_them:
            rarity = f"{side} than in all the rest of {rows}" if side else f"in no other of {rows}"
        elif side:
            rarity = f"{side} than in {wording.percent(1 - count / n_rows)} of {rows}"
        else:
            rarity = f"as in only {count:,} of {rows}"
        sentences.append(f"Unusual: {_cell(cell)}, {rarity}.")
    return sentences or ["No column is unusual by itself."]


def _as_extreme(column: Column, cell: Column) -> tuple[int, str]:
    """How many of the column's rows have the cell's value or one further out, and for a number which way."""
    value = cell.values[0]
    if cell.absent[0]:
        return column.missing, ""
    if column.kind != "number":
        count = int(column.counts[value]) if value < len(column.levels) else 0
        # Among hundreds of categories it is usual to be in a rare one.
        is_rare = column.counts[column.counts <= count].sum() <= 2 * _RARE * len(column.values)
        return count if is_rare else len(column.values), ""
    higher, lower = np.count_nonzero(column.values >= value), np.count_nonzero(column.values <= value)
    if min(higher, lower) > _RARE * (len(column.values) - column.missing):
        return len(column.values), ""
    return min((int(higher), "higher"), (int(lower), "lower"))


def _cell(cell: Column) -> str:
    if cell.absent[0]:
        return f"{cell.name} is blank"
    value = cell.spelt(cell.values[0], 6) if cell.kind == "number" else wording.excerpt(cell.text(0))
    return f"{cell.name} = {value}"
