import re

import numpy as np
import pytest

from ellipsa.analysis.findings.model import MODEL
from ellipsa.analysis.pipeline import analyse
from ellipsa.data.options import ReadOptions
from ellipsa.project.project import Project, Source
from ellipsa.project.view import ColourBy, Plane, View
from ellipsa.scene import planes
from ellipsa.scene.scene import build_scene
from ellipsa.scene.selection import region_selection
from ellipsa.scene.shown import Shown


@pytest.fixture
def read(write_table):
    def read(columns, label="class"):
        return analyse(Project((Source(write_table(columns)),), options=ReadOptions(label=label)), ())

    return read


def noise(n_rows, n_columns=6):
    return {
        f"n{i}": values for i, values in enumerate(np.random.default_rng(1).normal(size=(n_columns, n_rows)))
    }


def test_a_category_that_decides_is_an_axis_and_the_sentence_counts_it(read):
    plan = np.array(["basic", "plus", "gold"])[np.arange(600) % 3]
    leaves = (plan == "basic") & (np.arange(600) < 480)
    scene = build_scene(
        read({**noise(600), "plan": plan, "class": np.where(leaves, "left", "stayed")}), View()
    )
    assert ("plan",) in [axis.titles for axis in scene.projection.axes]
    assert scene.headline.startswith("class is “left” in 80% of rows where plan is “basic”, and 0% where")


def test_a_blend_is_named_by_what_its_ends_have(read):
    columns = noise(900)
    score = columns["n0"] + columns["n1"] - columns["n2"] - columns["n3"]
    scene = build_scene(read({**columns, "class": np.where(score > 1, "rare", "usual")}), View())
    left, right = scene.projection.axes[0].titles[0].split("|")
    assert set(re.findall(r"n\d", left)) <= {"n2", "n3"} and set(re.findall(r"n\d", right)) <= {"n0", "n1"}
    assert scene.headline == "class is “rare” in 100% of the rightmost fifth of rows, and 0% of the leftmost"


def test_unrelated_classes_get_no_sentence(read):
    assert build_scene(read({**noise(600), "class": np.arange(600) % 2}), View()).headline == ""


@pytest.mark.parametrize("n_columns", [2, 3, 9])
def test_the_axes_never_share_a_title(read, n_columns):
    columns = noise(200, n_columns)
    columns = {name: values + 3 * columns["n0"] for name, values in columns.items()}
    across, up = build_scene(read(columns, ""), View(plane=Plane("principal"))).projection.axes
    assert not set(across.titles) & set(up.titles)


def test_a_few_named_outlines_lie_whole_in_the_frame_and_the_rest_come_on_request(tour):
    scene = build_scene(tour, View())
    x0, x1, y0, y1 = scene.frame
    points = np.vstack([loop for outline in scene.outlines for loop in outline.shape.loops])
    assert np.all((points > (x0, y0)) & (points < (x1, y1)))
    assert {outline.class_id for outline in scene.outlines} == {0, 1, 2}
    assert {name.region for name in scene.names} == {outline.region for outline in scene.outlines}
    everything = build_scene(tour, View(all_outlines=True), previous=scene)
    assert len(scene.outlines) < len(everything.outlines) == len(tour.regions)


def test_a_chosen_partition_borrows_the_view_and_gives_it_back(tour):
    own = View(plane=Plane("principal"), hidden=tour.dataset.classes, zoom=(0, 1, 0, 1))
    shown = Shown(tour, own).visiting(region_selection(tour, 0)).visiting(region_selection(tour, 1))
    scene, region = build_scene(tour, shown.view), tour.regions[1]
    others = scene.projection.xy[tour.dataset.y != region.class_id]
    assert [outline.region for outline in scene.outlines] == [1]
    assert scene.shown[region.class_id] and scene.outlines[0].shape.holds(others).mean() < 0.03
    assert (shown.gone_back().view, shown.gone_back().selection) == (own, None)


def test_a_colour_chosen_on_the_way_stays(tour):
    shown = Shown(tour, View()).visiting(region_selection(tour, 0))
    view = View(plane=shown.view.plane, colour=ColourBy("trust"))
    assert shown.with_view(view).gone_back().view == View(colour=ColourBy("trust"))


def test_the_errors_colour_is_the_models_and_lies_on_top(tour):
    colours = build_scene(tour, View(colour=ColourBy("errors"))).colours
    assert np.array_equal(colours.codes == colours.names.index("wrong"), tour[MODEL].wrong)
    assert colours.on_top[colours.names.index("wrong")]


@pytest.mark.parametrize("kind", ["trust", "unusualness"])
def test_scores_are_coloured_in_ranges(tour, kind):
    colours = build_scene(tour, View(colour=ColourBy(kind))).colours
    assert colours.title == kind and np.count_nonzero(colours.counts[:-1]) >= 4


def test_any_column_colours_the_map(read):
    columns = {
        "size": [None, *range(1, 200)],
        "town": [f"town {min(i % 20, 14)}" for i in range(200)],
        "day": [f"2024-{1 + i // 20:02}-{1 + i % 20:02}" for i in range(200)],
    }
    analysis = read({**noise(200), **columns}, "")
    size, town, day = (build_scene(analysis, View(colour=ColourBy.named(name))).colours for name in columns)
    assert size.names == ("under 40", "40 to 80", "80 to 120", "120 to 160", "160 and over")
    assert size.counts.tolist() == [39, 40, 40, 40, 40, 1]
    assert (len(town.names), town.names[-1], town.counts[town.names.index("town 14")]) == (10, "(others)", 60)
    assert (day.names[1], day.counts.tolist()) == ("from 2024-03-01", [40, 40, 40, 40, 40, 0])


def test_the_neighbours_view_places_every_row_and_batch(tour, monkeypatch):
    monkeypatch.setattr(planes, "LAID_OUT_ROWS", 400)
    scene = build_scene(tour, View(plane=Plane("neighbours"), batch=0))
    assert (scene.projection.xy.shape, scene.batch.xy.shape) == ((900, 2), (150, 2))
    assert "mean nothing" in scene.caption and scene.rings
    largest = scene.outlines[-1]
    assert largest.shape.holds(scene.projection.xy[tour.regions[largest.region].rows]).mean() > 0.9
    membership = build_scene(tour, View("membership", Plane("neighbours"))).membership.map
    juice = tour.dataset.classes.index("juice")
    places = scene.projection.xy[tour.dataset.y == juice]
    assert (
        np.mean([(found := membership.at(*xy)) is not None and found.argmax() == juice for xy in places])
        > 0.85
    )


def test_a_numeric_label_is_coloured_in_order_and_by_the_size_of_the_errors(write_table):
    columns = noise(300)
    path = write_table({**columns, "price": 100 + 20 * columns["n0"] + 5 * columns["n1"] ** 2})
    analysis = analyse(Project((Source(path),), options=ReadOptions(label="price")), (MODEL,))
    assert build_scene(analysis, View()).colours.palette == "rising"
    assert build_scene(analysis, View(colour=ColourBy("trust"))).view == View()
    errors = build_scene(analysis, View(colour=ColourBy("errors"))).colours
    assert errors.title.endswith("is off by") and np.all(
        np.diff(errors.codes[analysis[MODEL].loss.argsort()]) >= 0
    )
