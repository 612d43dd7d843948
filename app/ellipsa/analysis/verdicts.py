"""The whole analysis in a few sentences: what was found, and what to do next."""

from dataclasses import dataclass
from typing import Literal

from ellipsa import wording
from ellipsa.analysis.findings.partitions.regions import class_sizes

from .result import Analysis

_POOR_ACCURACY = 0.8


@dataclass(frozen=True)
class Verdict:
    topic: str
    text: str
    tone: Literal["plain", "good", "alert"] = "plain"
    advice: str = ""


def verdicts(analysis: Analysis) -> list[Verdict]:
    failures = (Verdict("Not done", text, "alert") for text in analysis.failed)
    return [*filter(None, [_classes(analysis), _disjuncts(analysis), _batches(analysis)]), *failures]


def _classes(analysis: Analysis) -> Verdict:
    if analysis.model is None or len(analysis.dataset.classes) == 1:
        return Verdict("Classes", analysis.overview)
    accuracy = analysis.model.held_out_accuracy
    text = f"{analysis.overview} About {wording.percent(accuracy)} of held-out rows are classified rightly."
    sizes = class_sizes(analysis.dataset)
    if accuracy <= sizes.max() / sizes.sum():
        advice = "Guessing the commonest class does as well. Collect more rows, or more telling columns."
        return Verdict("Classes", text, "alert", advice)
    advice = "The columns tell the classes apart only in part: have a person check predictions of low trust."
    return Verdict("Classes", text, advice=advice if accuracy < _POOR_ACCURACY else "")


def _disjuncts(analysis: Analysis) -> Verdict | None:
    if analysis.disjuncts is None:
        return None
    found = analysis.disjuncts.found
    if not found:
        return Verdict(
            "Small disjuncts", "None found: no small group lies away from its class beyond chance.", "good"
        )
    groups = wording.count(len(found), "small group lies", "small groups lie")
    lead = "It is" if len(found) == 1 else "The clearest is"
    return Verdict(
        "Small disjuncts",
        f"{groups} away from the rest of the class, where models tend to go wrong. "
        f"{lead} {found[0].sentence}.",
        "alert",
        "Look at the rows of each small disjunct. If their labels are right, collect more such cases or give "
        "them a rule of their own. If not, correct them.",
    )


def _batches(analysis: Analysis) -> Verdict | None:
    batches = analysis.batches
    if not batches:
        return None
    shifted = sorted((b for b in batches if b.verdict == "shifted"), key=lambda batch: -batch.size)
    untested = [b.name for b in batches if b.verdict in ("unreadable", "too few rows")]
    tested = wording.count(len(batches) - len(untested), "batch", "batches")
    aside = f" {wording.listing(untested)} could not be tested." if untested else ""
    if not shifted:
        if len(untested) == len(batches):
            return Verdict(
                "Batches", aside.strip(), advice="Mend or enlarge the untested batches, and check again."
            )
        return Verdict("Batches", f"No shift found in {tested}.{aside}", "good")
    worst = shifted[0]
    most = ":" if len(shifted) == 1 else ", most of all"
    columns = wording.listing(worst.columns[:2]) or "the data"
    return Verdict(
        "Batches",
        f"{len(shifted):,} of {tested} shifted{most} {worst.name} "
        f"(a {worst.size_word} change), where {worst.summary}.{aside}",
        "alert",
        f"Find out why {columns} changed in {worst.name}. Mend a fault at its source. If the change is real, "
        "add the batch to the reference and fit your model again.",
    )
