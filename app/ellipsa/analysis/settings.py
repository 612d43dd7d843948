"""What the user can set, with the defaults."""

from dataclasses import dataclass

WORKERS = 2
"""Threads that an analysis keeps busy. Each more would add its working memory to the peak."""


@dataclass(frozen=True)
class Settings:
    max_impurities: int | None = None
    """Foreign rows that one ellipsoid may hold. None chooses from the table's size."""
    index: str = "auto"
    """The validity index that chooses each class's number of clusters."""
    n_clusters: int | None = None
    """A fixed number of clusters for each class, in place of the index's choice."""
    max_clusters: int = 20
    alpha: float = 0.05
    """The accepted chance of a false finding or a false shift."""
    seed: int = 0
    solver: str = "fast"
    """The other, "reference", partitions with cvxpy and is for checking only."""
