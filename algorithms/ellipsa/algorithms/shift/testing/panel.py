"""Run all the probes that share one set of rows: a p-value, and what each probe saw."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.pca import principal_components
from ellipsa.algorithms.common.progress import Progress

from .permutation import SMALLEST_P_VALUE, Joint, evidence, permutation_p_value, sum_scale_and_skew
from .probes import JOINT_WEIGHTS, NO_COLUMN, Aspect, Probes

ASPECTS = tuple(Aspect)
READING = np.dtype(
    [
        ("aspect", np.int64),  # position in ASPECTS
        ("column", np.int64),
        ("detail", np.float64),
        ("z", np.float64),
        ("evidence", np.float64),  # about -log p, before any allowance for the number of probes
        ("effect", np.float64),  # Cohen's d
        ("weight", np.float64),
    ]
)
_ONE_SIDED = np.array([aspect.one_sided for aspect in ASPECTS])
_FLAT_VARIANCE = 1e-7
_LARGEST_EFFECT = 10.0
_BLOCKS_A_SIDE = 100
_MOST_JOINED = 400
_MOST_JOINT_AXES = 24


@dataclass(frozen=True, eq=False)
class Panel:
    p_value: float
    readings: np.ndarray
    """One `READING` a probe."""


def run_panel(
    probes: Iterable[Probes], n_reference: int, n_batch: int, rng: np.random.Generator, progress: Progress
) -> Panel | None:
    """Test rows in random order, `n_reference` and then `n_batch`. None if no probe can tell rows apart.

    Large sides are permuted in blocks of rows, which is as exact and costs the same at any size.
    """
    if min(n_reference, n_batch) < 2:
        return None
    block = max(1, min(n_reference, n_batch) // _BLOCKS_A_SIDE)
    found, blocks, joint_axes = [], [], []
    for group in probes:
        progress(0)
        scores = group.scores.astype(np.float32, copy=False)
        readings = _read(group, scores, n_reference)
        varies = readings["weight"] > 0
        sides = [_block_sums(side, block) for side in np.split(scores, [n_reference], axis=1)]
        found.append(readings[varies])
        blocks.append(np.hstack(sides)[varies])
        if group.aspect in JOINT_WEIGHTS and len(blocks[-1]) > 2:
            joint_axes.append((_uncorrelated(blocks[-1]), JOINT_WEIGHTS[group.aspect]))
    readings = np.concatenate(found)
    if not len(readings):
        return None

    in_aspect = Counter(readings["aspect"].tolist())
    readings["weight"] /= [in_aspect[aspect] for aspect in readings["aspect"].tolist()]
    total = float(readings["weight"].sum() + sum(weight for _, weight in joint_axes))
    joints = [Joint(axes, weight / total) for axes, weight in joint_axes if len(axes)]
    weights, one_sided = (readings["weight"] / total).astype(np.float32), _ONE_SIDED[readings["aspect"]]
    p_value = permutation_p_value(blocks, weights, one_sided, joints, n_batch // block, rng, progress)
    return Panel(p_value, readings)


def _uncorrelated(scores: Floats) -> Floats:
    """The main principal components of (k, n) scores, at unit variance."""
    scores = scores[:: -(-len(scores) // _MOST_JOINED)]
    centred = scores - scores.mean(axis=1, keepdims=True)
    variances, directions = principal_components(centred.T)
    main = np.flatnonzero(variances > max(float(variances.mean()) / 3, _FLAT_VARIANCE))[-_MOST_JOINT_AXES:]
    return (directions[:, main] / np.sqrt(variances[main])).T.astype(np.float32) @ centred


def _block_sums(scores: Floats, block: int) -> Floats:
    n_blocks = scores.shape[1] // block
    if block == 1:
        return scores
    return np.ones(block, np.float32) @ scores[:, : n_blocks * block].reshape(len(scores), block, n_blocks)


def _read(group: Probes, scores: Floats, n_reference: int) -> np.ndarray:
    """The readings of (k, n) scores. A probe that gives all rows one score gets no weight."""
    n_rows = scores.shape[1]
    n_batch = n_rows - n_reference
    centred = scores - _means(scores)[:, None]
    squares = np.square(centred)
    before, after = _means(centred[:, :n_reference]), _means(centred[:, n_reference:])
    square_before, square_after = _means(squares[:, :n_reference]), _means(squares[:, n_reference:])
    within = (square_before - before**2 + square_after - after**2) / 2
    variance = (n_reference * square_before + n_batch * square_after) / n_rows
    scale, skew = sum_scale_and_skew(variance, np.vecdot(squares, centred) / n_rows, n_rows, n_batch)
    z = (after - before) * (n_reference * n_batch / n_rows) / scale

    readings = np.empty(len(scores), READING)
    readings["aspect"] = ASPECTS.index(group.aspect)
    readings["column"], readings["detail"] = group.columns, group.details
    readings["z"] = z
    readings["evidence"] = evidence(z, skew, np.array(group.aspect.one_sided))
    effect = (after - before) / np.sqrt(np.maximum(within, _FLAT_VARIANCE))
    readings["effect"] = np.clip(effect, -_LARGEST_EFFECT, _LARGEST_EFFECT)
    readings["weight"] = group.aspect.weight * (variance > _FLAT_VARIANCE)
    return readings


def _means(scores: Floats) -> Floats:
    """Of each of (k, n) scores. A matrix product is several times faster than `mean`."""
    return scores @ np.ones(scores.shape[1], np.float32) / scores.shape[1]


def duplicates_panel(surplus: int, p_value: float, n_batch: int) -> Panel:
    """The count of duplicates within the batch, which is no sum of scores, as a panel of one reading."""
    surprise = -np.log(max(p_value, SMALLEST_P_VALUE))
    z, effect = np.sqrt(2 * surprise), 2 * surplus / n_batch
    reading = (ASPECTS.index(Aspect.DUPLICATES), NO_COLUMN, surplus, z, surprise, effect, 1)
    return Panel(p_value, np.array([reading], READING))
