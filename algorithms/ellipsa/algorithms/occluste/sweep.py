"""One sweep over the numbers of clusters of a class, shared by every index."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.common.threads import in_parallel

from .cmeans import Clustering, fuzzy_cmeans
from .constants import OCCLUSTE
from .indexes import INDEXES, FuzzyPartition, Rows
from .sampling import class_rows, rows_per_class
from .selection import choose_clustering
from .shapes import Areas, PlacedRows

AUTO = "auto"
MAX_CLUSTERS = 20


@dataclass(frozen=True, eq=False)
class Sweep:
    """Clusterings of the rows `X` into 1, 2, ... clusters. Indexes are computed when first asked for."""

    X: Floats
    clusterings: tuple[Clustering, ...]
    automatic: Areas
    """What the default rule makes of them."""
    seed: int

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(range(1, len(self.clusterings) + 1))

    @cached_property
    def index_values(self) -> dict[str, Floats]:
        """Each index over `counts`, NaN where it is undefined."""
        rows = Rows(self.X)
        partitions = [
            FuzzyPartition(rows, c.centers, c.fuzzifier, c.memberships(self.X)) for c in self.clusterings
        ]
        table = [[index.value(p, partitions[-1]) for index in INDEXES.values()] for p in partitions]
        return dict(zip(INDEXES, np.transpose(table), strict=True))

    def choice(self, index: str = AUTO) -> int:
        """The number of clusters that `index`, "auto" or a key of `INDEXES` in either case, chooses."""
        name = index_name(index)
        if name == AUTO:
            return len(self.automatic.centers)
        return INDEXES[name].choose(self.counts, self.index_values[name])

    def clustering(self, n_clusters: int | None = None, index: str = AUTO) -> Areas:
        """The clustering that `index` chooses, or the one with `n_clusters` if the distinct rows allow.

        With one of the paper's indexes it is the paper's, and with "auto" its shapes are refined.
        """
        count = n_clusters or self.choice(index)
        swept = count <= len(self.clusterings)
        plain = self.clusterings[count - 1] if swept else fuzzy_cmeans(self.X, [count], self.seed)[0]
        if index_name(index) != AUTO:
            return plain
        if count == self.choice():
            return self.automatic
        refined, _ = PlacedRows(self.X, plain.width).refine(plain.distances(self.X).argmin(axis=1))
        return refined if len(refined.centers) == len(plain.centers) else plain


def sweep_clusters(
    X: Floats, max_clusters: int = MAX_CLUSTERS, seed: int = 0, progress: Progress = silent
) -> Sweep:
    """Cluster all of X (n, d) into 1 to `max_clusters` areas."""
    most = max(1, min(max_clusters, len(X) // OCCLUSTE.rows_per_cluster))
    clusterings = fuzzy_cmeans(X, range(1, most + 1), seed, part(progress, 0, 0.6))
    automatic = choose_clustering(PlacedRows(X, clusterings[0].width), clusterings, part(progress, 0.6, 1))
    return Sweep(X, clusterings, automatic, seed)


def sweep_classes(
    X: Floats,
    y: Ints,
    max_clusters: int = MAX_CLUSTERS,
    seed: int = 0,
    progress: Progress = silent,
    n_jobs: int | None = 1,
) -> list[Sweep]:
    """A sweep for each class of y (n,). Labels run from 0, and rows with a negative one are left out."""
    classes = class_rows(y)
    cap = rows_per_class([len(rows) for rows in classes])

    def sweep(rows: Ints, step: Progress) -> Sweep:
        return sweep_clusters(X[rows[sample_rows(len(rows), cap, seed)]], max_clusters, seed, step)

    return in_parallel(sweep, classes, progress, n_jobs, fewest=2)


def index_name(index: str) -> str:
    """`index` as `INDEXES` spells it, or "auto"."""
    for name in (AUTO, *INDEXES):
        if str(index).lower() == name.lower():
            return name
    raise ValueError(f"index must be 'auto' or one of {', '.join(INDEXES)}; got {index!r}.")
