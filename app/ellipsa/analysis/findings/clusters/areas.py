"""Each class's segments, and how strongly a row belongs to each class.

Only the segments are computed at once. The indexes and the ensembles wait until they are asked for.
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
from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.algorithms.occluste.model import ACCEPTANCE_RATE, MembershipModel, fit_model
from ellipsa.algorithms.occluste.sampling import class_rows
from ellipsa.algorithms.occluste.shapes import Areas
from ellipsa.algorithms.occluste.sweep import AUTO, Sweep
from ellipsa.analysis.cards import Block, Grid, Illustration, Verdict
from ellipsa.analysis.contract import Findings, number_column, numbered
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column
from ellipsa.project.settings import Settings
from ellipsa.project.view import View

from .segments import Segment, describe_segments, segments_sentence

_ROWS_AT_ONCE = 10_000
_MAPPED_ROWS = 8000
_FEWEST_CLASS_ROWS = 10
_REPORTED = 30


@dataclass(frozen=True, eq=False)
class ClassClusters:
    name: str
    rows: Ints
    """The class's rows in the table."""
    sweep: Sweep
    clustering: Areas
    segments: tuple[Segment, ...]
    """One for each of the clustering's areas, largest first."""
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
        return tuple(segment.rows for segment in self.segments)

    @cached_property
    def ellipsoids(self) -> tuple[Ellipsoid, ...]:
        """One round each area's rows, or round its centre if it has none."""
        return tuple(
            enclosing_ellipsoid(self.X[rows] if len(rows) else center[None])
            for rows, center in zip(self.areas, self.centers, strict=True)
        )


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
    _fitted: list[MembershipModel] = field(default_factory=list, repr=False)
    _fitting: Lock = field(default_factory=Lock, repr=False)

    def notices(self) -> tuple[str, ...]:
        return (*_sampling_notices(self.classes), *_shortfall_notices(self.classes, self.settings.n_clusters))

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """Of all classes, in the order of their numbers."""
        return tuple(segment for one in self.classes for segment in one.segments)

    def verdicts(self) -> list[Verdict]:
        split = [one for one in self.classes if one.n_clusters > 1]
        if len(self.classes) == 1 and not split:
            whole = "No clear gap was found that divides the rows into segments."
            return [] if self._asked else [Verdict("Segments", whole, weight=0.5)]
        if len(self.classes) == 1:
            return [
                Verdict("Segments", segments_sentence(self.segments, "The rows") + self._asked, weight=0.5)
            ]
        if not split:
            return []
        largest = max(split, key=lambda one: len(one.rows))
        text = segments_sentence(largest.segments, f"The {wording.quoted(largest.name)} rows")
        return [Verdict("Segments", text + self._asked)]

    @property
    def _asked(self) -> str:
        """Only the default rule vouches that segments are really there."""
        if self.settings.n_clusters:
            return " Their number was set by you."
        return "" if self.settings.index == AUTO else f" Their number is the choice of {self.settings.index}."

    def blocks(self) -> list[Block]:
        accepted = wording.percent(self.acceptance_rate)
        if len(self.classes) == 1:
            text = (
                "The stronger the colour, the more typical a place is. The dashed boundary is set to accept "
                f"{accepted} of the rows."
            )
            return [*self._table(), text, Illustration(View("membership"), "How typical each place is")]
        return [
            *self._table(),
            "The stronger the colour, the more a place belongs to that class. The dashed boundary is set to "
            f"accept {accepted} of a class's own rows.",
            Illustration(View("membership"), "The membership of each place in the classes"),
        ]

    def _table(self) -> list[Block]:
        segments = [segment for segment in self.segments if not segment.whole]
        if not segments:
            return []
        several = len(self.classes) > 1
        rows = [
            (
                str(segment.number),
                *[self.classes[segment.class_id].name] * several,
                f"{len(segment.rows):,}",
                wording.percent(segment.share),
                f"{segment.rule.covered:,}",
                f"{segment.rule.others_caught:,}",
                segment.description,
            )
            for segment in segments[:_REPORTED]
        ]
        headings = (
            "Segment",
            *["Range" if self.dataset.ranges else "Class"] * several,
            "Rows",
            "Share",
            "Covered",
            "Others caught",
            "Rule",
        )
        within = " Shares and counts are within the segment's class." if several else ""
        return [
            "A segment is a group of similar rows. “Covered” counts its rows that meet the rule, and "
            f"“Others caught” the rows outside it that do too.{within}",
            Grid(headings, rows, tuple(range(1 + several, 5 + several)), len(segments)),
        ]

    def to_json(self) -> dict[str, Any]:
        clusters = [
            {
                "label": c.name,
                "n_clusters": c.n_clusters,
                "sizes": list(map(len, c.areas)),
                "choices": c.choices,
                "segments": [segment.to_json() for segment in c.segments],
            }
            for c in self.classes
        ]
        return {"clusters": clusters}

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        X, y = (batch or self.dataset).X, (batch or self.dataset).y
        y = np.full(len(X), -1) if y is None else y
        membership, unusualness = np.empty(len(X)), np.empty(len(X))
        cluster = np.empty(len(X)) if batch else numbered((s.rows for s in self.segments), len(X))
        for rows, step in runs(len(X), progress):
            scored = self.score(X[rows], step)
            classes = np.where(y[rows] < 0, scored.classes.argmax(axis=1), y[rows])
            membership[rows] = scored.classes[np.arange(len(classes)), classes]
            unusualness[rows] = scored.unusualness
            if batch:
                cluster[rows] = self._segment_numbers(X[rows], classes)
        yield number_column("cluster", cluster)
        yield number_column("membership", membership)
        yield number_column("unusualness", unusualness)

    def _segment_numbers(self, X: Floats, classes: Ints) -> Ints:
        numbers = np.empty(len(X), int)
        for class_id in np.unique(classes):
            one, own = self.classes[class_id], classes == class_id
            numbers[own] = one.segments[0].number + one.clustering.distances(X[own]).argmin(axis=1)
        return numbers

    def sample(self, progress: Progress = silent) -> MembershipSample:
        """The memberships of a bounded sample of rows, with some of even the smallest class."""
        X, seed = self.dataset.X, self.settings.seed
        of_each = (one.rows[sample_rows(len(one.rows), _FEWEST_CLASS_ROWS, seed)] for one in self.classes)
        rows = np.unique(np.concatenate([sample_rows(len(X), _MAPPED_ROWS, seed), *of_each]))
        return MembershipSample(rows, self.score(X[rows], progress))

    def model(self, progress: Progress = silent) -> MembershipModel:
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
    for class_id, (rows, sweep) in enumerate(zip(class_rows(dataset.y), sweeps, strict=True)):
        step = part(progress, class_id / len(sweeps), (class_id + 1) / len(sweeps))
        clustering = sweep.clustering(settings.n_clusters, settings.index)
        area = np.zeros(len(rows), int)
        if len(clustering.centers) > 1:
            for run, report in runs(len(rows), part(step, 0, 0.5), _ROWS_AT_ONCE):
                report(0)
                area[run] = clustering.distances(dataset.X[rows[run]]).argmin(axis=1)
        order = np.argsort(-np.bincount(area, minlength=len(clustering.centers)), kind="stable")
        areas, number = [np.flatnonzero(area == i) for i in order], 1 + sum(c.n_clusters for c in classes)
        segments = describe_segments(dataset, class_id, rows, areas, number, part(step, 0.5, 1))
        name = dataset.classes[class_id]
        classes.append(ClassClusters(name, rows, sweep, clustering.reordered(order), segments, dataset.X))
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
    where = f" in {wording.listing(short)}" if len(classes) > 1 else ""
    return [f"There are too few different rows for {wanted} clusters{where}."]
