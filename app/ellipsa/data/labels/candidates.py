"""Ranking the columns that could be the label, by name, place, shape and how well the others predict them.

Each kind of evidence gives points. A telling name outweighs the rest together, and no other kind does.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ellipsa.algorithms.common.arrays import sample_rows
from ellipsa.data.columns.conversion import as_numbers
from ellipsa.data.columns.names import AMOUNT_WORDS, LABEL_NAMES, name_words
from ellipsa.data.columns.roles import FEW_VALUES, Guess
from ellipsa.data.options import ReadOptions
from ellipsa.data.table import Column, Table

from .label import CROWDED, FEW_CLASSES, FEW_REPEATS, as_label, classes_fault, is_quantity
from .model_columns import TELLING, agreement, sounds_like_output
from .predictability import Associations

NAME_POINTS = (
    (5.0, "target label labels groundtruth ytrue"),
    (4.0, "class classes klasse classe clase y outcome diagnosis species survived churn churned fraud spam"),
    (4.0, "attrition exited defaulted fraudulent"),
    (3.0, "response result status default dead died death survival converted conversion cancelled canceled"),
    (
        3.0,
        "approved accepted admitted admit readmitted purchased bought clicked subscribed responded retained",
    ),
    (3.0, "success failure failed passed defect defective fault anomaly disease malignant sentiment verdict"),
    (3.0, "decision actual truth left won"),
    (1.5, "type category grade quality rating variety cultivar risk severity satisfaction treatment"),
)
"""For a whole name. As one word of a longer name they count half."""
TRAIT_WORDS = (
    "sex gender female male race ethnicity age marital education "
    "region country state city county town borough district location"
)
"""What a row is, rather than what became of it."""
CLERICAL_WORDS = (
    "year yr season quarter month week weekday day hour minute date period note notes comment comments "
    "remark remarks description name split fold train holdout batch source version"
)
"""A name that ends in one is never a label's, unless another of its words says so."""
FILLER_WORDS = {"is", "has", "was", "flag", "true", "ground"}
MANY_CLASSES = 30
SHORTLIST = 8
JUDGED_ROWS = 1_500
PREDICTABLE_POINTS = 1.5
MATCHED_POINTS = 2.5

_POINTS = {word: points for points, words in NAME_POINTS for word in words.split()}
_TRAITS, _CLERICAL = set(TRAIT_WORDS.split()), set(CLERICAL_WORDS.split())

type Evidence = tuple[float, str]


@dataclass(frozen=True)
class LabelCandidate:
    column: Column
    score: float
    reason: str
    """Its strongest evidence, completing "because ..."."""
    is_named: bool


def rank_candidates(table: Table, options: ReadOptions, guesses: Mapping[str, Guess]) -> list[LabelCandidate]:
    """The best first. Of columns that say the same, such as `survived` and `alive`, only the best is kept."""
    set_aside = {options.prediction, *(options.probability or ())}
    set_aside |= {*options.marked("prediction"), *options.marked("probability")}
    outputs = [c for c in table.columns if c.name in set_aside or sounds_like_output(c.name)]
    used = [
        column
        for column in table.columns
        if column not in outputs and (guesses[column.name].role != "ignored" or _is_surely_named(column))
    ]
    if len(used) < 2 and not any(map(_is_surely_named, used)):
        return []
    rows = sample_rows(table.n_rows, JUDGED_ROWS)
    predictions = [column.take(rows) for column in outputs[:SHORTLIST]]
    weigher = _Weigher(table, used, guesses)
    candidates = []
    for column in reversed(used):  # Of equals, the later column is the likelier.
        if (
            column.name not in options.roles
            or column.name == options.label
            or options.roles[column.name] == "label"
        ):
            evidence = list(weigher.evidence(column))
            if predictions and _is_predicted(column, column.take(rows), predictions):
                evidence.append((MATCHED_POINTS, "the model's predictions match it"))
            if any(points > 0 for points, _ in evidence):
                score = sum(points for points, _ in evidence)
                candidates.append(
                    LabelCandidate(column, score, max(evidence)[1], _name_points(column.name) >= 4)
                )
    shortlist = sorted(candidates, key=lambda candidate: -candidate.score)[:SHORTLIST]
    return _by_predictability(shortlist, used, table.n_rows) if len(shortlist) > 1 else shortlist


def _by_predictability(
    shortlist: list[LabelCandidate], used: list[Column], n_rows: int
) -> list[LabelCandidate]:
    associations = Associations([c.column for c in shortlist], used, sample_rows(n_rows, JUDGED_ROWS))
    kept: dict[int, LabelCandidate] = {}
    for place, candidate in enumerate(shortlist):
        if not any(associations.are_twins(place, other) for other in kept):
            points = PREDICTABLE_POINTS * associations.predictability(place)
            # Being predictable orders candidates, but a plain measurement is not a label for that alone.
            kept[place] = replace(
                candidate, score=candidate.score + points * min(1, max(0, candidate.score)) ** 2
            )
    return sorted(kept.values(), key=lambda candidate: -candidate.score)


