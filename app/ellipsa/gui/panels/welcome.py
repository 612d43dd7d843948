"""What the window shows before a file is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from ellipsa.gui.preferences import recent_files
from ellipsa.gui.widgets.basics import button, caption, column, holder, label, row, styled_frame
from ellipsa.gui.widgets.cards import CardFrame
from ellipsa.resources import ICON, SAMPLES, Sample

_WIDTH = 700


class Welcome(QWidget):
    def __init__(
        self,
        browse: Callable[[], None],
        open_file: Callable[[Path], None],
        open_sample: Callable[[Sample], None],
    ) -> None:
        super().__init__()
        samples = []
        for sample in SAMPLES:
            samples.append(
                CardFrame(sample.title, label(sample.title, "strong"), label(sample.about, "muted"))
            )
            samples[-1].pressed.connect(partial(open_sample, sample))
        recent: list[QWidget] = [
            button(caption(path.name), partial(open_file, path), str(path), flat=True)
            for path in recent_files()
        ]
        lists = row(
            column(label("SAMPLES", "heading"), *samples, None),
            column(
                label("RECENT", "heading"),
                *(recent or [label("Files that you open appear here.", "muted")]),
                None,
            ),
            spacing=28,
        )
        lists.setStretch(0, 2)
        lists.setStretch(1, 1)
        content = holder(column(_drop_zone(browse), lists, spacing=20))
        content.setFixedWidth(_WIDTH)
        self.setLayout(column(None, row(None, content, None), None, margin=12))


def _drop_zone(browse: Callable[[], None]) -> QFrame:
    icon = QLabel(pixmap=QIcon(str(ICON)).pixmap(64))
    about = (
        "See how its classes lie, which small groups a model will get wrong, "
        "and which later batches have shifted."
    )
    lines = [
        icon,
        label("Drop a table here", "title"),
        label(about),
        label("CSV, Excel, OpenDocument or Parquet. Nothing leaves this computer.", "muted"),
    ]
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    choose = button("Open a file…", browse)
    choose.setDefault(True)
    return styled_frame("dropZone", column(*lines, row(None, choose, None), margin=24, spacing=8))
