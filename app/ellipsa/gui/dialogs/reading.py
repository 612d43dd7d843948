"""Previews how a file is read, and lets the user override it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QGridLayout, QPlainTextEdit, QSpinBox, QWidget

from ellipsa.data.errors import InputError
from ellipsa.data.formats.files import preview_lines, read_table
from ellipsa.data.options import DECIMALS, ENCODINGS, SEPARATORS, ReadOptions
from ellipsa.data.table import Table
from ellipsa.gui.jobs import Job, Jobs
from ellipsa.gui.widgets.basics import Choice, column, explained, label, ok_cancel
from ellipsa.gui.widgets.tables import ColumnsModel, TableView
from ellipsa.project.project import Project, reading_sentence

_GUESS = -1


def ask_reading(parent: QWidget, jobs: Jobs, project: Project) -> ReadOptions | None:
    dialog = ReadingDialog(parent, jobs, project.reference[0].path, project.options)
    options = dialog.options if dialog.exec() else None
    jobs.cancel("preview")
    dialog.deleteLater()
    return options


class ReadingDialog(QDialog):
    def __init__(self, parent: QWidget, jobs: Jobs, path: Path, options: ReadOptions) -> None:
        super().__init__(parent)
        self._jobs, self._path, self.options = jobs, path, options
        self.setWindowTitle(f"How {path.name} is read")
        self.choices: dict[str, Choice] = {}
        form = QGridLayout()
        for place, (field, title, names) in enumerate(
            (
                ("separator", "Separator", SEPARATORS),
                ("decimal", "Decimal mark", DECIMALS),
                ("encoding", "Encoding", ENCODINGS),
            )
        ):
            choice = self.choices[field] = Choice(title)
            given = getattr(options, field)
            choice.offer({None: "guess", **({given: given} if given else {}), **names}, given)
            choice.chosen.connect(self._read)
            form.addWidget(label(title, "muted"), 0, place)
            form.addWidget(choice, 1, place)
        self._header = explained(QSpinBox(minimum=_GUESS, maximum=9999), name="Header row")
        self._header.setSpecialValueText("guess")
        self._header.setValue(_GUESS if options.header_row is None else options.header_row)
        self._header.valueChanged.connect(self._read)
        form.addWidget(label("Header row (0 for none)", "muted"), 0, 3)
        form.addWidget(self._header, 1, 3)

        self._lines = QPlainTextEdit(
            readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap, tabChangesFocus=True
        )
        self._lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._lines.setFixedHeight(130)
        self.outcome = label("Reading…")
        self._model = ColumnsModel(self)
        first_lines, read_as = label("THE FILE'S FIRST LINES", "heading"), label("READ AS", "heading")
        table = self._table = TableView(self._model, "Preview")
        self.setLayout(
            column(form, first_lines, self._lines, read_as, self.outcome, table, ok_cancel(self), margin=14)
        )
        self.resize(760, 560)
        self._read()

    def _read(self) -> None:
        chosen: dict[str, Any] = {field: choice.value for field, choice in self.choices.items()}
        header_row = None if self._header.value() == _GUESS else self._header.value()
        options = self.options = replace(self.options, header_row=header_row, **chosen)
        path = self._path

        def work(job: Job) -> Table:
            job.deliver(self._lines.setPlainText, _first_lines(path, options))
            return read_table(path, options, job.progress("Previewing"))

        self._jobs.start("preview", work, self._show_table, self._show_problem)

    def _show_table(self, table: Table) -> None:
        # A label or a role for a column that this reading does not have would only be refused.
        self.options = self.options.renamed({name: name for name in table.by_name})
        self.outcome.setText(
            f"{table.n_rows:,} rows and {len(table.columns):,} columns. {reading_sentence(table.reading)}"
        )
        self._model.set_columns(table.columns)
        self._table.fit_columns(self._model)

    def _show_problem(self, message: str) -> None:
        self.outcome.setText(message)
        self._model.set_columns(())


def _first_lines(path: Path, options: ReadOptions) -> str:
    try:
        return "\n".join(line[:300] for line in preview_lines(path, options))
    except InputError:
        return ""  # Reading the table reports the cause.
