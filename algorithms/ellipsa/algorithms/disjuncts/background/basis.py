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
    n_ordered: int
    """The columns before the indicators of categories."""
    axes: Floats | None
    """The principal axes that stand in for the columns of a wide table."""
    graded: Ints
    """The inputs with more than two values."""
    kernels: tuple[_RbfFeatures, ...]
    """Each sees the inputs and then the indicators, as far as its centres reach."""

    def __call__(self, X: Floats) -> Floats:
        return np.hstack(self.families(X))

    def families(self, X: Floats) -> list[Floats]:
        """The features in families, each of which adds about 1 to a row's squared length."""
        lines, levels = _lines(X[:, : self.n_ordered], self.axes), X[:, self.n_ordered :]
        compressed = _compressed(lines)
        nonlinear = np.hstack(
            [(lines - compressed)[:, self.graded], np.tanh(compressed[:, self.graded] / 2) ** 2 * 2]
        )
        scale, level_scale = (np.float32(max(1, block.shape[1]) ** -0.5) for block in (lines, levels))
        inputs = np.hstack([compressed, levels])
        kernels = [rbf(inputs[:, : rbf.centers.shape[1]]) for rbf in self.kernels]
        constant = np.ones((len(X), 1), dtype=np.float32)
        return [constant, scale * lines, scale * nonlinear, level_scale * levels, *kernels]


def choose_basis(X: Floats, n_ordered: int) -> Basis:
    """A basis for the points `X` (m, d), which come in a random order.

    Categories have families of their own, so that unrelated ones are shrunk away and blur no other kernel.
    """
    sample, levels = np.hsplit(X[:_AXES_POINTS], [n_ordered])
    axes = leading_axes(_compressed(sample), _MAX_INPUTS) if n_ordered > _MAX_INPUTS else None
    inputs = _compressed(_lines(sample, axes))
    graded = np.flatnonzero(((inputs > inputs.min(axis=0)) & (inputs < inputs.max(axis=0))).any(axis=0))
    main = inputs if n_ordered else levels
    kernels = [_rbf(main, CONSTANTS.broad_centers, narrow=False), _rbf(main, CONSTANTS.narrow_centers)]
    if n_ordered and levels.size:
        kernels.append(_rbf(np.hstack([inputs, levels]), CONSTANTS.broad_centers))
    return Basis(n_ordered, axes, graded, tuple(kernels))


def _rbf(inputs: Floats, count: int, narrow: bool = True) -> _RbfFeatures:
    centers = inputs[: min(count, len(inputs) // 3)]
    spread = max(2 * float(inputs.var(axis=0).sum()), 1e-3)
    # A kernel narrower than the gaps between its centres would leave most rows untouched.
    gap = float(np.median(nearest(centers, centers, 2)[1][:, 1])) ** 2
    return _RbfFeatures.at(centers, 1 / max(gap, spread / CONSTANTS.max_gamma) if narrow else 0.7 / spread)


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
