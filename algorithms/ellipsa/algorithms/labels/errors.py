"""Which labels are probably wrong, as against merely hard to predict.

Rows are ranked by the held-out chance of their own label. How far down to go is judged against decoys, as
false discovery rates are in proteomics: the chances of the labels that the rows do not have show how wrong
labels would be spread over the ranking. Wrong labels fall as often where the model is sure as anywhere,
while the errors of overlapping classes die away there.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.progress import Progress, part, runs, silent
from ellipsa.algorithms.validation.calibration import Calibration, calibrate

from .ridge import fit_ridges

_FITTED_ROWS = 10_000
_ROWS_AT_ONCE = 5_000
_DEVIATIONS = 2.0
_LEAST_PRECISION = 0.6
_MOST_NOISE = 0.6
_SIGNIFICANT = 5.4
"""The likelihood ratio statistic at 1%, for one parameter on the edge of its range."""
_LEAST_F1 = 0.4
_LEAST_F1_BY_SHARE = ((0.05, 0.2, 0.35), (0.6, 0.9, 1.05))
_LEAST_F1_OF_MIX_UP, _FEWEST_MIXED_UP = 0.7, 8
_LEAST_RECALL, _LEAST_RECALL_IN_NOISE = 0.55, 0.1
_NEIGHBOURS = 3
_COMPARED_PAIRS = 100_000_000


@dataclass(frozen=True, eq=False)
class Suspects:
    rows: Ints
    """The most suspect first."""
    suggested: Ints
    unchecked: Ints
    """The classes that lie so much among others that a wrong label cannot be told from a right one."""


@dataclass(frozen=True)
class _Cut:
    length: int
    f1: float
    share: float
    """Of the rows, whose labels are estimated to be wrong."""

    @property
    def is_clean(self) -> bool:
        """Where classes overlap everywhere the share is inflated, so a larger one needs a cleaner cut."""
        return bool(self.f1 >= np.interp(self.share, *_LEAST_F1_BY_SHARE))


def find_label_errors(
    X: Floats, y: Ints, held_out: Floats, folds: Ints, progress: Progress = silent
) -> Suspects:
    """From scaled rows X (n, d), classes y (n,), and a model's chances (n, k) cross-validated in `folds`."""
    n, k = held_out.shape
    fitted = sample_rows(n, _FITTED_ROWS)
    ridges = fit_ridges(X[fitted], y[fitted], k, folds[fitted], int(folds.max()) + 1)
    progress(0.2)

    def opinions(rows: Ints | slice) -> tuple[Floats, ...]:
        return np.log(np.maximum(held_out[rows], 1e-6)), *ridges.margins(X[rows], folds[rows])

    sampled = opinions(fitted)
    stack = calibrate(y[fitted], *sampled, most_noise=_MOST_NOISE)
    without_noise = calibrate(y[fitted], *sampled)
    gain = _log_likelihood(stack, y[fitted], sampled) - _log_likelihood(without_noise, y[fitted], sampled)
    noise_is_shown = 2 * gain > _SIGNIFICANT
    decoys = stack.chances(*sampled)
    own, likeliest = np.empty(n), np.empty(n, np.int64)
    for some, step in runs(n, part(progress, 0.3, 0.8), _ROWS_AT_ONCE):
        step(0)
        chances = stack.chances(*opinions(some))
        own[some] = chances[np.arange(len(chances)), y[some]]
        likeliest[some] = chances.argmax(axis=1)
    ranked = np.argsort(own, kind="stable")
    disputed = likeliest != y
    cut = _best_cut(own[ranked], disputed[ranked], decoys[y[fitted, None] != np.arange(k)], n)
    listed = np.zeros(n, bool)
    listed[ranked[: cut.length]] = cut.f1 >= _LEAST_F1 if noise_is_shown else cut.is_clean
    for mixed_up in _mix_ups(ranked[disputed[ranked]], y, likeliest, own, decoys):
        listed[mixed_up] = True
    rows = ranked[(listed & disputed)[ranked]]
    recognised = _recognised(y, k, disputed, rows, noise_is_shown)
    rows = rows[recognised[y[rows]]]
    rows = rows[~_in_company(X, y, rows, part(progress, 0.8, 1))]
    return Suspects(rows, likeliest[rows], np.flatnonzero(~recognised))


