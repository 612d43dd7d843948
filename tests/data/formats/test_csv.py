import gzip

import numpy as np
import pytest

from ellipsa.algorithms.common.progress import Cancelled
from ellipsa.data.errors import InputError
from ellipsa.data.formats.files import preview_lines, read_table, table_files
from ellipsa.data.options import ReadOptions

HEADER = "height,girth,kind\n"
ROWS = "10.5,3.25,oak\n13.5,5.5,elm\n9.25,2.75,oak\n15.5,4.5,elm\n11.5,3.5,oak\n14.25,5.75,elm\n"
HEIGHTS = [10.5, 13.5, 9.25, 15.5, 11.5, 14.25]
FIRST, REST = ROWS[:27], ROWS[27:]


@pytest.fixture
def read(write):
    return lambda content, **options: read_table(write(content), ReadOptions(**options))


def said(table):
    return " ".join(table.notices)


@pytest.mark.parametrize(
    ("text", "first_row", "skipped"),
    [
        ("Trees\nMeasured on 3 May, by us\n\n" + HEADER + ROWS, 5, "rows 1 and 2"),
        ("Trees,,\nYear,2024,\n,,\n" + HEADER + ROWS, 5, "rows 1 and 2"),
        ("Source,field survey,second draft\n" + HEADER + ROWS, 3, "row 1"),
        ("size,size,\n" + HEADER + ROWS, 3, "row 1"),
        ("One, two, three, four, five\n" + HEADER + ROWS, 3, "row 1"),
        ("# made by a program, today, here\n# version 2\n" + HEADER + ROWS, 4, "rows 1 and 2"),
        ("key: value\n" * 8 + HEADER + ROWS, 10, "rows 1, 2"),
        ("# " + HEADER + ROWS, 2, ""),
        ("sep=,\n" + HEADER + ROWS, 2, ""),
        (HEADER + "m,cm,\n" + ROWS, 3, "row 2"),
        (HEADER + "(m),-,name\n" + ROWS, 3, "row 2"),
        (HEADER + "------,-----,----\n" + ROWS, 3, "row 2"),
        (HEADER + "-,-,-\n" + ROWS, 3, "row 2"),
        (HEADER + FIRST + HEADER + REST, 2, "row 4"),
        (HEADER + FIRST + "# checked\n" + REST, 2, "row 4"),
        (HEADER + FIRST + "#1.5,2.5,oak\n" + REST, 2, "row 4"),
        (HEADER + FIRST + "Second day,,\n" + REST, 2, "row 4"),
        (HEADER + FIRST + "Subtotal,8.75,\n" + REST, 2, "row 4"),
        (HEADER + FIRST + ",,\n" + REST, 2, "row 4"),
        (HEADER + ROWS + "74.5,25.25,\n", 2, "row 8"),
        (HEADER + ROWS + "12.4,4.2,Average\n\nSource: us,,\n", 2, "rows 8 and 10"),
        (HEADER + ROWS + "(6 rows)\n\x1a", 2, "row 8"),
        (HEADER + ROWS.replace("\n", ",\n"), 2, ""),
        (HEADER.replace("\n", ",,\n") + ROWS, 2, ""),
        ("".join(f",{line}\n" for line in (HEADER + ROWS).split()), 2, "column 1"),
        ((HEADER + ROWS).replace(",", "   ").replace("\n", " \n  "), 2, ""),
        ("Trees of 2024\n" + (HEADER + ROWS).replace(",", "\t"), 3, "row 1"),
        ((HEADER + ROWS).replace(",", " ").replace(".", ","), 2, ""),
        ((HEADER + ROWS).replace(",", ", ").replace("oak", '"oak"'), 2, ""),
    ],
)
def test_what_surrounds_the_data_is_skipped_with_a_notice(read, text, first_row, skipped):
    table = read(text)
    assert list(table.by_name) == ["height", "girth", "kind"]
    assert table.column("height").values.tolist() == HEIGHTS
    assert table.column("kind").levels in [("oak", "elm"), ("elm", "oak")]
    assert table.row_numbers[0] == first_row
    assert skipped in said(table) and bool(skipped) == bool(table.notices)


