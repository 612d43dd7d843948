"""Both papers' classifiers beside gradient boosting, and one-class OCClustE beside IsolationForest."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, IsolationForest
from sklearn.metrics import roc_auc_score

from ellipsa.algorithms import OCClustE, OCClustEClassifier, SEPClassifier
from ellipsa.analysis.findings.evaluation.methods import encode_fold
from ellipsa.data.dataset import load_dataset
from ellipsa.data.options import ReadOptions
from tests.benchmarks.common import indexed_tables, parser
from tests.benchmarks.occluste import aside
from tests.benchmarks.occluste.quality import print_with_mean

LEAKS = {"titanic": ["alive"], "crashes": ["injSeverity"]}


def split(dataset, most_rows):
    """Half the rows to train on, up to `most_rows`, and up to twice that many others."""
    rows = np.random.default_rng(1).permutation(dataset.labelled)
    size = min(len(rows) // 2, most_rows)
    train, test = rows[:size], rows[size : size + 2 * most_rows]
    X, new = encode_fold(dataset, train, test)
    return X, dataset.y[train], new, dataset.y[test]


def accuracies(X, y, new, truth):
    models = SEPClassifier(), OCClustEClassifier(), HistGradientBoostingClassifier(random_state=0)
    return [100 * model.fit(X, y).score(new, truth) for model in models]


def areas(X, y, new, truth):
    """With the largest class as the only one to learn from."""
    target = np.bincount(y).argmax()
    models = (model.fit(X[y == target]) for model in (OCClustE(), IsolationForest(random_state=0)))
    return [100 * roc_auc_score(truth == target, model.score_samples(new)) for model in models]


def main(arguments):
    business = {
        name: load_dataset(
            table.path, ReadOptions(label=table.label, roles=dict.fromkeys(LEAKS.get(name, ()), "ignored"))
        )
        for name, table in indexed_tables(arguments.data, "business").items()
    }
    for datasets in filter(None, (business, aside.load_aside(arguments.aside, aside.TABLES))):
        splits = {name: split(dataset, arguments.rows) for name, dataset in datasets.items()}
        outcomes = [name for name in splits if name not in aside.GROUPED]
        print_with_mean(
            ["accuracy, %", "SEP-C", "OCClustE", "boosting"],
            [[name, *accuracies(*splits[name])] for name in outcomes],
        )
        print_with_mean(
            ["one-class AUC, %", "OCClustE", "IsolationForest"],
            [[name, *areas(*parts)] for name, parts in splits.items()],
        )


if __name__ == "__main__":
    options = parser(__doc__)
    aside.add_option(options)
    options.add_argument("--rows", type=int, default=2500, help="the most to train on")
    main(options.parse_args())
