"""The features of the background model: linear, additive nonlinear, and broad and narrow RBF features."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.pca import leading_axes
from ellipsa.algorithms.disjuncts.constants import CONSTANTS

_MAX_INPUTS = 96
_AXES_POINTS = 4000
_LONGEST_LINE = 30.0
"""In standard deviations."""


@dataclass(frozen=True, eq=False)
class _RbfFeatures:
    """Nyström features of a Gaussian kernel."""

    centers: Floats
    gamma: float
    whitening: Floats

    @staticmethod
    def at(centers: Floats, gamma: float) -> _RbfFeatures:
        values, vectors = np.linalg.eigh(_kernel(centers.astype(np.float64), centers, gamma))
        kept = values > 1e-4 * values[-1]
        return _RbfFeatures(centers, gamma, (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32))

    def __call__(self, inputs: Floats) -> Floats:
        return _kernel(inputs, self.centers, self.gamma) @ self.whitening


@dataclass(frozen=True, eq=False)
class Basis:
    axes: Floats | None
    """The principal axes that stand in for the columns of a wide table."""
    graded: Ints
    """The inputs with more than two values."""
    kernels: tuple[_RbfFeatures, ...]

    def __call__(self, X: Floats) -> Floats:
        return np.hstack(self.families(X))

    def families(self, X: Floats) -> list[Floats]:
        """The features in families, each of which adds about 1 to a row's squared length."""
        lines = _lines(X, self.axes)
        compressed = _compressed(lines)
        nonlinear = np.hstack(
            [(lines - compressed)[:, self.graded], np.tanh(compressed[:, self.graded] / 2) ** 2 * 2]
        )
        scale = np.float32(max(1, lines.shape[1]) ** -0.5)
        constant = np.ones((len(X), 1), dtype=np.float32)
        return [constant, scale * lines, scale * nonlinear, *(rbf(compressed) for rbf in self.kernels)]


def choose_basis(X: Floats) -> Basis:
    """A basis for the points `X` (m, d), which come in a random order."""
    sample = X[:_AXES_POINTS]
    axes = leading_axes(_compressed(sample), _MAX_INPUTS) if X.shape[1] > _MAX_INPUTS else None
    inputs = _compressed(_lines(sample, axes))
    graded = np.flatnonzero(((inputs > inputs.min(axis=0)) & (inputs < inputs.max(axis=0))).any(axis=0))
    centers = inputs[: min(CONSTANTS.narrow_centers, len(X) // 3)]
    spread = max(2 * float(inputs.var(axis=0).sum()), 1e-3)
    # A kernel narrower than the gaps between its centres would leave most rows untouched.
    gap = float(np.median(nearest(centers, centers, 2)[1][:, 1])) ** 2
    narrow = 1 / max(gap, spread / CONSTANTS.max_gamma)
    return Basis(
        axes,
        graded,
        (_RbfFeatures.at(centers[: CONSTANTS.broad_centers], 0.7 / spread), _RbfFeatures.at(centers, narrow)),
    )


def _kernel(inputs: Floats, centers: Floats, gamma: float) -> Floats:
    exponents = inputs @ (2 * gamma * centers).T
    exponents -= gamma * (inputs**2).sum(axis=1)[:, None]
    exponents -= gamma * (centers**2).sum(axis=1)
    # Clipped, because the denormal numbers of far centres are very slow.
    return np.exp(np.maximum(exponents, -20, out=exponents), out=exponents)


def _lines(X: Floats, axes: Floats | None) -> Floats:
    clipped = np.clip(X, -_LONGEST_LINE, _LONGEST_LINE)
    return clipped if axes is None else clipped @ axes


def _compressed(values: Floats) -> Floats:
    """Values with their long tails drawn in."""
    return 2 * np.arcsinh(values / 2)
