"""What gives each row its colour."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress
from ellipsa.analysis.contract import Findings
from ellipsa.analysis.findings import FINDINGS
from ellipsa.analysis.findings.model import MODEL
from ellipsa.analysis.result import Analysis
from ellipsa.analysis.steps import Step
from ellipsa.data.table import Column
from ellipsa.project.view import ColourBy

MOST_CATEGORIES = 10
_RANGES = 5
_SAMPLED_ROWS = 20_000
_RARE = 0.25
"""A colour with less than this share of the commonest one's rows is drawn on top."""
_BOUNDS = {"trust": (0.6, 0.8, 0.9, 0.99), "unusualness": (0.5, 0.9, 0.95, 0.99)}

type Palette = Literal["distinct", "rising", "falling", "errors"]


@dataclass(frozen=True, eq=False)
class Colouring:
    codes: Ints
    """(n,) positions in `names`, or -1 for a row that has none."""
    names: tuple[str, ...]
    palette: Palette = "distinct"
    title: str = ""
    blank: str = "blank"
    of: Literal["classes", "regions", "other"] = "other"

    @cached_property
    def counts(self) -> Ints:
        """For each name, and last for the rows that have none."""
        return np.roll(np.bincount(self.codes + 1, minlength=len(self.names) + 1), -1)

    @cached_property
    def on_top(self) -> Bools:
        """In the order of `counts`."""
        if self.palette == "errors":
            return np.array([False, True, False])
        return np.append(self.counts[:-1] < _RARE * self.counts.max(), False)


def colour_kind(colour: ColourBy) -> Step[Any] | None:
    """The finding that these colours come from. For a row column it is the one that the Rows tab shows."""
    if colour.kind == "errors":
        return MODEL
    giving = [kind for kind in FINDINGS for c in kind.columns if c.name == colour.kind and c.of != "batch"]
    return giving[-1] if giving and colour.kind in _BOUNDS else None


def colourable(analysis: Analysis, colour: ColourBy) -> bool:
    if colour.kind == "column":
        return colour.column in analysis.dataset.table.by_name
    model = analysis.get(MODEL)
    if colour.kind == "trust" and (analysis.dataset.ranges or (model and model.scores.probabilities is None)):
        return False
    kind = colour_kind(colour)
    return kind is None or kind.applies(analysis.project, analysis.dataset)


def colour_source(analysis: Analysis, colour: ColourBy) -> object:
    """While this stays the same object, so do the colours."""
    if (kind := colour_kind(colour)) and kind in analysis.results:
        return analysis[kind]
    return analysis.regions if len(analysis.dataset.classes) == 1 else None


def colouring(analysis: Analysis, colour: ColourBy, progress: Progress) -> Colouring:
    """By class while the finding that was asked for has no result."""
    dataset, kind = analysis.dataset, colour_kind(colour)
    if colour.kind == "column" and (colour.column != dataset.label or dataset.ranges):
        return _by_column(dataset.table.column(colour.column))
    if colour.kind == "errors" and MODEL in analysis.results:
        return _by_errors(analysis)
    if kind and (found := analysis.get(kind)) and (column := _row_column(found, colour.kind, progress)):
        palette: Palette = "falling" if colour.kind == "trust" else "rising"
        return _by_ranges(column.values, column.name, np.array(_BOUNDS[colour.kind]), palette)
    if len(dataset.classes) == 1 and len(analysis.regions) > 1:
        codes = np.full(len(dataset.y), -1)
        for index, region in enumerate(analysis.regions):
            codes[region.rows] = index
        names = tuple(f"{analysis.region_noun} {n + 1}" for n in range(len(analysis.regions)))
        return Colouring(codes, names, blank="no label", of="regions")
    if dataset.label is None:
        return Colouring(dataset.y, ("rows",), of="regions")
    palette = "rising" if dataset.ranges else "distinct"
    return Colouring(dataset.y, dataset.classes, palette, dataset.label, "no label", "classes")


def _row_column(found: Findings, name: str, progress: Progress) -> Column | None:
    return next((column for column in found.row_columns(None, progress) if column.name == name), None)


def _by_errors(analysis: Analysis) -> Colouring:
    model = analysis[MODEL]
    if model.numeric:
        return _by_ranges(model.loss, f"{model.name} is off by", _round_bounds(model.loss))
    codes = np.where(np.isnan(model.loss), -1, model.wrong)
    return Colouring(codes, ("right", "wrong"), "errors", f"{model.name} is", "not judged")


def _by_column(column: Column) -> Colouring:
    if column.kind == "date":
        return _by_dates(column)
    if column.kind != "number":
        fits = np.count_nonzero(column.counts) <= MOST_CATEGORIES
        common = np.argsort(-column.counts, kind="stable")[: MOST_CATEGORIES - (not fits)]
        common = np.sort(common[column.counts[common] > 0])
        codes = np.full(len(column.levels), len(common))
        codes[common] = np.arange(len(common))
        names = [*(column.levels[code] for code in common), *["(others)"] * (not fits)]
        return Colouring(
            column.recoded(codes, names).values.astype(np.int64), tuple(names), title=column.name
        )
    distinct = np.unique(column.values[~column.absent])
    if len(distinct) > _RANGES + 2:
        return _by_ranges(column.values, column.name, _round_bounds(column.values))
    codes = np.where(column.absent, -1, np.searchsorted(distinct, column.values))
    names = [column.spelt(value) for value in distinct]
    return Colouring(codes, tuple(names), "rising" if len(names) > 2 else "distinct", column.name)


def _by_dates(column: Column) -> Colouring:
    """Equal shares of the rows, each named by its first date."""
    times = column.sort_keys()
    dated = np.flatnonzero(~np.isnan(times))
    ordered = dated[np.argsort(times[dated], kind="stable")]
    firsts = ordered[np.arange(_RANGES) * len(ordered) // _RANGES] if len(ordered) else ordered
    starts, kept = np.unique(times[firsts], return_index=True)
    codes = np.where(np.isnan(times), -1, np.searchsorted(starts, times, side="right") - 1)
    return Colouring(codes, tuple(f"from {column.text(row)}" for row in firsts[kept]), "rising", column.name)


def _round_bounds(values: Floats) -> Floats:
    """Near the quantiles, with as few digits as keep them apart."""
    known = values[~np.isnan(values)]
    known = known[sample_rows(len(known), _SAMPLED_ROWS)]
    if not len(known):
        return np.zeros(1)
    above_least = known[known > known.min()]
    shares = np.arange(1, _RANGES) / _RANGES
    if len(known) * (1 - shares[0]) > len(above_least) > 0:  # Such as the zeros of a sparse column.
        known, shares = above_least, np.arange(_RANGES - 1) / (_RANGES - 1)
    exact = np.unique(np.quantile(known, shares, method="lower"))
    rounded = (np.unique([float(f"{bound:.{digits}g}") for bound in exact]) for digits in range(2, 16))
    return next((bounds for bounds in rounded if len(bounds) == len(exact)), exact)


def _by_ranges(values: Floats, title: str, bounds: Floats, palette: Palette = "rising") -> Colouring:
    texts = wording.numbers(bounds.tolist(), 12)
    names = (f"under {texts[0]}", *(f"{a} to {b}" for a, b in pairwise(texts)), f"{texts[-1]} and over")
    codes = np.where(np.isnan(values), -1, np.searchsorted(bounds, values, side="right"))
    return Colouring(codes, names, palette, title)
