import numpy as np
import pytest
from scipy.stats import hypergeom

from ellipsa.algorithms.common.progress import silent
from ellipsa.algorithms.shift.testing.panel import run_panel
from ellipsa.algorithms.shift.testing.permutation import combine, tail_bound
from ellipsa.algorithms.shift.testing.probes import Aspect, Probes, tail_scores
from ellipsa.algorithms.shift.testing.repeats import duplicates_within


def marked(n_rows, n_marked, in_batch):
    scores = np.zeros(n_rows, np.float32)
    scores[: n_marked - in_batch] = scores[-in_batch:] = 1
    return scores


@pytest.mark.parametrize(
    ("n_rows", "n_batch", "n_marked", "in_batch"),
    [(2000, 10, 5, 5), (2000, 100, 20, 9), (200, 100, 20, 20), (60, 10, 10, 10), (200, 150, 100, 92)],
)
def test_the_tail_bound_is_safe_and_close(n_rows, n_batch, n_marked, in_batch):
    exact = hypergeom.sf(in_batch - 1, n_rows, n_marked, n_batch)
    assert 0.99 * exact <= tail_bound(marked(n_rows, n_marked, in_batch), n_batch) <= 15 * exact


@pytest.mark.parametrize(("n_batch", "in_batch"), [(30, 8), (90, 18)])
def test_one_probe_gives_fishers_exact_test(n_batch, in_batch):
    probes = [Probes(Aspect.ERROR, marked(120, 20, in_batch)[None])]
    rngs = map(np.random.default_rng, range(10))
    found = np.mean([run_panel(probes, 120 - n_batch, n_batch, rng, silent).p_value for rng in rngs])
    assert found == pytest.approx(hypergeom.sf(in_batch - 1, 120, 20, n_batch), rel=0.15)


def test_permuting_blocks_keeps_p_values_uniform():
    rng = np.random.default_rng(0)
    panels = ([Probes(Aspect.RANK, rng.exponential(size=(5, 1700)))] for _ in range(200))
    p_values = [run_panel(probes, 1050, 650, rng, silent).p_value for probes in panels]
    assert np.quantile(p_values, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.08)


def test_combination_shares_out_the_error():
    assert combine(np.array([0.01, 0.9]), np.array([1.0, 3.0])) == pytest.approx(0.04)
    assert combine(np.array([0.03, 0.04]), np.array([1.0, 1.0])) == pytest.approx(0.04)


def test_rounding_does_not_split_equal_rows():
    scores = tail_scores(np.array([[0, 1, 1 + 1e-6, 1 - 1e-6, 2]]))
    assert np.ptp(scores[:, 1:4], axis=1).max() == 0
    assert np.all(np.diff(scores[:, [0, 1, 4]]) > 0)


def test_the_duplicates_bound_holds_under_permutation():
    rng = np.random.default_rng(0)
    pattern = np.repeat(np.arange(100), 2)
    p_values = np.array([duplicates_within(rng.permutation(pattern), 100)[1] for _ in range(300)])
    assert np.mean(p_values <= 0.05) <= 0.05
    surplus, p_value = duplicates_within(pattern, 100)
    assert surplus == 50
    assert p_value < 1e-5
