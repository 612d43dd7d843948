"""SEP-C's predictions: the ellipsoids decide, and the density where they do not."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.common.threads import chunks, in_parallel

from .components import Moments, fit_frame
from .density import PartitionDensity, density_from, fit_density
from .discriminant_density import DiscriminantDensity, fit_discriminant_density
from .evidence import Weighing, gather_evidence
from .partitioning import Partitioning
from .trust import TrustCalibration, calibrate
from .tuning import choose_smoothing, choose_weighing, held_out_evidence, make_folds

_CHUNK_CELLS = 3_000_000  # rows x partitions x columns between two reports of progress
_CHUNK_ROWS = (64, 4096)
_LEAD = 1e-3  # in log odds, of a class that the ellipsoids chose against the density


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each of n rows."""

    label: Ints
    proba: Floats
    """(n, k), largest at `label`."""
    trust: Floats
    """The chance that `label` is right."""
    inside: Ints
    """How many ellipsoids hold the row."""
    contested: Bools
    """Whether they are of several classes."""
    partition: Ints
    """The deciding partition, or the nearest by the density. It is always of class `label`."""

    def reason(self, row: int, class_names: Sequence[str]) -> str:
        """Why that row got its class, in one sentence. Partitions are numbered from 1."""
        name, number, count = class_names[self.label[row]], self.partition[row] + 1, self.inside[row]
        if count == 0:
            return f"Outside all ellipsoids, and nearest to partition {number} (“{name}”)."
        if count == 1:
            return f"Inside the ellipsoid of partition {number} (“{name}”)."
        if self.contested[row]:
            return f"Inside {count} ellipsoids of several classes, most like partition {number} (“{name}”)."
        return f"Inside {count} ellipsoids, all “{name}”, most like partition {number}."


@dataclass(frozen=True, eq=False)
class SEPModel:
    partitioning: Partitioning
    density: PartitionDensity
    discriminant: DiscriminantDensity
    held_out_accuracy: float
    """On the rows that tuned the density, so a little hopeful on small tables."""
    weighing: Weighing = field(default_factory=Weighing)
    calibration: TrustCalibration = field(default_factory=TrustCalibration)

    def predict(self, X: Floats, progress: Progress = silent, n_jobs: int | None = 1) -> Predictions:
        """For finite rows X (n, d)."""
        step = int(np.clip(_CHUNK_CELLS // self.density.axes.size, *_CHUNK_ROWS))
        fields = [np.empty((len(X), *field.shape[1:]), field.dtype) for field in self._predict(X[:0])]

        def fill(rows: slice, _: Progress) -> None:
            for whole, chunk in zip(fields, self._predict(X[rows]), strict=True):
                whole[rows] = chunk

        in_parallel(fill, chunks(len(X), step), progress, n_jobs)
        return Predictions(*fields)

    def _predict(self, X: Floats) -> tuple[NDArray[np.generic], ...]:
        evidence = gather_evidence(X, self.partitioning, self.density, self.discriminant)
        label, rows = self.weighing.decide(evidence), np.arange(len(X))
        scores = self.weighing.scores(evidence)
        own = scores[label, rows]
        scores[label, rows] = -np.inf
        scores[label, rows] = np.maximum(own, scores.max(axis=0) + _LEAD)
        return (
            label,
            softmax(scores, axis=0).T,
            self.calibration.trust(evidence, self.weighing, label),
            evidence.inside,
            evidence.enclosed.sum(axis=0) > 1,
            evidence.partitions[label, rows],
        )


def fit_model(
    X: Floats, y: Ints, partitioning: Partitioning, seed: int = 0, progress: Progress = silent
) -> SEPModel:
    """Tune the density of partitioned rows X (n, d) of classes y (n,), and calibrate the trust."""
    discriminant = fit_discriminant_density(X, y, partitioning, int(y.max()) + 1)
    if y.min() == y.max():
        return SEPModel(partitioning, fit_density(X, y, partitioning), discriminant, held_out_accuracy=1.0)
    frame = fit_frame(X)
    folds = make_folds(X, y, partitioning, frame, seed, part(progress, 0, 0.6))
    smoothing = choose_smoothing(folds, frame, part(progress, 0.6, 0.9))
    evidence, truth = held_out_evidence(folds, frame, smoothing)
    weighing = choose_weighing(evidence, truth, part(progress, 0.9, 1))
    return SEPModel(
        partitioning,
        density_from(Moments(X, partitioning, frame, int(y.max()) + 1), frame, smoothing),
        discriminant,
        held_out_accuracy=float(np.mean(weighing.decide(evidence) == truth)),
        weighing=weighing,
        calibration=calibrate(evidence, weighing, truth),
    )
