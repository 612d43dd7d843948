"""Made-up files in forms that users of similar tools have reported as misread."""

import json
from pathlib import Path

import pytest

from ellipsa.data.batch import read_batch
from ellipsa.data.dataset import load_dataset
from ellipsa.data.errors import InputError
from ellipsa.data.options import ReadOptions
from ellipsa.data.summary import describe

FILES = Path(__file__).parent / "files"
PLAIN = {"height": "number", "girth": "number", "class": "label"}


@pytest.mark.parametrize(
    ("name", "roles", "first_value", "missing"),
    [
        ("decimal-comma", PLAIN, 10.04, 0),
        ("label-na", PLAIN, 10.31, 0),
        ("question-mark", PLAIN, 11.34, 2),
        ("stray-text", PLAIN, 8.8, 2),
        ("unnamed-index", {"unnamed 1": "ignored"} | PLAIN, 9.56, 0),
        ("duplicate-names", {"height": "number", "height (2)": "number", "class": "label"}, 11.05, 0),
        ("windows-1252", {"height (µm)": "number", "girth (°)": "number", "class": "label"}, 10.59, 0),
    ],
)
def test_reading(name, roles, first_value, missing):
    dataset = load_dataset(FILES / f"{name}.csv")
    summary = json.loads(json.dumps(describe(dataset), allow_nan=False))
    assert summary["rows"] == 12
    assert {column["name"]: column["role"] for column in summary["columns"]} == roles
    assert sum(column["missing"] for column in summary["columns"]) == missing
    assert dataset.features[0].values[0] == first_value


def test_na_and_none_are_classes():
    assert describe(load_dataset(FILES / "label-na.csv"))["classes"] == {"EU": 4, "NA": 4, "None": 4}


def test_stray_text_is_named_with_its_column_and_row():
    notice = load_dataset(FILES / "stray-text.csv").notices[0]
    assert "“girth”" in notice and "“broken” in row 11" in notice


def test_versions_are_classes():
    assert load_dataset(FILES / "versions.csv").classes == ("1.1", "1.10", "1.2")


def test_the_last_weight_is_read_without_the_dos_byte():
    assert load_dataset(FILES / "ctrl-z.csv").table.column("weight").values[-1] == 6.23


def test_other_encodings_are_named_as_the_cause_and_can_be_set():
    assert (
        "Windows-1252 was assumed, which gives “dolžina”"
        in load_dataset(FILES / "windows-1250.csv").notices[0]
    )
    assert "češnja" in load_dataset(FILES / "windows-1250.csv", ReadOptions(encoding="cp1250")).classes
    with pytest.raises(InputError, match=r"encoding other than.*shift_jis.*--encoding"):
        load_dataset(FILES / "shift-jis.csv")
    assert load_dataset(FILES / "shift-jis.csv", ReadOptions(encoding="shift_jis")).features[0].name == "長さ"


def test_emptied_column():
    reference = load_dataset(FILES / "emptied-column-train.csv")
    assert read_batch(FILES / "emptied-column-batch.csv", reference).emptied_columns == ("girth",)


def test_tiny_batch_repeats_the_reference():
    assert read_batch(FILES / "tiny-batch.csv", load_dataset(FILES / "tiny-train.csv")).repeated.all()
