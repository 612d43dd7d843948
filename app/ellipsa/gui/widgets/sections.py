"""Sections that fold, in a scrolling list whose headings never leave the view."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from .basics import Item, caption, column, explained, holder
from .cards import Scrolled

HEADING_HEIGHT = 26


class Heading(QPushButton):
    """Its owner hides what lies under it while it is `folded`."""

    fold_changed = Signal()

    def __init__(self, title: str, help: str = "") -> None:
        super().__init__(flat=True, autoDefault=False)
        explained(self, help)
        self.setFixedHeight(HEADING_HEIGHT)
        self.setMinimumWidth(1)
        self.folded = False
        self.set_title(title)
        self.clicked.connect(self._press)

    def set_title(self, title: str) -> None:
        self.title = title
        self.setText(f"{'▸' if self.folded else '▾'} {caption(title)}")

    def fold(self, folded: bool) -> None:
        self.folded = folded
        self.set_title(self.title)
        self.fold_changed.emit()

    def _press(self) -> None:
        self.fold(not self.folded)


class Section(QWidget):
    """A heading's place in the list, and the body under it. Each section is refilled on its own."""

    def __init__(self, title: str, help: str = "") -> None:
        super().__init__()
        self.heading = _FloatingHeading(title, help)
        self._body = QWidget()
        self._layout = column(self._body, spacing=0)
        self._layout.setContentsMargins(0, HEADING_HEIGHT, 0, 0)
        self.setLayout(self._layout)
        self.heading.fold_changed.connect(self._follow_heading)

    def fill(self, title: str, items: Sequence[Item]) -> None:
        """With no items the section goes, heading and all."""
        self.heading.set_title(title)
        self._body.hide()
        self._body.deleteLater()  # It may hold the button whose click led here.
        self._body = holder(column(*items, spacing=4))
        self._body.setContentsMargins(0, 0, 0, 6)
        self._layout.addWidget(self._body)
        self._follow_heading()
        self.setVisible(bool(items))
        self.heading.setVisible(bool(items))

    def _follow_heading(self) -> None:
        self._body.setVisible(not self.heading.folded)


class _FloatingHeading(Heading):
    sought = Signal()
    """It was pressed while it waited at the list's edge."""
    waiting = False

    def _press(self) -> None:
        if self.waiting:
            self.fold(False)
            self.sought.emit()
        else:
            super()._press()


class Sections(Scrolled):
    """A heading that would scroll out of sight waits at the edge, where a click brings its section back."""

    def __init__(self, sections: Sequence[Section]) -> None:
        super().__init__()
        self.sections = sections
        self.fill(*sections, spacing=0)
        for section in sections:
            section.heading.setParent(self.viewport())
            section.heading.sought.connect(partial(self._scroll_to, section))
            section.installEventFilter(self)
        self.verticalScrollBar().valueChanged.connect(self._place_headings)
        self.verticalScrollBar().rangeChanged.connect(self._place_headings)

    @property
    def on_show(self) -> list[Section]:
        return [section for section in self.sections if not section.isHidden()]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        changes = (QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide)
        if isinstance(watched, Section) and event.type() in changes:
            self._place_headings()
        return super().eventFilter(watched, event)

    def covered(self, widget: QWidget) -> tuple[int, int]:
        above = sum(section.y() <= self.top_of(widget) for section in self.on_show)
        return above * HEADING_HEIGHT, (len(self.on_show) - above) * HEADING_HEIGHT

    def _place_headings(self) -> None:
        sections, room = self.on_show, self.viewport().size()
        for place, section in enumerate(sections):
            own = section.y() - self.verticalScrollBar().value()
            lowest = room.height() - (len(sections) - place) * HEADING_HEIGHT
            y = max(min(own, lowest), place * HEADING_HEIGHT)
            section.heading.waiting = y != own
            section.heading.setGeometry(0, y, room.width(), HEADING_HEIGHT)

    def _scroll_to(self, section: Section) -> None:
        self.verticalScrollBar().setValue(section.y() - self.on_show.index(section) * HEADING_HEIGHT)
