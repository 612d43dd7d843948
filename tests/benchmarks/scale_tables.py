"""Generated tables of any size, for the speed benchmarks."""

from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.common import few, sized

PLANTED_ROWS = 15


def overlapping(n_rows, n_columns=20, n_classes=2, seed=0):
    """Classes of two correlated modes each that overlap. The first rows are a small group among class 0."""
    rng = np.random.default_rng(seed)
    y, mode = rng.integers(n_classes, size=n_rows), rng.integers(2, size=n_rows)
    centres = rng.normal(size=(n_classes, 2, n_columns)) * 2 / np.sqrt(n_columns)
    mixing = np.eye(n_columns) + rng.normal(size=(n_columns, n_columns)) * 0.5 / np.sqrt(n_columns)
    Z = centres[y, mode] + rng.normal(size=(n_rows, n_columns))
    away = centres[0, 0] - centres[1].mean(axis=0)
    Z[:PLANTED_ROWS] = centres[0, 0] + 0.5 * away + 0.2 * rng.normal(size=(PLANTED_ROWS, n_columns))
    y[:PLANTED_ROWS] = 1
    table = pd.DataFrame((Z @ mixing).round(4), columns=[f"x{i + 1}" for i in range(n_columns)])
    return table.assign(**{"class": np.char.add("c", y.astype(str))})


def categorical(n_rows, n_columns=20):
    """All but three columns cut into two to six named levels."""
    table = overlapping(n_rows, n_columns)
    for place, name in enumerate(table.columns[3:-1]):
        levels = 2 + place % 5
        table[name] = pd.qcut(table[name], levels, labels=list("uvwxyz"[:levels]))
    return table


def even_categories(n_rows, n_columns=20, n_levels=6, seed=0):
    """Independent categories with equally common levels, and a label that five of them tilt."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(n_levels, size=(n_rows, n_columns))
    log_odds = sum(rng.normal(scale=0.6, size=n_levels)[column] for column in codes.T[:5])
    y = log_odds - log_odds.mean() > rng.logistic(size=n_rows)
    table = pd.DataFrame(np.char.add("v", codes.astype(str)), columns=[f"x{i + 1}" for i in range(n_columns)])
    return table.assign(**{"class": np.where(y, "c1", "c0")})


TABLES = {
    "150 x 4": lambda: overlapping(150, 4),
    "5,000 x 20": lambda: overlapping(5_000),
    "100,000 x 20": lambda: overlapping(100_000),
    "1,000,000 x 20": lambda: overlapping(1_000_000),
    "2,000 x 1,000": lambda: overlapping(2_000, 1_000),
    "50,000 x 20, 100 classes": lambda: overlapping(50_000, n_classes=100),
    "100,000 x 20, categorical": lambda: categorical(100_000),
    "100,000 x 20, even categories": lambda: even_categories(100_000),
}
WARM_UP = sized("5,000 x 20", "150 x 4")


def table_file(name, folder):
    """Written once, so that a kept folder serves later runs."""
    path = folder / (name.replace(",", "").replace(" ", "-") + ".csv")
    if not path.exists():
        TABLES[name]().to_csv(path, index=False)
    return path


def add_table_options(options):
    options.add_argument("--keep", type=Path, metavar="DIR", help="keep the generated tables here")
    options.add_argument("--tables", nargs="*", choices=TABLES, default=few(list(TABLES)), metavar="NAME")
    return options
