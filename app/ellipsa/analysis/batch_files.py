"""The step that reads a project's batches, and lines them up with the reference."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.data.batch import Batch
from ellipsa.data.errors import InputError
from ellipsa.project.project import Source

from .steps import Inputs, Step


@dataclass(frozen=True, eq=False)
class BatchFiles:
    batches: Mapping[Source, Batch | str]
    """Each batch, or why it cannot be read."""
    hashes: Mapping[Path, str]


def _read(inputs: Inputs, progress: Progress) -> BatchFiles:
    sources, earlier = inputs.sources, inputs.earlier or BatchFiles({}, {})
    assert sources
    listed = sources.batch_sources(part(progress, 0, 0.2))
    hashes = sources.hashes(listed)
    batches: dict[Source, Batch | str] = {}
    for done, source in enumerate(listed):
        step = part(part(progress, 0.2, 1), done / len(listed), (done + 1) / len(listed))
        known = source in earlier.batches and earlier.hashes[source.path] == hashes[source.path]
        try:
            batches[source] = (
                earlier.batches[source] if known else sources.batch(source, inputs.dataset, step)
            )
        except InputError as error:
            batches[source] = str(error)
    return BatchFiles(batches, hashes)


BATCH_FILES = Step(
    title="Reading batches",
    compute=_read,
    reads_batches=True,
    applies=lambda project, _: bool(project.batches),
)
