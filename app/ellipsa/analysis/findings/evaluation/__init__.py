"""SEP-C and OCClustE cross-validated beside a standard classifier."""

from ellipsa.analysis.contract import Kind

from .methods import Evaluation, evaluate

EVALUATION: Kind[Evaluation] = Kind(
    name="evaluation",
    title="Cross-validating",
    heading="Evaluation",
    compute=lambda inputs, progress: evaluate(inputs.dataset, inputs.settings, progress),
    settings=("max_impurities", "index", "n_clusters", "max_clusters", "alpha", "seed"),
    keys={"evaluation": None},
    on_request=True,
)
