"""The paper's evidence, judged against held-out reference rows: KS along the axes, and expansion."""

from dataclasses import dataclass

import numpy as np
from scipy.special import kolmogi, kolmogorov

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.geometry.enclosing import enclosing_ellipsoid
from ellipsa.algorithms.sepc.density import PartitionDensity
from ellipsa.algorithms.sepc.partitioning import Partition
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.reference import Reference

_WATCHED_ROWS = 10
_MOST_EXAMINED = 4
_FEWEST_ROWS = 3
_MOST_ADDED_ROWS = 200
_MOST_ROWS = 4_000
_CLEAN_DRAWS = 5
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
    """The largest KS distance along its axes, between those and the held-out rows that belong to it."""
    usual_ks: float
    """What 19 clean batches in 20 stay under."""
    ks_p_value: float
    n_added: int
    """How many rows each expansion adds."""
    expansion: Expansion
    usual_expansion: Expansion
    """The median for as many held-out rows."""
    expanded: bool
    """Its batch rows lie clearly farther out than held-out rows, and it grew more than usual."""


def examine_ellipsoids(
    reference: Reference, coordinates: Floats, batch_rows: Ints
) -> tuple[EllipsoidEvidence, ...]:
    """Examine the ellipsoids that the (d, n) batch rows strain most."""
    model, basis = reference.model.classifier, reference.model.basis
    held_out = reference.held_out.coordinates[:, reference.unseen[:_MOST_ROWS]].T @ basis
    batch = coordinates[:, :_MOST_ROWS].T @ basis
    held_out_owners, owners = _owners(model.density, held_out, batch)
    candidates = []
    for number in np.flatnonzero(np.bincount(owners) >= _FEWEST_ROWS):
        partition, here = model.partitioning.partitions[number], np.flatnonzero(owners == number)
        clean, new = held_out[held_out_owners == number], batch[here]
        if len(clean) >= _FEWEST_ROWS:
            chance = _farther_out(*(np.log1p(partition.ellipsoid.distance(rows)) for rows in (clean, new)))
            candidates.append((chance, partition, clean, new, batch_rows[here]))
    candidates.sort(key=lambda candidate: (candidate[0], -len(candidate[3])))
    return tuple(
        _examine(
            reference,
            partition,
            clean,
            new,
            rows,
            strained=chance * len(candidates) <= CONSTANTS.ellipsoid_alpha,
        )
        for chance, partition, clean, new, rows in candidates[:_MOST_EXAMINED]
    )


def _owners(density: PartitionDensity, held_out: Floats, batch: Floats) -> tuple[Ints, Ints]:
    """Each row's likeliest partition, among those that are large enough to be judged."""
    likelihoods = density.log_components(density.squared_distances(np.vstack([held_out, batch])))
    sizes = np.bincount(likelihoods[:, : len(held_out)].argmax(axis=0), minlength=len(likelihoods))
    likelihoods[sizes < min(_WATCHED_ROWS, sizes.max() / 2)] = -np.inf
    owners = likelihoods.argmax(axis=0)
    return owners[: len(held_out)], owners[len(held_out) :]


def _examine(
    reference: Reference, partition: Partition, clean: Floats, new: Floats, batch_rows: Ints, strained: bool
) -> EllipsoidEvidence:
    model = reference.model.classifier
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
        min(1.0, float(kolmogi(CONSTANTS.ellipsoid_alpha / len(radii)) / root_n)),
        min(1.0, float(kolmogorov(ks * root_n) * len(radii))),
        n_added,
        Expansion(*grown.tolist()),
        Expansion(*np.median(usual, axis=0).tolist()),
        bool(strained and grown[1] < np.median(usual[:, 1])),
    )


def _ecdf_gaps(a: Floats, b: Floats) -> Floats:
    """The share of `a` up to each value, less that of `b`. Rounding keeps equal rows equal."""
    a, b = np.sort(a.round(4)), np.sort(b.round(4))
    both = np.concatenate([a, b])
    return np.searchsorted(a, both, "right") / len(a) - np.searchsorted(b, both, "right") / len(b)


def _farther_out(clean: Floats, new: Floats) -> float:
    """A p-value that new rows are more distant than clean ones: in bulk (Smirnov), or the few farthest."""
    n, m = len(clean), len(new)
    in_bulk = np.exp(-2 * _ecdf_gaps(clean, new).max() ** 2 * n * m / (n + m))
    beyond = np.arange(np.count_nonzero(new > clean.max() + 1e-4))
    return float(2 * min(in_bulk, np.prod((m - beyond) / (n + m - beyond))))
