import cvxpy
import numpy as np
import pytest

from ellipsa.algorithms.geometry import reference
from ellipsa.algorithms.geometry.reduced_hulls import hull_gaps


def test_lowering_k_narrows_the_gap_until_the_hulls_overlap():
    A, B = np.array([[0.0], [6], [9]]), np.array([[1.0], [-1], [-3]])
    assert np.ravel(list(hull_gaps(A, B, [(3, 3), (2, 2), (1, 1)]))) == pytest.approx([6, 3])


def test_xor_has_no_gap():
    assert list(hull_gaps(np.array([[0.0, 0], [1, 1]]), np.array([[0.0, 1], [1, 0]]), [(2, 2)])) == []


@pytest.mark.parametrize("d", [2, 8, 70])
@pytest.mark.parametrize("tied", [False, True])
def test_the_gaps_are_the_quadratic_programs(d, tied):
    rng = np.random.default_rng(d)
    A, B = rng.normal(size=(60, d)) + 2 / d**0.5, rng.normal(size=(40, d))
    if tied:
        A, B = A.round(), B.round()
    ks = [(60, 40), (45, 30), (30, 20), (1, 1)]
    fast, exact = list(hull_gaps(A, B, ks, tol=1e-9)), list(reference.hull_gaps(A, B, ks))
    assert len(fast) >= 2
    assert np.array(fast) == pytest.approx(np.array(exact), abs=2e-3)


def test_a_failing_reference_solver_says_what_to_do(monkeypatch):
    def fail(*args, **options):
        raise cvxpy.SolverError

    monkeypatch.setattr(cvxpy.Problem, "get_problem_data", fail)
    with pytest.raises(RuntimeError, match='solver="fast"'):
        reference.minimum_volume(np.eye(3, 2))
