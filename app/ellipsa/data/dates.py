"""Recognising dates and times, and putting them in order."""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ellipsa.algorithms.arrays import Floats

SECONDS_A_DAY = 86_400
DATE_SHARE = 0.9
SAMPLE = 200
PARSED_AT_ONCE = 2_000

_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
)
_YEAR = r"(?:1[6-9]|2[01])\d\d"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt)?(?:[-+]\d\d:?(?:\d\d)?)?"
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
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATE = re.compile(rf"{_WEEKDAY}(?:{'|'.join(_DAYS)})(?:(?:t|,? +){_TIME})?|{_TIME}", re.IGNORECASE)
_LEADING = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2")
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


class DayOrder(NamedTuple):
    day_first: bool
    certain: bool


def day_order(texts: Sequence[str]) -> DayOrder:
    """Whether 01/02/2024 among these dates is the first of February."""
    leading = [match.groups() for match in map(_LEADING.match, texts) if match]
    if not leading:
        return DayOrder(False, True)
    firsts, marks, seconds = ({parts[place].lstrip("0") for parts in leading} for place in range(3))
    day_first, month_first = (any(int(part or 0) > 12 for part in place) for place in (firsts, seconds))
    if day_first != month_first:
        return DayOrder(day_first, True)
    # Monthly dates such as 01/02, 01/03 keep one place fixed: that place is the day.
    return DayOrder(len(firsts) == 1 if (len(firsts) == 1) != (len(seconds) == 1) else marks != {"/"}, False)


def read_dates(texts: Sequence[str]) -> Floats:
    """Seconds since 1970 for each text, NaN where it is no date."""
    day_first = day_order(texts).day_first
    seconds = np.full(len(texts), np.nan)
    for start in range(0, len(texts), PARSED_AT_ONCE):
        cells = pd.Series(texts[start : start + PARSED_AT_ONCE], dtype=object)
        cells = cells.str.replace(r"^(?=\d\d?:)", "1970-01-01 ", regex=True)
        cells = cells.str.replace(r"^([A-Za-z]+)[-/ ](\d\d)$", r"1 \1 \2", regex=True)
        year_first = cells.str.match(r"\d{4}")
        moments = pd.concat([_parse(cells[year_first], False), _parse(cells[~year_first], day_first)])
        seconds[start + moments.index] = moments
    return seconds


def _parse(cells: pd.Series, day_first: bool) -> pd.Series:
    """All at once in the first cell's format, then the cells that it does not fit one by one."""
    seconds = pd.Series(np.nan, index=cells.index)
    for style in (None, "mixed"):
        left = cells[seconds.isna()]
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "could not infer format"
            moments = pd.to_datetime(left, format=style, dayfirst=day_first, errors="coerce", utc=True)
        seconds[left.index] = (moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds()
    return seconds
