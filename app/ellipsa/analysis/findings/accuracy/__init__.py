"""How good the model is, beside what a constant answer would score."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.progress import Progress
from ellipsa.analysis.cards import Block, Grid, Illustration, Verdict
from ellipsa.analysis.contract import Findings, Kind
from ellipsa.analysis.findings.leaks import LEAKS, Leaks
from ellipsa.analysis.findings.model import MODEL
from ellipsa.analysis.findings.model.curves import Curves, Residuals, class_curves, residuals
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.analysis.findings.model.sentences import (
    advantage,
    performance,
    ranking_sentence,
    recall_sentence,
    weakest_class,
)
from ellipsa.analysis.steps import Inputs, several_classes

_POOR_RECALL = 0.5
_REPORTED_CLASSES = 30


@dataclass(frozen=True, eq=False)
class Accuracy(Findings):
    model: Model
    verdict: Verdict
    by_class: Grid
    curves: tuple[Curves, ...]
    residuals: Residuals | None

    @property
    def weakest_curves(self) -> Curves | None:
        weakest = weakest_class(self.model)
        return min(self.curves, key=lambda curves: curves.class_id != weakest, default=None)

    def verdicts(self) -> list[Verdict]:
        return [self.verdict]

    def blocks(self) -> list[Block]:
        grid = self.by_class
        blocks: list[Block] = [
            self.verdict.text,
            Grid(grid.headings, grid.rows[:_REPORTED_CLASSES], grid.numeric, len(grid.rows)),
        ]
        if curves := self.weakest_curves:
            about = f"ROC, precision-recall and calibration curves for {wording.quoted(curves.name)}"
            blocks.append(Illustration(curves, about))
        if self.residuals:
            blocks.append(Illustration(self.residuals, "Predicted against actual values"))
        return blocks

    def to_json(self) -> dict[str, Any]:
        model = self.model
        recall = zip(model.dataset.classes, model.recall, strict=True)
        entry = {
            "source": "yours" if model.yours else "built-in",
            "accuracy": model.accuracy,
            "balanced_accuracy": model.balanced_accuracy,
            "baseline_accuracy": model.baseline_accuracy,
            "recall": {name: float(share) for name, share in recall if not np.isnan(share)},
            "confusion": model.confusion,
            "roc_area": {curves.name: curves.roc_area for curves in self.curves},
            "sentence": self.verdict.text,
        }
        if model.numeric:
            entry |= {"mean_absolute_error": model.mean_loss, "baseline_error": model.baseline_loss}
        return {"model": entry}


def _verdict(model: Model, leaks: Leaks, curves: tuple[Curves, ...]) -> Verdict:
    topic, name = "Error" if model.numeric else "Accuracy", model.name.capitalize()
    if leaks.found and not model.yours:
        own = f"mean error of {wording.number(model.mean_loss)}"
        own = own if model.numeric else f"accuracy of {wording.percent(model.accuracy)}"
        text = f"{name}'s {own} rests on {leaks.names}."
        if leaks.without:
            text += f" Without {'it' if len(leaks.found) == 1 else 'them'}, it {performance(leaks.without)}."
        return Verdict(topic, text, "warning", weight=0.9)
    text = " ".join(filter(None, [f"{name} {performance(model)}.", recall_sentence(model)]))
    if leaks.found:
        return Verdict(
            topic, text, "warning", f"If it uses {leaks.names}, it will do worse on new rows.", 0.9
        )
    gain, weakest = advantage(model), weakest_class(model)
    if gain > 0 and (weakest is None or model.recall[weakest] >= _POOR_RECALL):
        return Verdict(topic, text, weight=0.9)
    ranking = next((ranking_sentence(own) for own in curves if own.class_id == weakest), "")
    advice = ranking or "Do not rely on it before it has more telling columns, or more rows."
    if gain > 0 and weakest is not None and len(model.dataset.classes) > 2:
        missed = model.confusion[weakest] * (np.arange(len(model.confusion)) != weakest)
        other = wording.excerpt(model.dataset.classes[missed.argmax()])
        advice = f"Look for a column that tells these from {other}, which it most often takes them for."
    return Verdict(
        topic, text, "alert" if gain < 0 and model.yours and not ranking else "warning", advice, 0.9
    )


def _by_class(model: Model) -> Grid:
    present, y = np.flatnonzero(model.class_sizes), model.dataset.y[model.judged]
    names = [(model.dataset.classes[i], f"{model.class_sizes[i]:,}") for i in present]
    if model.scores.values is not None and model.dataset.target is not None:
        excess = (model.scores.values - model.dataset.target)[model.judged]
        means = [np.bincount(y, each)[present] / model.class_sizes[present] for each in (abs(excess), excess)]
        figures = [
            (wording.number(error), f"{wording.number(abs(bias))} too {'high' if bias > 0 else 'low'}")
            for error, bias in zip(*means, strict=True)
        ]
        headings = (model.dataset.label or "", "Rows", "Mean error", "On average")
    else:
        said, right = model.confusion.sum(axis=0), model.confusion.diagonal()
        figures = [
            (
                wording.percent(model.recall[i]),
                wording.percent(right[i] / said[i]) if said[i] else "never said",
            )
            for i in present
        ]
        headings = ("Class", "Rows", "Found (recall)", "Right when said (precision)")
    return Grid(headings, [(*name, *own) for name, own in zip(names, figures, strict=True)], (1, 2, 3))


def _judge(inputs: Inputs, progress: Progress) -> Accuracy:
    model = inputs[MODEL]
    curves = class_curves(model)
    return Accuracy(model, _verdict(model, inputs[LEAKS], curves), _by_class(model), curves, residuals(model))


ACCURACY = Kind(
    name="model",
    title="Judging the model",
    heading="The model",
    compute=_judge,
    needs=(MODEL, LEAKS),
    applies=several_classes,
    keys={"model": None},
)
