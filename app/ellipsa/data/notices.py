"""What the user is told about the columns of a dataset."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ellipsa.data.cells.text import NO_NUMBER
from ellipsa.data.columns.roles import CHOSEN, Guess
from ellipsa.data.labels.label import Label
from ellipsa.wording import count, excerpts, listing, quoted, row_list

from .table import Column, Table

COLUMNS_NAMED = 10


def ignored_notices(guesses: Mapping[str, Guess]) -> list[str]:
    by_reason = defaultdict(list)
    for name, guess in guesses.items():
        if guess.role == "ignored" and guess.reason != CHOSEN:
            by_reason[guess.reason].append(name)
    return [
        f"{quoted(names[0])} is ignored, because {reason}."
        if len(names) == 1
        else f"{excerpts(names, COLUMNS_NAMED)} are ignored, each because {reason}."
        for reason, names in by_reason.items()
    ]


def label_notices(table: Table, chosen: Label) -> list[str]:
    label, notices = chosen.column, []
    if chosen.ranges:
        notices.append(f"{quoted(label.name)} is a quantity, shown in ranges: {excerpts(chosen.classes)}.")
    if label.missing:
        notices.append(
            f"{quoted(label.name)} has no value in {row_list(table.row_numbers[label.absent])}. "
            "Rows without a label are kept and get a prediction."
        )
    if doubtful := [level for level in label.levels if level.lower() in NO_NUMBER]:
        notices.append(
            f"In {quoted(label.name)}, {excerpts(doubtful)} count{'s' * (len(doubtful) == 1)} like any other "
            "class. Leave a cell blank where the class is unknown."
        )
    return notices


def missing_notices(table: Table, features: Sequence[Column]) -> list[str]:
    notices = []
    for are_numbers, fate in ((True, "filled in with estimates"), (False, "left without a category")):
        if not (gapped := [c for c in features if c.missing and (c.kind == "number") == are_numbers]):
            continue
        places = [
            f"{quoted(c.name)} ({row_list(table.row_numbers[c.absent], 3)})" for c in gapped[:COLUMNS_NAMED]
        ]
        places += [column.name for column in gapped[COLUMNS_NAMED:]]
        total = count(sum(column.missing for column in gapped), "missing cell")
        notices.append(f"{total} {fate}, so that every row is kept: {listing(places, COLUMNS_NAMED)}.")
    return notices
