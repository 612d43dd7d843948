"""Writes a file whole or not at all, and never over an input."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from ellipsa.data.errors import InputError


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


@contextmanager
def whole_file(path: Path, inputs: Iterable[Path]) -> Iterator[BinaryIO]:
    """An open file that takes the place of `path` only if the block ends well."""
    try:
        check_target(path, inputs)
        target = path.resolve()
        with TemporaryDirectory(prefix=".ellipsa-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{path.name} was not written to {path.parent}: {error.strerror}.") from error


def write_whole(path: Path, content: bytes, inputs: Iterable[Path]) -> None:
    with whole_file(path, inputs) as file:
        file.write(content)
