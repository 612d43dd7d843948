"""The methods' scores on the same folds, and whether they differ."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.common.threads import in_parallel
from ellipsa.algorithms.occluste import model as occluste
from ellipsa.algorithms.occluste.sampling import class_rows
from ellipsa.algorithms.occluste.sweep import sweep_classes
from ellipsa.algorithms.sepc import model as sepc
from ellipsa.algorithms.sepc.partitioning import partition_rows
from ellipsa.algorithms.validation.boosting import USUAL_ROUNDS, fit_booster
from ellipsa.algorithms.validation.five_by_two import REPEATS, combined_f_test, five_by_two
from ellipsa.analysis.cards import Block, Grid, Illustration, Verdict
from ellipsa.analysis.contract import Findings
from ellipsa.analysis.findings.model.built_in import categorical, tree_matrix
from ellipsa.data.dataset import Dataset
from ellipsa.data.encoding.encoder import fit_encoder
from ellipsa.data.errors import InputError
from ellipsa.project.settings import WORKERS, Settings

from .concentration import Concentration, error_concentration

METHOD_NAMES = ("SEP-C", "OCClustE", "Gradient boosting")
MAX_ROWS = 4_000
_FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class MethodResult:
    name: str
    fold_accuracies: Floats
    """(10,)"""
    balanced_accuracy: float
    """The mean over the classes of the share of their rows that is predicted right."""
    confusion: Ints
    """(k, k), true class by predicted class, in the first repeat, so that it counts each row once."""
    rows: Ints
    true: Ints
    predicted: Ints
    """For each of the table's `rows`, in the first repeat."""

    @property
    def accuracy(self) -> float:
        return float(self.fold_accuracies.mean())

    def cell_rows(self, true: int, predicted: int) -> Ints:
        """The table rows that one cell of `confusion` counts."""
        return self.rows[(self.true == true) & (self.predicted == predicted)]


@dataclass(frozen=True, eq=False)
class Evaluation(Findings):
    methods: tuple[MethodResult, ...]
    comparisons: tuple[str, ...]
    concentration: Concentration
    caveats: tuple[str, ...]

    def verdicts(self) -> list[Verdict]:
        scores = ", ".join(f"{method.name} {method.accuracy:.1%}" for method in self.methods)
        return [Verdict("Cross-validated accuracy", " ".join([f"{scores}.", *self.comparisons]))]

    def blocks(self) -> list[Block]:
        rows = [(m.name, f"{m.accuracy:.1%}", f"{m.balanced_accuracy:.1%}") for m in self.methods]
        return [
            Grid(("Method, cross-validated", "Accuracy", "Balanced accuracy"), rows, (1, 2)),
            self.concentration.sentence,
            Illustration(self.concentration, "Held-out error against partition size"),
        ]

    def notices(self) -> tuple[str, ...]:
        return self.caveats

    def to_json(self) -> dict[str, Any]:
        fields = ("name", "accuracy", "balanced_accuracy", "confusion")
        evaluation = {
            "methods": [{name: getattr(method, name) for name in fields} for method in self.methods],
            "verdicts": self.comparisons,
            "error_concentration": self.concentration.value,
        }
        return {"evaluation": evaluation}


def evaluate(dataset: Dataset, settings: Settings, progress: Progress = silent) -> Evaluation:
    """Cross-validate on the same ten folds. Raises `InputError` if there is nothing to predict."""
    if len(dataset.classes) < 2:
        raise InputError("There is only one class. Choose a label with two or more classes to evaluate.")
    if len(dataset.labelled) < _FEWEST_ROWS:
        raise InputError(
            f"Cross-validation needs at least {_FEWEST_ROWS} labelled rows. Open a larger table."
        )
    rows = _evaluated_rows(dataset, settings.seed)
    y = dataset.y[rows]
    folds = five_by_two(y, settings.seed)
    by_fold = in_parallel(
        lambda held, step: _predict_fold(dataset, rows, held, settings, step), folds, progress, WORKERS
    )
    predictions, sizes = zip(*by_fold, strict=True)
    methods = tuple(
        _result(name, rows, y, folds, [fold[method] for fold in predictions])
        for method, name in enumerate(METHOD_NAMES)
    )
    wrong = np.concatenate([fold[0] != y[held] for fold, held in zip(predictions, folds, strict=True)])
    return Evaluation(
        methods,
        tuple(_verdict(one, other, settings.alpha) for one, other in combinations(methods, 2)),
        error_concentration(np.concatenate(sizes), wrong, REPEATS),
        _notices(dataset, rows),
    )


def encode_fold(dataset: Dataset, train: Ints, test: Ints) -> tuple[Floats, Floats]:
    """Both sets of table rows, in an encoding fitted on the `train` rows alone."""
    training = [column.take(train) for column in dataset.features]
    encoder = fit_encoder(training, dataset.y[train])
    return encoder.encode_training(training), encoder.encode(
        [column.take(test) for column in dataset.features]
    )


