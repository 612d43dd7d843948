"""The usual two-sample tests. Each is built on a reference and returns a batch's p-value."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import ks_2samp, mannwhitneyu
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import LocalOutlierFactor

from tests.benchmarks.common import sized

MMD_ROWS = 1000
MMD_WIDTHS = (0.25, 0.5, 1, 2)
MMD_PERMUTATIONS = 200


def ks_bonferroni(reference):
    return lambda batch: ks_2samp(reference, batch, method="asymp").pvalue.min() * reference.shape[1]


def mmd(reference):
    """Gaussian kernels at several multiples of the median distance; the best width is permuted too."""

    def test(batch):
        rng = np.random.default_rng(0)
        pooled = np.vstack([reference[:MMD_ROWS], batch])
        squared = cdist(pooled, pooled, "sqeuclidean").astype(np.float32)
        squared /= np.median(squared[::7, ::5])
        n = len(pooled) - len(batch)
        sides = np.repeat(np.float32([1 / n, -1 / len(batch)]), [n, len(batch)])
        sides = np.array([sides, *(rng.permutation(sides) for _ in range(MMD_PERMUTATIONS))])
        kernels = (np.exp(np.maximum(-squared / width**2, -30)) for width in MMD_WIDTHS)
        by_width = np.array([np.vecdot(sides @ kernel, sides) for kernel in kernels])
        best = ((by_width.T - by_width.mean(axis=1)) / by_width.std(axis=1)).max(axis=1)
        return np.mean(best >= best[0])

    return test


def outlier_ranks(reference):
    half = len(reference) // 2
    model = LocalOutlierFactor(novelty=True).fit(reference[:half])
    usual = model.score_samples(reference[half:])
    return lambda batch: mannwhitneyu(model.score_samples(batch), usual, alternative="less").pvalue


def forest(reference):
    """Learn to tell the first halves apart, and rank-test the forest's scores on the second halves."""

    def test(batch):
        n, m = len(reference) // 2, len(batch) // 2
        model = RandomForestClassifier(
            sized(50, 3), min_samples_leaf=2, class_weight="balanced", random_state=0
        )
        model.fit(np.vstack([reference[:n], batch[:m]]), np.repeat([0, 1], [n, m]))
        scores = model.predict_proba(np.vstack([batch[m:], reference[n:]]))[:, 1]
        return mannwhitneyu(*np.split(scores, [len(batch) - m]), alternative="greater").pvalue

    return test


BASELINES = {"KS": ks_bonferroni, "MMD": mmd, "LOF": outlier_ranks, "Forest": forest}
