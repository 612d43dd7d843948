"""How hot loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

# Reordered sums let loops vectorise. Infinity and NaN keep their meaning.
_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}


class _OptionalCache(FunctionCache):
    """numba's cache, where a file that cannot be read or written only costs a compilation."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            self._drop_index()  # Saving reads the index too, so a damaged one would never be replaced.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            self._drop_index()  # It is written first, and may now point at an older kernel's code.

    def _drop_index(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, keep the code on disk, and run it without the GIL.

    A kernel may call kernels of its own file only: the cache does not notice changes in others.
    """
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # numba found no writable folder for its cache
        compiled._cache = _OptionalCache(function)  # `cache=True` does this with numba's own class.
    return compiled
