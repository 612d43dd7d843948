"""A card for a finding, and the scrolling list that holds cards."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QSizePolicy, QWidget

from ellipsa.wording.severity import MARKS, Severity

from .basics import Item, column, holder, label, row

_MEANINGS = {"alert": "Needs action", "warning": "Worth a look", "plain": "", "good": "All clear"}


def marked(severity: Severity, item: Item) -> QLayout:
    """`item` behind a sign that tells the severity by its shape as well as its colour."""
    sign = label(MARKS[severity], "muted" if severity == "plain" else severity, _MEANINGS[severity], False)
    sign.setAccessibleName(_MEANINGS[severity])
    sign.setFixedWidth(13)
    sign.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
    return row(sign, item, spacing=5)


class Scrolled(QScrollArea):
    """A column of widgets that scrolls up and down only."""

    content_changed = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(1)

    def fill(self, *items: Item, spacing: int = 6) -> None:
        position = self.verticalScrollBar().value()
        if old := self.takeWidget():
            old.deleteLater()  # It may hold the button whose click led here.
        content = holder(column(*items, None, spacing=spacing))
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWidget(content)
        self.verticalScrollBar().setValue(position)
        self.content_changed.emit()

    @property
    def needed_height(self) -> int:
        content = self.widget()
        # As if the bar were there. Otherwise it would stay, to scroll the lines that it has itself wrapped.
        width = self.width() - self.verticalScrollBar().sizeHint().width()
        return max(content.heightForWidth(width), 0) if content else 0

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.content_changed.emit()
        return super().viewportEvent(event)

    def choose(self, cards: Sequence[CardFrame], chosen: int | None) -> None:
        for index, card in enumerate(cards):
            card.set_chosen(index == chosen)
        if chosen is not None and chosen < len(cards):
            # Once the layout has made room for its details.
            card = cards[chosen]
            QTimer.singleShot(20, card, lambda: self._reveal(card))

    def top_of(self, widget: QWidget) -> int:
        return widget.mapTo(self.widget() or self, QPoint()).y()

    def covered(self, widget: QWidget) -> tuple[int, int]:
        """The pixels at the top and the bottom in which `widget` could not be seen."""
        return 0, 0

    def _reveal(self, card: CardFrame) -> None:
        if card.isVisible():
            above, below = self.covered(card)
            self.ensureVisible(0, self.top_of(card) + card.height() + below, 0, 0)
            self.ensureVisible(0, self.top_of(card) - above, 0, 0)


class CardFrame(QFrame):
    """A finding that can be chosen by mouse or keyboard, and then shows its details."""

    pressed = Signal()

    def __init__(self, name: str, *items: Item, details: Callable[[], QLayout] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._make_details = details
        self._details: QWidget | None = None
        self._layout = column(*items, margin=7, spacing=2)
        self.setLayout(self._layout)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_chosen(self, chosen: bool) -> None:
        if chosen == bool(self.property("chosen")):
            return
        self.setProperty("chosen", chosen)
        self.style().polish(self)
        if chosen and self._details is None and self._make_details:
            self._details = holder(self._make_details())
            self._layout.addWidget(self._details)
        if self._details:
            self._details.setVisible(chosen)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.pressed.emit()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.focusNextPrevChild(event.key() == Qt.Key.Key_Down)
        else:
            super().keyPressEvent(event)
