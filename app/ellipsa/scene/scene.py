"""From an analysis and a view to everything that the map draws. The window and the exports share it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from contourpy import contour_generator

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.analysis.contract import Kind
from ellipsa.analysis.findings.batches.finding import BatchFinding
from ellipsa.analysis.findings.clusters import CLUSTERS, MEMBERSHIPS
from ellipsa.analysis.result import Analysis
from ellipsa.project.view import CardId, Frame, Plane, View

from .membership_map import MembershipMap, Subject, membership_map
from .outlines import MAX_OUTLINES, Ellipse, Outline, enclosing_ellipse, region_outlines
from .projection import (
    Projection,
    best_projection,
    bulk_frame,
    column_projection,
    linear_projection,
    principal_projection,
)
from .selection import card_name

_MAX_RINGS = 8
_MAP_SHAPE = (150, 200)
_MAP_MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class Ring:
    """Marks a finding's rows."""

    card: CardId
    noun: str
    rows: Ints
    ellipse: Ellipse


@dataclass(frozen=True, eq=False)
class BatchOverlay:
    name: str
    xy: Floats
    unusual: Ints
    expanded: tuple[tuple[int, Ellipse], ...]
    """A class, and one of its ellipses grown to take in the batch's rows."""


@dataclass(frozen=True, eq=False)
class Membership:
    map: MembershipMap
    class_id: int | None
    boundary: tuple[Floats, ...]
    """Lines of (m, 2) points, between the places that are accepted and those that are not."""


@dataclass(frozen=True, eq=False)
class Scene:
    analysis: Analysis
    view: View
    projection: Projection
    outlines: tuple[Outline, ...]
    rings: tuple[Ring, ...]
    membership: Membership | None
    batch: BatchOverlay | None
    frame: Frame
    shown: Bools
    """For each class, and last for the rows with no label, so that `shown[dataset.y]` masks the rows."""

    @property
    def title(self) -> str:
        name = self.analysis.dataset.table.name
        if self.batch:
            return f"{self.batch.name} over {name}"
        if self.membership:
            area = "" if self.view.area is None else f", competence area {self.view.area + 1}"
            subject = (
                "" if self.view.membership_of is None else f" of {wording.quoted(self.view.membership_of)}"
            )
            return f"{name}: membership{subject}{area}"
        regions = self.analysis.regions if self.outlines else ()
        return f"{name}: {wording.count(len(regions), self.analysis.region_noun)}" if regions else name

    @property
    def caption(self) -> str:
        notes = [self.projection.caption]
        x, y = self.projection.xy.T
        x0, x1, y0, y1 = self.frame
        if outside := np.count_nonzero((x < x0) | (x > x1) | (y < y0) | (y > y1)):
            notes.append(f"{wording.count(int(outside), 'row lies', 'rows lie')} beyond the frame.")
        if self.outlines and len(self.analysis.regions) > MAX_OUTLINES:
            notes.append(f"The {MAX_OUTLINES} largest partitions are outlined.")
        notes += [
            f"The first {_MAX_RINGS} of {len(cards)} {kind.noun}s are ringed."
            for kind, cards in _ringed(self.analysis).items()
            if len(cards) > _MAX_RINGS <= len(self.rings)
        ]
        return " ".join(filter(None, notes))

    @property
    def class_counts(self) -> Ints:
        """In the order of `shown`."""
        dataset = self.analysis.dataset
        return np.append(dataset.class_sizes, dataset.table.n_rows - len(dataset.labelled))


