"""The side panel's findings: the summary, then a section of cards for each kind or group of kinds."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, groupby
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from ellipsa.analysis.cards import Card, Verdict
from ellipsa.analysis.contract import Findings, Kind
from ellipsa.analysis.findings import FINDINGS
from ellipsa.analysis.result import Analysis
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Item, button, caption, column, folded, label, row
from ellipsa.gui.widgets.cards import CardFrame, marked
from ellipsa.gui.widgets.sections import Section, Sections
from ellipsa.plots.comparison_chart import ComparisonChart
from ellipsa.plots.theme import Theme
from ellipsa.project.view import CardId

_SUMMARY_LINES = 3
_UNFOLDED_CARDS = 3
_CARD_LETTERS = 110


def _grouped() -> dict[str, list[Kind[Any]]]:
    """The kinds under each heading. Shared headings, such as that of the problems, come first."""
    groups: dict[str, list[Kind[Any]]] = {}
    for kind in sorted(FINDINGS, key=lambda kind: not kind.section):
        if kind.panel != "never":
            groups.setdefault(kind.section or kind.heading, []).append(kind)
    return groups


_GROUPS = _grouped()


class FindingsPanel(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state, self._theme = state, theme
        self._shown: dict[Section, object] = {}
        self.summary = Section("SUMMARY", "What matters most in this table.")
        self.sections = {
            heading: Section(heading, "" if kinds[0].section else kinds[0].about)
            for heading, kinds in _GROUPS.items()
        }
        self.cards_list = Sections([self.summary, *self.sections.values()])
        self.cards: dict[CardId, CardFrame] = {}
        layout = column(self.cards_list)
        layout.setContentsMargins(10, 4, 10, 0)
        self.setLayout(layout)
        state.analysis_changed.connect(self.refresh)
        state.selection_changed.connect(self.follow_selection)

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis is None:
            return
        # A kind without cards says its verdict in its own section.
        bare = [k for k, found in analysis.findings.items() if k.panel == "always" and not _has_cards(found)]
        below = [verdict for kind in bare for verdict in analysis.verdicts_of(kind)]
        verdicts = [verdict for verdict in analysis.verdicts if verdict not in below]
        if self._is_news(self.summary, verdicts):
            self.summary.fill("SUMMARY", _summary(verdicts))
        for heading, kinds in _GROUPS.items():
            results = [analysis.get(kind) or self._missing(analysis, kind) for kind in kinds]
            if self._is_news(self.sections[heading], (results, self._in_place_of_cards(analysis, kinds))):
                self._fill(heading, analysis)
                self.follow_selection()

    def _is_news(self, section: Section, content: object) -> bool:
        before, self._shown[section] = self._shown.get(section), content
        return content != before

    def _missing(self, analysis: Analysis, kind: Kind[Any]) -> str:
        awaited = kind.panel == "always" and analysis.awaits(kind)
        return self._state.why_missing(kind, "Looking…") if awaited else ""

    def _fill(self, heading: str, analysis: Analysis) -> None:
        kinds = _GROUPS[heading]
        names = {kind.name for kind in kinds}
        self.cards = {name: frame for name, frame in self.cards.items() if name.kind not in names}
        cards = {
            CardId(kind.name, index): card
            for kind in kinds
            if (found := analysis.get(kind))
            for index, card in enumerate(found.cards())
        }
        main = [self._frame(name, card) for name, card in cards.items() if not card.folded_under]
        # A fold that hid a single card would save nothing.
        unfolded = len(main) if len(main) <= _UNFOLDED_CARDS + 1 else _UNFOLDED_CARDS
        items: list[Item] = [*main[:unfolded]]
        if rest := main[unfolded:]:
            items.append(folded(f"{len(rest)} more", "", *rest))
        if not main:
            items += [label(text, "muted") for text in self._in_place_of_cards(analysis, kinds)]
        minor = (entry for entry in cards.items() if entry[1].folded_under)
        for fold, some in groupby(minor, lambda entry: entry[1].folded_under):
            frames = [self._frame(*entry) for entry in some]
            items.append(folded(f"{fold} ({len(frames)})", "", *frames))
        counted = any((kind.noun or kind.section) and analysis.get(kind) for kind in kinds)
        self.sections[heading].fill(heading.upper() + f" ({len(main)})" * counted, items)

    def _in_place_of_cards(self, analysis: Analysis, kinds: Sequence[Kind[Any]]) -> list[str]:
        texts = [self._missing(analysis, kind) for kind in kinds]
        for kind in kinds:
            if kind.panel == "always":
                texts += [verdict.text for verdict in analysis.verdicts_of(kind)]
        return list(dict.fromkeys(filter(None, texts)))

    def _frame(self, name: CardId, card: Card) -> CardFrame:
        title: Item = label(_unbroken(card.title), "muted" if card.folded_under else "strong")
        if card.ringed:
            badge = label(str(name.index + 1), "badge", wrap=False)
            badge.setFixedSize(18, 18)
            badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
            title = row(column(badge, None), title)
        elif card.severity != "plain":
            title = marked(card.severity, title)
        first, more = _parted(card.lines)
        lines = [label(_unbroken(first), "muted")] if first else []
        actions = [button(caption(a.text), partial(self._state.act, a), flat=True) for a in card.actions]
        details = partial(self._details, card, more) if more or card.details or card.comparisons else None
        frame = self.cards[name] = CardFrame(card.sentence, title, *lines, *actions, details=details)
        frame.pressed.connect(partial(self._toggle, name))
        return frame

    def _details(self, card: Card, more: list[str]) -> QLayout:
        charts = [ComparisonChart(self._theme, card.comparisons)] if card.comparisons else []
        return column(*(label(text, "muted") for text in (*more, *card.details)), *charts, spacing=3)

    def _toggle(self, name: CardId) -> None:
        card = self._state.analysis.card(name) if self._state.analysis else None
        if card and card.rows is None:
            self.cards[name].set_chosen(not self.cards[name].property("chosen"))
        elif self._state.selection and self._state.selection.card == name:
            self._state.go_back()
        else:
            self._state.select_card(name)

    def follow_selection(self) -> None:
        selection, names = self._state.selection, list(self.cards)
        chosen = names.index(selection.card) if selection and selection.card in names else None
        self.cards_list.choose(list(self.cards.values()), chosen)


def _has_cards(found: Findings) -> bool:
    return any(not card.folded_under for card in found.cards())


def _parted(lines: Sequence[str]) -> tuple[str, list[str]]:
    """What a card always shows, and what it adds once chosen. A rule is never cut between its conditions."""
    sentences = "\n".join(lines).replace("\nand ", " and ").split("\n")
    shown = max(sum(length <= _CARD_LETTERS for length in accumulate(map(len, sentences))), 1)
    return "\n".join(sentences[:shown]), sentences[shown:]


def _unbroken(text: str) -> str:
    """A line may end between a rule's conditions, but not at the sign within one."""
    return re.sub(r" ([≤≥<>=≠]) ", "\u00a0\\1\u00a0", text)


def _verdict(verdict: Verdict) -> QLayout:
    text = label(_unbroken(verdict.brief or verdict.text), "body", verdict.advice)
    line = marked(verdict.severity, column(label(verdict.topic, "strong"), text, spacing=0))
    line.setContentsMargins(0, 0, 2, 2)
    return line


def _summary(verdicts: Sequence[Verdict]) -> list[Item]:
    lines = [_verdict(verdict) for verdict in verdicts]
    rest = lines[_SUMMARY_LINES:]
    return [*lines[:_SUMMARY_LINES], *([folded(f"{len(rest)} more", "", *rest)] if rest else [])]
