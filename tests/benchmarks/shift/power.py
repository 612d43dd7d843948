"""Shifted batches missed, beside four usual tests, and how often the changed column is ranked first."""

import warnings
from collections import defaultdict

import numpy as np

from ellipsa.algorithms import ShiftDetector
from tests.benchmarks.common import few, load, parser, print_table, sized
from tests.benchmarks.shift.baselines import BASELINES
from tests.benchmarks.shift.faults import FAULTS, ONE_COLUMN, TABLES, Draw, split

COMMON_FAULTS = [
    *("mean by 0.3 SD", "spread by 1.4", "column shuffled"),
    *("noise on a fifth of the rows", "a tenth of the rows assembled", "class mix"),
]
ALPHA = 0.05


def trials(parts, size, rng):
    """For each fault: which tests flag it, and whether Ellipsa blames the changed column first."""
    reference, y = parts[:2]
    detector = ShiftDetector(ALPHA).fit(reference, y)
    baselines = [build(reference) for build in BASELINES.values()]
    for name, fault in {**FAULTS, "clean": Draw.rows}.items():
        draw = Draw(*parts, size, rng)
        batch = fault(draw)
        result = detector.test(batch)
        flags = [result.shifted, *(test(batch) <= ALPHA for test in baselines)]
        yield name, flags, result.columns[:1] == [draw.column]


def percentages(shares):
    return [f"{share:.0%}" for share in shares]


def report(flags, blamed):
    print_table(
        ["Flagged", "Ellipsa", *BASELINES],
        [[name, *percentages(np.mean(found, axis=0))] for name, found in flags.items()],
    )
    rows = []
    for title, names in {"The six common faults": COMMON_FAULTS, "All faults": FAULTS}.items():
        missed = 1 - np.mean([flags[name] for name in names], axis=(0, 1))
        rows.append([title, *percentages(missed), missed[1:].min() / missed[0]])
    print_table(["Missed", "Ellipsa", *BASELINES, "Times fewer (target 2.5 at 100 rows)"], rows)
    print_table(
        ["", "Target", "Measured"], [["Changed column ranked first", "90%", f"{np.mean(blamed):.0%}"]]
    )


def main():
    options = parser(__doc__)
    options.add_argument("--size", type=int, default=sized(100, 40), help="rows in a batch")
    options.add_argument("--references", type=int, default=sized(2, 1), help="for each table")
    arguments = options.parse_args()
    warnings.filterwarnings("ignore", "Duplicate values", module="sklearn")
    rng = np.random.default_rng(1)
    flags, blamed = defaultdict(list), []
    for table in few(TABLES):
        dataset = load(arguments.data, table)
        for _ in range(arguments.references):
            parts = split(dataset.X, dataset.y, arguments.size, rng)
            for name, found, first in trials(parts, arguments.size, rng) if parts else ():
                flags[name].append(found)
                if name in ONE_COLUMN and found[0]:
                    blamed.append(first)
    report(flags, blamed)


if __name__ == "__main__":
    main()
