from datetime import date, datetime, timedelta

import pytest

from ellipsa.data.errors import InputError
from ellipsa.data.formats.files import read_table
from ellipsa.data.rows.splitting import split_table


@pytest.fixture
def split(write):
    def split(cells, column="key", run=None, period=None):
        text = "key\tx\n" + "".join(f"{cell}\t1.5\n" for cell in cells)
        return split_table(read_table(write(text)), column, run, period)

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


@pytest.fixture
def spring():
    """A stray row, then ten a day from 1 March to 9 April."""
    return ["2024-02-29", *(date(2024, 3, 1) + timedelta(row // 10) for row in range(400))]


@pytest.mark.parametrize(
    ("period", "second"),
    [
        ("day", ("2024-03-01", 10)),
        ("week", ("week of 2024-03-04", 70)),
        ("month", ("2024-03", 310)),
        ("quarter", ("2024 Q2", 90)),
    ],
)
def test_the_period_can_be_chosen(split, spring, period, second):
    assert sizes(split(spring, period=period))[1] == second
    assert sizes(split(spring, None, period=period))[1] == second


def test_a_stray_first_row_is_no_period(split, spring):
    days = split(spring, period="day")
    assert days.names[days.first(15)[-1]] == "2024-03-15"
    assert days.first(15) == days.between("2024-03-01", "2024-03-15")
    assert split(spring[:101]).period == "week"


def test_dates_take_whole_periods(split, spring):
    weeks = split([*spring, ""], period="week")
    assert [weeks.names[p][-5:] for p in weeks.between("2024-03-06", "2024-03-11")] == ["03-04", "03-11"]
    assert len(split(spring, period="day").between("2024-04", "2024-04")) == 9


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [
        ("2023", "2023", "run from 2024-02-29"),
        ("1/3/2024", "2024", "no date"),
        ("2024-02-31", "2024", "no date"),
    ],
)
def test_dates_that_cannot_be_used(split, spring, first, last, message):
    with pytest.raises(InputError, match=message):
        split(spring).between(first, last)


def test_a_period_needs_dates(split):
    with pytest.raises(InputError, match="holds no dates"):
        split("abab", period="day")
