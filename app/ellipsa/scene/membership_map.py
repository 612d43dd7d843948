"""Memberships as a smooth picture under the rows.

Where the plane is the whole space, the model itself is evaluated on a grid. Otherwise a flat slice would
pass through empty space and contradict the rows drawn on it, so each place takes the memberships of the
rows that project near it, and is blank where there are none.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ellipsa.algorithms.common.arrays import Bools, Floats
from ellipsa.algorithms.projection.smoothing import KernelSmoother, Shape, cell_centres, cells, enlarged
from ellipsa.analysis.findings.clusters.areas import Clusters, MembershipSample
from ellipsa.project.view import Frame

from .projection import Projection

_GRID_PAIRS = 16_000_000
"""The model is evaluated on a grid of as many cells as this many kernel values pay for."""
_GRID_SIDES = (32, 80)
_FULL_COUNT = 1.2
"""The map nears full strength where this many rows are close by."""
_OUTLIER_SHARE = 0.01
"""The share of accepted rows, those in the emptiest places, that the boundary may leave out."""
_BLANK = 0.02


@dataclass(frozen=True)
class Subject:
    """All classes, one class, or one competence area of it."""

    class_id: int | None = None
    area: int | None = None


class Center(NamedTuple):
    xy: Floats
    class_id: int
    area: int


@dataclass(frozen=True, eq=False)
class MembershipMap:
    """Arrays have row 0 at the frame's y0, and values from 0 to 1 at the centres of their cells."""

    frame: Frame
    layers: Floats
    """(h, w, m): one for each class, or one for the subject."""
    presence: Floats
    """(h, w): 0 where nothing belongs."""
    acceptance: Floats
    """(h, w): the boundary is its 0.5 contour."""
    centers: tuple[Center, ...]

    def at(self, x: float, y: float) -> Floats | None:
        """The memberships (m,) at a place, or None where the map is blank."""
        point, framed = _in_frame(np.array([[x, y]]), self.frame)
        if not framed[0]:
            return None
        up, across = cells(point, self.presence.shape)
        return self.layers[up[0], across[0]] if self.presence[up[0], across[0]] > _BLANK else None


def membership_map(
    clusters: Clusters,
    sample: MembershipSample,
    projection: Projection,
    subject: Subject,
    frame: Frame,
    shape: Shape = (150, 200),
) -> MembershipMap:
    if projection.lift:
        fields = _evaluated(clusters, projection.lift, subject, frame, shape)
    else:
        fields = _smoothed(clusters, sample, projection, subject, frame, shape)
    layers, presence, acceptance = (np.clip(values, 0, 1, out=values) for values in fields)
    return MembershipMap(frame, layers, presence, acceptance, _centers(clusters, sample, projection, subject))


def _evaluated(
    clusters: Clusters, lift: Callable[[Floats], Floats], subject: Subject, frame: Frame, shape: Shape
) -> tuple[Floats, Floats, Floats]:
    model = clusters.model()
    side = int(np.clip(np.sqrt(_GRID_PAIRS / len(model.X)), *_GRID_SIDES))
    unit = np.stack(np.meshgrid(cell_centres(side), cell_centres(side)), axis=2).reshape(-1, 2)
    X = lift(frame[::2] + unit * np.subtract(frame[1::2], frame[::2]))
    log_supports = model.ensembles.log_supports(X)
    memberships = clusters.memberships(log_supports)
    margins = log_supports - model.thresholds(clusters.acceptance_rate)
    layers, margin = _of_subject(clusters, subject, X, memberships.classes, margins)
    fields = np.column_stack([layers, memberships.belonging, np.clip(margin, -2, 2)])
    fine = enlarged(fields.reshape(side, side, -1), shape)
    return fine[..., :-2], fine[..., -2], expit(fine[..., -1])


def _smoothed(
    clusters: Clusters,
    sample: MembershipSample,
    projection: Projection,
    subject: Subject,
    frame: Frame,
    shape: Shape,
) -> tuple[Floats, Floats, Floats]:
    points, framed = _in_frame(projection.xy[sample.rows], frame)
    scored = sample.memberships
    X = clusters.dataset.X[sample.rows]
    layers, margin = _of_subject(clusters, subject, X, scored.classes, scored.accepted - 0.5)
    accepted = margin >= 0
    smoother = KernelSmoother.around(points[framed], shape)
    sums = smoother.sum(np.column_stack([layers, np.ones(len(X)), scored.belonging])[framed])
    presence = -np.expm1(-sums[..., -1] / _FULL_COUNT)
    means = sums[..., :-2] / np.maximum(sums[..., -2:-1], np.finfo(np.float32).tiny)
    return means, presence, _acceptance(smoother, accepted[framed])


def _acceptance(smoother: KernelSmoother, accepted: Bools) -> Floats:
    """Above 0.5 where accepted rows are in the majority, and are not lone outliers."""
    if not accepted.any():
        return np.zeros(smoother.shape)
    inside, outside = np.moveaxis(smoother.wider().sum(np.column_stack([accepted, ~accepted])), 2, 0)
    level = np.quantile(inside[cells(smoother.points[accepted], smoother.shape)], _OUTLIER_SHARE)
    return inside / (inside + np.maximum(outside, level))


def _of_subject(
    clusters: Clusters, subject: Subject, X: Floats, classes: Floats, margins: Floats
) -> tuple[Floats, Floats]:
    """From values (n, k) by class, the subject's layers (n, m) and its margin (n,), negative if refused."""
    if subject.class_id is None:
        return classes, margins.max(axis=1)
    layer, margin = classes[:, [subject.class_id]], margins[:, subject.class_id]
    if subject.area is None:
        return layer, margin
    shares = clusters.classes[subject.class_id].clustering.memberships(X)
    lead = shares[:, subject.area] - np.delete(shares, subject.area, axis=1).max(axis=1, initial=0)
    return layer * shares[:, [subject.area]], np.minimum(margin, lead)


def _centers(
    clusters: Clusters, sample: MembershipSample, projection: Projection, subject: Subject
) -> tuple[Center, ...]:
    class_ids = range(len(clusters.classes)) if subject.class_id is None else [subject.class_id]
    return tuple(
        Center(xy, class_id, area)
        for class_id in class_ids
        for area, xy in enumerate(_center_places(clusters, sample, projection, class_id))
        if subject.area in (None, area)
    )


def _center_places(
    clusters: Clusters, sample: MembershipSample, projection: Projection, class_id: int
) -> Floats:
    """Exact in a linear plane; otherwise the mean place of the rows, weighted by their memberships."""
    clustering = clusters.classes[class_id].clustering
    if projection.basis is not None:
        return clustering.centers @ projection.basis + projection.offset
    rows = sample.rows[clusters.dataset.y[sample.rows] == class_id]
    weights = (
        clustering.memberships(clusters.dataset.X[rows]).T ** clustering.fuzzifier + np.finfo(float).tiny
    )
    if projection.bent:  # A mean could fall between a segment's islands, so its most typical row stands in.
        return projection.xy[rows[weights.argmax(axis=1)]]
    return weights / weights.sum(axis=1, keepdims=True) @ projection.xy[rows]


def _in_frame(xy: Floats, frame: Frame) -> tuple[Floats, Bools]:
    """Positions (n, 2) in units of the frame, and which lie inside it."""
    points = (xy - frame[::2]) / np.subtract(frame[1::2], frame[::2])
    return points, np.all((points >= 0) & (points <= 1), axis=1)
