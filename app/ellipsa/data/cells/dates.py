"""Recognising dates and times, and putting them in order."""

import math
import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from ellipsa.algorithms.common.arrays import Floats

SECONDS_A_DAY = 86_400
DATE_SHARE = 0.9
SAMPLE = 200
PARSED_AT_ONCE = 2_000
EPOCH = date(1970, 1, 1)
FIRST_SHORT_YEAR = 1969
SERIAL_EPOCH = "1899-12-30"
SERIAL_DAYS = (25_569, 73_051)
"""A spreadsheet's numbers for 1970 and 2100."""
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
)
_YEAR = r"(?:1[6-9]|2[01])\d\d"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_TIME = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\.?)? ?"
    r"(?:z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?"
)
_EITHER_ORDER = rf"[0-3]?\d(?P<mark>[-/.]) ?[0-3]?\d(?P=mark) ?(?:{_YEAR}|\d\d)"
_DAYS = (
    rf"{_YEAR}[-/.][01]?\d[-/.][0-3]?\d",
    _EITHER_ORDER,
    rf"{_DAY}\.?[-/ ]?{_MONTH},?[-/ ]?(?:{_YEAR}|\d\d)",
    rf"{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}",
    rf"{_YEAR}[-/ ]{_MONTH}(?:[-/ ]{_DAY})?",
    rf"{_MONTH}[-/ ](?:{_YEAR}|\d\d)",
    rf"{_YEAR}[-/](?:0\d|1[0-2])|[01]?\d/{_YEAR}|{_YEAR}-?q[1-4]",
)
_WEEKDAY = rf"(?:(?P<weekday>{'|'.join(WEEKDAYS)})[a-z]*\.?[, ] *)?"
_DATE = re.compile(
    rf"(?=.)(?:{_WEEKDAY}(?P<day>{'|'.join(_DAYS)})(?:$|(?:t|,? +)(?=.)))?(?:{_TIME})?", re.IGNORECASE
)
_NUMERIC_DAY = re.compile(rf"{_WEEKDAY}(\d\d?)([-/.]) ?(\d\d?)\3 ?(\d\d(?:\d\d)?)", re.IGNORECASE)
_COMPACT = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def are_dates(texts: Sequence[str]) -> bool:
    """Whether nearly all of these distinct texts are dates or times."""
    sample = texts[:: 1 + len(texts) // SAMPLE]
    return len(sample) > 0 and sum(map(is_date, sample)) >= DATE_SHARE * len(sample)


def is_compact_date(text: str) -> bool:
    """Such as 20240131."""
    return _COMPACT.fullmatch(text) is not None


def are_serial_days(numbers: Floats) -> bool:
    """Whether these numbers, not all missing, could be dates that lost their format in a spreadsheet."""
    return bool(SERIAL_DAYS[0] <= np.nanmin(numbers) and np.nanmax(numbers) < SERIAL_DAYS[1])


def serial_texts(numbers: Floats) -> list[str]:
    moments = pd.to_datetime(numbers, unit="D", origin=SERIAL_EPOCH).round("s")
    return list(moments.astype(str))


class DayOrder(NamedTuple):
    day_first: bool
    certain: bool


def day_order(texts: Sequence[str]) -> DayOrder:
    """Whether 01/02/2024 among these dates is the first of February."""
    written = {match.groups("") for match in map(_NUMERIC_DAY.match, texts) if match}
    if not written:
        return DayOrder(False, True)
    firsts, marks, seconds = ({parts[place].lstrip("0") for parts in written} for place in (1, 2, 3))
    day_first, month_first = (any(int(part or 0) > 12 for part in place) for place in (firsts, seconds))
    if not (day_first or month_first):
        day_first, month_first = (_weekdays_fit(written, order) for order in (True, False))
    if day_first != month_first:
        return DayOrder(day_first, True)
    # Monthly dates such as 01/02, 01/03 keep one place fixed: that place is the day.
    return DayOrder(len(firsts) == 1 if (len(firsts) == 1) != (len(seconds) == 1) else marks != {"/"}, False)


def read_dates(texts: Sequence[str]) -> Floats:
    """Seconds since 1970 in UTC for each text, NaN where it is no date."""
    day_first = day_order(texts).day_first
    seconds = np.full(len(texts), np.nan)
    for start in range(0, len(texts), PARSED_AT_ONCE):
        cells = texts[start : start + PARSED_AT_ONCE]
        seconds[start : start + len(cells)] = _parse(cells, "ISO8601")
    # pandas would guess the order cell by cell and turn the sign of `UTC+2` round, so it gets only the days.
    rest = np.flatnonzero(np.isnan(seconds))
    for start in range(0, len(rest), PARSED_AT_ONCE):
        places = rest[start : start + PARSED_AT_ONCE].tolist()
        matches = {place: match for place in places if (match := _DATE.fullmatch(texts[place]))}
        days = list({match["day"] for match in matches.values()})
        midnights = dict(
            zip(days, _parse([_unambiguous(day, day_first) for day in days], "mixed"), strict=True)
        )
        seconds[list(matches)] = [midnights[match["day"]] + _time(match) for match in matches.values()]
    return seconds


def _parse(texts: Sequence[str], style: str) -> Floats:
    # `now` and `today` would give the present moment.
    cells = pd.Series([text if text not in ("now", "today") else "" for text in texts], dtype=object)
    moments = pd.to_datetime(cells, format=style, errors="coerce", utc=True)
    return np.asarray((moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds(), float)


def _numeric_day(first: str, second: str, year: str, day_first: bool) -> date | None:
    day, month = map(int, (first, second) if day_first else (second, first))
    full_year = int(year) if len(year) > 2 else FIRST_SHORT_YEAR + (int(year) - FIRST_SHORT_YEAR) % 100
    try:
        return date(full_year, month, day)
    except ValueError:
        return None


def _weekdays_fit(written: set[tuple[str, ...]], day_first: bool) -> bool:
    return all(
        (day := _numeric_day(first, second, year, day_first)) and WEEKDAYS[day.weekday()] == weekday.lower()
        for weekday, first, _, second, year in written
        if weekday
    )


def _unambiguous(day: str | None, day_first: bool) -> str:
    """The day in a form that has one reading."""
    if day is None:
        return EPOCH.isoformat()
    if match := _NUMERIC_DAY.fullmatch(day):
        _, first, _, second, year = match.groups()
        readings = (_numeric_day(first, second, year, order) for order in (day_first, not day_first))
        return next((reading.isoformat() for reading in readings if reading), "")
    if match := re.fullmatch(r"(\d{4})-?[qQ](\d)", day):
        return f"{match[1]}-{3 * int(match[2]) - 2:02}"
    return re.sub(r"^([A-Za-z]+)\.?[-/ ](\d\d)$", r"1 \1 \2", day)


def _time(match: re.Match[str]) -> float:
    """Seconds from the day's midnight in UTC."""
    if match["hour"] is None:
        return 0.0
    hour, minute = int(match["hour"]), int(match["minute"])
    second = float((match["second"] or "0").replace(",", "."))
    if minute >= 60 or second >= 61 or (hour > 24 and match["day"]):
        return math.nan
    if match["half"] and hour <= 12:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    ahead = 60 * int(match["zone_hour"] or 0) + int(match["zone_minute"] or 0)
    return 60 * (60 * hour + minute + (ahead if match["sign"] == "-" else -ahead)) + second
