"""The side panel's ranked small disjuncts, and the doubtful rows that are listed apart from them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from ellipsa import wording
from ellipsa.analysis.findings.disjuncts.groups import DisjunctFindings, Finding
from ellipsa.analysis.result import Analysis
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Card, Item, Scrolled, button, column, folded, label, row
from ellipsa.plots.comparison_chart import ComparisonChart
from ellipsa.plots.theme import Theme
from ellipsa.project.view import Plane
from ellipsa.scene.selection import Selection

_NONE_FOUND = "No small group of rows lies away from its class by more than chance would give."
_CHANCE = "Groups that the partition proposed and the test rejected."
_LABEL_ERRORS = "Single rows that lie among another class. Click to select them, the most suspect first."
_CONFLICTS = "Rows that are the same in every column in use, but have different labels. Click to select them."
_UNUSUAL = "The rows that fit the rest of the table least. Click to select them, the most unusual first."


class DisjunctPanel(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state, self._theme = state, theme
        self._shown: object = None
        self._heading = label(tone="heading", help=TERMS["Small disjunct"], wrap=False)
        self.cards_list = Scrolled()
        self.cards: list[Card] = []
        self.setLayout(column(self._heading, self.cards_list, margin=10))
        state.analysis_changed.connect(self.refresh)
        state.selection_changed.connect(self._follow_selection)

    @property
    def needed_height(self) -> int:
        return self.cards_list.needed_height + self._heading.sizeHint().height() + 28

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis is None:
            return
        waiting = self._state.why_missing("disjuncts", "Looking…")
        shown = (analysis.disjuncts or waiting, id(analysis.unusual_rows))
        if shown == self._shown:
            return
        self._shown = shown
        self._heading.setText("SMALL DISJUNCTS" + (f" ({len(analysis.found)})" if analysis.found else ""))
        self.cards = [self._card(index, finding) for index, finding in enumerate(analysis.found)]
        if analysis.disjuncts is None:
            self.cards_list.fill(label(waiting, "muted"))
            return
        cards: Sequence[QWidget] = self.cards or [label("None found", "strong"), label(_NONE_FOUND, "muted")]
        self.cards_list.fill(*cards, column(*self._doubtful(analysis, analysis.disjuncts), spacing=0))
        self._follow_selection()

    def _card(self, index: int, finding: Finding) -> Card:
        badge = label(str(index + 1), "badge", wrap=False)
        badge.setFixedSize(18, 18)
        badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
        heading = row(column(badge, None), label(finding.headline, "strong"))
        rule = label("\nand ".join(finding.conditions))
        card = Card(finding.sentence, heading, rule, details=partial(self._details, finding))
        card.pressed.connect(partial(self._toggle, index))
        return card

    def _details(self, finding: Finding) -> QLayout:
        test = f"{finding.kind.capitalize()}, {wording.p_value(finding.p_value)}"
        return column(
            label(f"{finding.coverage} {finding.evidence}", "muted"),
            label(test, "muted", f"{TERMS['Small disjunct']} The p-value: {TERMS['p-value']}"),
            ComparisonChart(self._theme, finding.comparisons),
            spacing=3,
        )

    def _doubtful(self, analysis: Analysis, findings: DisjunctFindings) -> list[Item]:
        conflicts = np.concatenate([np.arange(0), *findings.conflicts])
        unusual = np.arange(0) if analysis.unusual_rows is None else analysis.unusual_rows
        widgets: list[Item] = [
            button(
                f"{name.capitalize()} ({len(rows):,})",
                partial(self._state.select_reference_rows, Selection(rows, name)),
                help,
                True,
            )
            for name, rows, help in (
                ("most unusual rows", unusual, _UNUSUAL),
                ("possible label errors", findings.label_errors, _LABEL_ERRORS),
                ("conflicting duplicates", conflicts, _CONFLICTS),
            )
            if len(rows)
        ]
        if findings.chance:
            cards = map(self._chance_card, findings.chance)
            widgets.append(folded(f"Could be chance ({len(findings.chance)})", _CHANCE, *cards))
        return widgets

    def _chance_card(self, finding: Finding) -> Card:
        card = Card(
            finding.sentence, label(f"{finding.sentence} ({wording.p_value(finding.p_value)})", "muted")
        )
        card.pressed.connect(
            partial(self._state.select_reference_rows, Selection(finding.rows, "could be chance"))
        )
        return card

    def _toggle(self, index: int) -> None:
        if self._state.selection and self._state.selection.disjunct == index:
            self._state.select(None)
            self._state.show(plane=Plane())
        else:
            self._state.select_disjunct(index)

    def _follow_selection(self) -> None:
        selection = self._state.selection
        self.cards_list.choose(self.cards, selection.disjunct if selection else None)
