"""How often clean batches are flagged, from CSV to verdict, over many references.

Each reference is a fresh random part of a table, and its batches come from the other rows.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from ellipsa.analysis.findings.batches.monitor import fit_monitor
from ellipsa.data.batch import read_batch
from ellipsa.data.dataset import load_dataset
from ellipsa.data.options import ReadOptions
from ellipsa.project.settings import Settings
from tests.benchmarks.common import parser, print_table, sized, table_path

NUMBERS = ["pima", "phoneme", "banana", "yeast", "segment", "magic", "breast-wisconsin", "spambase"]
MIXED = ["colic", "autos", "hepatitis", "dermatology", "cleveland"]
CATEGORIES = ["vote", "chess", "flare", "breast-cancer", "car"]
EVERY = NUMBERS + MIXED + CATEGORIES


def as_drawn(reference):
    return reference


def by_class(reference):
    return reference.sort_values("class")


def with_duplicates(reference):
    return pd.concat([reference, reference.sample(frac=0.6, replace=True, random_state=0)])


# tables, most reference rows, batch rows, what is done to the reference
CASES = {
    "Numbers, batches of 20": (NUMBERS, 2000, 20, as_drawn),
    "Numbers, batches of 100": (NUMBERS, 2000, 100, as_drawn),
    "Numbers, batches of 1,000": (["phoneme", "banana", "magic", "segment"], 1000, 1000, as_drawn),
    "Mixed types with blanks": (MIXED, 2000, 50, as_drawn),
    "Categories": (CATEGORIES, 2000, 100, as_drawn),
    "30 reference rows, batches of 10": (EVERY, 30, 10, as_drawn),
    "Reference sorted by class": (EVERY, 300, 50, by_class),
    "Reference with duplicates": (EVERY, 300, 50, with_duplicates),
}


def clean_p_values(table, most, size, prepare, folder, rng):
    """Of a batch with its labels and one without."""
    table = table.sample(frac=1, random_state=rng)
    size = sized(size, min(size, 100))
    n = min(most, len(table) - size)
    prepare(table[:n]).to_csv(folder / "reference.csv", index=False)
    dataset = load_dataset(folder / "reference.csv", ReadOptions(label="class"))
    monitor = fit_monitor(dataset, Settings())
    for dropped in ([], ["class"]):
        table[n:].sample(size, random_state=rng).drop(columns=dropped).to_csv(
            folder / "batch.csv", index=False
        )
        finding = monitor.check(read_batch(folder / "batch.csv", dataset))
        yield finding.verdict == "shifted", finding.p_value


def summary(name, outcomes):
    flagged, p_values = np.array(outcomes).T
    error = 2 * np.sqrt(0.05 * 0.95 / len(flagged))
    return (
        name,
        len(flagged),
        f"5% ± {error:.1%}",
        f"{flagged.mean():.1%}",
        f"{np.mean(p_values <= 0.01):.1%}",
    )


def main():
    options = parser(__doc__)
    options.add_argument("--references", type=int, default=sized(60, 1), help="for each case")
    arguments = options.parse_args()
    tables = {
        name: pd.read_csv(table_path(arguments.data, name), dtype=str, keep_default_na=False)
        for name in EVERY
    }
    rng = np.random.default_rng(0)
    outcomes = {case: [] for case in CASES}
    with tempfile.TemporaryDirectory() as folder:
        for case, (names, *design) in CASES.items():
            for turn in range(arguments.references):
                outcomes[case] += clean_p_values(tables[names[turn % len(names)]], *design, Path(folder), rng)
    outcomes["All"] = [outcome for found in outcomes.values() for outcome in found]
    header = ["Case", "Batches", "Target", "Flagged", "p ≤ 0.01"]
    print_table(header, [summary(*case) for case in outcomes.items()])


if __name__ == "__main__":
    main()
