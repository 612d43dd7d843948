"""The largest input that is accepted."""

MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000
MAX_CLASSES = 500
MAX_BATCHES = 1_000
MAX_BYTES = 8 * 2**30
"""Of the file, after decompression."""
MAX_LINE = 2**20
"""Characters in one line."""
MAX_TEXT = 2**31
"""Bytes of memory for the distinct texts of all columns."""
