import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QMessageBox

from ellipsa.gui.window import Window

PATIENCE_MS = 120_000  # The first test compiles the kernels.


class App:
    """The real window, with ways to wait for it."""

    def __init__(self, qtbot):
        self._qtbot = qtbot
        self.window = Window()
        self.window.resize(1280, 720)
        self.window.show()
        self.wait_until(lambda: self.window.workspace is not None)
        self.window.jobs.cancel("warming")
        self.workspace = self.window.workspace
        self.state = self.workspace.state

    @property
    def panels(self):
        return self.workspace.panels

    def wait_until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        self._qtbot.wait(1)
        self.wait_until(lambda: not self.window.jobs.running())
        return self.state.analysis

    def open(self, *paths):
        self.window.open_files(paths, first_is_reference=True)
        return self.settle()


@pytest.fixture
def answers(monkeypatch):
    """Answers to questions about unsaved work, used from the end. With none left, the work is discarded."""
    queue = []
    discard = QMessageBox.StandardButton.Discard
    monkeypatch.setattr(QMessageBox, "question", lambda *_: queue.pop() if queue else discard)
    return queue


@pytest.fixture
def app(qtbot, tmp_path, answers):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences"))
    app = App(qtbot)
    yield app
    answers.clear()
    app.window.close()
    app.window.deleteLater()
    assert not app.window.jobs.threads_alive
    # Or every later window would have to restyle this one's widgets too.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def toured(app, tour_files):
    app.open(*tour_files)
    return app
