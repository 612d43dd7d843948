"""Small generated tables that take the place of the public ones under `--tiny`."""

import zlib
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import expit

ROWS = 300
SCORED_ROWS = 1_000
IMAGE_PIXELS = 28 * 28

_folder = TemporaryDirectory()


def numbers(rng, n_rows=ROWS):
    """Two classes that overlap in four columns."""
    y = (rng.random(n_rows) < 0.4).astype(int)
    X = rng.normal(size=(n_rows, 4)) + 1.3 * y[:, None]
    return pd.DataFrame(X.round(3)).add_prefix("x").assign(**{"class": y})


def business(rng):
    """With a category, blanks and named classes."""
    table = numbers(rng)
    table.insert(0, "region", rng.choice(["north", "south", "west"], ROWS))
    table["x3"] = table["x3"].mask(rng.random(ROWS) < 0.05)
    table["class"] = np.where(table["class"], "yes", "no")
    return table


def ordered(rng):
    """A row a day, and a step in one column halfway."""
    table = business(rng)
    table.insert(0, "date", pd.date_range("2024-01-01", periods=ROWS))
    table.loc[ROWS // 2 :, "x0"] += 2
    return table


def scored(rng):
    """With a calibrated model's output, under the column names of the employment tables."""
    table = numbers(rng, SCORED_ROWS).drop(columns="class")
    chance = expit(table.sum(axis=1) - 2).round(4)
    return table.assign(
        employed=(rng.random(SCORED_ROWS) < chance).astype(int),
        year=np.sort(rng.integers(2015, 2019, SCORED_ROWS)),
        prediction=(chance > 0.5).astype(int),
        predicted_probability=chance,
    )


def images(rng):
    y = rng.integers(2, size=ROWS)
    pixels = rng.integers(128, size=(2, IMAGE_PIXELS))[y] + rng.integers(128, size=(ROWS, IMAGE_PIXELS))
    return pd.DataFrame(pixels).add_prefix("pixel").assign(**{"class": y})


MAKERS = {"business": business, "ordered": ordered, "scored": scored, "mnist-1500": images}


@cache
def table_file(name):
    make = MAKERS.get(name.partition("/")[0], numbers)
    path = Path(_folder.name, f"{name.replace('/', '-')}.csv")
    make(np.random.default_rng(zlib.crc32(name.encode()))).to_csv(path, index=False)
    return path