class _Weigher:
    def __init__(self, table: Table, used: Sequence[Column], guesses: Mapping[str, Guess]) -> None:
        self._used, self._guesses = used, guesses
        self._file_words = set(name_words(table.path.name.partition(".")[0]))
        self._has_x = any(column.name.lower() == "x" for column in used)
        self._texts = [column for column in used if guesses[column.name].role == "category"]
        data = [column for column in used if not _is_clerical(column.name)] or used
        self._first, self._last = data[0], data[-1]

    def evidence(self, column: Column) -> Iterator[Evidence]:
        """Nothing for a column that cannot be the label."""
        words, named = name_words(column.name), _name_points(column.name)
        in_file_name = bool(words) and len(column.name) > 3 and self._file_words.issuperset(words)
        at_an_end = column is self._first or column is self._last
        is_number = self._guesses[column.name].role == "number"
        if _is_clerical(column.name) or (column.missing > len(column.values) / 2 and named < 3):
            return
        if not (
            named
            or in_file_name
            or at_an_end
            or not is_number
            or column.n_distinct == 2
            or AMOUNT_WORDS & {*words}
        ):
            return
        fractions = is_number and not as_numbers(column).is_whole
        if (quantity := is_quantity(column, self._used)) or fractions:
            if words == ["y"] and self._has_x:
                return
            named = max(named, 1.5 * bool(AMOUNT_WORDS & {*words}))
            if not (named or in_file_name):
                if column is self._last and quantity and not column.name[-1].isdecimal():
                    yield 0.25, "it is the last column"
                return
            if not (quantity or _is_surely_named(column)) and classes_fault(column):
                return
            yield -1.0, ""
        elif classes_fault(column):
            return
        elif not is_number or column.n_distinct == 2:
            yield _shape_points(column), "it has few values"
            if self._texts == [column]:
                yield 1.0, "it is the only column of categories"
        elif named or in_file_name or (at_an_end and self._looks_coded(column)):
            yield -0.5, ""
        else:
            return
        if named:
            yield named, "its name says so" if named >= 4 else "its name suggests it"
        if in_file_name:
            yield 2.5, "the file is named after it"
        if at_an_end:
            yield (1.5, "it is the last column") if column is self._last else (1.25, "it is the first column")
        if not named and not _TRAITS.isdisjoint(words) and self._texts != [column]:
            yield -1.0, ""

    def _looks_coded(self, column: Column) -> bool:
        """Few whole numbers, or in the last column more that repeat and leave few gaps."""
        values = as_numbers(column).values
        distinct, span = column.n_distinct, np.nanmax(values) - np.nanmin(values)
        numbered = distinct * FEW_REPEATS <= len(column.values) and span * CROWDED < distinct <= MANY_CLASSES
        return bool(distinct <= FEW_CLASSES or (column is self._last and numbered))


def _shape_points(column: Column) -> float:
    if column.n_distinct == 2:
        return 0.5 if column.kind == "number" else 1.0
    return 0.75 if column.n_distinct <= FEW_CLASSES else 0.25 if column.n_distinct <= FEW_VALUES else -0.25


def _name_points(name: str) -> float:
    words = [word for word in name_words(name) if word not in FILLER_WORDS]
    if len(words) == 1:
        return _POINTS.get(words[0], 0.0)
    points = max((_POINTS.get(word, 0.0) for word in words if word not in ("y", "left")), default=0.0)
    return points / 2 if points >= 3 and _TRAITS.isdisjoint(words) else 0.0


def _is_surely_named(column: Column) -> bool:
    return " ".join(name_words(column.name)) in LABEL_NAMES


def _is_clerical(name: str) -> bool:
    return not _CLERICAL.isdisjoint(name_words(name)[-1:]) and not _name_points(name)


def _is_predicted(column: Column, sample: Column, predictions: Sequence[Column]) -> bool:
    """Whether a model's column is named after it, as `churn_probability` is, or agrees with it."""
    words = set(name_words(column.name))
    if words and any(words < set(name_words(prediction.name)) for prediction in predictions):
        return True
    quantity = sample.kind == "number" and sample.n_distinct > FEW_VALUES
    if sample.n_distinct < 2 or (not quantity and classes_fault(sample)):
        return False
    label = as_label(sample, quantity)
    alike = (
        label.alike(p) for p in predictions if (p.n_distinct > FEW_VALUES) == (sample.n_distinct > FEW_VALUES)
    )
    return any(agreement(prediction, label) > TELLING for prediction in alike)
