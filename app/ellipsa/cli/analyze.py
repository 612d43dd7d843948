"""`ellipsa analyze` and `ellipsa inspect`, as calls of the Python API."""

import inspect as introspection
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from ellipsa import api
from ellipsa.data.errors import InputError
from ellipsa.export.files import check_target, json_text
from ellipsa.plots.qt_libraries import require_qt
from ellipsa.project.file import open_project

from .status import exit_status, gate_of
from .terminal import say

_STANDARD_OUTPUT = Path("-")


def inspect(arguments: Namespace) -> int:
    say(json_text(api.analyze(arguments.file, **_choices(arguments), only="data").to_dict()["data"]))
    return 0


def analyze(arguments: Namespace) -> int:
    _check_request(arguments)
    watched = bool(sys.stderr and sys.stderr.isatty())
    try:
        result = api.analyze(
            arguments.file, **_choices(arguments), progress=_show_progress if watched else None
        )
        _export(result, arguments)
    finally:
        if watched:
            print("\r\x1b[K", end="", file=sys.stderr)
    say(result.to_json() if arguments.json == _STANDARD_OUTPUT else result.summary() + "\n")
    return exit_status(result.analysis, arguments)


def _choices(arguments: Namespace) -> dict[str, Any]:
    """An option reaches the API by having the name of one of its parameters."""
    parameters = introspection.signature(api.analyze).parameters
    choices = {name: value for name, value in vars(arguments).items() if name in parameters}
    return choices | {"roles": dict(arguments.roles)}


def _check_request(arguments: Namespace) -> None:
    """Refuses what can be seen to be wrong before any work is done."""
    project = open_project(arguments.file.absolute()).project
    pictures = [path for path in (arguments.png, arguments.svg, *arguments.report) if path]
    if _STANDARD_OUTPUT in (*pictures, arguments.rows, arguments.cleaned, arguments.save):
        raise InputError("Only --json can be printed with -. Give the other outputs a file name.")
    targets = [
        path
        for path in (*pictures, arguments.json, arguments.rows, arguments.cleaned)
        if path and path != _STANDARD_OUTPUT
    ]
    if len({path.resolve() for path in targets}) < len(targets):
        raise InputError("Two outputs have the same path. Give each its own.")
    for path in targets:
        check_target(path, [*project.paths, arguments.file, *arguments.batches])
    split = arguments.split_by or arguments.split_rows or arguments.split_period
    has_batches = project.batches or arguments.batches or split
    gate = gate_of(arguments)
    if gate and not has_batches:
        raise InputError(f"{gate} has nothing to check. Add --batch FILE.")
    if gate and arguments.only and "batches" not in arguments.only:
        raise InputError(f"{gate} needs the batches checked. Add batches to --only.")
    if pictures:
        require_qt(window=False)


def _export(result: api.Result, arguments: Namespace) -> None:
    result.look(
        view=arguments.view,
        plane=arguments.plane,
        columns=arguments.columns,
        colour=arguments.colour,
        all_outlines=arguments.all_outlines,
        batch=arguments.of_batch,
        disjunct=arguments.of_disjunct,
    )
    if arguments.report:
        result.write_report(*arguments.report)
    for path, svg in ((arguments.png, False), (arguments.svg, True)):
        if path:
            result.write_picture(path, arguments.size, arguments.dpi, arguments.dark, svg)
    if arguments.rows:
        result.write_rows(arguments.rows)
    if arguments.cleaned:
        result.write_cleaned(arguments.cleaned)
    if arguments.json and arguments.json != _STANDARD_OUTPUT:
        result.write_json(arguments.json)
    if arguments.save:
        result.save(arguments.save)


def _show_progress(title: str, share: float) -> None:
    print(f"\r{title} {share:.0%}\x1b[K", end="", file=sys.stderr, flush=True)
