"""SEP-C with each adjustment switched off in turn: means over held-out halves of the tables."""

from unittest.mock import patch

import numpy as np
from sklearn.metrics import brier_score_loss, log_loss

from ellipsa.algorithms import SEPClassifier
from ellipsa.algorithms.sepc.constants import SEPC
from tests.benchmarks.common import few, load, parser, print_table, sized
from tests.benchmarks.occluste.paper import encoded_folds

TABLES = ["banana", "iris", "ecoli", "pima", "vote", "ionosphere", "vehicle", "heart-statlog"]
WITHOUT = {
    "nothing": {},
    "allowance from the overlap": {"overlap_fraction": 0.0},
    "least allowance": {"min_allowance": 0, "min_allowance_fraction": 0.0},
    "larger allowance in large tables": {"tail_power": 0.0},
    "one unit for scaled columns": {"comparable_units": 0.0},
    "choice among reduced hulls": {"hull_fractions": (1.0,)},
    "cutting long ellipsoids across": {"max_aspect": 1e9},
    "limits on a cut": {"min_kept": 0.0, "max_kept": 1.0},
    "deeper cuts when very impure": {"kept_if_impure": 1.0},
    "shallower cuts when nearly pure": {"shrink_power": 1e9},
    "splitting at gaps": {"group_gap": 1e9},
    "splitting off outliers": {"outlier_gap": 1e9},
    "halving needles": {"needle_rows": 0},
    "pooling leftovers": {"pool_factor": 0},
    "growing": {"growth_rounds": 0},
    "shrinking means": {"mean_shrinkage": 0.0},
    "borrowing from the class": {"prior_rows": (1e-6,)},
    "shrinking covariances to a ball": {"shrinkages": (1e-6,)},
    "heavy tails": {"degrees_of_freedom": (1000.0,)},
    "temperature scaling": {"rough_inverse_temperatures": (1.0,), "inverse_temperatures": (1.0, 1.0, 1)},
    "discriminant coordinates": {"discriminant_powers": (0.0,)},
    "bonus for enclosing": {"bonuses": (0.0,)},
    "floor under the loss": {"loss_floor": 0.0},
    "averaging good settings": {"loss_noise": 1e-6},
    "calibrating trust": {"trust_ridge": 1e12},
    "fading trust far away": {"novelty_margin": np.inf},
}


def measure(X, y, new, truth):
    model = SEPClassifier().fit(X, y)
    found = model.predictions(new)
    right = model.classes_[found.label] == truth
    known = np.isin(truth, model.classes_)
    loss = log_loss(truth[known], found.proba[known], labels=model.classes_)
    return 100 * right.mean(), loss, brier_score_loss(right, found.trust), len(model.partitions_)


def main(folder, names):
    folds = [fold for name in few(names) for fold in list(encoded_folds(load(folder, name)))[: sized(2, 1)]]
    rows = []
    for adjustment, constants in WITHOUT.items():
        assert constants.keys() <= vars(SEPC).keys()
        with patch.dict(vars(SEPC), constants):
            accuracy, loss, brier, count = np.mean([measure(*fold) for fold in folds], axis=0)
        rows.append([adjustment, f"{accuracy:.2f}", f"{loss:.3f}", f"{brier:.4f}", f"{count:.1f}"])
    print_table(["without", "accuracy, %", "log loss", "Brier score of trust", "ellipsoids"], rows)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--tables", nargs="+", default=TABLES)
    arguments = options.parse_args()
    main(arguments.data, arguments.tables)
