"""What the text of one cell means: nothing, a number, or a word."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

NO_VALUE = frozenset(
    {"", "?", "n/a", "nan", "<na>", "\\n", "#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#ref!"}
    | {"#num!", "#name?", "#spill!", "#calc!"}
)
"""Missing in any column, in lower case. `NA` and `None` are not here: they can name a region or a class."""
NO_NUMBER = NO_VALUE | {
    *(
        "na",
        "n.a.",
        "none",
        "null",
        "nil",
        "missing",
        "-nan",
        ".",
        "..",
        "-",
        "--",
        "\N{EN DASH}",
        "\N{EM DASH}",
    ),
    *(sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")),
}
"""Missing in a number column."""

TRUTHS = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "wahr", "ja", "vrai", "oui", "verdadero", "sí"), True),
    **dict.fromkeys(("0", "false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso"), False),
}
"""By spelling key."""

FLOAT_DIGITS = 15
FULL_WIDTH_OFFSET = 0xFEE0

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿¢]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł|Kč)"
_DRESSED = re.compile(
    rf"(?P<before>[-+(]? ?(?:(?P<currency>{_CURRENCY}) ?)?[-+(]? ?)"
    r"(?P<digits>[0-9](?:[0-9.,' ]*[0-9])?[.,]?|[.,][0-9]+)(?P<exponent>[eE][-+]?[0-9]+)?"
    r"(?P<closing>\)?) ?(?P<unit>(?:[^\d\s()+.,:'-][^\d\s()]{0,11}[23]?)?)(?P<after> ?\)|-)?"
)
_GROUPED = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}' ][0-9]{{3}})+|[1-9][0-9]?(?:{re.escape(group)}[0-9]{{2}})+"
        rf"{re.escape(group)}[0-9]{{3}})(?:[{mark}][0-9]*)?"
    )
    for mark, group in (".,", ",.")
}
_SIGN_UNIT = re.compile(rf"|%|{_CURRENCY}")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{HYPHEN}\N{NON-BREAKING HYPHEN}", "-")
    | dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " ")
    | {"\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    | {chr(ord(plain) + FULL_WIDTH_OFFSET): plain for plain in "0123456789.,+-%$"}
)
_INVISIBLE = "\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}"
_SURELY_POINTED = re.compile(r"-?[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,})")
_CLOSING_ZEROS = re.compile(r"[-+]?[0-9]*[.,][0-9]{0,3}[1-9](0+)")
_PLAIN = re.compile(r"[-+]?(?:[0-9]{1,3}|[1-9][0-9]{3,14})(?:\.[0-9]*)?")


def tidy(cell: str) -> str:
    """Without the spaces and invisible marks round it, or the `="..."` that guards text from Excel."""
    cell = cell.strip().strip(_INVISIBLE)
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def tidy_all(cells: list[str]) -> list[str]:
    """`tidy` for each, far quicker where there are only spaces to remove."""
    joined = "".join(cells)
    return list(map(str.strip if joined.isascii() and '="' not in joined else tidy, cells))


def quantity(cell: str, decimal: str = ".") -> tuple[float, str] | None:
    """The number in a tidy cell and its unit, such as (-1234.5, "$") for `($1,234.50)`.

    `decimal` only settles cells such as `1,234` that can be read in two ways.
    """
    match = _match(cell)
    if match is None:
        return None
    before, currency, digits, exponent, closing, unit, after = match.groups("")
    signs = before + closing + after
    if ("(" in signs) != (")" in signs) or signs.count("-") > 1:
        return None
    for mark in (decimal, other_mark(decimal)):
        if _GROUPED[mark].fullmatch(digits):
            whole, _, fraction = digits.partition(mark)
            value = float(f"{''.join(filter(str.isdigit, whole))}.{fraction}{exponent}")
            return (-value if "-" in signs or "(" in signs else value), unit or currency
    return None


def is_sign(unit: str) -> bool:
    """Whether a unit is none, percent or a currency, which never make a number a word as in `5th`."""
    return _SIGN_UNIT.fullmatch(unit) is not None


def is_number(cell: str) -> bool:
    found = (0.0, "") if _PLAIN.fullmatch(cell) else quantity(cell)
    return found is not None and is_sign(found[1])


def are_codes(cells: Iterable[str]) -> bool:
    """Digits that are no quantities: padded with zeros like postcodes, or too many for a float to keep."""
    digits = [cell for cell in cells if cell[:1].isdecimal()]
    lengths = set(map(len, digits))
    if not digits or not all(map(str.isdecimal, digits)):
        return False
    padded = len(lengths) == 1 and min(lengths) > 3 and any(cell[0] == "0" for cell in digits)
    return padded or min(lengths) > FLOAT_DIGITS


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def decimal_votes(cells: Iterable[str]) -> Counter[str]:
    """How many cells need the decimal mark "." or ",", fit either ("?." and "?,"), or have no mark ("")."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if _SURELY_POINTED.fullmatch(cell):  # The usual case, at a tenth of the cost.
            votes["."] += 1
            continue
        if (match := _match(cell)) is None:
            continue
        digits = match["digits"]
        fitting = [mark for mark, pattern in _GROUPED.items() if pattern.fullmatch(digits)]
        written = next((mark for mark in ".," if mark in digits), "")
        if len(fitting) == 1 or (fitting and match["exponent"]):
            votes[fitting[0] if len(fitting) == 1 else written] += 1
        elif fitting:
            votes["?" + written if written else ""] += 1
    return votes


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return "" if math.isnan(value) else repr(value + 0.0).removesuffix(".0")


def closing_zeros(text: str) -> str:
    """The zeros that tell version `1.10` from `1.1`. Those of `1.0` do not count."""
    match = _CLOSING_ZEROS.fullmatch(text)
    return match[1] if match else ""


def spelling_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing or a final full stop, and for `1` and `1.0`.

    `1.1` and `1.10` differ.
    """
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    key = re.sub(r"(?<=[^\W\d])\.$", "", key)
    number = re.sub(r",(?=[0-9]{1,2}$)", ".", key)
    return number_text(float(number)) + closing_zeros(number) if _PLAIN.fullmatch(number) else key


def natural_key(text: str) -> tuple[float, list[str], str]:
    """Sorts numbers by value, and `file 2` before `file 10`."""
    pieces = re.split(r"([0-9]+)", text.casefold())
    pieces[1::2] = [digits.zfill(24) for digits in pieces[1::2]]
    return float(text) if _PLAIN.fullmatch(text) else math.inf, pieces, text


def _match(cell: str) -> re.Match[str] | None:
    return _DRESSED.fullmatch(cell if cell.isascii() else cell.translate(_TYPOGRAPHY))
