"""Whatever rows are selected, in words and small charts."""

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.analysis.describing.rules import Rule
from ellipsa.analysis.findings.partitions.rules import PARTITION_RULES
from ellipsa.analysis.findings.weak_spots import WEAK_SPOTS
from ellipsa.analysis.result import Analysis
from ellipsa.data.batch import Batch
from ellipsa.project.view import CardId

from .explanation import Explanation
from .group import explain_group
from .row import explain_row


def explain(
    analysis: Analysis,
    rows: Ints,
    batch: Batch | None = None,
    card: CardId | None = None,
    region: int | None = None,
    progress: Progress = silent,
) -> Explanation:
    """For rows of the batch, or else of the reference. Those of a `card` or `region` keep their own rule."""
    if len(rows) == 1:
        return explain_row(analysis, int(rows[0]), batch)
    shown = analysis.card(card)
    favoured = [comparison.column for comparison in shown.comparisons] if shown else []
    return explain_group(analysis, rows, batch, _known_rule(analysis, card, region), favoured, progress)


def _known_rule(analysis: Analysis, card: CardId | None, region: int | None) -> Rule | None:
    if card and card.kind == WEAK_SPOTS.name:
        return analysis[WEAK_SPOTS].spots[card.index].rule
    rules = analysis.get(PARTITION_RULES)
    return rules.rules.get(region) if rules and region is not None else None
