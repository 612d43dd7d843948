"""The findings over the batches, sharing the height by need."""

from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from ellipsa.analysis.findings.disjuncts import DISJUNCTS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import column, styled_frame
from ellipsa.gui.widgets.cards import Scrolled
from ellipsa.plots.theme import Theme

from .batches import BatchPanel
from .findings import FindingsPanel

_FEWEST_PIXELS = 120
_SHARE_BESIDE_BATCHES = 0.4
_LARGEST_SHARE = 0.72


class SidePanel(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state = state
        self.findings, self.batches = FindingsPanel(state, theme), BatchPanel(state, theme)
        self.setLayout(column(self.findings, styled_frame("rule"), self.batches, spacing=0))
        self.setMinimumSize(300, 300)
        self.findings.cards_list.content_changed.connect(self._share_height)
        state.analysis_changed.connect(self._share_height)
        for cards in self.findChildren(Scrolled):
            cards.content_changed.connect(self._order_focus)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _order_focus(self) -> None:
        """From the top down. Qt's own order is that in which the results arrived."""
        stops = [w for w in self.findChildren(QWidget) if w.focusPolicy() & Qt.FocusPolicy.TabFocus]
        for first, second in pairwise(stops):
            self.setTabOrder(first, second)

    def _share_height(self) -> None:
        state = self._state
        if state.working and state.analysis and state.analysis.awaits(DISJUNCTS):
            return  # The batches would jump up and down with every move of the slider.
        reading_one = state.selection is not None and state.selection.card is not None
        share = _SHARE_BESIDE_BATCHES if self.batches.cards and not reading_one else _LARGEST_SHARE
        needed = max(self.findings.needed_height, _FEWEST_PIXELS)
        self.findings.setFixedHeight(min(needed, int(share * self.height())))
