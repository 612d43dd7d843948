"""What each adjustment of the shift test is worth: the benchmarks with one at a time switched off."""

from argparse import Namespace
from unittest.mock import patch

import numpy as np

from ellipsa.algorithms import ShiftDetector
from ellipsa.algorithms.shift.constants import CONSTANTS
from tests.benchmarks.common import few, load, parser, print_table, sized
from tests.benchmarks.shift import series
from tests.benchmarks.shift.faults import FAULTS, ONE_COLUMN, TABLES, Draw, split

SWITCHED_OFF = {
    "nothing": {},
    "winsorising": {"scale_trim": 0, "winsorised_share": 1e-9},
    "logarithm of far coordinates": {"linear_range": 1e9},
    "Student tails": {"degrees_of_freedom": 1e4},
    "mixture (one component)": {"rows_a_component": 10**9},
    "whitening": {"whitening_ridge": 3.0},
    "soft clipping": {"soft_limit": 1e9},
    "probes of common values": {"fewest_ties": 10**9},
    "least rows in a tail": {"fewest_in_tails": (0, 0, 0, 0)},
    "scores for a few extreme rows": {"outlier_shapes": ((0.3, 0.6),)},
    "one row for each set of copies": {"most_copies": 1},
    "model panel": {"model_weight": 1e-300},
    "pooled panel": {"pooled_weight": 1e-300},
    "duplicates panel": {"material_duplicates": 2.0},
    "discount for leaving the grid": {"grid_discount": 1.0},
    "weight on a column's own values": {"marginal_blame": 1.0},
}
SWITCHED_OFF_IN_SERIES = {
    "nothing": {},
    "noticing dependence": {"dependence_alpha": -1},
    "winsorising": {"stretch_trim": 0},
    "floors under the scales": {"summary_floor": 0, "log_spread_floor": 0},
    "semivariance": {"own_side_share": 0},
    "regressions": {"regression_ridge": 1e6},
}


def series_outcomes(tables):
    rng, design = np.random.default_rng(1), Namespace(most_rows=150, unshuffled=False, faults=1, peers=None)
    found = [trial for table in tables for trial in series.trials(*table, sized(40, 10), design, rng)]
    clean = [p_value <= series.ALPHA for name, (p_value, *_) in found if name == "clean"]
    faulty = np.array(
        [(p_value > series.ALPHA, blamed) for name, (p_value, blamed, _) in found if name != "clean"]
    )
    return [f"{np.mean(shares):.1%}" for shares in (clean, *faulty.T)]


def outcomes(tables, size):
    """Clean batches flagged, faults missed, and changed columns ranked first. Every call draws alike."""
    rng = np.random.default_rng(1)
    flagged, missed, blamed = [], [], []
    for parts in filter(None, (split(table.X, table.y, size, rng) for table in tables)):
        detector = ShiftDetector().fit(*parts[:2])
        flagged += [detector.test(Draw(*parts, size, rng).rows()).shifted for _ in few(range(5))]
        for name in few(list(FAULTS), 2):
            draw = Draw(*parts, size, rng)
            result = detector.test(FAULTS[name](draw))
            missed.append(not result.shifted)
            if name in ONE_COLUMN:
                blamed.append(result.ranking[0] == draw.column)
    return [f"{np.mean(shares):.1%}" for shares in (flagged, missed, blamed)]


def main():
    options = parser(__doc__)
    options.add_argument("--size", type=int, default=100, help="rows in a batch")
    options.add_argument("--references", type=int, default=1, help="for each table")
    arguments = options.parse_args()
    tables = [load(arguments.data, name) for name in few(TABLES)] * arguments.references
    ordered = [
        series.in_order(arguments.data, *table) for table in few(series.TUNED_ON.items())
    ] * arguments.references
    for switches, measure in (
        (SWITCHED_OFF, lambda: outcomes(tables, arguments.size)),
        (SWITCHED_OFF_IN_SERIES, lambda: series_outcomes(ordered)),
    ):
        rows = []
        for name, values in few(switches, 3).items():
            with patch.dict(vars(CONSTANTS), values):
                rows.append([name, *measure()])
        print_table(["Switched off", "Clean batches flagged", "Faults missed", "Column ranked first"], rows)


if __name__ == "__main__":
    main()
