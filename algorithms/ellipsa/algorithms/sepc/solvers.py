"""The choice between the fast solvers of SEP-C's two programs and the reference ones."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.geometry.enclosing import VolumeSolver
from ellipsa.algorithms.geometry.minimum_volume import solve_minimum_volume
from ellipsa.algorithms.geometry.reduced_hulls import hull_gaps


class Solvers(NamedTuple):
    volume: VolumeSolver
    hull_gaps: Callable[[Floats, Floats, Iterable[tuple[int, int]], float], Iterator[Floats]]
    may_approximate: bool = False
    """Whether many rows in many columns may get an ellipsoid that is only near the smallest."""


def solvers_named(name: str) -> Solvers:
    if name == "fast":
        return Solvers(solve_minimum_volume, hull_gaps, may_approximate=True)
    if name == "reference":
        from ellipsa.algorithms.geometry import reference  # cvxpy is slow to import

        return Solvers(reference.solve_minimum_volume, reference.hull_gaps)
    raise ValueError(f'solver must be "fast" or "reference", got {name!r}.')
