from datetime import date, datetime, timedelta

import pytest

from ellipsa.data.errors import InputError
from ellipsa.data.formats.files import read_table
from ellipsa.data.rows.splitting import split_table


@pytest.fixture
def split(write):
    def split(cells, column="key", run=None):
        text = "key\tx\n" + "".join(f"{cell}\t1.5\n" for cell in cells)
        return split_table(read_table(write(text)), column, run)

    return split


def sizes(parts):
    return [(part.name, part.n_rows) for part in parts]


def test_runs_of_rows(split):
    assert sizes(split("abcab", None, 2)) == [("rows 2 to 3", 2), ("rows 4 to 5", 2), ("rows 6 to 6", 1)]


def test_values_in_natural_order_with_blanks_last(split):
    parts = split(["week 10", "week 2", "", "week 10", "Week 2", "week 2"])
    assert sizes(parts) == [("key = week 2", 3), ("key = week 10", 2), ("key = (blank)", 1)]


def test_blocks_keep_the_order_of_the_file(split):
    assert [part.name[-3:] for part in split(["Jan", "Jan", "Feb", "Feb", "Apr"])] == ["Jan", "Feb", "Apr"]


def test_runs_in_a_columns_order(split):
    assert [part.row_numbers.tolist() for part in split([30, 4, 100, 2], run=2)] == [[5, 3], [2, 4]]


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%b %d, %Y", "%d-%b-%y", "%Y%m%d", "%a, %d %B %Y"],
)
def test_dates_split_by_a_useful_period(split, form):
    days = [date(2023, 12, 1) + timedelta(day) for day in reversed(range(91))]
    parts = split([day.strftime(form) for day in days])
    assert sizes(parts) == [("2023-12", 31), ("2024-01", 31), ("2024-02", 29)]
    assert not parts[0].notices


def test_ambiguous_dates_get_a_notice(split):
    parts = split(["01/02/2024", "01/03/2024"] * 30)
    assert [part.name for part in parts] == ["2024-02-01", "2024-03-01"]
    assert "read day first" in parts[0].notices[0]


@pytest.mark.parametrize(
    ("column", "run", "message"),
    [
        ("key", None, "too many"),
        (None, 1, "at least 2 rows"),
        (None, 0, "at least 1"),
        (None, None, "choose"),
    ],
)
def test_refusals(split, column, run, message):
    with pytest.raises(InputError, match=message):
        split(range(1_500), column, run)


@pytest.mark.parametrize(
    ("hours_apart", "second"),
    [
        (1 / 60, "2024-01-01 01:00"),
        (0.5, "2024-01-02"),
        (2, "week of 2024-01-08"),
        (48, "2024 Q2"),
        (168, "2025"),
    ],
)
def test_each_period_has_a_name(split, hours_apart, second):
    moments = [datetime(2024, 1, 1) + timedelta(hours=hours_apart * row) for row in range(300)]
    assert split([f"{moment:%Y-%m-%d %H:%M}" for moment in moments])[1].name == second
