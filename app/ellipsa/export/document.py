"""An analysis as JSON, and as a few lines for a terminal."""

from typing import Any

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.analysis.findings.batches.monitor import BatchFinding
from ellipsa.analysis.findings.disjuncts.groups import Finding
from ellipsa.analysis.findings.evaluation.methods import Evaluation
from ellipsa.analysis.result import Analysis
from ellipsa.data.summary import describe
from ellipsa.data.table import Table
from ellipsa.wording.legible import encodable, legible

FORMAT = 1
_LISTED = 10


def analysis_document(analysis: Analysis) -> dict[str, Any]:
    dataset, disjuncts = analysis.dataset, analysis.disjuncts
    table = dataset.table
    document = {
        "format": FORMAT,
        "data": describe(dataset),
        "overview": analysis.overview,
        "max_impurities": analysis.partitioning and analysis.partitioning.max_impurities,
        "partitions": [
            {"label": dataset.classes[r.class_id], "size": len(r.rows), "impurities": r.impurities}
            for r in analysis.regions
        ],
        "clusters": [
            {
                "label": c.name,
                "n_clusters": c.n_clusters,
                "sizes": list(map(len, c.areas)),
                "choices": c.choices,
            }
            for c in (analysis.clusters.classes if analysis.clusters else ())
        ],
        "disjuncts": [_disjunct(finding, table) for finding in analysis.found],
        "could_be_chance": [_disjunct(finding, table) for finding in (disjuncts.chance if disjuncts else ())],
        "possible_label_errors": table.row_numbers[disjuncts.label_errors] if disjuncts else [],
        "conflicting_duplicates": [
            _numbers(rows, table) for rows in (disjuncts.conflicts if disjuncts else ())
        ],
        "batches": [_batch(finding) for finding in analysis.batches or ()],
        "notices": list(map(encodable, analysis.notices)),
    }
    if analysis.unusual_rows is not None:
        document["most_unusual_rows"] = table.row_numbers[analysis.unusual_rows]
    return document | ({"evaluation": _evaluation(analysis.evaluation)} if analysis.evaluation else {})


def summary_text(analysis: Analysis) -> str:
    dataset = analysis.dataset
    label = "no label" if dataset.label is None else f"label {wording.quoted(dataset.label)}"
    lines = [f"{dataset.table.name} ({label}): {analysis.overview}"]
    if analysis.clusters and len(dataset.classes) > 1:
        counts = [f"{wording.quoted(c.name)} {c.n_clusters}" for c in analysis.clusters.classes]
        lines.append(f"Clusters: {wording.listing(counts, _LISTED)}.")
    if analysis.unusual_rows is not None:
        rows = dataset.table.row_numbers[analysis.unusual_rows[:_LISTED]]
        lines.append(f"Most unusual rows: {', '.join(map(str, rows))}.")
    if analysis.disjuncts:
        found = analysis.disjuncts.found
        lines.append(f"Small disjuncts: {len(found) or 'none found'}.")
        lines += [
            f"  {number}. {finding.sentence}" for number, finding in enumerate(found[:_LISTED], start=1)
        ]
    if analysis.batches:
        lines.append("Batches:")
        for batch in analysis.batches:
            size = f", {batch.size_word}" if batch.verdict == "shifted" else ""
            lines.append(f"  {batch.name} ({batch.verdict}{size}): {batch.summary}")
            lines += [f"    Note: {notice}" for notice in batch.notices]
    if analysis.evaluation:
        scores = [f"{method.name} {method.accuracy:.1%}" for method in analysis.evaluation.methods]
        lines.append(f"Cross-validated accuracy: {', '.join(scores)}.")
        lines += [f"  {verdict}" for verdict in analysis.evaluation.verdicts]
    lines += [f"Note: {notice}" for notice in (*dataset.notices, *analysis.notices)]
    return legible("\n".join(lines))


def _numbers(rows: Ints, table: Table) -> list[int]:
    return sorted(table.row_numbers[rows].tolist())


def _disjunct(finding: Finding, table: Table) -> dict[str, Any]:
    fields = ("label", "kind", "among", "rule", "p_value", "sentence", "covered", "others_caught", "evidence")
    return {**{name: getattr(finding, name) for name in fields}, "rows": _numbers(finding.rows, table)}


def _batch(finding: BatchFinding) -> dict[str, Any]:
    fields = (
        *("verdict", "p_value", "adjusted_p_value", "columns", "size", "size_word"),
        *("kinds", "evidence", "accuracy", "reference_accuracy", "expected_unusual"),
    )
    unusual = _numbers(finding.unusual, finding.batch.table) if finding.batch else []
    return {
        "file": encodable(finding.name),
        "summary": encodable(finding.summary),
        "notices": list(map(encodable, finding.notices)),
        **{name: getattr(finding, name) for name in fields},
        "unusual_rows": unusual,
    }


def _evaluation(evaluation: Evaluation) -> dict[str, Any]:
    fields = ("name", "accuracy", "balanced_accuracy", "confusion")
    return {
        "methods": [{name: getattr(method, name) for name in fields} for method in evaluation.methods],
        "verdicts": evaluation.verdicts,
        "error_concentration": evaluation.concentration.value,
    }
