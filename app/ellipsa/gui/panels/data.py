"""The Data panel: how the file was read, its label, and each column's role."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QHeaderView, QMenu, QWidget

from ellipsa import wording
from ellipsa.data.dataset import Dataset
from ellipsa.data.options import ROLES, Role
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.dialogs.reading import ask_reading
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Choice, button, column, label, row, tip
from ellipsa.gui.widgets.cards import Scrolled
from ellipsa.gui.widgets.tables import ALIGNMENT, DISPLAY, RIGHT, TOOLTIP, TOP, Index, TableView
from ellipsa.project.project import reading_sentence

_MAX_NOTICES = 40


class _RolesModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.dataset: Dataset | None = None
        self._palette = parent.palette

    def describe(self, dataset: Dataset) -> None:
        self.beginResetModel()
        self.dataset = dataset
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.dataset.table.columns) if self.dataset and not parent.isValid() else 0

    def columnCount(self, parent: Index = TOP) -> int:
        return 2

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if self.dataset is None:
            return None
        shown = self.dataset.table.columns[index.row()]
        if role == DISPLAY:
            return f"{self.dataset.roles[shown.name]} ▾" if index.column() else shown.name
        if role == TOOLTIP:
            values = ", ".join(shown.text(row)[:30] or "(blank)" for row in range(min(len(shown.values), 4)))
            missing = f"{shown.missing:,} missing." if shown.missing else ""
            return tip(
                shown.name,
                f"{values}, …",
                self.dataset.reasons[shown.name],
                missing,
                "Click to change its role.",
            )
        if role == Qt.ItemDataRole.ForegroundRole and (
            index.column() or self.dataset.roles[shown.name] == "ignored"
        ):
            return self._palette().placeholderText()
        return RIGHT if role == ALIGNMENT and index.column() else None


class DataPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._name = label(tone="strong")
        self._reading = label(tone="muted")
        self.label_choice = Choice("Label", TERMS["Label"])
        self._roles = _RolesModel(self)
        self.columns = TableView(self._roles, "Columns and their roles")
        self.columns.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.columns.horizontalHeader().hide()
        self.columns.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.columns.setColumnWidth(1, self.columns.fontMetrics().horizontalAdvance("category ▾") + 8)
        self._notices_heading = label(
            tone="heading", help="What was skipped, merged, filled in, ignored or sampled."
        )
        self._notices = Scrolled()
        self.notices: tuple[str, ...] | None = None

        reading = button(
            "Preview…",
            self.ask_reading,
            "Preview the file, and set its separator, header row and more.",
            True,
        )
        choosing = row(label("Label", help=TERMS["Label"], wrap=False), self.label_choice)
        choosing.setStretch(1, 1)
        heading = row(label("DATA", "heading", TERMS["Reference"]), None, reading)
        self._layout = column(
            heading, self._name, self._reading, choosing, self.columns, self._notices_heading, self._notices
        )
        self._layout.setStretchFactor(self.columns, 3)
        self.setLayout(self._layout)

        self.label_choice.chosen.connect(self._set_label)
        self.columns.clicked.connect(self._ask_role)
        self.columns.activated.connect(self._ask_role)
        state.analysis_changed.connect(self.refresh)

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis is None:
            return
        dataset, table = analysis.dataset, analysis.dataset.table
        if dataset is not self._roles.dataset:
            self._roles.describe(dataset)
            self.columns.setMaximumHeight(
                self.columns.verticalHeader().defaultSectionSize() * len(table.columns) + 2
            )
            self._name.setText(table.name)
            self._name.setToolTip(tip(str(table.path)))
            used = f"{len(dataset.features):,} of {wording.count(len(table.columns), 'column')} in use"
            self._reading.setText(f"{wording.count(table.n_rows, 'row')}, {used}")
            self._reading.setToolTip(tip(reading_sentence(table.reading)))
        if self._state.project == analysis.project:
            self.label_choice.offer(
                {"": "(none)", **{name: name for name in table.by_name}}, dataset.label or ""
            )
        notices = (*dataset.notices, *analysis.notices)
        if notices != self.notices:
            self.notices = notices
            self._notices_heading.setText(f"NOTICES ({len(notices)})" if notices else "")
            shown = list(notices[:_MAX_NOTICES])
            if len(notices) > len(shown):
                shown.append(f"The results in JSON have the other {len(notices) - len(shown):,}.")
            self._notices.fill(*(label(notice, "muted") for notice in shown))
            self._layout.setStretchFactor(self._notices, min(len(notices), 2))

    def ask_reading(self) -> None:
        project = self._state.project
        options = ask_reading(self, self._state.jobs, project) if project else None
        if project and options and options != project.options:
            self._state.change(replace(project, options=options))

    def set_role(self, name: str, role: Role) -> None:
        project, dataset = self._state.project, self._roles.dataset
        if role == "label":
            self._set_label(name)
        elif project and dataset:
            # The label is pinned, or it could be guessed anew once this column has another role.
            chosen = dataset.label if project.options.label is None else project.options.label
            kept = "" if chosen in (name, None) else chosen
            options = replace(project.options, label=kept, roles={**project.options.roles, name: role})
            self._state.change(replace(project, options=options))

    def _set_label(self, name: str) -> None:
        if project := self._state.project:
            roles = {
                other: role
                for other, role in project.options.roles.items()
                if other != name and role != "label"
            }
            self._state.change(replace(project, options=replace(project.options, label=name, roles=roles)))

    def _ask_role(self, index: Index) -> None:
        dataset = self._roles.dataset
        if dataset is None or self.findChild(QMenu):
            return
        name, menu = dataset.table.columns[index.row()].name, QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for role in ROLES:
            action = menu.addAction(role, partial(self.set_role, name, role))
            action.setCheckable(True)
            action.setChecked(role == dataset.roles[name])
        menu.popup(
            self.columns.viewport().mapToGlobal(
                self.columns.visualRect(self._roles.index(index.row(), 1)).bottomLeft()
            )
        )
