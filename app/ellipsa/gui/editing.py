"""What can be done with the selected rows, for the side panel, the Rows tab and the menu alike."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from ellipsa import wording
from ellipsa.analysis import editing
from ellipsa.analysis.cards import Relabel
from ellipsa.gui.widgets.basics import button, caption, explained, label, row, tip

from .state import State

FOCUS_HELP = "Analyse these rows alone. The file is not changed, and Ctrl+Z undoes it."
EXCLUDE_HELP = "Analyse the table without these rows. The file is not changed, and Ctrl+Z undoes it."


def can_edit(state: State) -> bool:
    """Only the reference's rows can be edited."""
    return state.selection is not None and state.batch is None


def can_relabel(state: State) -> bool:
    dataset = state.analysis.dataset if state.analysis else None
    return can_edit(state) and dataset is not None and bool(dataset.label) and dataset.target is None


def focus(state: State) -> None:
    if can_edit(state) and (analysis := state.analysis) and (selection := state.selection):
        state.edit(editing.focus(analysis.dataset, analysis.reference_hashes, selection.rows, selection.name))


def exclude(state: State) -> None:
    if can_edit(state) and (analysis := state.analysis) and (selection := state.selection):
        state.edit(editing.exclusion(analysis.dataset, analysis.reference_hashes, selection.rows))


def fill_relabel_menu(menu: QMenu, state: State) -> None:
    menu.clear()
    if not (can_relabel(state) and (analysis := state.analysis) and (selection := state.selection)):
        return
    if suggested := _suggested(state):
        text = f"Accept {wording.count(len(suggested.rows), 'suggested label')}"
        menu.addAction(text, partial(state.relabel, suggested))
        menu.addSeparator()
    for class_id, name in enumerate(analysis.dataset.classes):
        change = Relabel(selection.rows, np.broadcast_to(class_id, len(selection.rows)))
        menu.addAction(caption(f"As {wording.quoted(name)}"), partial(state.relabel, change))


def _suggested(state: State) -> Relabel | None:
    """The labels that the findings suggest for selected rows."""
    assert state.analysis and state.selection
    cards = (card for found in state.analysis.findings.values() for card in found.cards())
    for change in (action.change for card in cards for action in card.actions):
        if isinstance(change, Relabel) and (own := np.isin(change.rows, state.selection.rows)).any():
            return Relabel(change.rows[own], change.classes[own])
    return None


class SelectionActions(QWidget):
    """The buttons under the explanation of a selection."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.focus = button("Focus", partial(focus, state), FOCUS_HELP, flat=True)
        self.exclude = button("Exclude", partial(exclude, state), EXCLUDE_HELP, flat=True)
        self.relabel = explained(QPushButton("Relabel ▾", flat=True), "Give these rows another class.")
        menu = QMenu(self.relabel)
        menu.aboutToShow.connect(partial(fill_relabel_menu, menu, state))
        self.relabel.setMenu(menu)
        export = button("Export…", state.selection_export_asked.emit, "Write these rows to a CSV.", flat=True)
        self.setLayout(row(self.focus, self.exclude, self.relabel, export, None, spacing=2))
        state.selection_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.focus.setVisible(can_edit(self._state))
        self.exclude.setVisible(can_edit(self._state))
        self.relabel.setVisible(can_relabel(self._state))
        self.setHidden(self._state.selection is None)


class EditStrip(QWidget):
    """Over the map, the edits that are in force."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.text = label()
        actions: tuple[tuple[str, Callable[[], object], str], ...] = (
            ("Undo", state.undo_edit, "Take back the last edit."),
            ("Clear", state.clear_edits, "Go back to the table as it is in the file."),
            (
                "Export cleaned…",
                state.cleaned_export_asked.emit,
                "Write the table with these edits to a new file.",
            ),
        )
        layout = row(self.text, *(button(*action, flat=True) for action in actions), spacing=2)
        layout.setContentsMargins(10, 2, 6, 2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        state.analysis_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        names = [edit.name for edit in self._state.project.edits] if self._state.project else []
        earlier = [wording.count(len(names) - 2, "earlier edit")] if len(names) > 3 else []
        self.text.setText(f"Edited: {'; '.join(earlier + names[-2:] if earlier else names)}")
        self.text.setToolTip(tip(*names))
        self.setHidden(not names)
