"""Whether the model misses a group or handles it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.analysis.findings.model.judged import Model

_LEVEL = 0.05
_HANDLED_RATIO, _MISSED_RATIO = 1.25, 2
"""For a numeric target: the group's mean error over that of the other rows."""


@dataclass(frozen=True)
class ModelErrors:
    model: str
    """Such as "your model"."""
    error: float
    """The share of the group's rows that are wrong, or for a numeric target their mean absolute error."""
    elsewhere: float
    missed: bool
    """Clearly worse than elsewhere."""
    handled: bool
    """About as good as elsewhere, or better. A group may be neither."""
    sentence: str


def model_errors(model: Model, rows: Ints) -> ModelErrors | None:
    """None if the model has predicted none of the table `rows`, or nothing else."""
    losses = model.loss[rows]
    losses = losses[~np.isnan(losses)]
    size, n_others = len(losses), len(model.judged) - len(losses)
    if not (size and n_others):
        return None
    error = float(losses.mean())
    elsewhere = max(float(model.loss[model.judged].sum() - losses.sum()), 0) / n_others
    name, held_out = model.name.capitalize(), "" if model.yours else " when they are held out"
    if model.numeric:
        sentence = (
            f"{name} is off by {wording.number(error)} on average{held_out}, "
            f"against {wording.number(elsewhere)} for the other rows."
        )
        missed, handled = error > _MISSED_RATIO * elsewhere, error <= _HANDLED_RATIO * elsewhere
        return ModelErrors(model.name, error, elsewhere, missed, handled, sentence)

    wrong = round(losses.sum())
    count = f"{wrong} of the {size}" if 0 < wrong < size else f"all {size}"
    count += " that it predicts" * (size < len(rows))
    outcome = (
        f"wrong{held_out}, against {wording.percent(elsewhere)}"
        if wrong
        else f"right{held_out}, and {wording.percent(1 - elsewhere)}"
    )
    # One slip proves nothing, however good the model is elsewhere.
    missed = 2 * wrong > size or (wrong > 1 and bdtrc(wrong - 1, size, elsewhere) <= _LEVEL)
    handled = not missed and wrong <= size * elsewhere + 1
    sentence = f"{name} gets {count} {outcome} of the other rows."
    return ModelErrors(model.name, error, elsewhere, bool(missed), handled, sentence)
