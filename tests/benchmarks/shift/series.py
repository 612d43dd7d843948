"""Clean stretches of real series flagged, and faults missed, beside NannyML's column alerts.

A series is cut into stretches, which are shuffled. Three in five make the reference, and the others are
batches. No date is given, so the dependence must be noticed from the rows alone.
"""

from collections import defaultdict

import numpy as np

from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.algorithms.shift.compare import compare_batch
from ellipsa.algorithms.shift.reference import fit_reference
from ellipsa.analysis.findings.batches.watched import Cells, clocks
from ellipsa.data.dataset import load_dataset
from ellipsa.data.options import ReadOptions
from tests.benchmarks.common import few, parser, print_table, run_peer, sized, table_path
from tests.benchmarks.shift import peers

TUNED_ON = {
    "ordered/electricity": "class",
    "ordered/office": "Occupancy",
    "ordered/bank": "y",
    "ordered/taxis": "payment",
    "ordered/hotel": "",
}
KEPT_ASIDE = {"ordered/ridership": "", "weather": "class", "scored/employment-reference": "employed"}
ALPHA = 0.05


def later_half(x):
    return np.arange(len(x)) >= len(x) // 2


SIX = {
    "times 3.6": lambda x, sd, rng: x * 3.6,
    "moved by 2 SD": lambda x, sd, rng: x + 2 * sd,
    "stuck from half way": lambda x, sd, rng: np.where(later_half(x), x[len(x) // 2], x),
    "blank from half way": lambda x, sd, rng: np.where(later_half(x), np.nan, x),
    "swapped with another": None,
    "noise of 1 SD": lambda x, sd, rng: x + sd * rng.normal(size=len(x)),
}
OTHERS = {
    "times 1,000": lambda x, sd, rng: x * 1000,
    "divided by 2.54": lambda x, sd, rng: x / 2.54,
    "sign flipped": lambda x, sd, rng: -x,
    "shuffled": lambda x, sd, rng: rng.permutation(x),
    "rounded to 1 SD": lambda x, sd, rng: np.round(x / sd) * sd,
    "0 in a fifth of rows": lambda x, sd, rng: np.where(rng.random(len(x)) < 0.2, 0, x),
    "spikes in 5% of rows": lambda x, sd, rng: x + 8 * sd * (rng.random(len(x)) < 0.05),
    "drifting to 3 SD": lambda x, sd, rng: x + np.linspace(0, 3 * sd, len(x)),
}
FAULTS = SIX | OTHERS


def in_order(folder, name, label):
    """The rows, labels and which columns are categories, as the app reads them, in the order of time."""
    dataset = load_dataset(table_path(folder, name), ReadOptions(label=sized(label, "class")))
    times = next(iter(clocks(dataset.table).values()), np.arange(dataset.table.n_rows))
    order = np.argsort(times, kind="stable")
    categorical = np.array([column.kind != "number" for column in dataset.features])
    return (
        Cells(dataset.features)[order],
        dataset.y[order] if dataset.label else np.full(len(order), -1),
        categorical,
    )


def batches(clean, reference, categorical, n_faults, rng):
    """Each as its name, stretch, changed columns and rows. A fault that changes nothing is left out."""
    yield from (("clean", i, (), rows) for i, rows in enumerate(clean))
    rich = [j for j in np.flatnonzero(~categorical) if len(np.unique(reference[:, j])) > 2]
    for name in list(few(FAULTS)) * n_faults:
        i, (j, other) = rng.integers(len(clean)), rng.choice(rich, 2, replace=False)
        rows, changed = clean[i].copy(), [j] if FAULTS[name] else [j, other]
        if FAULTS[name]:
            rows[:, j] = FAULTS[name](rows[:, j], np.nanstd(reference[:, j]), rng)
        else:
            rows[:, changed] = rows[:, changed[::-1]]
        if not np.array_equal(rows, clean[i], equal_nan=True):
            yield name, i, changed, rows


def trials(X, y, categorical, n_stretches, arguments, rng):
    """Each batch's name, with its p-value, whether a changed column is blamed first, and NannyML's alert."""
    stretches = np.arange(len(X) // n_stretches * n_stretches).reshape(n_stretches, -1)
    stretches = stretches[:, :: -(-stretches.shape[1] // arguments.most_rows)]
    taken, later = np.split(
        stretches if arguments.unshuffled else rng.permutation(stretches), [round(0.6 * n_stretches)]
    )
    rows = X[taken.ravel()]
    reference = fit_reference(rows, y[taken.ravel()], categorical)
    cases = list(batches(X[later[: sized(16, 1)]], rows, categorical, arguments.faults, rng))
    later_rows = np.array([case[3] for case in cases])
    peer = run_peer(
        arguments.peers, peers.column_alerts, reference=rows, batches=later_rows, categorical=categorical
    )
    for place, (name, i, changed, batch) in enumerate(cases):
        result = compare_batch(reference, batch, y[later[i]], ALPHA)
        blamed = result.shifted and result.ranking[0] in changed
        yield name, (result.p_value, blamed, peer["alerts"][place] if peer else np.nan)


def share(flags):
    return f"{np.mean(flags):.1%}" if len(flags) and not np.isnan(flags).any() else ""


def report(found):
    """`found` has the outcomes by series, number of stretches and fault."""

    def outcomes(faults, chosen=lambda series, n: True):
        picked = [
            o
            for (series, n, name), some in found.items()
            if name in faults and chosen(series, n)
            for o in some
        ]
        return np.array(picked, float).reshape(-1, 3).T

    groups = {
        "All": lambda series, n: True,
        "Tuned on": lambda s, n: s in TUNED_ON,
        "Kept aside": lambda s, n: s in KEPT_ASIDE,
    }
    groups |= {f"Cut in {k}": lambda s, n, k=k: n == k for k in sorted({key[1] for key in found})}
    groups |= {key[0].split("/")[-1]: lambda s, n, name=key[0]: s == name for key in found}
    rows = []
    for title, chosen in groups.items():
        clean, six, others = (outcomes(faults, chosen) for faults in (["clean"], SIX, OTHERS))
        ours = [share(clean[0] <= ALPHA), share(six[0] > ALPHA), share(others[0] > ALPHA)]
        rows.append([title, clean.shape[1], *ours, share(clean[2]), share(1 - six[2])])
    header = [
        "Clean flagged (5%)",
        "Six faults missed (12%)",
        "Others missed",
        "NannyML: flagged",
        "NannyML: six missed",
    ]
    print_table(["Series", "Clean batches", *header], rows)
    rows = []
    for name in (*FAULTS, "clean"):
        p_values, blamed, alerts = outcomes([name])
        flagged = p_values <= ALPHA
        rows.append(
            [
                name,
                *map(share, (flagged, p_values <= ALPHA / 20, blamed[flagged & (name != "clean")], alerts)),
            ]
        )
    print_table(["Fault", "Flagged", "Among 20 batches", "Its column first", "NannyML"], rows)


@one_blas_thread()
def main():
    options = parser(__doc__, peers=True)
    options.add_argument(
        "--stretches", type=int, nargs="+", default=sized([15, 40, 120], [20]), help="to cut into"
    )
    options.add_argument("--references", type=int, default=1, help="for each series and cut")
    options.add_argument("--faults", type=int, default=sized(2, 1), help="of each kind for each reference")
    options.add_argument("--most-rows", type=int, default=1000, help="a longer stretch is thinned")
    options.add_argument("--unshuffled", action="store_true", help="the batches follow the reference in time")
    arguments = options.parse_args()
    rng, found = np.random.default_rng(7), defaultdict(list)
    for series, label in few(TUNED_ON | KEPT_ASIDE).items():
        table = in_order(arguments.data, series, label)
        for n_stretches in arguments.stretches * arguments.references:
            for name, outcome in trials(*table, n_stretches, arguments, rng):
                found[series, n_stretches, name].append(outcome)
    report(found)


if __name__ == "__main__":
    main()
