"""The smooth model of the labels that an embedded group must stand out from.

It is kernel logistic regression, flexible enough for curved classes. It knows how unsure it is, and can
leave out any set of rows, so that a group is never judged by a model that has learnt it.
"""

from dataclasses import dataclass, field

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.common.threads import chunks, in_parallel
from ellipsa.algorithms.disjuncts.points import DistinctRows

from .basis import Basis, choose_basis
from .calibration import Noise, calibrate, own, softmax
from .leave_out import OneVsRest
from .logistic import Logistic, fit_logistic

_FIT_POINTS = 12_000
_FIT_CELLS = 400_000
_CHUNK = 4096
_NEGLIGIBLE_PROBABILITY = 1e-4


@dataclass(frozen=True, eq=False)
class Background:
    points: DistinctRows
    basis: Basis
    model: Logistic
    """Fitted to the first points, which are a random sample."""
    probs: Floats
    """(k, f) the model's class probabilities for those points."""
    inverse_temperature: float
    """It calibrates the model's scores."""
    noise: Noise
    """What goes with the calibrated scores."""
    own_chance: Floats
    """(m,) the chance of each point's own class, roughly as from a fit without that point."""
    _classes: dict[int, OneVsRest] = field(default_factory=dict)

    def of_class(self, label: int) -> OneVsRest:
        if label not in self._classes:
            rows = np.flatnonzero((self.probs[label] > _NEGLIGIBLE_PROBABILITY) | (self.model.y == label))
            self._classes[label] = OneVsRest(
                self.model.against_the_rest(label, rows, self.probs[:, rows]), rows
            )
        return self._classes[label]


def fit_background(points: DistinctRows, progress: Progress, n_jobs: int | None) -> Background:
    n_classes, m = len(points.class_sizes), len(points.y)
    n_fitted = min(m, _FIT_POINTS, max(_FIT_CELLS // n_classes, 1000))
    basis, y = choose_basis(points.X, len(points.steps)), points.y[:n_fitted]
    progress(0.0)
    families = basis.families(points.X[:n_fitted])
    family = np.repeat(range(len(families)), [block.shape[1] for block in families])
    model = fit_logistic(np.hstack(families), family, y, n_classes, part(progress, 0, 0.5))
    probs = softmax(model.scores(model.features))
    held_out = _held_out_scores(model, probs)
    progress(0.5)
    inverse_temperature, noise = calibrate(held_out, y)

    def unfitted(run: slice, _: Progress) -> Floats:
        scores = model.scores(basis(points.X[n_fitted:][run]))
        return own(softmax(inverse_temperature * scores), points.y[n_fitted:][run])

    later = in_parallel(unfitted, chunks(m - n_fitted, _CHUNK), part(progress, 0.5, 1), n_jobs)
    own_probs = np.concatenate([own(softmax(inverse_temperature * held_out), y), *later], dtype=np.float32)
    own_chance = noise.chance(own_probs, points.y)
    return Background(points, basis, model, probs, inverse_temperature, noise, own_chance)


def _held_out_scores(model: Logistic, probs: Floats) -> Floats:
    """(k, f) roughly each fitted point's scores, had it been left out."""
    y, white = model.y, model.features @ model.whitening(model.fisher(model.information(probs).mean(axis=1)))
    variances, own_probs = np.einsum("ij,ij->i", white, white), own(probs, y)
    variances /= np.maximum(1 - model.noise.information(own_probs, y) * variances, 0.2)
    residuals = (y == np.arange(len(probs))[:, None]) - probs
    return (
        model.scores(model.features) - variances / 2 * model.noise.clean_posterior(own_probs, y) * residuals
    )
