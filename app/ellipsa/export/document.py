"""An analysis as JSON, and as a few lines for a terminal."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ellipsa import wording
from ellipsa.analysis.cards import Card, Verdict
from ellipsa.analysis.findings import FINDINGS
from ellipsa.analysis.result import Analysis
from ellipsa.data.summary import describe
from ellipsa.wording.legible import encodable, legible
from ellipsa.wording.severity import MARKS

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
    """The report's first page, then the other findings in brief."""
    dataset, headlines = analysis.dataset, analysis.headlines
    label = "no label" if dataset.label is None else f"label {wording.quoted(dataset.label)}"
    lines = [f"{dataset.table.name} ({wording.count(dataset.table.n_rows, 'row')}, {label})"]
    for question, verdicts in headlines.items():
        lines += ["", question]
        for verdict in verdicts:
            lines += [_said(verdict), *[f"    To do: {verdict.advice}"] * bool(verdict.advice)]
    told = [verdict for verdicts in headlines.values() for verdict in verdicts]
    if others := [verdict for verdict in analysis.verdicts if verdict not in told]:
        lines += ["", "Also", *map(_said, others)]
    for kind, found in analysis.findings.items():
        if cards := [card for card in found.cards() if not card.folded_under]:
            lines += ["", kind.heading, *_listed(cards)]
    notes = [f"Note: {notice}" for notice in (*dataset.notices, *analysis.notices)]
    return legible("\n".join([*lines, *[""] * bool(notes), *notes]))


def _said(verdict: Verdict) -> str:
    return f"  {MARKS[verdict.severity]} {verdict.topic}: {verdict.text}"


def _listed(cards: Sequence[Card]) -> Iterator[str]:
    for number, card in enumerate(cards, start=1):
        if card.rows is None and not card.actions:
            # Every batch is named, but of many, those with nothing to tell go without their lines.
            told = card.lines if card.severity != "good" or len(cards) <= _LISTED else ()
            notes = (line for line in card.details if line.startswith("Note: "))
            yield from (f"  {card.title}", *(f"    {line}" for line in (*told, *notes)))
        elif number <= _LISTED:
            yield f"  {number}. {card.sentence}" if card.ringed else f"  {card.sentence}"
