from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ellipsa.algorithms.common.progress import silent
from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.analysis.pipeline import analyse
from ellipsa.api import analyze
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
    for area, center, ellipsoid in zip(a.areas, a.centers, a.ellipsoids, strict=True):
        assert center == pytest.approx(dataset.X[area].mean(axis=0), abs=0.02)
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


def test_segments_have_true_rules_and_are_numbered_through_all_classes(find_clusters, dataset):
    clusters = find_clusters(dataset, Settings())
    a, b = clusters.to_json()["clusters"]
    assert [(s["number"], s["size"]) for s in a["segments"] + b["segments"]] == [(1, 100), (2, 100), (3, 100)]
    for described, segment in zip(a["segments"], clusters.segments, strict=False):
        (condition,) = described["conditions"]
        x = pd.Series(dataset.table.column(condition["column"]).values)
        met = x.between(condition["min"] or -np.inf, condition["max"] or np.inf)
        assert (described["covered"], described["others_caught"]) == (100, met.sum() - 100)
        assert met[segment.rows].all() and described["others_caught_in_class"] == 0
        assert segment.name == described["rule"]
    numbers = next(clusters.row_columns(None, silent)).values
    assert np.isnan(numbers[:10]).all() and set(numbers[210:]) == {3}
    assert sorted([set(numbers[10:110]), set(numbers[110:210])], key=min) == [{1}, {2}]


def test_the_summary_of_a_table_without_a_label_names_a_segment_and_an_odd_cell(write_table):
    random = np.random.default_rng(0)
    spend = np.r_[random.normal(20, 2, 300), random.normal(60, 2, 100)].round(1)
    visits = random.normal(10, 1, 400).round(1)
    visits[7] = 99.5
    region = random.choice(["north", "south", "west"], 400)
    path = write_table({"spend": spend, "visits": visits, "region": region})
    result = analyze(path, label="", only=["clusters", "most_unusual_rows"])
    said = {v.topic: v.text for found in result.analysis.findings.values() for v in found.verdicts()}
    assert said["Segments"].startswith(
        "The rows fall into 2 segments. The largest (75% of them) is those where"
    )
    assert said["Unusual rows"].startswith("Row 9 is least like the others: it has visits 99.5 (most have 8")
    assert not any("class" in text or "all rows" in text for text in said.values())
