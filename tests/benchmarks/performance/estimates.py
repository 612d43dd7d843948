"""Accuracy without labels: the estimate's error in points and its range's coverage, beside NannyML's CBPE."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from ellipsa.algorithms.common.progress import silent
from ellipsa.analysis.findings.batches.gauge import fit_gauge
from ellipsa.analysis.findings.batches.monitor import fit_monitor
from ellipsa.analysis.findings.model.built_in import fit_built_in
from ellipsa.analysis.findings.model.judged import Model, given_scores
from ellipsa.data.batch import conform
from ellipsa.data.dataset import load_dataset
from ellipsa.data.formats.files import read_table
from ellipsa.data.options import ReadOptions
from ellipsa.project.settings import Settings
from tests.benchmarks.common import few, parser, print_table, run_peer, sized, table_path
from tests.benchmarks.performance import peers

TUNED_ON = {
    "business/telco-churn": "churn",
    "business/credit": "Status",
    "business/hpc-jobs": "class",
    "business/email": "spam",
    "business/arrests": "released",
    "ordered/electricity": "class",
}
KEPT_ASIDE = {
    "business/lending-club": "Class",
    "business/remote-work": "Remote",
    "business/crashes": "dead",
    "business/diamonds": "cut",
    "ordered/bank": "y",
    **dict.fromkeys(("magic", "phoneme", "spambase", "weather"), "class"),
}
MODELS = [
    LogisticRegression(max_iter=300),
    HistGradientBoostingClassifier(max_iter=60, random_state=0),
    RandomForestClassifier(40, min_samples_leaf=3, random_state=0),
]
BATCHES, BATCH_ROWS, SCORED_ROWS = sized(30, 2), sized(500, 50), sized(5_000, 500)
MOST_ROWS = 12_000


@dataclass(frozen=True)
class Case:
    group: str
    name: str
    reference: pd.DataFrame
    later: pd.DataFrame
    """Both have the columns `y`, `predicted`, and `chance 0` and so on."""
    batches: list


def biased(folder, group, name, label, seed):
    """A model is trained on some rows. The reference is others, and batches are drawn from the rest."""
    rng = np.random.default_rng(seed)
    table = pd.read_csv(table_path(folder, name), sep=";" if name == "ordered/bank" else ",")
    table = table.sample(frac=1, random_state=seed).head(MOST_ROWS)
    y = pd.factorize(table.pop(label), sort=True)[0]
    table = table.loc[:, [table[c].dtype.kind in "if" or table[c].nunique() < 40 for c in table]]
    X = pd.get_dummies(table).astype(float)
    X = ((X - X.mean()) / X.std()).fillna(0).to_numpy()
    trained, known = len(y) // 4, len(y) * 3 // 5
    chances = MODELS[seed].fit(X[:trained], y[:trained]).predict_proba(X)
    scored = table.assign(
        y=y, predicted=chances.argmax(axis=1), **{f"chance {c}": p for c, p in enumerate(chances.T)}
    )
    batches = []
    for _ in range(BATCHES):
        values = table[known:].iloc[:, rng.integers(table.shape[1])]
        numbers = values.dtype.kind in "if"
        lean = values.rank().fillna(0) if numbers else rng.normal(size=41)[pd.factorize(values)[0]]
        lean = (
            np.asarray((lean - lean.mean()) / (lean.std() or 1)) * rng.choice([-1, 1]) * rng.uniform(0.5, 3)
        )
        batches.append(np.argsort(lean + rng.gumbel(size=len(lean)))[-BATCH_ROWS:])
    return Case(group, name, scored[trained:known], scored[known:], batches)


def employment(folder):
    def scored(name):
        table = pd.read_csv(table_path(folder, f"scored/employment-{name}")).drop(columns="year")
        chance = table.pop("predicted_probability")
        renamed = table.rename(columns={"employed": "y", "prediction": "predicted"})
        return renamed.assign(**{"chance 0": 1 - chance, "chance 1": chance})

    later = scored("later")
    batches = np.arange(len(later) // SCORED_ROWS * SCORED_ROWS).reshape(-1, SCORED_ROWS)
    return Case("Later years", "scored/employment", scored("reference"), later, list(batches))


def estimates(case):
    """(batches, 3) the estimate and its range, from files as the app reads them, without later labels."""
    with TemporaryDirectory() as folder:
        case.reference.to_csv(Path(folder, "reference.csv"), index=False)
        case.later.drop(columns="y").to_csv(Path(folder, "later.csv"), index=False)
        chances = tuple(case.reference.filter(like="chance "))
        options = ReadOptions(label="y", prediction="predicted", probability=chances)
        dataset, later = (
            load_dataset(Path(folder, "reference.csv"), options),
            read_table(Path(folder, "later.csv")),
        )
    stretches = fit_monitor(dataset, Settings()).stretches if case.group == "Later years" else None
    gauge = fit_gauge(Model(dataset, given_scores(dataset)), fit_built_in(dataset), stretches, 0, silent)
    found = [gauge.read(conform(later.take(rows), dataset)).estimate for rows in case.batches]
    return np.array([(one.value, one.low, one.high) for one in found])


def peer_estimates(python, cases):
    frames = {}
    for number, case in enumerate(cases):
        outputs = ["y", "predicted", *case.reference.filter(like="chance ")]
        batches = [case.later[outputs[1:]].iloc[rows].assign(batch=n) for n, rows in enumerate(case.batches)]
        frames |= {f"reference{number}": case.reference[outputs], f"later{number}": pd.concat(batches)}
    return run_peer(python, peers.cbpe, **frames)


def main():
    arguments = parser(__doc__, peers=True)
    arguments.add_argument("--scored-only", action="store_true", help="leave out the biased batches")
    options = arguments.parse_args()
    cases = [
        biased(options.data, group, name, sized(label, "class"), seed)
        for group, tables in few({"Tuned on": TUNED_ON, "Kept aside": KEPT_ASIDE}).items()
        for name, label in few(tables).items()
        for seed in few(range(len(MODELS)))
        if not options.scored_only
    ] + [employment(options.data)]
    peer, results = peer_estimates(options.peers, cases), []
    for number, case in enumerate(cases):
        right = (case.later["y"] == case.later["predicted"]).to_numpy()
        truth = np.array([right[rows].mean() for rows in case.batches])
        value, low, high = estimates(case).T
        errors = {
            "No change": np.mean(case.reference["y"] == case.reference["predicted"]) - truth,
            **({"CBPE": peer[str(number)] - truth} if peer else {}),
            "Ellipsa": value - truth,
        }
        figures = {name: np.abs(error) for name, error in errors.items()}
        figures |= {"Covered (%)": (low <= truth) & (truth <= high), "Half the range": (high - low) / 2}
        results.append(
            {"Group": case.group, "Table": case.name} | {k: 100 * v.mean() for k, v in figures.items()}
        )
    for key in ("Table", "Group"):
        means = pd.DataFrame(results).groupby(key, sort=False).mean(numeric_only=True)
        print_table([key, *means], means.itertuples())


if __name__ == "__main__":
    main()
