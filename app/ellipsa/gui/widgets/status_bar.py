"""The line of overview, messages, progress and Cancel."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QStatusBar

from ellipsa.gui.jobs import Jobs
from ellipsa.wording.legible import legible

from .basics import button, explained, holder, label, row, tip

_POLL_MS = 60
_MESSAGE_MS = 6000


class _Line(QLabel):
    """One line of plain text, shortened to fit, with all of it in the tooltip."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, indent=8)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.whole = ""

    def say(self, text: str) -> None:
        self.whole = text = legible(text)
        self.setToolTip(tip(text))
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width() - 12))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.say(self.whole)


class StatusBar(QStatusBar):
    """Polls the jobs, so that quick ones never flash up and busy ones cannot flood the event loop."""

    cancel_asked = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = jobs
        self.overview = _Line()
        self._title = label(tone="muted", wrap=False)
        self._bar = explained(QProgressBar(textVisible=False, maximum=100), name="Progress")
        self._bar.setFixedWidth(140)
        self.cancel = button("Cancel", self.cancel_asked.emit, "Stop, and keep what is finished.", flat=True)
        self._busy = holder(row(self._title, self._bar, self.cancel, spacing=10))
        self._busy.hide()
        self.addWidget(self.overview, 1)
        self.addPermanentWidget(self._busy)
        self.setFixedHeight(28)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        jobs.changed.connect(self._wake)

    def announce(self, text: str) -> None:
        self.showMessage(f"  {text}", _MESSAGE_MS)

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _poll(self) -> None:
        status = self._jobs.status
        self._busy.setVisible(status is not None)
        if status:
            self._title.setText(status[0])
            self._bar.setValue(round(100 * status[1]))
        if not self._jobs.running():
            self._timer.stop()
