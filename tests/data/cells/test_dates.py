from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from ellipsa.data.cells.dates import day_order, is_date, read_dates
from ellipsa.data.dataset import build_dataset
from ellipsa.data.formats.files import read_table
from ellipsa.data.rows.splitting import split_table

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "form",
    [
        "%a %d/%m/%Y",
        "%A, %d.%m.%y",
        "%a. %m/%d/%Y",
        "%a %Y-%m-%d",
        "%d/%m/%Y %I:%M %p",
        "%Y/%m/%d",
        "%d %b %y",
    ],
)
def test_every_day_of_a_column_is_read_in_one_order(form):
    days = [datetime(2024, 2, 1, tzinfo=UTC) + timedelta(day) for day in range(60)]
    assert read_dates([day.strftime(form) for day in days]).tolist() == [day.timestamp() for day in days]


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2024-02-13 10:00 UTC+02:00", "2024-02-13 08:00"),
        ("2024-02-13T10:00:00+02:00", "2024-02-13 08:00"),
        ("13/02/2024 10:00 GMT-0530", "2024-02-13 15:30"),
        ("13 Feb 2024 1:00 am UTC+2", "2024-02-12 23:00"),
        ("Tue, 13 Feb 2024 10:00:30 +0100", "2024-02-13 09:00:30"),
        ("Feb 13th, 2024 12:15 PM", "2024-02-13 12:15"),
        ("13.02.2024 10:00:00,5Z", "2024-02-13 10:00:00.5"),
        ("10:00 UTC+02:00", "1970-01-01 08:00"),
        ("Feb-24", "2024-02-01"),
        ("02/2024", "2024-02-01"),
        ("2024-Q2", "2024-04-01"),
    ],
)
def test_moments(text, utc):
    assert is_date(text)
    assert read_dates([text])[0] == datetime.fromisoformat(utc + "T00" * (len(utc) == 10) + "Z").timestamp()


def test_weekdays_settle_the_order():
    assert day_order(["Thu 01/02/2024", "Sat 02/03/2024"]) == (True, True)
    assert day_order(["Tue 01/02/2024", "Sat 02/03/2024"]) == (False, True)


def test_what_is_no_date_is_blank_with_a_notice(write):
    assert np.isnan(read_dates(["today", "31/02/2024", "13/02/2024 10:75", "soon"])).all()
    days = "".join(f"2024-01-{day:02},1.5\n" for day in range(1, 21))
    parts = split_table(read_table(write(f"day,x\n{days}soon,2.5\n")), "day")
    assert "“soon”: row 22" in parts[0].notices[0]


def test_a_spreadsheets_serial_numbers_are_dates(write):
    rows = "".join(f"{45292 + day},{45000 + day * 37 % 50}\n" for day in range(60))
    table = read_table(write(f"day,sales per day\n{rows},45010\n"))
    assert build_dataset(table).roles == {"day": "ignored", "sales per day": "number"}
    parts = [(part.name, part.n_rows) for part in split_table(table, "day")]
    assert parts == [("2024-01", 31), ("2024-02", 29), ("day = (blank)", 1)]
