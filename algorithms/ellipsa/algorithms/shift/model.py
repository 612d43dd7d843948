"""What the training rows say about any other row, and the probes that this gives.

Held-out reference rows and batch rows are strangers to the model alike, so they can be compared.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import logsumexp

from ..arrays import Bools, Floats, Ints
from ..progress import Progress, part
from ..sepc.density import PartitionDensity, fit_density
from ..sepc.partitioning import Partitioning, partition_rows
from .embedding import Embedding, fit_embedding, sum_by_source
from .neighbours import Neighbours, fit_neighbours
from .probes import Aspect, Probes, novelty_probes, squash, standardised

NO_LABEL = -1
NEW_CLASS = -2
_MOST_DIMENSIONS = 40
_CELLS_AT_ONCE = 50_000
_MOST_ROWS_AT_ONCE = 2_000
_FEWEST_LABELLED = 10
_PARTITIONS_WATCHED = 20


@dataclass(frozen=True, eq=False)
class Measures:
    """Of n rows, which run along the last axis."""

    oddness: Floats
    """(3, n) minus the log density, and the two distances of `Neighbours.measure`."""
    pull: Floats
    """(d, n) minus the density's gradient: how far each coordinate is from what the others suggest."""
    residuals: Floats
    """(d, n) the same by the nearest rows."""
    coordinates: Floats
    """(d, n)"""
    posterior: Floats
    """(classes, n)"""
    partition: Ints

    def take(self, rows: Ints) -> "Measures":
        return Measures(*(getattr(self, field.name).take(rows, axis=-1) for field in fields(self)))


def join(parts: list[Measures]) -> Measures:
    return Measures(*(np.concatenate([getattr(p, f.name) for p in parts], axis=-1) for f in fields(Measures)))


@dataclass(frozen=True, eq=False)
class RowModel:
    embedding: Embedding
    basis: Floats
    """(d, r) the directions in which the training rows vary most. The ellipsoids live there."""
    members: Ints
    """The training rows that were partitioned."""
    points: Floats
    """(members, r)"""
    classes: Ints
    """The class of each row of `Measures.posterior`. Empty without two classes."""
    partitioning: Partitioning
    density: PartitionDensity
    neighbours: Neighbours

    def chunks(self, n_rows: int, progress: Progress) -> Iterator[slice]:
        step = min(_MOST_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(self.basis))
        for start in range(0, n_rows, step):
            progress(start / n_rows)
            yield slice(start, start + step)

    def measure(self, rows: Floats, progress: Progress) -> Measures:
        return join([self._measure(rows[chunk]) for chunk in self.chunks(len(rows), progress)])

    def _measure(self, rows: Floats) -> Measures:
        X = self.embedding.transform(rows)
        points = X @ self.basis
        log_joint = self.density.log_joint(points)
        log_density = logsumexp(log_joint, axis=1)
        distances, residuals = self.neighbours.measure(X)
        return Measures(
            np.vstack([-log_density, distances]),
            (-self.basis @ self.density.gradient(points).T).astype(np.float32),
            residuals,
            X.T.astype(np.float32),
            np.exp(log_joint.T - log_density).astype(np.float32),
            self.density.component(points),
        )


def fit_row_model(rows: Floats, categorical: Bools, y: Ints, progress: Progress) -> RowModel:
    embedding = fit_embedding(rows, categorical)
    X = embedding.transform(rows)
    basis = _main_directions(X)
    members = np.flatnonzero(y != NO_LABEL)
    classes, labels = np.unique(y[members], return_inverse=True)
    if len(members) < _FEWEST_LABELLED or len(classes) < 2:
        members, classes, labels = np.arange(len(X)), classes[:0], np.zeros(len(X), np.int64)
    points = X[members] @ basis
    partitioning = partition_rows(points, labels, progress=part(progress, 0, 0.9))
    density = fit_density(points, labels, partitioning)
    return RowModel(embedding, basis, members, points, classes, partitioning, density, fit_neighbours(X))


def _main_directions(X: Floats) -> Floats:
    centred = X - X.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    rank = np.count_nonzero(variances > 1e-9 * variances[-1])
    return directions[:, ::-1][:, : np.clip(rank, 1, _MOST_DIMENSIONS)]


def model_probes(model: RowModel, measures: Measures, rng: np.random.Generator) -> Iterator[Probes]:
    sources = model.embedding.sources
    centred = standardised(measures.coordinates)
    total_scatter = []
    for residuals in (measures.pull, measures.residuals):
        offset = standardised(residuals)
        scatter, columns = sum_by_source(np.square(offset), sources)
        total_scatter.append(scatter.sum(axis=0))
        yield Probes(Aspect.OFFSET, offset, sources)
        yield Probes(Aspect.SCATTER, scatter, columns)
        yield Probes(Aspect.STRETCH, sum_by_source(squash(offset * centred), sources)[0], columns)
    yield from novelty_probes(np.vstack([measures.oddness, *total_scatter]), rng)
    watched = np.arange(min(_PARTITIONS_WATCHED, len(model.partitioning.partitions)))
    yield Probes(
        Aspect.OCCUPANCY, (measures.partition == watched[:, None]).astype(np.float32), details=watched
    )
    if len(model.classes):
        yield Probes(Aspect.LIKELY_CLASS, measures.posterior, details=model.classes)


def class_probes(y: Ints) -> Iterator[Probes]:
    classes = np.unique(y)
    yield Probes(Aspect.CLASS, (y == classes[:, None]).astype(np.float32), details=classes)


def is_wrong(model: RowModel, posterior: Floats, y: Ints) -> Bools:
    return model.classes[posterior.argmax(axis=0)] != y


def accuracy_probes(model: RowModel, posterior: Floats, y: Ints) -> Iterator[Probes]:
    belief = np.sum(posterior, axis=0, where=y == model.classes[:, None])
    yield Probes(Aspect.ERROR, is_wrong(model, posterior, y)[None].astype(np.float32))
    yield Probes(Aspect.LOSS, -np.log(belief[None] + 0.02))
