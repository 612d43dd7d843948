"""The one entry that scripts and the command line share."""

from ellipsa.data.errors import InputError

from .entry import analyze
from .result import Result

__all__ = ["InputError", "Result", "analyze"]
