import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import OneClassSVM

from ellipsa.algorithms.occluste.constants import OCCLUSTE
from ellipsa.algorithms.occluste.ensemble import fit_ensemble
from ellipsa.algorithms.occluste.svm import one_class_svm


@pytest.mark.parametrize("nu", [0.1, 0.5, 0.8])
def test_solves_the_problem_that_libsvm_solves(nu):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(150, 3)), rng.uniform(0.05, 1, 150)
    gram = rbf_kernel(X, gamma=0.4)
    coefficients, offset = one_class_svm(gram, weights, nu)

    reference = OneClassSVM(gamma=0.4, nu=nu, tol=1e-8).fit(X, sample_weight=weights)
    expected = reference.decision_function(X) / (nu * weights.sum())
    assert gram @ coefficients - offset == pytest.approx(expected, abs=1e-3)
    assert coefficients.sum() == pytest.approx(1)
    assert np.all((coefficients >= 0) & (coefficients <= weights / (nu * weights.sum()) + 1e-12))


def test_identical_rows_all_lie_on_the_boundary():
    coefficients, offset = one_class_svm(np.ones((4, 4)), np.ones(4), 0.5)
    assert (coefficients.sum(), offset) == pytest.approx((1, 1))


def test_the_ensembles_support_is_the_mean_of_its_members_supports():
    rng = np.random.default_rng(1)
    Z, new = rng.normal(size=(60, 2)).astype("f"), rng.normal(size=(9, 2)).astype("f")
    memberships = 0.05 + 0.85 * rng.dirichlet(np.ones(3), 60)

    def kernel(A):
        return np.exp(-np.abs(A[:, None] - Z).sum(axis=2))

    supports = []
    for weights in memberships.T:
        coefficients, offset = one_class_svm(kernel(Z), weights, OCCLUSTE.nu)
        distance = np.log(offset / (kernel(new) @ coefficients))
        supports.append(np.exp(-distance) * offset * 3 * weights.mean())
    expected = np.mean(supports, axis=0)
    assert np.exp(fit_ensemble(Z, memberships).log_support(new)) == pytest.approx(expected, rel=2e-3)
