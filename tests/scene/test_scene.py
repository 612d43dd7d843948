import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from ellipsa.algorithms.common.progress import silent
from ellipsa.analysis.pipeline import analyse
from ellipsa.data.dataset import load_dataset
from ellipsa.project.project import Project, Source
from ellipsa.project.view import Plane, View
from ellipsa.scene.outlines import shadow
from ellipsa.scene.planes import best_projection
from ellipsa.scene.projection import bulk_frame
from ellipsa.scene.scene import build_scene


def reach(ellipse, xy):
    return np.linalg.norm(np.linalg.solve(ellipse.axes, (xy - ellipse.center).T), axis=0).max()


@pytest.mark.parametrize(
    "plane", [Plane(), Plane("principal"), Plane("columns", ("sugar (%)", "weight (g)"))]
)
def test_outlines_and_shadows_enclose_their_members(tour, plane):
    scene = build_scene(tour, View(plane=plane, all_outlines=True))
    for outline in scene.outlines:
        region = tour.regions[outline.region]
        members = scene.projection.xy[region.rows]
        assert outline.shape.holds(members).mean() >= 0.9
        assert len(members) < 10 or reach(shadow(region.ellipsoid, scene.projection), members) <= 1 + 1e-6


@pytest.mark.parametrize("rings", [False, True])
def test_the_best_plane_finds_classes_hidden_among_noise(write_table, rings):
    rng = np.random.default_rng(0)
    X, y = make_circles(600, factor=0.3, noise=0.08, random_state=0)
    X = X if rings else rng.normal(size=(600, 2)) + 3 * y[:, None]
    X = np.hstack([X, rng.normal(size=(600, 8))])
    dataset = load_dataset(write_table({**{f"x{i}": x for i, x in enumerate(X.T)}, "class": y}))
    assert cross_val_score(KNeighborsClassifier(), best_projection(dataset, silent).xy, y).mean() > 0.95


def test_one_wild_value_does_not_squeeze_the_frame():
    xy = np.random.default_rng(0).uniform(size=(40, 2))
    xy[0] = 1e6
    assert np.allclose(bulk_frame(xy), (0, 1, 0, 1), atol=0.15)


def test_blank_cells_and_categories_have_a_place(write_table):
    columns = {"size": [1.5, 2.5, None, 4.5] * 10, "kind": ["a", "b"] * 20, "class": ["x"] * 20 + ["y"] * 20}
    scene = build_scene(analyse(Project((Source(write_table(columns)),)), ()), View())
    assert np.isfinite(scene.projection.xy).all()
    assert [name for _, name in scene.projection.axes[1].ticks] == ["a", "b"]
    assert "(blank)" in [name for _, name in scene.projection.axes[0].ticks]


def test_a_view_of_what_is_gone_falls_back(tour):
    view = View(plane=Plane("columns", ("gone", "too")), membership_of="pears", batch=99)
    assert build_scene(tour, view).view == View()
