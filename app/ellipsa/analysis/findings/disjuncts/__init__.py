"""Small disjuncts: compact groups of one class that lie away from the rest of it."""

from ellipsa.analysis.contract import Kind, RowColumn
from ellipsa.analysis.findings.partitions import PARTITIONING
from ellipsa.analysis.steps import Step

from .groups import SmallDisjuncts, describe_disjuncts, search_disjuncts

SEARCH = Step(
    title="Finding small disjuncts",
    compute=lambda inputs, progress: search_disjuncts(inputs.dataset, progress),
)
DISJUNCTS: Kind[SmallDisjuncts] = Kind(
    name="disjuncts",
    title="Finding small disjuncts",
    heading="Small disjuncts",
    noun="small disjunct",
    about="A small disjunct is a compact group of rows of one class that lies away from the rest of it. "
    "It is embedded if it lies among another class, and isolated if it lies apart from all. "
    "Each p-value allows for the search.",
    compute=lambda inputs, progress: describe_disjuncts(
        inputs.dataset, inputs[SEARCH], inputs[PARTITIONING], inputs.settings, progress
    ),
    needs=(PARTITIONING, SEARCH),
    settings=("alpha", "seed"),
    keys={"disjuncts": (), "could_be_chance": ()},
    columns=(RowColumn("disjunct", "The small disjunct that the row is in.", of="reference"),),
    panel="always",
)
