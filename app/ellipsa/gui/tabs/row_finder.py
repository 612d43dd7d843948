"""The Rows tab's search and filters. What they find becomes the selection."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QSignalBlocker, QTimer
from PySide6.QtWidgets import QLineEdit

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.data.rows.matching import Filter, containing
from ellipsa.data.table import Column
from ellipsa.gui.jobs import Job
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import button, explained, holder, label, row
from ellipsa.scene.selection import Selection

_TYPING_MS = 200


class RowFinder(QObject):
    def __init__(self, parent: QObject, state: State) -> None:
        super().__init__(parent)
        self._state = state
        self.columns: Sequence[Column] = ()
        self._filters: dict[str, Filter] = {}
        self._found: Selection | None = None
        self.search = explained(
            QLineEdit(placeholderText="Search rows", clearButtonEnabled=True),
            "Selects the rows with this text or number in any cell. Right-click a column to filter by it.",
            "Search rows",
        )
        self.search.setFixedWidth(130)
        self.note = label(tone="muted")
        layout = row(self.note, button("Clear", self._give_up, flat=True), spacing=2)
        layout.setContentsMargins(10, 0, 4, 0)
        layout.setStretch(0, 1)
        self.bar = holder(layout)
        self.bar.hide()
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self._find)
        self.search.textChanged.connect(lambda: self._pause.start())
        self.search.returnPressed.connect(self._find)
        state.selection_changed.connect(self._follow_selection)

    def add(self, wanted: Filter | None) -> None:
        if wanted:
            self._filters[wanted.column.name] = wanted
            self._find()

    def _find(self) -> None:
        self._pause.stop()
        text, filters, columns = self.search.text().strip(), list(self._filters.values()), self.columns
        terms = [*map(str, filters), *[f"a cell holds {wording.quoted(text)}"] * bool(text)]
        if not (terms and columns):
            self._give_up()
            return

        def matching(job: Job) -> Ints:
            masks = [one.holds() for one in filters]
            masks += [containing(columns, text, lambda _: job.check())] if text else []
            return np.flatnonzero(np.logical_and.reduce(masks))

        self._state.jobs.start("find", matching, partial(self._select, " and ".join(terms)))

    def _select(self, name: str, rows: Ints) -> None:
        self._found = Selection(rows, name)
        self.note.setText(f"{wording.count(len(rows), 'row') if len(rows) else 'No row'} where {name}")
        self.bar.show()
        self._state.select(self._found)

    def _follow_selection(self) -> None:
        """Any other selection ends the search, so that the box never describes other rows."""
        selection, found = self._state.selection, self._found
        if found is not None and not len(found.rows) and selection is None:
            self._found = None
        elif selection is None or selection is not found:
            self._reset()

    def _give_up(self) -> None:
        if self._found is not None and self._state.selection is self._found:
            self._state.select(None)
        self._reset()

    def _reset(self) -> None:
        self._state.jobs.cancel("find")
        self._pause.stop()
        self._filters, self._found = {}, None
        with QSignalBlocker(self.search):
            self.search.clear()
        self.bar.hide()
