import numpy as np
import pytest

from ellipsa.data.dataset import build_dataset
from ellipsa.data.errors import InputError
from ellipsa.data.options import ReadOptions
from ellipsa.data.summary import describe

N = 60
RNG = np.random.default_rng(0)
X, Z = RNG.normal(size=(2, N)).round(2).tolist()
KINDS = ["oak", "elm"] * (N // 2)
DAYS = [(row % 28 + 1, row % 12 + 1) for row in range(N)]


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("n", range(1, N + 1), "ignored"),
        ("n", RNG.permutation(N), "ignored"),
        ("customerID", RNG.integers(1_000, 1_040, N), "ignored"),
        ("phone", RNG.integers(10**10, 10**11, N), "ignored"),
        ("who", [f"P{row}" for row in range(N)], "ignored"),
        ("same", ["a", "A "] * 30, "ignored"),
        ("when", [f"2024-{month:02}-{day:02}T10:00:00Z" for day, month in DAYS], "ignored"),
        ("when", [f"{day}.{month}.24" for day, month in DAYS[:3] * 20], "ignored"),
        ("when", [f"{day} March 2024" for day, _ in DAYS[:3] * 20], "ignored"),
        ("when", [f"2024{month:02}{day:02}" for day, month in DAYS], "ignored"),
        ("income", np.sort(RNG.choice(90_000, N, replace=False)), "number"),
        ("index", X, "number"),
        ("paid", RNG.integers(0, 900, N), "number"),
        ("mass", [f"{value} kg" for value in X], "number"),
        ("level", ["<0.1"] * 40 + X[:20], "number"),
        ("wild", [*range(5, 5 * N, 5), 10**20], "number"),
        ("doors", ["2", "4", "5more"] * 20, "category"),
        ("ages", ["10-14", "15-19", "5-9"] * 20, "category"),
        ("postcode", ["01067", "80331"] * 30, "category"),
        ("Zip code", [73301, 10001] * 30, "category"),
        ("CustomerNumber", RNG.choice(900_000, N, replace=False), "ignored"),
        ("mixed", [f"{value} {'lb' if row % 5 == 0 else 'kg'}" for row, value in enumerate(X)], "number"),
        ("ticked", ["x", "", ""] * 20, "category"),
        ("unit", ["cm", "", ""] * 20, "ignored"),
        ("caseid", RNG.integers(1_000, 1_040, N), "ignored"),
        ("INVOICENO", 5_000 + np.arange(N) // 2, "ignored"),
        ("acid", RNG.integers(1_000, 1_040, N), "number"),
        ("order_no", 5_000 + np.arange(N) // 2, "ignored"),
        ("store_id", [3, 17, 40] * 20, "category"),
        ("countyFIPS", [1001, 6037, 36061] * 20, "category"),
        ("lines of code", [10, 250, 900] * 20, "number"),
        ("turnover", RNG.integers(2 * 10**9, 6 * 10**9, N), "number"),
        ("x7", RNG.integers(49_151_000_000, 49_152_000_000, N), "ignored"),
        ("Q3: Dark red", ["dark red", "", ""] * 20, "category"),
        ("member", ["TRUE", "false", "True"] * 20, "category"),
    ],
)
def test_role_guesses(load_columns, name, cells, role):
    dataset = load_columns({name: cells, "x": Z, "class": KINDS})
    assert dataset.roles[name] == role
    assert role != "ignored" or f"“{name}” is ignored" in " ".join(dataset.notices)


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"x": X, "Target": [0, 1] * 30, "colour": KINDS}, "Target"),
        ({"tree": KINDS, "x": X, "z": Z}, "tree"),
        ({"x": X, "tree": KINDS, "rooms": [1, 2, 3, 4] * 15}, "tree"),
        ({"grade": [1, 2, 3] * 20, "x": X, "z": Z}, "grade"),
        ({"x": X, "sex": KINDS, "sick": [0, 1] * 30}, "sick"),
        ({"x": X, "tree": KINDS, "note": [f"note {row}" for row in range(N)]}, "tree"),
        ({"x": X, "y": Z, "tree": KINDS}, "tree"),
        ({"x": X, "y": Z}, None),
        ({"x": X, "tree": KINDS, "year": [2020] * 30 + [2021] * 30}, "tree"),
        ({"x": X, "year": [2020, 2021] * 30}, None),
        ({"x": X, "smoker": KINDS, "z": Z, "price": np.exp(Z).round(2)}, "price"),
        ({"x": X, "coin": KINDS, "sign": np.where(np.array(X) > 0.3, "up", "down"), "z": Z}, "sign"),
        ({"a": [0, 0, 1] * 20, "x": X, "b": [0, 1] * 30, "z": Z, "prediction": [0, 1] * 30}, "b"),
        ({"x": X, "letter": [*range(12)] * 5}, "letter"),
        ({"x": X, "days": [*range(0, 60, 5)] * 5}, None),
    ],
)
def test_label_guesses(load_columns, columns, label):
    assert load_columns(columns).label == label


