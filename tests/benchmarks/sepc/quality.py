"""SEP-C's accuracy and trust beside scikit-learn's default SVC, and its partitions beside the paper's."""

import warnings

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.svm import SVC

from ellipsa.algorithms import SEPClassifier
from tests.benchmarks.common import MANY_CLASS_SETS, ONE_CLASS_SETS, SEPC_SETS, few, load, parser, print_table

PAPERS_SETS = sorted({*SEPC_SETS, *ONE_CLASS_SETS, *MANY_CLASS_SETS})
OTHER_SETS = ["banana", "phoneme", "spambase", "magic", "letter", "mnist-1500"]
SKEWED_SETS = ["banana", "breast-wisconsin", "chess", "phoneme", "pima", "spambase"]
PAPERS_PARTITIONS = [("vote", 17, "3"), ("pima", 5, ""), ("pima", 10, "8 + 8"), ("chess", 37, "5 + 5")]


def cross_validate(X, y, seed, repeats=5):
    """The true class, SEP-C's and the SVC's predictions, and SEP-C's trust, for all held-out rows."""
    results, folds = [], RepeatedStratifiedKFold(n_splits=2, n_repeats=repeats, random_state=seed)
    for train, test in few(folds.split(X, y)):
        model = SEPClassifier().fit(X[train], y[train])
        standard = SVC().fit(X[train], y[train]).predict(X[test])
        results.append([y[test], model.predict(X[test]), standard, model.trust(X[test])])
    return np.hstack(results)


def accuracy_and_trust(data, seed, repeats=5):
    truth, own, standard, trust = cross_validate(data.X, data.y, seed, repeats)
    right = own == truth
    gap = np.mean(
        [abs(trust[rows].mean() - right[rows].mean()) for rows in np.array_split(trust.argsort(), 5)]
    )
    return [100 * right.mean(), 100 * np.mean(standard == truth), gap]


def print_accuracies(results, *last_rows):
    results["mean"] = np.mean(list(results.values()), axis=0)
    rows = [[name, f"{own:.1f}", f"{svc:.1f}", f"{gap:.3f}"] for name, (own, svc, gap) in results.items()]
    print_table(["table", "SEP-C, %", "SVC, %", "trust gap"], [*rows, *last_rows])


def twenty_to_one(data, seed):
    """Balanced accuracy after thinning the smaller of two classes."""
    small, large = (np.flatnonzero(data.y == label) for label in np.bincount(data.y).argsort())
    rows = np.r_[large, np.random.default_rng(seed).choice(small, len(large) // 20, replace=False)]
    truth, own, standard, _ = cross_validate(data.X[rows], data.y[rows], seed)
    return [f"{100 * balanced_accuracy_score(truth, predicted):.1f}" for predicted in (own, standard)]


def partitions(data, allowed):
    """How many each class has, and the largest as rows (impurities)."""
    found = SEPClassifier(allowed).fit(data.X, data.y).partitions_
    counts = np.bincount([partition.label for partition in found])
    return [" + ".join(map(str, counts)), ", ".join(f"{len(p.rows)} ({p.impurities})" for p in found[:5])]


def papers_tables(folder, seed):
    print_accuracies(
        {name: accuracy_and_trust(load(folder, name), seed) for name in few(PAPERS_SETS)},
        ["target for the mean", "the SVC's", "", "0.05 at most"],
    )


def larger_tables(folder, seed):
    print_accuracies(
        {name: accuracy_and_trust(load(folder, name), seed, repeats=1) for name in few(OTHER_SETS)}
    )


def rare_classes(folder, seed):
    print_table(
        ["balanced accuracy at 20 to 1", "SEP-C, %", "SVC, %"],
        [[name, *twenty_to_one(load(folder, name), seed)] for name in few(SKEWED_SETS)],
    )


def papers_partitions(folder, _):
    print_table(
        ["table", "impurities", "paper's partitions", "partitions", "the largest: rows (impurities)"],
        [
            [name, most, paper, *partitions(load(folder, name), most)]
            for name, most, paper in few(PAPERS_PARTITIONS)
        ],
    )


PARTS = {
    "papers": papers_tables,
    "larger": larger_tables,
    "rare": rare_classes,
    "partitions": papers_partitions,
}

if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=0, help="of the cross-validation's splits")
    options.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    arguments = options.parse_args()
    warnings.filterwarnings("ignore", "The least populated class")
    for part in arguments.only:
        PARTS[part](arguments.data, arguments.seed)
