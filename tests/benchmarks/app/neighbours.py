"""The Neighbours view against the best plane and scikit-learn's t-SNE, in processor time on one thread."""

import time

import numpy as np
from sklearn.manifold import TSNE
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from ellipsa.algorithms.common.arrays import sample_rows
from ellipsa.algorithms.common.progress import silent
from ellipsa.data.dataset import build_dataset
from ellipsa.scene.planes import best_projection, neighbours_projection
from tests.benchmarks.common import few, load, parser, print_table, sized

TABLES = ["letter", "mnist-1500", "segment", "vehicle", "yeast", "phoneme"]


def accuracy(xy, y):
    """Of five neighbours in the picture, cross-validated, in points."""
    folds = StratifiedKFold(sized(5, 2), shuffle=True, random_state=0)
    return 100 * cross_val_score(KNeighborsClassifier(5), xy, y, cv=folds).mean()


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def measure(folder, name, n_rows):
    whole = load(folder, name)
    dataset = build_dataset(whole.table.take(sample_rows(len(whole.y), n_rows)), whole.options)
    plane = best_projection(dataset, silent).xy
    ours, seconds = timed(neighbours_projection, dataset, silent)
    theirs, their_seconds = timed(TSNE(random_state=0).fit_transform, dataset.X)
    scores = [accuracy(xy, dataset.y) for xy in (plane / plane.std(axis=0), ours.xy, theirs)]
    return [name, len(dataset.y), *scores, seconds, their_seconds]


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--tables", nargs="+", default=few(TABLES), metavar="NAME")
    options.add_argument("--rows", type=int, default=sized(10_000, 80), help="at most, of each table")
    arguments = options.parse_args()
    with threadpool_limits(1):
        lines = [measure(arguments.data, name, arguments.rows) for name in arguments.tables]
    lines.append(["mean", "", *np.mean([line[2:5] for line in lines], axis=0), "", ""])
    print_table(["Table", "Rows", "Best plane", "Neighbours", "t-SNE", "Neighbours, s", "t-SNE, s"], lines)
