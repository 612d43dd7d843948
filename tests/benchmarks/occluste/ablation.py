"""OCClustE with each adjustment switched off in turn: means over held-out halves of the tables."""

from unittest.mock import patch

import numpy as np
from sklearn.metrics import log_loss, roc_auc_score

from ellipsa.algorithms import OCClustE, OCClustEClassifier
from ellipsa.algorithms.occluste.constants import OCCLUSTE
from ellipsa.algorithms.occluste.sweep import sweep_clusters
from tests.benchmarks.common import few, load, parser, print_table, sized
from tests.benchmarks.occluste.paper import encoded_folds
from tests.benchmarks.occluste.quality import SHAPES, separated_clusters

TABLES = ["ecoli", "pima", "vote", "ionosphere", "vehicle", "hepatitis"]
WITHOUT = {
    "nothing": {},
    "leaving outliers out of the width": {"inlier_fraction": 1.0},
    "fuzzifier from the dimensions": {"max_dimensions": 1},
    "one unit for scaled columns": {"comparable_units": 0.0},
    "drawing in far values": {"linear_spreads": 1e3},
    "shapes of their own": {"own_shape": 0.0},
    "shrinking shapes to a ball": {"ball_share": 0.0},
    "heavy tails": {"degrees_of_freedom": 1000.0},
    "blurring categories": {"blur": 0.0},
    "depth of a valley": {"valley_depth": 1.0},
    "significance of a valley": {"valley_z": 0.0},
    "allowing for the search": {"search_z": 0.0},
    "joining clusters into islands": {"island_counts": ()},
    "winsorising": {"winsor_quantile": 1.0},
    "range in the spread": {"range_weight": 0.0},
    "narrow constant columns": {"constant_spread": 1.0},
    "stressing steady columns": {"max_emphasis": 1.0},
    "whitening one class": {"whitening_ridge": 1e9},
    "discriminant coordinates": {"discriminant_weight": 0.0},
    "least neighbourhood": {"min_neighbourhood": 1e-6},
    "narrower kernel for classes": {"class_width": OCCLUSTE.one_class_width},
    "metric learning": {"metric_rounds": 0},
    "its second round": {"metric_rounds": 1},
    "its clipping": {"metric_clip": np.inf},
    "its weight on single columns": {"diagonal_weight": 0.0},
    "its damped stretch": {"stretch_power": 0.5},
    "its least eigenvalue": {"min_eigenvalue": 0.0},
    "high nu": {"nu": 0.1},
    "dropping weak members": {"min_membership": 0.0},
    "more folds for few rows": {"few_rows": 0},
    "bounding log supports": {"max_deficit": 1e9, "outlier_fraction": 0.0},
    "fitting the code's columns": {"code_ridge": 1e12},
    "temperature scaling": {"inverse_temperatures": (1.0, 1.0, 1)},
}


def measure(X, y, new, truth):
    most = sized(20, 3)
    model, target = OCClustEClassifier(max_clusters=most).fit(X, y), np.bincount(y).argmax()
    proba, known = model.predict_proba(new), np.isin(truth, model.classes_)
    scores = OCClustE(max_clusters=most).fit(X[y == target]).score_samples(new)
    return (
        100 * np.mean(model.classes_[proba.argmax(axis=1)] == truth),
        log_loss(truth[known], proba[known], labels=model.classes_),
        100 * roc_auc_score(truth == target, scores),
    )


def main(folder, names):
    folds = [fold for name in few(names) for fold in list(encoded_folds(load(folder, name)))[: sized(2, 1)]]
    random = np.random.default_rng(0)
    cases = few([(count, columns, shape) for count in (1, 3, 6) for columns in (2, 20) for shape in SHAPES])
    planted = [(separated_clusters(random, *case), case[0]) for case in cases]
    rows = []
    for adjustment, constants in WITHOUT.items():
        assert constants.keys() <= vars(OCCLUSTE).keys()
        with patch.dict(vars(OCCLUSTE), constants):
            accuracy, loss, area = np.mean([measure(*fold) for fold in folds], axis=0)
            found = sum(sweep_clusters(X, sized(20, 3)).choice() == count for X, count in planted)
        rows.append([adjustment, f"{accuracy:.2f}", f"{loss:.3f}", f"{area:.2f}", f"{found} of {len(cases)}"])
    print_table(["without", "accuracy, %", "log loss", "one-class AUC, %", "cluster counts found"], rows)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--tables", nargs="+", default=TABLES)
    arguments = options.parse_args()
    main(arguments.data, arguments.tables)
