"""Which columns hold the output of the user's own model."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ellipsa.data.cells.text import TRUTHS, spelling_key
from ellipsa.data.columns.conversion import as_numbers, holds_numbers
from ellipsa.data.columns.names import LABEL_NAMES, RESULT_PREFIX, name_words
from ellipsa.data.errors import InputError
from ellipsa.data.limits import MAX_CLASSES
from ellipsa.data.options import ReadOptions
from ellipsa.data.table import Column, Table
from ellipsa.wording import count, excerpts, quoted

from .label import Label, as_label, correlation
from .outputs import ModelColumns, prediction_fault, probability_fault

PREDICTION_WORDS = {"prediction", "predictions", "predicted", "predict", "pred", "preds", "ypred", "yhat"}
PROBABILITY_WORDS = {"probability", "probabilities", "prob", "proba", "probs", "phat", "propensity"}
LOOSE_WORDS = {
    "score",
    "scored",
    "p",
    "confidence",
    "likelihood",
    "chance",
    "risk",
    "hat",
    "fitted",
    "forecast",
}
"""These also name ordinary columns, so the rest of the name and the values must fit too."""
FILLER_WORDS = {*LABEL_NAMES, "y", "model", "of", "value", "positive", "pos", "ml", "oof", "is", "output"}
TELLING = 0.25
"""The correlation with the label above which a doubtful column is taken for a model's."""
HIGHEST_LOGIT = 10
"""Values up to here are more likely scores than percentages."""


def sounds_like_output(name: str) -> bool:
    words = name_words(name)
    return words == ["y", "hat"] or not (PREDICTION_WORDS | PROBABILITY_WORDS).isdisjoint(words)


def model_columns(
    table: Table, label: Label | None, options: ReadOptions
) -> tuple[ModelColumns, dict[str, str], list[str]]:
    """The columns as chosen or guessed, why other columns of a model's output are ignored, and notices."""
    prediction, probability = _chosen(table, label, options)
    taken = {*options.roles, label and label.column.name, prediction, *(probability or ())}
    free = [
        c for c in table.columns if c.name not in taken and not c.name.casefold().startswith(RESULT_PREFIX)
    ]
    suspects = [column for column in free if _is_suspect(column, label)]
    unused = {c.name: "it holds a model's output" for c in suspects if _is_plainly_output(c.name, label)}
    if label is None:
        return ModelColumns(), dict.fromkeys(unused, "it holds a model's output, and there is no label"), []
    chances = [c for c in suspects if not label.ranges and _holds_chances(c)]
    guesses = [c for c in suspects if c not in chances and PROBABILITY_WORDS.isdisjoint(name_words(c.name))]
    for column in guesses if prediction is None else ():
        fault = _mismatch(column, label)
        if not fault and (column.name in unused or agreement(label.alike(column), label) > TELLING):
            unused[column.name] = "it holds a model's output"
            prediction = prediction or column.name
        elif fault and column.name in unused:
            unused[column.name] = f"it is named as a model's prediction, but {fault}"
    model, notices = ModelColumns(prediction or None), list[str]()
    if probability is None:
        beside = [c for c in chances if prediction and not _other_words(c.name, label)]
        telling = [c for c in chances if c.name in unused or c in beside or _follows(c, label)]
        unused |= dict.fromkeys((column.name for column in telling), "it holds a model's output")
        probability = _guessed_probability(table, telling, label)
    if probability:
        model, notices = _with_probability(model, table, label, probability)
    if guessed := [name for name in model.names if name in unused]:
        verb = "is" if len(guessed) == 1 else "are"
        notices.insert(0, f"{excerpts(guessed)} {verb} taken as your model's output.")
    return model, {name: why for name, why in unused.items() if name not in model.names}, notices


