"""The smallest ellipsoid round any set of rows: flat, repeated, single or very many."""

from collections.abc import Callable
from itertools import count

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dtrtri

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.progress import Progress, silent

from .affine_hull import AffineHull, affine_hull
from .ellipsoid import Ellipsoid
from .minimum_volume import solve_minimum_volume
from .near_minimum import solve_covariance, solve_near_minimum

type VolumeSolver = Callable[[AffineHull, float], tuple[Floats, Floats]]

_THICKNESS = 1e-6  # of a column's unit, along directions that the rows do not fill
_MARGIN = 1e-9
_ROUNDING = 8 * float(np.finfo(float).eps)
_DIRECT_ROWS = 3000  # larger sets are solved on a growing core of their outermost rows
_CORE_ROWS = 500
_NEAR_SURFACE = 0.8  # squared distance from which a row stays in the core
_QUICK_ROWS = 4000  # `enclose_quickly` solves for about this many, and takes in stray rows
_QUICK_ROUNDS = 2
_STRAY = 2.0  # a squared distance


def enclosing_ellipsoid(X: ArrayLike, tol: float = 1e-5) -> Ellipsoid:
    """The minimum-volume ellipsoid that contains every row of X.

    Parameters
    ----------
    X : array (n, d)
    tol : float
        Each axis is longer than the optimum's by at most about this fraction.

    Returns
    -------
    Ellipsoid
        Directions that the rows do not fill get a millionth of the column's range.

    References
    ----------
    Niranjan and Rao, "Handling shift and irregularities in data through sequential ellipsoidal partitioning".

    Examples
    --------
    >>> square = enclosing_ellipsoid([[0, 0], [0, 2], [2, 0], [2, 2]])
    >>> square.contains([[1, 1], [3, 3]]).tolist()
    [True, False]
    """
    rows = np.asarray(X, dtype=float)
    if rows.ndim != 2 or rows.size == 0:
        raise ValueError(f"X needs at least one row and one column, got shape {rows.shape}.")
    if not np.isfinite(rows).all():
        raise ValueError("X contains NaN or infinity.")
    if not tol > 0:
        raise ValueError(f"tol must be positive, got {tol}.")
    return enclose(rows, float(tol))


def enclose(
    X: Floats, tol: float, solve: VolumeSolver = solve_minimum_volume, progress: Progress = silent
) -> Ellipsoid:
    """`enclosing_ellipsoid` for checked float64 rows, with a choice of solver."""
    core = X if len(X) <= _DIRECT_ROWS else X[:: len(X) // _CORE_ROWS]
    first_round = True
    while True:
        ellipsoid, margin = _fit(core, tol, solve)
        squared = ellipsoid.squared_distance(X)
        if core is X:
            break
        on_core = ellipsoid.squared_distance(core)
        outside = np.flatnonzero(squared > on_core.max(initial=(1 + tol) ** 2) * (1 + margin))
        if len(outside) == 0:
            break
        if len(outside) > _CORE_ROWS:
            outside = outside[np.argpartition(squared[outside], -_CORE_ROWS)[-_CORE_ROWS:]]
        # Only the first core is pruned. Later ones only grow, so the loop ends.
        core = np.vstack([core[on_core > _NEAR_SURFACE] if first_round else core, X[outside]])
        first_round = False
        progress(0.0)
    return _holding(ellipsoid, squared, margin)


def enclose_quickly(X: Floats, tol: float, progress: Progress = silent) -> Ellipsoid:
    """As `enclose`, but only near the smallest, for work that grows no faster than the rows."""
    core = np.zeros(len(X), dtype=bool)
    core[:: 1 + (len(X) - 1) // _QUICK_ROWS] = True
    for rounds in count(1):
        ellipsoid, margin = _fit(X[core], tol, solve_near_minimum)
        squared = ellipsoid.squared_distance(X)
        worst = squared.max(where=~core, initial=0)
        if worst <= squared[core].max() * (_STRAY if rounds >= _QUICK_ROUNDS else 1 + tol):
            break
        if rounds == 1:
            core &= squared > _NEAR_SURFACE
        squared[core] = 0
        core[squared.argsort()[-_QUICK_ROWS // 2 :]] = True
        progress(0.0)
    return _holding(ellipsoid, squared, margin)


def covariance_ellipsoid(X: Floats) -> Ellipsoid:
    """The rows' mean and covariance, scaled so that their squared distances average 1. It may be flat."""
    return _fit(X, 0.0, solve_covariance)[0]


def _holding(ellipsoid: Ellipsoid, squared: Floats, margin: float) -> Ellipsoid:
    # Measured in the rows' own coordinates, so that neither `tol` nor rounding can leave one out.
    return ellipsoid.scaled(max(float(squared.max()), 1.0) ** 0.5 * (1 + margin))


def _fit(X: Floats, tol: float, solve: VolumeSolver) -> tuple[Ellipsoid, float]:
    """The solver's ellipsoid in the coordinates of X, and a bound on the rounding of its distances."""
    hull = affine_hull(X)
    rank, d = hull.basis.shape
    thickness = _THICKNESS * hull.units
    thickness[hull.columns] = 0
    whitener = np.zeros((d, rank))
    if rank == 0:
        return Ellipsoid(X[0].copy(), hull.basis, whitener, thickness), _MARGIN
    center, semi_axes = solve(hull, tol)
    span = semi_axes @ hull.basis
    whitener[hull.columns] = dtrtri(span[:, hull.columns])[0]
    margin = _MARGIN + _ROUNDING * float(((hull.units + np.abs(X[0])) @ np.abs(whitener)).sum())
    return Ellipsoid(X[0] + center @ hull.basis, span, whitener, thickness), margin
