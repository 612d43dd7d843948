"""A model's predictions for the reference, set against the labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset

from .built_in import BuiltInModel
from .scores import Scores


@dataclass(frozen=True, eq=False)
class Model:
    """Arrays of (n,) cover all the table's rows. With a numeric target, the classes are its ranges."""

    dataset: Dataset
    scores: Scores
    built_in: BuiltInModel | None = None
    """None if the scores are the user's."""

    @property
    def yours(self) -> bool:
        return self.built_in is None

    @property
    def name(self) -> str:
        return "your model" if self.yours else "the built-in model"

    @property
    def numeric(self) -> bool:
        return self.dataset.target is not None

    def score(self, batch: Batch, progress: Progress = silent) -> Scores | None:
        """None if the model is the user's and the batch lacks its columns."""
        return self.built_in.score(batch, progress) if self.built_in else given_scores(batch)

    @cached_property
    def judged(self) -> Ints:
        """The rows that have both a label and a prediction."""
        return np.flatnonzero((self.dataset.y >= 0) & (self.scores.predicted != -1))

    @cached_property
    def wrong(self) -> Bools:
        """(n,) False where the row is not judged."""
        wrong = np.zeros(len(self.dataset.y), bool)
        wrong[self.judged] = (self.scores.predicted != self.dataset.y)[self.judged]
        return wrong

    @cached_property
    def loss(self) -> Floats:
        """(n,) 1 for a wrong class and 0 for a right one, or the absolute residual. NaN where not judged."""
        if self.scores.values is not None and self.dataset.target is not None:
            return np.abs(self.scores.values - self.dataset.target)
        loss = np.full(len(self.wrong), np.nan)
        loss[self.judged] = self.wrong[self.judged]
        return loss

    @cached_property
    def mean_loss(self) -> float:
        return float(self.loss[self.judged].mean())

    @cached_property
    def baseline_loss(self) -> float:
        """Of always answering the commonest class, or the median."""
        if self.dataset.target is None:
            return 1 - self.baseline_accuracy
        target = self.dataset.target[self.judged]
        return float(np.abs(target - np.median(target)).mean())

    @cached_property
    def class_sizes(self) -> Ints:
        """(k,) among the judged rows."""
        return np.bincount(self.dataset.y[self.judged], minlength=len(self.dataset.classes))

    @cached_property
    def confusion(self) -> Ints:
        """(k, k), true class by predicted class. A prediction that is no class is in no column."""
        k, rows = len(self.dataset.classes), self.judged[self.scores.predicted[self.judged] >= 0]
        cells = self.dataset.y[rows] * k + self.scores.predicted[rows]
        return np.bincount(cells, minlength=k * k).reshape(k, k)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / len(self.judged))

    @property
    def baseline_accuracy(self) -> float:
        return float(self.class_sizes.max() / len(self.judged))

    @property
    def recall(self) -> Floats:
        """(k,) the share of each class's rows that it gets right. NaN for a class with no judged row."""
        return self.confusion.diagonal() / np.where(self.class_sizes, self.class_sizes, np.nan)

    @property
    def balanced_accuracy(self) -> float:
        return float(np.nanmean(self.recall))


def given_scores(rows: Dataset | Batch) -> Scores | None:
    """What the user's model said, if the file has its columns."""
    if rows.predicted is None:
        return None
    return Scores(rows.predicted, rows.probabilities, rows.predicted_target)
