"""Asks how to cut one file into batches, and shows the parts that it would make."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QDate, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QDateEdit,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QSpinBox,
    QWidget,
)

from ellipsa.algorithms.common.arrays import Bools, Ints
from ellipsa.data.errors import InputError
from ellipsa.data.formats.files import read_table
from ellipsa.data.periods import PERIODS
from ellipsa.data.rows.splitting import Parts, first_date_column, split_table
from ellipsa.data.table import Column, Table
from ellipsa.gui.jobs import Jobs
from ellipsa.gui.widgets.basics import Choice, button, column, explained, holder, label, ok_cancel, row
from ellipsa.gui.widgets.tables import ColumnsModel, TableView
from ellipsa.project.project import Project, Source, Split
from ellipsa.wording import count

from .files import ask_files

_SUGGESTED_PARTS = 20
_RUNS = "runs"


def ask_split(parent: QWidget, jobs: Jobs, project: Project) -> Project | None:
    dialog = SplitDialog(parent, jobs, project)
    split = dialog.project if dialog.exec() else None
    jobs.cancel("preview")
    dialog.deleteLater()
    return split


class SplitDialog(QDialog):
    def __init__(self, parent: QWidget, jobs: Jobs, project: Project) -> None:
        super().__init__(parent)
        self.setWindowTitle("Split a file into batches")
        self._jobs, self._open_project = jobs, project
        self._table: Table | None = None
        self._parts: Parts | None = None
        self._file = label(tone="strong")
        self.column = Choice("Column")
        self.each = Choice("A batch for each")
        self.run = explained(QSpinBox(minimum=10, maximum=10**7, suffix=" rows"), name="Rows in a run")
        self.reference_parts = explained(
            QSpinBox(minimum=1, prefix="the first "), name="Parts in the reference"
        )
        self.first_day, self.last_day = _day_edit("first"), _day_edit("last")
        self._days = holder(row(self.first_day, label("to", wrap=False), self.last_day, None))
        self.listed = ColumnsModel(self)
        self._list = TableView(self.listed, "The parts")
        self._list.setSelectionMode(TableView.SelectionMode.NoSelection)
        self._list.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.outcome = label()
        self.outcome.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.outcome.setAlignment(Qt.AlignmentFlag.AlignTop)
        buttons = ok_cancel(self)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)

        file = row(self._file, button("Another…", self._browse))
        file.setStretch(0, 1)
        self._form = QFormLayout()
        self._form.addRow("File", file)
        self._form.addRow("Column", self.column)
        self._form.addRow("A batch for each", row(self.each, self.run))
        self._form.addRow("Reference", self.reference_parts)
        self._form.addRow("Reference", self._days)
        self.setLayout(column(self._form, self._list, self.outcome, buttons, margin=14, spacing=10))
        self.resize(520, 560)

        self.column.chosen.connect(self._follow_column)
        self.each.chosen.connect(self._cut)
        self.run.valueChanged.connect(self._cut)
        for changed in (
            self.reference_parts.valueChanged,
            self.first_day.dateChanged,
            self.last_day.dateChanged,
        ):
            changed.connect(self._preview)
        self._form.setRowVisible(self._days, False)
        self._read(project.reference[0].path)

    @property
    def project(self) -> Project:
        assert self._table
        if self._splits_reference:
            return self._open_project.with_reference_split(self._split, self._reference)
        return self._open_project.with_batches(Source(self._table.path, self._split))

    @property
    def _splits_reference(self) -> bool:
        return self._table is not None and self._table.path == self._open_project.reference[0].path

    @property
    def _split(self) -> Split:
        if self.each.value == _RUNS:
            return Split(self.column.value, self.run.value())
        return Split(self.column.value, period=self.each.value)

    @property
    def _by_days(self) -> bool:
        """A day is too coarse to choose among hours."""
        return self._parts is not None and bool(self._parts.days) and self._parts.period not in PERIODS[:2]

    @property
    def _reference(self) -> int | tuple[str, str]:
        first, last = (day.date().toString(Qt.DateFormat.ISODate) for day in (self.first_day, self.last_day))
        return (first, last) if self._by_days else self.reference_parts.value()

    def _browse(self) -> None:
        if paths := ask_files(self, "Choose the file to split"):
            self._read(paths[0])

    def _read(self, path: Path) -> None:
        """From the file, since the open table may be only some of its rows."""
        self._table = None
        self._file.setText(path.name)
        self._withhold("Reading…")
        read = partial(read_table, path, self._open_project.options_for(path))
        self._jobs.start("preview", lambda job: read(job.progress("Reading")), self._use, self._withhold)

    def _use(self, table: Table) -> None:
        self._table = table
        names: dict[str | None, str] = {None: "(none: the file's order)"}
        names.update((name, name) for name in table.by_name)
        self.column.offer(names, first_date_column(table))
        with QSignalBlocker(self.run):
            self.run.setValue(int(float(f"{table.n_rows / _SUGGESTED_PARTS:.1g}")))
        self._follow_column()

    def _follow_column(self) -> None:
        runs: dict[str | None, str] = {_RUNS: "run of"}
        self.each.offer(runs if self.column.value is None else {None: "value", **runs}, None)
        self._cut()

    def _cut(self) -> None:
        if table := self._table:
            split = self._split
            self.run.setVisible(split.run is not None)
            self._withhold("Splitting…")
            cut = partial(split_table, table, split.column, split.run, split.period)
            self._jobs.start("preview", lambda job: cut(), self._offer, self._withhold)

    def _withhold(self, why: str) -> None:
        self._parts = None
        self.listed.set_columns(())
        self.outcome.setText(why)
        self.ok.setEnabled(False)

    def _offer(self, parts: Parts) -> None:
        """Rows in order are judged by many stretches, so half are suggested as the reference."""
        if parts.period:
            self.each.offer({**{period: period for period in PERIODS}, _RUNS: "run of"}, parts.period)
        whole = len(parts) - parts.n_partial
        suggested = max(1, whole // 2) if parts.period or self._split.run else 1
        self.reference_parts.setMaximum(whole)
        self.reference_parts.setValue(suggested)
        if parts.days:
            last = parts.days[min(parts.n_partial + suggested, len(parts.days)) - 1][1]
            for edit, day in ((self.first_day, parts.days[parts.n_partial][0]), (self.last_day, last)):
                edit.setDate(QDate(day.year, day.month, day.day))
        self._parts = parts
        self._form.setRowVisible(self._days, self._splits_reference and self._by_days)
        self._form.setRowVisible(self.reference_parts, self._splits_reference and not self._by_days)
        self._preview()

    def _preview(self) -> None:
        if (parts := self._parts) is None:
            return
        sizes = np.array([len(rows) for rows in parts.rows])
        is_batch = np.ones(len(parts), bool)
        problem = ""
        if self._splits_reference:
            chosen = self._reference
            try:
                is_batch[parts.first(chosen) if isinstance(chosen, int) else parts.between(*chosen)] = False
            except InputError as error:
                problem = str(error)
        if not is_batch.any():
            problem = "The reference would take every part. Shorten it, or cut smaller parts."
        self.listed.set_columns(
            (
                Column("Part", "text", np.arange(len(parts)), parts.names),
                Column("Rows", "number", sizes.astype(float)),
                Column("Used as", "text", is_batch.astype(np.int32), ("Reference", "Batch")),
            )
        )
        self.outcome.setText(problem or _outcome(parts, sizes, is_batch))
        self.ok.setEnabled(not problem)


def _day_edit(end: str) -> QDateEdit:
    edit = explained(QDateEdit(), name=f"The reference's {end} day")
    edit.setCalendarPopup(True)
    edit.setDisplayFormat("yyyy-MM-dd")
    return edit


def _outcome(parts: Parts, sizes: Ints, is_batch: Bools) -> str:
    spread = " to ".join(dict.fromkeys(f"{size:,}" for size in (min(sizes[is_batch]), max(sizes[is_batch]))))
    said = [f"{count(int(is_batch.sum()), 'batch', 'batches')} of {spread} rows.", *parts.notices]
    if not is_batch.all():
        periods = count(int(np.sum(~is_batch[parts.n_partial :])), parts.period or "part")
        said.insert(0, f"A reference of {periods}, {count(int(sizes[~is_batch].sum()), 'row')}.")
        if parts.n_partial and not is_batch[0]:
            early = count(int(sizes[: parts.n_partial].sum()), "row")
            said.insert(1, f"That includes {early} from before its first {parts.period}.")
    return " ".join(said)
