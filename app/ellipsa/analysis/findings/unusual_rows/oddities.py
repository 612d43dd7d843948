"""The cells that make a row unusual."""

from collections.abc import Iterator, Sequence

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints, sample_rows
from ellipsa.data.table import Column

_SAMPLED_ROWS = 20_000
_RARE = 0.02
"""A value is odd if at most this share of rows have it, or lie as far out."""
_USUAL = (0.05, 0.95)
_NAMED = 2


def oddities(features: Sequence[Column], rows: Ints) -> list[str]:
    """For each row its oddest cells, such as 'fare 150 (most have 5 to 30)'. Empty where none is odd."""
    found: list[list[tuple[float, str]]] = [[] for _ in rows]
    for column in features:
        for place, rarity, text in (_odd_numbers if column.kind == "number" else _odd_levels)(column, rows):
            found[place].append((rarity, text))
    return [" and ".join(text for _, text in sorted(cells)[:_NAMED]) for cells in found]


def _odd_numbers(column: Column, rows: Ints) -> Iterator[tuple[int, float, str]]:
    sample = column.values[sample_rows(len(column.values), _SAMPLED_ROWS)]
    if not len(sample := np.sort(sample[~np.isnan(sample)])):
        return
    low, high = (float(bound) for bound in np.quantile(sample, _USUAL, method="nearest"))
    usual = column.spelt(low, 3) + f" to {column.spelt(high, 3)}" * (high > low)
    for place, value in enumerate(column.values[rows].tolist()):
        as_far = min(sample.searchsorted(value, "right"), len(sample) - sample.searchsorted(value))
        excess = max(low - value, value - high)
        if excess > 0 and as_far <= max(1, _RARE * len(sample)):
            rarity = (as_far + 1) / len(sample) / (1 + excess / (high - low or excess))
            yield place, rarity, f"{column.name} {column.spelt(value, 6)} (most have {usual})"


def _odd_levels(column: Column, rows: Ints) -> Iterator[tuple[int, float, str]]:
    # Where many categories are rare, having one of them is not.
    counts, n_rows = column.counts, len(column.values)
    for place, code in enumerate(column.values[rows].tolist()):
        if code >= 0 and (rarity := counts[counts <= counts[code]].sum() / n_rows) <= _RARE:
            level, count = wording.excerpt(column.levels[code]), wording.count(int(counts[code]), "row")
            yield place, rarity, f"{column.name} = {level} (only {count})"
