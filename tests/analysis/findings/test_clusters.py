from dataclasses import replace

import numpy as np
import pytest

from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.analysis.pipeline import analyse
from ellipsa.data.dataset import load_dataset
from ellipsa.data.options import ReadOptions
from ellipsa.project.project import Project, Source
from ellipsa.project.settings import Settings


@pytest.fixture
def dataset(write_table):
    """Rows 0-9 have no label, 10-109 and 110-209 are two clusters of "a", and the rest are "b"."""
    xy = np.random.default_rng(0).normal(size=(310, 2))
    xy += np.repeat([[0, 0], [0, 0], [12, 0], [6, 12]], [10, 100, 100, 100], axis=0)
    labels = np.repeat(["", "a", "b"], [10, 200, 100])
    return load_dataset(write_table({"x": xy[:, 0], "y": xy[:, 1], "class": labels}))


def test_areas_and_centres_are_rows_of_the_table(find_clusters, dataset):
    clusters = find_clusters(dataset, Settings())
    a, b = clusters.classes
    assert (a.name, a.n_clusters, b.n_clusters, clusters.notices()) == ("a", 2, 1, ())
    assert sorted(area.tolist() for area in a.areas) == [list(range(10, 110)), list(range(110, 210))]
    for area, center, row, ellipsoid in zip(a.areas, a.centers, a.center_rows, a.ellipsoids, strict=True):
        assert row == area[np.linalg.norm(dataset.X[area] - center, axis=1).argmin()]
        assert ellipsoid.contains(dataset.X[area]).all()
    assert set(a.choices) == {"auto", *INDEXES}
    assert all(len(values) == len(a.counts) for values in a.index_values.values())


def test_another_index_or_number_reuses_the_sweep_and_another_range_does_not(dataset):
    analysis = analyse(Project((Source(dataset.table.path),)), [CLUSTERS])

    def first_class(**settings):
        project = replace(analysis.project, settings=Settings(**settings))
        return analyse(project, [CLUSTERS], previous=analysis)[CLUSTERS].classes[0]

    by_index, by_number, narrower = (
        first_class(index="AIC"),
        first_class(n_clusters=5),
        first_class(max_clusters=4),
    )
    assert by_index.sweep is by_number.sweep is first_class().sweep
    assert (by_index.n_clusters, by_number.n_clusters) == (by_index.choices["AIC"], 5)
    assert narrower.counts == (1, 2, 3, 4)


def test_memberships_name_the_class_and_fade_where_nothing_belongs(find_clusters, dataset):
    clusters = find_clusters(dataset, Settings())
    scored = clusters.score(np.vstack([dataset.X, [40, -40]]))
    assert np.array_equal(scored.classes[10:-1].argmax(axis=1), dataset.y[10:])
    assert scored.accepted[10:210, 0].mean() == pytest.approx(clusters.acceptance_rate, abs=0.02)
    assert scored.classes[-1].max() < 0.01 and not scored.accepted[-1].any()
    assert scored.unusualness.argmax() == len(dataset.X)


def test_a_table_without_a_label_shows_its_most_unusual_rows(find_clusters, write_table):
    values = np.random.default_rng(0).normal(size=(200, 6))
    values[[7, 50]] += [[5, -5, 5, 0, 0, 0], [0, 0, 0, -5, 5, 5]]
    dataset = load_dataset(write_table(dict(zip("abcdef", values.T, strict=True))), ReadOptions(label=""))
    unusualness = find_clusters(dataset, Settings()).score(dataset.X).unusualness
    assert set(np.argsort(-unusualness)[:2]) == {7, 50}


def test_sampling_and_a_number_that_cannot_be_met_are_disclosed(find_clusters, write_table):
    x = np.random.default_rng(0).normal(size=2501)
    dataset = load_dataset(write_table({"x": x, "class": ["big"] * 2500 + ["lone"]}))
    clusters = find_clusters(dataset, Settings(n_clusters=2, max_clusters=2))
    sampled, short = clusters.notices()
    assert "2,000 rows of “big”" in sampled and "“lone”" in short
    assert sum(map(len, clusters.classes[0].areas)) == 2500
