"""Writes a file whole or not at all, and never over an input."""

import json
import os
import secrets
import shutil
import signal
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from ellipsa.data.errors import InputError

_NEW_FILE_MODE = 0o666
"""The umask and the folder's own rules narrow it, as for any program's new file."""


def json_text(document: dict[str, Any]) -> str:
    """numpy's scalars and arrays become plain numbers and lists."""
    return json.dumps(document, indent=2, allow_nan=False, default=lambda value: value.tolist()) + "\n"


def check_target(path: Path, inputs: Iterable[Path]) -> None:
    """Raises `InputError` for a place that can be seen to be wrong before any work is done."""
    if not path.parent.is_dir():
        raise InputError(f"{path.name} was not written: the folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} was not written: it is a folder or a device, not a file.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path.name} was not written: it is one of the input files. Choose another name.")
    # The mode is looked at too, since `access` allows the superuser everything.
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise InputError(f"{path.name} was not written: it is read-only. Choose another name.")


@contextmanager
def whole_file(path: Path, inputs: Iterable[Path]) -> Iterator[BinaryIO]:
    """An open file that takes the place of `path` only if the block ends well.

    Until then it has no name, so that a process that is ended leaves nothing behind.
    """
    try:
        check_target(path, inputs)
        target = path.resolve()
        linkable = _linkable_file(target.parent)
        with linkable or TemporaryFile(dir=target.parent) as file:
            yield file
            file.flush()
            if linkable:
                os.fsync(file.fileno())
            check_target(path, ())
            with _termination_put_off():
                _put_in_place(file, target, link=linkable is not None)
    except OSError as error:
        raise InputError(f"{path.name} was not written to {path.parent}: {error.strerror}.") from error


def write_whole(path: Path, content: bytes, inputs: Iterable[Path]) -> None:
    with whole_file(path, inputs) as file:
        file.write(content)


def _linkable_file(folder: Path) -> BinaryIO | None:
    """A file that can be given its name later, where the system and the file system have such files."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, _NEW_FILE_MODE), "w+b")
    return None


def _put_in_place(file: BinaryIO, target: Path, link: bool) -> None:
    draft = target.with_name(f".ellipsa-{secrets.token_hex(8)}")
    old = target.stat() if target.exists() else None
    mode = stat.S_IMODE(old.st_mode) if old else _NEW_FILE_MODE
    try:
        if link:
            if old:
                os.fchmod(file.fileno(), mode)
            with suppress(OSError):  # Without /proc, it is copied.
                os.link(f"/proc/self/fd/{file.fileno()}", draft, follow_symlinks=True)
        if not draft.exists():
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as copy:
                file.seek(0)
                shutil.copyfileobj(file, copy)
                copy.flush()
                os.fsync(copy.fileno())
        if old:
            if sys.platform != "win32":
                with suppress(OSError):  # Only a member can give a file to a group.
                    os.chown(draft, -1, old.st_gid)
            draft.chmod(mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _termination_put_off() -> Iterator[None]:
    """SIGTERM takes effect after the block. Only the main thread can arrange that."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) is None:
        yield
        return
    received = []
    usual = signal.signal(signal.SIGTERM, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
        if received:
            signal.raise_signal(signal.SIGTERM)
