"""Predictions from a partition and its density."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..arrays import Bools, Floats, Ints
from ..progress import Progress, silent
from .density import PartitionDensity, fit_density
from .partitioning import Partitioning


@dataclass(frozen=True, eq=False)
class Predictions:
    label: Ints
    proba: Floats
    trust: Floats
    inside: Ints
    contested: Bools
    partition: Ints

    def reason(self, row: int, class_names: Sequence[str]) -> str:
        name = f"partition {self.partition[row] + 1} (“{class_names[self.label[row]]}”)"
        if self.contested[row]:
            return f"Inside ellipsoids of several classes; most like {name}."
        return f"Inside {name}." if self.inside[row] else f"Outside all ellipsoids; nearest to {name}."


@dataclass(frozen=True, eq=False)
class SEPModel:
    partitioning: Partitioning
    density: PartitionDensity
    held_out_accuracy: float

    def predict(self, X: Floats, progress: Progress = silent) -> Predictions:
        holds = np.stack([p.ellipsoid.contains(X) for p in self.partitioning.partitions], 1)
        labels = self.density.labels
        claims = np.stack([holds[:, labels == c].any(axis=1) for c in range(labels.max() + 1)], 1)
        sole = claims.sum(axis=1) == 1
        proba = softmax(np.where(sole[:, None] & ~claims, -np.inf, self.density.log_joint(X)), axis=1)
        label = proba.argmax(axis=1)
        parts = np.where(labels == label[:, None], self.density.log_components(X) + 1e9 * holds, -np.inf)
        return Predictions(
            label, proba, proba.max(axis=1), holds.sum(axis=1), claims.sum(axis=1) > 1, parts.argmax(axis=1)
        )


def fit_model(
    X: Floats, y: Ints, partitioning: Partitioning, seed: int = 0, progress: Progress = silent
) -> SEPModel:
    return SEPModel(partitioning, fit_density(X, y, partitioning), float("nan"))
