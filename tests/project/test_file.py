import json
from pathlib import Path

import pytest

from ellipsa.analysis.pipeline import analyse
from ellipsa.data.errors import InputError
from ellipsa.data.options import ReadOptions
from ellipsa.project.file import SavedProject, project_text, read_project
from ellipsa.project.project import Project, Source, Split
from ellipsa.project.settings import Settings
from ellipsa.project.view import CardId, Plane, View

PROJECTS = Path(__file__).parent / "projects"
TREES = PROJECTS / "trees.csv"
FORMAT_1 = Project(
    (Source(TREES, Split("year"), 0), Source(TREES, Split("year"), 1)),
    (Source(TREES, Split("year")),),
    ReadOptions(
        separator=";", decimal=",", encoding="utf_8", header_row=1, label="kind", roles={"plot": "ignored"}
    ),
    Settings(max_impurities=2, index="XBI", alpha=0.01, seed=7),
)
FORMAT_1_VIEW = View(
    "membership", Plane("columns", ("girth", "height")), ("elm",), "oak", 0, True, 1, (0, 9, 5, 20)
)


def test_a_project_of_format_1_opens_whole():
    """Every later release must pass this with the file as it is."""
    saved = read_project(PROJECTS / "format-1.ellipsa")
    assert (saved.project, saved.view) == (FORMAT_1, FORMAT_1_VIEW)
    analysis = analyse(saved.project)
    assert saved.changes(analysis.hashes) == ()
    assert [batch.verdict for batch in analysis.batches] == ["no shift found", "shifted"]


def test_format_1_can_be_turned_to_a_disjunct(tmp_path):
    document = json.loads((PROJECTS / "format-1.ellipsa").read_text())
    document["view"]["plane"] = {"kind": "disjunct", "columns": [], "disjunct": 2}
    (tmp_path / "trees.csv").touch()
    (tmp_path / "old.ellipsa").write_text(json.dumps(document))
    assert read_project(tmp_path / "old.ellipsa").view.plane == Plane("card", card=CardId("disjuncts", 2))


def test_a_project_reads_back_from_another_folder(tmp_path):
    saved, path = SavedProject(FORMAT_1, FORMAT_1_VIEW, {TREES: "abc"}), tmp_path / "work.ellipsa"
    path.write_text(project_text(saved, path), "utf-8")
    assert read_project(path) == saved
    assert not Path(json.loads(path.read_text("utf-8"))["reference"][0]["path"]).is_absolute()


def test_changed_and_moved_files_are_told_apart():
    saved = SavedProject(FORMAT_1, hashes={TREES: "abc"})
    assert "has changed" in saved.changes({TREES: "def"})[0]
    assert "has moved" in saved.changes({TREES: ""})[0]


@pytest.mark.parametrize(
    ("text", "cause"), [("a,b", "not an Ellipsa"), ("[]", "not an Ellipsa"), ('{"format": 3}', "newer")]
)
def test_what_is_no_project_is_refused(tmp_path, text, cause):
    (tmp_path / "bad.ellipsa").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_project(tmp_path / "bad.ellipsa")


def edited(tmp_path, key, value):
    path = tmp_path / "work.ellipsa"
    holder = document = json.loads(project_text(SavedProject(FORMAT_1, FORMAT_1_VIEW), path))
    *parents, last = key.split(".")
    for parent in parents:
        holder = holder[int(parent) if parent.isdigit() else parent]
    holder[last] = value
    path.write_text(json.dumps(document))
    return path


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("settings.alpha", 0),
        ("settings.alpha", float("nan")),
        ("settings.alpah", 0.1),
        ("settings.index", "best"),
        ("settings.solver", "slow"),
        ("reading.header_row", "1"),
        ("reading.roles", {"plot": "weight"}),
        ("view.batch", "0"),
        ("view.area", -1),
        ("view.plane.columns", []),
        ("batches.0.split.run", 0),
        ("batches.0.path", 3),
        ("reference", []),
    ],
)
def test_a_bad_key_is_named(tmp_path, key, value):
    with pytest.raises(InputError, match=rf"[.`]{key.split('.')[-1]}\b"):
        read_project(edited(tmp_path, key, value))


def test_the_oddest_values_that_were_ever_saved_still_open(tmp_path):
    assert read_project(edited(tmp_path, "settings.seed", 10**30)).project.settings.seed == 10**30
    assert read_project(edited(tmp_path, "view.zoom", [float("nan"), float("inf"), 0, 1])).view.zoom is None
