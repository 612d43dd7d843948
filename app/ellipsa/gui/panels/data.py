"""The Data panel: how the file was read, its label and model, and each column's role."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QFormLayout, QHeaderView, QLineEdit, QMenu, QWidget

from ellipsa import wording
from ellipsa.data.dataset import Dataset
from ellipsa.data.labels.outputs import ModelColumns
from ellipsa.data.options import ROLES, ReadOptions, Role
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.dialogs.model_columns import ask_model_columns
from ellipsa.gui.dialogs.reading import ask_reading
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Choice, button, column, label, row, tip
from ellipsa.gui.widgets.cards import Scrolled
from ellipsa.gui.widgets.sections import Heading
from ellipsa.gui.widgets.tables import ALIGNMENT, DISPLAY, RIGHT, TOOLTIP, TOP, Index, TableView
from ellipsa.project.project import reading_sentence

_MAX_NOTICES = 40
_FEW_COLUMNS = 10
_SHEET_HELP = "The sheet of the workbook that is analysed. Another starts afresh, without this one's edits."
_MODEL_HELP = (
    "Whose errors the findings speak of: your own model's, from its columns of predictions or probabilities, "
    "or else those of a built-in model."
)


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
        self.sheet_choice = Choice("Sheet", _SHEET_HELP)
        self.label_choice = Choice("Label", TERMS["Label"])
        self.model_choice = Choice("Model", _MODEL_HELP)
        self._yours: tuple[object, ModelColumns] = None, ModelColumns()
        """The model's columns that were last in use, with the file and the label that they belong to."""
        self.finder = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.finder.setAccessibleName("Find a column")
        self._roles = _RolesModel(self)
        self.columns = TableView(self._roles, "Columns and their roles")
        self.columns.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.columns.horizontalHeader().hide()
        self.columns.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.columns.setColumnWidth(1, self.columns.fontMetrics().horizontalAdvance("probability ▾") + 8)
        self._notices_heading = Heading("", "What was skipped, merged, filled in, ignored or sampled.")
        self._notices = Scrolled()
        self._notices_heading.fold_changed.connect(self._fold_notices)
        self._urgent: tuple[str, ...] | None = None
        self.notices: tuple[str, ...] | None = None

        reading = button(
            "Preview…",
            self.ask_reading,
            "Preview the file, and set its separator, header row and more.",
            True,
        )
        choosing = self._choosing = QFormLayout(verticalSpacing=4, horizontalSpacing=6)
        choosing.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        choosing.addRow(label("Sheet", help=_SHEET_HELP, wrap=False), self.sheet_choice)
        choosing.setRowVisible(self.sheet_choice, False)
        choosing.addRow(label("Label", help=TERMS["Label"], wrap=False), self.label_choice)
        choosing.addRow(label("Model", help=_MODEL_HELP, wrap=False), self.model_choice)
        heading = row(label("DATA", "heading", TERMS["Reference"]), None, reading)
        self._layout = column(
            *(heading, self._name, self._reading, choosing),
            *(self.finder, self.columns, None, self._notices_heading, self._notices),
        )
        self._layout.setStretchFactor(self.columns, 30)
        self.setLayout(self._layout)

        self.sheet_choice.chosen.connect(self._set_sheet)
        self.label_choice.chosen.connect(self._set_label)
        self.model_choice.chosen.connect(self._set_model)
        self.finder.textChanged.connect(self._find)
        self.columns.clicked.connect(self._ask_role)
        self.columns.activated.connect(self._ask_role)
        state.analysis_changed.connect(self.refresh)

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis is None:
            return
        dataset, table = analysis.dataset, analysis.dataset.table
        if dataset is not self._roles.dataset:
            if self._roles.dataset and self._roles.dataset.table.path != table.path:
                self.finder.clear()
            self._roles.describe(dataset)
            self.finder.setVisible(len(table.columns) > _FEW_COLUMNS)
            self._find()
            self.columns.setMaximumHeight(
                self.columns.verticalHeader().defaultSectionSize() * len(table.columns) + 2
            )
            self._name.setText(table.name)
            self._name.setToolTip(tip(str(table.path)))
            used = f"{len(dataset.features):,} of {wording.count(len(table.columns), 'column')} used"
            self._reading.setText(f"{wording.count(table.n_rows, 'row')}, {used}")
            self._reading.setToolTip(tip(reading_sentence(table.reading)))
        if self._state.project == analysis.project:
            self.sheet_choice.offer({name: name for name in table.sheets}, table.reading.sheet)
            self._choosing.setRowVisible(self.sheet_choice, len(table.sheets) > 1)
            self.label_choice.offer(
                {"": "(none)", **{name: name for name in table.by_name}}, dataset.label or ""
            )
            self._offer_models(dataset)
        notices = (*dataset.notices, *analysis.notices)
        if notices != self.notices:
            self.notices = notices
            self._notices_heading.set_title(f"NOTICES ({len(notices)})")
            self._notices_heading.setVisible(bool(notices))
            shown = list(notices[:_MAX_NOTICES])
            if len(notices) > len(shown):
                shown.append(f"The results in JSON have the other {len(notices) - len(shown):,}.")
            self._notices.fill(*(label(notice, "muted") for notice in shown))
            self._layout.setStretchFactor(self._notices, 10 * min(len(notices), 2))
        # The routine ones wait under their heading. What was left unread, changed or undone does not.
        urgent = (*dataset.table.notices, *analysis.file_changes, *analysis.failed)
        if urgent != self._urgent:
            self._urgent = urgent
            self._notices_heading.fold(not urgent)

    def _fold_notices(self) -> None:
        self._notices.setVisible(not self._notices_heading.folded)

    def ask_reading(self) -> None:
        project = self._state.project
        self._change(ask_reading(self, self._state.jobs, project) if project else None)

    def set_role(self, name: str, role: Role) -> None:
        project, dataset = self._state.project, self._roles.dataset
        if not (project and dataset):
            return
        if role == "probability" and len(dataset.classes) > 2 and not dataset.ranges:
            self._set_model("choose")  # One column at a time would be refused.
        else:
            self._change(project.options.with_role(name, role, dataset.label))

    def _set_sheet(self, name: str) -> None:
        self._change(ReadOptions(sheet=name))

    def _set_label(self, name: str) -> None:
        if project := self._state.project:
            self._change(project.options.with_label(name))

    def _offer_models(self, dataset: Dataset) -> None:
        in_use = dataset.model_columns
        if in_use.names or self._yours[0] != (dataset.table.path, dataset.label):
            self._yours = (dataset.table.path, dataset.label), in_use
        yours = (
            {"yours": f"yours: {names[0]}" + ", …" * (len(names) > 1)}
            if (names := self._yours[1].names)
            else {}
        )
        self.model_choice.offer(
            {"built-in": "built-in", **yours, "choose": "your own…"}, "yours" if in_use.names else "built-in"
        )
        self.model_choice.setEnabled(dataset.label is not None)

    def _set_model(self, which: str) -> None:
        project, dataset = self._state.project, self._roles.dataset
        if not (project and dataset):
            return
        if which == "choose":
            self._offer_models(dataset)
            self._change(ask_model_columns(self, dataset, project.options))
        else:
            model = self._yours[1] if which == "yours" else ModelColumns()
            options = project.options.with_model(model.prediction or "", model.probability)
            # They still hold the answer, so the built-in model must not learn from them.
            roles = {name: role for name, role in options.roles.items() if name not in model.names}
            roles |= dict.fromkeys(dataset.model_columns.names, "ignored") if which == "built-in" else {}
            self._change(replace(options, label=dataset.label, roles=roles))

    def _change(self, options: ReadOptions | None) -> None:
        project = self._state.project
        if project and options and options != project.options:
            self._state.change(project.with_options(options))

    def _find(self) -> None:
        wanted, dataset = self.finder.text().strip().casefold(), self._roles.dataset
        for place, name in enumerate(dataset.roles if dataset else ()):
            if self.columns.isRowHidden(place) == (found := wanted in name.casefold()):
                self.columns.setRowHidden(place, not found)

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
