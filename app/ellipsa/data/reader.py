"""A file to a `Table`."""

from pathlib import Path

import numpy as np
import pandas as pd

from ellipsa.algorithms.progress import Progress, silent
from ellipsa.data.cells import natural_key
from ellipsa.data.errors import InputError
from ellipsa.data.options import GUESS_ALL, ReadOptions
from ellipsa.data.table import Column, Table


def read_table(
    path: Path | str,
    options: ReadOptions = GUESS_ALL,
    progress: Progress = silent,
    like: ReadOptions = GUESS_ALL,
) -> Table:
    path = Path(path)
    try:
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read: {error}") from error
    columns = []
    for name, cells in frame.items():
        if cells.dtype.kind in "if":
            columns.append(Column(name, "number", cells.to_numpy(float, copy=True)))
        else:
            codes, levels = pd.factorize(cells)
            columns.append(Column(name, "text", codes.astype(np.int32), tuple(map(str, levels))))
    return Table(
        path, path.name, tuple(columns), np.arange(len(frame)) + 2, (), ReadOptions(",", ".", "utf_8", 1)
    )


def preview_lines(path: Path | str, options: ReadOptions = GUESS_ALL) -> list[str]:
    return Path(path).read_text(errors="replace").splitlines()[:20]


def table_files(folder: Path | str) -> list[Path]:
    return sorted(Path(folder).glob("*.csv"), key=lambda path: natural_key(path.name))
