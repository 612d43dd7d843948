import numpy as np
import pytest
from PySide6.QtGui import QColor, qGray
from scipy.spatial.distance import pdist

from ellipsa.analysis.pipeline import analyse
from ellipsa.export.picture import PictureSize, map_figure, to_image
from ellipsa.plots.density import density_image
from ellipsa.plots.figure import PlainAxis
from ellipsa.plots.theme import DARK, LIGHT
from ellipsa.project.project import Project, Source
from ellipsa.project.view import Plane, View
from ellipsa.scene.scene import build_scene

pytestmark = pytest.mark.usefixtures("qapp")


def places_of(class_id, scene):
    """The x of each pixel above the legend that has the class's colour."""
    image = to_image(map_figure(scene, None, LIGHT), PictureSize(600, 400, 96))
    rgb = np.array(image.constBits()).reshape(400, 600, 4)[:320, :, 2::-1].astype(int)
    return np.nonzero(np.abs(rgb - QColor(LIGHT.classes[class_id]).getRgb()[:3]).sum(axis=2) < 100)[1]


@pytest.mark.parametrize("n_rows", [300, 40_000])
def test_rows_are_drawn_where_they_lie_and_can_be_hidden(write_table, n_rows):
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 2
    path = write_table({"x": 1e9 + rng.normal(12 * y), "z": rng.normal(size=n_rows), "class": y})
    analysis = analyse(Project((Source(path),)), ())
    scene = build_scene(analysis, View())
    assert places_of(0, scene).max() < 340 < places_of(1, scene).min()
    assert len(places_of(1, build_scene(analysis, View(hidden=("1",))))) == 0


def test_density_shows_the_class_mix_and_the_crowding():
    xy = np.array([[0.5, 1.5]] * 100 + [[1.5, 0.5]], float)
    palette = np.array([[200, 0, 0, 1], [0, 0, 200, 1]], np.float32)
    image = density_image(xy, np.array([0] * 75 + [1] * 26), palette, (0.0, 2.0, 0.0, 2.0), (2, 2))
    assert image[0, 0, :3].tolist() == [150, 0, 50]
    assert image[0, 0, 3] > image[1, 1, 3] > image[0, 1, 3] == 0


@pytest.mark.parametrize("n_rows", [6_000, 60_000])
def test_a_rare_class_is_not_buried(write_table, n_rows):
    rng = np.random.default_rng(0)
    y = (np.arange(n_rows) < 20).astype(int)
    x, z = rng.normal(size=(2, n_rows)) * np.where(y, 0.3, 1)
    scene = build_scene(analyse(Project((Source(write_table({"x": x, "z": z, "class": y})),)), ()), View())
    assert len(places_of(1, scene)) >= 40


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_ten_classes_and_ordered_ranges_can_be_told_apart(theme):
    rgb = np.array([QColor(theme.class_colour(i)).getRgb()[:3] for i in range(10)])
    assert pdist(rgb).min() > 55
    greys = [qGray(QColor(theme.ordered(5).class_colour(i)).rgb()) for i in range(5)]
    assert np.all(np.diff(greys) * (1 if theme is DARK else -1) > 10)


def test_both_axes_span_the_plot_when_the_upright_one_has_named_ticks(write_table, qtbot):
    columns = {"x": np.arange(60.0) % 17, "plan": ["Fibre optic", "DSL", "None"] * 20, "class": [0, 1] * 30}
    analysis = analyse(Project((Source(write_table(columns)),)), ())
    figure = map_figure(build_scene(analysis, View(plane=Plane("columns", ("x", "plan")))), None, LIGHT)
    qtbot.addWidget(figure)
    figure.resize(600, 400)
    figure.show()
    qtbot.wait(50)
    axes = {item.orientation: item for item in figure.scene().items() if isinstance(item, PlainAxis)}
    assert axes["bottom"].width() > 400 > 150 > axes["left"].width() > 80
