import numpy as np
import pytest

from ellipsa.algorithms.projection.smoothing import cells
from ellipsa.data.dataset import load_dataset
from ellipsa.project.settings import Settings
from ellipsa.scene.membership_map import Subject, membership_map
from ellipsa.scene.projection import column_projection

LEFT, RIGHT, TOP, EMPTY = (0, 0), (12, 0), (6, 12), (16, 15)
FRAME = (-6, 18, -6, 18)


@pytest.fixture(params=[2, 5], ids=["the whole space", "a projection"])
def draw(find_clusters, request, write_table):
    """Maps a class "a" at LEFT and RIGHT and a class "b" at TOP."""
    values = np.random.default_rng(0).normal(size=(360, request.param))
    values[:, :2] += np.repeat([LEFT, RIGHT, TOP], 120, axis=0)
    columns = dict(zip("xyzuv", values.T, strict=False))
    dataset = load_dataset(write_table({**columns, "class": np.repeat(["a", "b"], [240, 120])}))
    clusters = find_clusters(dataset, Settings(n_clusters=2))
    sample = clusters.sample()

    def draw(subject, frame=FRAME, names=("x", "y")):
        return membership_map(clusters, sample, column_projection(dataset, names), subject, frame, (60, 80))

    return draw


def accepts(picture, *places):
    return (picture.acceptance[cells((np.array(places) + 6) / 24, (60, 80))] > 0.5).tolist()


def test_all_classes(draw):
    picture = draw(Subject())
    assert picture.layers.shape == (60, 80, 2)
    assert all(v.min() >= 0 and v.max() <= 1 for v in (picture.layers, picture.presence, picture.acceptance))
    assert picture.at(*LEFT) == pytest.approx([1, 0], abs=0.15)
    assert picture.at(*TOP) == pytest.approx([0, 1], abs=0.15)
    assert picture.at(*EMPTY) is None and picture.at(99, 0) is None
    assert accepts(picture, LEFT, RIGHT, TOP, EMPTY) == [True, True, True, False]
    assert [center[1:] for center in picture.centers] == [(0, 0), (0, 1), (1, 0), (1, 1)]


def test_one_class(draw):
    picture = draw(Subject(1))
    assert picture.at(*TOP)[0] > 0.85 > 0.1 > picture.at(*LEFT)[0]
    assert accepts(picture, LEFT, TOP) == [False, True]


def test_one_area(draw):
    picture = draw(Subject(0, 1))
    ((xy, _, _),) = picture.centers
    own, other = (LEFT, RIGHT) if xy[0] < 6 else (RIGHT, LEFT)
    assert xy == pytest.approx(own, abs=0.5)
    assert picture.at(*own)[0] > 0.8 > 0.1 > picture.at(*other)[0]
    assert accepts(picture, own, other) == [True, False]


def test_a_frame_without_rows_is_blank(draw):
    picture = draw(Subject(), frame=(100, 110, 100, 110))
    assert picture.presence.max() < 0.01 and picture.acceptance.max() < 0.5


def test_centres_in_a_plane_that_is_not_linear(draw):
    centers = draw(Subject(0), (-6, 18, 0, 100), ["x"]).centers
    assert sorted(center.xy[0] for center in centers) == pytest.approx([0, 12], abs=1)
