"""A table with its columns' roles, its classes and its encoded rows."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.data.cells.text import NO_NUMBER
from ellipsa.data.columns.conversion import as_categories, as_numbers, conversion_notices, with_unticked
from ellipsa.data.columns.roles import Guess, guess_role, label_fault, likely_label, named_label
from ellipsa.data.encoding.encoder import Encoder, fit_encoder
from ellipsa.data.formats.files import read_table
from ellipsa.data.rows.fingerprints import fingerprints
from ellipsa.wording import count, excerpts, listing, quoted, row_list

from .errors import InputError
from .options import GUESS_ALL, ROLES, ReadOptions, Role
from .table import Column, Table

NO_LABEL_CLASS = "all rows"
CHOSEN = "you chose so"
COLUMNS_NAMED = 10


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    """Number columns hold floats; category columns and the label hold codes."""
    options: ReadOptions
    roles: dict[str, Role]
    reasons: dict[str, str]
    """A sentence for each column on why it has its role."""
    features: tuple[Column, ...]
    label: str | None
    classes: tuple[str, ...]
    y: Ints
    """(n,) positions in `classes`, -1 for a row without a label."""
    labelled: Ints
    X: Floats
    """(n, d) for all rows, finite and C-contiguous."""
    encoder: Encoder
    notices: tuple[str, ...]

    @cached_property
    def fingerprints(self) -> Ints:
        """The rows' hashes in ascending order, computed once for all batches."""
        return np.sort(fingerprints(self.features))

    @cached_property
    def class_sizes(self) -> Ints:
        return np.bincount(self.y[self.labelled], minlength=len(self.classes))

    def training_rows(self) -> tuple[Floats, Ints]:
        """The encoded rows that have a label, and their classes. Nothing is copied when that is all."""
        rows = slice(None) if len(self.labelled) == len(self.y) else self.labelled
        return self.X[rows], self.y[rows]


def load_dataset(path: Path | str, options: ReadOptions = GUESS_ALL, progress: Progress = silent) -> Dataset:
    table = read_table(path, options, part(progress, 0.0, 0.8))
    return build_dataset(table, options, part(progress, 0.8, 1.0))


def build_dataset(table: Table, options: ReadOptions = GUESS_ALL, progress: Progress = silent) -> Dataset:
    """Gives each column its role and encodes the rows. Only `options.label` and `options.roles` matter."""
    guesses = _feature_roles(table, options, part(progress, 0.0, 0.2))
    label, notices = _choose_label(table, options, guesses)
    columns = []
    for done, column in enumerate(table.columns):
        share = 0.2 + 0.1 * done / len(table.columns)
        progress(share)
        role = guesses[column.name].role
        columns.append(converted(column, role, part(progress, share, share)))
        if role != "ignored":
            notices += conversion_notices(column, columns[-1], table.row_numbers)
    table = replace(table, columns=tuple(columns))
    features = tuple(column for column in columns if guesses[column.name].role in ("number", "category"))
    ignored = _ignored_notices(guesses)
    _require_features(table, features, ignored)
    encoder = fit_encoder(features, progress=part(progress, 0.3, 0.5))
    classes: tuple[str, ...]
    if label is None:
        classes, y = (NO_LABEL_CLASS,), np.zeros(table.n_rows, np.int64)
    else:
        classes, y = table.column(label).levels, table.column(label).values.astype(np.int64)
        notices += _label_notices(table, table.column(label))
    return Dataset(
        table=table,
        options=options,
        roles={name: guess.role for name, guess in guesses.items()},
        reasons={name: f"{g.role.capitalize()}, because {g.reason}." for name, g in guesses.items()},
        features=features,
        label=label,
        classes=classes,
        y=y,
        labelled=np.flatnonzero(y >= 0),
        X=encoder.transform(table, part(progress, 0.5, 1.0)),
        encoder=encoder,
        notices=(*table.notices, *notices, *ignored, *_missing_notices(table, features), *encoder.notices),
    )


def converted(column: Column, role: Role, progress: Progress = silent) -> Column:
    if role == "ignored":
        return column
    if role == "number":
        return as_numbers(column, progress)
    coded = as_categories(column)
    return with_unticked(coded) if role == "category" and len(coded.levels) == 1 and coded.missing else coded


def _feature_roles(table: Table, options: ReadOptions, progress: Progress) -> dict[str, Guess]:
    for name, role in options.roles.items():
        table.column(name)
        if role not in ROLES:
            raise InputError(f"{quoted(role)} is not a role. The roles are {listing(ROLES, len(ROLES))}.")
    guesses = {}
    for place, column in enumerate(table.columns):
        progress(place / len(table.columns))
        role = options.roles.get(column.name, "label")
        guesses[column.name] = guess_role(column, place == 0) if role == "label" else Guess(role, CHOSEN)
    return guesses


def _choose_label(
    table: Table, options: ReadOptions, guesses: dict[str, Guess]
) -> tuple[str | None, list[str]]:
    """The label's name and the notices about its choice. Its role is entered in `guesses`."""
    marked = [name for name, role in options.roles.items() if role == "label"]
    if options.label == "":
        return None, []
    if options.label is None and len(marked) > 1:
        raise InputError(f"Only one column can be the label, but {excerpts(marked)} are. Choose one.")
    if chosen := options.label or next(iter(marked), None):
        if fault := label_fault(table.column(chosen)):
            raise InputError(
                f"{quoted(chosen)} cannot be the label, because {fault}. Choose another column or no label, "
                "or add a column to the file that groups its values into a few classes."
            )
        guesses[chosen] = Guess("label", CHOSEN)
        return chosen, []
    free = [column for column in table.columns if column.name not in options.roles]
    without = "All rows are analysed as one class. Choose the label if there is one"
    if named := named_label(free):
        if fault := label_fault(named):
            advice = f"{without}, or add a column to the file that groups its values into a few classes."
            return None, [f"{quoted(named.name)} is not used as the label, because {fault}. {advice}"]
        guesses[named.name] = Guess("label", "its name says so")
        return named.name, []
    if likely := likely_label(free, guesses):
        name, reason = likely[0].name, likely[1]
        guesses[name] = Guess("label", reason)
        return name, [f"{quoted(name)} is taken as the label, because {reason}. Choose another if it is not."]
    return None, [f"No column looks like a label of classes. {without}."]


def _require_features(table: Table, features: tuple[Column, ...], ignored: list[str]) -> None:
    if table.n_rows < 2:
        raise InputError(f"{table.name} has only {count(table.n_rows, 'row')}. Open a table with more rows.")
    if not features:
        advice = "Give a column the role number or category, or check the separator."
        raise InputError(" ".join([f"{table.name} has no column to analyse.", *ignored, advice]))


def _ignored_notices(guesses: dict[str, Guess]) -> list[str]:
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


def _label_notices(table: Table, label: Column) -> list[str]:
    notices = []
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


def _missing_notices(table: Table, features: tuple[Column, ...]) -> list[str]:
    gapped = [column for column in features if column.missing]
    if not gapped:
        return []
    places = [
        f"{quoted(c.name)} ({row_list(table.row_numbers[c.absent], 3)})" for c in gapped[:COLUMNS_NAMED]
    ]
    places += [column.name for column in gapped[COLUMNS_NAMED:]]
    total = count(sum(column.missing for column in gapped), "missing cell")
    return [f"{total} filled in with estimates, so that every row is kept: {listing(places, COLUMNS_NAMED)}."]
