"""The side panel's batches: a drop target, and a card for each, the worst first."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QMenu, QPushButton, QWidget

from ellipsa import wording
from ellipsa.analysis.findings.batches import BATCHES
from ellipsa.analysis.findings.batches.standing import Standing
from ellipsa.gui.dialogs.files import ask_files, ask_folder
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.dialogs.split import ask_split
from ellipsa.gui.drops import FileDrops
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import button, column, explained, folded, label, row, styled_frame, tip
from ellipsa.gui.widgets.cards import CardFrame, Scrolled, marked
from ellipsa.gui.widgets.sections import HEADING_HEIGHT, Heading
from ellipsa.plots.comparison_chart import ComparisonChart
from ellipsa.plots.theme import Theme
from ellipsa.project.project import Source
from ellipsa.project.view import Plane
from ellipsa.scene.selection import Selection

_PAGE = 30
_FEW = 3


class BatchPanel(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        FileDrops(self, self.add)
        self._state, self._theme = state, theme
        self._shown: object = None
        self._page = 0
        self._ranked: Sequence[Standing] = ()
        self.heading = Heading("BATCHES", TERMS["Batch"])
        self._list = Scrolled()
        self.cards: dict[int, CardFrame] = {}
        """Those on the page, by their batch's place."""
        self._undo = button("Undo", state.undo, flat=True)
        add = explained(
            QPushButton("Add ▾", flat=True), "Add batches. You can also drop files or a folder here."
        )
        menu = QMenu(add)
        menu.addAction("Files…", self.browse)
        menu.addAction("A folder…", self.browse_folder)
        menu.addAction("Split a file…", self.split)
        add.setMenu(menu)
        first_line = row(self.heading, self._undo, add)
        first_line.setStretch(0, 1)
        layout = column(first_line, self._list, spacing=2)
        layout.setContentsMargins(10, 4, 10, 6)
        self.setLayout(layout)
        state.analysis_changed.connect(self.refresh)
        state.view_changed.connect(self._follow_view)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """With room for the heading alone, a sliver of the list would show under it."""
        self._list.setVisible(self.height() > 2 * HEADING_HEIGHT)

    def add(self, paths: Sequence[Path]) -> None:
        if self._state.project and paths:
            sources = (Source(path.absolute()) for path in paths)
            self._state.change(self._state.project.with_batches(*sources), undo="adding batches")

    def browse(self) -> None:
        self.add(ask_files(self, "Add batches"))

    def browse_folder(self) -> None:
        self.add(ask_folder(self, "Add a folder of batches"))

    def split(self) -> None:
        if (project := self._state.project) and (split := ask_split(self, self._state.jobs, project)):
            self._state.change(split, undo="splitting")

    def refresh(self) -> None:
        analysis, history = self._state.analysis, self._state.history
        if analysis is None:
            return
        project, before = self._state.project, history[-1][1] if history else None
        self._undo.setVisible(
            bool(
                project
                and before
                and (before.reference, before.batches) != (project.reference, project.batches)
            )
        )
        self._undo.setToolTip(tip(f"Undo {history[-1][0]}." if history else ""))
        batches = analysis.batches
        shown = self._state.why_missing(BATCHES, "Checking…") if batches is None else batches
        if shown == self._shown:
            return
        checked = analysis.get(BATCHES)
        self._shown, self.cards, self._ranked = shown, {}, checked.ranked if checked else ()
        shifted = sum(one.shifted for one in self._ranked)
        self.heading.set_title(f"BATCHES ({shifted} of {len(batches)} shifted)" if batches else "BATCHES")
        if batches:
            self._show_page(0)
            self._follow_view()
        else:
            self._list.fill(label(shown, "muted") if isinstance(shown, str) else _drop_zone())

    def _show_page(self, page: int) -> None:
        """A page at a time, since hundreds of cards would stall the window."""
        self._page, start = page, page * _PAGE
        self.cards = {one.place: self._card(one) for one in self._ranked[start : start + _PAGE]}
        before = [button("Previous batches", partial(self._show_page, page - 1), flat=True)] if page else []
        more = start + _PAGE < len(self._ranked)
        after = [button("More batches", partial(self._show_page, page + 1), flat=True)] if more else []
        self._list.fill(*before, *self.cards.values(), *after, spacing=4)

    def _card(self, standing: Standing) -> CardFrame:
        """Of many batches, one with nothing to tell keeps its lines until it is chosen."""
        quiet = standing.severity == "good" and len(self._ranked) > _FEW
        lines = [] if quiet else [label(line, "muted") for line in standing.lines]
        if (notices := standing.finding.notices) and not quiet:
            lines.append(label(wording.count(len(notices), "notice"), "muted", " ".join(notices)))
        title = marked(standing.severity, label(standing.title, "body" if quiet else "strong"))
        details = partial(self._details, standing, (*standing.lines * quiet, *standing.asides))
        card = CardFrame(standing.title, title, *lines, details=details)
        card.pressed.connect(partial(self._toggle, standing.place))
        return card

    def _details(self, standing: Standing, texts: Sequence[str]) -> QLayout:
        index, finding = standing.place, standing.finding
        layout = column(*(label(text, "muted") for text in texts), spacing=3)
        if finding.comparisons:
            layout.addWidget(ComparisonChart(self._theme, finding.comparisons))
        if finding.adjusted_p_value is not None:
            title = f"Evidence ({wording.p_value(finding.adjusted_p_value)})"
            layout.addLayout(folded(title, TERMS["p-value"], *(label(t, "muted") for t in finding.evidence)))
        if len(finding.unusual):
            select = partial(self._state.select, Selection(finding.unusual, "unusual"))
            layout.addWidget(
                button(f"Select {wording.count(len(finding.unusual), 'unusual row')}", select, flat=True)
            )
        if finding.batch:
            use = button(
                "Use as reference", partial(self.use_as_reference, index), "Partition this batch alone.", True
            )
            add = button(
                "Add to reference", partial(self.add_to_reference, index), "Partition both together.", True
            )
            layout.addLayout(row(use, add, None, spacing=2))
        layout.addWidget(button("Remove", partial(self.remove, index), "Take this batch off the list.", True))
        return layout

    def use_as_reference(self, index: int) -> None:
        if (analysis := self._state.analysis) and (chosen := self._state.project):
            self._state.change(analysis.project_with_reference(index, chosen), undo="the new reference")

    def add_to_reference(self, index: int) -> None:
        if (analysis := self._state.analysis) and (chosen := self._state.project):
            project, source = analysis.project_without_batch(index, chosen)
            reference = tuple(dict.fromkeys((*project.reference, source)))
            self._state.change(replace(project, reference=reference), undo="adding to the reference")

    def remove(self, index: int) -> None:
        if (analysis := self._state.analysis) and (chosen := self._state.project):
            self._state.change(analysis.project_without_batch(index, chosen)[0], undo="removing the batch")

    def _toggle(self, index: int) -> None:
        plane = self._state.view.plane
        batch = None if self._state.view.batch == index else index
        self._state.show(batch=batch, plane=Plane() if plane.card else plane)

    def _follow_view(self) -> None:
        index = self._state.view.batch
        rank = next((rank for rank, one in enumerate(self._ranked) if one.place == index), None)
        if rank is not None and rank // _PAGE != self._page:
            self._show_page(rank // _PAGE)
        self._list.choose(list(self.cards.values()), None if rank is None else rank % _PAGE)


def _drop_zone() -> QFrame:
    line = label("Drop later files here, to see which have shifted.", "muted")
    line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return styled_frame("dropZone", column(line, margin=8))
