"""The exit statuses, and which one a finished analysis gets."""

from argparse import Namespace
from typing import TYPE_CHECKING

from .terminal import complain

if TYPE_CHECKING:
    from ellipsa.analysis.result import Analysis

METHOD_FAILED = 1
BAD_INPUT = 2
SHIFTED = 3
INTERRUPTED = 130
CLOSED_PIPE = 141


def exit_status(analysis: Analysis, arguments: Namespace) -> int:
    """Also says on standard error what went wrong."""
    gated = arguments.fail_on_shift
    # A project's earlier batches have had their turn, so they do not fail the check of new ones.
    named = [path.absolute() for path in arguments.batches]
    batches = [
        (source.path, batch)
        for source, batch in zip(analysis.batch_sources, analysis.batches or (), strict=False)
        if source.path in named or source.path.parent in named or (gated and not named)
    ]
    faults = [batch.summary for _, batch in batches if batch.verdict == "unreadable"]
    if gated:
        # A gate must not pass a file that it never tested. A split's short remainder is no such file.
        tested = {path for path, batch in batches if batch.verdict in ("shifted", "no shift found")}
        faults += [
            f"{batch.name} was not tested. {batch.summary}"
            for path, batch in batches
            if batch.verdict == "too few rows" and path not in tested
        ]
        if not batches and analysis.batches is not None:
            faults.append(
                "--fail-on-shift has nothing to check: the reference takes every part of the split."
            )
    if len(analysis.dataset.classes) == 1:
        faults += [text for kind, text in analysis.failures.items() if getattr(kind, "on_request", False)]
    for message in dict.fromkeys((*faults, *analysis.failed)):
        complain(message)
    if gated and any(batch.verdict == "shifted" for _, batch in batches):
        return SHIFTED
    return BAD_INPUT if faults else METHOD_FAILED if analysis.failures else 0
