"""The SEP-C paper's two programs as it states them, in cvxpy: slow, short, and the oracle in tests."""

from collections.abc import Iterable, Iterator

import cvxpy as cp
import numpy as np

from ellipsa.algorithms.common.arrays import Floats

from .affine_hull import AffineHull

_TOUCHING = 1e-4  # a gap below this share of the rows' spread is within the solver's error of 0


def solve_minimum_volume(hull: AffineHull, tol: float) -> tuple[Floats, Floats]:
    """Program 1, solved to the conic solver's own tolerance rather than `tol`."""
    return minimum_volume(hull.coordinates[1:].T)


def minimum_volume(X: Floats) -> tuple[Floats, Floats]:
    """Maximise log det A with |A x + b| <= 1 for all rows of X (n, d), which must fill their space.

    Returns the centre (d,) and upper triangular semi-axes (d, d).
    """
    d = X.shape[1]
    A, b = cp.Variable((d, d), PSD=True), cp.Variable((1, d))
    inside = cp.norm(X @ A + np.ones((len(X), 1)) @ b, axis=1) <= 1
    _solve(cp.Problem(cp.Maximize(cp.log_det(A)), [inside]), "CLARABEL", "SCS")
    semi_axes = np.linalg.inv(A.value)
    return -b.value[0] @ semi_axes, np.linalg.qr(semi_axes).R


def hull_gaps(A: Floats, B: Floats, ks: Iterable[tuple[int, int]], tol: float = 1e-6) -> Iterator[Floats]:
    """Program 2 for each (k_a, k_b): the shortest vector between the reduced hulls, until they overlap."""
    u, v = cp.Variable(len(A), nonneg=True), cp.Variable(len(B), nonneg=True)
    gap = A.T @ u - B.T @ v
    for k_a, k_b in ks:
        reduced = [cp.sum(u) == 1, cp.sum(v) == 1, u <= 1 / k_a, v <= 1 / k_b]
        _solve(cp.Problem(cp.Minimize(cp.sum_squares(gap) / 2), reduced), "OSQP", "CLARABEL")
        if np.linalg.norm(gap.value) <= _TOUCHING * np.ptp(np.vstack([A, B]), axis=0).max():
            return
        yield gap.value


def _solve(problem: cp.Problem, *solvers: str) -> None:
    """Solve with the first of `solvers` that succeeds."""
    for solver in solvers:
        try:
            # These are the steps of `problem.solve`, less its warning about an inaccurate solution, which
            # is still safe: the caller measures the result itself.
            data, chain, inverse_data = problem.get_problem_data(solver, solver_opts={})
            solution = chain.invert(chain.solve_via_data(problem, data, solver_opts={}), inverse_data)
        except cp.SolverError:
            continue
        if solution.status in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
            problem.unpack(solution)
            return
    raise RuntimeError(
        f'The reference solvers {" and ".join(solvers)} failed on these rows. Use solver="fast".'
    )
