"""The smooth model of the labels that an embedded group must stand out from.

It is kernel logistic regression, flexible enough for curved classes. It knows how unsure it is, and can
forget any set of rows, so that a group is never judged by a model that has learnt it.
"""

from dataclasses import dataclass, field

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.common.threads import chunks, in_parallel

from .basis import Basis, choose_basis
from .calibration import Noise, calibrate, own, softmax
from .forgetting import ClassModel
from .logistic import Logistic, fit_logistic
from .points import Points

_FIT_POINTS = 12_000
_FIT_CELLS = 400_000
_CHUNK = 4096
_NEGLIGIBLE_SHARE = 1e-4


@dataclass(frozen=True, eq=False)
class Background:
    points: Points
    basis: Basis
    model: Logistic
    """Fitted to the first points, which are a random sample."""
    shares: Floats
    """(k, f) the model's for those points."""
    sharpness: float
    """The factor that calibrates the model's scores."""
    noise: Noise
    """What goes with the calibrated scores."""
    own_chance: Floats
    """(m,) the chance of each point's own class, roughly as from a fit without that point."""
    _classes: dict[int, ClassModel] = field(default_factory=dict)

    def of_class(self, label: int) -> ClassModel:
        if label not in self._classes:
            rows = np.flatnonzero((self.shares[label] > _NEGLIGIBLE_SHARE) | (self.model.y == label))
            self._classes[label] = ClassModel(
                self.model.against_the_rest(label, rows, self.shares[:, rows]), rows
            )
        return self._classes[label]


def fit_background(points: Points, progress: Progress, n_jobs: int | None) -> Background:
    n_classes, m = len(points.class_sizes), len(points.y)
    n_fitted = min(m, _FIT_POINTS, max(_FIT_CELLS // n_classes, 1000))
    basis, y = choose_basis(points.X), points.y[:n_fitted]
    progress(0.0)
    families = basis.families(points.X[:n_fitted])
    family = np.repeat(range(len(families)), [block.shape[1] for block in families])
    model = fit_logistic(np.hstack(families), family, y, n_classes, part(progress, 0, 0.5))
    shares = softmax(model.scores(model.features))
    held_out = _held_out_scores(model, shares)
    progress(0.5)
    sharpness, noise = calibrate(held_out, y)

    def unfitted(run: slice, _: Progress) -> Floats:
        scores = model.scores(basis(points.X[n_fitted:][run]))
        return own(softmax(sharpness * scores), points.y[n_fitted:][run])

    later = in_parallel(unfitted, chunks(m - n_fitted, _CHUNK), part(progress, 0.5, 1), n_jobs)
    own_shares = np.concatenate([own(softmax(sharpness * held_out), y), *later], dtype=np.float32)
    own_chance = noise.chance(own_shares, points.y)
    return Background(points, basis, model, shares, sharpness, noise, own_chance)


def _held_out_scores(model: Logistic, shares: Floats) -> Floats:
    """(k, f) roughly each fitted point's scores, had it been left out."""
    y, white = model.y, model.features @ model.whitening(model.information(shares).mean(axis=1))
    variances, own_shares = np.einsum("ij,ij->i", white, white), own(shares, y)
    variances /= np.maximum(1 - model.noise.information(own_shares, y) * variances, 0.2)
    residuals = (y == np.arange(len(shares))[:, None]) - shares
    return model.scores(model.features) - variances / 2 * model.noise.trust(own_shares, y) * residuals
