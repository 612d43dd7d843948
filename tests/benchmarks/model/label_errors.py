"""Changed labels found, beside cleanlab on the same boosting, and rows listed where none was changed."""

from dataclasses import replace

import numpy as np

from ellipsa.algorithms.common.arrays import sample_rows
from ellipsa.algorithms.labels.errors import find_label_errors
from ellipsa.analysis.findings.model.built_in import fit_built_in
from ellipsa.data.dataset import build_dataset
from ellipsa.data.options import ReadOptions
from tests.benchmarks.common import few, indexed_tables, load, parser, print_table, run_peer
from tests.benchmarks.model import peers

MOST_ROWS, CHANGED = 4_000, 0.05
LEAKS = ("alive", "injSeverity")
PUBLIC = {
    "public, tuned on": [
        *("iris", "banana", "breast-wisconsin", "car", "dermatology", "ionosphere"),
        *("pima", "phoneme", "segment", "spambase", "vehicle", "vote"),
    ],
    "public, kept aside": ["chess", "colic", "ecoli", "heart-statlog", "letter", "magic", "sonar", "yeast"],
}


def datasets(folder):
    for group, names in PUBLIC.items():
        yield from ((group, name, load(folder, name)) for name in few(names))
    for name, table in indexed_tables(folder, "business").items():
        if not (dataset := table.load()).ranges:
            yield "business", name, dataset


def sampled(dataset):
    roles = {name: "ignored" for name, role in dataset.roles.items() if name in LEAKS or role == "ignored"}
    rows = dataset.labelled[sample_rows(len(dataset.labelled), MOST_ROWS)]
    return build_dataset(dataset.table.take(rows), ReadOptions(label=dataset.label, roles=roles))


def listed(dataset):
    fit = fit_built_in(dataset).fit
    found = np.zeros(len(dataset.y), bool)
    found[find_label_errors(dataset.X, dataset.y, fit.held_out, fit.folds).rows] = True
    return found, np.column_stack([dataset.y, fit.held_out])


def scores(found, changed):
    """Precision, recall and F1. An empty list has no precision, and an F1 of 0."""
    hits = np.sum(found & changed)
    return [
        hits / found.sum() if found.any() else np.nan,
        hits / changed.sum(),
        2 * hits / (found.sum() + changed.sum()),
    ]


def main():
    options = parser(__doc__, peers=True).parse_args()
    random, results, for_peer = np.random.default_rng(7), [], {}
    for group, name, whole in datasets(options.data):
        dataset = sampled(whole)
        n, k = len(dataset.y), len(dataset.classes)
        changed = random.permutation(n) < round(CHANGED * n)
        y = (dataset.y + changed * random.integers(1, k, n)) % k
        untouched, for_peer[f"clean{len(results)}"] = listed(dataset)
        found, for_peer[f"changed{len(results)}"] = listed(replace(dataset, y=y))
        results.append((group, name, changed, [*scores(found, changed), 100 * untouched.mean()]))
    if theirs := run_peer(options.peers, peers.cleanlab_issues, **for_peer):
        for place, (*_, changed, figures) in enumerate(results):
            figures += [*scores(theirs[f"changed{place}"], changed), 100 * theirs[f"clean{place}"].mean()]
    measures = ["precision", "recall", "F1", "% listed unchanged"]
    header = [*measures, *(f"cleanlab's {measure}" for measure in measures if theirs)]
    print_table(["table", *header], [[name, *figures] for _, name, _, figures in results])
    groups = {group: [f for own, *_, f in results if own == group] for group, *_ in results}
    groups["all"] = [figures for *_, figures in results]
    means = {group: np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan) for group, rows in groups.items()}
    print_table(["mean", "tables", *header], [[group, len(groups[group]), *means[group]] for group in groups])
    print("Target: F1 0.70 at a precision of 0.72, and above cleanlab.")


if __name__ == "__main__":
    main()
