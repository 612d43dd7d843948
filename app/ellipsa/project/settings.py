"""What the user can set, with the defaults."""

from dataclasses import dataclass
from typing import Literal

from ellipsa.data.ranges import Chance, Natural, Positive

WORKERS = 2
"""Threads that an analysis keeps busy. Each more would add its working memory to the peak."""


@dataclass(frozen=True)
class Settings:
    max_impurities: Natural | None = None
    """Foreign rows that one ellipsoid may hold. None chooses from the table's size."""
    index: str = "auto"
    """The validity index that chooses each class's number of clusters."""
    n_clusters: Positive | None = None
    """A fixed number of clusters for each class, in place of the index's choice."""
    max_clusters: Positive = 20
    alpha: Chance = 0.05
    """The accepted chance of a false finding or a false shift."""
    seed: Natural = 0
    solver: Literal["fast", "reference"] = "fast"
    """The other, "reference", partitions with cvxpy and is for checking only."""
