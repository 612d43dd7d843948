"""Where each row lies in the plane of the map, and what the axes mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats, sample_rows
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column, Table
from ellipsa.project.view import Frame

from .axes import Axis, blend_axes

_SAMPLED_ROWS = 20_000
_FEW_VALUES = 12
_OVERLAP = " Overlapping rows may lie apart in others."
_PLAIN_EXPONENTS = range(-30, 31)
"""A column of any other magnitude is drawn in a unit of its own, so that areas in the plane stay finite."""
_FARTHEST = 1e60


@dataclass(frozen=True, eq=False)
class Projection:
    xy: Floats
    """(n, 2), for every row of the table."""
    axes: tuple[Axis, Axis]
    frame: Frame
    """Holds the bulk of the rows."""
    caption: str
    """What this view hides or bends."""
    place: Callable[[Table, Floats], Floats]
    """Puts other rows, given as a table and encoded, in the same plane."""
    basis: Floats | None = None
    """(d, 2): xy = X @ basis + offset, where the plane is linear in the encoded rows."""
    offset: Floats | float = 0.0
    lift: Callable[[Floats], Floats] | None = None
    """From the plane back to encoded rows, when the plane is the whole space."""
    principal: bool = False
    """Whether the rows vary most across, and next up."""
    bent: bool = False
    """Whether only nearness means anything in it."""


def linear_projection(dataset: Dataset, basis: Floats, description: str) -> Projection:
    xy = dataset.X @ basis
    across, up = blend_axes(dataset, xy)
    if up.falling:  # A reader expects more of a thing to be higher up.
        basis, xy = basis * (1, -1), xy * (1, -1)
        across, up = blend_axes(dataset, xy)
    caption = f"{wording.count(len(dataset.features), 'column')} seen in {description}."
    if dataset.X.shape[1] > 2:
        caption += _OVERLAP
    return Projection(xy, (across, up), bulk_frame(xy), caption, lambda _, X: X @ basis, basis)


def blend_and_column(dataset: Dataset, direction: Floats, name: str, description: str) -> Projection:
    """A direction (d,) across, and a number column in its own units up."""
    column = dataset.table.column(name)
    scale = _ColumnScale.of(column, _unit(column), 0, exact=False)

    def place(table: Table, X: Floats) -> Floats:
        return np.column_stack([X @ direction, scale.positions(table.column(name))])

    xy = place(dataset.table, dataset.X)
    axes = blend_axes(dataset, xy[:, :1], taken=name)[0], scale.axis
    lead = f"Across, {description}. Overlapping rows may lie apart in other directions."
    projection = Projection(xy, axes, bulk_frame(xy), " ".join([lead, *scale.notes]), place)
    if (affine := dataset.encoder.affine(name, scale.unit)) is None:
        return projection
    index, offset, step = affine
    basis = np.column_stack([direction, step * (np.arange(len(direction)) == index)])
    return replace(projection, basis=basis, offset=np.array([0, offset]))


def column_projection(dataset: Dataset, names: Sequence[str]) -> Projection:
    """One or two columns in their own units. One column is drawn against the row's place in the file."""
    columns = [dataset.table.column(name) for name in names]
    units = [_unit(column) for column in columns]
    affine = list(filter(None, map(dataset.encoder.affine, names, units, strict=True)))
    linear = len(set(affine)) == 2
    whole = linear and dataset.X.shape[1] == 2
    scales = [_ColumnScale.of(column, units[seed], seed, exact=whole) for seed, column in enumerate(columns)]

    def place(table: Table, _: Floats) -> Floats:
        positions = [scale.positions(table.column(scale.name)) for scale in scales]
        return np.column_stack([*positions, np.linspace(0, 100, table.n_rows)][:2])

    xy = place(dataset.table, dataset.X)
    across, up, *_ = *(scale.axis for scale in scales), Axis(("place in the file (%)",))
    notes = [note for scale in scales for note in scale.notes]
    if hidden := len(dataset.features) - len(set(names)):
        notes.insert(0, f"{wording.count(hidden, 'other column')} not shown.")
    caption = " ".join(dict.fromkeys(notes))
    if not linear:
        return Projection(xy, (across, up), bulk_frame(xy), caption, place)

    index, offset, scale = (np.array(terms) for terms in zip(*affine, strict=True))
    basis = np.zeros((dataset.X.shape[1], 2))
    basis[index, [0, 1]] = scale
    lift = (lambda points: (points - offset) @ np.linalg.inv(basis)) if whole else None
    return Projection(xy, (across, up), bulk_frame(xy), caption, place, basis, offset, lift)


