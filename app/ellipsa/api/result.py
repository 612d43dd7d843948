"""A finished analysis, with its exports."""

import html
import json
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from ellipsa import wording
from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.analysis.findings.clusters import CLUSTERS, MEMBERSHIPS
from ellipsa.analysis.findings.disjuncts import DISJUNCTS
from ellipsa.analysis.findings.predictions import PREDICTIONS
from ellipsa.analysis.pipeline import USUAL, analyse
from ellipsa.analysis.result import Analysis
from ellipsa.analysis.row_results import RowResults, row_results
from ellipsa.analysis.scheduler import Report
from ellipsa.analysis.steps import Step
from ellipsa.data.errors import InputError
from ellipsa.data.formats.held import HeldFrame
from ellipsa.export.document import analysis_document, summary_text
from ellipsa.export.files import json_text, whole_file, write_whole
from ellipsa.export.rows import placed, write_cleaned, write_rows
from ellipsa.project.file import SavedProject, project_text
from ellipsa.project.view import CardId, ColourBy, Plane, View
from ellipsa.scene.colouring import colour_kind, colourable
from ellipsa.scene.selection import Selection, card_selection
from ellipsa.scene.shown import Shown

from .frames import rows_frame

_NOTEBOOK_FRAME = "width: 100%; height: 800px; border: 1px solid #8884; background: white; resize: vertical"


