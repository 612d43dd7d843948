"""Each class's competence areas, and how strongly a row belongs to each class.

Only the sweep and the chosen counts are computed at once. Everything else waits until it is asked for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, part, runs, silent
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid
from ellipsa.algorithms.geometry.enclosing import enclosing_ellipsoid
from ellipsa.algorithms.occluste.cmeans import Clustering
from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.algorithms.occluste.model import ACCEPTANCE_RATE, Model, fit_model
from ellipsa.algorithms.occluste.sampling import class_rows
from ellipsa.algorithms.occluste.sweep import AUTO, Sweep
from ellipsa.analysis.cards import Block, Illustration, Verdict
from ellipsa.analysis.contract import Findings, number_column
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column
from ellipsa.project.settings import Settings
from ellipsa.project.view import View

_ROWS_AT_ONCE = 10_000
_MAPPED_ROWS = 8000
_FEWEST_CLASS_ROWS = 10


@dataclass(frozen=True, eq=False)
class ClassClusters:
    name: str
    rows: Ints
    """The class's rows in the table."""
    sweep: Sweep
    clustering: Clustering
    X: Floats = field(repr=False)
    """The whole encoded table."""

    @property
    def centers(self) -> Floats:
        return self.clustering.centers

    @property
    def n_clusters(self) -> int:
        return len(self.centers)

    @property
    def counts(self) -> tuple[int, ...]:
        return self.sweep.counts

    @property
    def index_values(self) -> dict[str, Floats]:
        return self.sweep.index_values

    @property
    def choices(self) -> dict[str, int]:
        return {index: self.sweep.choice(index) for index in (AUTO, *INDEXES)}

    @property
    def areas(self) -> tuple[Ints, ...]:
        """For each area, the table rows whose membership is strongest there."""
        return self._assignment[0]

    @property
    def center_rows(self) -> Ints:
        """The table row nearest to each centre."""
        return self._assignment[1]

    @cached_property
    def ellipsoids(self) -> tuple[Ellipsoid, ...]:
        """One round each area's rows, or round its centre if it has none."""
        return tuple(
            enclosing_ellipsoid(self.X[rows] if len(rows) else center[None])
            for rows, center in zip(self.areas, self.centers, strict=True)
        )

    @cached_property
    def _assignment(self) -> tuple[tuple[Ints, ...], Ints]:
        areas, nearest = [], []
        for rows in np.array_split(self.rows, len(self.rows) // _ROWS_AT_ONCE + 1):
            distances = self.clustering.distances(self.X[rows])
            areas.append(distances.argmin(axis=1))
            nearest.append(rows[distances.argmin(axis=0)])
        area, candidates = np.concatenate(areas), np.concatenate(nearest)
        center_rows = candidates[self.clustering.distances(self.X[candidates]).argmin(axis=0)]
        return tuple(self.rows[area == i] for i in range(self.n_clusters)), center_rows


@dataclass(frozen=True, eq=False)
class RowMemberships:
    classes: Floats
    """(n, k), 0 to 1. With several classes, the chance of each, fading where no class accepts the row.
    With one, the share of the class that is less typical than the row."""
    accepted: Bools
    """(n, k)"""
    unusualness: Floats
    """(n,), 0 to 1: the share of rows that are more typical, in the class where that share is least."""
    belonging: Floats
    """(n,): 1 where some class accepts the row, fading to 0 beyond."""


@dataclass(frozen=True, eq=False)
class MembershipSample:
    rows: Ints
    memberships: RowMemberships


@dataclass(frozen=True, eq=False)
class Clusters(Findings):
    classes: tuple[ClassClusters, ...]
    dataset: Dataset = field(repr=False)
    settings: Settings
    acceptance_rate: float = ACCEPTANCE_RATE
    _fitted: list[Model] = field(default_factory=list, repr=False)
    _fitting: Lock = field(default_factory=Lock, repr=False)

    def notices(self) -> tuple[str, ...]:
        return (*_sampling_notices(self.classes), *_shortfall_notices(self.classes, self.settings.n_clusters))

    def verdicts(self) -> list[Verdict]:
        counts = [f"{one.n_clusters} in {wording.quoted(one.name)}" for one in self.classes]
        return [Verdict("Clusters", f"{wording.listing(counts, 10)}.")] if len(counts) > 1 else []

    def blocks(self) -> list[Block]:
        return [
            "The stronger the colour, the more a place belongs to that class. The dashed boundary is set to "
            f"accept {wording.percent(self.acceptance_rate)} of a class's own rows.",
            Illustration(View("membership"), "The membership of each place in the classes"),
        ]

    def to_json(self) -> dict[str, Any]:
        clusters = [
            {
                "label": c.name,
                "n_clusters": c.n_clusters,
                "sizes": list(map(len, c.areas)),
                "choices": c.choices,
            }
            for c in self.classes
        ]
        return {"clusters": clusters}

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        X, y = (batch or self.dataset).X, (batch or self.dataset).y
        y = np.full(len(X), -1) if y is None else y
        membership, unusualness = np.empty(len(X)), np.empty(len(X))
        for rows, step in runs(len(X), progress):
            scored = self.score(X[rows], step)
            classes = np.where(y[rows] < 0, scored.classes.argmax(axis=1), y[rows])
            membership[rows] = scored.classes[np.arange(len(classes)), classes]
            unusualness[rows] = scored.unusualness
        yield number_column("membership", membership)
        yield number_column("unusualness", unusualness)

    def sample(self, progress: Progress = silent) -> MembershipSample:
        """The memberships of a bounded sample of rows, with some of even the smallest class."""
        X, seed = self.dataset.X, self.settings.seed
        of_each = (one.rows[sample_rows(len(one.rows), _FEWEST_CLASS_ROWS, seed)] for one in self.classes)
        rows = np.unique(np.concatenate([sample_rows(len(X), _MAPPED_ROWS, seed), *of_each]))
        return MembershipSample(rows, self.score(X[rows], progress))

    def model(self, progress: Progress = silent) -> Model:
        """The ensembles, fitted by the first call. Any thread may call."""
        with self._fitting:
            if not self._fitted:
                clusterings = [each.clustering for each in self.classes]
                self._fitted.append(
                    fit_model(self.dataset.X, self.dataset.y, clusterings, self.settings.seed, progress)
                )
            return self._fitted[0]

    def score(self, X: Floats, progress: Progress = silent) -> RowMemberships:
        """The memberships of encoded rows X (n, d), of the table or not. None vouches for itself."""
        start = 0 if self._fitted else 0.5
        model = self.model(part(progress, 0, start))
        return self.memberships(model.log_supports(X, part(progress, start, 1)))

    def memberships(self, log_supports: Floats) -> RowMemberships:
        """What the classes' log supports (n, k) mean."""
        model = self.model()
        typicality = model.typicality(log_supports).max(axis=1)
        accepted = log_supports >= model.thresholds(self.acceptance_rate)
        belonging = np.where(accepted.any(axis=1), 1, np.minimum(typicality / (1 - self.acceptance_rate), 1))
        strength = typicality if len(self.classes) == 1 else belonging
        classes = model.probabilities(log_supports) * strength[:, None]
        return RowMemberships(classes, accepted, 1 - typicality, belonging)


def choose_clusters(
    dataset: Dataset, sweeps: Sequence[Sweep], settings: Settings, progress: Progress = silent
) -> Clusters:
    classes: list[ClassClusters] = []
    for name, rows, sweep in zip(dataset.classes, class_rows(dataset.y), sweeps, strict=True):
        progress(len(classes) / len(sweeps))
        clustering = sweep.clustering(settings.n_clusters, settings.index)
        classes.append(ClassClusters(name, rows, sweep, clustering, dataset.X))
    return Clusters(tuple(classes), dataset, settings)


def _sampling_notices(classes: tuple[ClassClusters, ...]) -> list[str]:
    sampled = [each for each in classes if len(each.sweep.X) < len(each.rows)]
    if not sampled:
        return []
    size = wording.count(len(sampled[0].sweep.X), "row")
    names = wording.listing([wording.quoted(each.name) for each in sampled])
    which = "" if len(classes) == 1 else f" of {'each of ' * (len(sampled) > 1)}{names}"
    return [
        f"Clusters and memberships are fitted on a random sample of {size}{which}, and applied to all rows."
    ]


def _shortfall_notices(classes: tuple[ClassClusters, ...], wanted: int | None) -> list[str]:
    short = [wording.quoted(each.name) for each in classes if wanted and each.n_clusters < wanted]
    if not short:
        return []
    return [f"There are too few different rows for {wanted} clusters in {wording.listing(short)}."]
