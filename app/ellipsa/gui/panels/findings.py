"""The side panel's findings: a section of cards for each kind."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from ellipsa.analysis.cards import Card
from ellipsa.analysis.contract import Kind
from ellipsa.analysis.findings import FINDINGS
from ellipsa.analysis.result import Analysis
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Item, column, folded, label, row
from ellipsa.gui.widgets.cards import CardFrame, Scrolled
from ellipsa.plots.comparison_chart import ComparisonChart
from ellipsa.plots.theme import Theme
from ellipsa.project.view import CardId, Plane

_KINDS = [kind for kind in FINDINGS if kind.panel != "never"]


class FindingsPanel(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state, self._theme = state, theme
        self._shown: object = None
        self.cards_list = Scrolled()
        self.cards: dict[CardId, CardFrame] = {}
        self.setLayout(column(self.cards_list, margin=10))
        state.analysis_changed.connect(self.refresh)
        state.selection_changed.connect(self._follow_selection)

    @property
    def needed_height(self) -> int:
        return self.cards_list.needed_height + 22

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis is None:
            return
        shown = [analysis.get(kind) or self._state.why_missing(kind, "Looking…") for kind in _KINDS]
        if shown != self._shown:
            self._shown, self.cards = shown, {}
            self.cards_list.fill(*(item for kind in _KINDS for item in self._section(analysis, kind)))
            self._follow_selection()

    def _section(self, analysis: Analysis, kind: Kind[Any]) -> list[Item]:
        found = analysis.get(kind)
        cards: Sequence[Card] = found.cards() if found else ()
        if not cards and not (kind.panel == "always" and (found or analysis.awaits(kind))):
            return []
        count = sum(not card.folded_under for card in cards)
        heading = kind.heading.upper() + (f" ({count})" if count and kind.noun else "")
        items: list[Item] = [label(heading, "heading", kind.about, wrap=False)]
        if not found:
            items.append(label(self._state.why_missing(kind, "Looking…"), "muted"))
        elif not count:
            items += [label(verdict.text, "muted") for verdict in found.verdicts()]
        for fold, some in groupby(enumerate(cards), lambda entry: entry[1].folded_under):
            frames = [self._frame(CardId(kind.name, index), card) for index, card in some]
            items += [folded(f"{fold} ({len(frames)})", "", *frames)] if fold else frames
        return items

    def _frame(self, name: CardId, card: Card) -> CardFrame:
        title: Item = label(card.title, "muted" if card.folded_under else "strong")
        if card.ringed:
            badge = label(str(name.index + 1), "badge", wrap=False)
            badge.setFixedSize(18, 18)
            badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
            title = row(column(badge, None), title)
        lines = [label("\n".join(card.lines), "muted" if card.folded_under else "")] if card.lines else []
        details = partial(self._details, card) if card.details or card.comparisons else None
        frame = self.cards[name] = CardFrame(card.sentence, title, *lines, details=details)
        frame.pressed.connect(partial(self._toggle, name))
        return frame

    def _details(self, card: Card) -> QLayout:
        charts = [ComparisonChart(self._theme, card.comparisons)] if card.comparisons else []
        return column(*(label(text, "muted") for text in card.details), *charts, spacing=3)

    def _toggle(self, name: CardId) -> None:
        if self._state.selection and self._state.selection.card == name:
            self._state.select(None)
            if self._state.view.plane.card == name:
                self._state.show(plane=Plane())
        else:
            self._state.select_card(name)

    def _follow_selection(self) -> None:
        selection, names = self._state.selection, list(self.cards)
        chosen = names.index(selection.card) if selection and selection.card in names else None
        self.cards_list.choose(list(self.cards.values()), chosen)
