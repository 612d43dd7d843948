"""How work is spread over the cores."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

R = TypeVar("R")
_CHUNKS_WORTH_THREADS = 3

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


def in_chunks(work: Callable[[slice], R], n_rows: int, step: int, n_jobs: int | None) -> list[R]:
    """`work` on each run of `step` rows. The runs do not depend on `n_jobs`, so neither do the results."""
    chunks = [slice(start, start + step) for start in range(0, n_rows, step)]
    threads = Parallel(n_jobs if len(chunks) >= _CHUNKS_WORTH_THREADS else 1, require="sharedmem")
    return threads(map(delayed(work), chunks))
