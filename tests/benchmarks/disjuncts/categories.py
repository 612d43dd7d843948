"""Findings in pocket-free tables with unrelated categories, and planted groups found beside them."""

import numpy as np

from ellipsa.algorithms import find_disjuncts
from tests.benchmarks.common import few, parser, print_table, sized
from tests.benchmarks.disjuncts import tables
from tests.benchmarks.disjuncts.quality import MATCH, generator

FORMS = ["named codes", "one-hot", "bare codes"]
"""The app names its categories. A caller of `find_disjuncts` may not."""
PLANTINGS = {
    "all columns, nearest rows relabelled": tables.relabel_nearest,
    "all columns, new rows": tables.insert_blob,
    "two columns, a disc relabelled": tables.relabel_in_columns(2),
    "two columns, tight new rows": tables.insert_in_columns(2, (0.03, 0.2)),
    "isolated in all columns": tables.insert_far(),
}
INSIDE = "inside one category"


def findings(X, y, codes, form):
    if form == "one-hot":
        codes = np.hstack([column[:, None] == np.unique(column) for column in codes.T])
    named = range(X.shape[1], X.shape[1] + codes.shape[1]) if form == "named codes" else ()
    return find_disjuncts(np.hstack([X, codes]), y, categorical=named)


def pocket_free_table(labelled, seed):
    rng = generator(seed, "categories")
    family = list(tables.ONE_MODE)[seed % len(tables.ONE_MODE)]
    X, y = tables.one_mode_classes(family, rng)
    if not labelled:  # Without labels, a small class that lies apart is a true group.
        X = tables.ONE_MODE[family](rng, X.shape).astype(float)
    return X, y * labelled, tables.unrelated_codes(len(y), rng)


def planted_table(planting, seed):
    rng = generator(seed, planting)
    while True:
        X, y = tables.generated(list(tables.GENERATED)[seed % len(tables.GENERATED)], rng)
        if planting != INSIDE:
            X, y, group = tables.planted(PLANTINGS[planting], X, y, rng)
            return X, y, tables.unrelated_codes(len(y), rng), group
        codes = tables.unrelated_codes(len(y), rng)
        if relabelled := tables.relabel_in_one_category(X, y, codes, rng):
            return X, relabelled[0], codes, relabelled[1]


def has_finding(labelled, seed, form):
    return bool(findings(*pocket_free_table(labelled, seed), form))


def is_found(planting, seed, form):
    X, y, codes, group = planted_table(planting, seed)
    return tables.best_f1(group, [found.rows for found in findings(X, y, codes, form)]) >= MATCH


def counts(outcome, case, first, repeats):
    """Each form gets tables of its own."""
    seeds = np.arange(first, first + repeats * len(FORMS)).reshape(len(FORMS), repeats).tolist()
    hits = [sum(outcome(case, seed, form) for seed in some) for form, some in zip(FORMS, seeds, strict=True)]
    return [*(f"{count} of {repeats}" for count in hits), f"{sum(hits) / (repeats * len(FORMS)):.1%}"]


if __name__ == "__main__":
    arguments = parser(__doc__, needs_data=False)
    arguments.add_argument("--repeats", type=int, default=sized(12, 1), help="planted tables of each form")
    arguments.add_argument("--seed", type=int, default=7000)
    options = arguments.parse_args()
    rows = [
        [name, *counts(has_finding, labelled, options.seed, sized(5, 1) * options.repeats)]
        for name, labelled in few({"no label": False, "labelled": True}).items()
    ]
    print_table(["Pocket-free, with any finding", *FORMS, "all"], rows)
    rows = [
        [name, *counts(is_found, name, options.seed, options.repeats)] for name in few([INSIDE, *PLANTINGS])
    ]
    print_table(["Found", *FORMS, "all"], rows)
