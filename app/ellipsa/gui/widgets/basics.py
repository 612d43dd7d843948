"""Small widgets that the panels share. They show the user's text as text, never as markup."""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from ellipsa.wording.legible import legible

type Item = QWidget | QLayout | None
"""None is stretch."""


def tip(*lines: str) -> str:
    """A tooltip that wraps, with its lines as plain text."""
    return (
        "<qt>" + "<br>".join(escape(legible(line)) for line in lines if line) + "</qt>" if any(lines) else ""
    )


def caption(text: str) -> str:
    """The user's text on a button or in a menu, where & would mark a shortcut."""
    return legible(text).replace("&", "&&")


def explained[Widget: QWidget](widget: Widget, help: str = "", name: str = "") -> Widget:
    """With a tooltip, and a name for screen readers if it shows none itself."""
    widget.setToolTip(tip(help))
    widget.setAccessibleName(name)
    return widget


def styled_frame(name: str, layout: QLayout | None = None) -> QFrame:
    """A frame that the style sheet knows by name."""
    frame = QFrame()
    frame.setObjectName(name)
    if layout:
        frame.setLayout(layout)
    return frame


class _Label(QLabel):
    def setText(self, text: str) -> None:
        super().setText(legible(text))


def label(text: str = "", tone: str = "", help: str = "", wrap: bool = True) -> QLabel:
    widget = explained(_Label(legible(text), textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), help)
    widget.setProperty("tone", tone)
    if wrap:
        widget.setMinimumWidth(1)  # One long word must not widen its panel.
    return widget


def button(text: str, action: Callable[[], object], help: str = "", flat: bool = False) -> QPushButton:
    widget = explained(QPushButton(text, flat=flat, autoDefault=False), help)
    widget.clicked.connect(lambda: action())
    return widget


def folded(title: str, help: str, *items: Item) -> QVBoxLayout:
    """A link that shows and hides `items`."""
    content = holder(column(*items, spacing=4))
    content.hide()
    link = button(f"{title} ▾", lambda: content.setVisible(content.isHidden()), help, flat=True)
    return column(link, content, spacing=2)


def ok_cancel(dialog: QDialog) -> QDialogButtonBox:
    # Made within the dialog, so that the window's style sheet keeps Qt's stock icons off the buttons.
    buttons = QDialogButtonBox(dialog)
    buttons.setStandardButtons(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _filled[Box: QBoxLayout](box: Box, items: Iterable[Item], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


class Choice(QComboBox):
    """A drop-down list of values. Only the user's own choosing is reported."""

    chosen = Signal(object)

    def __init__(self, name: str, help: str = "", letters: int = 8) -> None:
        super().__init__(minimumContentsLength=letters)
        explained(self, help, name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._options: Mapping[Any, str] = {}
        self.currentIndexChanged.connect(self._report)

    @property
    def value(self) -> Any:
        return list(self._options)[self.currentIndex()]

    def offer(self, options: Mapping[Any, str], value: object) -> None:
        with QSignalBlocker(self):
            if list(options.items()) != list(self._options.items()):
                self._options = options
                self.clear()
                self.addItems(list(map(legible, options.values())))
                self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 420))
            self.setCurrentIndex(list(options).index(value) if value in options else 0)

    def _report(self) -> None:
        self.chosen.emit(self.value)


class Banner(QFrame):
    """A problem in a sentence, with a button for what to do next."""

    def __init__(self) -> None:
        super().__init__()
        self.hide()
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._remedy: Callable[[], object] = self.hide
        self._button = button("", lambda: self._remedy())
        layout = row(self.message, self._button, button("Dismiss", self.hide), margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def tell(self, text: str, remedy: tuple[str, Callable[[], object]] | None = None) -> None:
        self.message.setText(text)
        self._button.setVisible(remedy is not None)
        if remedy:
            self._button.setText(remedy[0])
            self._remedy = remedy[1]
        self.show()
