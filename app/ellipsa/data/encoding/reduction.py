"""A wide table to a few coordinates that keep its shape and what tells its classes apart.

Principal components keep the shape. What they leave over is tested against shuffled labels. A column that
stands out there is kept as it is, and a signal spread thinly over many columns gets a discriminant direction.

Directions and components are then rotated into blends of about equal variance, which changes no distance.
Otherwise a method that standardises its columns would raise components of mere noise to the strongest's size.
"""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.hashing import row_hashes
from ellipsa.algorithms.common.pca import randomised_components
from ellipsa.algorithms.common.progress import Progress, part

COMPONENTS = 40
SPARE_COMPONENTS = 20
POWER_STEPS = 2
MOST_COLUMNS = 12
MOST_DIRECTIONS = 8
SHUFFLES = 40
"""Labels that are noise beat all of them once in 41 tables, in each of the two tests."""
DIRECTIONS_VARIANCE = 0.25
"""Of all directions, as a share of the components'. With less, noise decides which rows are neighbours."""
LEAST_GAIN = 0.1
"""An addition must explain this much more of the label than the components do, since it also adds noise."""
NEGLIGIBLE = 1e-6


@dataclass(frozen=True, eq=False)
class Reduction:
    matrix: Floats
    """(encoded columns, d): the kept columns, then the blends."""
    kept_columns: Ints
    n_directions: int
    n_components: int
    kept_variance: float
    """The components' share of it."""
    own_pull: Floats
    """(fitted rows, blends) how far each fitted row's own label moved it."""


def fit_reduction(sample: Floats, y: Ints | None, progress: Progress) -> Reduction:
    """From encoded rows (n, width) and their classes, -1 for none."""
    sample = sample - sample.mean(axis=0)
    lengths, axes = randomised_components(
        sample, COMPONENTS + SPARE_COMPONENTS, POWER_STEPS, part(progress, 0, 0.5)
    )
    count = int(np.clip(np.count_nonzero(lengths > NEGLIGIBLE * lengths[0]), 1, COMPONENTS))
    lengths, axes = lengths[:count], axes[:, :count]
    variance, total = (float(np.vdot(each, each)) or 1.0 for each in (lengths, sample))
    directions: Floats
    own_pull: Floats
    columns, directions, own_pull = np.empty(0, int), axes[:, :0], sample[:, :0].copy()
    if y is not None and variance < (1 - NEGLIGIBLE) * total and (contrasts := _contrasts(sample, y)).size:
        scores = sample @ axes
        rest = sample - scores @ axes.T
        known = _explained(scores, contrasts)
        columns, is_spread = _what_is_missed(rest, contrasts, LEAST_GAIN * known, part(progress, 0.5, 1))
        if is_spread:
            # The covariance is that of probabilistic PCA: the components, and even noise elsewhere.
            noise = (total - variance) / (sample.shape[1] - count)
            precise = rest / noise + (scores / np.maximum(lengths**2, noise)) @ axes.T
            found, pull = _discriminants(sample, precise, contrasts)
            if _explained(np.hstack([scores, sample @ found - pull]), contrasts) > (1 + LEAST_GAIN) * known:
                directions, own_pull = found, pull
    components = axes * np.sqrt(count * len(sample) / variance)  # A mean variance of 1, as columns have.
    kept = np.arange(len(axes))[:, None] == columns
    n_directions = directions.shape[1]
    weight = np.sqrt(DIRECTIONS_VARIANCE * count / max(1, n_directions))
    rotation = _hartley(n_directions + count)
    matrix = np.hstack([kept, np.hstack([weight * directions, components]) @ rotation])
    own_pull = weight * own_pull @ rotation[:n_directions]
    return Reduction(matrix, columns, n_directions, count, variance / total, own_pull)


def _hartley(size: int) -> Floats:
    """An orthogonal matrix that spreads each coordinate over all."""
    angles = 2 * np.pi * np.outer(range(size), range(size)) / size
    return (np.cos(angles) + np.sin(angles)) / np.sqrt(size)


def _contrasts(sample: Floats, y: Ints) -> Floats:
    """(n, m) orthonormal scores of the classes, 0 without one. Of many, those that differ the most."""
    indicators = (y[:, None] == np.unique(y[y >= 0])).astype(float)
    if indicators.shape[1] < 2:
        return indicators[:, :0]
    indicators[y >= 0] -= indicators[y >= 0].mean(axis=0)
    basis = np.linalg.qr(indicators[:, 1:])[0]
    return basis @ np.linalg.svd(basis.T @ sample, full_matrices=False)[0][:, :MOST_DIRECTIONS]


def _explained(coordinates: Floats, contrasts: Floats) -> float:
    """The R squared of the contrasts on centred coordinates, summed, less what chance gives."""
    fitted = np.linalg.qr(coordinates)[0].T @ contrasts
    return max(0.0, float(np.vdot(fitted, fitted)) - fitted.size / len(contrasts))


def _what_is_missed(rest: Floats, contrasts: Floats, least: float, progress: Progress) -> tuple[Ints, bool]:
    """The columns whose mean or spread goes with the class, and whether the others' means do together."""
    rng = np.random.default_rng(0)
    orders = [np.arange(len(rest)), *(rng.permutation(len(rest)) for _ in range(SHUFFLES))]
    shuffled = np.hstack([contrasts[order] for order in orders]).astype(np.float32)
    explained, shares = [], []
    for done, cells in enumerate((rest.astype(np.float32), np.abs(rest, dtype=np.float32))):
        progress(done / 2)
        explained.append(np.square(shuffled.T @ cells).reshape(len(orders), -1, cells.shape[1]).sum(axis=1))
        shares.append(explained[-1] / (len(cells) * cells.var(axis=0) + NEGLIGIBLE * len(cells)))
    evidence = np.maximum(*shares)
    best = np.argsort(-evidence[0], kind="stable")[:MOST_COLUMNS]
    columns = np.sort(best[evidence[0, best] > max(least, evidence[1:].max())])
    together = np.delete(explained[0], columns, axis=1).sum(axis=1)
    return columns, bool(together[0] > together[1:].max())


def _discriminants(sample: Floats, precise: Floats, contrasts: Floats) -> tuple[Floats, Floats]:
    """Linear discriminants (width, m), and each row's own pull on its place along them (n, m).

    With many columns, rows lie apart along directions fitted to them even if their labels are noise. Less
    its own pull and that of its copies, a row lies where it would had it been left out, as a new row does.
    """
    directions = precise.T @ contrasts
    copies = np.unique(row_hashes(np.ascontiguousarray(sample)), return_inverse=True)[1]
    of_copies = np.column_stack([np.bincount(copies, contrast)[copies] for contrast in contrasts.T])
    own_pull = np.einsum("ij,ij->i", sample, precise)[:, None] * of_copies
    spread = np.maximum((sample @ directions - own_pull).std(axis=0), NEGLIGIBLE)
    return directions / spread, own_pull / spread
