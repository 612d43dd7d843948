"""The selection's explanation, the findings and the batches, sharing the height by need."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from ellipsa.gui.editing import SelectionActions
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import column, styled_frame
from ellipsa.gui.widgets.cards import Scrolled
from ellipsa.gui.widgets.sections import HEADING_HEIGHT, Heading
from ellipsa.plots.theme import Theme

from .batches import BatchPanel
from .findings import FindingsPanel
from .selection import SelectionPanel

_BATCHES_HEADING = HEADING_HEIGHT + 5
_NO_BATCHES = 92
_BATCHES_SHARE, _CHOSEN_BATCH_SHARE = 0.42, 0.66
_EXPLANATION_SHARE, _CARD_EXPLANATION_SHARE = 0.55, 0.3


class SidePanel(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state = state
        self.explanation = SelectionPanel(state, theme)
        self._top = styled_frame(
            "explanation", column(self.explanation, SelectionActions(state), margin=8, spacing=2)
        )
        self.findings, self.batches = FindingsPanel(state, theme), BatchPanel(state, theme)
        self._layout = column(self._top, self.findings, styled_frame("rule"), self.batches, spacing=0)
        self._layout.setStretchFactor(self.findings, 1)
        self.setLayout(self._layout)
        self.setMinimumSize(300, 300)
        for signal in (state.analysis_changed, state.selection_changed, state.view_changed):
            signal.connect(self._share_height)
        self.explanation.content_changed.connect(self._share_height)
        for heading in self.findChildren(Heading):
            heading.fold_changed.connect(self._share_height)
        for cards in self.findChildren(Scrolled):
            cards.content_changed.connect(self._order_focus)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _order_focus(self) -> None:
        """From the top down. Qt's own order is that in which the results arrived."""
        stops = [w for w in self._from_the_top() if w.focusPolicy() & Qt.FocusPolicy.TabFocus]
        for first, second in pairwise(stops):
            self.setTabOrder(first, second)

    def _from_the_top(self) -> Iterator[QWidget]:
        yield from self._top.findChildren(QWidget)
        for section in self.findings.cards_list.sections:
            yield section.heading
            yield from section.findChildren(QWidget)
        yield from self.batches.findChildren(QWidget)

    def _share_height(self) -> None:
        selection = self._state.selection
        share = _CARD_EXPLANATION_SHARE if selection and selection.card else _EXPLANATION_SHARE
        needed = self.explanation.needed_height
        self._top.setVisible(selection is not None)
        height, before = min(max(needed, 1), int(share * self.height())), self.explanation.height()
        self.explanation.setFixedHeight(height)
        self.batches.setFixedHeight(self._batches_height())
        if height != before:
            # At once, or for one frame the explanation would lie over its buttons.
            self._top.updateGeometry()
            self._layout.activate()
            self.findings.follow_selection()

    def _batches_height(self) -> int:
        state, heading = self._state, self.batches.findChild(Heading)
        if (heading and heading.folded) or (state.selection and not state.batch):
            return _BATCHES_HEADING
        if not (state.project and state.project.batches):
            return _NO_BATCHES
        share = _CHOSEN_BATCH_SHARE if state.view.batch is not None else _BATCHES_SHARE
        if state.selection:
            share = 1 - _EXPLANATION_SHARE - _CARD_EXPLANATION_SHARE
        return int(share * self.height())
