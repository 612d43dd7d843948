"""One column's distribution in a batch, beside the reference's."""

from dataclasses import dataclass

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats, sample_rows
from ellipsa.analysis.describing.comparison import compare_column
from ellipsa.data.table import Column

_MOST_ROWS = 20_000
_BINS = (8, 30)
_TAIL = 0.01
_MOST_LEVELS = 6


@dataclass(frozen=True, eq=False)
class Distributions:
    shares: Floats
    """(2, bins or levels) of the batch's rows, and of the reference's."""
    levels: tuple[str, ...] = ()
    """Empty for a histogram."""
    span: tuple[float, float] = (0.0, 1.0)
    """The histogram's ends. Its outer bins also hold all beyond them."""
    notes: tuple[str, str] = ("", "")


def distributions(batch: Column, reference: Column) -> Distributions:
    pair = [column.take(sample_rows(len(column.values), _MOST_ROWS)) for column in (batch, reference)]
    if batch.kind == reference.kind == "number":
        numbers = [column.values[~column.absent] for column in pair]
        if len(np.unique(np.concatenate(numbers))) > _MOST_LEVELS:
            return _histograms(pair, numbers)
    groups = {str(place): (column.as_text(), None) for place, column in enumerate(pair)}
    compared = compare_column(groups, _MOST_LEVELS)
    return Distributions(compared.values, compared.levels)


def _histograms(pair: list[Column], numbers: list[Floats]) -> Distributions:
    filled = [values for values in numbers if len(values)]
    ends = np.concatenate([np.quantile(values, (_TAIL, 1 - _TAIL), method="nearest") for values in filled])
    ends = ends if np.ptp(ends / 2) else np.concatenate(filled)
    low, high = float(ends.min()), float(ends.max())
    n_bins = int(np.clip(np.sqrt(2 * min(map(len, filled))), *_BINS))
    if high - low < 5 * n_bins and all(np.array_equal(values, values.round()) for values in filled):
        # Bins that hold unequal counts of whole numbers would draw a comb.
        width = np.ceil((high - low + 1) / n_bins)
        n_bins = int(np.ceil((high - low + 1) / width))
        high = max(high, low + n_bins * width - 1)
    shares = []
    for column, values in zip(pair, numbers, strict=True):
        places = (values.clip(low, high) / 2 - low / 2) / (high / 2 - low / 2)  # Halves cannot overflow.
        shares.append(np.histogram(places, n_bins, (0, 1))[0] / len(column.values))
    return Distributions(np.array(shares), span=(low, high), notes=(_note(pair[0]), _note(pair[1])))


def _note(column: Column) -> str:
    values = column.values[~column.absent]
    median = [f"median {wording.number(float(np.median(values)))}"] if len(values) else []
    blank = [f"{wording.percent(column.missing / len(column.values))} blank"] if column.missing else []
    return ", ".join(median + blank)
