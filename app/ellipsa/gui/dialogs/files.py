"""Asks which files to open, and where to save."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from ellipsa.data.formats import SUFFIXES
from ellipsa.gui.preferences import last_folder

_TABLES = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in SUFFIXES)


def ask_files(parent: QWidget, title: str, projects: bool = False) -> list[Path]:
    kinds = f"Tables and projects ({_TABLES} *.ellipsa)" if projects else f"Tables ({_TABLES})"
    names, _ = QFileDialog.getOpenFileNames(
        parent,
        title,
        str(last_folder()),
        f"{kinds};;All files (*)",
        options=QFileDialog.Option.HideNameFilterDetails,
    )
    return [Path(name) for name in names]


def ask_folder(parent: QWidget, title: str) -> list[Path]:
    name = QFileDialog.getExistingDirectory(parent, title, str(last_folder()))
    return [Path(name)] if name else []


def ask_target(parent: QWidget, title: str, suggestion: str) -> Path | None:
    """The suggestion's suffix is the kind of file, and is added to a name typed without one."""
    suffix = Path(suggestion).suffix
    dialog = QFileDialog(parent, title, str(last_folder() / suggestion), f"{suffix[1:].upper()} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path
