"""A delimited text file to a `Table`."""

import io
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.data.formats.grid.builder import TableBuilder
from ellipsa.data.formats.grid.decimals import decimal_rule
from ellipsa.data.options import ReadOptions
from ellipsa.data.table import Table

from .body import Body
from .head import read_head, text_layout
from .text import TextBlocks
from .typed import TypedText

PREVIEW_LINES = 30
PREVIEW_WIDTH = 500


def read(path: Path, options: ReadOptions, progress: Progress, like: ReadOptions) -> Table:
    text = TextBlocks(path, options.encoding, part(progress, 0.0, 0.95))
    blocks = iter(text)
    head, declared = read_head(blocks)
    separator, layout = text_layout(path.name, head, options, declared)
    rule = decimal_rule(set(chain.from_iterable(layout.rows)), separator, options, like)
    # A little over: room that is never filled costs no memory.
    n_lines = head.count("\n") * max(1.0, 1.1 * text.size / len(head))
    builder = TableBuilder(path, layout, rule, n_lines, text.report)
    parsing = {
        "decimal": rule.usual,
        "dtype": {place: each.dtype for place, each in enumerate(builder.collectors) if each.dtype},
        "na_values": {place: each.blanks for place, each in enumerate(builder.collectors)},
    }
    data = chain([head.split("\n", layout.first_line)[-1].encode()], blocks)
    body = Body(path.name, data, separator, layout, parsing)
    with closing(body.frames()) as frames:
        for frame, numbers in frames:
            builder.add(frame, numbers)
    reading = ReadOptions(separator, rule.usual, text.encoding or "utf_8", layout.header_row)
    file = TypedText(path, text.encoding, separator, replace(layout, rows=[]))
    return builder.finish(reading, file, text.notices + body.notices, part(progress, 0.95, 1.0))


def preview(path: Path, options: ReadOptions) -> list[str]:
    head, _ = read_head(iter(TextBlocks(path, options.encoding)))
    return [line.rstrip("\n")[:PREVIEW_WIDTH] for line in islice(io.StringIO(head), PREVIEW_LINES)]
