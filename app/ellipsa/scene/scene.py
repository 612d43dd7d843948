"""From an analysis and a view to everything that the map draws. The window and the exports share it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from contourpy import contour_generator

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.analysis.contract import Kind
from ellipsa.analysis.findings.batches.finding import BatchFinding
from ellipsa.analysis.findings.clusters import CLUSTERS, MEMBERSHIPS
from ellipsa.analysis.result import Analysis
from ellipsa.project.view import CardId, ColourBy, Frame, Plane, View

from .colouring import Colouring, colour_source, colourable, colouring
from .membership_map import MembershipMap, Subject, membership_map
from .names import Name, colour_places, outline_name, segment_names
from .outlines import Ellipse, Outline, Patches, enclosing_ellipse, main_regions, outline_of, region_outlines
from .planes import plane_projection
from .projection import Projection, bulk_frame
from .reading import reading
from .selection import card_name

_MAX_RINGS = 4
_POINTED_ROWS = 20_000
_MAP_SHAPE = (150, 200)
_MAP_MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class Ring:
    """Marks a finding's rows."""

    card: CardId
    noun: str
    rows: Ints
    ellipse: Ellipse
    among: int
    """How many its kind has, ringed or not."""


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
    colours: Colouring
    reading: str
    """What the colours show in this plane, if anything."""
    colour_places: dict[int, Floats]
    outlines: tuple[Outline, ...]
    names: tuple[Name, ...]
    rings: tuple[Ring, ...]
    membership: Membership | None
    batch: BatchOverlay | None
    frame: Frame
    shown: Bools
    """For each class, and last for the rows with no label, so that `shown[dataset.y]` masks the rows."""
    _shapes: dict[int, Ellipse | Patches] = field(default_factory=dict)

    def outline_of(self, region: int) -> Ellipse | Patches:
        """Of any region, drawn or not. It is quick enough to follow the pointer."""
        if region not in self._shapes:
            drawn = next((outline.shape for outline in self.outlines if outline.region == region), None)
            rows = self.analysis.regions[region].rows
            self._shapes[region] = drawn or outline_of(
                rows[sample_rows(len(rows), _POINTED_ROWS)], self.projection
            )
        return self._shapes[region]

    def region_of(self, row: int) -> int | None:
        class_id = self.analysis.dataset.y[row]
        own = (
            i
            for i, region in enumerate(self.analysis.regions)
            if region.class_id == class_id and row in region.rows
        )
        return next(own, None)

    @property
    def title(self) -> str:
        name = self.analysis.dataset.table.name
        if self.batch:
            return f"{self.batch.name} over {name}"
        if self.membership:
            area = ""
            if self.view.area is not None and (class_id := self.membership.class_id) is not None:
                area = (
                    f", segment {self.analysis[CLUSTERS].classes[class_id].segments[self.view.area].number}"
                )
            named = self.view.membership_of if self.analysis.dataset.label else None
            subject = "" if named is None else f" of {wording.quoted(named)}"
            return f"{name}: membership{subject}{area}"
        regions = self.analysis.regions if self.outlines else ()
        return f"{name}: {wording.count(len(regions), self.analysis.region_noun)}" if regions else name

    @property
    def headline(self) -> str:
        """What the map shows, in a sentence. Empty where the title says it."""
        if self.batch or self.membership:
            return ""
        if (name := self.view.plane.card) and (card := self.analysis.card(name)):
            return f"{card_name(name).capitalize()}: {card.title}"
        if (index := self.view.plane.region) is None:
            return self.reading
        return self._region_headline(index)

    def _region_headline(self, index: int) -> str:
        region, name = self.analysis.regions[index], f"{self.analysis.region_noun.capitalize()} {index + 1}"
        rows, classes = wording.count(len(region.rows), "row"), self.analysis.dataset.classes
        if len(classes) == 1:
            share = wording.percent(len(region.rows) / len(self.projection.xy))
            return f"{name} holds {rows}, {share} of the table"
        others = wording.count(region.impurities, "other row") if region.impurities else "no others"
        whose = wording.excerpt(classes[region.class_id])
        return f"{name} holds {rows} of {whose}, with {others} in its ellipsoid"

    @property
    def caption(self) -> str:
        notes = [self.projection.caption]
        x, y = self.projection.xy.T
        x0, x1, y0, y1 = self.frame
        if outside := np.count_nonzero((x < x0) | (x > x1) | (y < y0) | (y > y1)):
            notes.append(f"{wording.count(int(outside), 'row lies', 'rows lie')} beyond the frame.")
        if self.batch and self.projection.bent:
            notes.append("A batch's row is put beside its nearest rows, however far off they are.")
        elif self.colour_places and self.view.plane.kind == "best":
            notes.append("The Neighbours view parts many classes better.")
        return " ".join(filter(None, notes))


