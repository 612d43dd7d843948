"""Unexpected errors: into a log file, and into a dialog that leaves the window usable."""

import logging
import sys
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox, QPlainTextEdit, QWidget

from ellipsa.data.errors import OUT_OF_MEMORY
from ellipsa.gui.widgets.basics import button, column, label, row

_log = logging.getLogger("ellipsa")


def log_path() -> Path:
    return Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericStateLocation),
        "ellipsa/ellipsa.log",
    )


def catch_errors(window: QWidget) -> None:
    with suppress(OSError):  # Without a writable home there is still the dialog.
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        _log.addHandler(handler)

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, MemoryError):
            box = window.findChild(QMessageBox, "memory") or QMessageBox(window)
            box.setObjectName("memory")
            box.setText(OUT_OF_MEMORY)
            box.show()
            return
        _log.error("Unexpected error", exc_info=error)
        # An error in painting comes again at every frame, so one dialog serves.
        dialog = window.findChild(ErrorDialog) or ErrorDialog(window)
        dialog.details.setPlainText("".join(traceback.format_exception(error)))
        dialog.show()

    sys.excepthook = show


class ErrorDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.details = QPlainTextEdit(readOnly=True)
        copy = button("Copy details", lambda: QApplication.clipboard().setText(self.details.toPlainText()))
        text = "Ellipsa met an error that it did not expect. Your files are untouched, and you can carry on."
        where = label(f"The details are also in {log_path()}", "muted")
        self.setLayout(
            column(label(text), self.details, where, row(copy, None, button("Close", self.close)), margin=14)
        )
        self.resize(640, 380)
