"""Starts the window."""

import signal
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from ellipsa.gui.dialogs.errors import catch_errors
from ellipsa.resources import ICON

from .window import Window


class _Application(QApplication):
    window: Window | None = None

    def event(self, event: QEvent) -> bool:
        """macOS hands over opened files as events, not as arguments."""
        if isinstance(event, QFileOpenEvent) and self.window:
            self.window.open_files([Path(event.file())])
            return True
        return super().event(event)


def run_application(files: Sequence[Path]) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = _Application(["Ellipsa"])
    application.setDesktopFileName("ellipsa")
    application.setWindowIcon(QIcon(str(ICON)))
    application.window = window = Window()
    catch_errors(window)
    window.show()
    if files:
        window.open_files(files, first_is_reference=True)
    return application.exec()
