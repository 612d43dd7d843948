"""The label as chosen, or else the best candidate."""

from collections.abc import Mapping
from dataclasses import dataclass

from ellipsa.data.columns.conversion import as_numbers
from ellipsa.data.columns.names import LABEL_NAMES, name_words
from ellipsa.data.columns.roles import CHOSEN, Guess
from ellipsa.data.errors import InputError
from ellipsa.data.options import ReadOptions
from ellipsa.data.table import Column, Table
from ellipsa.wording import excerpts, quoted

from .candidates import rank_candidates
from .label import Label, as_label, classes_fault, is_quantity

OFFERED = 3
CLEAR_LEAD = 1.5
"""In points, as are the next two: see `candidates`."""
CLEAR_SCORE = 2.0
LEAST_SCORE = 0.75


@dataclass(frozen=True)
class LabelChoice:
    label: Label | None
    reason: str
    """Completes "because ..."."""
    candidates: tuple[str, ...]
    is_clear: bool
    notices: tuple[str, ...] = ()


def choose_label(table: Table, options: ReadOptions, guesses: Mapping[str, Guess]) -> LabelChoice:
    marked = options.marked("label")
    if options.label is None and len(marked) > 1:
        raise InputError(f"Only one column can be the label, but {excerpts(marked)} are. Choose one.")
    chosen = next(iter(marked), None) if options.label is None else options.label
    ranked = rank_candidates(table, options, guesses)
    names = tuple(candidate.column.name for candidate in ranked[:OFFERED])
    if chosen is not None:
        return LabelChoice(_chosen(table, chosen, options) if chosen else None, CHOSEN, names, True)
    notices = [
        f"{quoted(column.name)} is not used as the label, because {fault}."
        for column in table.columns
        if " ".join(name_words(column.name)) in LABEL_NAMES and column.name not in options.roles
        if (fault := _fault(column, is_quantity(column, table.columns)))
    ]
    if not ranked or ranked[0].score < LEAST_SCORE:
        notices.append("No column looks like a label, so the rows are analysed without one.")
        return LabelChoice(None, "", names, not names, tuple(notices))
    best, *others = ranked
    is_clear = best.score >= max([CLEAR_SCORE, *(other.score + CLEAR_LEAD for other in others)])
    is_clear &= not any(other.is_named for other in others)
    if not (is_clear and best.is_named):
        notice = f"{quoted(best.column.name)} is taken as the label, because {best.reason}."
        rivals = " or ".join(map(quoted, names[1:]))
        notices.append(f"{notice} It could also be {rivals}." if rivals and not is_clear else notice)
    label = as_label(best.column, is_quantity(best.column, table.columns))
    return LabelChoice(label, best.reason, names, is_clear, tuple(notices))


def _chosen(table: Table, name: str, options: ReadOptions) -> Label:
    column, role = table.column(name), options.roles.get(name)
    quantity = role == "number" or (role != "category" and is_quantity(column, table.columns))
    if fault := _fault(column, quantity):
        raise InputError(
            f"{quoted(name)} cannot be the label, because {fault}. Choose another column or no label, "
            "or add a column to the file that groups its values into a few classes."
        )
    return as_label(column, quantity, keep_codes=role == "number")


def _fault(column: Column, quantity: bool) -> str | None:
    if quantity:
        return "it has no numbers" if as_numbers(column).missing == len(column.values) else None
    return classes_fault(column)
