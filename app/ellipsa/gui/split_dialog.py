"""Asks how to cut one file into batches."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QSpinBox, QWidget

from ellipsa.analysis.project import Project, Source, Split
from ellipsa.analysis.result import Analysis

from .file_dialogs import ask_files
from .widgets import Choice, button, column, label, ok_cancel, row

_ABOUT = (
    "Each value of the column becomes a batch; dates are grouped by period. With runs, the rows are cut into "
    "equal pieces, in the column's order or else the file's."
)
_SUGGESTED_PARTS = 10


def ask_split(parent: QWidget, analysis: Analysis) -> Project | None:
    dialog = SplitDialog(parent, analysis)
    project = dialog.project if dialog.exec() else None
    dialog.deleteLater()
    return project


class SplitDialog(QDialog):
    def __init__(self, parent: QWidget, analysis: Analysis) -> None:
        super().__init__(parent)
        self.setWindowTitle("Split a file into batches")
        self._open_project, table = analysis.project, analysis.dataset.table
        self._path = self._open_project.reference[0].path
        self._file = label(tone="strong")
        date = next((one.name for one in table.columns if one.kind == "date"), None)
        self.column = Choice("Column")
        self.column.offer({None: "(none: the file's order)", **{name: name for name in table.by_name}}, date)
        self.in_runs = QCheckBox("Runs of", checked=date is None)
        self.run = QSpinBox(minimum=10, maximum=10**7, suffix=" rows", accessibleName="Rows in a run")
        self.run.setValue(int(float(f"{table.n_rows / _SUGGESTED_PARTS:.1g}")))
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
        self._follow_column(date)
        self._use(self._path)

    @property
    def project(self) -> Project:
        name = self.column.value
        split = Split(
            None if name is None else str(name), self.run.value() if self.in_runs.isChecked() else None
        )
        if self._path == self._open_project.reference[0].path:
            return self._open_project.with_reference_split(split, self.reference_parts.value())
        return self._open_project.with_batches(Source(self._path, split))

    def _follow_column(self, name: object) -> None:
        self.in_runs.setEnabled(name is not None)
        self.in_runs.setChecked(name is None)
        self.run.setEnabled(name is None)

    def _browse(self) -> None:
        for path in ask_files(self, "Choose the file to split")[:1]:
            self._use(path)

    def _use(self, path: Path) -> None:
        self._path = path
        self._file.setText(path.name)
        self._form.setRowVisible(self.reference_parts, path == self._open_project.reference[0].path)
