"""Numbers, names and lists as they read in a sentence."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The window shows before numpy loads.
    from ellipsa.algorithms.common.arrays import Ints

LONGEST_EXCERPT = 40
_YEARS = (1800, 2100)


def may_be_years(values: Iterable[float]) -> bool:
    return all(value % 1 == 0 and _YEARS[0] <= value <= _YEARS[1] for value in values)


def number(value: float, digits: int = 3, year: bool | None = None) -> str:
    """`value` to `digits` significant digits, keeping every digit before the point.

    Thousands are marked except in a year. Unless `year` says, the value itself is the only sign of one.
    """
    if value == 0 or not math.isfinite(value):
        return f"{value + 0.0:g}"
    magnitude = math.floor(math.log10(abs(value)))
    if not -5 < magnitude < 15:
        return f"{value:.{digits}g}"
    mark = "" if (may_be_years([value]) if year is None else year) else ","
    text = f"{value:{mark}.{max(0, digits - 1 - magnitude)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def numbers(values: Sequence[float], digits: int = 3) -> list[str]:
    """Of one scale, so that all or none are spelt as years."""
    years = may_be_years(value // 1 for value in values)
    return [number(value, digits, years) for value in values]


def percent(share: float) -> str:
    """A share as a percentage that reads 0% or 100% only when it is."""
    if 0 < share < 0.005:
        return "under 1%"
    if 0.995 <= share < 1:
        return "over 99%"
    return f"{share:.0%}"


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {number(value, 2)}"


def count(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    """As the start of a sentence. Unlike `str.capitalize`, it leaves names further on as they are."""
    return text[:1].upper() + text[1:]


def quoted(name: str) -> str:
    return f"“{name}”"


def shortened(name: str, length: int) -> str:
    """Cut in the middle, since like names often differ only at their ends."""
    return name if len(name) <= length else f"{name[: length // 2]}…{name[1 - length // 2 :]}"


def listing(items: Sequence[str], at_most: int = 3) -> str:
    """'a, b and c', or 'a, b, c and 4 more'."""
    shown = [*items[:at_most], f"{len(items) - at_most:,} more"] if len(items) > at_most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def excerpt(text: str) -> str:
    """A cell or a line in quotes, cut short if it is long."""
    text = text.replace("\n", " ")
    return quoted(text if len(text) <= LONGEST_EXCERPT else text[: LONGEST_EXCERPT - 1] + "…")


def excerpts(texts: Sequence[str], at_most: int = 5) -> str:
    return listing([*map(excerpt, texts[:at_most]), *texts[at_most:]], at_most)


def row_list(numbers: Sequence[int] | Ints, at_most: int = 5, total: int | None = None) -> str:
    """'row 4', or 'rows 4, 9, 11, 12, 20 and 3 more'. With `total`, the numbers are only the first ones."""
    total = total or len(numbers)
    shown = [str(number) for number in numbers[:at_most]]
    if total > len(shown):
        shown.append(f"{total - len(shown):,} more")
    return f"{'row' if total == 1 else 'rows'} {listing(shown, at_most + 1)}"