def build_scene(
    analysis: Analysis,
    view: View,
    progress: Progress = silent,
    previous: Scene | None = None,
    outlined: bool = True,
) -> Scene:
    """What `previous` already holds for the same rows in the same plane is not computed again."""
    view = fitted_view(analysis, view)
    if previous and not (previous.analysis.dataset is analysis.dataset and previous.view.plane == view.plane):
        previous = None
    if previous and previous.analysis.findings_of(view.plane.card) is not analysis.findings_of(
        view.plane.card
    ):
        previous = None
    projection = previous.projection if previous else _projection(analysis, view.plane)
    progress(0)

    if not outlined or (view.mode == "membership" and not view.outlines_over_membership):
        outlines: tuple[Outline, ...] = ()
    elif previous and previous.outlines and previous.analysis.regions is analysis.regions:
        outlines = previous.outlines
    else:
        outlines = region_outlines(analysis.regions, projection, progress)

    rings = tuple(
        Ring(name, kind.noun, rows, enclosing_ellipse(projection.xy[rows], projection))
        for kind, cards in _ringed(analysis).items()
        for name, rows in cards.items()
        if name.index < _MAX_RINGS or view.plane.card == name
    )
    finding = analysis.batch_finding(view.batch)
    batch = _batch_overlay(finding, projection) if finding else None
    frames = [projection.frame, *(bulk_frame(projection.xy[ring.rows]) for ring in rings)]
    frame = _union([*frames, bulk_frame(batch.xy)] if batch else frames)
    membership = _membership(analysis, view, projection) if view.mode == "membership" else None
    shown = np.array([*(name not in view.hidden for name in analysis.dataset.classes), True])
    return Scene(analysis, view, projection, outlines, rings, membership, batch, frame, shown)


def fitted_view(analysis: Analysis, view: View) -> View:
    """`view` without whatever it names that the analysis does not have."""
    dataset, plane = analysis.dataset, view.plane
    unknown_column = not set(plane.columns) <= {column.name for column in dataset.features}
    card = analysis.card(plane.card)
    if unknown_column or (plane.kind == "card" and (card is None or card.plane is None)):
        view = replace(view, plane=Plane(), zoom=None)
    if view.membership_of not in dataset.classes:
        view = replace(view, membership_of=None, area=None)
    elif (clusters := analysis.get(CLUSTERS)) and view.area is not None:
        areas = clusters.classes[dataset.classes.index(view.membership_of)].n_clusters
        view = view if view.area < areas else replace(view, area=None)
    return view if analysis.batch_finding(view.batch) else replace(view, batch=None)


def _ringed(analysis: Analysis) -> dict[Kind[Any], dict[CardId, Ints]]:
    return {
        kind: {
            CardId(kind.name, index): card.rows
            for index, card in enumerate(found.cards())
            if card.ringed and card.rows is not None
        }
        for kind, found in analysis.findings.items()
    }


def _projection(analysis: Analysis, plane: Plane) -> Projection:
    dataset = analysis.dataset
    if plane.kind == "columns":
        return column_projection(dataset, plane.columns)
    if plane.kind == "principal":
        return principal_projection(dataset)
    if plane.card and (card := analysis.card(plane.card)) and card.plane is not None:
        if isinstance(card.plane, np.ndarray):
            return linear_projection(
                dataset, card.plane, f"the plane where {card_name(plane.card)} stands out"
            )
        return column_projection(dataset, card.plane)
    return best_projection(dataset)


def _batch_overlay(finding: BatchFinding, projection: Projection) -> BatchOverlay | None:
    if finding.batch is None:
        return None
    xy = projection.place(finding.batch.table, finding.batch.X)
    expanded = tuple(
        (class_id, enclosing_ellipse(np.vstack([projection.xy[members], xy[newcomers]]), projection))
        for class_id, members, newcomers in finding.expanded
    )
    return BatchOverlay(finding.name, xy, finding.unusual, expanded)


def _membership(analysis: Analysis, view: View, projection: Projection) -> Membership | None:
    if MEMBERSHIPS not in analysis.results:
        return None
    classes = analysis.dataset.classes
    class_id = None if view.membership_of is None else classes.index(view.membership_of)
    x0, x1, y0, y1 = projection.frame
    dx, dy = _MAP_MARGIN * (x1 - x0), _MAP_MARGIN * (y1 - y0)
    frame = (x0 - dx, x1 + dx, y0 - dy, y1 + dy)
    subject = Subject(class_id, view.area)
    grid = membership_map(analysis[CLUSTERS], analysis[MEMBERSHIPS], projection, subject, frame, _MAP_SHAPE)
    cells = contour_generator(z=grid.acceptance, line_type="Separate").lines(0.5)
    cell_size = np.array([frame[1] - frame[0], frame[3] - frame[2]]) / _MAP_SHAPE[::-1]
    boundary = tuple((np.asarray(line) + 0.5) * cell_size + frame[::2] for line in cells)
    return Membership(grid, 0 if len(classes) == 1 else class_id, boundary)


def _union(frames: list[Frame]) -> Frame:
    x0, x1, y0, y1 = zip(*frames, strict=True)
    return min(x0), max(x1), min(y0), max(y1)
