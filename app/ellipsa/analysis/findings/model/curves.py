"""How well a model's chances rank and are calibrated, one class against the rest."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows

from .judged import Model

_POINTS = 301  # Odd, so that a perfect curve's corner is among them.
_MOST_CHANCES = 2_000_000
_CALIBRATION_BINS, _ROWS_A_BIN = 10, 20
_SCATTERED_ROWS = 1_500


@dataclass(frozen=True, eq=False)
class Curves:
    class_id: int
    name: str
    own: Floats
    others: Floats
    """The chances of this class, in ascending order, among its own rows and among the others."""
    recall: Floats
    false_alarms: Floats
    precision: Floats
    """Along falling thresholds."""
    roc_area: float
    average_precision: float
    promised: Floats
    observed: Floats
    """For bins of about equally many rows, the mean chance and the share that is of the class."""

    @property
    def share(self) -> float:
        return len(self.own) / (len(self.own) + len(self.others))

    def flagged(self, threshold: Floats | float) -> tuple[Ints, Ints]:
        """How many of its own rows, and of the others, have a chance of at least `threshold`."""
        return _at_least(self.own, threshold), _at_least(self.others, threshold)


@dataclass(frozen=True, eq=False)
class Residuals:
    """A sample of a numeric target, beside its predictions."""

    name: str
    actual: Floats
    predicted: Floats


def class_curves(model: Model) -> tuple[Curves, ...]:
    """For each class that has chances and rows on both sides. Of two classes, for the rarer only."""
    if (chances := model.scores.probabilities) is None:
        return ()
    classes, rows = model.dataset.classes, model.judged[~np.isnan(chances[model.judged, 0])]
    wanted = [int(1 - model.class_sizes.argmax())] if len(classes) == 2 else range(len(classes))
    if len(classes) > 2:
        rows = rows[sample_rows(len(rows), _MOST_CHANCES // len(classes))]
    y = model.dataset.y[rows]
    return tuple(
        _curves(i, classes[i], chances[rows, i], y == i) for i in wanted if 0 < np.sum(y == i) < len(y)
    )


def residuals(model: Model) -> Residuals | None:
    if model.scores.values is None or model.dataset.target is None:
        return None
    rows = model.judged[sample_rows(len(model.judged), _SCATTERED_ROWS)]
    return Residuals(model.dataset.label or "", model.dataset.target[rows], model.scores.values[rows])


def _curves(class_id: int, name: str, chances: Floats, is_own: Bools) -> Curves:
    chances = chances.astype(float)
    own, others = np.sort(chances[is_own]), np.sort(chances[~is_own])
    thresholds = np.unique(chances)[::-1]
    found, mistaken = _at_least(own, thresholds), _at_least(others, thresholds)
    precision = found / (found + mistaken)
    recall, false_alarms = np.append(0, found / len(own)), np.append(0, mistaken / len(others))
    # Points are spaced along the ROC curve, so that a rare class's steep start keeps its shape.
    drawn = np.unique(np.searchsorted(recall + false_alarms, np.linspace(0, 2, _POINTS)))
    n_bins = int(np.clip(len(chances) // _ROWS_A_BIN, 2, _CALIBRATION_BINS))
    edges = np.quantile(chances, np.arange(1, n_bins) / n_bins)
    _, bins, sizes = np.unique(np.searchsorted(edges, chances), return_inverse=True, return_counts=True)
    return Curves(
        class_id,
        name,
        own,
        others,
        recall[drawn],
        false_alarms[drawn],
        np.append(precision[0], precision)[drawn],
        roc_area=float(np.trapezoid(recall, false_alarms)),
        average_precision=float(np.diff(recall) @ precision),
        promised=np.bincount(bins, chances) / sizes,
        observed=np.bincount(bins, is_own) / sizes,
    )


def _at_least(ascending: Floats, threshold: Floats | float) -> Ints:
    return len(ascending) - np.searchsorted(ascending, threshold)
