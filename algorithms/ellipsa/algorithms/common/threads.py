"""How work is spread over the cores."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial

from joblib import Parallel, delayed
from threadpoolctl import OpenBLASController, ThreadpoolController

from .progress import Progress

_lock, _limit, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """On the small matrices here, BLAS's own threads only get in the way.

    OpenBLAS's limit holds for the whole process, so the last of overlapping users gives the old one back.
    """
    global _users
    shared_pools, thread_pools = _blas_pools()
    with _lock:
        if not _users:
            for pool in shared_pools:
                # A limit of 1 may be someone else's, who will lift it. It must not come back after that.
                if (threads := pool.num_threads) > 1:
                    _resize(pool, 1)
                    _limit.callback(_resize, pool, threads)
        _users += 1
    try:
        with thread_pools.limit(limits=1):
            yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@cache
def _blas_pools() -> tuple[list[OpenBLASController], ThreadpoolController]:
    """The pools whose limit is the process's, and those that have a limit for each thread."""
    blas = ThreadpoolController().select(user_api="blas")
    openblas = blas.select(internal_api="openblas")
    shared = openblas.select(threading_layer="pthreads")
    per_thread = [
        *openblas.select(threading_layer="openmp").lib_controllers,
        *blas.select(internal_api="mkl").lib_controllers,
    ]
    return shared.lib_controllers, blas.select(filepath=[pool.filepath for pool in per_thread])


def _resize(pool: OpenBLASController, threads: int) -> None:
    """threadpoolctl obeys only the first thread that set a limit, and the last user may be another."""
    pool.clear_controlling_thread(force=True)
    pool.set_num_threads(threads)
    pool.clear_controlling_thread()


def in_parallel[T, R](
    work: Callable[[T, Progress], R],
    items: Sequence[T],
    progress: Progress,
    n_jobs: int | None,
    fewest: int = 3,
) -> list[R]:
    """`work` on each item, on `n_jobs` threads if there are `fewest` items: 2 suits long jobs.

    The results come in the items' order.
    """
    threads = Parallel(n_jobs if len(items) >= fewest else 1, require="sharedmem")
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
