import re
import zipfile
from datetime import UTC, datetime

import numpy as np
import openpyxl
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from ellipsa.data import limits
from ellipsa.data.batch import read_batch
from ellipsa.data.dataset import load_dataset
from ellipsa.data.errors import InputError
from ellipsa.data.formats.files import preview_lines, read_table
from ellipsa.data.formats.parquet.footer import declared_rows
from ellipsa.data.options import ReadOptions
from tests.data.formats.writing import WORKBOOKS, awkward_rows, save, save_sheets

FRUIT = [["size", "weight", "fruit"], *([n + 0.5, 7 * n % 11, ["fig", "plum"][n % 2]] for n in range(20))]
NOTES = [["Made by the orchard office"]]
SHEET = "xl/worksheets/sheet1.xml"
each_workbook = pytest.mark.parametrize("suffix", WORKBOOKS)
each_format = pytest.mark.parametrize("suffix", [*WORKBOOKS, ".parquet"])


def contents(table):
    return [(c.name, c.kind, c.texts()) for c in table.columns], table.row_numbers.tolist(), table.notices


def repacked(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {member: change(members.get(member))}).items():
            archive.writestr(name, content)
    return path


@each_format
def test_every_kind_of_cell_reads_as_in_a_csv(tmp_path, suffix):
    plain, stored = (read_table(save(tmp_path / f"t{s}", awkward_rows())) for s in (".csv", suffix))
    assert contents(stored) == contents(plain)


@each_workbook
def test_titles_margins_totals_and_notes_are_skipped_as_in_a_csv(tmp_path, suffix):
    rows = [
        [None] * 3,
        ["Harvest", None, None],
        [None] * 3,
        *FRUIT,
        ["Total", 97, None],
        ["By Q", None, None],
    ]
    rows = [[None, None, *row] for row in rows]
    plain, stored = (read_table(save(tmp_path / f"t{s}", rows)) for s in (".csv", suffix))
    assert contents(stored) == contents(plain)
    assert stored.row_numbers.tolist() == list(range(5, 25))


@each_workbook
def test_a_merged_cell_counts_for_each_of_its_rows(tmp_path, suffix):
    rows = [["farm", "size"], *([{0: "north", 30: "south"}.get(n), n + 0.5] for n in range(40))]
    table = read_table(save_sheets(tmp_path / f"t{suffix}", {"t": rows}, [(0, 1, 30), (0, 31, 39)]))
    assert table.column("farm").texts() == ["north"] * 30 + ["south"] * 9 + [""]
    assert "merged" in table.notices[0]


def test_merges_run_on_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("ellipsa.data.formats.workbook.book.rows_at_once", lambda *_: 7)
    test_a_merged_cell_counts_for_each_of_its_rows(tmp_path, ".xlsx")


@pytest.mark.parametrize("options", [ReadOptions(), ReadOptions(decimal=",")])
def test_text_with_decimal_commas_leaves_stored_numbers_alone(tmp_path, options):
    rows = [["a", "b"], *([1.234 if n % 3 else f"{n},5", f"{n},25"] for n in range(30))]
    table = read_table(save(tmp_path / "t.xlsx", rows), options)
    assert table.column("a").values[:3].tolist() == [0.5, 1.234, 1.234]
    assert (table.column("b").values[1], table.notices) == (1.25, ())


@each_workbook
def test_the_main_sheet_is_read_and_another_can_be_chosen(tmp_path, suffix):
    path = save_sheets(
        tmp_path / f"t{suffix}", {"notes": NOTES, "fruit": FRUIT, "Few": FRUIT[:6], "none": []}
    )
    table = read_table(path)
    assert (table.n_rows, table.reading.sheet, table.sheets) == (
        20,
        "fruit",
        ("notes", "fruit", "Few", "none"),
    )
    assert "“notes”, “Few” and “none”" in table.notices[0]
    assert read_table(path, ReadOptions(sheet="few")).n_rows == 5
    assert preview_lines(path)[0] == "size\tweight\tfruit"
    with pytest.raises(InputError, match=r"no sheet “veg”. It has “notes”"):
        read_table(path, ReadOptions(sheet="veg"))
    with pytest.raises(InputError, match=r"“none” was read.*“fruit”.*is empty"):
        read_table(path, ReadOptions(sheet="none"))


