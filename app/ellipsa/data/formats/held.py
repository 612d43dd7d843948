"""A table in memory, where a project expects a file."""

from os import PathLike
from pathlib import Path
from typing import Any


class HeldFrame(Path):
    """A pandas DataFrame under a name. Nothing on disk is meant, even if a file has that name."""

    def __init__(self, name: str, frame: Any) -> None:
        super().__init__(name.replace("/", "\N{DIVISION SLASH}").replace("\\", "\N{SET MINUS}"))
        # pandas copies on write, so this is free, and later changes on either side do not reach the other.
        self.frame = frame.copy(deep=False)

    def with_segments(self, *segments: str | PathLike[str]) -> Any:
        return Path(*segments)

    def exists(self, *, follow_symlinks: bool = True) -> bool:
        return False

    is_file = is_dir = exists