@pytest.mark.parametrize(
    ("text", "header_row", "n_rows"),
    [
        (ROWS, 0, 6),
        ("Trees\n" + ROWS, 0, 6),
        ("?,?,oak\n" + ROWS, 0, 7),
        ("broken,3.5,oak\n" + ROWS, 0, 7),
        ("12.5,3.5,yew\n" + ROWS, 0, 7),
        (HEADER + "broken,,oak\n" + ROWS, 1, 7),
        (HEADER + ROWS + "12.5,3.5,yew\n", 1, 7),
        ("2023,2024,kind\n" + ROWS, 1, 6),
        ("0,1,2\n" + ROWS, 1, 6),
        ("Na,Mg,type\n" + ROWS, 1, 6),
        ("400,410,420,430\n" + "0.5,0.25,0.75,0.5\n0.25,0.5,0.5,0.75\n" * 3, 1, 6),
        ("red,big,yes\nblue,small,no\nred,small,yes\nblue,big,no\n", 0, 4),
        ("colour,size,ok\nred,big,yes\nblue,small,no\nred,small,yes\nblue,big,no\n", 1, 4),
        ("colour,size,ok\nred,big,yes\nblue,small,no\n", 1, 2),
        (HEADER + "1.5,2.5,oak\n", 1, 1),
        (HEADER + "1.5,2.5,oak", 1, 1),
        ("1.5,2.5,oak\n", 0, 1),
        ("height\n1.5\n2.5\n", 1, 2),
        ("height in m\n1.5\n2.5\n", 1, 2),
        ("1.5\n2.5\n0.5\n", 0, 3),
    ],
)
def test_header_or_data(read, text, header_row, n_rows):
    table = read(text)
    assert (table.reading.header_row, table.n_rows) == (header_row, n_rows)


@pytest.mark.parametrize(("header", "options"), [("weight\n", {}), ("", {"decimal": ","})])
def test_one_column_with_decimal_commas(read, header, options):
    assert read(header + "53,5\n58\n3,25\n", **options).columns[0].values.tolist() == [53.5, 58, 3.25]
    assert "set the decimal mark" in said(read("53,5\n58,1\n3,25\n"))


def test_a_time_stamp_among_spaces_keeps_the_names_in_line(read):
    rows = "".join(
        f"2024-01-01 10:0{i}:00 {line}\n" for i, line in enumerate(ROWS.replace(",", " ").splitlines())
    )
    assert read("when height girth kind\n" + rows).column("height").values.tolist() == HEIGHTS


def test_a_survey_tools_row_of_ids_is_no_header(read):
    ids = ",".join(f'"{{""id"":""Q{place}""}}"' for place in range(3))
    assert read(f"{HEADER}{ids}\n{ROWS}").column("height").values.tolist() == HEIGHTS


@pytest.mark.parametrize(("encoding", "word", "shown"), [("cp1252", "août", "août"), ("cp1251", "да", "äà")])
def test_an_assumed_encoding_is_named_with_a_word(read, small_blocks, encoding, word, shown):
    content = f"{HEADER}{ROWS * 200}1.5,2.5,{word}\n".encode(encoding)
    assert f"Windows-1252 was assumed, which gives “{shown}”" in said(read(content))
    assert "--encoding" in said(read(content))
    assert not read(content, encoding=encoding).notices


@pytest.mark.parametrize("cell", ["charset=windows-1252", "coding: cp1252", "encoding=utf-16"])
def test_a_cell_cannot_declare_the_encoding(read, cell):
    table = read(f"x,note\n1,{cell}\n2,été\n")
    assert table.column("note").text(1) == "été" and not table.notices


@pytest.mark.parametrize("end", ["\x1a", "\r\n\x1a", "\x1a\r\n", "\n\x1a\x1a"])
def test_a_closing_dos_byte_is_dropped(read, end):
    table = read(HEADER + ROWS.rstrip() + end)
    assert table.column("kind").texts() == ["oak", "elm"] * 3 and not table.notices


def test_row_names_from_r(read):
    table = read(HEADER + "".join(f'"r{place}",{line}\n' for place, line in enumerate(ROWS.split())))
    assert table.column("height").values.tolist() == HEIGHTS


def test_columns_lined_up_with_spaces_or_tabs(read):
    spaced = read("tree height  girth  kind\n" + ROWS.replace(",", "    "))
    assert spaced.column("tree height").values.tolist() == HEIGHTS
    tabbed = read((HEADER + ROWS).replace(",", "\t").replace("\t5.", "\t\t5."))
    assert tabbed.column("girth").values[1] == 5.5 and not tabbed.notices


def test_stray_quotes_that_join_rows_get_a_notice(read):
    assert "stray quote" in said(read(HEADER + ROWS + '1.5,2.5,"oak\n3.5,4.5,elm"\n' + ROWS))


