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


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("city-code", {"city_code": "category"}),
        ("invoice-number-train", {"InvoiceNo": "ignored"}),
        ("revenue", {"revenue": "number", "class": "label"}),
        ("multi-select", {"Red": "category", "Green": "category"}),
        ("split-column", {"fruit": "label", "split": "ignored"}),
        ("notes-last", {"fruit": "label"}),
    ],
)
def test_roles(name, roles):
    assert load_dataset(FILES / f"{name}.csv").roles.items() >= roles.items()


def test_the_invoice_number_is_the_id():
    assert load_dataset(FILES / "invoice-number-train.csv").id_column.name == "InvoiceNo"


def test_two_likely_labels_are_both_offered():
    summary = describe(load_dataset(FILES / "class-beside-survived.csv"))
    assert {*summary["label_candidates"]} == {"class", "survived"} and not summary["label_is_clear"]


def test_a_whole_number_target_is_a_quantity():
    dataset = load_dataset(FILES / "integer-target.csv")
    assert len(dataset.classes) == 4 and dataset.target[0] == 25


def test_minus_999_is_missing_unless_the_role_is_set():
    dataset = load_dataset(FILES / "minus-999.csv")
    assert "-999 lies far from all other values" in dataset.notices[0] and abs(dataset.X).max() < 5
    roles = {column.name: "number" for column in dataset.features}
    assert not any(
        c.missing for c in load_dataset(FILES / "minus-999.csv", ReadOptions(roles=roles)).features
    )


@pytest.mark.parametrize(("reference", "later"), [("train", "batch"), ("batch", "train")])
def test_true_and_1_are_one_value(reference, later):
    dataset = load_dataset(FILES / f"true-false-{reference}.csv")
    batch = read_batch(FILES / f"true-false-{later}.csv", dataset)
    assert {*batch.X[:, 2]} == {*dataset.X[:, 2]}
    assert (batch.X[0, 2] > 0) == (later == "train")
