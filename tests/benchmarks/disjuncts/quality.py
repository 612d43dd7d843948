"""Planted groups found, and findings in tables without any, beside tree leaves and the paper's rule."""

import sys
import zlib
from functools import cache

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from ellipsa.algorithms import find_disjuncts
from ellipsa.algorithms.disjuncts.proposals import proposed_rows, weigh_proposals
from ellipsa.algorithms.disjuncts.search import search_table
from ellipsa.algorithms.sepc.partitioning import partition_rows
from tests.benchmarks.common import few, load, parser, print_table, sized
from tests.benchmarks.disjuncts import tables

NUMERIC = [
    *("banana", "ionosphere", "letter", "magic", "phoneme"),
    *("pima", "segment", "spambase", "vehicle", "weather", "yeast"),
    *tables.GENERATED,
]
DISCRETE_OR_MIXED = ["breast-wisconsin", "car", "chess", "colic", "dermatology", "vote"]
SEARCH_ONLY = "--search-only" in sys.argv
MAX_ROWS = 3000
PAPER_IMPURITIES = 10
LEAF_SIZES = range(5, 16)
MATCH = 0.6
ONE_MODE_TABLES = sized(10, 1)

# A few columns of a discrete table cannot hold a small group, so those plantings take the numeric tables.
PLANTINGS = {
    "all columns, nearest rows relabelled": (tables.relabel_nearest, NUMERIC + DISCRETE_OR_MIXED),
    "all columns, new rows": (tables.insert_blob, NUMERIC + DISCRETE_OR_MIXED),
    "two columns, a disc relabelled": (tables.relabel_in_columns(2), NUMERIC),
    "two columns, a box relabelled": (tables.relabel_in_columns(2, "box"), NUMERIC),
    "two columns, tight new rows": (tables.insert_in_columns(2, (0.03, 0.2)), NUMERIC),
    "two columns, loose new rows": (tables.insert_in_columns(2, (0.2, 0.6)), NUMERIC),
    "three columns, a ball relabelled": (tables.relabel_in_columns(3), NUMERIC[1:]),
    "isolated in all columns": (tables.insert_far(), NUMERIC + DISCRETE_OR_MIXED),
    "isolated, loose": (tables.insert_far((0.3, 0.7)), NUMERIC + DISCRETE_OR_MIXED),
    "isolated in two columns": (tables.insert_far(count=2), NUMERIC + DISCRETE_OR_MIXED),
    "isolated in one or two columns, spread in the rest": (tables.shift_in_columns, NUMERIC),
}
SMOOTH_SHAPES = ["linear", "curved", "steep", *tables.FITTED_MODELS]


def ellipsa(X, y):
    """As in the window: the search, and the partition's proposals under the same tests."""
    if SEARCH_ONLY:
        return find_disjuncts(X, y)
    found, _ = weigh_proposals(search_table(X, y), partition_rows(X, y), alpha=0.05)
    return found


def tree_leaves(X, y):
    leaves = DecisionTreeClassifier(random_state=0).fit(X, y).apply(X)
    return [
        np.flatnonzero(leaves == leaf) for leaf in np.flatnonzero(np.isin(np.bincount(leaves), LEAF_SIZES))
    ]


def papers_rule(X, y):
    return [rows for _, rows in proposed_rows(partition_rows(X, y, PAPER_IMPURITIES), y)]


RIVALS = {} if SEARCH_ONLY else {"tree leaves": tree_leaves, "paper's rule": papers_rule}


@cache
def _whole(folder, name):
    data = load(folder, name)
    return data.X, data.y


def _sample(folder, name, rng):
    if name in tables.GENERATED:
        return tables.generated(name, rng)
    X, y = _whole(folder, name)
    rows = rng.permutation(len(y))[:MAX_ROWS]
    return X[rows], y[rows]


def generator(seed, *names):
    return np.random.default_rng([seed, zlib.crc32(" ".join(names).encode())])


def planted_table(folder, planting, name, seed):
    rng = generator(seed, planting, name)
    return tables.planted(PLANTINGS[planting][0], *_sample(folder, name, rng), rng)


def smooth_table(folder, shape, name, seed):
    rng = generator(seed, shape, name)
    X, y = _sample(folder, name, rng)
    if shape in tables.FITTED_MODELS:
        return X, tables.fitted_labels(X, y, shape, rng)
    return X, tables.smooth_labels(X, shape, rng)


def one_mode_table(family, seed):
    return tables.one_mode_classes(family, generator(seed, family))


def planted_groups(folder, seeds):
    for planting, (_, names) in few(PLANTINGS, 3).items():
        found = []
        for X, y, group in (
            planted_table(folder, planting, name, seed) for name in few(names) for seed in seeds
        ):
            answers = [
                [disjunct.rows for disjunct in ellipsa(X, y)],
                *(rival(X, y) for rival in RIVALS.values()),
            ]
            found.append([tables.best_f1(group, answer) >= MATCH for answer in answers])
        yield [planting, len(found), *(f"{hits} ({hits / len(found):.0%})" for hits in np.sum(found, axis=0))]


def pocket_free_tables(folder, seeds):
    names = NUMERIC + DISCRETE_OR_MIXED
    for shape in few(SMOOTH_SHAPES):
        cases = (smooth_table(folder, shape, name, seed) for name in few(names) for seed in seeds)
        yield [f"{shape} labels", *_alarms(cases)]
    for family in few(tables.ONE_MODE):
        repeats = range(ONE_MODE_TABLES * seeds.start, ONE_MODE_TABLES * seeds.stop)
        yield [f"one mode, {family}", *_alarms(one_mode_table(family, seed) for seed in repeats)]


def _alarms(cases):
    """How many tables there are, how many have findings of each kind, and the rivals' findings a table."""
    alarms, counts = [], []
    for X, y in cases:
        kinds = {disjunct.kind for disjunct in ellipsa(X, y)}
        alarms.append(["embedded" in kinds, "isolated" in kinds, bool(kinds)])
        counts.append([len(rival(X, y)) for rival in RIVALS.values()])
    return len(alarms), *np.sum(alarms, axis=0), *np.mean(counts, axis=0)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument(
        "--repeats", type=int, default=sized(3, 1), help="tables made from each public one"
    )
    arguments.add_argument("--seed", type=int, default=4000, help="the first repeat's seed")
    arguments.add_argument("--search-only", action="store_true", help="without the partition and the rivals")
    options = arguments.parse_args()
    repeats = range(options.seed, options.seed + options.repeats)
    print_table(["Found", "tables", "Ellipsa", *RIVALS], planted_groups(options.data, repeats))
    titles = ["with embedded", "with isolated", "with either", *(f"{name}, a table" for name in RIVALS)]
    print_table(["Pocket-free", "tables", *titles], pocket_free_tables(options.data, repeats))