def test_total_as_a_category_stays(read):
    assert read("brand,price,kind\nShell,1.5,a\nTotal,1.25,b\nShell,1.75,b\nTotal,2.5,a\n").n_rows == 4


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["(1,234.50)", "$5", "-$2.5", "7.5-", "($3)"], [-1234.5, 5, -2.5, -7.5, -3]),
        (["\N{MINUS SIGN}1.5", "1\N{NO-BREAK SPACE}200.5", "+3", "1'000"], [-1.5, 1200.5, 3, 1000]),
        (["1.234,5 €", "2.000", "3,5"], [1234.5, 2000, 3.5]),
        (["12%", "7.5 %", "1,23,456.5"], [12, 7.5, 123456.5]),
        (["1,5E+03", "2,5e-3"], [1500, 0.0025]),
        (["1.5", "2,5", "3.25"], [1.5, 2.5, 3.25]),
        (["1e308", "-1e-300", "99999999999999999999"], [1e308, -1e-300, 1e20]),
        (["1", "inf", "-Infinity", "#N/A", "?", "NA", "#DIV/0!", "2"], [1, *[np.nan] * 6, 2]),
    ],
)
def test_numbers_as_typed(read, cells, values):
    table = read("x\tkind\n" + "".join(f"{cell}\ta\n" for cell in cells))
    np.testing.assert_allclose(table.column("x").values, values, rtol=1e-15)


@pytest.mark.parametrize(
    ("text", "options", "first", "doubtful"),
    [
        ("x;k\n1,234;a\n5,678;a\n", {}, 1.234, True),
        ("x;k\n1,234;a\n5,678;a\n", {"decimal": "."}, 1234, False),
        ("x;k\n1.234;a\n5.678;a\n", {}, 1.234, True),
        ("x;k\n1.234;a\n567;a\n", {}, 1234, True),
        ("x;k\n1,234;a\n0,678;a\n", {}, 1.234, False),
        ("x;y\n1.234;1,5\n5.678;2,5\n", {}, 1234, True),
        ("x;y\n1,234;1,5\n5,678;2,5\n", {}, 1.234, False),
        ("x;y\n1.234;1,5\n5.5;2,5\n7;3,5\n", {}, 1.234, False),
        ('x,k\n"1,234",a\n567,a\n', {}, 1234, True),
        ("x,k\n1.234,a\n567,a\n", {}, 1.234, False),
        ("x,k\n1.234,a\n567,a\n", {"decimal": ","}, 1234, False),
    ],
)
def test_ambiguous_marks_are_never_guessed_in_silence(read, text, options, first, doubtful):
    table = read(text, **options)
    assert table.column("x").values[0] == first
    assert ("Set the decimal mark" in said(table)) == doubtful


@pytest.mark.parametrize("cells", [["00123", "04567"], ["9007199254740993123", "9007199254740993124"]])
def test_codes_keep_their_digits(read, cells):
    assert read("code,x\n" + "".join(f"{cell},1.5\n" for cell in cells)).column("code").texts() == cells


def test_overrides(read):
    text = "заголовок\na:b\n1:2\n3:4\n".encode("cp1251")
    table = read(text, separator=":", encoding="cp1251", header_row=2)
    assert table.column("b").values.tolist() == [2, 4]
    assert "заголовок" in said(table)
    assert read(HEADER + ROWS, header_row=0).n_rows == 7


