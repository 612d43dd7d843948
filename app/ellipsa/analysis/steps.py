"""A step of the analysis declares all that it reads, so what a change outdates follows by itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ellipsa.algorithms.common.progress import Progress
from ellipsa.data.dataset import Dataset
from ellipsa.project.project import Project
from ellipsa.project.settings import Settings

from .sources import SourceReader

type Steps = tuple[Step[Any], ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Step[R]:
    title: str
    """What the progress bar says."""
    compute: Callable[[Inputs, Progress], R]
    needs: Steps | Callable[[Dataset], Steps] = ()
    optional: Steps = ()
    """Those of its needs that it does without if they fail."""
    settings: tuple[str, ...] = ()
    """The fields of `Settings` that it reads."""
    reads_batches: bool = False
    applies: Callable[[Project, Dataset], bool] = lambda project, dataset: True
    """Where it does not, it has no result, and what only it needs is not computed."""

    def needs_for(self, dataset: Dataset) -> Steps:
        return self.needs(dataset) if callable(self.needs) else self.needs


@dataclass(frozen=True, eq=False)
class Inputs:
    """What a step declared, and no more: reading anything else raises, where it might have gone stale."""

    dataset: Dataset
    settings: Settings
    results: Mapping[Step[Any], Any]
    earlier: Any = None
    """The step's own outdated result for this dataset, if it has one to take parts from."""
    sources: SourceReader | None = None

    def __getitem__[R](self, step: Step[R]) -> R:
        return self.results[step]


def several_classes(project: Project, dataset: Dataset) -> bool:
    return len(dataset.classes) > 1
