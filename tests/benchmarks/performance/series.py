"""Accuracy without labels on real series, where labels may arise differently as time goes on."""

import numpy as np

from ellipsa.api import analyze
from tests.benchmarks.common import indexed_tables, parser, print_table, sized

PARTS, REFERENCE_PARTS = sized(40, 6), sized(24, 4)


def main():
    rows = []
    for table in indexed_tables(parser(__doc__).parse_args().data, "ordered").values():
        if not table.label:
            continue
        split = {"split_rows": -(-table.load().table.n_rows // PARTS), "reference_parts": REFERENCE_PARTS}
        batches = analyze(table.path, label=table.label, only="batches", **split).to_dict()["batches"]
        truth, reference, estimate, ends = (
            100 * np.array([batch[key] for batch in batches])
            for key in ("accuracy", "reference_accuracy", "estimated_accuracy", "estimated_range")
        )
        covered = 100 * ((ends[:, 0] <= truth) & (truth <= ends[:, 1]))
        figures = np.abs(reference - truth), np.abs(estimate - truth), covered, np.ptp(ends, axis=1) / 2
        rows.append([table.name, *(float(figure.mean()) for figure in figures)])
    print_table(["Table", "No change", "Ellipsa", "Covered (%)", "Half the range"], rows)


if __name__ == "__main__":
    main()