def _evaluated_rows(dataset: Dataset, seed: int) -> Ints:
    """All labelled rows, or a sample in the classes' proportions that leaves out no class."""
    share = MAX_ROWS / len(dataset.labelled)
    samples = (
        rows[sample_rows(len(rows), max(_FEWEST_ROWS, round(share * len(rows))), seed)]
        for rows in class_rows(dataset.y)
    )
    return np.sort(np.concatenate(list(samples)))


def _predict_fold(
    dataset: Dataset, rows: Ints, held: Bools, settings: Settings, progress: Progress
) -> tuple[Ints, Ints]:
    """Each method's held-out predictions (3, held), and the sizes of SEP-C's deciding partitions."""
    progress(0)
    X, new = encode_fold(dataset, rows[~held], rows[held])
    present, y = np.unique(dataset.y[rows[~held]], return_inverse=True)
    if len(present) == 1:
        return np.full((len(METHOD_NAMES), len(new)), present[0]), np.full(len(new), len(X))
    # A fold has fewer rows than the table that the user's limit was set for.
    impurities = settings.max_impurities and math.ceil(
        settings.max_impurities * len(X) / len(dataset.labelled)
    )
    partitioning = partition_rows(X, y, impurities, progress=part(progress, 0, 0.2))
    by_sepc = sepc.fit_model(X, y, partitioning, settings.seed, part(progress, 0.2, 0.4)).predict(new)
    by_occluste = _predict_occluste(X, y, new, settings, part(progress, 0.4, 0.9))
    by_standard = _predict_boosting(dataset, rows[~held], y, rows[held], part(progress, 0.9, 1))
    sizes = np.array([len(partition.rows) for partition in partitioning.partitions])
    return present[np.array([by_sepc.label, by_occluste, by_standard])], sizes[by_sepc.partition]


def _predict_boosting(dataset: Dataset, train: Ints, y: Ints, test: Ints, progress: Progress) -> Ints:
    features = dataset.features
    X, new = (tree_matrix(features, [column.take(rows) for column in features]) for rows in (train, test))
    booster = fit_booster(X, categorical(features), y, int(y.max()) + 1, USUAL_ROUNDS, progress=progress)
    return booster.margins(new).argmax(axis=1)


def _predict_occluste(X: Floats, y: Ints, new: Floats, settings: Settings, progress: Progress) -> Ints:
    sweeps = sweep_classes(X, y, settings.max_clusters, settings.seed, part(progress, 0, 0.2))
    clusterings = [sweep.clustering(settings.n_clusters, settings.index) for sweep in sweeps]
    model = occluste.fit_model(X, y, clusterings, settings.seed, part(progress, 0.2, 0.9))
    return model.predict_proba(new, part(progress, 0.9, 1)).argmax(axis=1)


def _result(name: str, rows: Ints, y: Ints, folds: list[Bools], predictions: list[Ints]) -> MethodResult:
    by_repeat = np.empty((REPEATS, len(y)), dtype=int)
    for fold, (held, predicted) in enumerate(zip(folds, predictions, strict=True)):
        by_repeat[fold // 2, held] = predicted
    right = by_repeat == y
    accuracies = np.array([right[fold // 2, held].mean() for fold, held in enumerate(folds)])
    recalls = np.bincount(y, right.mean(axis=0)) / np.bincount(y)
    confusion = np.zeros((len(recalls), len(recalls)), dtype=int)
    np.add.at(confusion, (y, by_repeat[0]), 1)
    return MethodResult(name, accuracies, float(recalls.mean()), confusion, rows, y, by_repeat[0])


def _verdict(one: MethodResult, other: MethodResult, alpha: float) -> str:
    better, worse = sorted((one, other), key=lambda method: -method.accuracy)
    p_value = combined_f_test(better.fold_accuracies, worse.fold_accuracies, len(better.rows))
    figures = f"{better.accuracy:.1%} against {worse.accuracy:.1%}"
    if better.accuracy == worse.accuracy:
        return f"{better.name} and {worse.name} are equally accurate here: {better.accuracy:.1%}."
    if p_value < alpha:
        return (
            f"{better.name} is more accurate than {worse.name}: {figures}, "
            f"more than chance would explain ({wording.p_value(p_value)})."
        )
    return (
        f"{better.name} and {worse.name} cannot be told apart: {figures} "
        f"could be chance ({wording.p_value(p_value)})."
    )


def _notices(dataset: Dataset, rows: Ints) -> tuple[str, ...]:
    notices = []
    if len(rows) < len(dataset.labelled):
        notices.append(
            f"The evaluation uses a random sample of {len(rows):,} of the {len(dataset.labelled):,} labelled "
            "rows. Methods trained on all of them may do better."
        )
    if lone := [
        wording.quoted(dataset.classes[i]) for i in np.flatnonzero(np.bincount(dataset.y[rows]) == 1)
    ]:
        notices.append(
            f"A class of one row cannot be learnt and tested at once, and counts as an error: "
            f"{wording.listing(lone)}."
        )
    return tuple(notices)