class Result:
    """What `analyze` found.

    Each export writes its file whole or not at all, never over an input, and raises `InputError` if it
    cannot. It first computes anything more that it needs. Only pictures and reports load Qt.

    Examples
    --------
    >>> from ellipsa.api import analyze
    >>> from ellipsa.resources import SAMPLES
    >>> result = analyze(SAMPLES[0].paths[0], only="partitions")
    >>> result.to_dict()["data"]["label"]
    'left'
    """

    def __init__(
        self, analysis: Analysis, view: View, only: Collection[str] = (), progress: Report | None = None
    ) -> None:
        self.analysis = analysis
        self._view, self._only, self._progress = view, only, progress
        self._selection: Selection | None = None
        self._batch: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `ellipsa analyze`, as plain dictionaries and lists."""
        return json.loads(self.to_json())

    def to_json(self) -> str:
        return json_text(analysis_document(self.analysis, self._only))

    def summary(self) -> str:
        """The few lines that `ellipsa analyze` prints."""
        return summary_text(self.analysis)

    def look(
        self,
        *,
        view: Literal["partitions", "membership"] | None = None,
        plane: Literal["best", "principal", "neighbours"] | None = None,
        columns: Sequence[str] | None = None,
        colour: str | None = None,
        all_outlines: bool | None = None,
        batch: int | None = None,
        disjunct: int | None = None,
    ) -> Result:
        """Choose what the exports that follow show.

        Parameters
        ----------
        view, plane, columns
            What the map shows, and the plane or the two columns that it is seen in.
        colour : str
            "class", "errors", "trust", "unusualness" or a column. Write "column:trust" for one so named.
        all_outlines : bool
            Draw every partition, not just the few that hold most rows.
        batch, disjunct : int
            The picture and the rows are of this one, counted from 1.

        Returns
        -------
        Result
            This one, so that an export can follow.
        """
        dataset, old = self.analysis.dataset, self._view
        for name in columns or ():
            if dataset.table.column(name) not in dataset.features:
                raise InputError(f"{wording.quoted(name)} cannot be an axis: it is the label, or is ignored.")
        colour_by = old.colour if colour is None else self._colour_by(colour)
        self._batch = None if batch is None else self._batch_index(batch)
        card = None if disjunct is None else self._disjunct_card(disjunct)
        self._selection = card_selection(self.analysis, card) if card else None
        named = Plane(plane) if plane else Plane("card", card=card) if card else old.plane
        new = Plane("columns", tuple(columns)) if columns else named
        self._view = replace(
            old,
            mode=view or old.mode,
            plane=new,
            colour=colour_by,
            all_outlines=old.all_outlines if all_outlines is None else all_outlines,
            batch=old.batch if batch is None and card is None else self._batch,
            zoom=old.zoom if new == old.plane else None,
        )
        return self

    def write_json(self, path: str | PathLike[str]) -> None:
        self._write(path, self.to_json().encode())

    @one_blas_thread()
    def rows(self) -> pd.DataFrame:
        """The table's own columns, then the results of each row in columns that start with `ellipsa_`.

        A DataFrame keeps its index and its types. A file's columns are as they were read.
        """
        return rows_frame(self._row_results(), self._selection.rows if self._selection else None)

    @one_blas_thread()
    def write_rows(self, path: str | PathLike[str]) -> None:
        """A CSV: the file's own columns as typed, then the results of each row."""
        results = self._row_results()
        with whole_file(Path(path), self.analysis.hashes) as file:
            write_rows(file, results, self._selection.rows if self._selection else None)

    def write_cleaned(self, path: str | PathLike[str]) -> None:
        """A CSV of the table with the project's edits, and all other cells as typed."""
        with whole_file(Path(path), self.analysis.hashes) as file:
            write_cleaned(file, self.analysis)

    @one_blas_thread()
    def write_picture(
        self,
        path: str | PathLike[str],
        size: Sequence[int] = (),
        dpi: int | None = None,
        dark: bool = False,
        svg: bool | None = None,
    ) -> None:
        """The map, laid out at `size` in screen pixels. It is a PNG unless `svg` or the suffix says SVG."""
        from .drawing import picture

        needed = (MEMBERSHIPS if self._view.mode == "membership" else None, colour_kind(self._view.colour))
        self._complete([step for step in needed if step])
        svg = Path(path).suffix.lower() == ".svg" if svg is None else svg
        self._write(path, picture(self.analysis, self._view, self._selection, size, dpi, dark, svg))

    @one_blas_thread()
    def write_report(self, *paths: str | PathLike[str]) -> None:
        """As a PDF where a path ends so, and otherwise as one offline HTML file."""
        as_pdf = [Path(path).suffix.lower() == ".pdf" for path in paths]
        for path, content in zip(paths, self._reports(as_pdf), strict=True):
            self._write(path, content)

    def save(self, path: str | PathLike[str]) -> None:
        """A `.ellipsa` project, which the window and `analyze` open."""
        if any(isinstance(source, HeldFrame) for source in self.analysis.project.paths):
            raise InputError("A project refers to files. Save each DataFrame as one, and analyse those.")
        saved = SavedProject(self.analysis.project, self._view, self.analysis.hashes)
        self._write(path, project_text(saved, Path(path)).encode())

    def __repr__(self) -> str:
        return self.summary()

    @one_blas_thread()
    def _repr_html_(self) -> str:
        """A notebook shows the report in a frame, so that neither page's styles reach the other."""
        page = html.escape(self._reports([False])[0].decode())
        return f'<iframe title="Ellipsa report" sandbox style="{_NOTEBOOK_FRAME}" srcdoc="{page}"></iframe>'

    def _reports(self, as_pdf: Sequence[bool]) -> list[bytes]:
        from .drawing import prepare_reports, reports

        shown = [step for step in USUAL if step is not PREDICTIONS or step is colour_kind(self._view.colour)]
        steps = [MEMBERSHIPS] * (CLUSTERS in self.analysis.results) if self._only else shown
        with ThreadPoolExecutor(1) as worker:
            completion = worker.submit(self._complete, steps)
            prepare_reports()
        completion.result()
        return reports(self.analysis, self._view, as_pdf)

    def _row_results(self) -> RowResults:
        self._complete([] if self._only else [step for step in USUAL if step is not MEMBERSHIPS])
        shown = Shown(self.analysis, replace(self._view, batch=self._batch))
        return placed(row_results(self.analysis, shown.batch_rows), shown)

    def _colour_by(self, name: str) -> ColourBy:
        colour = ColourBy.named(name)
        if colour.kind == "column":
            self.analysis.dataset.table.column(colour.column)  # It refuses a name that the table lacks.
        elif not colourable(self.analysis, colour):
            several = len(self.analysis.dataset.classes) > 1
            why = "the model gives no probabilities" if several else "there is no label to predict"
            raise InputError(f"The map cannot be coloured by {name}, since {why}.")
        return colour

    def _batch_index(self, number: int) -> int:
        finding = self.analysis.batch_finding(number - 1) if number > 0 else None
        if not (finding and finding.batch):
            raise InputError(f"There is no readable batch {number}.")
        return number - 1

    def _disjunct_card(self, number: int) -> CardId:
        self._complete([DISJUNCTS])
        found = self.analysis[DISJUNCTS].found if DISJUNCTS in self.analysis.results else ()
        if not 0 < number <= len(found):
            raise InputError(f"There is no small disjunct {number}: {len(found)} were found.")
        return CardId(DISJUNCTS.name, number - 1)

    def _complete(self, steps: Sequence[Step[Any]]) -> None:
        before = self.analysis
        after = analyse(
            before.project, [s for s in steps if s not in before.failures], self._progress, before
        )
        self.analysis = replace(after, failures={**before.failures, **after.failures})

    def _write(self, path: str | PathLike[str], content: bytes) -> None:
        write_whole(Path(path), content, self.analysis.hashes)
