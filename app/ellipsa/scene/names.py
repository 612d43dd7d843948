"""The words on the map: outlines, segments and, where there are too many for a legend, classes."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats, sample_rows
from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.analysis.findings.partitions.rules import PARTITION_RULES
from ellipsa.analysis.result import Analysis

from .colouring import Colouring
from .membership_map import Center
from .outlines import Outline
from .projection import Projection

_PLACES = 24
_MOST_SEGMENTS = 8
_NAMED_COLOURS = range(7, 61)
_SAMPLED_ROWS = 20_000
_CROWD_ROWS = 300


@dataclass(frozen=True, eq=False)
class Name:
    title: str
    rule: str
    class_id: int
    places: Floats
    """(m, 2): it stands beside whichever of these has most room."""
    region: int | None = None


def region_name(analysis: Analysis, index: int) -> Name:
    dataset, class_id = analysis.dataset, analysis.regions[index].class_id
    rows = wording.count(len(analysis.regions[index].rows), "row")
    title = f"{analysis.region_noun.capitalize()} {index + 1}: {rows}"
    if len(dataset.classes) == 1 == len(analysis.regions):
        title = "The bulk of the rows"
    elif dataset.ranges:
        title = f"P{index + 1}: {rows}, {dataset.classes[class_id]}"
    elif len(dataset.classes) > 1:
        title = f"P{index + 1}: " + rows.replace(" ", f" {wording.excerpt(dataset.classes[class_id])} ")
    return Name(title, _region_rule(analysis, index), class_id, np.empty((0, 2)), index)


def outline_name(analysis: Analysis, outline: Outline) -> Name:
    loop = outline.shape.loops[0]
    # Evenly along the line, whose own points may crowd at its corners.
    walked = np.r_[0, np.linalg.norm(np.diff(loop, axis=0) / np.ptp(loop, axis=0), axis=1).cumsum()]
    stops = np.linspace(0, walked[-1], _PLACES, endpoint=False)
    places = np.column_stack([np.interp(stops, walked, along) for along in loop.T])
    return replace(region_name(analysis, outline.region), places=places)


def segment_names(analysis: Analysis, centers: tuple[Center, ...]) -> list[Name]:
    """Of the largest segments, in classes that have several."""
    classes = analysis[CLUSTERS].classes
    split = [center for center in centers if classes[center.class_id].n_clusters > 1]
    names = []
    for xy, class_id, area in sorted(split, key=lambda c: -len(classes[c.class_id].areas[c.area])):
        segment = classes[class_id].segments[area]
        whose = f" {wording.excerpt(classes[class_id].name)} " if len(classes) > 1 else " "
        title = f"Segment {segment.number}: " + wording.count(len(segment.rows), "row").replace(" ", whose)
        names.append(Name(title, segment.name, class_id, xy[None]))
    return names[: _MOST_SEGMENTS if len(classes) == 1 else _MOST_SEGMENTS // 2 + 1]


def _region_rule(analysis: Analysis, index: int) -> str:
    if len(analysis.dataset.classes) == 1 and (clusters := analysis.get(CLUSTERS)):
        return clusters.classes[0].segments[index].name
    return rules.name(index) if (rules := analysis.get(PARTITION_RULES)) else ""


def colour_places(projection: Projection, colours: Colouring) -> dict[int, Floats]:
    """For each of many colours, the place where its rows crowd most."""
    if colours.palette != "distinct" or colours.of == "regions" or len(colours.names) not in _NAMED_COLOURS:
        return {}
    rows = sample_rows(len(colours.codes), _SAMPLED_ROWS)
    x0, x1, y0, y1 = projection.frame
    places = {}
    for code in np.unique(colours.codes[rows]).tolist():
        own = rows[colours.codes[rows] == code]
        xy = projection.xy[own[sample_rows(len(own), _CROWD_ROWS)]]
        scaled = xy / (x1 - x0, y1 - y0)
        reach = KDTree(scaled).query(scaled, [len(xy) // 4 + 1])[0]
        places[code] = xy[reach.argmin()]
    return {code: xy for code, xy in places.items() if code >= 0}