def telling_columns(dataset: Dataset) -> list[str]:
    """The columns, from that whose class means differ most."""
    rows = dataset.labelled[sample_rows(len(dataset.labelled), _SAMPLED_ROWS // 4)]
    X, y = dataset.X[rows], dataset.y[rows]
    centre = X.mean(axis=0)
    shares = dict.fromkeys((column.name for column in dataset.features), 0.0)
    for label in np.unique(y):
        gap = (X[y == label].mean(axis=0) - centre) * np.sqrt(np.mean(y == label))
        for name, weight in dataset.encoder.column_weights(gap).items():
            shares[name] += weight**2
    return sorted(shares, key=lambda name: -shares[name])


def bulk_frame(xy: Floats) -> Frame:
    """The range of the rows, without the few that would squeeze the others into a corner."""
    x0, x1 = _bulk_range(xy[:, 0])
    y0, y1 = _bulk_range(xy[:, 1])
    return x0, x1, y0, y1


def _bulk_range(values: Floats) -> tuple[float, float]:
    ordered = np.sort(values[sample_rows(len(values), _SAMPLED_ROWS)])
    trimmed = -(-len(ordered) // 50) if len(ordered) >= 10 else 0
    low, high = ordered[trimmed], ordered[-1 - trimmed]
    reach = 0.8 * (high - low) or np.inf
    bulk = values[(values >= low - reach) & (values <= high + reach)]
    low, high = float(bulk.min()), float(bulk.max())
    margin = 0.06 * (high - low) or max(abs(high) * 0.05, 0.5)
    return low - margin, high + margin


def _unit(column: Column) -> float:
    if column.kind != "number":
        return 1.0
    room = 16  # For the range and its margins to be finite.
    largest = max(map(abs, _bulk_range(column.values[~column.absent] / room)))
    exponent = int(np.log10(largest) + np.log10(room))
    return 1.0 if exponent in _PLAIN_EXPONENTS else 10.0 ** max(min(exponent, 308), -307)


def _in_unit(values: Floats, unit: float) -> Floats:
    with np.errstate(over="ignore"):
        return np.clip(values / unit, -_FARTHEST, _FARTHEST)


@dataclass(frozen=True)
class _ColumnScale:
    """Turns a column's cells into positions. Tied values are spread out, and blanks get their own lane."""

    name: str
    axis: Axis
    blank: float
    spread: float
    seed: int
    notes: tuple[str, ...]
    unit: float = 1.0

    @staticmethod
    def of(column: Column, unit: float, seed: int, exact: bool) -> _ColumnScale:
        spread_note = "Equal values are spread out a little."
        if column.kind != "number":
            ticks = [(-1.0, "(blank)")] * bool(column.missing)
            ticks += [(float(code), level) for code, level in enumerate(column.levels)]
            return _ColumnScale(
                column.name, Axis((column.name,), tuple(ticks)), -1, 0.3, seed, (spread_note,)
            )

        values = _in_unit(column.values[~column.absent], unit)
        values = values[sample_rows(len(values), _SAMPLED_ROWS)]
        low, high = _bulk_range(values)
        distinct = np.unique(values)
        tied = not exact and 1 < len(distinct) <= min(_FEW_VALUES, len(values) // 4)
        spread = 0.25 * float(np.diff(distinct).min()) if tied else 0.0
        blank = low - 0.05 * (high - low) - 2 * spread
        notes = [spread_note] * tied
        if column.missing and not tied:
            notes.append(f"Rows with no {column.name} are drawn at {wording.number(blank)}.")
        title = column.name if unit == 1 else f"{column.name} (in units of {unit:.0e})"
        # Few values get a tick each, so that no tick falls among the rows that were spread out.
        ticks = [(float(value), wording.number(value, 6)) for value in distinct] if tied else []
        ticks += [(blank, "(blank)")] * bool(tied and column.missing)
        return _ColumnScale(
            column.name, Axis((title,), tuple(ticks)), blank, spread, seed, tuple(notes), unit
        )

    def positions(self, column: Column) -> Floats:
        positions = np.nan_to_num(_in_unit(column.values, self.unit), nan=self.blank, copy=False)
        if self.spread:
            positions += np.random.default_rng(self.seed).uniform(-self.spread, self.spread, len(positions))
        return positions
