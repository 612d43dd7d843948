"""The built-in model on the business tables, without their leaks: accuracy, calibration and CPU time."""

import time
from dataclasses import replace

import sklearn.ensemble  # noqa: F401 (its import is not part of the timing)

from ellipsa.algorithms.common.progress import silent
from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.analysis.findings.leaks import find_leaks
from ellipsa.analysis.findings.model.built_in import fit_built_in
from ellipsa.analysis.findings.model.judged import Model
from tests.benchmarks.common import indexed_tables, parser, print_table


@one_blas_thread()
def main():
    rows = []
    for name, table in indexed_tables(parser(__doc__).parse_args().data, "business").items():
        dataset = table.load()
        leaks = [clue.column for clue in find_leaks(dataset, 0, silent).found]
        dataset = replace(dataset, features=tuple(c for c in dataset.features if c.name not in leaks))
        start = time.process_time()
        built_in = fit_built_in(dataset)
        seconds, model = time.process_time() - start, Model(dataset, built_in.scores, built_in)
        if model.numeric:
            figures = [f"error {model.mean_loss:,.0f}", f"error {model.baseline_loss:,.0f}", ""]
        else:
            figures = [
                f"{s:.1%}" for s in (model.accuracy, model.baseline_accuracy, model.scores.trust.mean())
            ]
        rows.append([name, f"{len(dataset.y):,}", ", ".join(leaks), *figures, f"{seconds:.1f}"])
    print_table(["table", "rows", "leaks", "accuracy", "constant answer", "mean trust", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
