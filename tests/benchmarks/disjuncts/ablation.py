"""What each adjustment of the search is worth: the quality benchmark with one at a time switched off."""

from math import inf
from unittest.mock import patch

import numpy as np

from ellipsa.algorithms import find_disjuncts
from ellipsa.algorithms.disjuncts.constants import CONSTANTS
from tests.benchmarks.common import few, parser, print_table, sized
from tests.benchmarks.disjuncts import quality, tables

SWITCHED_OFF = {
    "nothing": {},
    "least label noise": {"min_noise": 1e-6},
    "temperature scaling": {"inverse_temperatures": (1.0,)},
    "within-class scale": {"notable_stretch": inf},
    "nearly constant columns": {"nearly_constant": 1},
    "stopping a ball at a gap": {"wide_gap": 1e9},
    "weight for dense windows": {"density_prior": 0},
    "local bias of the background": {"local_bias": 0},
    "limit on its standard error": {"max_error": inf},
    "limit on own neighbours": {"max_own_neighbours": 1},
    "penalty on own neighbours": {"penalty_thresholds": (1, 15)},
    "penalty on size": {"penalty_thresholds": (0.15, inf)},
    "credit for overlapping windows": {"overlap_credit": 0},
    "penalty on classes": {"class_penalty": 0},
    "least gap": {"min_gap": 0},
    "gap in spacings": {"min_gap_in_spacings": 0},
    "gap in steps": {"min_gap_in_steps": 0},
}


def cases(folder, seed, every):
    """Every so many of the quality benchmark's tables: those with a planted group, and those without."""
    names = quality.NUMERIC + quality.DISCRETE_OR_MIXED
    plantings = [(planting, name) for planting, (_, some) in quality.PLANTINGS.items() for name in some]
    shapes = [(shape, name) for shape in quality.SMOOTH_SHAPES for name in names]
    return (
        [quality.planted_table(folder, *case, seed) for case in few(plantings[::every])],
        [quality.smooth_table(folder, *case, seed) for case in few(shapes[::every])],
        [quality.one_mode_table(family, seed) for family in few(tables.ONE_MODE)],
    )


def outcomes(planted, smooth, one_mode):
    matches = [tables.best_f1(group, [d.rows for d in find_disjuncts(X, y)]) for X, y, group in planted]
    embedded = [any(d.kind == "embedded" for d in find_disjuncts(X, y)) for X, y in smooth]
    isolated = [any(d.kind == "isolated" for d in find_disjuncts(X, y)) for X, y in one_mode]
    return [
        f"{sum(hits)} of {len(hits)}" for hits in (np.array(matches) >= quality.MATCH, embedded, isolated)
    ]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--every", type=int, default=1, help="take one table in so many")
    arguments.add_argument("--seed", type=int, default=sized(4000, 0))
    options = arguments.parse_args()
    chosen, rows = cases(options.data, options.seed, options.every), []
    for name, changes in few(SWITCHED_OFF, 2).items():
        with patch.dict(vars(CONSTANTS), changes):
            rows.append([name, *outcomes(*chosen)])
    print_table(["Switched off", "groups found", "false embedded", "false isolated"], rows)
