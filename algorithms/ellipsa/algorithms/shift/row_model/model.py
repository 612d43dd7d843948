"""What the training rows say about any other row.

Held-out reference rows and batch rows are equally new to the model, so they can be compared.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import softmax

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.pca import principal_components
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.sepc.density import PartitionDensity, fit_density
from ellipsa.algorithms.sepc.partitioning import Partitioning, partition_rows
from ellipsa.algorithms.shift.constants import CONSTANTS

from .embedding import Embedding, fit_embedding
from .mixture import Mixture, fit_mixture
from .neighbours import Neighbours, fit_neighbours

NO_LABEL = -1
NEW_CLASS = -2
_MOST_DIMENSIONS = 40
_CELLS_AT_ONCE = 100_000
_MOST_ROWS_AT_ONCE = 1_000
_FEWEST_LABELLED = 10
_BIN_CENTERS = np.linspace(-8, 8, 129)


@dataclass(frozen=True, eq=False)
class Measures:
    """Of n rows, which run along the last axis."""

    coordinates: Floats
    """(d, n) in the model's embedding."""
    outlyingness: Floats
    """(3, n) minus the log density, the log distance to the nearest rows, and that against their own."""
    marginal_surprisal: Floats
    """(n,) minus the log density if the columns were independent."""
    gradient: Floats
    """(d, n) minus the log density's gradient: how far each coordinate is from what the others suggest."""
    residuals: Floats
    """(d, n) the same by the nearest rows."""
    responsibilities: Floats
    """(components, n) the mixture's."""
    posterior: Floats
    """(classes, n)"""

    def take(self, rows: Ints | slice) -> Measures:
        return Measures(*(getattr(self, field.name)[..., rows] for field in fields(self)))


def join(parts: list[Measures]) -> Measures:
    return Measures(*(np.concatenate([getattr(p, f.name) for p in parts], axis=-1) for f in fields(Measures)))


@dataclass(frozen=True, eq=False)
class PartitionClassifier:
    """The SEP-C partition of the training rows: of the labelled ones, or of all as one class."""

    members: Ints
    points: Floats
    """(members, r)"""
    classes: Ints
    """The class behind each of the partition's labels. Empty without two classes."""
    partitioning: Partitioning
    density: PartitionDensity
    votes: Floats
    """(training rows, classes) 1 for each row's own class."""

    def posterior(self, points: Floats, nearest: Ints, squared: Floats) -> Floats:
        """(classes, n) the mean of the partition's opinion and that of the nearest rows."""
        if not len(self.classes):
            return np.empty((0, len(points)))
        by_neighbours = np.einsum("nk,nkc->cn", 1 / (squared + 0.01), self.votes[nearest]) + 1e-9
        by_partition = softmax(self.density.log_joint(points).T, axis=0)
        return (by_partition + by_neighbours / by_neighbours.sum(axis=0)) / 2


@dataclass(frozen=True, eq=False)
class RowModel:
    embedding: Embedding
    basis: Floats
    """(d, r) the directions in which the training rows vary most. The ellipsoids live there."""
    mixture: Mixture
    neighbours: Neighbours
    log_histograms: Floats
    """(d, bins) of each coordinate alone."""
    classifier: PartitionClassifier

    def chunks(self, n_rows: int, progress: Progress) -> Iterator[slice]:
        step = min(_MOST_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(self.basis))
        for start in range(0, n_rows, step):
            progress(start / n_rows)
            yield slice(start, start + step)

    def outlyingness(self, rows: Floats) -> Floats:
        """`Measures.outlyingness` alone, which is all that a row's score needs."""
        X = self.embedding.transform(rows)
        log_density = self.mixture.expect(self.basis.T @ X.T)[0]
        return np.vstack([-log_density, self.neighbours.search(X).outlyingness])

    def measure(self, rows: Floats, progress: Progress) -> Measures:
        return join([self._measure(rows[chunk]) for chunk in self.chunks(len(rows), progress)])

    def _measure(self, rows: Floats) -> Measures:
        X = self.embedding.transform(rows)
        points = self.basis.T @ X.T
        log_density, gradient, responsibilities = self.mixture.measure(points)
        found = self.neighbours.search(X)
        measures = (
            X.T,
            np.vstack([-log_density, found.outlyingness]),
            -np.take_along_axis(self.log_histograms, _bins(X.T), axis=1).sum(axis=0),
            self.basis @ gradient,
            self.neighbours.residuals(found),
            responsibilities,
            self.classifier.posterior(points.T, found.nearest, found.squared),
        )
        return Measures(*(np.ascontiguousarray(measure, dtype=np.float32) for measure in measures))


def fit_row_model(rows: Floats, categorical: Bools, y: Ints, progress: Progress) -> RowModel:
    """Fit (n, c) rows that are in random order."""
    embedding = fit_embedding(rows, categorical)
    X = embedding.transform(rows)
    variances, directions = principal_components(X - X.mean(axis=0))
    rank = np.count_nonzero(variances > 1e-9)
    basis = directions[:, ::-1][:, : np.clip(rank, 1, _MOST_DIMENSIONS)]
    return RowModel(
        embedding,
        basis,
        fit_mixture(basis.T @ X.T, part(progress, 0.05, 0.2)),
        fit_neighbours(X, variances, directions),
        _log_histograms(X),
        _fit_classifier(X @ basis, y, part(progress, 0.3, 1)),
    )


def _fit_classifier(points: Floats, y: Ints, progress: Progress) -> PartitionClassifier:
    members = np.flatnonzero(y != NO_LABEL)
    classes, labels = np.unique(y[members], return_inverse=True)
    if len(members) < _FEWEST_LABELLED or len(classes) < 2:
        members, classes, labels = np.arange(len(points)), classes[:0], np.zeros(len(points), np.int64)
    partitioning = partition_rows(points[members], labels, progress=progress)
    density = fit_density(points[members], labels, partitioning)
    votes = (y[:, None] == classes).astype(np.float32)
    return PartitionClassifier(members, points[members], classes, partitioning, density, votes)


def _bins(coordinates: Floats) -> Ints:
    width = _BIN_CENTERS[1] - _BIN_CENTERS[0]
    return np.rint((coordinates - _BIN_CENTERS[0]) / width).clip(0, len(_BIN_CENTERS) - 1).astype(np.intp)


def _log_histograms(X: Floats) -> Floats:
    counts = np.array([np.bincount(bins, minlength=len(_BIN_CENTERS)) for bins in _bins(X.T)])
    blur = np.exp(-np.square((_BIN_CENTERS[:, None] - _BIN_CENTERS) / CONSTANTS.bandwidth) / 2)
    return np.log(counts @ blur + 0.4)
