"""Whether held-out errors gather in the small partitions: the mark of small disjuncts."""

from dataclasses import dataclass

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Floats, Ints

_SIZE_STEP = 3
_MARKED = 0.2
_SMALL_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Concentration:
    errors: Floats
    correct: Floats
    """The running shares of wrong and of right predictions, from the smallest partitions to the largest."""
    value: float
    """Twice the area under `errors` against `correct`, less one: 0 if size does not matter, up to 1."""
    by_size: list[tuple[str, int, float]]
    """A range of partition sizes, the held-out rows that it decides in a repeat, and their error rate."""
    sentence: str


def error_concentration(sizes: Ints, wrong: Bools, repeats: int = 1) -> Concentration:
    """From the size (n,) of the partition that decided each held-out prediction, and whether it erred."""
    by_size = _by_size(sizes, wrong, repeats)
    if wrong.all() or not wrong.any():
        diagonal = np.array([0.0, 1.0])
        sentence = (
            f"SEP-C got {'every' if wrong.all() else 'no'} held-out row wrong, whatever its partition's size."
        )
        return Concentration(diagonal, diagonal, 0.0, by_size, sentence)
    _, rank = np.unique(sizes, return_inverse=True)
    errors, correct = (
        np.append(0, np.bincount(rank, mask).cumsum() / mask.sum()) for mask in (wrong, ~wrong)
    )
    value = 2 * float(np.trapezoid(errors, correct)) - 1
    return Concentration(errors, correct, value, by_size, _sentence(sizes, wrong, value))


def _by_size(sizes: Ints, wrong: Bools, repeats: int) -> list[tuple[str, int, float]]:
    bands = np.log(sizes) // np.log(_SIZE_STEP)
    return [
        (_range(sizes[own]), -(-int(own.sum()) // repeats), float(wrong[own].mean()))
        for own in (bands == band for band in np.unique(bands))
    ]


def _range(sizes: Ints) -> str:
    return "\N{EN DASH}".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()}))


def _sentence(sizes: Ints, wrong: Bools, value: float) -> str:
    figure = f"(error concentration {round(value, 2) + 0.0:.2f}, where 0 is none and 1 is total)"
    if value <= -_MARKED:
        return f"SEP-C's errors gather in its large partitions, not its small ones {figure}."
    if value < _MARKED:
        return f"SEP-C's errors depend little on the size of the partition {figure}."
    limit = min(int(np.quantile(sizes, _SMALL_SHARE)), int(sizes[sizes < sizes.max()].max()))
    small = sizes <= limit
    return (
        f"SEP-C's errors gather in its small partitions: those of up to {wording.count(limit, 'row')} "
        f"decide {wording.percent(small.mean())} of the held-out rows and make "
        f"{wording.percent(small[wrong].mean())} of the errors {figure}."
    )
