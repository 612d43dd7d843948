"""The `.ellipsa` file: a project, its view and its files' hashes, as versioned JSON."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ellipsa.data.errors import InputError
from ellipsa.data.options import ReadOptions
from ellipsa.data.ranges import Positive

from .edits import Edit
from .project import PROJECT_SUFFIX, Project, Source
from .settings import Settings
from .view import Frame, View

FORMAT = 2


@dataclass(frozen=True)
class _Header:
    format: Positive


@dataclass(frozen=True)
class _Document(_Header):
    reference: Annotated[tuple[Source, ...], msgspec.Meta(min_length=1)]
    batches: tuple[Source, ...]
    sha256: dict[str, str]
    reading: ReadOptions
    settings: Settings
    view: View
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class SavedProject:
    project: Project
    view: View = field(default_factory=View)
    hashes: Mapping[Path, str] = field(default_factory=dict)

    def changes(self, hashes: Mapping[Path, str]) -> tuple[str, ...]:
        """A sentence for each file that is no longer as it was saved, given the `hashes` that it has now."""
        return tuple(
            f"{path.name} has changed since the project was saved, so the findings may differ."
            if hashes[path]
            else f"{path.name} has moved or gone since the project was saved: it was in {path.parent}."
            for path, saved in self.hashes.items()
            if hashes.get(path, saved) != saved
        )


def project_text(saved: SavedProject, path: Path) -> str:
    """What to save at `path`. Files are named relative to it, so that they can all move together."""
    folder = path.resolve().parent

    def sources(listed: tuple[Source, ...]) -> list[dict[str, Any]]:
        return [{**asdict(source), "path": _relative(source.path, folder)} for source in listed]

    project = saved.project
    document = {
        "format": FORMAT,
        "reference": sources(project.reference),
        "batches": sources(project.batches),
        "sha256": {_relative(path, folder): digest for path, digest in saved.hashes.items()},
        "reading": {**vars(project.options), "roles": dict(project.options.roles)},
        "settings": asdict(project.settings),
        "view": asdict(saved.view),
        "edits": list(map(asdict, project.edits)),
    }
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    # The bytes of a file name that is not UTF-8 become JSON's escapes, which read back as those bytes.
    return text.encode(errors="backslashreplace").decode()


def open_project(path: Path) -> SavedProject:
    """The project that is saved at `path`, or a new one on the table there."""
    return (
        read_project(path)
        if path.suffix.lower() == PROJECT_SUFFIX
        else SavedProject(Project((Source(path),)))
    )


def read_project(path: Path) -> SavedProject:
    try:
        # msgspec's own parser refuses such escapes, and the NaN that a saved zoom may hold.
        document = json.loads(path.read_bytes())
        if (written_as := msgspec.convert(document, _Header).format) > FORMAT:
            raise InputError(f"{path.name} was saved by a newer Ellipsa. Update Ellipsa to open it.")
        if written_as == 1:
            _upgrade_format_1(document)
        saved = _from_document(document, path.resolve().parent)
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}.") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path.name} is not an Ellipsa project, or is damaged ({error}).") from error
    for source in saved.project.reference:
        if not source.path.exists():
            raise InputError(
                f"{source.path.name} has moved or gone since {path.name} was saved. "
                f"Put it back in {source.path.parent}, or open it from its new place."
            )
    return saved


def _upgrade_format_1(document: dict[str, Any]) -> None:
    """Its map could turn only to a small disjunct."""
    match document:
        case {"view": {"plane": {"disjunct": int(index)} as plane}}:
            del plane["disjunct"]
            if plane.get("kind") == "disjunct":
                plane |= {"kind": "card", "card": {"kind": "disjuncts", "index": index}}


def _from_document(written: dict[str, Any], folder: Path) -> SavedProject:
    def absolute(_: type, relative: str) -> Path:
        if "\0" in os.fspath(relative):
            raise ValueError("A path cannot hold a NUL")
        return Path(os.path.normpath(folder / relative))

    document = msgspec.convert(written, _Document, dec_hook=absolute)
    _refuse_unknown_keys(written, asdict(document), "$")
    _check_index(document.settings.index)
    view = document.view
    if view.plane.kind == "columns" and len(view.plane.columns) not in (1, 2):
        raise ValueError("Expected one or two names - at `$.view.plane.columns`")
    return SavedProject(
        Project(document.reference, document.batches, document.reading, document.settings, document.edits),
        view if view.zoom is None or _can_be_shown(view.zoom) else replace(view, zoom=None),
        {absolute(Path, relative): digest for relative, digest in document.sha256.items()},
    )


def _refuse_unknown_keys(written: Any, decoded: Any, place: str) -> None:
    """msgspec skips those of a dataclass, so a misspelt setting would take its default in silence."""
    if isinstance(written, dict):
        for key, value in written.items():
            if key not in decoded:
                raise ValueError(f"Unknown key `{key}` - at `{place}`")
            _refuse_unknown_keys(value, decoded[key], f"{place}.{key}")
    elif isinstance(written, list):
        for position, value in enumerate(written):
            _refuse_unknown_keys(value, decoded[position], f"{place}[{position}]")


def _check_index(index: str) -> None:
    from ellipsa.algorithms.occluste.sweep import index_name  # The window starts without numpy.

    try:
        index_name(index)
    except ValueError as error:
        raise ValueError(f"The {str(error).rstrip('.')} - at `$.settings.index`") from None


def _can_be_shown(zoom: Frame) -> bool:
    x0, x1, y0, y1 = zoom
    return 0 < x1 - x0 < math.inf and 0 < y1 - y0 < math.inf


def _relative(path: Path, folder: Path) -> str:
    # On Windows a file on another drive has no relative path.
    return (
        Path(os.path.relpath(path.parent.resolve() / path.name, folder))
        if path.drive == folder.drive
        else path
    ).as_posix()
