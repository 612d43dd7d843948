"""`ellipsa inspect`."""

from argparse import Namespace

from ellipsa.algorithms.common.progress import silent
from ellipsa.analysis.sources import SourceReader
from ellipsa.data.summary import describe
from ellipsa.export.files import json_text

from .request import opened
from .terminal import say


def inspect(arguments: Namespace) -> int:
    say(json_text(describe(SourceReader(opened(arguments).project).reference(silent))))
    return 0
