"""Ways in which a batch goes wrong, for the shift benchmarks.

A fault takes a `Draw` and returns the faulty batch. Those in `ONE_COLUMN` change only `draw.column`.
"""

from dataclasses import dataclass

import numpy as np

TABLES = [
    *("pima", "magic", "phoneme", "spambase", "vehicle", "segment", "yeast"),
    *("letter", "banana", "weather", "dermatology", "chess", "flare"),
]


@dataclass
class Draw:
    """A reference, and the rest of its table to take batches from."""

    reference: np.ndarray
    reference_y: np.ndarray
    rest: np.ndarray
    rest_y: np.ndarray
    size: int
    rng: np.random.Generator

    def __post_init__(self):
        self.sd = self.reference.std(axis=0)
        rich = np.flatnonzero([len(np.unique(column)) > 2 for column in self.reference.T])
        candidates = rich if len(rich) > 1 else np.flatnonzero(self.sd > 0)
        self.column, self.other = self.rng.choice(candidates, 2, replace=False)

    def rows(self, weights=None):
        chance = None if weights is None else weights / weights.sum()
        return self.rest[self.rng.choice(len(self.rest), self.size, replace=False, p=chance)]

    def some(self, share):
        return self.rng.permutation(self.size) < share * self.size


def split(X, y, size, rng, most=2000):
    """A random reference of up to `most` rows that leaves enough for batches of `size`, or None."""
    order = rng.permutation(len(X))
    n = min(most, len(X) - max(int(1.5 * size), len(X) // 3))
    return (X[order[:n]], y[order[:n]], X[order[n:]], y[order[n:]]) if n >= 150 else None


def in_column(change):
    def fault(draw):
        batch = draw.rows()
        batch[:, draw.column] = change(batch[:, draw.column], draw.sd[draw.column], draw)
        return batch

    return fault


def noise(draw):
    batch = draw.rows()
    return batch + draw.some(0.2)[:, None] * draw.rng.normal(size=batch.shape) * 0.5 * draw.sd


def assembled(draw):
    batch = draw.rows()
    return np.where(draw.some(0.1)[:, None], draw.rng.permuted(draw.rest, axis=0)[: draw.size], batch)


def class_mix(draw):
    """Three times the odds for half of the classes."""
    classes = draw.rng.permutation(np.unique(draw.rest_y))
    return draw.rows(np.where(np.isin(draw.rest_y, classes[: len(classes) // 2]), 3.0, 1.0))


def biased_selection(draw):
    along = (draw.rest / np.where(draw.sd > 0, draw.sd, 1)) @ draw.rng.normal(size=len(draw.sd))
    return draw.rows(np.where(along > np.median(along), 3.0, 1.0))


def swapped(draw):
    batch, pair = draw.rows(), [draw.column, draw.other]
    mean = draw.reference.mean(axis=0)[pair]
    standard = (batch[:, pair] - mean) / draw.sd[pair]
    batch[:, pair] = np.where(
        draw.some(0.3)[:, None], standard[:, ::-1] * draw.sd[pair] + mean, batch[:, pair]
    )
    return batch


def new_group(draw):
    """One row in twenty from a tight group, two standard deviations from some real row."""
    batch, direction = draw.rows(), draw.rng.normal(size=len(draw.sd))
    offsets = 2 * direction / np.linalg.norm(direction) + 0.1 * draw.rng.normal(size=batch.shape)
    return np.where(draw.some(0.05)[:, None], batch[0] + offsets * draw.sd, batch)


def duplicated(draw):
    batch = draw.rows()
    return np.where(draw.some(0.3)[:, None], batch[draw.rng.integers(draw.size // 5, size=draw.size)], batch)


def drifted(draw):
    return draw.rows() + 0.1 * draw.sd * draw.rng.choice([-1, 1], len(draw.sd))


ONE_COLUMN = {
    "mean by 0.3 SD": in_column(lambda x, sd, draw: x + 0.3 * sd),
    "spread by 1.4": in_column(lambda x, sd, draw: x.mean() + 1.4 * (x - x.mean())),
    "column shuffled": in_column(lambda x, sd, draw: draw.rng.permutation(x)),
    "spread by 0.7": in_column(lambda x, sd, draw: x.mean() + 0.7 * (x - x.mean())),
    "rounded to 0.5 SD": in_column(lambda x, sd, draw: np.round(x / (0.5 * sd)) * 0.5 * sd),
    "stuck in 15% of rows": in_column(lambda x, sd, draw: np.where(draw.some(0.15), x[0], x)),
    "clipped at the 85th percentile": in_column(lambda x, sd, draw: x.clip(max=np.quantile(x, 0.85))),
    "spikes in 4% of rows": in_column(lambda x, sd, draw: x + 5 * sd * draw.some(0.04)),
}
FAULTS = {
    **ONE_COLUMN,
    "noise on a fifth of the rows": noise,
    "a tenth of the rows assembled": assembled,
    "class mix": class_mix,
    "biased selection": biased_selection,
    "two columns swapped in 30% of rows": swapped,
    "a new group in 5% of rows": new_group,
    "30% of rows duplicated": duplicated,
    "all columns drift by 0.1 SD": drifted,
}