@pytest.mark.usefixtures("small_blocks")
class TestLateInTheFile:
    EARLY = HEADER + ROWS * 200

    @pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
    def test_first_accent(self, read, encoding):
        assert (
            read((self.EARLY + "1.5,2.5,chêne\n" + ROWS).encode(encoding)).column("kind").text(1200)
            == "chêne"
        )

    @pytest.mark.parametrize("last", ["tree-900", "tree-3", " tree-899 ", ""])
    def test_ids_that_may_repeat_at_the_end(self, read, last):
        ids = [*(f"tree-{number}" for number in range(900)), last]
        column = read("id,height,girth\n" + "".join(f"{each},1.5,2.5\n" for each in ids)).column("id")
        assert column.texts() == [each.strip() for each in ids]
        assert len(column.levels) == 900 + (last == "tree-900")

    @pytest.mark.parametrize(("row", "fault"), [("1.5,oak", "Fewer than 3"), ("1,5,2.5,oak", "More than 3")])
    def test_ragged_row(self, read, row, fault):
        notice = said(read(f"{self.EARLY}{row}\n{ROWS}"))
        assert fault in notice
        assert "row 1202" in notice

    def test_more_rows_than_the_size_on_disk_suggests(self, read):
        table = read(gzip.compress((HEADER + ROWS * 900).encode()))
        assert table.column("height").values.tolist() == HEIGHTS * 900

    def test_text_in_a_number_column(self, read):
        girth = read(self.EARLY + "1.5,broken,oak\n" + ROWS).column("girth")
        assert (girth.kind, girth.missing, girth.text(1200), girth.text(1201)) == (
            "number",
            1,
            "broken",
            "3.25",
        )

    def test_ragged_rows_that_cancel_out(self, read):
        table = read(self.EARLY + "1.5,2.5\n1,5,2.5,oak\n" + ROWS)
        assert table.row_numbers[1200:1202].tolist() == [1202, 1204]
        assert "missing: row 1202" in said(table) and "skipped: row 1203" in said(table)

    def test_first_value_of_a_column(self, read):
        note = read("x,note\n" + "1.5,\n" * 2_000 + "2.5,TRUE\n3.5,TRUE\n").column("note")
        assert (note.kind, note.missing) == ("text", 2_000)

    def test_first_thousands_mark(self, read):
        table = read("x\tk\n" + "15\ta\n" * 2_000 + "1,234\ta\n")
        assert table.column("x").values[-1] == 1234 and "decimal mark" in said(table)

    def test_unclosed_quote(self, read):
        with pytest.raises(InputError, match=r"Row 1202 .* opens a quote"):
            read(self.EARLY + '1.5,2.5,"oak\n' + ROWS)

    def test_cancel(self, write):
        def cancel_halfway(share):
            if share > 0.5:
                raise Cancelled

        with pytest.raises(Cancelled):
            read_table(write(self.EARLY), progress=cancel_halfway)

    @pytest.mark.parametrize(
        ("limit", "value"),
        [("MAX_ROWS", 500), ("MAX_CELLS", 1_500), ("MAX_COLUMNS", 2), ("MAX_BYTES", 5_000), ("MAX_TEXT", 10)],
    )
    def test_reading_stops_at_a_limit(self, write, monkeypatch, limit, value):
        monkeypatch.setattr(f"ellipsa.data.limits.{limit}", value)
        never_reached = gzip.compress(self.EARLY.encode()) + b"damaged"
        with pytest.raises(InputError, match=f"more than {value:,} .* limit"):
            read_table(write(never_reached))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "is empty"),
        ("\N{ZERO WIDTH NO-BREAK SPACE}\n,,\n", {}, "is empty"),
        (HEADER, {}, "no rows of data"),
        (b"PK\x03\x04\x14\0", {}, "damaged or incomplete workbook"),
        (b"\xd0\xcf\x11\xe0\xa1", {}, "Excel"),
        (b'[{"a": 1}]', {}, "JSON"),
        ((HEADER + ROWS).encode("utf-16-le"), {}, "NUL bytes.*utf-16-le"),
        (bytes(range(256)) * 4, {}, "binary"),
        (gzip.compress((HEADER + ROWS).encode())[:-12], {}, "damaged"),
        (gzip.compress(b"a" * 3_000_000), {}, "line of more than"),
        (HEADER + ROWS.replace(".", ","), {}, "3 names, but the rows have 5 cells"),
        ("x\n1,a\n2,b\n3,a\n", {}, "1 name, but the rows have 2 cells"),
        ("height,girth\n" + ROWS, {}, "2 names, but the rows have 3 cells"),
        (HEADER + ROWS * 2 + ROWS.replace(".", ","), {}, "Many rows"),
        ((HEADER + "1,2,é\n").encode("cp1252"), {"encoding": "utf-8"}, "Set the encoding"),
        (HEADER + ROWS, {"encoding": "hex"}, "not a known encoding"),
        (HEADER + ROWS, {"separator": "::"}, "cannot be the separator"),
        (HEADER + ROWS, {"decimal": "x"}, "cannot be the decimal mark"),
        (HEADER + ROWS, {"header_row": 50}, "Row 50"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_refusals_name_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)


def test_preview(write):
    assert preview_lines(write("sep=;\r\né;b\r\n1;2".encode("utf-16"))) == ["é;b", "1;2"]
    assert preview_lines(write(b"PK\x03\x04")) == []


def test_table_files_in_natural_order(write, tmp_path):
    for name in ["day 10.csv", "day 2.CSV", "day 3.tsv.gz", ".hidden.csv", "notes.pdf", "README.txt"]:
        write("", name)
    assert [path.name for path in table_files(tmp_path)] == ["day 2.CSV", "day 3.tsv.gz", "day 10.csv"]


@pytest.mark.parametrize(
    "word", ["é", "€", "µm", "°C", "“a”", "±", "½", "œ", "名前", "да", "\N{MINUS SIGN}x", "🌳"]
)
@pytest.mark.parametrize("text", ["{},k\n1,a\n2,b\n", "x;k\n1,5;{}\n2,5;{}\n"])
def test_a_few_signs_are_not_garbled(read, word, text):
    for encoding in ["utf-8", "utf-8-sig", "utf-16"] + ["cp1252"] * bool(word[0].encode("cp1252", "ignore")):
        table = read(text.format(word, word).encode(encoding))
        assert word in (table.columns[0].name, table.columns[1].text(0))


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
@pytest.mark.parametrize("block_bytes", [1, 7, 14, 15])
def test_a_block_may_end_anywhere_in_a_line_end(read, monkeypatch, line_end, block_bytes):
    monkeypatch.setattr("ellipsa.data.formats.csv.text.BLOCK_BYTES", block_bytes)
    table = read((HEADER + ROWS).rstrip().replace("\n", line_end).encode())
    assert table.column("height").values.tolist() == HEIGHTS
    assert table.row_numbers.tolist() == list(range(2, 8))
