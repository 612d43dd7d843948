"""Seconds for each public name of `ellipsa.algorithms`, on generated tables of every size and shape."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ellipsa.algorithms import OCClustEClassifier, SEPClassifier, ShiftDetector, find_disjuncts
from ellipsa.data.dataset import load_dataset
from tests.benchmarks.common import best_time, parser, print_table
from tests.benchmarks.scale_tables import WARM_UP, add_table_options, table_file

STEPS = ["SEP-C fit", "predict", "OCClustE fit", "predict", "Disjuncts", "Shift fit", "test"]


def measure(path):
    data = load_dataset(path)
    X, y, half = data.X, data.y, len(data.y) // 2
    sepc, occluste, detector = SEPClassifier(n_jobs=2), OCClustEClassifier(n_jobs=2), ShiftDetector()
    steps = [
        *(lambda: sepc.fit(X, y), lambda: sepc.predict(X)),
        *(lambda: occluste.fit(X, y), lambda: occluste.predict(X)),
        lambda: find_disjuncts(X, y, n_jobs=2),
        *(lambda: detector.fit(X[:half], y[:half]), lambda: detector.test(X[half:], y[half:])),
    ]
    return [best_time(step, repeats=1)[0] for step in steps]


if __name__ == "__main__":
    arguments = add_table_options(parser(__doc__, needs_data=False)).parse_args()
    with TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        measure(table_file(WARM_UP, folder))  # Loads the kernels.
        print_table(["Seconds", *STEPS], [[n, *measure(table_file(n, folder))] for n in arguments.tables])
