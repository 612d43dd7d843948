"""What the user has chosen, and what is on show. Panels read it, call it, and listen to its signals."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.analysis import pipeline
from ellipsa.analysis.cards import Action, Relabel
from ellipsa.analysis.editing import relabelling
from ellipsa.analysis.findings.batches.finding import BatchFinding
from ellipsa.analysis.findings.evaluation import EVALUATION
from ellipsa.analysis.pipeline import USUAL
from ellipsa.analysis.result import Analysis
from ellipsa.analysis.row_results import RowResults, row_results
from ellipsa.analysis.steps import Step
from ellipsa.data.options import Role
from ellipsa.plots import density
from ellipsa.plots.row_layers import MAX_MARKERS
from ellipsa.project.edits import Edit
from ellipsa.project.file import SavedProject
from ellipsa.project.project import Project
from ellipsa.project.view import CardId, Frame, Plane, View
from ellipsa.scene.scene import Scene, build_scene
from ellipsa.scene.selection import Selection, card_selection
from ellipsa.scene.shown import Shown

from .jobs import Job, Jobs

_ROLE_CHANGE = "the change of role"


@dataclass(frozen=True)
class Chosen:
    project: Project
    history: tuple[tuple[str, Project], ...] = ()
    """What can be undone, with the project as it was before."""


@dataclass(frozen=True)
class Opening:
    saved: SavedProject
    path: Path | None
    """The project file, if it came from one."""


class State(QObject):
    """Main thread only. Workers get frozen values, and send frozen values back.

    Changes, saving and exports all start from `project`, which runs ahead of `shown` during a computation.
    A file that is being opened is part of neither until it has been read, so a failure leaves no trace.
    """

    opened = Signal(object)
    """The `Opening` that has just replaced what was open."""
    analysis_changed = Signal()
    """Also when work on it starts or stops."""
    view_changed = Signal()
    scene_changed = Signal()
    selection_changed = Signal()
    rows_changed = Signal()
    selection_export_asked = Signal()
    cleaned_export_asked = Signal()
    refused = Signal(str, object)
    """Why a `Project` could not be used. What was open stays."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.jobs = jobs
        self.shown: Shown | None = None
        self.scene: Scene | None = None
        self._chosen: Chosen | None = None
        self._reached: Chosen | None = None
        """The last choice to have given a result. One that is cancelled or fails gives way to it."""
        self._opening: Opening | None = None
        self._evaluation_asked = False
        self._checking_files = False

    @property
    def project(self) -> Project | None:
        return self._chosen.project if self._chosen else None

    @property
    def history(self) -> tuple[tuple[str, Project], ...]:
        return self._chosen.history if self._chosen else ()

    @property
    def analysis(self) -> Analysis | None:
        return self.shown.analysis if self.shown else None

    @property
    def view(self) -> View:
        return self.shown.view if self.shown else View()

    @property
    def selection(self) -> Selection | None:
        return self.shown.selection if self.shown else None

    @property
    def rows(self) -> RowResults | None:
        return self.shown.rows if self.shown else None

    @property
    def opening(self) -> bool:
        return self._opening is not None

    @property
    def working(self) -> bool:
        return self.jobs.running("analysis")

    @property
    def batch(self) -> BatchFinding | None:
        return self.shown.batch if self.shown else None

    @property
    def evaluating(self) -> bool:
        return self.working and self._evaluation_asked

    @property
    def scene_is_current(self) -> bool:
        """Whether the scene shows the rows that a selection refers to. It lags while the next is built."""
        if self.scene is None or self.analysis is None:
            return False
        drawn = self.scene.analysis
        same_results = drawn.regions is self.analysis.regions
        same_results &= all(
            drawn.findings_of(ring.card) is self.analysis.findings_of(ring.card) for ring in self.scene.rings
        )
        same_batch = _table(drawn.batch_finding(self.scene.view.batch)) is _table(self.batch)
        return drawn.dataset is self.analysis.dataset and same_results and same_batch

    def why_missing(self, step: Step[Any], in_progress: str) -> str:
        failures = self.analysis.failures if self.analysis else {}
        return failures.get(step, in_progress if self.working else "Stopped. Press F5 to resume.")

    def completion(self) -> Callable[[Job], Shown]:
        """Work that gives what will be on show once all that is now chosen has been computed."""
        shown, analyses = self.shown, self._analyses(self.evaluating)

        def complete(job: Job) -> Shown:
            assert shown
            return reduce(Shown.with_analysis, analyses(job), shown)

        return complete

    def open(self, saved: SavedProject, path: Path | None = None) -> None:
        project = saved.project
        self._start(
            Chosen(project), lambda job: pipeline.run(project, USUAL, job.report), Opening(saved, path)
        )

    def change(self, project: Project, undo: str = "") -> None:
        if self.project:
            self._choose(Chosen(project, (*self.history, (undo, self.project)) if undo else self.history))

    def change_settings(self, **settings: Any) -> None:
        if self.project:
            self.change(replace(self.project, settings=replace(self.project.settings, **settings)))

    def edit(self, edit: Edit | None) -> None:
        """Also fixes the label, which might be guessed otherwise for the edited rows."""
        project, analysis = self.project, self.analysis
        if not (edit and project and analysis and _sheet(project) == _sheet(analysis.project)):
            return
        if project.reference == analysis.project.reference:
            label = analysis.dataset.label or "" if project.options.label is None else project.options.label
            options = replace(project.options, label=label)
            if analysis.dataset.ranges and label == analysis.dataset.label:
                options = replace(options, roles={**options.roles, label: "number"})
            self.change(replace(project, options=options, edits=(*project.edits, edit)), undo="the edit")

    def relabel(self, change: Relabel) -> None:
        if analysis := self.analysis:
            self.edit(relabelling(analysis.dataset, analysis.reference_hashes, change.rows, change.classes))

    def act(self, action: Action) -> None:
        if isinstance(action.change, Relabel):
            self.relabel(action.change)
        else:
            self.set_roles([action.change.column], "ignored")

    def set_roles(self, names: Iterable[str], role: Role) -> None:
        if (project := self.project) and (analysis := self.analysis):
            options = project.options
            for name in names:
                options = options.with_role(name, role, analysis.dataset.label)
            self.change(replace(project, options=options), undo=_ROLE_CHANGE)

    def undo_edit(self) -> None:
        """Also one that was saved with the project, or made before another change."""
        if (project := self.project) and project.edits:
            if self.history and self.history[-1][1].edits == project.edits[:-1]:
                self.undo()
            else:
                self.change(replace(project, edits=project.edits[:-1]), undo="taking back the edit")

    def clear_edits(self) -> None:
        if self.project:
            self.change(replace(self.project, edits=()), undo="clearing the edits")

    def undo(self) -> None:
        """Takes back the last step. Settings stay, and so do the same table's roles unless it set them."""
        if self.history and self.project:
            step, before = self.history[-1]
            same_table = _sheet(before) == _sheet(self.project)
            options = (self.project if same_table and step != _ROLE_CHANGE else before).options
            self._choose(
                Chosen(replace(before, settings=self.project.settings, options=options), self.history[:-1])
            )

    def resume(self, evaluate: bool = False) -> None:
        if self._chosen:
            self._choose(self._chosen, evaluate)

    def refresh(self) -> None:
        """Resumes, and reads again each file that has changed."""
        self._checking_files = True
        self.resume(self.evaluating)

    def cancel(self) -> None:
        self.jobs.cancel("analysis", "rows")
        self._fall_back(self._reached)
        if self.jobs.running("scene") and self.view.plane.kind == "neighbours":
            drawn = self.scene if self.scene_is_current else None
            self.show(plane=drawn.view.plane if drawn else Plane())

    def show(self, **changes: Any) -> None:
        """Changes the view."""
        if (before := self.shown) is None:
            return
        if "plane" in changes or "batch" in changes:
            changes["zoom"] = None
        self._move_to(before.with_view(replace(before.view, **changes)))

    def go_back(self) -> None:
        """Drops the selection and returns to the view that the user had, or else takes the batch off."""
        if self.shown:
            self._move_to(self.shown.gone_back())

    def _move_to(self, shown: Shown) -> None:
        before = self.shown
        self._put_on_show(shown)
        if before and shown.table is not before.table:
            self._score_rows()
        self.view_changed.emit()
        self._build_scene()

    def note_zoom(self, zoom: Frame | None) -> None:
        """The map has moved itself, so nothing is drawn again."""
        if self.shown:
            self.shown = replace(self.shown, view=replace(self.view, zoom=zoom))

    def select(self, selection: Selection | None) -> None:
        if self.shown:
            self.shown = replace(
                self.shown, selection=selection if selection and len(selection.rows) else None
            )
            self.selection_changed.emit()

    def select_reference_rows(self, selection: Selection) -> None:
        """A finding or a partition also turns the map to where it stands out."""
        if self.shown and len(selection.rows):
            self._move_to(self.shown.visiting(selection))
        else:
            self.select(None)

    def select_card(self, name: CardId) -> None:
        if self.analysis and (selection := card_selection(self.analysis, name)):
            self.select_reference_rows(selection)

    def _analyses(self, evaluate: bool) -> Callable[[Job], Iterator[Analysis]]:
        """The steps from the analysis on show to that of the chosen project."""
        project, previous, checking = self.project, self.analysis, self._checking_files
        wanted = (*USUAL, EVALUATION) if evaluate else USUAL

        def analyses(job: Job) -> Iterator[Analysis]:
            assert project and previous
            kept = (
                pipeline.against_files(previous, job.progress("Checking the files")) if checking else previous
            )
            return pipeline.run(project, wanted, job.report, kept)

        return analyses

    def _choose(self, chosen: Chosen, evaluate: bool = False) -> None:
        self._chosen = chosen
        self._start(chosen, self._analyses(evaluate), evaluate=evaluate)

    def _start(
        self,
        chosen: Chosen,
        analyses: Callable[[Job], Iterator[Analysis]],
        opening: Opening | None = None,
        evaluate: bool = False,
    ) -> None:
        def work(job: Job) -> None:
            for analysis in analyses(job):
                job.deliver(self._accept, chosen, analysis)

        def refuse(message: str) -> None:
            self._recover(chosen)
            self.refused.emit(message, chosen.project)

        self._opening, self._evaluation_asked = opening, evaluate
        self.jobs.cancel("rows", "warming")
        self.jobs.start("analysis", work, self._finish, refuse, partial(self._recover, chosen))
        self.analysis_changed.emit()

    def _accept(self, chosen: Chosen, analysis: Analysis) -> None:
        opening, self._opening, self._checking_files = self._opening, None, False
        self._chosen = self._reached = chosen
        view = opening.saved.view if opening else self.view
        self._put_on_show(
            self.shown.with_analysis(analysis) if self.shown and not opening else Shown(analysis, view)
        )
        self._build_scene()
        if opening:
            self.opened.emit(opening)
        self.analysis_changed.emit()
        if self.view.batch != view.batch:
            self.view_changed.emit()

    def _put_on_show(self, shown: Shown) -> None:
        before, self.shown = self.shown, shown
        if not before or before.table is not shown.table or before.selection is not shown.selection:
            self.selection_changed.emit()
        if not before or before.table is not shown.table or before.rows is not shown.rows:
            self.rows_changed.emit()

    def _finish(self, _: None) -> None:
        self._score_rows()
        self.analysis_changed.emit()

    def _recover(self, failed: Chosen) -> None:
        """Takes up the work that the failed choice interrupted."""
        self._fall_back(self._chosen if self._opening else self._reached)
        if self._chosen is not failed:
            self.resume()

    def _fall_back(self, chosen: Chosen | None) -> None:
        self._chosen, self._opening, self._checking_files = chosen, None, False
        self.analysis_changed.emit()

    def _build_scene(self) -> None:
        analysis, view, previous = self.analysis, self.view, self.scene
        if analysis is None:
            return

        @one_blas_thread()
        def work(job: Job) -> Scene:
            if analysis.dataset.table.n_rows > MAX_MARKERS:
                density.warm_up()
            if view.plane.kind != "neighbours":
                return build_scene(analysis, view, job.progress("Drawing"), previous)
            if not (previous and previous.analysis.dataset is analysis.dataset):
                # That layout takes seconds, and the old table must not stay on the map for so long.
                plain = replace(view, plane=Plane(), zoom=None)
                job.deliver(self._set_scene, build_scene(analysis, plain, job.progress("Drawing")))
            return build_scene(analysis, view, job.progress("Laying out by neighbours"), previous)

        self.jobs.start("scene", work, self._set_scene)

    def _set_scene(self, scene: Scene) -> None:
        self.scene = scene
        self.scene_changed.emit()

    def _score_rows(self) -> None:
        if shown := self.shown:
            self.jobs.start("rows", partial(scored_rows, shown), partial(self._set_rows, shown.analysis))

    def _set_rows(self, analysis: Analysis, rows: RowResults) -> None:
        if self.shown:
            self._put_on_show(replace(self.shown, scored=(analysis, rows)))


@one_blas_thread()
def scored_rows(shown: Shown, job: Job) -> RowResults:
    return shown.rows or row_results(shown.analysis, shown.batch_rows, job.progress("Scoring rows"))


def _sheet(project: Project) -> tuple[Path, str | None]:
    """What the row numbers of edits refer to."""
    return project.reference[0].path, project.options.sheet


def _table(finding: BatchFinding | None) -> object:
    return finding.batch if finding else None
