import csv
import html
import json
import re

import numpy as np
import pandas as pd
import pytest

from ellipsa.api import InputError, analyze
from ellipsa.cli.main import main
from tests.data.formats.writing import WORKBOOKS, awkward_rows, save, save_sheets

SUFFIXES = [*WORKBOOKS, ".parquet"]
ROWS, LATER = awkward_rows(), awkward_rows(seed=1)


def frame_of(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


def findings(result):
    found = json.loads(re.sub(r"later\.[a-z]+", "later", result.to_json()))
    del found["data"]["reading"]
    return found


def exported(result, folder):
    result.write_rows(folder / "rows.csv")
    result.write_cleaned(folder / "cleaned.csv")
    return [(folder / name).read_bytes() for name in ("rows.csv", "cleaned.csv")]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    result = analyze(save(folder / "t.csv", ROWS), batches=save(folder / "later.csv", LATER))
    return findings(result), exported(result, folder)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_gives_the_findings_and_exports_of_a_csv(plain, tmp_path, suffix):
    (tmp_path / "batches").mkdir()
    save(tmp_path / "batches" / f"later{suffix}", LATER)
    result = analyze(save(tmp_path / f"t{suffix}", ROWS), batches=tmp_path / "batches")
    assert (findings(result), exported(result, tmp_path)) == plain


def test_a_dataframe_gives_them_too_and_is_not_altered(plain, tmp_path):
    types = {
        "spend": "Float32",
        "visits": "Int8",
        "member": "boolean",
        "joined": "M8[ns]",
        "churn": "category",
    }
    frame = frame_of(ROWS).astype(types).set_index("id")
    before = frame.copy()
    result = analyze(frame, batches={"later": frame_of(LATER)})
    assert (findings(result), exported(result, tmp_path)) == plain
    pd.testing.assert_frame_equal(result.rows().iloc[:, : frame.shape[1]], before)
    pd.testing.assert_frame_equal(frame, before)
    with pytest.raises(InputError, match="refers to files"):
        result.save(tmp_path / "work.ellipsa")


def test_rows_line_up_with_any_index_and_any_column_names(tmp_path):
    x = np.random.default_rng(0).integers(0, 4, (80, 2)).astype(float)
    frame = pd.DataFrame(np.c_[x, 2 * (x[:, 0] > 1)], index=["a", "b"] * 40)
    frame.iloc[3], frame.iloc[4] = np.nan, [0, 1, 2]
    result = analyze(frame, label=2, roles={0: "number"})
    own = frame.copy()
    frame.iloc[:, 0] = 9
    rows = result.rows()
    pd.testing.assert_frame_equal(rows[[0, 1, 2]], own, check_column_type=False)
    assert all(name.startswith("ellipsa_") for name in rows.columns[3:])
    assert rows["ellipsa_row"].fillna(0).tolist() == [2, 3, 4, 0, *range(6, 82)]
    assert (rows["ellipsa_prediction"].astype(float) == own[2]).mean() > 0.9


def test_rows_of_a_part_and_of_a_file(tmp_path):
    frame = frame_of(ROWS).iloc[::-1]
    result = analyze(frame, split_by="joined", split_period="month", only="batches")
    assert result.rows()["joined"].map(lambda day: day.month).tolist() == [1] * 40
    assert result.look(batch=2).rows().index.tolist() == list(range(119, 0, -3))
    rows = analyze(save(tmp_path / "t.xlsx", ROWS), only="partitions").rows()
    assert (rows["zip"].tolist(), rows["ellipsa_row"][0]) == ([row[7] for row in ROWS[1:]], 2)


def test_a_notebook_shows_the_report_in_a_frame_of_its_own(qapp):
    shown = analyze(frame_of(ROWS).rename(columns={"churn": '"><b>'}), label='"><b>')._repr_html_()
    page = re.fullmatch(r'<iframe [^<>]* srcdoc="([^<>"]*)"></iframe>', shown)
    assert "data:image/" in html.unescape(page[1])


@pytest.mark.parametrize(("table", "message"), [(pd.DataFrame(), "no rows"), (np.eye(3), "not a ndarray")])
def test_what_is_no_table_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        analyze(table)


def test_the_sheet_is_an_option_that_a_project_keeps(tmp_path):
    path, project = save_sheets(tmp_path / "t.xlsx", {"all": ROWS, "few": ROWS[:41]}), tmp_path / "p.ellipsa"
    assert main(["analyze", str(path), "--sheet", "few", "--only", "data", "--save", str(project)]) == 0
    result = analyze(project, only="data")
    assert result.to_dict()["data"]["reading"]["sheet"] == "few"
    result.write_cleaned(tmp_path / "cleaned.csv")
    assert len(list(csv.reader((tmp_path / "cleaned.csv").read_text("utf-8").splitlines()))) == 41
    with pytest.raises(InputError, match="has no sheets"):
        analyze(tmp_path / "cleaned.csv", sheet="few")
