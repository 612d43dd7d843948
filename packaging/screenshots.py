"""Takes the manual's screenshots from the real window. It needs a display, such as `xvfb-run`'s."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication
from sklearn.datasets import make_moons

from ellipsa.gui.window import Window
from ellipsa.project.view import CardId
from ellipsa.resources import SAMPLES

IMAGES = Path(__file__).resolve().parents[1] / "docs/images"


def settle(window: Window) -> None:
    loop, timer = QEventLoop(), QTimer(interval=300)
    timer.timeout.connect(lambda: window.jobs.running() or loop.quit())
    timer.start()
    loop.exec()


def shoot(window: Window, name: str) -> None:
    settle(window)
    settle(window)  # The status bar clears a moment after the work ends.
    window.grab().save(str(IMAGES / f"{name}.png"), quality=0)


def main(scratch: Path) -> None:
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(scratch))
    window = Window()
    window.set_appearance("Light")
    window.resize(1280, 800)
    window.show()
    window.open_sample(SAMPLES[0])
    shoot(window, "window")
    assert window.workspace
    state = window.workspace.state
    state.select_card(CardId("weak_spots", 0))
    shoot(window, "weak-spot")
    state.go_back()
    state.show(batch=4)
    window.workspace.panels.tabs.setCurrentWidget(window.workspace.panels.timeline)
    shoot(window, "timeline")

    X, y = make_moons(700, noise=0.16, random_state=0)
    moons = pd.DataFrame(
        {"east": X[:, 0], "north": X[:, 1], "class": pd.Series(["upper", "lower"])[y].values}
    )
    moons.round(2).to_csv(scratch / "moons.csv", index=False)
    window.set_appearance("Dark")
    window.open_files([scratch / "moons.csv"])
    settle(window)
    state.show(mode="membership")
    window.workspace.panels.tabs.setCurrentWidget(window.workspace.panels.clusters)
    shoot(window, "membership")
    window.close()


if __name__ == "__main__":
    application = QApplication([])
    with TemporaryDirectory() as folder:
        main(Path(folder))
