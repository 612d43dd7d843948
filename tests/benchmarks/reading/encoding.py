"""The accuracy of scikit-learn's default SVC on Ellipsa's encoding, against standardising and one-hot."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, cross_val_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from ellipsa.algorithms.common.arrays import sample_rows
from ellipsa.data.encoding.encoder import fit_encoder
from tests.benchmarks.common import TINY, load, parser, print_table

MOST_ROWS = 1_500
DAMAGE = {"as it is": (0.0, 0.0), "15% of numbers missing": (0.15, 0.0), "0.2% of numbers wild": (0.0, 0.002)}


def plain_encoding(features):
    """Numbers standardised with gaps at the mean, and an indicator for each category and for missing."""
    blocks = [
        np.nan_to_num(scale(column.values[:, None]))
        if column.kind == "number"
        else pd.get_dummies(column.values)
        for column in features
    ]
    return np.hstack(blocks).astype(float)


def damaged(column, missing, wild, rng):
    if column.kind != "number":
        return column
    draws = rng.random(len(column.values))
    values = np.where(draws < wild, 1_000 * np.nanmax(np.abs(column.values)), column.values)
    return replace(column, values=np.where(draws > 1 - missing, np.nan, values))


def accuracy(X, y):
    return 100 * cross_val_score(SVC(), X, y, cv=KFold(3, shuffle=True, random_state=0)).mean()


def main():
    folder = parser(__doc__).parse_args().data
    names = (
        ["business/stand-in"] if TINY else [path.name.split(".")[0] for path in sorted(folder.glob("*.csv*"))]
    )
    rng, scores = np.random.default_rng(0), []
    for name in names:
        dataset = load(folder, name)
        rows = sample_rows(len(dataset.y), MOST_ROWS)
        scores.append([])
        for missing, wild in DAMAGE.values():
            features = [damaged(column.take(rows), missing, wild, rng) for column in dataset.features]
            encodings = (fit_encoder(features).encode(features), plain_encoding(features))
            scores[-1] += [accuracy(X, dataset.y[rows]) for X in encodings]
    header = ["Table", *(f"{who}, {what}" for what in DAMAGE for who in ("Ellipsa", "plain"))]
    lines = zip([*names, "mean"], [*scores, np.mean(scores, axis=0)], strict=True)
    print_table(header, [[name, *(f"{score:.1f}" for score in line)] for name, line in lines])


if __name__ == "__main__":
    main()
