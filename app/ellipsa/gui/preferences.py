"""What the window remembers between runs."""

from pathlib import Path

from PySide6.QtCore import QSettings

_MAX_RECENT = 8


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "ellipsa", "ellipsa")


def recent_files() -> list[Path]:
    stored = preferences().value("recent", [], list)
    return [Path(name) for name in stored if Path(name).is_file()] if isinstance(stored, list) else []


def remember_file(path: Path) -> None:
    paths = list(dict.fromkeys([path, *recent_files()]))[:_MAX_RECENT]
    preferences().setValue("recent", [str(path) for path in paths])


def last_folder() -> Path:
    return next((path.parent for path in recent_files()), Path.home())
