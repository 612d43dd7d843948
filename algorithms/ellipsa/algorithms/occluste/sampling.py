"""How many rows of a large class are fitted on, so that the work stops growing with the table."""

from collections.abc import Sequence

import numpy as np

from ellipsa.algorithms.common.arrays import Ints

CLASS_ROWS = 2000
TOTAL_ROWS = 16_000
FEWEST_CLASS_ROWS = 50


def rows_per_class(class_sizes: Sequence[int] | Ints) -> int:
    """The cap on each class's rows: `CLASS_ROWS`, or fewer if all classes would exceed `TOTAL_ROWS`."""
    caps = np.arange(FEWEST_CLASS_ROWS, CLASS_ROWS + 1, FEWEST_CLASS_ROWS)
    totals = np.minimum(caps[:, None], class_sizes).sum(axis=1)
    return int(caps[totals <= TOTAL_ROWS].max(initial=FEWEST_CLASS_ROWS))


def class_rows(y: Ints) -> list[Ints]:
    """The rows of each class of y (n,). Labels run from 0, and rows with a negative one are left out."""
    return [np.flatnonzero(y == label) for label in range(y.max() + 1)]
