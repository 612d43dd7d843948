"""Whether `1,234` is a thousand or a little over one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ellipsa.data.cells.text import decimal_votes, number_text, other_mark, quantity
from ellipsa.data.errors import InputError
from ellipsa.data.options import DECIMALS, ReadOptions
from ellipsa.wording import quoted

_MARKS = {name: mark for mark, name in DECIMALS.items()} | {mark: mark for mark in DECIMALS}


@dataclass(frozen=True)
class DecimalRule:
    """What a file as a whole says about its decimal mark."""

    separator: str
    chosen: str | None
    """By the user."""
    shown: str | None
    """By cells such as `3,5` in any column, or else by the table that this one is a batch of."""

    @property
    def usual(self) -> str:
        return self.chosen or self.shown or ("," if self.separator == ";" else ".")

    def mark_for(self, votes: Counter[str]) -> str | None:
        """A column's decimal mark, or None if its cells have shown no mark yet."""
        if self.chosen or _majority(votes):
            return self.chosen or _majority(votes)
        if not votes["?."] and not votes["?,"]:
            return None
        if self.shown or self.separator == ",":
            return self.usual
        written = "." if votes["?."] > votes["?,"] else ","
        if self.separator != ";":
            return "."
        # Among plain whole numbers, always three digits after the mark suggests thousands.
        return other_mark(written) if votes[""] else written

    def doubt(self, name: str, mark: str, votes: Counter[str]) -> str | None:
        """A notice, if cells that can be read in two ways were read with `mark` on thin evidence."""
        other = other_mark(mark)
        supported = (votes[mark] or (self.shown == mark and not votes["?" + other])) and not votes[other]
        ordinary = mark == "." and not (votes["?,"] or votes[","] or self.separator == ";")
        if self.chosen or supported or ordinary or not (votes["?."] or votes["?,"]):
            return None
        written = "1,234" if votes["?,"] > votes["?."] else "1.234"
        value, _ = quantity(written, mark) or (0.0, "")
        return (
            f"{quoted(name)} has numbers that can be read in two ways: {written} is taken as "
            f"{number_text(value)}. Set the decimal mark to {DECIMALS[other]} if that is wrong."
        )


def decimal_rule(
    cells: Iterable[str], separator: str, options: ReadOptions, like: ReadOptions
) -> DecimalRule:
    if options.decimal and options.decimal not in _MARKS:
        raise InputError(f"{quoted(options.decimal)} cannot be the decimal mark. Use a point or a comma.")
    inherited = like.decimal if like.separator == separator else None
    return DecimalRule(
        separator, _MARKS.get(options.decimal or ""), _majority(decimal_votes(cells)) or inherited
    )


def _majority(votes: Counter[str]) -> str | None:
    return None if votes["."] == votes[","] else max(DECIMALS, key=votes.__getitem__)
