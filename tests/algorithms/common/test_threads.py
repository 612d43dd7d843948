from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from ellipsa.algorithms import OCClustEClassifier, SEPClassifier, find_disjuncts
from ellipsa.algorithms.common.threads import one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["filepath"].count("numpy")}


def test_the_callers_limit_returns_after_overlapping_users():
    with threadpool_limits(2):
        before = blas_threads()
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() <= {1}
        assert blas_threads() == before


def test_the_limit_returns_when_another_thread_finishes_last():
    with threadpool_limits(2), ThreadPoolExecutor(1) as worker:
        before = blas_threads()
        last = one_blas_thread()
        with one_blas_thread():
            worker.submit(last.__enter__).result()
        assert blas_threads() <= {1}
        worker.submit(last.__exit__, None, None, None).result()
        assert blas_threads() == before


def test_a_limit_that_its_owner_lifts_meanwhile_does_not_come_back():
    with threadpool_limits(2):
        before = blas_threads()
        theirs = threadpool_limits(1)
        with one_blas_thread():
            theirs.restore_original_limits()
        assert blas_threads() == before


@pytest.mark.parametrize("estimator", [SEPClassifier, OCClustEClassifier])
def test_many_rows_get_the_same_chances_on_any_number_of_threads(estimator):
    X = np.random.default_rng(0).normal(size=(150_000, 2))
    model = estimator().fit(X[:200], X[:200, 0] > 0)
    alone = model.predict_proba(X)
    assert np.array_equal(model.set_params(n_jobs=2).predict_proba(X), alone)
    assert np.allclose(model.predict_proba(X[-5:]), alone[-5:], atol=1e-4)


def test_disjuncts_do_not_depend_on_the_number_of_threads():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6_000, 4))
    y = X[:, 0] > 0
    X[:12], y[:12] = rng.normal([-1.5, 0, 0, 0], 0.1, (12, 4)), True
    alone, together = ([(d.rows.tolist(), d.p_value) for d in find_disjuncts(X, y, n_jobs=n)] for n in (1, 2))
    assert alone == together
    assert alone[0][0] == list(range(12))
