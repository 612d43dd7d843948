import numpy as np

from ellipsa.algorithms.common.progress import silent
from ellipsa.algorithms.disjuncts.candidates.neighbourhoods import whole_candidates
from ellipsa.algorithms.disjuncts.columns import column_roles
from ellipsa.algorithms.disjuncts.points import distinct_points


def test_values_that_mostly_occur_once_are_not_codes():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=400), rng.integers(3, size=(400, 2))]
    X[:12, 2] = rng.normal(1, 0.1, 12)
    roles = column_roles(X, np.arange(400) % 2, np.arange(400), ())
    assert (roles.measured, roles.doubtful) == ([0, 2], [1])


def test_a_crowded_group_is_proposed_before_larger_loose_patches():
    rng = np.random.default_rng(0)
    X, y = rng.uniform(0, 6, (3000, 2)), np.zeros(3000, dtype=int)
    for center in np.ndindex(4, 4):
        y[np.argsort(np.linalg.norm(X - center - 1, axis=1))[:10]] = 1
    X, y = np.vstack([X, rng.normal(5.5, 0.005, (8, 2))]), np.r_[y, np.ones(8, dtype=int)]
    points = distinct_points(X, y, (), silent)
    # No label surprises, and so few candidates leave no place for isolated clumps.
    _, candidates = whole_candidates(points, np.ones(len(y), dtype=np.float32), 3, silent, 1)
    assert list(range(3000, 3008)) in [points.rows(c.members).tolist() for c in candidates]
