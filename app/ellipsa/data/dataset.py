"""A table with its columns' roles, its classes and its encoded rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.data.columns.conversion import as_categories, as_numbers, conversion_notices, with_unticked
from ellipsa.data.columns.missing_codes import without_missing_codes
from ellipsa.data.columns.roles import CHOSEN, Guess, guess_role, id_column
from ellipsa.data.encoding.encoder import Encoder, fit_encoder
from ellipsa.data.formats.files import read_table
from ellipsa.data.labels.choice import choose_label
from ellipsa.data.labels.model_columns import edited_model_columns, model_columns
from ellipsa.data.labels.outputs import ModelColumns, Outputs
from ellipsa.data.labels.target import Ranges
from ellipsa.data.rows.fingerprints import fingerprints
from ellipsa.wording import count, listing, quoted

from .errors import InputError
from .notices import ignored_notices, label_notices, missing_notices
from .options import DATA_ROLES, GUESS_ALL, ROLES, ReadOptions, Role
from .table import Column, Table

NO_LABEL_CLASS = "all rows"


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    """Number columns and a label that is a quantity hold floats. Categories and classes are codes."""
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
    ranges: Ranges | None
    """If the label is a quantity, the ranges of it that are the `classes`, from low to high."""
    label_candidates: tuple[str, ...]
    """The columns that look most like a label, the best first, whichever was chosen."""
    label_is_clear: bool
    """False if the label, or the lack of one, is a guess that another candidate could well replace."""
    model_columns: ModelColumns
    predicted: Ints | None
    """(n,) the class that the user's model gives, as `y`, or `NEW_CLASS`. Else its likeliest class."""
    probabilities: Floats | None
    """(n, classes) by the user's model, NaN in a row that has none."""
    predicted_target: Floats | None
    """(n,) the user's model's number for a quantity. `predicted` is then its range."""

    @property
    def target(self) -> Floats | None:
        """(n,) the label's own numbers if it is a quantity, NaN where missing."""
        return self.table.column(self.label).values if self.label and self.ranges else None

    @cached_property
    def id_column(self) -> Column | None:
        """The column by which the user knows the rows. It is never a feature."""
        return id_column([column for column in self.table.columns if self.roles[column.name] == "ignored"])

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


def build_dataset(
    table: Table, options: ReadOptions = GUESS_ALL, progress: Progress = silent, unedited: Table | None = None
) -> Dataset:
    """Gives each column its role and encodes the rows. The options of the file's format do not matter."""
    guesses = _feature_roles(table, options, part(progress, 0.0, 0.2))
    choice = choose_label(table, options, guesses)
    label = choice.label
    model, unused, model_notices = (
        edited_model_columns(table, unedited, label, options)
        if unedited and label
        else model_columns(table, label, options)
    )
    guesses |= {name: Guess("ignored", why) for name, why in unused.items()}
    for name in model.names:
        chosen = name in (options.prediction, *(options.probability or ()), *options.roles)
        reason = CHOSEN if chosen else "its name and its values say so"
        guesses[name] = Guess("prediction" if name == model.prediction else "probability", reason)
    if label:
        guesses[label.column.name] = Guess("label", choice.reason)
    notices, columns = [*choice.notices, *model_notices], []
    for done, column in enumerate(table.columns):
        share = 0.2 + 0.1 * done / len(table.columns)
        progress(share)
        role = guesses[column.name].role
        if label and role in ("label", "prediction"):
            columns.append(label.column if role == "label" else label.alike(column))
        else:
            columns.append(converted(column, role, part(progress, share, share)))
            if role == "number" and column.name not in options.roles:
                columns[-1] = without_missing_codes(columns[-1])
        if role != "ignored":
            notices += conversion_notices(column, columns[-1], table.row_numbers)
    table = replace(table, columns=tuple(columns))
    features = tuple(column for column in columns if guesses[column.name].role in ("number", "category"))
    ignored = ignored_notices(guesses)
    _require_features(table, features, ignored)
    y = label.class_ids(label.column) if label else np.zeros(table.n_rows, np.int64)
    outputs = model.read(table, label) if label else Outputs()
    encoder = fit_encoder(features, y, part(progress, 0.3, 0.5))
    notices += label_notices(table, label) if label else []
    return Dataset(
        table=table,
        options=options,
        roles={name: guess.role for name, guess in guesses.items()},
        reasons={name: f"{g.role.capitalize()}, because {g.reason}." for name, g in guesses.items()},
        features=features,
        label=label.column.name if label else None,
        classes=label.classes if label else (NO_LABEL_CLASS,),
        y=y,
        labelled=np.flatnonzero(y >= 0),
        X=encoder.encode_training(features, part(progress, 0.5, 1.0)),
        encoder=encoder,
        notices=(*table.notices, *notices, *ignored, *missing_notices(table, features), *encoder.notices),
        ranges=label.ranges if label else None,
        label_candidates=choice.candidates,
        label_is_clear=choice.is_clear,
        model_columns=model,
        predicted=outputs.predicted,
        probabilities=outputs.probabilities,
        predicted_target=outputs.predicted_target,
    )


def converted(column: Column, role: Role, progress: Progress = silent) -> Column:
    if role == "ignored":
        return column
    if role in ("number", "probability"):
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
        own = options.roles.get(column.name)
        guesses[column.name] = (
            Guess(own, CHOSEN) if own and own in DATA_ROLES else guess_role(table.columns, place)
        )
    return guesses


def _require_features(table: Table, features: tuple[Column, ...], ignored: list[str]) -> None:
    if table.n_rows < 2:
        raise InputError(f"{table.name} has only {count(table.n_rows, 'row')}. Open a table with more rows.")
    if not features:
        advice = "Give a column the role number or category, or check the separator."
        raise InputError(" ".join([f"{table.name} has no column to analyse.", *ignored, advice]))
