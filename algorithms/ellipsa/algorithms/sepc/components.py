"""The mean and shape that each partition lends to the density, steadied by those of its class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.pca import leading_axes

from .constants import SEPC
from .partitioning import Partitioning
from .scales import column_units

_AXES_SAMPLE = 1000
_CHUNK_CELLS = 131_072
_FEWEST_CHUNK_ROWS = 64
_MOMENT_ROWS = 20_000
_SMALLEST_VARIANCE = 1e-8


@dataclass(frozen=True, eq=False)
class Frame:
    """The centred and comparably scaled coordinates in which the density lives."""

    origin: Floats
    units: Floats
    axes: Floats | None

    def place(self, X: Floats) -> Floats:
        scaled = (X - self.origin) / self.units
        return scaled if self.axes is None else scaled @ self.axes


def fit_frame(X: Floats) -> Frame:
    sample = X[sample_rows(len(X), _AXES_SAMPLE)]
    origin, units = sample.mean(axis=0), column_units(X)
    wide = X.shape[1] > SEPC.density_columns
    return Frame(origin, units, leading_axes(sample / units, SEPC.density_columns) if wide else None)


class Axes:
    """A mean (p, r) and r directions, the rows of (p, r, r), for each of p partitions."""

    def __init__(self, means: Floats, directions: Floats) -> None:
        self.directions = directions
        self.size = means.size
        # With a 1 after each row, one matrix product serves all partitions.
        self._affine = np.dstack([directions, -directions @ means[:, :, None]]).reshape(self.size, -1)

    def offsets(self, Z: Floats) -> Floats:
        """(p, r, n): rows Z (n, r) from each mean, along its directions."""
        lifted = np.ones((Z.shape[1] + 1, len(Z)))
        lifted[:-1] = Z.T
        return (self._affine @ lifted).reshape(*self.directions.shape[:2], len(Z))

    def chunks(self, n_rows: int) -> Iterator[slice]:
        """Runs of rows whose offsets fit the processor's cache. There is at least one."""
        step = max(_CHUNK_CELLS // self.size, _FEWEST_CHUNK_ROWS)
        return (slice(start, start + step) for start in range(0, max(n_rows, 1), step))


class Moments:
    """The sizes, means and scatter matrices of the partitions and of the classes."""

    def __init__(self, X: Floats, partitioning: Partitioning, frame: Frame, n_classes: int) -> None:
        partitions = partitioning.partitions
        self.labels: Ints = np.array([partition.label for partition in partitions])
        self.sizes = np.array([len(partition.rows) for partition in partitions])
        means, scatters = [], []
        for partition in partitions:
            rows = frame.place(X[partition.rows[sample_rows(len(partition.rows), _MOMENT_ROWS)]])
            means.append(rows.mean(axis=0))
            rows -= means[-1]
            scatters.append(rows.T @ rows * (len(partition.rows) / len(rows)))
        self._means, self._scatters = np.array(means), np.array(scatters)

        self.membership = (np.arange(n_classes)[:, None] == self.labels).astype(float)
        self.class_sizes = self.membership @ self.sizes
        class_means = (self.membership * self.sizes) @ self._means / np.maximum(self.class_sizes, 1)[:, None]
        self._to_class = class_means[self.labels] - self._means
        between = self.sizes[:, None, None] * self._to_class[:, :, None] * self._to_class[:, None, :]
        self._class_scatters = np.tensordot(self.membership, self._scatters + between, 1)
        self._pooled = self._class_scatters.sum(axis=0) / self.sizes.sum()

    def shapes(self, prior_rows: float) -> tuple[Floats, Floats, Floats]:
        """Means (p, r), principal directions in the rows of (p, r, r), and variances (p, r) along them.

        Each partition borrows `prior_rows` rows from its class, and each class as many from all classes.
        """
        of_class = (self._class_scatters + prior_rows * self._pooled) / (self.class_sizes + prior_rows)[
            :, None, None
        ]
        borrowed = prior_rows / (self.sizes + prior_rows)
        covariances = (self._scatters / prior_rows + of_class[self.labels]) * borrowed[:, None, None]
        # A mean moves one standard deviation at most, so that a far group keeps its place.
        squared_way = np.square(self._to_class).sum(axis=1) + _SMALLEST_VARIANCE
        spread = np.sqrt(np.abs(((self._to_class @ self._pooled) * self._to_class).sum(axis=1)))
        pull = np.minimum(SEPC.mean_shrinkage * borrowed, spread / squared_way)
        variances, axes = np.linalg.eigh(covariances)
        return self._means + pull[:, None] * self._to_class, axes.mT, np.maximum(variances, 0)

    def shrunk(self, variances: Floats, shrinkage: float | Floats) -> Floats:
        """Variances moved by the fraction `shrinkage` towards those of one ball for all partitions."""
        return (1 - shrinkage) * variances + shrinkage * self._pooled.diagonal().mean() + _SMALLEST_VARIANCE

    @property
    def log_mixing_weights(self) -> Floats:
        """(p,) of each partition within its class."""
        return np.log(self.sizes / self.class_sizes[self.labels])

    @property
    def log_priors(self) -> Floats:
        """(k,) minus infinity for a class without rows."""
        with np.errstate(divide="ignore"):
            return np.log(self.class_sizes / self.sizes.sum())


def log_student(squared: Floats, freedom: float, dimension: int) -> Floats:
    """The log density of a standard Student-t distribution at these squared distances."""
    power = (freedom + dimension) / 2
    constant = gammaln(power) - gammaln(freedom / 2) - dimension / 2 * np.log(freedom * np.pi)
    return float(constant + power * np.log(freedom)) - power * np.log(squared + freedom)


def log_sums(log_components: Floats, membership: Floats) -> Floats:
    """Add up components (..., p, n) by class (k, p). A class that underflows stays finite, far behind."""
    top = log_components.max(axis=-2, keepdims=True)
    return top + np.log(membership @ np.exp(log_components - top) + np.finfo(top.dtype).tiny)
