"""Which members an ellipsoid gives up."""

import numpy as np

from ..arrays import Bools, Floats
from ..geometry.ellipsoid import Ellipsoid
from .solvers import Solvers

_HULL_ROWS = 256
_HULL_SHARE = 0.5
_HULL_TOL = 1e-2
K = dict(curve=0.5, lo=0.5, hi=0.9, p=0.3, share=0.5, pool=4, tol=1e-2, geo=1)


def cut(members: Floats, intruders: Floats, ellipsoid: Ellipsoid, room: float, solvers: Solvers) -> Bools:
    own = (members - ellipsoid.center) @ ellipsoid.whitener
    foreign = (_thinned(intruders) - ellipsoid.center) @ ellipsoid.whitener
    some = _thinned(own)
    away = solvers.hull_gap(some, foreign, _reduced(some), _reduced(foreign), _HULL_TOL)
    if not away.any():
        away = some.mean(axis=0) - foreign.mean(axis=0)
        away = _longest(some, ellipsoid, away)
    away /= (away @ away) ** 0.5
    depth = own @ away - K["curve"] * np.einsum("ij,ij->i", own, own)
    foreign_depth = foreign @ away - K["curve"] * np.einsum("ij,ij->i", foreign, foreign)
    rank = len(foreign) - 1 - int(room * len(foreign))
    clear = np.count_nonzero(depth > np.partition(foreign_depth, rank)[rank]) / len(own)
    share = min(max(clear, K["lo"]), K["hi"], max(room ** K["p"], K.get("lo2", 0.8)))
    dropped = min(max(round(len(own) * (1 - share)), 1), len(own) - 1)
    keep = np.ones(len(own), dtype=bool)
    keep[np.argpartition(depth, dropped)[:dropped]] = False
    return keep


def _longest(some, ellipsoid, away):
    axis = np.linalg.eigh(ellipsoid.span @ ellipsoid.span.T)[1][:, -1]
    return axis if axis @ away >= 0 else -axis


def _thinned(rows: Floats) -> Floats:
    return rows[:: 1 + (len(rows) - 1) // _HULL_ROWS]


def _reduced(rows: Floats) -> int:
    return max(int(len(rows) * K["share"]), 1)