def edited_model_columns(
    table: Table, unedited: Table, label: Label, options: ReadOptions
) -> tuple[ModelColumns, dict[str, str], list[str]]:
    """As `model_columns`, but judged on the unedited rows: a few of them may not show what a column is."""
    before = as_label(unedited.column(label.column.name), quantity=label.ranges is not None)
    try:
        model, unused, notices = model_columns(unedited, before, options)
    except InputError:  # They were chosen for the edited rows.
        return model_columns(table, label, options)
    if label.ranges or label.classes == before.classes:
        return model, unused, notices
    fits = model.prediction and not _mismatch(table.column(model.prediction), label)
    kept = ModelColumns(model.prediction if fits else None)
    why = "it holds a model's output for classes that the edits have removed"
    return kept, unused | {name: why for name in model.names if name not in kept.names}, []


def agreement(alike: Column, label: Label) -> float:
    """How far predictions beat chance, up to 1: Cohen's kappa, or for a quantity the explained variance."""
    known = ~(alike.absent | label.column.absent)
    said, true = alike.values[known], label.column.values[known]
    if not len(true):
        return 0.0
    with np.errstate(all="ignore"):
        if label.ranges:
            missed, by_chance = np.mean((said - true) ** 2), np.var(true)
        else:
            sizes = (np.bincount(codes, minlength=len(alike.levels)) / len(true) for codes in (said, true))
            missed, by_chance = np.mean(said != true), 1 - np.dot(*sizes)
        return float(np.nan_to_num(1 - missed / by_chance))


def _chosen(
    table: Table, label: Label | None, options: ReadOptions
) -> tuple[str | None, Sequence[str] | None]:
    marked = options.marked("prediction")
    if options.prediction is None and len(marked) > 1:
        raise InputError(f"Only one column can be the prediction, but {excerpts(marked)} are. Choose one.")
    prediction = next(iter(marked), None) if options.prediction is None else options.prediction
    probability = (
        options.marked("probability") or None if options.probability is None else options.probability
    )
    names = [table.column(name).name for name in (*filter(None, [prediction]), *(probability or ()))]
    if names and label is None:
        raise InputError(f"{quoted(names[0])} needs a label to be compared with. Choose the label's column.")
    if label and len({*names, label.column.name}) <= len(names):
        raise InputError("The label, the prediction and each probability must be different columns.")
    if label and prediction and (fault := _mismatch(table.column(prediction), label)):
        raise InputError(
            f"{quoted(prediction)} cannot be the prediction, because {fault}. Write the predictions as the "
            "label is written, or give the column as the probability if it is one."
        )
    return prediction, probability


def _mismatch(column: Column, label: Label) -> str | None:
    if not label.ranges and column.n_distinct > MAX_CLASSES:  # Naming each as a class would be slow.
        return f"it has far more different values than {quoted(label.column.name)} has classes"
    return prediction_fault(label.alike(column), label)


def _own_words(label: Label | None) -> set[str]:
    names = [label.column.name, *label.classes] if label else []
    return {word for name in names for word in name_words(name)}


def _other_words(name: str, label: Label | None) -> set[str]:
    """The words that speak neither of a model nor of the label, as in `rain_probability`."""
    words = {re.sub(r"\d+$", "", word) for word in set(name_words(name)) - _own_words(label)}
    return words - {"", *PREDICTION_WORDS, *PROBABILITY_WORDS, *LOOSE_WORDS, *FILLER_WORDS, *TRUTHS}


def _is_plainly_output(name: str, label: Label | None) -> bool:
    return sounds_like_output(name) and not _other_words(name, label)


def _is_suspect(column: Column, label: Label | None) -> bool:
    loose = not LOOSE_WORDS.isdisjoint(name_words(column.name)) and not _other_words(column.name, label)
    return column.kind != "date" and (loose or sounds_like_output(column.name))


def _holds_chances(column: Column) -> bool:
    if column.missing == len(column.values) or not holds_numbers(column):
        return False
    numbers = as_numbers(column)
    named = not PROBABILITY_WORDS.isdisjoint(name_words(column.name))
    certainty = _certainty([numbers]) if named or numbers.unit == "%" else 1
    within = not np.any((numbers.values < 0) | (numbers.values > certainty))
    return within and (named or certainty > 1 or not numbers.is_whole)


def _certainty(columns: Sequence[Column]) -> float:
    return 100.0 if any(c.unit == "%" or np.any(c.values > HIGHEST_LOGIT) for c in columns) else 1.0


