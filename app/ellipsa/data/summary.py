"""How a file was read, as JSON."""

from typing import Any

import numpy as np

from ellipsa.wording.legible import encodable

from .dataset import Dataset
from .options import Role
from .table import Column


def describe(dataset: Dataset) -> dict[str, Any]:
    """What `ellipsa inspect` prints."""
    table, reading = dataset.table, dataset.table.reading
    return {
        "rows": table.n_rows,
        "label": dataset.label,
        "classes": dict(zip(dataset.classes, dataset.class_sizes.tolist(), strict=True))
        if dataset.label
        else {},
        "label_candidates": list(dataset.label_candidates),
        "label_is_clear": dataset.label_is_clear,
        "range_bounds": list(dataset.ranges.bounds) if dataset.ranges else None,
        "notices": list(map(encodable, dataset.notices)),
        "columns": [_describe_column(column, dataset.roles[column.name]) for column in table.columns],
        "reading": {key: getattr(reading, key) for key in ("separator", "decimal", "encoding", "header_row")}
        | ({"sheet": reading.sheet, "sheets": list(table.sheets)} if table.sheets else {}),
    }


def _describe_column(column: Column, role: Role) -> dict[str, Any]:
    facts = {"name": column.name, "role": role, "missing": column.missing}
    if role == "ignored":
        return facts
    if column.kind != "number":
        return facts | {"counts": _counts(column)}
    values = column.values[~column.absent]
    if not len(values):
        return facts | dict.fromkeys(("min", "mean", "max"))
    lowest, highest = float(values.min()), float(values.max())
    # Dividing first keeps a sum of huge values finite.
    mean = np.clip(np.sum(values / len(values)), lowest, highest)
    return facts | {"min": lowest, "mean": float(mean), "max": highest}


def _counts(column: Column) -> dict[str, int]:
    return dict(zip(column.levels, column.counts.tolist(), strict=True))
