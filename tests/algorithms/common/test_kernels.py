import errno
import os

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from ellipsa.algorithms.common.kernels import kernel


def doubled(x):
    return 2 * x


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def start(x=21):
    """A new run's result, and whether its code came from the cache."""
    compiled = kernel(doubled)
    return compiled(x), bool(compiled.stats.cache_hits)


def fill_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_file_is_compiled_again_and_replaced(cache, suffix, kept):
    assert start() == (42, False)
    (path,) = cache.rglob(f"*.{suffix}")
    os.truncate(path, int(kept * path.stat().st_size))
    assert [start(), start()] == [(42, False), (42, True)]


def test_a_full_disk_only_costs_a_compilation(monkeypatch):
    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", fill_disk)
    assert [start(), start()] == [(42, False), (42, False)]


def test_a_half_saved_entry_never_runs_older_code(cache, monkeypatch):
    start(21)
    next(cache.rglob("*.nbi")).unlink()  # The code for integers stays, under the name that floats now get.
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", fill_disk)
        assert start(0.25) == (0.5, False)
    assert start(0.25) == (0.5, False)


def test_no_writable_folder_is_needed(monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: fill_disk())
    assert [start(), start()] == [(42, False), (42, False)]
