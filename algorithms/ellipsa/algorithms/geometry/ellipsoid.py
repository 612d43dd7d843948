"""An ellipsoid that may be flat, and what can be asked of it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from ellipsa.algorithms.common.arrays import Bools, Floats

_CHUNK_CELLS = 49_152  # a chunk and its products stay in the processor's cache
_MIN_CHUNK_ROWS = 256
_LONG_ROW = 24  # columns, from which turning the rows costs more than it saves
_SMALLEST_AXIS_RATIO = 1e-12
_BISECTIONS = 50


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """The points `center + a @ span + b * thickness` with |a|^2 + |b|^2 <= 1.

    Rows that fill only r of the d dimensions give r rows of `span`, and a small `thickness` in d - r
    columns. A few rows in many columns therefore cost r x d numbers, not d x d.

    Parameters
    ----------
    center : array (d,)
    span : array (r, d)
        Conjugate semi-axes.
    whitener : array (d, r)
        Gives `a` from an offset to the centre. Its rows are 0 where there is a thickness.
    thickness : array (d,)
        0 in the r columns that `whitener` reads.

    References
    ----------
    Niranjan and Rao, "Handling shift and irregularities in data through sequential ellipsoidal partitioning".

    Examples
    --------
    >>> oval = Ellipsoid(np.zeros(2), np.diag([2.0, 1.0]), np.diag([0.5, 1.0]), np.zeros(2))
    >>> oval.distance([[2, 0], [0, 2]]).tolist()
    [1.0, 2.0]
    """

    center: Floats
    span: Floats
    whitener: Floats
    thickness: Floats

    @property
    def log_volume(self) -> float:
        """The natural logarithm of the volume in all d dimensions."""
        half = len(self.center) / 2
        thin = self.thickness > 0
        stretch = np.linalg.slogdet(self.span[:, ~thin])[1] + np.log(self.thickness[thin]).sum()
        return float(half * np.log(np.pi) - gammaln(half + 1) + stretch)

    def distance(self, X: ArrayLike) -> Floats:
        """(n,) for rows (n, d): 0 at the centre and 1 on the surface."""
        rows = np.atleast_2d(X)
        if rows.ndim != 2 or rows.shape[1] != len(self.center):
            raise ValueError(f"Expected rows of {len(self.center)} columns, got shape {rows.shape}.")
        return np.sqrt(self.squared_distance(rows))

    def contains(self, X: ArrayLike) -> Bools:
        """(n,) whether each row lies inside or on the surface."""
        return self.distance(X) <= 1

    def squared_distance(self, X: Floats) -> Floats:
        """The square of `distance`, without its checks, for inner loops."""
        step = max(_CHUNK_CELLS // len(self.center), _MIN_CHUNK_ROWS)
        if len(X) > step:
            return np.concatenate([self.squared_distance(X[i : i + step]) for i in range(0, len(X), step)])
        # Rows become columns here, since numpy is quickest along a long last axis.
        if len(self.span) == len(self.center):
            within: Floats = self.whitener.T @ X.T
            within -= (self.center @ self.whitener)[:, None]
            return np.einsum("ij,ij->j", within, within)
        offsets = np.subtract(X.T, self.center[:, None], order="C" if X.shape[1] < _LONG_ROW else "F")
        within, thin = self.whitener.T @ offsets, self.thickness > 0
        beside = (offsets[thin] - self.span[:, thin].T @ within) / self.thickness[thin, None]
        return np.einsum("ij,ij->j", within, within) + np.einsum("ij,ij->j", beside, beside)

    def scaled(self, factor: float) -> Ellipsoid:
        """The same shape round the same centre, `factor` times as long."""
        return Ellipsoid(self.center, self.span * factor, self.whitener / factor, self.thickness * factor)

    def principal_axes(self) -> tuple[Floats, Floats]:
        """Unit directions in the columns of a (d, d) array, and their radii (d,), longest first."""
        _, radii, directions = np.linalg.svd(self._semi_axes())
        return directions.T, radii

    def shadow(self, basis: ArrayLike) -> Ellipsoid:
        """The exact image under `x @ basis`, for a basis (d, k)."""
        basis = np.asarray(basis, dtype=float)
        semi_axes = np.vstack([self.span @ basis, self.thickness[:, None] * basis])
        _, radii, directions = np.linalg.svd(semi_axes, full_matrices=False)
        radii = np.maximum(radii, _SMALLEST_AXIS_RATIO * (radii[0] or 1.0))
        return Ellipsoid(
            self.center @ basis, radii[:, None] * directions, directions.T / radii, np.zeros(len(radii))
        )

    def intersects(self, other: Ellipsoid) -> bool:
        """Whether the two share a point.

        With shape matrices A and B and centres v apart, they are disjoint exactly when the concave
        function v' inv(A / (1 - s) + B / s) v exceeds 1 for some s between 0 and 1.
        """
        # In coordinates where A + B = I both are diagonal, and neither needs inverting, however flat.
        both, triangle = np.linalg.qr(np.vstack([self._semi_axes(), other._semi_axes()]))
        d = len(self.center)
        _, own, rotation = np.linalg.svd(both[:d])
        a, b = own**2, np.square(both[d:] @ rotation.T).sum(axis=0)
        v = np.square(rotation @ np.linalg.solve(triangle.T, other.center - self.center))
        low, high = 0.0, 1.0
        for _ in range(_BISECTIONS):
            s = (low + high) / 2
            blend = a * s + b * (1 - s)
            if s * (1 - s) * (v / blend).sum() > 1:
                return False
            rising = (v * (b * (1 - s) ** 2 - a * s**2) / blend**2).sum() > 0
            low, high = (s, high) if rising else (low, s)
        return True

    def _semi_axes(self) -> Floats:
        """(d, d) whose rows map the unit ball onto the centred ellipsoid."""
        return np.vstack([self.span, np.diag(self.thickness)[self.thickness > 0]])
