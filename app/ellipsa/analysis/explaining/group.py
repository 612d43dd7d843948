"""Several rows against the rest of their table: a rule, the classes, the model's error and the columns."""

from collections.abc import Collection, Iterator

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress
from ellipsa.analysis.describing.comparison import compare_column
from ellipsa.analysis.describing.differences import differences
from ellipsa.analysis.describing.rules import NO_RULE, Rule, find_rule
from ellipsa.analysis.findings.model import MODEL
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.analysis.result import Analysis
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset

from .explanation import Explanation, features_of, scores_at

_CHARTS = 3
_LEAST_DIFFERENCE = 0.1
_HEAD_START = 0.05
"""Of columns that differ about equally, those of the rule are charted."""
_NAMED_CLASSES = 3
_SCORED_ROWS = 5_000


def explain_group(
    analysis: Analysis,
    rows: Ints,
    batch: Batch | None,
    rule: Rule | None,
    favoured: Collection[str],
    progress: Progress,
) -> Explanation:
    dataset = analysis.dataset
    features = features_of(dataset, batch)
    unselected = np.ones((batch or dataset).table.n_rows, bool)
    unselected[rows] = False
    rows, rest = np.flatnonzero(~unselected), np.flatnonzero(unselected)
    sentences = [*_labels(dataset, batch, rows, rest)]
    if model := analysis.get(MODEL):
        sentences += _errors(model, batch, rows, rest)
    if not len(rest):
        return Explanation(("These are all the rows.",), tuple(sentences))
    rule = rule or find_rule(features, rows, favoured, progress)
    in_rule = {condition.column for condition in rule.conditions if rule.fits}
    gaps = differences(features, rows, rest) + [_HEAD_START * (column in in_rule) for column in features]
    charted = [
        features[i] for i in np.argsort(-gaps, kind="stable")[:_CHARTS] if gaps[i] >= _LEAST_DIFFERENCE
    ]
    comparisons = tuple(compare_column({"Selected": (c, rows), "Rest": (c, rest)}) for c in charted)
    if not charted and not rule.fits:
        sentences.append("No single column differs clearly from the rest.")
    if rule.fits:
        return Explanation(rule.lines, (rule.coverage, *sentences), comparisons, rule)
    # One that misses most of the rows has only found a coincidence among them.
    near = rule.conditions and 2 * rule.covered >= rule.size
    closest = [f"The closest is {rule}. {rule.coverage}"] if near else []
    return Explanation((f"{NO_RULE}.",), (*closest, *sentences), comparisons, rule)


def _labels(dataset: Dataset, batch: Batch | None, rows: Ints, rest: Ints) -> Iterator[str]:
    y, target = (batch or dataset).y, (batch or dataset).target
    if dataset.label is None or y is None:
        return
    rows, rest = rows[y[rows] >= 0], rest[y[rest] >= 0]
    if not len(rows):
        return
    if target is not None:
        against = f", against {wording.number(float(target[rest].mean()))} in the rest" if len(rest) else ""
        yield f"{dataset.label} averages {wording.number(float(target[rows].mean()))}{against}."
        return
    own, others = (np.bincount(y[side], minlength=len(dataset.classes)) for side in (rows, rest))
    # Of two classes the rarer says it all.
    named = np.argsort(-own, kind="stable")[: min(_NAMED_CLASSES, np.count_nonzero(own))]
    named = np.argsort(dataset.class_sizes, kind="stable")[:1] if len(own) == 2 else named
    shares = [f"{wording.percent(own[i] / len(rows))} {wording.excerpt(dataset.classes[i])}" for i in named]
    baselines = [wording.percent(others[i] / len(rest)) for i in named] if len(rest) else []
    against = f", against {wording.listing(baselines)} in the rest" if baselines else ""
    yield f"{dataset.label}: {wording.listing(shares)}{against}."


def _errors(model: Model, batch: Batch | None, rows: Ints, rest: Ints) -> Iterator[str]:
    own, others = (_mean_loss(model, batch, side) for side in (rows, rest))
    if own:
        failing = f"is off by {own} on average" if model.numeric else f"gets {own} wrong"
        against = f", against {others} in the rest" if others else ""
        yield f"{wording.capitalised(model.name)} {failing}{against}."


def _mean_loss(model: Model, batch: Batch | None, rows: Ints) -> str:
    """Empty if none of the rows has both a label and a prediction."""
    some = rows[sample_rows(len(rows), _SCORED_ROWS)] if batch and model.built_in else rows
    loss = _batch_loss(model, batch, some) if batch else model.loss[rows]
    if not len(loss := loss[~np.isnan(loss)]):
        return ""
    amount = (wording.number if model.numeric else wording.percent)(float(loss.mean()))
    return f"about {amount}" if len(some) < len(rows) and amount[0].isdigit() else amount


def _batch_loss(model: Model, batch: Batch, rows: Ints) -> Floats:
    if batch.y is None or not len(rows) or not (scores := scores_at(model, batch, rows)):
        return np.empty(0)
    if scores.values is not None and batch.target is not None:
        return np.abs(scores.values - batch.target[rows])
    y = batch.y[rows]
    return np.where((y == -1) | (scores.predicted == -1), np.nan, scores.predicted != y)