def build_scene(
    analysis: Analysis,
    view: View,
    progress: Progress = silent,
    previous: Scene | None = None,
    outlined: bool = True,
) -> Scene:
    """What `previous` already holds for the same rows is not computed again."""
    view = fitted_view(analysis, view)
    if previous and previous.analysis.dataset is not analysis.dataset:
        previous = None
    same_colours = previous if previous and _same_colours(previous, analysis, view) else None
    same_plane = previous if previous and _same_plane(previous, analysis, view.plane) else None
    colours = same_colours.colours if same_colours else colouring(analysis, view.colour, progress)
    projection = same_plane.projection if same_plane else plane_projection(analysis, view.plane, progress)
    progress(0)
    if same_plane and same_colours:
        said, places = same_plane.reading, same_plane.colour_places
    else:
        said, places = reading(projection, colours), colour_places(projection, colours)

    if not outlined or (view.mode == "membership" and not view.outlines_over_membership):
        outlines: tuple[Outline, ...] = ()
    elif same_plane and same_plane.outlines and _same_outlines(same_plane, analysis, view):
        outlines = same_plane.outlines
    else:
        main = main_regions(analysis.regions) if view.plane.region is None else [view.plane.region]
        main = [] if view.plane.card else main  # They would only distract from the finding.
        outlines = region_outlines(analysis.regions, main, view.all_outlines, projection, progress)

    rings = tuple(
        Ring(name, kind.noun, rows, enclosing_ellipse(projection.xy[rows], projection), len(cards))
        for kind, cards in _ringed(analysis).items()
        for name, rows in cards.items()
        if name.index < _MAX_RINGS or view.plane.card == name
    )
    finding = analysis.batch_finding(view.batch)
    batch = _batch_overlay(finding, projection) if finding else None
    frames = [projection.frame, *(bulk_frame(projection.xy[ring.rows]) for ring in rings)]
    frames += [outline.frame for outline in outlines if outline.main]
    membership = _membership(analysis, view, projection) if view.mode == "membership" else None
    if membership:
        names = segment_names(analysis, membership.map.centers)
    else:
        names = [outline_name(analysis, outline) for outline in reversed(outlines) if outline.main]
    return Scene(
        analysis=analysis,
        view=view,
        projection=projection,
        colours=colours,
        reading=said,
        colour_places=places,
        outlines=outlines,
        names=tuple(names),
        rings=rings,
        membership=membership,
        batch=batch,
        frame=_union([*frames, bulk_frame(batch.xy)] if batch else frames),
        shown=np.array([*(name not in view.hidden for name in analysis.dataset.classes), True]),
    )


def _same_colours(old: Scene, analysis: Analysis, view: View) -> bool:
    before, now = (colour_source(one, view.colour) for one in (old.analysis, analysis))
    return old.view.colour == view.colour and before is now


def _same_plane(old: Scene, analysis: Analysis, plane: Plane) -> bool:
    same_card = old.analysis.findings_of(plane.card) is analysis.findings_of(plane.card)
    same_region = plane.region is None or old.analysis.regions is analysis.regions
    return old.view.plane == plane and same_card and same_region


def _same_outlines(old: Scene, analysis: Analysis, view: View) -> bool:
    return old.analysis.regions is analysis.regions and old.view.all_outlines == view.all_outlines


def fitted_view(analysis: Analysis, view: View) -> View:
    """`view` without whatever it names that the analysis does not have."""
    dataset, plane = analysis.dataset, view.plane
    unknown_column = not set(plane.columns) <= {column.name for column in dataset.features}
    card = analysis.card(plane.card)
    unknown_card = plane.kind == "card" and (card is None or card.plane is None)
    unknown_region = plane.region is not None and plane.region >= len(analysis.regions)
    if (
        unknown_column
        or unknown_card
        or unknown_region
        or (plane.kind == "region") != (plane.region is not None)
    ):
        view = replace(view, plane=Plane(), zoom=None)
    if not colourable(analysis, view.colour):
        view = replace(view, colour=ColourBy())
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


def _batch_overlay(finding: BatchFinding, projection: Projection) -> BatchOverlay | None:
    if finding.batch is None:
        return None
    xy = projection.place(finding.batch.table, finding.batch.X)
    expanded = tuple(
        (class_id, enclosing_ellipse(np.vstack([projection.xy[members], xy[newcomers]]), projection))
        for class_id, members, newcomers in finding.expanded
        if not projection.bent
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
