"""What to say about the place under the pointer."""

import numpy as np
from PySide6.QtCore import QPointF

from ellipsa import wording
from ellipsa.analysis.findings.partitions.rules import PARTITION_RULES
from ellipsa.analysis.row_results import RowResults
from ellipsa.plots import picking
from ellipsa.plots.layer import Canvas
from ellipsa.scene.names import region_name
from ellipsa.scene.scene import Scene

_LISTED_COLUMNS = 10
_LISTED_CLASSES = 3


def hover_lines(canvas: Canvas, point: QPointF, results: RowResults | None) -> list[str]:
    scene, hit = canvas.scene, picking.hit_at(canvas, point)
    analysis = scene.analysis
    if card := analysis.card(hit.card):
        return [card.sentence]
    if hit.region is not None:
        region = analysis.regions[hit.region]
        impurities = wording.count(region.impurities, "impurity", "impurities")
        return [
            region_name(analysis, hit.region).title,
            impurities if len(analysis.dataset.classes) > 1 else "",
            *(rules.lines(hit.region) if (rules := analysis.get(PARTITION_RULES)) else ()),
        ]
    row = [] if hit.row is None else _row_lines(scene, hit.row, results)
    return row + _membership_lines(scene, *canvas.viewport.place(point))


def _row_lines(scene: Scene, row: int, results: RowResults | None) -> list[str]:
    dataset, finding = scene.analysis.dataset, scene.analysis.batch_finding(scene.view.batch)
    table = finding.batch.table if finding and finding.batch else dataset.table
    columns = sorted(table.columns, key=lambda column: column.name != dataset.label)
    lines = [f"Row {table.row_numbers[row]}"]
    lines += [f"{column.name}: {column.text(row)[:60] or '(blank)'}" for column in columns[:_LISTED_COLUMNS]]
    if len(columns) > _LISTED_COLUMNS:
        lines.append(f"and {wording.count(len(columns) - _LISTED_COLUMNS, 'more column')}")
    if results and results.table is table:
        lines += [f"▸ {column.name}: {text}" for column in results.columns if (text := column.text(row))]
    return lines


def _membership_lines(scene: Scene, x: float, y: float) -> list[str]:
    if scene.membership is None:
        return []
    values, classes = scene.membership.map.at(x, y), scene.analysis.dataset.classes
    if values is None:
        return ["Nothing belongs here."]
    names = classes if scene.membership.class_id is None else [classes[scene.membership.class_id]]
    if len(classes) == 1:
        return [f"Membership here: {values[0]:.2f}"]
    return [
        "Membership here",
        *(f"{names[i]}: {values[i]:.2f}" for i in np.argsort(-values)[:_LISTED_CLASSES]),
    ]
