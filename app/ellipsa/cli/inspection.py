"""`ellipsa inspect`."""

from argparse import Namespace

from ellipsa.algorithms.progress import silent
from ellipsa.analysis.sources import SourceReader
from ellipsa.data.summary import describe
from ellipsa.export.files import json_text

from .request import opened


def inspect(arguments: Namespace) -> int:
    print(json_text(describe(SourceReader(opened(arguments).project).reference(silent))), end="")
    return 0
