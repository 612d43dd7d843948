"""The exit statuses, and which one a finished analysis gets."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .terminal import complain

if TYPE_CHECKING:
    from ellipsa.analysis.findings.batches.standing import Standing
    from ellipsa.analysis.result import Analysis

METHOD_FAILED = 1
BAD_INPUT = 2
STOPPED_BY_GATE = 3
INTERRUPTED = 130
CLOSED_PIPE = 141


def gate_of(arguments: Namespace) -> str | None:
    """The option that asks for the batches to pass or fail, if there is one."""
    if arguments.fail_on_drop is not None:
        return "--fail-on-drop"
    return None if arguments.fail_on_shift is None else "--fail-on-shift"


def exit_status(analysis: Analysis, arguments: Namespace) -> int:
    """Also says on standard error what went wrong."""
    gate = gate_of(arguments)
    # A project's earlier batches have had their turn, so they do not fail the check of new ones.
    named = [path.absolute() for path in arguments.batches]
    batches = [
        (source.path, batch)
        for source, batch in zip(analysis.batch_sources, analysis.standings, strict=False)
        if source.path in named or source.path.parent in named or (gate and not named)
    ]
    faults = [batch.finding.summary for _, batch in batches if batch.finding.verdict == "unreadable"]
    if gate and analysis.batches is not None:
        faults += _untested(batches, gate)
    if arguments.fail_on_drop is not None:
        faults += _unjudged(analysis, [batch for _, batch in batches])
    if len(analysis.dataset.classes) == 1:
        faults += [text for kind, text in analysis.failures.items() if getattr(kind, "on_request", False)]
    drops = [text for _, batch in batches if (text := _too_large_a_drop(batch, arguments.fail_on_drop))]
    for message in dict.fromkeys((*faults, *analysis.failed, *drops)):
        complain(message)
    if drops or any(_too_large_a_shift(batch, arguments.fail_on_shift) for _, batch in batches):
        return STOPPED_BY_GATE
    return BAD_INPUT if faults else METHOD_FAILED if analysis.failures else 0


def _untested(batches: Sequence[tuple[Path, Standing]], gate: str) -> Iterator[str]:
    """A gate must not pass a file that it never tested. A split's short remainder is no such file."""
    tested = {path for path, batch in batches if batch.finding.verdict in ("shifted", "no shift found")}
    for path, batch in batches:
        if batch.finding.verdict == "too few rows" and path not in tested:
            yield f"{batch.finding.name} was not tested. {batch.finding.summary}"
    if not batches:
        yield f"{gate} has nothing to check: the reference takes every part of the split."


def _unjudged(analysis: Analysis, batches: Sequence[Standing]) -> Iterator[str]:
    if len(analysis.dataset.classes) == 1:
        yield "--fail-on-drop has no model to judge, since the reference has no label. Add --label COLUMN."
        return
    for batch in batches:
        if batch.performance and batch.performance.stands_in:
            yield f"{batch.finding.name} has no outputs of your model, so --fail-on-drop cannot judge it."
        elif batch.shifted and not batch.performance:
            yield f"{batch.finding.name} has too few rows for --fail-on-drop to judge."


def _too_large_a_shift(batch: Standing, least: str | float | None) -> bool:
    from ellipsa.algorithms.shift.diagnosis.changes import LARGE, MODERATE  # The window starts without numpy.

    if isinstance(least, str):
        least = {"slight": 0.0, "moderate": MODERATE, "large": LARGE}[least]
    return least is not None and batch.shifted and batch.finding.size >= least


def _too_large_a_drop(batch: Standing, least: float | None) -> str:
    did = batch.performance
    # Rounded, or a fall from 90% to 85% would be just under 5 points.
    if least is None or did is None or did.stands_in or round(did.drop, 9) < least:
        return ""
    return f"{batch.finding.name} fails --fail-on-drop {least:g}, at {did.drop:.1f}. {did.sentence}"
