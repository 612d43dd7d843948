import itertools

import pytest

from ellipsa.data.dataset import load_dataset
from ellipsa.data.options import ReadOptions


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a new file."""
    numbers = itertools.count()

    def write(content, name=None):
        path = tmp_path / (name or f"table{next(numbers)}.csv")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def load(write):
    return lambda content, **options: load_dataset(write(content), ReadOptions(**options))


@pytest.fixture
def load_columns(load):
    """A dataset from lists of cells by name."""

    def load_columns(columns, **options):
        rows = [columns, *zip(*columns.values(), strict=True)]
        return load("".join(",".join(map(str, row)) + "\n" for row in rows), **options)

    return load_columns


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a small file has a late part, which the guesses have not seen."""
    monkeypatch.setattr("ellipsa.data.formats.csv.text.BLOCK_BYTES", 2_048)
    monkeypatch.setattr("ellipsa.data.formats.csv.body.BYTES_A_COLUMN", 1)
    monkeypatch.setattr("ellipsa.data.formats.csv.head.HEAD_CHARACTERS", 2_000)