def test_a_hidden_sheet_and_formatted_blanks_do_not_count(tmp_path):
    book = openpyxl.load_workbook(path := save_sheets(tmp_path / "t.xlsx", {"old": FRUIT * 3, "new": FRUIT}))
    book["old"].sheet_state = "hidden"
    book["new"]["XFD1048576"].number_format = "0.00"
    book.save(path)
    table = read_table(path)
    assert (table.n_rows, table.notices) == (20, ())


@pytest.mark.parametrize(
    ("sheets", "expected"),
    [
        ({"all": FRUIT, "Fruit": FRUIT[:6]}, "Fruit"),
        ({"fruit": NOTES, "prices": [["a", "b"], *([n, n * n] for n in range(99))], "May": FRUIT}, "May"),
    ],
)
def test_a_batch_finds_its_sheet_by_name_or_by_its_columns(tmp_path, sheets, expected):
    reference = save_sheets(tmp_path / "t.xlsx", {"notes": NOTES, "fruit": FRUIT})
    dataset = load_dataset(reference, ReadOptions(sheet="fruit"))
    assert read_batch(save_sheets(tmp_path / "b.ods", sheets), dataset).table.reading.sheet == expected
    assert read_batch(save(tmp_path / "b.csv", FRUIT), dataset).table.n_rows == 20


@pytest.mark.parametrize(
    ("suffix", "name"), [(".xlsx", "t.csv"), (".csv", "t.xls"), (".parquet", "t.xlsx"), (".xls", "t.txt")]
)
def test_a_misnamed_file_is_read_by_its_content(tmp_path, suffix, name):
    table = read_table(save(tmp_path / f"real{suffix}", FRUIT).rename(tmp_path / name))
    assert table.n_rows == 20
    assert "Despite its name" in table.notices[0]


@each_format
def test_a_file_that_is_cut_short_is_called_damaged(tmp_path, suffix):
    whole = (path := save(tmp_path / f"t{suffix}", FRUIT)).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("t.parquet", b"PARE" + bytes(30) + b"PARE", "encrypted"),
        ("t.parquet", bytes(40), "not a Parquet file, despite its name"),
        ("t.xls", b"<html><table>", "not a workbook, despite its name.*web page"),
    ],
)
def test_what_cannot_be_read_is_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write(content, name))


