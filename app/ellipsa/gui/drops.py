"""Files dropped on the window. Every drop is a copy, since after a move the sender may delete the file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

_COPY = Qt.DropAction.CopyAction


class FileDrops(QObject):
    """Makes a widget take dropped files."""

    def __init__(self, widget: QWidget, receive: Callable[[list[Path]], object]) -> None:
        super().__init__(widget)
        self._receive = receive
        widget.setAcceptDrops(True)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):  # Entering and moving are kinds of it.
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(_COPY)
        event.setAccepted(bool(paths) and event.dropAction() == _COPY)
        if event.isAccepted() and event.type() == QEvent.Type.Drop:
            # Later, since a question asked during the drop would freeze the program that it came from.
            QTimer.singleShot(0, self, partial(self._receive, paths))
        return True
