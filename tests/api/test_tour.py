from ellipsa.api import analyze
from ellipsa.resources import SAMPLES


def test_the_tour_shows_each_kind_of_finding():
    reference, *months = SAMPLES[0].paths
    found = analyze(reference, batches=months).to_dict()
    assert (found["data"]["label"], found["model"]["source"]) == ("left", "yours")
    assert found["leaks"] == ["exit score"]
    assert {condition["column"] for condition in found["weak_spots"][0]["conditions"]} >= {"channel", "age"}
    assert found["disjuncts"][0]["label"] == "yes"
    assert found["suggested_labels"][0]["id"].startswith("C")
    assert {entry["suggested"] for entry in found["suggested_labels"]} == {"yes", "no"}
    assert found["drivers"][0]["importance"] > 0
    assert [batch["verdict"] == "shifted" for batch in found["batches"]] == [False] * 3 + [True] * 3
    assert found["batches"][-1]["columns"][0] == "hours a week"
    # June has May's change of unit and no labels, so its range must allow for May's accuracy.
    may, june = found["batches"][-2:]
    assert june["estimated_range"][0] < may["accuracy"] < june["estimated_range"][1]
