"""The `.ellipsa` file: a project, its view and its files' hashes, as versioned JSON."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ellipsa.data.errors import InputError
from ellipsa.data.options import ReadOptions

from .project import Project, Source, Split
from .settings import Settings
from .view import Plane, View

FORMAT = 1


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
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def read_project(path: Path) -> SavedProject:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] > FORMAT:
            raise InputError(f"{path.name} was saved by a newer Ellipsa. Update Ellipsa to open it.")
        saved = _from_document(document, path.resolve().parent)
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path.name} is not an Ellipsa project, or is damaged ({error}).") from error
    for source in saved.project.reference:
        if not source.path.exists():
            raise InputError(
                f"{source.path.name} has moved or gone since {path.name} was saved. "
                f"Put it back in {source.path.parent}, or open it from its new place."
            )
    return saved


def _from_document(document: dict[str, Any], folder: Path) -> SavedProject:
    def absolute(relative: str) -> Path:
        return Path(os.path.normpath(folder / relative))

    def sources(listed: list[dict[str, Any]]) -> tuple[Source, ...]:
        return tuple(
            Source(absolute(s["path"]), s["split"] and Split(**s["split"]), s["part"]) for s in listed
        )

    if not document["reference"]:
        raise ValueError("it names no reference file")
    project = Project(
        sources(document["reference"]),
        sources(document["batches"]),
        ReadOptions(**document["reading"]),
        Settings(**document["settings"]),
    )
    view = _tupled(document["view"])
    hashes = {absolute(relative): digest for relative, digest in document["sha256"].items()}
    return SavedProject(project, View(**{**view, "plane": Plane(**_tupled(view["plane"]))}), hashes)


def _tupled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def _relative(path: Path, folder: Path) -> str:
    # On Windows a file on another drive has no relative path.
    return (
        Path(os.path.relpath(path.parent.resolve() / path.name, folder))
        if path.drive == folder.drive
        else path
    ).as_posix()
