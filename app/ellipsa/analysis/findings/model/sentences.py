"""How good a model is, in words that hold on these rows."""

import numpy as np

from ellipsa import wording

from .curves import Curves
from .judged import Model

_DEVIATIONS = 2.0
_FEWEST_OF_A_CLASS = 5
_TOP_SHARE = 0.1
_NOTABLE_LIFT = 2.0


def advantage(model: Model) -> int:
    """1 if it beats the constant answer by more than chance, -1 if it loses so, and else 0."""
    rows, target = model.judged, model.dataset.target
    if target is None:
        constant = model.dataset.y[rows] != model.class_sizes.argmax()
    else:
        constant = np.abs(target[rows] - np.median(target[rows]))
    gains = constant - model.loss[rows]
    return int(np.sign(gains.mean())) * int(
        abs(gains.mean()) > _DEVIATIONS * gains.std() / np.sqrt(len(rows))
    )


def performance(model: Model) -> str:
    """What follows the model's name: its accuracy or its error, beside that of a constant answer."""
    rows = "rows" if model.yours else "held-out rows"
    link = {1: "against", 0: "no clear gain on the", -1: "worse than the"}[advantage(model)]
    if (target := model.dataset.target) is not None:
        own, constant = wording.number(model.mean_loss), wording.number(model.baseline_loss)
        median = wording.number(float(np.median(target[model.judged])))
        return (
            f"misses {wording.quoted(model.dataset.label or '')} by {own} on average"
            f"{'' if model.yours else ' on held-out rows'}, {link} {constant} for always answering {median}"
        )
    own, constant = _distinct_percents(model.accuracy, model.baseline_accuracy)
    commonest = wording.excerpt(model.dataset.classes[model.class_sizes.argmax()])
    if own == constant:
        return f"gets {own} of {rows} right, the same as always answering {commonest}"
    return f"gets {own} of {rows} right, {link} {constant} for always answering {commonest}"


def weakest_class(model: Model) -> int | None:
    """The class of least recall, among those with enough rows to judge."""
    judged = np.flatnonzero(model.class_sizes >= _FEWEST_OF_A_CLASS)
    return None if model.numeric or not len(judged) else int(judged[model.recall[judged].argmin()])


def recall_sentence(model: Model) -> str:
    if (weakest := weakest_class(model)) is None or model.recall[weakest] == 1:
        return ""
    found, size = model.confusion[weakest, weakest], model.class_sizes[weakest]
    name = wording.excerpt(model.dataset.classes[weakest])
    share = "none" if not found else wording.percent(found / size)
    own = f"{share} of the {size:,} {name} rows"
    if len(model.dataset.classes) > 2:
        return f"At its weakest, it finds {own}."
    if not found or not model.class_sizes[other := 1 - weakest]:
        return f"It finds {own}."
    return f"It finds {own}, and {wording.percent(model.recall[other])} of the others."


def ranking_sentence(curves: Curves) -> str:
    """What the chances are still good for where the predictions miss a class, if anything."""
    threshold = np.quantile(np.concatenate([curves.own, curves.others]), 1 - _TOP_SHARE)
    found, mistaken = map(int, curves.flagged(float(threshold)))
    recall, share = found / len(curves.own), (found + mistaken) / (len(curves.own) + len(curves.others))
    if recall < _NOTABLE_LIFT * share or found < 2 * _FEWEST_OF_A_CLASS:
        return ""
    return (
        f"Use its chances to rank rows: the {wording.percent(share)} that it rates likeliest hold "
        f"{wording.percent(recall)} of the {wording.excerpt(curves.name)} rows."
    )


def _distinct_percents(first: float, second: float) -> tuple[str, str]:
    """With a decimal where whole percentages would hide or inflate a small difference."""
    if abs(first - second) >= 0.02 or abs(first - second) < 0.0005:
        return wording.percent(first), wording.percent(second if abs(first - second) >= 0.02 else first)
    return f"{first:.1%}", f"{second:.1%}"
