"""An analysis as JSON, and as a few lines for a terminal."""

from collections.abc import Collection
from typing import Any

from ellipsa import wording
from ellipsa.analysis.cards import Card
from ellipsa.analysis.findings import FINDINGS
from ellipsa.analysis.findings.batches import BATCHES
from ellipsa.analysis.result import Analysis
from ellipsa.data.summary import describe
from ellipsa.wording.legible import encodable, legible

FORMAT = 1
_LISTED = 10


def analysis_document(analysis: Analysis, only: Collection[str] = ()) -> dict[str, Any]:
    """`only` names the findings' keys to keep, if not all."""
    document: dict[str, Any] = {}
    for kind in FINDINGS:
        found = analysis.get(kind)
        document |= found.to_json() if found else {k: v for k, v in kind.keys.items() if v is not None}
    return {
        "format": FORMAT,
        "data": describe(analysis.dataset),
        **{key: value for key, value in document.items() if not only or key in only},
        "notices": list(map(encodable, analysis.notices)),
    }


def summary_text(analysis: Analysis) -> str:
    dataset = analysis.dataset
    label = "no label" if dataset.label is None else f"label {wording.quoted(dataset.label)}"
    lines = [f"{dataset.table.name} ({label})"]
    for kind, found in analysis.findings.items():
        cards = [card for card in found.cards() if not card.folded_under]
        said = [f"{verdict.topic}: {verdict.text}" for verdict in found.verdicts()]
        lines += said or [f"{kind.heading}:"] * bool(cards)
        for number, card in enumerate(cards, start=1):
            if kind is BATCHES:
                lines += _batch_lines(
                    card, in_full=len(cards) <= _LISTED or (number <= _LISTED and card.severity != "good")
                )
            elif number <= _LISTED:
                lines.append(f"  {number}. {card.sentence}" if card.ringed else f"  {card.sentence}")
    lines += [f"Note: {notice}" for notice in (*dataset.notices, *analysis.notices)]
    return legible("\n".join(lines))


def _batch_lines(card: Card, in_full: bool) -> list[str]:
    """Every batch is named, and an untested one always says why."""
    notes = [line for line in card.details if line.startswith("Note: ")]
    if in_full or card.severity == "plain":
        return [f"  {card.title}", *(f"    {line}" for line in (*card.lines, *notes))]
    return [f"  {card.title}" + (f" ({wording.count(len(notes), 'notice')})" if notes else "")]
