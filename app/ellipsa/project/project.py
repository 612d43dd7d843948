"""Everything that the user chose: enough to repeat an analysis."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ellipsa.data.options import DECIMALS, ENCODINGS, SEPARATORS, ReadOptions
from ellipsa.data.ranges import Natural, Positive

from .settings import Settings

PROJECT_SUFFIX = ".ellipsa"


@dataclass(frozen=True)
class Split:
    """Cuts a file by the values of a column, into runs of rows, or into runs in a column's order."""

    column: str | None = None
    run: Positive | None = None


@dataclass(frozen=True)
class Source:
    """A file, a folder of files, or the parts of a split file."""

    path: Path
    split: Split | None = None
    part: Natural | None = None
    """One part of the split. None stands for all of them."""


@dataclass(frozen=True)
class Project:
    reference: tuple[Source, ...]
    batches: tuple[Source, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(source.path for source in self.reference + self.batches))

    @property
    def splitting_columns(self) -> set[str]:
        """These differ from batch to batch by design, so they are no features."""
        return {s.split.column for s in self.reference + self.batches if s.split and s.split.column}

    @property
    def reading(self) -> tuple[object, ...]:
        """All that the reference's dataset depends on."""
        return self.reference, self.options, self.splitting_columns

    def options_for(self, path: Path) -> ReadOptions:
        """The separator and the like were set for the first file, and others may be saved differently."""
        if path == self.reference[0].path:
            return self.options
        return ReadOptions(label=self.options.label, roles=self.options.roles)

    def with_batches(self, *sources: Source) -> Project:
        return replace(self, batches=tuple(dict.fromkeys(self.batches + sources)))

    def with_reference_split(self, split: Split, reference_parts: int) -> Project:
        """The first parts of the reference file become the reference, and the rest its batches."""
        path = self.reference[0].path
        reference = tuple(Source(path, split, part) for part in range(reference_parts))
        others = tuple(source for source in self.batches if source.path != path)
        return replace(self, reference=reference, batches=(Source(path, split), *others))


def reading_sentence(reading: ReadOptions) -> str:
    def named(value: str | None, names: dict[str, str]) -> str | None:
        return names.get(value or "", value)

    return (
        f"Separator: {named(reading.separator, SEPARATORS)}. "
        f"Decimal mark: {named(reading.decimal, DECIMALS)}. "
        f"Encoding: {named(reading.encoding, ENCODINGS)}. Header row: {reading.header_row or 'none'}."
    )