def test_an_encrypted_open_document_and_a_plain_archive_are_named(tmp_path):
    path = repacked(
        save(tmp_path / "t.ods", FRUIT), "META-INF/manifest.xml", lambda _: "<m:encryption-data/>"
    )
    with pytest.raises(InputError, match="encrypted"):
        read_table(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("t.csv", "a,b")
    with pytest.raises(InputError, match="zip archive"):
        read_table(path)


@pytest.mark.parametrize(
    ("suffix", "member", "old", "new", "message"),
    [
        (".xlsx", SHEET, b'r="C21"', b'r="GJH1048576"', "120,000,000 cells.*row 1,048,576"),
        (".xlsx", SHEET, b'r="C21"', b'r="XFD21"', "5,000 columns"),
        (
            ".ods",
            "content.xml",
            b"<table:table-row",
            b'<table:table-row table:number-rows-repeated="99999999"',
            "rows",
        ),
        (
            ".ods",
            "content.xml",
            b"<table:table-cell",
            b'<table:table-cell table:number-columns-repeated="9999"',
            "columns",
        ),
    ],
)
def test_a_small_file_that_spans_too_much_is_refused_unread(tmp_path, suffix, member, old, new, message):
    path = repacked(save(tmp_path / f"t{suffix}", FRUIT), member, lambda xml: xml.replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        read_table(path)


def test_a_wrong_declared_size_and_missing_addresses_do_no_harm(tmp_path, monkeypatch):
    path = save(tmp_path / "t.xlsx", FRUIT)
    repacked(path, SHEET, lambda xml: re.sub(rb' r="\w+"', b"", xml.replace(b"A1:C21", b"A1:XFD1048576")))
    assert read_table(path).n_rows == 20
    monkeypatch.setattr(limits, "MAX_ROWS", 20)
    with pytest.raises(InputError, match="reaches row 21 and column 3"):
        read_table(path)


def test_one_long_text_counts_for_every_cell_that_repeats_it(tmp_path, monkeypatch):
    long = "x" * 30_000
    excel = repacked(
        save(tmp_path / "t.xlsx", FRUIT),
        "xl/sharedStrings.xml",
        lambda _: f"<sst><si><t>{long}</t></si></sst>",
    )
    cells = b'<c t="s"><v>0</v></c>' * 50
    repacked(excel, SHEET, lambda xml: xml.replace(b"</row>", cells + b"</row>", 1))
    repeated = b'<table:table-row table:number-rows-repeated="50"'
    opened = repacked(
        save(tmp_path / "t.ods", [[long]]),
        "content.xml",
        lambda xml: xml.replace(b"<table:table-row", repeated),
    )
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    for path in (excel, opened):
        with pytest.raises(InputError, match="bytes once unpacked"):
            read_table(path)


def test_limits_are_checked_before_unpacking(tmp_path, monkeypatch):
    bomb = repacked(save(tmp_path / "t.xlsx", FRUIT), SHEET, lambda _: bytes(2_000_000))
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    with pytest.raises(InputError, match="1,000,000 bytes once unpacked"):
        read_table(bomb)
    path = save(tmp_path / "t.parquet", awkward_rows(300))
    assert declared_rows(path) == 300
    monkeypatch.setattr(limits, "MAX_ROWS", 299)
    monkeypatch.setattr("ellipsa.data.formats.parquet.reader._values", None)
    with pytest.raises(InputError, match="299 rows"):
        read_table(path)


def test_parquet_types_that_no_workbook_has(tmp_path):
    def typed(texts, kind):
        return Array(texts, DataType.string()).cast(kind)

    columns = {
        "short": Array.from_numpy(np.float32([0.1, 2.7, 3])),
        "price": typed(["7.50", None, "3"], DataType.decimal128(9, 2)),
        "kind": typed(["a", None, "b"], DataType.dictionary(DataType.int32(), DataType.string())),
        "when": typed(
            [None, *[datetime(2024, 1, 2, 3, tzinfo=UTC).isoformat()] * 2],
            DataType.timestamp("ms", tz="+02:00"),
        ),
        "key": Array([2**60 + 1, None, 2**60 + 2], DataType.int64()),
        "raw": Array([b"a", b"\xff", None], DataType.binary()),
        "month": Array([648, None, 650], DataType.int64()),
        "__index_level_0__": Array([9, 4, 6], DataType.int64()),
    }
    saved = {"pandas": '{"columns": [{"field_name": "month", "numpy_type": "period[M]"}]}'}
    path = tmp_path / "t.parquet"
    write_parquet(Table.from_pydict(columns, metadata=saved), path, compression="zstd(3)")
    assert {column.name: column.texts() for column in read_table(path).columns} == {
        "short": ["0.1", "2.7", "3"],
        "price": ["7.5", "", "3"],
        "kind": ["a", "", "b"],
        "when": ["", *["2024-01-02 05:00:00+02:00"] * 2],
        "key": [str(2**60 + 1), "", str(2**60 + 2)],
        "raw": ["a", "\\xff", ""],
        "month": ["2024-01", "", "2024-03"],
    }
