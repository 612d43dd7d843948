"""One callback for both progress and cancelling."""

from collections.abc import Callable
from functools import partial

type Progress = Callable[[float], None]
"""Called often with the share done, 0 to 1, from any thread. It raises `Cancelled` to stop the work."""


class Cancelled(Exception):
    """The caller no longer wants the result."""


def silent(share: float) -> None:
    """The `Progress` of a caller that neither watches nor cancels."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """A step's own 0 to 1, reported as `start` to `end` of the whole."""
    return partial(_report_part, progress, start, end)  # Unlike a closure, it can go to another process.


def _report_part(progress: Progress, start: float, end: float, share: float) -> None:
    progress(start + (end - start) * share)


def runs(n_rows: int, progress: Progress, step: int = 20_000) -> list[tuple[slice, Progress]]:
    """Runs of `step` rows, each with its part of the progress, for work too large to do at once."""
    ends = [(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]
    return [(slice(start, end), part(progress, start / n_rows, end / n_rows)) for start, end in ends]


def shared(progress: Progress, count: int) -> list[Progress]:
    """For `count` steps that run at the same time: the mean of their shares is reported."""
    shares = [0.0] * count

    def report(step: int, share: float) -> None:
        shares[step] = share
        progress(sum(shares) / count)

    return [partial(report, step) for step in range(count)]
