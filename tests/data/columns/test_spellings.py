"""Classes and categories that look like numbers."""

import pytest

from ellipsa.data.batch import read_batch
from ellipsa.data.dataset import build_dataset
from ellipsa.data.formats.files import read_table
from ellipsa.data.labels.label import NEW_CLASS
from ellipsa.data.rows.joining import join
from ellipsa.data.rows.splitting import split_table


def table(labels, name="class"):
    return f"x;{name}\n" + "".join(f"{row * 7 % 101}.25;{label}\n" for row, label in enumerate(labels))


@pytest.mark.parametrize(
    ("labels", "classes", "merge"),
    [
        (["1.1", "1.10", "1.2"], ("1.1", "1.10", "1.2"), None),
        (["1,1", "1,10", "1,2"], ("1.1", "1.10", "1.2"), None),
        (["1.1", "1.10", "beta", "rc", "old"], ("1.1", "1.10", "beta", "old", "rc"), None),
        (["0.0", "1.0"], ("0", "1"), None),
        (["1", "1.0", "2"], ("1", "2"), "“1.0” (row 3) into “1”"),
        (["1", "01", "2"], ("1", "2"), "“01” (row 3) into “1”"),
    ],
)
def test_classes_and_their_merges(load, labels, classes, merge):
    dataset = load(table(labels * 10))
    assert dataset.classes == classes
    assert [notice for notice in dataset.notices if "merged" in notice] == [
        f"In “class”, spellings were merged: {merge}."
    ] * bool(merge)


def test_versions_late_in_a_sorted_file(load, small_blocks):
    assert load(table(["1"] * 900 + ["1.1"] * 50 + ["1.10"] * 50)).classes == ("1", "1.1", "1.10")


def test_a_feature_keeps_versions_apart_or_says_that_it_does_not(load):
    text = table(["1.1", "1.10", "1.2"] * 10, "build")
    assert load(text, label="", roles={"build": "category"}).features[1].levels == ("1.1", "1.10", "1.2")
    notices = load(text, label="", roles={"build": "number"}).notices
    assert "“1.1” and “1.10” are one value" in notices[0]


@pytest.mark.parametrize(
    ("reference", "batch", "ids", "merged"),
    [
        (["1.1", "1.10", "1.2"], ["1.10"], [1], False),
        (["1.1", "1.10", "1.2"], ["1.2", "1.1"], [2, 0], False),
        (["1.1", "1.2"], ["1.2", "1.10"], [1, NEW_CLASS], False),
        (["1.1", "1.2"], ["1.10", "1.11"], [NEW_CLASS, NEW_CLASS], False),
        (["1.10", "1.11"], ["1.1", "1.10"], [NEW_CLASS, 0], False),
        (["0.5", "1.5"], ["0.50", "1.50"], [0, 1], True),
        (["0.50", "1.25"], ["0.5", "1.25"], [0, 1], True),
    ],
)
def test_a_batch_is_matched_to_the_classes(load, write, reference, batch, ids, merged):
    found = read_batch(write(table(batch * 10)), load(table(reference * 10)))
    assert found.y.tolist() == ids * 10
    assert any("merged" in notice for notice in found.notices) == merged


def test_versions_survive_splitting_and_joining(write):
    parts = list(split_table(read_table(write(table(["1.1", "1.10", "1.2"] * 10))), "class"))
    assert [part.name for part in parts] == ["class = 1.1", "class = 1.10", "class = 1.2"]
    assert build_dataset(join(parts[:2])).classes == ("1.1", "1.10")
