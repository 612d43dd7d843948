"""How hot loops are compiled."""

from collections.abc import Callable

import numba

# Reordered sums let loops vectorise. Infinity and NaN keep their meaning.
_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, keep the code on disk, and run it without the GIL.

    A kernel may call kernels of its own file only: the cache does not notice changes in others.
    """
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # numba found no writable folder for its cache
        return numba.njit(**_OPTIONS)(function)