def _follows(column: Column, label: Label) -> bool:
    """Whether chances go with the label: with the class in their name, or with one of two."""
    named = _named_class(column.name, label)
    if named is None and len(label.classes) != 2:
        return False
    return abs(_rises_with(as_numbers(column), label.column, named or 0)) > TELLING


def _rises_with(chances: Column, coded: Column, class_id: int) -> float:
    return correlation(chances.values, np.where(coded.absent, np.nan, coded.values == class_id))


def _named_class(name: str, label: Label) -> int | None:
    """The class that a name such as `prob_bad` ends in, or else holds. The longest such class wins."""
    words = [spelling_key(word) for word in name_words(name)]
    fits = []
    for class_id, each in enumerate(label.classes):
        own = [spelling_key(word) for word in name_words(each)]
        if own and any(words[start : start + len(own)] == own for start in range(len(words))):
            fits.append((words[-len(own) :] == own, len(own), class_id))
    return max(fits)[2] if fits else None


def _guessed_probability(table: Table, columns: list[Column], label: Label) -> Sequence[str]:
    numbers = [as_numbers(column) for column in columns]
    by_class = {_named_class(column.name, label): column for column in reversed(numbers)}
    by_class.pop(None, None)
    for group in (list(by_class.values()), numbers):
        if len(group) == len(label.classes) > 1 and not probability_fault(
            group, _certainty(group), table.row_numbers
        ):
            return [column.name for column in group]
    surest = sorted(columns, key=lambda column: not _is_plainly_output(column.name, label))
    return [column.name for column in surest[:1]] if len(label.classes) == 2 else []


def _with_probability(
    model: ModelColumns, table: Table, label: Label, names: Sequence[str]
) -> tuple[ModelColumns, list[str]]:
    classes, owner = label.classes, quoted(label.column.name)
    if label.ranges:
        raise InputError(
            f"{owner} is a quantity, which has no probabilities. Give a prediction of it instead."
        )
    if len(names) != len(classes) and (len(names), len(classes)) != (1, 2):
        raise InputError(
            f"{owner} has {count(len(classes), 'class', 'classes')} ({excerpts(classes)}), but the "
            f"probability is in {count(len(names), 'column')}. Give one column for each class."
        )
    columns = [as_numbers(table.column(name)) for name in names]
    certainty = _certainty(columns)
    if fault := probability_fault(columns, certainty, table.row_numbers):
        raise InputError(f"These are not probabilities: {fault}. Choose other columns, or none.")
    model, named = replace(model, certainty=certainty), [_named_class(name, label) for name in names]
    if len(names) == len(classes):
        if set(named) == set(range(len(classes))):
            return replace(model, probability=tuple(names[named.index(i)] for i in range(len(names)))), []
        notice = f"{excerpts(names)} are read as the chances of {excerpts(classes)}, in that order."
        return replace(model, probability=tuple(names)), [notice]
    predicted = label.alike(table.column(model.prediction)) if model.prediction else None
    meant = _lone_class(columns[0], predicted, named[0], certainty)
    what = "the predicted class" if meant is None else quoted(classes[meant])
    notice = f"{quoted(names[0])} is read as the chance of {what}."
    if meant is not None and not predicted and _rises_with(columns[0], label.column, meant) < 0:
        notice += (
            " It is lower in those rows: if it is the other class's, end the column's name with that class."
        )
    return replace(model, probability=tuple(names), lone_class=meant), [notice]


def _lone_class(chances: Column, predicted: Column | None, named: int | None, certainty: float) -> int | None:
    """The class that the predictions show, or else the one in the name, or else the one that sorts last."""
    if predicted:
        sides = [chances.values[(predicted.values == side) & ~chances.absent] for side in (0, 1)]
        if all(map(len, sides)):
            # A chance of one class parts the predictions at some threshold. A confidence does not.
            parted = sides[0].max() <= sides[1].min() or sides[1].max() <= sides[0].min()
            if not parted and np.nanmin(chances.values) >= certainty / 2:
                return None
            return int(sides[1].mean() >= sides[0].mean())
    return 1 if named is None else named
