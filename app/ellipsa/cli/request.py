"""From the command line's options to the project and the view that they ask for."""

from argparse import Namespace
from dataclasses import fields, replace
from typing import Any

from ellipsa.project.file import SavedProject, read_project
from ellipsa.project.project import PROJECT_SUFFIX, Project, Source, Split
from ellipsa.project.view import Plane, View


def opened(arguments: Namespace) -> SavedProject:
    """FILE as a project, with the options that were given in place of its own."""
    path = arguments.file.absolute()
    saved = (
        read_project(path)
        if path.suffix.lower() == PROJECT_SUFFIX
        else SavedProject(Project((Source(path),)))
    )
    options, settings = saved.project.options, saved.project.settings
    options = replace(options, **_given(options, arguments), roles={**options.roles, **dict(arguments.role)})
    settings = replace(settings, **_given(settings, arguments))
    return replace(saved, project=replace(saved.project, options=options, settings=settings))


def with_batches(project: Project, arguments: Namespace) -> Project:
    split = (
        Split(arguments.split_by, arguments.split_rows)
        if arguments.split_by or arguments.split_rows
        else None
    )
    if split and not arguments.batch:
        return project.with_reference_split(split, arguments.reference_parts)
    return project.with_batches(*(Source(path.absolute(), split) for path in arguments.batch))


def asked_view(view: View, arguments: Namespace) -> View:
    plane = view.plane
    if arguments.columns:
        plane = Plane("columns", tuple(arguments.columns))
    elif arguments.plane:
        plane = Plane(arguments.plane)
    elif arguments.of_disjunct:
        plane = Plane("disjunct", disjunct=arguments.of_disjunct - 1)
    batch = arguments.of_batch - 1 if arguments.of_batch else None if arguments.of_disjunct else view.batch
    zoom = view.zoom if plane == view.plane else None
    return replace(view, mode=arguments.view or view.mode, plane=plane, batch=batch, zoom=zoom)


def _given(defaults: Any, arguments: Namespace) -> dict[str, Any]:
    values = {field.name: getattr(arguments, field.name, None) for field in fields(defaults)}
    return {name: value for name, value in values.items() if value is not None}
