"""`ellipsa analyze`."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ellipsa import wording
from ellipsa.algorithms.occluste.sweep import index_name
from ellipsa.analysis.pipeline import FINDINGS, analyse
from ellipsa.analysis.result import Analysis
from ellipsa.analysis.row_results import row_results
from ellipsa.data.errors import InputError
from ellipsa.export.document import analysis_document, summary_text
from ellipsa.export.files import check_target, json_text, whole_file, write_whole
from ellipsa.export.rows import write_rows
from ellipsa.plots.qt_libraries import require_qt
from ellipsa.project.file import SavedProject, project_text
from ellipsa.project.project import Project
from ellipsa.project.view import View
from ellipsa.scene.selection import Selection, disjunct_selection

from .request import asked_view, opened, with_batches
from .status import exit_status
from .terminal import say

_STANDARD_OUTPUT = Path("-")


def analyze(arguments: Namespace) -> int:
    saved = opened(arguments)
    project = _with_known_index(with_batches(saved.project, arguments))
    view = asked_view(saved.view, arguments)
    pictures = [path for path in (arguments.png, arguments.svg, *arguments.report) if path]
    _check_targets([*pictures, arguments.json, arguments.rows], [*project.paths, arguments.file])
    if _STANDARD_OUTPUT in (*pictures, arguments.rows, arguments.save):
        raise InputError("Only --json can be printed with -. Give the other outputs a file name.")
    if arguments.fail_on_shift and not project.batches:
        raise InputError("--fail-on-shift has nothing to check. Add --batch FILE.")
    if pictures:
        require_qt(window=False)

    wanted = {*FINDINGS}
    wanted |= {"model"} if arguments.rows or arguments.report else set()
    wanted |= {"memberships"} if arguments.report or (pictures and view.mode == "membership") else set()
    wanted |= {"evaluation"} if arguments.evaluate else set()
    try:
        analysis = analyse(project, wanted, _show_progress if sys.stderr and sys.stderr.isatty() else None)
    finally:
        if sys.stderr and sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr)
    analysis = replace(analysis, file_changes=saved.changes(analysis.hashes))
    selection = _selection(analysis, view, arguments)

    if pictures:
        from ellipsa.api.drawing import draw

        draw(analysis, view, selection, arguments)
    _write_tables(analysis, view, selection, arguments)
    if arguments.json == _STANDARD_OUTPUT:
        say(json_text(analysis_document(analysis)))
    else:
        say(summary_text(analysis) + "\n")
    return exit_status(analysis, arguments)


def _with_known_index(project: Project) -> Project:
    try:
        index = index_name(project.settings.index)
    except ValueError as error:
        raise InputError(f"The {error}") from None
    return replace(project, settings=replace(project.settings, index=index))


def _check_targets(targets: list[Path | None], inputs: list[Path]) -> None:
    paths = [path for path in targets if path and path != _STANDARD_OUTPUT]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two outputs have the same path. Give each its own.")
    for path in paths:
        check_target(path, inputs)


def _show_progress(title: str, share: float) -> None:
    print(f"\r{title} {share:.0%}\x1b[K", end="", file=sys.stderr, flush=True)


def _selection(analysis: Analysis, view: View, arguments: Namespace) -> Selection | None:
    """Also refuses a view of something that is not there, where the window would fall back."""
    for name in arguments.columns or ():
        if analysis.dataset.table.column(name) not in analysis.dataset.features:
            raise InputError(f"{wording.quoted(name)} cannot be an axis: it is the label, or is ignored.")
    batch = analysis.batch_finding(view.batch)
    if arguments.of_batch and not (batch and batch.batch):
        raise InputError(f"There is no readable batch {arguments.of_batch}.")
    if not arguments.of_disjunct:
        return None
    if arguments.of_disjunct > len(analysis.found):
        raise InputError(
            f"There is no small disjunct {arguments.of_disjunct}: {len(analysis.found)} were found."
        )
    return disjunct_selection(analysis, arguments.of_disjunct - 1)


def _write_tables(analysis: Analysis, view: View, selection: Selection | None, arguments: Namespace) -> None:
    if arguments.json and arguments.json != _STANDARD_OUTPUT:
        write_whole(arguments.json, json_text(analysis_document(analysis)).encode(), analysis.hashes)
    if arguments.rows:
        results = row_results(analysis, analysis.batch_finding(view.batch) if arguments.of_batch else None)
        with whole_file(arguments.rows, analysis.hashes) as file:
            write_rows(file, results, selection.rows if selection else None)
    if arguments.save:
        text = project_text(SavedProject(analysis.project, view, analysis.hashes), arguments.save)
        write_whole(arguments.save, text.encode(), analysis.hashes)
