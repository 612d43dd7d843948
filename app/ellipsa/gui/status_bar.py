"""Progress and Cancel."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QStatusBar

from .jobs import Jobs
from .widgets import button, holder, label, row

_POLL_MS = 60


class StatusBar(QStatusBar):
    """Polls the jobs, so that quick ones never flash up and busy ones cannot flood the event loop."""

    cancel_asked = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = jobs
        self._title = label(tone="muted", wrap=False)
        self._bar = QProgressBar(textVisible=False, maximum=100, accessibleName="Progress")
        self._bar.setFixedWidth(180)
        self.cancel = button("Cancel", self.cancel_asked.emit, "Stop, and keep what is finished.", flat=True)
        self._busy = holder(row(self._title, self._bar, self.cancel, spacing=10))
        self._busy.hide()
        self.addPermanentWidget(self._busy)
        self.setFixedHeight(28)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        jobs.changed.connect(self._wake)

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
