"""Everything that the user chose: enough to repeat an analysis."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ellipsa.data.options import DECIMALS, ENCODINGS, SEPARATORS, ReadOptions
from ellipsa.data.periods import Period
from ellipsa.data.ranges import Natural, Positive

from .edits import Edit
from .settings import Settings

PROJECT_SUFFIX = ".ellipsa"


@dataclass(frozen=True)
class Split:
    """Cuts a file by the values of a column, into runs of rows, or into runs in a column's order."""

    column: str | None = None
    run: Positive | None = None
    period: Period | None = None
    """For a column of dates. None takes the finest that gives batches of a useful size."""


@dataclass(frozen=True)
class Source:
    """A file, a folder of files, or the parts of a split file."""

    path: Path
    split: Split | None = None
    part: Natural | None = None
    """One part of the split."""
    first_parts: Positive | None = None
    dates: tuple[str, str] | None = None
    """The parts from one day or month to another. With none of these three, all parts."""


@dataclass(frozen=True)
class Project:
    reference: tuple[Source, ...]
    batches: tuple[Source, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)
    edits: tuple[Edit, ...] = ()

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
        return self.reference, self.options, self.splitting_columns, self.edits

    def options_for(self, path: Path) -> ReadOptions:
        """The separator and the like were set for the first file, and others may be saved differently."""
        if path == self.reference[0].path:
            return self.options
        return self.options.columns_only()

    def with_options(self, options: ReadOptions) -> Project:
        """Another sheet is another table, to which the edits and the split of the old one do not apply."""
        if options.sheet == self.options.sheet:
            return replace(self, options=options)
        path = self.reference[0].path
        batches = tuple(source for source in self.batches if source.path != path)
        return replace(self, reference=(Source(path),), batches=batches, options=options, edits=())

    def with_batches(self, *sources: Source) -> Project:
        return replace(self, batches=tuple(dict.fromkeys(self.batches + sources)))

    def with_reference_split(self, split: Split, parts: int | tuple[str, str]) -> Project:
        """The file's first parts, or those between two dates, become the reference, and the rest batches."""
        path = self.reference[0].path
        whole = Source(path, split)
        reference = (
            replace(whole, first_parts=parts) if isinstance(parts, int) else replace(whole, dates=parts)
        )
        others = tuple(source for source in self.batches if source.path != path)
        return replace(self, reference=(reference,), batches=(whole, *others))


def reading_sentence(reading: ReadOptions) -> str:
    def named(value: str | None, names: dict[str, str]) -> str | None:
        return names.get(value or "", value)

    facts = {
        "Sheet": reading.sheet,
        "Separator": named(reading.separator, SEPARATORS),
        "Decimal mark": named(reading.decimal, DECIMALS),
        "Encoding": named(reading.encoding, ENCODINGS),
        "Header row": reading.header_row or "none",
    }
    return " ".join(f"{title}: {value}." for title, value in facts.items() if value)