def _log_likelihood(calibration: Calibration, y: Ints, margins: tuple[Floats, ...]) -> float:
    return float(np.log(calibration.with_noise(calibration.chances(*margins))[np.arange(len(y)), y]).sum())


def _best_cut(own: Floats, disputed: Bools, decoys: Floats, n_rows: int) -> _Cut:
    """The list of the highest estimated F1, given the chances of the rows' labels in ascending order."""
    lengths = np.arange(len(own) + 1)
    # A list's threshold may lie anywhere short of the next row, so it is credited with the decoys up to that.
    recall = np.maximum(np.append(np.searchsorted(np.sort(decoys), own) / len(decoys), 1), 1e-9)
    # Each list bounds the number of wrong labels by length / recall, and the tightest bound is the
    # estimate: Garg and others' best bin estimation.
    tightest = np.argmin((lengths + 1 + _DEVIATIONS * np.sqrt(lengths + 1) + _DEVIATIONS**2) / recall)
    n_wrong = tightest / recall[tightest]
    found = np.minimum(n_wrong * recall, lengths)
    allowed = np.append(False, disputed) & (found >= _LEAST_PRECISION * lengths)
    f1 = np.where(allowed, 2 * found / np.maximum(lengths + n_wrong, 1), 0)
    return _Cut(int(f1.argmax()), float(f1.max()), n_wrong / n_rows)


def _mix_ups(disputed: Ints, y: Ints, likeliest: Ints, own: Floats, decoys: Floats) -> Iterator[Ints]:
    """Errors that run one way, from one class to another, which the cut over all classes would miss."""
    k = decoys.shape[1]
    pairs, sizes, decoy_classes = (
        likeliest[disputed] * k + y[disputed],
        np.bincount(likeliest),
        decoys.argmax(axis=1),
    )
    for pair in np.flatnonzero(np.bincount(pairs) >= _FEWEST_MIXED_UP):
        true, given = divmod(pair, k)
        rows, alike = disputed[pairs == pair], decoys[decoy_classes == true, given]
        if len(alike):
            cut = _best_cut(own[rows], np.ones(len(rows), bool), alike, sizes[true])
            if cut.is_clean and cut.f1 >= _LEAST_F1_OF_MIX_UP and cut.length >= _FEWEST_MIXED_UP:
                yield rows[: cut.length]


def _recognised(y: Ints, n_classes: int, disputed: Bools, listed: Ints, noise_is_shown: bool) -> Bools:
    """(k,) which classes have ground of their own to stray from.

    A class that lies mostly among others has rows everywhere. These are taken for errors only if the
    well-recognised classes have errors too.
    """
    sizes, suspects, agreed = (np.bincount(own, minlength=n_classes) for own in (y, y[listed], y[~disputed]))
    recall = agreed / np.maximum(sizes - suspects, 1)
    corroborated = noise_is_shown and suspects[recall > _LEAST_RECALL].sum() > 1
    return recall > (_LEAST_RECALL_IN_NOISE if corroborated else _LEAST_RECALL)


def _in_company(X: Floats, y: Ints, rows: Ints, progress: Progress) -> Bools:
    """Whether most of a row's nearest neighbours share its label, as in a small disjunct.

    Of a long list only the start is checked, since a few such rows matter little in it.
    """
    checked = rows[: _COMPARED_PAIRS // len(X)]
    in_company = np.zeros(len(rows), bool)
    if len(checked):
        neighbours, _ = nearest(X[checked], X, _NEIGHBOURS + 1, progress)
        alike = (y[neighbours] == y[checked, None]) & (neighbours != checked[:, None])
        in_company[: len(checked)] = alike.sum(axis=1) > _NEIGHBOURS / 2
    return in_company
