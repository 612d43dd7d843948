"""Small disjuncts: compact groups of one class that lie away from the rest of it."""

from ellipsa.algorithms.common.progress import Progress
from ellipsa.analysis.contract import Kind, RowColumn
from ellipsa.analysis.findings.model import MODEL
from ellipsa.analysis.findings.partitions import PARTITIONING
from ellipsa.analysis.steps import Inputs, Step

from .finding import SmallDisjuncts, describe_disjuncts
from .searching import search_disjuncts


def _describe(inputs: Inputs, progress: Progress) -> SmallDisjuncts:
    model, alpha = inputs.results.get(MODEL), inputs.settings.alpha
    return describe_disjuncts(inputs.dataset, inputs[SEARCH], inputs[PARTITIONING], model, alpha, progress)


SEARCH = Step(
    title="Finding small disjuncts",
    compute=lambda inputs, progress: search_disjuncts(inputs.dataset, progress),
)
DISJUNCTS = Kind(
    name="disjuncts",
    title="Finding small disjuncts",
    heading="Small disjuncts",
    noun="small disjunct",
    about="A small disjunct is a small, compact group of rows that lies away from the rows that it belongs "
    "with. It is embedded if it lies among other rows, and isolated if it lies apart from all. "
    "Each p-value allows for the search.",
    compute=_describe,
    needs=(PARTITIONING, SEARCH, MODEL),
    optional=(MODEL,),
    settings=("alpha",),
    keys={"disjuncts": (), "could_be_chance": ()},
    columns=(RowColumn("disjunct", "The small disjunct that the row is in.", of="reference"),),
    panel="always",
)
