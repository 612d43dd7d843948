"""The side panel's batches: a drop target, the trend, and a verdict for each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QMenu, QPushButton, QWidget

from ellipsa import wording
from ellipsa.analysis.findings.batches import BATCHES
from ellipsa.analysis.findings.batches.finding import BatchFinding
from ellipsa.gui.dialogs.files import ask_files, ask_folder
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.dialogs.split import ask_split
from ellipsa.gui.drops import FileDrops
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import button, column, explained, folded, label, row, styled_frame, tip
from ellipsa.gui.widgets.cards import CardFrame, Scrolled
from ellipsa.plots.charts import TrendChart
from ellipsa.plots.comparison_chart import ComparisonChart
from ellipsa.plots.theme import Theme
from ellipsa.project.project import Source
from ellipsa.project.view import Plane
from ellipsa.scene.selection import Selection

_FLAGS = {"shifted": ("▲ Shifted", "alert"), "no shift found": ("● No shift found", "good")}
_PAGE = 30
_TREND_HEIGHT = 104


class BatchPanel(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        FileDrops(self, self.add)
        self._state, self._theme = state, theme
        self._shown: object = None
        self._page = 0
        self._heading = label(tone="heading", help=TERMS["Batch"], wrap=False)
        self._list = Scrolled()
        self._trend: TrendChart | None = None
        self.cards: list[CardFrame] = []
        self._undo = button("Undo", state.undo, flat=True)
        add = explained(
            QPushButton("Add ▾", flat=True), "Add batches. You can also drop files or a folder here."
        )
        menu = QMenu(add)
        menu.addAction("Files…", self.browse)
        menu.addAction("A folder…", self.browse_folder)
        menu.addAction("Split a file…", self.split)
        add.setMenu(menu)
        self._layout = column(row(self._heading, None, self._undo, add), self._list, margin=10)
        self.setLayout(self._layout)
        state.analysis_changed.connect(self.refresh)
        state.view_changed.connect(self._follow_view)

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
        self._undo.setVisible(bool(history))
        self._undo.setToolTip(tip(f"Undo {history[-1][0]}." if history else ""))
        batches = analysis.batches
        shown = self._state.why_missing(BATCHES, "Checking…") if batches is None else batches
        if shown == self._shown:
            return
        self._shown, self.cards = shown, []
        shifted = sum(batch.verdict == "shifted" for batch in batches or ())
        self._heading.setText(f"BATCHES ({shifted} of {len(batches)} shifted)" if batches else "BATCHES")
        self._set_trend(batches or ())
        if batches:
            self._show_page(0)
            self._follow_view()
        else:
            self._list.fill(label(shown, "muted") if isinstance(shown, str) else _drop_zone())

    def _set_trend(self, batches: Sequence[BatchFinding]) -> None:
        if self._trend:
            self._trend.hide()
            self._trend.deleteLater()
        self._trend = TrendChart(self._theme, batches) if len(batches) > 1 else None
        if self._trend:
            self._trend.setFixedHeight(_TREND_HEIGHT)
            self._trend.setToolTip(tip("How much each batch has changed, in order. Click one to select it."))
            self._trend.picked.connect(self._toggle)
            self._layout.insertWidget(1, self._trend)

    def _show_page(self, page: int) -> None:
        """A page at a time, since hundreds of cards would stall the window."""
        batches = self._state.analysis.batches or () if self._state.analysis else ()
        self._page, start = page, page * _PAGE
        self.cards = [
            self._card(index, batches[index]) for index in range(len(batches))[start : start + _PAGE]
        ]
        earlier = [button("Earlier batches", partial(self._show_page, page - 1), flat=True)] if page else []
        more = start + _PAGE < len(batches)
        later = [button("Later batches", partial(self._show_page, page + 1), flat=True)] if more else []
        self._list.fill(*earlier, *self.cards, *later)

    def _card(self, index: int, finding: BatchFinding) -> CardFrame:
        flag, tone = _FLAGS.get(finding.verdict, (finding.verdict.capitalize(), "muted"))
        if finding.verdict == "shifted":
            flag += f", {finding.size_word}"
        heading = row(label(finding.name, "strong"), label(flag, tone, TERMS["Batch"], wrap=False))
        heading.setStretch(0, 1)
        lines = [] if finding.verdict == "no shift found" else [label(finding.summary)]
        if finding.notices:
            lines.append(
                label(wording.count(len(finding.notices), "notice"), "muted", " ".join(finding.notices))
            )
        card = CardFrame(
            f"{finding.name}: {flag}", heading, *lines, details=partial(self._details, index, finding)
        )
        card.pressed.connect(partial(self._toggle, index))
        return card

    def _details(self, index: int, finding: BatchFinding) -> QLayout:
        layout = column(*(label(notice, "muted") for notice in finding.notices), spacing=3)
        if finding.comparisons:
            layout.addWidget(ComparisonChart(self._theme, finding.comparisons))
        if finding.accuracy is not None and finding.reference_accuracy is not None:
            accuracy = (
                f"Accuracy {finding.accuracy:.0%}, against {finding.reference_accuracy:.0%} on the reference."
            )
            layout.addWidget(
                label(accuracy, "muted", "How often the ellipsoids predict the label of held-out rows.")
            )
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
        if self._trend:
            self._trend.mark(index)
        if index is not None and self.cards and index // _PAGE != self._page:
            self._show_page(index // _PAGE)
        self._list.choose(self.cards, None if index is None else index % _PAGE)


def _drop_zone() -> QFrame:
    lines = [label("Drop later files here", "strong"), label("to see which have shifted, and how.", "muted")]
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return styled_frame("dropZone", column(*lines, margin=26, spacing=2))
