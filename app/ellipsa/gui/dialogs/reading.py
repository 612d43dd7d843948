"""Previews how a file is read, and lets the user override it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QGridLayout, QPlainTextEdit, QSpinBox, QWidget

from ellipsa.data.formats import format_of
from ellipsa.data.formats.files import preview_lines, read_table, sheet_names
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
        heeded = format_of(path).options

        def offer(field: str, title: str, widget: QWidget, place: int) -> None:
            for line, part in enumerate((label(title, "muted"), widget)):
                form.addWidget(part, line, place)
                if field not in heeded:
                    part.hide()

        for place, (field, title, names) in enumerate(
            (
                ("sheet", "Sheet", {}),
                ("separator", "Separator", SEPARATORS),
                ("decimal", "Decimal mark", DECIMALS),
                ("encoding", "Encoding", ENCODINGS),
            )
        ):
            choice = self.choices[field] = Choice(title)
            given = getattr(options, field)
            choice.offer({None: "guess", **({given: given} if given else {}), **names}, given)
            choice.chosen.connect(self._read)
            offer(field, title, choice, place)
        self._header = explained(QSpinBox(minimum=_GUESS, maximum=9999), name="Header row")
        self._header.setSpecialValueText("guess")
        self._header.setValue(_GUESS if options.header_row is None else options.header_row)
        self._header.valueChanged.connect(self._read)
        offer("header_row", "Header row (0 for none)", self._header, len(self.choices))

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
            job.deliver(self._offer_sheets, sheet_names(path))
            lines = (line[:300] for line in preview_lines(path, options))
            job.deliver(self._lines.setPlainText, "\n".join(lines))
            return read_table(path, options, job.progress("Previewing"))

        self._jobs.start("preview", work, self._show_table, self._show_problem)

    def _offer_sheets(self, names: list[str]) -> None:
        given = self.options.sheet
        self.choices["sheet"].offer({None: "guess", **{n: n for n in (*names, given) if n}}, given)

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
