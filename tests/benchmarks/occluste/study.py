"""The OCClustE paper's study: clusters and accuracy for each index, Friedman ranks and Shaffer's test."""

from collections import defaultdict
from functools import cache
from itertools import combinations
from math import comb

import numpy as np
from scipy.stats import friedmanchisquare, norm, rankdata

from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.algorithms.occluste.model import ACCEPTANCE_RATE, fit_model
from ellipsa.algorithms.occluste.sweep import AUTO, sweep_classes
from ellipsa.algorithms.validation.five_by_two import REPEATS, combined_f_test
from tests.benchmarks.common import MANY_CLASS_SETS, ONE_CLASS_SETS, few, load, parser, print_table, sized
from tests.benchmarks.occluste import paper

ALPHA = 0.05
RULES = [*INDEXES, AUTO]


def fold_results(X, y, new, truth, target):
    """For each rule, its mean number of clusters and its accuracy (%). One sweep serves all."""
    if target is not None:
        X, y = X[y == target], y[y == target]
    present, y = np.unique(y, return_inverse=True)
    sweeps = sweep_classes(X, y)

    @cache
    def accuracy(counts):
        model = fit_model(
            X, y, [sweep.clusterings[count - 1] for sweep, count in zip(sweeps, counts, strict=True)]
        )
        if target is None:
            return np.mean(present[model.predict_proba(new).argmax(axis=1)] == truth)
        accepted = model.log_supports(new) >= model.thresholds(ACCEPTANCE_RATE)
        return np.mean(accepted[:, 0] == (truth == target))

    choices = [tuple(sweep.choice(rule) for sweep in sweeps) for rule in RULES]
    return [(np.mean(counts), 100 * accuracy(counts)) for counts in choices]


def study(folder, names, one_class, repeats):
    """Prints the tables of one experiment, and gives the mean accuracies (data sets, rules)."""
    results = []
    for name in names:
        dataset = load(folder, name)
        target = paper.majority_class(dataset) if one_class else None
        results.append([fold_results(*fold, target) for fold in paper.encoded_folds(dataset, repeats)])
    clusters, accuracies = np.moveaxis(results, 3, 0)  # each (data sets, folds, rules)

    print("Mean number of clusters (the paper's in brackets)\n")
    print_table(["data set", *RULES], beside_paper(names, clusters.mean(axis=1), paper.CLUSTERS))
    print("Accuracy (%) and mean Friedman rank (the paper's in brackets)\n")
    means = accuracies.mean(axis=1)
    stated = paper.ONE_CLASS_RANKS if one_class else paper.MANY_CLASS_RANKS
    ranks = ["rank", *(f"{r:.1f} ({stated[i]})" for i, r in zip(INDEXES, mean_ranks(means), strict=True)), ""]
    print_table(["data set", *RULES], [*beside_paper(names, means, paper.ACCURACY), ranks])
    print(f"Friedman test over the ten indexes: p = {friedman(means):.3g}")
    if repeats == REPEATS:
        p_values = [combined_f_test(*pair) for each in accuracies for pair in combinations(each.T[:-1], 2)]
        differing = sum(p < ALPHA for p in p_values)
        print(
            f"Pairs of indexes that the 5x2 F-test tells apart on a data set: {differing} of {len(p_values)}"
        )
    print()
    return means


def beside_paper(names, measured, stated):
    stated = np.array([list(stated[name].values()) for name in names])
    ours, theirs = (np.vstack([table, table.mean(axis=0)]) for table in (measured, stated))
    return [
        [
            name,
            *(f"{a:.1f} ({round(b, 1):g})" for a, b in zip(own[:-1], other, strict=True)),
            f"{own[-1]:.1f}",
        ]
        for name, own, other in zip([*names, "mean"], ours, theirs, strict=True)
    ]


def mean_ranks(accuracies):
    """Of the ten indexes; 1 is best."""
    return rankdata(-accuracies[:, : len(INDEXES)].round(6), axis=1).mean(axis=0)


def friedman(accuracies):
    return friedmanchisquare(*accuracies.T[: len(INDEXES)].round(6)).pvalue


@cache
def possibly_true(methods):
    """The numbers of pairwise equalities that can hold at once among `methods` methods (Shaffer, 1986)."""
    if methods < 2:
        return {0}
    return {comb(tied, 2) + rest for tied in range(1, methods + 1) for rest in possibly_true(methods - tied)}


def shaffer(ranks, n_sets):
    """Shaffer's static procedure: the adjusted p-value of each pair of methods, from their mean ranks."""
    error = np.sqrt(len(ranks) * (len(ranks) + 1) / (6 * n_sets))
    raw = {(a, b): 2 * norm.sf(abs(ranks[a] - ranks[b]) / error) for a, b in combinations(ranks, 2)}
    adjusted, highest = defaultdict(dict), 0.0
    for rejected, (a, b) in enumerate(sorted(raw, key=raw.get)):
        at_most = max(count for count in possibly_true(len(ranks)) if count <= len(raw) - rejected)
        highest = max(highest, min(1.0, at_most * raw[a, b]))
        adjusted[a][b] = adjusted[b][a] = highest
    return adjusted


def compare_overall(accuracies):
    ranks = dict(zip(INDEXES, mean_ranks(accuracies), strict=True))
    adjusted = shaffer(ranks, len(accuracies))

    def cell(a, b):
        sign = "=" if adjusted[a][b] >= ALPHA else "+" if ranks[a] < ranks[b] else "-"
        return f"{sign} {adjusted[a][b]:.2g}"

    print(f"## All {len(accuracies)} data sets\n\nFriedman test: p = {friedman(accuracies):.3g}\n")
    print("Shaffer's adjusted p-values: + the row's index is better, - worse, = no difference shown.")
    print("In the paper I, FHV and AIC each beat the other seven, and AIC beats I and FHV.\n")
    rows = [[a, f"{ranks[a]:.1f}", *("" if a == b else cell(a, b) for b in INDEXES)] for a in INDEXES]
    print_table(["index", "rank", *INDEXES], rows)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument(
        "--repeats",
        type=int,
        choices=range(1, REPEATS + 1),
        default=sized(2, 1),
        help="of two folds; the paper has 5",
    )
    arguments = options.parse_args()
    print("## One class\n")
    single = study(arguments.data, few(ONE_CLASS_SETS), True, arguments.repeats)
    print("## Several classes\n")
    several = study(arguments.data, few(MANY_CLASS_SETS), False, arguments.repeats)
    compare_overall(np.vstack([single, several]))
