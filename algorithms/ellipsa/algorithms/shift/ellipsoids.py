"""The paper's evidence, judged against held-out reference rows: KS along the axes, and expansion."""

from dataclasses import dataclass

import numpy as np
from scipy.special import kolmogi, kolmogorov

from ..arrays import Floats, Ints
from ..geometry.enclosing import enclosing_ellipsoid
from ..sepc.partitioning import Partition
from .reference import Reference

_MOST_EXAMINED = 4
_FEWEST_ROWS = 3
_MOST_ADDED_ROWS = 200
_MOST_KS_ROWS = 2_000
_CLEAN_DRAWS = 5
_LEVEL = 0.05
_TOLERANCE = 0.05


@dataclass(frozen=True)
class Expansion:
    """How an ellipsoid changes when it must also enclose some new rows."""

    center_move: float
    """In standard deviations of the columns."""
    smallest_ratio: float
    """Of the eigenvalues of its defining matrix, after to before. 0.25 is an axis twice as long."""
    largest_ratio: float


@dataclass(frozen=True, eq=False)
class EllipsoidEvidence:
    label: int | None
    """The class's number, if the reference has classes."""
    members: Ints
    """Its rows of the reference."""
    batch_rows: Ints
    """The tested batch rows that belong to it."""
    ks: float
    """The largest two-sample KS distance along its axes, between those and the held-out rows that belong to it."""
    usual_ks: float
    """What 19 clean batches in 20 stay under."""
    ks_p_value: float
    n_added: int
    """How many rows each expansion adds."""
    expansion: Expansion
    usual_expansion: Expansion
    """The median for as many held-out rows."""
    expanded: bool
    """Its batch rows lie clearly farther out than held-out rows, and it grew more than in any clean draw."""


def examine_ellipsoids(
    reference: Reference, coordinates: Floats, partition: Ints, batch_rows: Ints
) -> tuple[EllipsoidEvidence, ...]:
    """Examine the ellipsoids that (d, n) batch rows strain most, given the partition of each."""
    model = reference.model
    held_out = reference.held_out.take(reference.strangers)
    candidates = []
    for number in np.unique(partition):
        here = np.flatnonzero(partition == number)
        clean = held_out.coordinates[:, held_out.partition == number][:, :_MOST_KS_ROWS].T @ model.basis
        if min(len(here), len(clean)) >= _FEWEST_ROWS:
            new = coordinates[:, here[:_MOST_KS_ROWS]].T @ model.basis
            ellipsoid = model.partitioning.partitions[number].ellipsoid
            strain = _farther_out(ellipsoid.distance(clean), ellipsoid.distance(new))
            candidates.append((strain, model.partitioning.partitions[number], clean, new, batch_rows[here]))
    candidates.sort(key=lambda candidate: (candidate[0], -len(candidate[3])))
    return tuple(
        _examine(reference, *rest, strained=strain * len(candidates) <= _LEVEL)
        for strain, *rest in candidates[:_MOST_EXAMINED]
    )


def _examine(
    reference: Reference, partition: Partition, clean: Floats, new: Floats, batch_rows: Ints, strained: bool
) -> EllipsoidEvidence:
    model = reference.model
    points = model.points[partition.rows]
    before = enclosing_ellipsoid(points, tol=_TOLERANCE)
    axes, radii = before.principal_axes()

    def expand(added: Floats) -> Floats:
        outside = added[~before.contains(added)]
        after = enclosing_ellipsoid(np.vstack([points, outside]), tol=_TOLERANCE) if len(outside) else before
        ratios = np.square(radii / after.principal_axes()[1])
        return np.array([np.linalg.norm(after.center - before.center), ratios.min(), ratios.max()])

    rng = np.random.default_rng([reference.seed, 2])
    n_added = min(len(new), len(clean), _MOST_ADDED_ROWS)
    grown = expand(new[:n_added])
    usual = np.array([expand(rng.permutation(clean)[:n_added]) for _ in range(_CLEAN_DRAWS)])
    ks = max(np.abs(_ecdf_gaps(a, b)).max() for a, b in zip((clean @ axes).T, (new @ axes).T, strict=True))
    root_n = np.sqrt(len(clean) * len(new) / (len(clean) + len(new)))
    return EllipsoidEvidence(
        int(model.classes[partition.label]) if len(model.classes) else None,
        np.sort(reference.positions[model.members[partition.rows]]),
        np.sort(batch_rows),
        float(ks),
        min(1.0, float(kolmogi(_LEVEL / len(radii)) / root_n)),
        min(1.0, float(kolmogorov(ks * root_n) * len(radii))),
        n_added,
        Expansion(*grown.tolist()),
        Expansion(*np.median(usual, axis=0).tolist()),
        bool(strained and grown[1] < usual[:, 1].min()),
    )


def _ecdf_gaps(a: Floats, b: Floats) -> Floats:
    """The share of `a` up to each value, less that of `b`. Rounding keeps equal rows equal."""
    a, b = np.sort(a.round(4)), np.sort(b.round(4))
    both = np.concatenate([a, b])
    return np.searchsorted(a, both, "right") / len(a) - np.searchsorted(b, both, "right") / len(b)


def _farther_out(clean: Floats, new: Floats) -> float:
    """Smirnov's one-sided p-value that new rows are more distant than clean ones."""
    gap = _ecdf_gaps(clean, new).max()
    return float(np.exp(-2 * gap**2 * len(clean) * len(new) / (len(clean) + len(new))))
