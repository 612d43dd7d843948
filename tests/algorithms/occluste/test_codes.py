import numpy as np
import pytest
from scipy.spatial.distance import pdist

from ellipsa.algorithms.occluste.codes import fit_combiner, output_code


@pytest.mark.parametrize("k", range(2, 8))
def test_the_exhaustive_code_has_every_split_once(k):
    code = output_code(k)
    splits = {tuple(column ^ column[0]) for column in code.T}
    assert len(splits) == code.shape[1] == 2 ** (k - 1) - 1
    assert code.any(axis=0).all() and not code.all(axis=0).any()
    assert set(pdist(code, "cityblock")) == {2 ** (k - 2)}


@pytest.mark.parametrize("k", [8, 26, 200])
def test_many_classes_get_a_short_code_with_distant_words(k):
    code = output_code(k)
    assert code.shape == (k, 63)
    assert pdist(code, "cityblock").min() >= 15


def test_the_fitted_columns_repair_supports_that_are_not_comparable():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 4
    log_supports = 4 * np.eye(4)[y] + rng.normal(size=(600, 4)) + [6, 0, -3, 0]
    combiner = fit_combiner(log_supports, y, np.bincount(y))
    assert np.mean(log_supports.argmax(axis=1) == y) < 0.4
    assert np.mean(combiner.probabilities(log_supports).argmax(axis=1) == y) > 0.95


def test_sampled_classes_keep_their_share_of_the_table():
    supports = np.random.default_rng(0).normal(size=(1000, 2))
    combiner = fit_combiner(supports, np.arange(1000) % 2, np.array([9000, 1000]))
    assert combiner.probabilities(supports)[:, 0].mean() == pytest.approx(0.9, abs=0.03)
