"""The peers' side of `common.run_peer`. It runs on Python 3.12, with other releases of numpy and pandas."""

import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd


def save(folder, values):
    """One file a value. A pickle would not cross between releases of pandas."""
    folder.mkdir()
    for name, value in values.items():
        if isinstance(value, pd.DataFrame):
            value.to_csv(folder / f"{name}.csv", index=False)
        else:
            array = np.asarray(value)
            np.save(folder / f"{name}.npy", array.astype(str) if array.dtype == object else array)


def load(folder):
    return {path.stem: _read(path) for path in folder.iterdir()}


def _read(path):
    if path.suffix == ".csv":
        return pd.read_csv(path, keep_default_na=False, na_values=[""], float_precision="round_trip")
    array = np.load(path)
    return array if array.ndim else array.item()


if __name__ == "__main__":
    module, function, scratch = sys.argv[1:]
    results = getattr(import_module(module), function)(**load(Path(scratch, "arguments")))
    save(Path(scratch, "results"), results)