def test_a_twin_of_a_better_candidate_is_not_offered(load_columns):
    dataset = load_columns(
        {"survived": [0, 1] * 30, "x": X, "deck": [*"abc"] * 20, "alive": ["no", "yes"] * 30}
    )
    assert dataset.label_candidates == ("survived", "deck") and dataset.label_is_clear


def test_the_options_of_a_survey_question_are_tick_boxes(load_columns):
    dataset = load_columns({"q1": ["Tea", ""] * 30, "q2": ["Milk", "", ""] * 20, "class": KINDS})
    assert [column.counts.tolist() for column in dataset.features] == [[30, 30], [20, 40]]


@pytest.mark.parametrize(
    ("cells", "n_missing"),
    [
        ([99, 99, *[1, 2, 3, 4, 5] * 12], 2),
        ([-999, *range(0, 90_000, 1_000)], 1),
        ([99, *range(30, 90)], 0),
        ([-999, *range(-900, 900, 30)], 0),
        ([500, *X], 0),
    ],
)
def test_only_a_lone_code_is_missing(load_columns, cells, n_missing):
    assert load_columns({"x": X, "v": cells[:N], "class": KINDS}).table.column("v").missing == n_missing


def test_the_id_column_is_the_users_own(load_columns):
    columns = {"": range(N), "store_id": [*range(30)] * 2, "ticket": [f"T{n}" for n in range(N)], "x": X}
    assert load_columns(columns).id_column.name == "ticket"
    assert load_columns({"x": X, "class": KINDS}).id_column is None


def test_without_a_label_all_rows_are_one_class(load_columns):
    dataset = load_columns({"x": X, "class": KINDS}, label="")
    assert (dataset.classes, dataset.y.tolist(), dataset.roles["class"]) == (
        ("all rows",),
        [0] * N,
        "category",
    )


def test_an_unfit_label_gets_a_way_forward(load_columns):
    cells, cause = [f"n{row}" for row in range(N)], "each row"
    guessed = load_columns({"x": Z, "target": cells})
    assert guessed.label is None and cause in guessed.notices[0]
    with pytest.raises(InputError, match=f"{cause}.*Choose another"):
        load_columns({"x": Z, "target": cells}, label="target")


def test_two_hundred_classes(load_columns):
    assert len(load_columns({"x": X * 10, "class": [*range(200)] * 3}).classes) == 200


def test_spellings_of_a_class_are_merged(load_columns):
    labels = ["Red oak", "Red oak", "red  OAK", "1", "1.0", "", "?", "NA"]
    dataset = load_columns({"x": X[:8], "class": labels})
    assert dataset.classes == ("1", "NA", "Red oak")
    assert dataset.y.tolist() == [2, 2, 2, 0, 0, -1, -1, 1]
    assert dataset.labelled.tolist() == [0, 1, 2, 3, 4, 7]
    assert "“red  OAK” (row 4) into “Red oak”" in dataset.notices[0]
    assert "rows 7 and 8" in dataset.notices[1]


def test_another_unit_is_not_taken_for_the_usual_one(load_columns):
    dataset = load_columns({"mass": [f"{value} kg" for value in X[1:]] + ["500 g"], "class": KINDS})
    assert dataset.features[0].missing == 1 and "“500 g” in row 61" in " ".join(dataset.notices)


def test_roles_can_be_changed_and_changed_back(load):
    first = load("x;y;class\n" + "1,125;2,5;a\n3,5;4,5;b\n7,5;1,5;b\n" * 3)
    second = build_dataset(
        first.table, ReadOptions(roles={"x": "label", "y": "category", "class": "ignored"})
    )
    assert second.classes == ("1.125", "3.5", "7.5") and second.X.shape == (9, 3)
    assert describe(build_dataset(second.table)) == describe(first)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "tree"}, "no column “tree”. Its columns are “x” and “class”"),
        ({"roles": {"x": "ignored"}}, "no column to analyse"),
        ({"roles": {"x": "feature"}}, "not a role"),
        ({"roles": {"x": "label", "class": "label"}}, "Only one"),
    ],
)
def test_bad_choices(load_columns, options, message):
    with pytest.raises(InputError, match=message):
        load_columns({"x": X, "class": KINDS}, **options)


def test_describe(load_columns):
    summary = describe(load_columns({"x": [1, "", 5, 3], "c": ["u", "v", "u", ""], "class": KINDS[:4]}))
    assert (summary["rows"], summary["label"], summary["classes"]) == (4, "class", {"elm": 2, "oak": 2})
    assert summary["columns"][:2] == [
        {"name": "x", "role": "number", "missing": 1, "min": 1, "mean": 3, "max": 5},
        {"name": "c", "role": "category", "missing": 1, "counts": {"u": 2, "v": 1}},
    ]


def test_bare_numbers_among_thousands_are_not_read_as_thousands(load_columns):
    dataset = load_columns({"fans": [567, *(f"{n}K" for n in range(11, 70))], "class": KINDS})
    assert np.isnan(dataset.table.column("fans").values[0])
    assert "“567” in row 2" in " ".join(dataset.notices)
