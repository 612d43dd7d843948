"""Recognising dates and times, and putting them in order."""

import re
import warnings
from collections.abc import Sequence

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
COMPACT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def are_dates(texts: Sequence[str]) -> bool:
    """Whether nearly all of these distinct texts are dates or times."""
    sample = texts[:: 1 + len(texts) // SAMPLE]
    return len(sample) > 0 and sum(map(is_date, sample)) >= DATE_SHARE * len(sample)


def read_dates(texts: Sequence[str]) -> tuple[Floats, str | None]:
    """Seconds since 1970 for each text, NaN where it is no date.

    The second result names the order that was assumed, if both day-first and month-first fit.
    """
    leading = [match.groups() for text in texts if (match := re.match(r"(\d\d?)([-/.]) ?(\d\d?)\2", text))]
    if not leading:
        return _seconds(texts, day_first=False), None
    day_first, month_first = (any(int(parts[place]) > 12 for parts in leading) for place in (0, 2))
    if day_first != month_first:
        return _seconds(texts, day_first), None
    # Monthly dates such as 01/02, 01/03 keep one place fixed: that place is the day.
    firsts, marks, seconds = (set(place) for place in zip(*leading, strict=True))
    day_first = len(firsts) == 1 if (len(firsts) == 1) != (len(seconds) == 1) else marks != {"/"}
    return _seconds(texts, day_first), "day first" if day_first else "month first"


def _seconds(texts: Sequence[str], day_first: bool) -> Floats:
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
