"""The largest input that is accepted."""

from .errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 120_000_000
MAX_CLASSES = 500
MAX_BATCHES = 1_000
MAX_BYTES = 4_000_000_000
"""Of the file, after decompression."""
MAX_LINE = 1_000_000
"""Bytes in one line."""
MAX_TEXT = 1_500_000_000
"""Bytes of memory for the distinct texts of all columns."""


def check_size(name: str, n_rows: int, n_columns: int, text_bytes: int) -> None:
    """Raises if what has been read so far passes a limit."""
    for size, limit, what in (
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows, MAX_ROWS, "rows"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
        (text_bytes, MAX_TEXT, "bytes of distinct text"),
    ):
        if size > limit:
            raise exceeded(name, limit, what)


def exceeded(name: str, limit: int, what: str) -> InputError:
    return InputError(
        f"{name} has more than {limit:,} {what}, which is the limit. "
        "Save a sample of its rows, or fewer columns, and open that."
    )
