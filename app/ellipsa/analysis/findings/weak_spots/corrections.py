"""Whether the columns that are there allow a lower error in a weak spot than the model has."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.validation.ridge import left_out_ridge, with_bends
from ellipsa.analysis.findings.model.judged import Model

_SPOT_ROWS, _SHARED_SPOT_ROWS, _OTHER_ROWS = 1_500, 400, 1_500
_MOST_COLUMNS = 100
_BENDS = 100
_ANSWER_WEIGHT = 10.0
"""Scales the model's own answer up, so that the penalty hardly shrinks it."""
_LEAST_SAVING = 0.15
_LEAST_Z = 2.0


@dataclass(frozen=True)
class Correction:
    saving: float
    """The share of the spot's error that it removes on held-out rows."""
    helps: bool
    """Whether that is much, and beyond chance."""


def best_corrections(model: Model, spots: Sequence[Ints], progress: Progress) -> list[Correction]:
    """For each spot's rows, the better of a fit to those rows and, for the user's model, one to the table."""
    tried = []
    for done, rows in enumerate(spots):
        progress(done / (len(spots) + 1))
        rows = rows[sample_rows(len(rows), _SPOT_ROWS)]
        X = np.hstack([_columns(model, rows), _ANSWER_WEIGHT * _answers(model, rows)])
        tried.append([_judged(model.loss[rows], _held_out_loss(model, rows, X))])
    if model.yours and spots:  # The built-in model has learnt from the whole table already.
        some = [rows[sample_rows(len(rows), _SHARED_SPOT_ROWS)] for rows in spots]
        pooled = np.unique(np.concatenate([*some, model.judged[sample_rows(len(model.judged), _OTHER_ROWS)]]))
        loss = _held_out_loss(model, pooled, with_bends(_columns(model, pooled), _BENDS))
        for rows, corrections in zip(some, tried, strict=True):
            corrections.append(_judged(model.loss[rows], loss[np.searchsorted(pooled, rows)]))
    return [max(corrections, key=lambda one: (one.helps, one.saving)) for corrections in tried]


def _columns(model: Model, rows: Ints) -> Floats:
    X = model.dataset.X[rows].astype(float)
    if X.shape[1] > _MOST_COLUMNS:
        return X @ np.random.default_rng(0).normal(size=(X.shape[1], _MOST_COLUMNS)) / np.sqrt(_MOST_COLUMNS)
    return X


def _answers(model: Model, rows: Ints) -> Floats:
    scores = model.scores
    if scores.values is not None:
        values = scores.values[rows, None]
        return values / (values.std() or 1)
    predicted = scores.predicted[rows]
    answers = (predicted[:, None] == np.unique(predicted)).astype(float)
    if scores.probabilities is None or scores.probabilities.shape[1] > _MOST_COLUMNS:
        return answers
    return np.hstack([answers, np.nan_to_num(scores.probabilities[rows])])


def _held_out_loss(model: Model, rows: Ints, X: Floats) -> Floats:
    if (target := model.dataset.target) is not None:
        return np.abs(left_out_ridge(X, target[rows, None])[:, 0] - target[rows])
    classes, y = np.unique(model.dataset.y[rows], return_inverse=True)
    chances = left_out_ridge(X, (y[:, None] == np.arange(len(classes))).astype(float))
    return (chances.argmax(axis=1) != y).astype(float)


def _judged(before: Floats, after: Floats) -> Correction:
    gains = before - after
    saving = float(gains.mean() / before.mean()) if before.any() else 0.0
    beyond_chance = gains.mean() >= _LEAST_Z * gains.std() / np.sqrt(len(gains))
    return Correction(saving, bool(saving >= _LEAST_SAVING and beyond_chance))
