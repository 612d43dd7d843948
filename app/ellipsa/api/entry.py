"""From a file or a DataFrame and the caller's choices to a `Result`."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import msgspec
import pandas as pd

from ellipsa import wording
from ellipsa.algorithms.occluste.sweep import index_name
from ellipsa.analysis.findings import FINDINGS
from ellipsa.analysis.findings.evaluation import EVALUATION
from ellipsa.analysis.pipeline import analyse
from ellipsa.analysis.scheduler import Report
from ellipsa.analysis.steps import Steps
from ellipsa.data.errors import InputError
from ellipsa.data.formats.frame import column_name
from ellipsa.data.formats.held import HeldFrame
from ellipsa.data.options import Role
from ellipsa.data.periods import Period
from ellipsa.project.file import SavedProject, open_project
from ellipsa.project.project import Project, Source, Split

from .result import Result

type File = str | PathLike[str]
type Data = File | pd.DataFrame

_ALWAYS_GIVEN = ("format", "data", "notices")


def analyze(
    source: Data,
    *,
    label: Hashable | None = None,
    prediction: Hashable | None = None,
    probability: Hashable | Iterable[Hashable] | None = None,
    batches: Data | Iterable[Data] | Mapping[Any, pd.DataFrame] = (),
    only: str | Collection[str] = (),
    roles: Mapping[Any, Role] | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    split_by: Hashable | None = None,
    split_rows: int | None = None,
    split_period: Period | None = None,
    reference_parts: int = 1,
    reference_dates: Sequence[str | date] | None = None,
    impurities: int | None = None,
    index: str | None = None,
    clusters: int | None = None,
    alpha: float | None = None,
    seed: int | None = None,
    solver: Literal["fast", "reference"] | None = None,
    evaluate: bool = False,
    progress: Report | None = None,
) -> Result:
    """Analyse a table as the window and `ellipsa analyze` do.

    Whatever is None is guessed, automatic, or as the project has it.

    Parameters
    ----------
    source : path or DataFrame
        A table, or a saved `.ellipsa` project. A DataFrame is never altered, and its columns may be given by
        their own keys, such as 0.
    label : str
        The column of classes or of a quantity, or "" for none.
    prediction : str
        The column of your own model's predictions, or "" for none.
    probability : str or collection of str
        Its probabilities: a column for each class, one column for two classes, or "" for none.
    batches : paths or DataFrames
        Later tables, or folders of them, to check against the table. A mapping gives DataFrames their names.
    only : str or collection of str
        Top-level keys of the JSON. All that they do not need is skipped.
    roles : mapping
        From a column's name to "number", "category", "label", "prediction", "probability" or "ignored".
    sheet, separator, decimal, encoding, header_row
        How the file is read. A `header_row` of 0 means that there is none.
    split_by, split_rows, reference_parts
        Cut each batch on a column or into runs of rows. With no batches they cut the table itself, whose
        first `reference_parts` parts are then the reference.
    split_period : {"minute", "hour", "day", "week", "month", "quarter", "year"}
        What a column of dates is cut by. Without `split_by`, that is the first such column.
    reference_dates : pair of dates
        The reference's first and last day or month, such as "2024-01-31", in place of `reference_parts`.
    impurities : int
        Rows of other classes that one ellipsoid may hold.
    index, clusters
        The validity index that chooses each class's number of clusters, or that number.
    alpha : float
        The accepted chance of a false finding, 0.05 by default.
    seed : int
        Of all that is random.
    solver : {"fast", "reference"}
        The reference partitions with cvxpy, for checking.
    evaluate : bool
        Also cross-validate the methods against each other.
    progress : callable
        Called from any thread with what is being done and the share done. It may raise to stop the work.

    Returns
    -------
    Result
        The findings, and their exports.

    Raises
    ------
    InputError
        If the table or a choice cannot be used. The message says what to do.

    References
    ----------
    Niranjan and Rao, "Handling shift and irregularities in data through sequential ellipsoidal partitioning".
    Krawczyk and Cyganek, "Selecting locally specialised classifiers for one-class classification ensembles".

    Examples
    --------
    >>> from ellipsa.api import analyze
    >>> from ellipsa.resources import SAMPLES
    >>> reference, *months = SAMPLES[0].paths
    >>> found = analyze(reference, batches=months, only="batches").to_dict()
    >>> found["batches"][0]["verdict"], found["batches"][-1]["verdict"]
    ('no shift found', 'shifted')
    """
    path = _path(source, "DataFrame")
    saved = SavedProject(Project((Source(path),))) if isinstance(path, HeldFrame) else open_project(path)
    project = saved.project
    if project.edits and sheet not in (None, project.options.sheet):
        raise InputError("The project's edits are of its own sheet. Open the workbook to analyse another.")

    def name(key: Any) -> Any:
        return column_name(key) if isinstance(path, HeldFrame) and key is not None else key

    several = isinstance(probability, Iterable) and not isinstance(probability, str)
    chances: Any = probability if several or probability is None else [probability]
    options = _chosen(
        project.options,
        label=name(label),
        prediction=name(prediction),
        probability=None if chances is None else tuple(filter(None, map(name, chances))),
        roles={**project.options.roles, **{name(key): role for key, role in (roles or {}).items()}},
        sheet=sheet,
        separator=separator,
        decimal=decimal,
        encoding=encoding,
        header_row=header_row,
    )
    settings = _chosen(
        project.settings,
        max_impurities=impurities,
        index=_known_index(index or project.settings.index),
        n_clusters=clusters,
        alpha=alpha,
        seed=seed,
        solver=solver,
    )
    project = replace(project, options=options, settings=settings)

    split = _chosen(Split(), column=name(split_by) or None, run=split_rows, period=split_period)
    cut = None if split == Split() else split
    files = _batch_paths(batches)
    if cut and not files:
        project = project.with_reference_split(cut, _reference_parts(reference_parts, reference_dates))
    elif reference_dates:
        raise InputError(
            "A reference between two dates needs the table itself split by date, and no batches."
        )
    else:
        project = project.with_batches(*(Source(file, cut) for file in files))

    keys = (only,) if isinstance(only, str) else tuple(only)
    keys += ("evaluation",) * bool(keys and evaluate)
    analysis = analyse(project, _wanted(keys, evaluate), progress)
    return Result(replace(analysis, file_changes=saved.changes(analysis.hashes)), saved.view, keys, progress)


def _path(table: Data, name: str) -> Path:
    if isinstance(table, pd.DataFrame):
        return HeldFrame(name, table)
    if not isinstance(table, str | PathLike):
        raise InputError(f"A table is a path or a pandas DataFrame, not a {type(table).__name__}.")
    return Path(table).absolute()


def _batch_paths(batches: Data | Iterable[Data] | Mapping[Any, pd.DataFrame]) -> list[Path]:
    if not isinstance(batches, Mapping):
        tables = [batches] if isinstance(batches, str | PathLike | pd.DataFrame) else batches
        return [_path(table, f"batch {number}") for number, table in enumerate(tables, 1)]
    paths = [_path(table, column_name(key)) for key, table in batches.items()]
    if len({*paths, Path("DataFrame"), Path()}) < len(paths) + 2:
        raise InputError("Give each batch a name of its own, other than “DataFrame”.")
    return paths


def _chosen[T](defaults: T, **choices: Any) -> T:
    """`defaults` with the choices that were made, held to the ranges of a project file."""
    given = {name: value for name, value in choices.items() if value is not None}
    try:
        plain = msgspec.to_builtins(vars(defaults) | given, enc_hook=lambda number: number.item())
        return msgspec.convert(plain, type(defaults))
    except msgspec.ValidationError as error:
        raise InputError(f"A choice cannot be used: {error}.") from None


def _reference_parts(n_parts: int, dates: Sequence[str | date] | None) -> int | tuple[str, str]:
    if n_parts < 1:
        raise InputError("The reference needs at least one part.")
    if dates is None:
        return int(n_parts)
    if n_parts > 1 or len(dates) != 2:
        raise InputError("Give the reference as its first and last date, or else as a number of parts.")
    first, last = (f"{day:%Y-%m-%d}" if isinstance(day, date) else str(day) for day in dates)
    return first, last


def _known_index(name: str) -> str:
    try:
        return index_name(name)
    except ValueError as error:
        raise InputError(f"The {error}") from None


def _wanted(keys: Collection[str], evaluate: bool) -> Steps:
    known = [key for kind in FINDINGS for key in kind.keys]
    if unknown := [wording.quoted(key) for key in keys if key not in (*known, *_ALWAYS_GIVEN)]:
        raise InputError(
            f"There is no finding {unknown[0]}. Choose from {wording.listing(known, len(known))}."
        )
    if keys:
        return tuple(kind for kind in FINDINGS if not kind.keys.keys().isdisjoint(keys))
    return tuple(kind for kind in FINDINGS if kind.keys and not kind.on_request) + (EVALUATION,) * evaluate
