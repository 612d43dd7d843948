"""From a project's sources to its reference dataset and its batches, reading each file once."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.data.batch import Batch, conform, read_batch
from ellipsa.data.dataset import Dataset, build_dataset
from ellipsa.data.errors import InputError
from ellipsa.data.formats.files import file_hash, read_table, table_files
from ellipsa.data.options import ReadOptions
from ellipsa.data.rows.joining import join
from ellipsa.data.rows.splitting import Parts, split_table
from ellipsa.data.table import Table
from ellipsa.project.project import Project, Source, Split
from ellipsa.wording import count

from .editing import edited


def _last_written(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


class SourceReader:
    """Reads for one run of the pipeline, and keeps the parts of split files for that long."""

    def __init__(self, project: Project, hashes: Mapping[Path, str] | None = None) -> None:
        """`hashes` are of files that were read before, and that must still be the same if read again."""
        self._project = project
        self._hashes = dict(hashes or {})
        self._parts: dict[tuple[Path, Split], Parts] = {}
        self._notices: dict[Path, tuple[str, ...]] = {}

    def hashes(self, sources: Iterable[Source]) -> dict[Path, str]:
        """Each file is hashed at first sight, and whatever is then read from it has that hash."""
        return {source.path: self._hash(source.path) for source in sources}

    def reference(self, progress: Progress) -> Dataset:
        first, *added = self._reference_sources(part(progress, 0, 0.7 / len(self._project.reference)))
        parts = [first, *(s for s in added if s.split and (s.path, s.split) == (first.path, first.split))]
        others = [source for source in added if source not in parts]
        step = part(progress, 0, 1 / (1 + len(others)))
        table = join([self._table(source, part(step, 0, 0.7)) for source in parts])
        last_row = 0
        if first.split:
            cut = self.parts(first.path, first.split, step)
            last_row = int(cut.table.row_numbers.max())
            whole = [cut.names[s.part] for s in parts if s.part is not None and s.part >= cut.n_partial]
            told = count(len(whole), cut.period or "part") if len(whole) > 1 else (*whole, table.name)[0]
            name = f"{first.path.name} ({told})"
            table = replace(table, name=name, notices=(*self._notices[first.path], *table.notices))
        if not others:
            return self._edited_dataset(table, part(step, 0.7, 1))
        dataset = self._dataset(table, part(step, 0.7, 1))
        # They were batches, so their columns are matched and read as a batch's are.
        step = part(progress, 1 / (1 + len(others)), 1)
        batches = [self.batch(source, dataset, part(step, 0, 0.7)).table for source in others]
        name = f"{table.name} + {batches[0].name if len(others) == 1 else f'{len(others)} batches'}"
        joined = replace(join([table, *batches], last_row), name=name)
        return self._edited_dataset(joined, part(step, 0.7, 1))

    def batch_sources(self, progress: Progress) -> list[Source]:
        """One source a batch: folders and splits are spelled out, and the reference's own parts left out."""
        sources = (one for source in self._project.batches for one in self._spelled_out(source, progress))
        listed = list(dict.fromkeys(sources))
        own = self._reference_sources(progress) if any(s.split for s in listed) else ()
        return [source for source in listed if source.split is None or source not in own]

    def batch(self, source: Source, dataset: Dataset, progress: Progress) -> Batch:
        if source.path.is_dir():
            raise InputError(f"The folder {source.path.name} has no tables to check.")
        if source.split is None:
            with self._unchanged(source.path):
                return read_batch(source.path, dataset, progress)
        return conform(self._table(source, progress), dataset)

    def parts(self, path: Path, split: Split, progress: Progress) -> Parts:
        if (path, split) not in self._parts:
            table = self._read(path, progress)
            self._parts[path, split] = split_table(table, split.column, split.run, split.period)
            self._notices[path] = table.notices
        return self._parts[path, split]

    def _hash(self, path: Path) -> str:
        if path not in self._hashes:
            self._hashes[path] = file_hash(path)
        return self._hashes[path]

    @contextmanager
    def _unchanged(self, path: Path) -> Iterator[None]:
        """Refuses what was read inside, unless it was the bytes that the file's hash describes."""
        written, digest = _last_written(path), self._hash(path)
        yield
        # The time also tells of a file that was changed and then put back.
        if (file_hash(path), _last_written(path)) != (digest, written):
            raise InputError(
                f"{path.name} changed while it was being analysed. Try again once it is fully written."
            )

    def _read(self, path: Path, progress: Progress) -> Table:
        with self._unchanged(path):
            like = ReadOptions(sheet=self._project.options.sheet if path != self._project.paths[0] else None)
            return read_table(path, self._project.options_for(path), progress, like)

    def _edited_dataset(self, table: Table, progress: Progress) -> Dataset:
        edits = self._project.edits
        changed = edited(table, edits, self.hashes(self._project.reference))
        return self._dataset(changed, progress, table if edits else None)

    def _dataset(self, table: Table, progress: Progress, unedited: Table | None = None) -> Dataset:
        options = self._project.options
        splitting = sorted(self._project.splitting_columns & table.by_name.keys() - {options.label})
        options = replace(options, roles={**dict.fromkeys(splitting, "ignored"), **options.roles})
        return build_dataset(table, options, progress, unedited)

    def _spelled_out(self, source: Source, progress: Progress) -> Iterable[Source]:
        try:
            if source.path.is_dir():
                inputs = {reference.path for reference in self._project.reference}
                return [Source(path) for path in table_files(source.path) if path not in inputs] or [source]
            return self._each_part(source, progress)
        except InputError:
            return [source]  # Reading it as a batch fails the same way, and that is reported beside its name.

    def _reference_sources(self, progress: Progress) -> list[Source]:
        each = (one for source in self._project.reference for one in self._each_part(source, progress))
        return list(dict.fromkeys(each))

    def _each_part(self, source: Source, progress: Progress) -> list[Source]:
        if source.split is None or source.part is not None:
            return [source]
        parts = self.parts(source.path, source.split, progress)
        if source.dates:
            places = parts.between(*source.dates)
        else:
            places = parts.first(source.first_parts) if source.first_parts else range(len(parts))
        return [Source(source.path, source.split, place) for place in places]

    def _table(self, source: Source, progress: Progress) -> Table:
        if source.split is None:
            return self._read(source.path, progress)
        parts = self.parts(source.path, source.split, progress)
        if source.part is None or source.part >= len(parts):
            raise InputError(f"{source.path.name} splits into only {len(parts)} parts. Split it again.")
        return parts[source.part]
