"""How often a planted weak spot is found, and even errors are flagged, beside a tree on the errors."""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from ellipsa.algorithms.rules.conditions import meeting
from ellipsa.algorithms.rules.describe import describe_group
from ellipsa.algorithms.rules.weak_spots import FEWEST_ROWS, find_weak_spots
from tests.benchmarks.common import indexed_tables, parser, print_table, sized
from tests.benchmarks.weak_spots.planted import errors_with, feature_arrays, is_found, planted_rows

TUNED_ON = ("telco-churn", "lending-club", "credit", "hpc-jobs", "diamonds", "email")
ROWS = 5_000
PLANTED, EVEN = sized(30, 1), sized(40, 1)
SEED = 2024


def best_node(columns, errors):
    """The z-score and the rows of the worst node of a tree of depth 4."""
    parts = [v[:, None] if v.dtype.kind == "f" else v[:, None] == np.unique(v) for v in columns]
    X = np.hstack(parts).astype(np.float32)
    tree = DecisionTreeRegressor(max_depth=4, min_samples_leaf=FEWEST_ROWS, random_state=0).fit(X, errors)
    scores = (tree.tree_.value.ravel() - errors.mean()) * np.sqrt(tree.tree_.n_node_samples) / errors.std()
    return scores.max(), tree.decision_path(X)[:, [scores.argmax()]].toarray().ravel() > 0


def trials(columns, rng):
    """The shares: found, flagged when even, found by the tree, and given back exactly when selected."""
    even = [errors_with(np.zeros(len(columns[0]), bool), rng) for _ in range(EVEN)]
    threshold = np.quantile([best_node(columns, errors)[0] for errors in even], 0.95)
    outcomes = []
    for case in range(PLANTED):
        planted = planted_rows(columns, case % 3 + 1, rng)
        errors = errors_with(planted, rng)
        masks = [meeting(spot.conditions, columns) for spot in find_weak_spots(columns, errors)]
        score, node = best_node(columns, errors)
        described = meeting(describe_group(columns, np.flatnonzero(planted)), columns)
        found = is_found(planted, sorted(masks, key=lambda met: -errors[met].sum()))
        outcomes.append(
            (found, score > threshold and is_found(planted, [node]), (described == planted).all())
        )
    found, by_tree, given_back = np.mean(outcomes, axis=0)
    return found, by_tree, np.mean([bool(find_weak_spots(columns, errors)) for errors in even]), given_back


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    shares = {
        name: trials(feature_arrays(table.load(), ROWS), np.random.default_rng([SEED, place]))
        for place, (name, table) in enumerate(indexed_tables(options.data, "business").items())
    }
    groups = {name: [name] for name in shares}
    groups["Tuned on"] = [name for name in shares if name in TUNED_ON]
    groups["Kept aside"] = [name for name in shares if name not in TUNED_ON]
    groups["All"] = list(shares)
    print_table(
        ["Table", "Planted rule found", "By a tree", "Even errors flagged", "Selected rule given back"],
        [
            [title, *(f"{share:.1%}" for share in np.mean([shares[name] for name in names], axis=0))]
            for title, names in groups.items()
            if names
        ],
    )
