"""How work is spread over the cores."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from .progress import Progress

_ITEMS_WORTH_THREADS = 3

_controller = cache(ThreadpoolController)
_lock, _limit, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """On the small matrices here, BLAS's own threads only get in the way.

    The limit holds for the whole process, so the last of overlapping users gives the old one back.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


def in_parallel[T, R](
    work: Callable[[T, Progress], R], items: Sequence[T], progress: Progress, n_jobs: int | None
) -> list[R]:
    """`work` on each item, on `n_jobs` threads. The results come in the items' order."""
    threads = Parallel(n_jobs if len(items) >= _ITEMS_WORTH_THREADS else 1, require="sharedmem")
    furthest = 0.0

    def report(place: int, share: float) -> None:
        nonlocal furthest
        furthest = max(furthest, (place + share) / len(items))
        progress(furthest)

    def start(place: int) -> R:
        report(place, 0.0)
        return work(items[place], partial(report, place))

    return threads(map(delayed(start), range(len(items))))


def chunks(n_rows: int, step: int) -> list[slice]:
    """Runs of `step` rows. They do not depend on the number of threads, so neither do the results."""
    return [slice(start, start + step) for start in range(0, n_rows, step)]
