"""A layout that keeps each row beside its neighbours: t-SNE on a sample, with other rows placed in it."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.progress import Progress, part, runs, silent

from .directions import principal_plane

FEWEST_ROWS = 5
_PERPLEXITY = 15
_NEIGHBOURS = 30
_MOST_TREE_ROWS = 1000
"""Up to here a Barnes-Hut tree is quicker than a grid, and there is time for twice the steps."""
_GRID = {"negative_gradient_method": "fft", "ints_in_interval": 2, "min_num_intervals": 20}
_PHASES = ((12, 75), (1, 150))
"""Exaggeration and steps: first the groups gather, and then they spread out."""
_REPORTED_STEPS = 3
_ANCHORS = 4
_ANCHOR_REACH = 2.0
"""In t-SNE's own unit, which is about the width of a neighbourhood."""


@dataclass(frozen=True, eq=False)
class NeighbourLayout:
    X: Floats
    xy: Floats

    def place(self, X: Floats, progress: Progress = silent) -> Floats:
        """(n, 2): among the nearest rows of the layout, but never in the gap between two islands."""
        xy = np.empty((len(X), 2))
        for rows, step in runs(len(X), progress):
            anchors, distances = nearest(X[rows], self.X, _ANCHORS, step)
            places = self.xy[anchors]
            together = np.linalg.norm(places - places[:, :1], axis=2) <= _ANCHOR_REACH
            weights = together / (distances + 1e-3) ** 2
            xy[rows] = np.einsum("ij,ijk->ik", weights / weights.sum(axis=1, keepdims=True), places)
        return xy


def neighbour_layout(X: Floats, progress: Progress = silent) -> NeighbourLayout:
    """t-SNE of X (n, d), for n from `FEWEST_ROWS` and d from 2.

    It starts from the principal components and runs on one thread, so the same rows give the same layout.
    """
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    others, distances = _other_rows(X, min(_NEIGHBOURS, len(X) - 1), part(progress, 0, 0.15))
    affinities = PerplexityBasedNN(
        knn_index=PrecomputedNeighbors(others, distances), perplexity=min(_PERPLEXITY, others.shape[1] / 2)
    )
    start = (X - X.mean(axis=0)) @ principal_plane(X)
    # Equal rows would never part without a little noise.
    start = start / (start[:, 0].std() or 1) + np.random.default_rng(0).normal(0, 0.01, start.shape)
    small = len(X) <= _MOST_TREE_ROWS
    method = {"negative_gradient_method": "bh"} if small else _GRID
    embedding = TSNEEmbedding(1e-4 * start, affinities, n_jobs=1, **method)
    done, total = count(_REPORTED_STEPS, _REPORTED_STEPS), (1 + small) * sum(steps for _, steps in _PHASES)
    for exaggeration, steps in _PHASES:
        embedding.optimize(
            (1 + small) * steps,
            exaggeration=exaggeration,
            momentum=0.8,
            inplace=True,
            callbacks=lambda *_: progress(0.15 + 0.85 * next(done) / total),
            callbacks_every_iters=_REPORTED_STEPS,
        )
    return NeighbourLayout(X, np.array(embedding))


def _other_rows(X: Floats, k: int, progress: Progress) -> tuple[Ints, Floats]:
    """Each row's `k` nearest, without itself. Among equal rows it need not have come first."""
    rows, distances = nearest(X, X, k + 1, progress)
    kept = np.argsort(rows == np.arange(len(X))[:, None], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(rows, kept, axis=1), np.take_along_axis(distances, kept, axis=1).astype(float)
