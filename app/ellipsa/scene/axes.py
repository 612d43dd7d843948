"""What an axis is called."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column

_SAMPLED_ROWS = 3_000
_TRIED_COLUMNS = 60
_NAMED = 3
_NOTABLE = 0.6
"""A column is named if its correlation with the axis is this share of the strongest one's."""
_LONGEST_NAME = 28


@dataclass(frozen=True)
class Axis:
    titles: tuple[str, ...]
    """From the fullest to the shortest, for where there is little room."""
    ticks: tuple[tuple[float, str], ...] = ()
    """The names of a category's positions. Empty for a number."""
    numbered: bool = True
    """Whether its numbers mean anything to a reader."""
    columns: tuple[str, ...] = ()
    """Those that a blend's title names."""
    falling: bool = False
    """Whether what a blend goes with most lies at its low end."""


class _Trait(NamedTuple):
    column: str
    text: str
    correlation: float


def blend_axes(dataset: Dataset, places: Floats, taken: str = "") -> list[Axis]:
    """For each column of `places`, an axis named by what the rows towards its two ends have.

    Correlations name them, not weights: of two like columns one may get a negative weight, though the rows
    at that end are high in both. No trait is named twice, nor the column `taken` if there is another.
    """
    rows = sample_rows(len(places), _SAMPLED_ROWS)
    scaled = _standardised(places[rows])
    features = [column for column in dataset.features if column.name != taken] or dataset.features
    if len(features) > _TRIED_COLUMNS:
        features = _likeliest(dataset, features, dataset.X[rows].T @ scaled)
    each = {column.name: traits for column in features if (traits := _traits(column, rows, scaled))}
    axes: list[Axis] = []
    named: set[str] = set()
    for axis in range(places.shape[1]):
        best = (
            max((_Trait(name, t, r[axis]) for t, r in traits), key=_strength) for name, traits in each.items()
        )
        ranked = sorted((trait for trait in best if trait.text not in named), key=_strength, reverse=True)
        # What goes better with the next axis is left for it.
        later = {t for traits in each.values() for t, r in traits if abs(r[axis]) < np.abs(r[axis:]).max()}
        ranked = ranked[:1] + [trait for trait in ranked[1:] if trait.text not in later]
        ranked = [trait for trait in ranked[:_NAMED] if _strength(trait) >= _NOTABLE * _strength(ranked[0])]
        named |= {trait.text for trait in ranked}
        titles = tuple(_title(ranked[:count]) for count in range(len(ranked), 0, -1))
        columns, falling = tuple(trait.column for trait in ranked), bool(ranked and ranked[0].correlation < 0)
        axes.append(Axis(titles or (f"blend {axis + 1} of the columns",), (), False, columns, falling))
    return axes


def _likeliest(dataset: Dataset, features: Sequence[Column], covariances: Floats) -> list[Column]:
    """Of a wide table's columns, those that may go with an axis, by the encoded covariances (d, m)."""
    kept: set[str] = set()
    for weights in map(dataset.encoder.column_weights, covariances.T):
        kept.update(
            name for _, name in sorted((-abs(w), name) for name, w in weights.items())[: _TRIED_COLUMNS // 2]
        )
    return [column for column in features if column.name in kept]


def _traits(column: Column, rows: Ints, scaled: Floats) -> list[tuple[str, Floats]]:
    """What a row can have in this column, each with its correlations with the axes."""
    name, values = wording.shortened(column.name, _LONGEST_NAME), column.values[rows]
    if column.kind == "number":
        known = ~np.isnan(values)
        distinct, ranks = np.unique(values[known], return_inverse=True)
        if len(distinct) < 2:
            return []
        text = f"{name} = {wording.number(distinct[1])}" if len(distinct) == 2 else f"higher {name}"
        return [(text, _standardised(ranks) @ scaled[known] / len(rows))]
    codes, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(codes) < 2:
        return []
    sums = np.column_stack([np.bincount(levels, along) for along in scaled.T])
    correlations = sums / np.sqrt(counts * (len(rows) - counts))[:, None]
    # Of two levels, the rarer says more.
    chosen = [int(counts.argmin())] if len(codes) == 2 else np.unique(np.abs(correlations).argmax(axis=0))
    return [
        (
            f"{name} = {wording.shortened((*column.levels, '(blank)')[codes[i]], _LONGEST_NAME)}",
            correlations[i],
        )
        for i in chosen
    ]


def _standardised(values: Floats | Ints) -> Floats:
    return (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12)


def _strength(trait: _Trait) -> float:
    return abs(trait.correlation)


def _title(traits: list[_Trait]) -> str:
    """Such as '← higher age  |  contract = monthly, higher fee →'."""
    low, high = (", ".join(text for _, text, r in traits if (r > 0) == end) for end in (False, True))
    return "  |  ".join(filter(None, [low and f"← {low}", high and f"{high} →"]))
