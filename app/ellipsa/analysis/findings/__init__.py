"""The kinds of finding, each in a package of its own."""

from typing import Any

from ellipsa.analysis.contract import Kind

from .accuracy import ACCURACY
from .batches import BATCHES
from .clusters import CLUSTERS
from .disjuncts import DISJUNCTS
from .drivers import DRIVERS
from .evaluation import EVALUATION
from .label_errors import LABEL_ERRORS
from .leaks import LEAKS
from .partitions import PARTITIONS
from .partitions.rules import PARTITION_RULES
from .predictions import PREDICTIONS
from .unusual_rows import UNUSUAL_ROWS
from .weak_spots import WEAK_SPOTS

FINDINGS: tuple[Kind[Any], ...] = (
    PARTITIONS,
    ACCURACY,
    LEAKS,
    LABEL_ERRORS,
    DISJUNCTS,
    WEAK_SPOTS,
    PARTITION_RULES,
    DRIVERS,
    CLUSTERS,
    UNUSUAL_ROWS,
    BATCHES,
    PREDICTIONS,
    EVALUATION,
)
"""They are started, shown and exported in this order."""
