"""Asks how to cut one file into batches."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QSpinBox, QWidget

from ellipsa.data.formats.files import read_table
from ellipsa.data.table import Table
from ellipsa.gui.jobs import Jobs
from ellipsa.gui.widgets.basics import Choice, button, column, explained, label, ok_cancel, row
from ellipsa.project.project import Project, Source, Split

from .files import ask_files

_ABOUT = (
    "Each value of the column becomes a batch; dates are grouped by period. With runs, the rows are cut into "
    "equal pieces, in the column's order or else the file's."
)
_SUGGESTED_PARTS = 10


def ask_split(parent: QWidget, jobs: Jobs, project: Project, table: Table) -> Project | None:
    dialog = SplitDialog(parent, jobs, project, table)
    split = dialog.project if dialog.exec() else None
    jobs.cancel("preview")
    dialog.deleteLater()
    return split


class SplitDialog(QDialog):
    def __init__(self, parent: QWidget, jobs: Jobs, project: Project, table: Table) -> None:
        super().__init__(parent)
        self.setWindowTitle("Split a file into batches")
        self._jobs, self._open_project = jobs, project
        self._path = self._open_project.reference[0].path
        self._file = label(tone="strong")
        self._file.setMinimumWidth(220)
        self.column = Choice("Column")
        self.in_runs = QCheckBox("Runs of")
        self.run = explained(QSpinBox(minimum=10, maximum=10**7, suffix=" rows"), name="Rows in a run")
        self.reference_parts = QSpinBox(minimum=1, maximum=9999, prefix="the first ", suffix=" part(s)")

        self._form = QFormLayout()
        self._form.addRow("File", row(self._file, None, button("Another…", self._browse)))
        self._form.addRow("Column", self.column)
        self._form.addRow(self.in_runs, self.run)
        self._form.addRow("Reference", self.reference_parts)
        self.setLayout(column(label(_ABOUT, "muted"), self._form, ok_cancel(self), margin=14, spacing=10))
        self.setMinimumWidth(420)
        self.column.chosen.connect(self._follow_column)
        self.in_runs.toggled.connect(self.run.setEnabled)
        self._use(table)

    @property
    def project(self) -> Project:
        split = Split(self.column.value, self.run.value() if self.in_runs.isChecked() else None)
        if self._path == self._open_project.reference[0].path:
            return self._open_project.with_reference_split(split, self.reference_parts.value())
        return self._open_project.with_batches(Source(self._path, split))

    def _follow_column(self, name: object) -> None:
        self.in_runs.setEnabled(name is not None)
        self.in_runs.setChecked(name is None)
        self.run.setEnabled(name is None)

    def _browse(self) -> None:
        if paths := ask_files(self, "Choose the file to split"):
            read = partial(read_table, paths[0], self._open_project.options_for(paths[0]))
            self._jobs.start(
                "preview", lambda job: read(job.progress("Reading")), self._use, self._file.setText
            )

    def _use(self, table: Table) -> None:
        self._path = table.path
        self._file.setText(table.path.name)
        date = next((one.name for one in table.columns if one.kind == "date"), None)
        self.column.offer({None: "(none: the file's order)", **{name: name for name in table.by_name}}, date)
        self._follow_column(date)
        self.run.setValue(int(float(f"{table.n_rows / _SUGGESTED_PARTS:.1g}")))
        self._form.setRowVisible(self.reference_parts, table.path == self._open_project.reference[0].path)
