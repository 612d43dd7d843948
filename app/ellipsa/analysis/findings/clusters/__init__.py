"""OCClustE's clusters in each class, and how well each row and place fits the classes."""

from ellipsa.algorithms.occluste.sweep import sweep_classes
from ellipsa.analysis.contract import Kind, RowColumn
from ellipsa.analysis.steps import Step

from .areas import Clusters, MembershipSample, choose_clusters

UNUSUALNESS_COLUMN = "From 0 for a typical row to 1 for a row unlike any in the reference."

SWEEPS = Step(
    title="Finding clusters",
    compute=lambda inputs, progress: sweep_classes(
        inputs.dataset.X, inputs.dataset.y, inputs.settings.max_clusters, inputs.settings.seed, progress
    ),
    settings=("max_clusters", "seed"),
)
CLUSTERS: Kind[Clusters] = Kind(
    name="clusters",
    title="Finding clusters",
    heading="Segments",
    question="What is in the table?",
    compute=lambda inputs, progress: choose_clusters(
        inputs.dataset, inputs[SWEEPS], inputs.settings, progress
    ),
    needs=(SWEEPS,),
    settings=("index", "n_clusters", "seed"),
    keys={"clusters": ()},
    columns=(
        RowColumn("cluster", "The number of the segment that the row lies in."),
        RowColumn(
            "membership",
            "How well the row fits its class, or the best class if it has none, from 0 to 1.",
        ),
        RowColumn("unusualness", UNUSUALNESS_COLUMN),
    ),
)
MEMBERSHIPS: Step[MembershipSample] = Step(
    title="Mapping memberships",
    compute=lambda inputs, progress: inputs[CLUSTERS].sample(progress),
    needs=(CLUSTERS,),
)
