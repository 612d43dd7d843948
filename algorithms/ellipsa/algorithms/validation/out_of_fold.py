"""Evidence that a group matters: how often a standard classifier gets its rows wrong."""

from collections.abc import Sequence

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.algorithms.common.threads import in_parallel

from .baseline import MAX_TRAINING_ROWS, standard_classifier

_FOLDS = 3
_JUDGED_ROWS = 1500


def out_of_fold_errors(
    X: Floats,
    y: Ints,
    groups: Sequence[Ints],
    seed: int = 0,
    progress: Progress = silent,
    n_jobs: int | None = 1,
) -> tuple[list[int], float]:
    """How many rows of each group are misclassified out of fold, and the share for the whole table.

    A large table is sampled, for training and for its own share. Every row of a group is judged.
    """
    shuffled = np.random.default_rng(seed).permutation(len(y))
    fold_of = np.empty(len(y), dtype=np.int8)
    fold_of[shuffled] = np.arange(len(y)) % _FOLDS
    sample = shuffled[:_JUDGED_ROWS]
    judged = np.unique(np.concatenate([sample, *groups]))
    wrong = np.zeros(len(y), dtype=bool)

    def judge(fold: int, _: Progress) -> None:
        train = shuffled[fold_of[shuffled] != fold][:MAX_TRAINING_ROWS]
        test = judged[fold_of[judged] == fold]
        wrong[test] = _predict(X[train], y[train], X[test]) != y[test]

    in_parallel(judge, range(_FOLDS), progress, n_jobs)
    return [int(wrong[rows].sum()) for rows in groups], float(wrong[sample].mean())


def _predict(X: Floats, y: Ints, queries: Floats) -> Ints:
    if (y == y[0]).all():
        return np.full(len(queries), y[0])
    return standard_classifier().fit(X, y).predict(queries)
