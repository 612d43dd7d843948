"""One p-value for many probes, by permutation, and by a tail bound where permutations cannot reach.

The statistic is the weighted sum of the probes' likelihood ratios. It is close to the smallest
p-value when one probe stands out, and gains when several lean the same way.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.kernels import kernel
from ellipsa.algorithms.common.progress import Progress

SMALLEST_P_VALUE = 1e-300
_ENOUGH_EXCEEDANCES = 40
_MOST_PERMUTATIONS = 20_000
_FEWEST_PERMUTATIONS = 2_000
_SUMS_IN_ALL = 20_000_000
_SUMS_AT_ONCE = 100_000
_BOUNDED_PROBES = 4
_LARGEST_EVIDENCE = 80.0  # its exponential still fits a float32


def evidence(z: Floats, skew: Floats, one_sided: Bools) -> Floats:
    """About -log p for each standardised sum: z^2 / 2, less on the side where a skewed sum's tail is long.

    The correction is that of a Poisson count with the same skew, which suits rare values.
    """
    stretch = np.maximum(z * skew * (2 / 3), 1e-3)
    return np.square(np.where(one_sided, np.maximum(z, 0), z)) * np.log1p(stretch) / (2 * stretch)


def sum_scale_and_skew(variance: Floats, third: Floats, n_rows: int, n_drawn: int) -> tuple[Floats, Floats]:
    """Standard deviation and skew of the sum of `n_drawn` of `n_rows` scores with these central moments."""
    share = n_drawn / n_rows
    spread = n_rows * share * (1 - share) * n_rows / (n_rows - 1)
    variance = np.maximum(variance, 1e-12)
    return np.sqrt(variance * spread), third / variance**1.5 * ((1 - 2 * share) / spread**0.5)


@dataclass(frozen=True, eq=False)
class Joint:
    """Uncorrelated (k, n) scores that are judged together, by the sum of their squared z."""

    scores: Floats
    weight: float


def permutation_p_value(
    singles: list[Floats],
    weights: Floats,
    one_sided: Bools,
    joints: list[Joint],
    n_batch: int,
    rng: np.random.Generator,
    progress: Progress,
) -> float:
    """For groups of (k, n) scores whose last `n_batch` rows are the batch's. All weights sum to 1."""
    n_probes, n_rows = len(weights), singles[0].shape[1]
    scores = np.vstack([*singles, *(joint.scores for joint in joints)])
    scores -= scores.mean(axis=1, keepdims=True)
    variance, third = np.vecdot(scores, scores) / n_rows, np.vecdot(np.square(scores), scores) / n_rows
    scale, skew = sum_scale_and_skew(variance, third, n_rows, n_batch)
    scores /= scale[:, None]
    z, skew = scores[:, -n_batch:].sum(axis=1), skew[:n_probes]

    most = int(np.clip(_SUMS_IN_ALL // n_probes, _FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS))
    strongest = np.argsort(-evidence(z[:n_probes], skew, one_sided) - np.log(weights))[:_BOUNDED_PROBES]
    bounds = [
        tail_bound(scores[k] * np.sign(z[k]), n_batch) * (1 if one_sided[k] else 2) / float(weights[k])
        for k in strongest
        if (z[k] if one_sided[k] else abs(z[k])) > 2
    ]
    if min(bounds, default=1) < 1 / most:
        return max(min(bounds), SMALLEST_P_VALUE)

    ends = np.cumsum([n_probes, *(len(joint.scores) for joint in joints)])

    def statistic(sums: Floats) -> Floats:
        single, *together = np.split(sums, ends[:-1], axis=-1)
        total = _ratio(evidence(single, skew, one_sided)) @ weights
        for joint, axes in zip(joints, together, strict=True):
            excess = np.maximum(np.square(axes).mean(axis=-1), 1)
            total += joint.weight * _ratio(axes.shape[-1] / 2 * (excess - 1 - np.log(excess)))
        return total

    # The centred scores sum to 0, so drawing the smaller side is enough.
    n_drawn = min(n_batch, n_rows - n_batch)
    by_row = np.ascontiguousarray(scores.T if n_drawn == n_batch else -scores.T, dtype=np.float32)
    return _share_exceeding(statistic, float(statistic(z)), by_row, n_drawn, most, rng, progress)


def _ratio(evidence: Floats) -> Floats:
    return np.exp(np.minimum(evidence, _LARGEST_EVIDENCE))


def _share_exceeding(
    statistic: Callable[[Floats], Floats],
    observed: float,
    by_row: Floats,
    n_drawn: int,
    most: int,
    rng: np.random.Generator,
    progress: Progress,
) -> float:
    """Permute until the p-value is plainly large (Besag and Clifford's rule), or `most` times."""
    n_rows, n_probes = by_row.shape
    at_once = int(np.clip(_SUMS_AT_ONCE // n_probes, 20, 200))
    exceeding: list[int] = []
    done = 0
    while done < most:
        progress(done / most)
        sums = np.zeros((at_once, n_probes), np.float32)
        _add_random_rows(by_row, rng.random((at_once, n_drawn)), np.arange(n_rows), sums)
        # Ties must count in spite of rounding.
        exceeding.extend(done + 1 + np.flatnonzero(statistic(sums) >= observed * (1 - 1e-4)))
        done += at_once
        if len(exceeding) >= _ENOUGH_EXCEEDANCES:
            return _ENOUGH_EXCEEDANCES / int(exceeding[_ENOUGH_EXCEEDANCES - 1])
    return (len(exceeding) + 1) / (done + 1)


@kernel
def _add_random_rows(by_row: Floats, chance: Floats, order: Ints, sums: Floats) -> None:
    """Add to each row of `sums` as many distinct rows of `by_row` as `chance` has columns."""
    for draw in range(chance.shape[0]):
        for i in range(chance.shape[1]):
            pick = i + int(chance[draw, i] * (order.shape[0] - i))
            row = order[pick]
            order[pick] = order[i]
            order[i] = row
            for k in range(by_row.shape[1]):
                sums[draw, k] += by_row[row, k]


def tail_bound(scores: Floats, n_batch: int) -> float:
    """A Chernoff bound on the chance that `n_batch` random rows have as high a sum as the last `n_batch`.

    The best exponential tilt is the logistic regression of the side on the score: damped Newton steps
    maximise sum_batch (a + b s_i) - sum_all log(1 + exp(a + b s_i)). The last factor pays for
    conditioning on the batch's size.
    """
    n_rows = len(scores)
    design = np.column_stack([np.ones(n_rows), scores / (scores.std() + 1e-30)])
    totals = design[-n_batch:].sum(axis=0)

    def log_likelihood(tilt: Floats) -> float:
        return float(totals @ tilt - np.logaddexp(0, design @ tilt).sum())

    tilt = np.array([np.log(n_batch / (n_rows - n_batch)), 0.0])
    start = best = log_likelihood(tilt)
    spread = untilted_spread = n_batch * (1 - n_batch / n_rows)
    damping = 1.0
    for _ in range(40):
        chance = expit(design @ tilt)
        curvature = (design.T * (chance * (1 - chance))) @ design
        spread = curvature[0, 0]
        step = np.linalg.solve(curvature + 1e-9 * np.eye(2), totals - chance @ design)
        gain = log_likelihood(tilt + damping * step) - best
        if abs(gain) < 0.01:
            break
        if gain > 0:
            tilt, best, damping = tilt + damping * step, best + gain, min(1.0, 2 * damping)
        else:
            damping /= 4
    return float(np.exp(start - best) * np.sqrt(untilted_spread / max(spread, 1 / (2 * np.pi))))


def combine(p_values: Floats, weights: Floats) -> float:
    """Simes's weighted combination, valid for tests that are independent or lean the same way."""
    order = np.argsort(p_values)
    return float(np.min(p_values[order] * weights.sum() / np.cumsum(weights[order])).clip(max=1))
