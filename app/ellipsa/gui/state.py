"""What is open, what is on show and what is selected. Panels read it, call it, and listen to its signals."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from ellipsa.analysis import pipeline
from ellipsa.analysis.batches import BatchFinding
from ellipsa.analysis.project import Project
from ellipsa.analysis.project_file import SavedProject
from ellipsa.analysis.result import Analysis
from ellipsa.analysis.row_results import RowResults, row_results
from ellipsa.analysis.scene import Scene, build_scene
from ellipsa.analysis.selection import Selection, disjunct_selection
from ellipsa.analysis.view import Plane, View
from ellipsa.plots import density
from ellipsa.plots.row_layers import MAX_MARKERS

from .jobs import Job, Jobs

WANTED = frozenset({*pipeline.FINDINGS, "model", "memberships"})


class State(QObject):
    """Main thread only. Workers get frozen values, and send frozen values back."""

    opened = Signal(object)
    """The `SavedProject` that has just replaced what was open."""
    analysis_changed = Signal()
    """Also when work on it starts or stops."""
    view_changed = Signal()
    scene_changed = Signal()
    selection_changed = Signal()
    rows_changed = Signal()
    refused = Signal(str, object)
    """Why a `Project` could not be used. What was open stays."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.jobs = jobs
        self.project: Project | None = None
        """As last asked for, which may be ahead of the analysis."""
        self.analysis: Analysis | None = None
        self.view = View()
        self.scene: Scene | None = None
        self.selection: Selection | None = None
        self.rows: RowResults | None = None
        self.history: list[tuple[str, Project]] = []
        """What can be undone, with the project as it was before."""
        self._opening: SavedProject | None = None
        self._evaluation_asked = False

    @property
    def working(self) -> bool:
        return self.jobs.running("analysis")

    @property
    def batch(self) -> BatchFinding | None:
        """The batch on show, whose rows then stand in for the reference's in the table and the selection."""
        finding = self.analysis.batch_finding(self.view.batch) if self.analysis else None
        return finding if finding and finding.batch else None

    @property
    def evaluating(self) -> bool:
        return self.working and self._evaluation_asked

    @property
    def scene_is_current(self) -> bool:
        """Whether the scene shows the rows that a selection refers to. It lags while the next is built."""
        if self.scene is None or self.analysis is None:
            return False
        drawn = self.scene.analysis
        same_results = drawn.regions is self.analysis.regions and drawn.disjuncts is self.analysis.disjuncts
        same_batch = _table(drawn.batch_finding(self.scene.view.batch)) is _table(self.batch)
        return drawn.dataset is self.analysis.dataset and same_results and same_batch

    def why_missing(self, result: str, in_progress: str) -> str:
        failures = self.analysis.failures if self.analysis else {}
        return failures.get(result, in_progress if self.working else "Stopped. Press F5 to resume.")

    def open(self, saved: SavedProject) -> None:
        self._opening = saved
        self._analyse(saved.project)

    def change(self, project: Project, undo: str = "") -> None:
        if undo and self.project:
            self.history.append((undo, self.project))
        self._analyse(project)

    def change_settings(self, **settings: Any) -> None:
        if self.project:
            self.change(replace(self.project, settings=replace(self.project.settings, **settings)))

    def undo(self) -> None:
        """Takes back a change of files. Settings stay, and so do the roles if the first file does."""
        if self.history and self.project:
            before = self.history.pop()[1]
            same_file = before.reference[0].path == self.project.reference[0].path
            options = (self.project if same_file else before).options
            self._analyse(replace(before, settings=self.project.settings, options=options))

    def resume(self, evaluate: bool = False) -> None:
        if self.project:
            self._analyse(self.project, evaluate)

    def cancel(self) -> None:
        self.jobs.cancel("analysis", "rows")
        self._fall_back()

    def show(self, **changes: Any) -> None:
        """Changes the view."""
        before = self.batch
        if "plane" in changes or "batch" in changes:
            changes["zoom"] = None
        self.view = replace(self.view, **changes)
        if self.batch is not before:
            self.select(None)
            self._score_rows()
        self.view_changed.emit()
        self._build_scene()

    def select(self, selection: Selection | None) -> None:
        self.selection = selection if selection and len(selection.rows) else None
        self.selection_changed.emit()

    def select_reference_rows(self, selection: Selection) -> None:
        if self.view.batch is not None:
            self.show(batch=None)
        self.select(selection)

    def select_disjunct(self, index: int) -> None:
        if self.analysis and index < len(self.analysis.found):
            hidden = tuple(name for name in self.view.hidden if name != self.analysis.found[index].label)
            self.show(plane=Plane("disjunct", disjunct=index), batch=None, hidden=hidden)
            self.select(disjunct_selection(self.analysis, index))

    def _analyse(self, project: Project, evaluate: bool = False) -> None:
        self.project = project
        previous = None if self._opening else self.analysis
        wanted = WANTED | {"evaluation"} if evaluate else WANTED
        self._evaluation_asked = evaluate

        def work(job: Job) -> None:
            for analysis in pipeline.run(project, wanted, job.report, previous):
                job.deliver(self._accept, analysis)

        self.jobs.cancel("rows", "warming")
        self.jobs.start("analysis", work, self._finish, self._refuse)
        self.analysis_changed.emit()

    def _accept(self, analysis: Analysis) -> None:
        old, old_batch, opening, self._opening = self.analysis, self.batch, self._opening, None
        self.analysis = analysis
        if opening:
            self.view, self.history = opening.view, []
        elif old:
            self.view = _carried_over(self.view, old, analysis)

        same_rows = old and old.dataset is analysis.dataset and _table(old_batch) is _table(self.batch)
        if not (old and same_rows and _still_stands(self.selection, old, analysis)):
            self.select(None)
        if not (old and same_rows and old.regions is analysis.regions):
            self.rows = None
            self.rows_changed.emit()
        self._build_scene()
        if opening:
            self.opened.emit(opening)
        self.analysis_changed.emit()

    def _finish(self, _: None) -> None:
        self._score_rows()
        self.analysis_changed.emit()

    def _refuse(self, message: str) -> None:
        refused = self.project
        self._fall_back()
        self.refused.emit(message, refused)
        if self.project and self.project != refused:
            self.resume()

    def _fall_back(self) -> None:
        """To the project that the results on show came from."""
        self._opening = None
        self.project = self.analysis.project if self.analysis else None
        if self.history and self.history[-1][1] == self.project:
            self.history.pop()
        self.analysis_changed.emit()

    def _build_scene(self) -> None:
        analysis, view, previous = self.analysis, self.view, self.scene
        if analysis is None:
            return

        def work(job: Job) -> Scene:
            if analysis.dataset.table.n_rows > MAX_MARKERS:
                density.warm_up()
            return build_scene(analysis, view, job.progress("Drawing"), previous)

        self.jobs.start("scene", work, self._set_scene)

    def _set_scene(self, scene: Scene) -> None:
        self.scene = scene
        self.scene_changed.emit()

    def _score_rows(self) -> None:
        analysis, batch = self.analysis, self.batch
        if analysis:
            self.jobs.start(
                "rows", lambda job: row_results(analysis, batch, job.progress("Scoring rows")), self._set_rows
            )

    def _set_rows(self, rows: RowResults) -> None:
        self.rows = rows
        self.rows_changed.emit()


def _table(finding: BatchFinding | None) -> object:
    return finding.batch if finding else None


def _carried_over(view: View, old: Analysis, new: Analysis) -> View:
    """A view names findings by their place in a list, so it lets go of them when the list changes."""
    if old.dataset is not new.dataset:
        view = replace(view, zoom=None, hidden=())
    if view.plane.kind == "disjunct" and old.disjuncts and old.disjuncts is not new.disjuncts:
        view = replace(view, plane=Plane(), zoom=None)
    if (old.project.reference, old.project.batches) != (new.project.reference, new.project.batches):
        view = replace(view, batch=None)
    return view


def _still_stands(selection: Selection | None, old: Analysis, new: Analysis) -> bool:
    if selection and selection.region is not None:
        return old.regions is new.regions
    return not selection or selection.disjunct is None or old.disjuncts is new.disjuncts
