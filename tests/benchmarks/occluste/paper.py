"""The OCClustE paper's protocol, and the figures of its tables 2 to 5 (Krawczyk and Cyganek, CC BY 4.0)."""

import numpy as np

from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.algorithms.validation.five_by_two import REPEATS, five_by_two
from ellipsa.analysis.findings.evaluation.methods import encode_fold

# Columns: PC, PE, MPC, I, CVM, FS, FHV, APD, XBI, AIC.
_CLUSTERS = {
    "breast-cancer": (5, 4, 5, 3, 6, 4, 3, 5, 5, 3),
    "breast-wisconsin": (7, 6, 7, 5, 3, 4, 5, 3, 6, 5),
    "colic": (4, 4, 4, 2, 4, 3, 2, 3, 3, 2),
    "pima": (5, 7, 6, 7, 5, 6, 7, 5, 5, 7),
    "heart-statlog": (3, 3, 3, 3, 3, 3, 3, 3, 3, 3),
    "hepatitis": (2, 3, 2, 3, 4, 4, 3, 2, 2, 3),
    "ionosphere": (3, 4, 3, 5, 7, 7, 3, 4, 3, 5),
    "sonar": (3, 3, 3, 3, 3, 3, 3, 3, 3, 2),
    "vote": (5, 5, 5, 5, 5, 5, 5, 5, 5, 5),
    "autos": (2, 1, 2, 1, 2, 2, 1, 2, 2, 1),
    "car": (7, 8, 7, 9, 7, 8, 9, 7, 7, 9),
    "cleveland": (2, 2, 2, 2, 2, 2, 2, 2, 2, 2),
    "dermatology": (2, 3, 2, 3, 2, 2, 3, 2, 2, 3),
    "ecoli": (2, 2, 2, 2, 2, 2, 2, 2, 2, 2),
    "flare": (10, 8, 10, 6, 8, 9, 6, 10, 8, 6),
    "lymphography": (2, 2, 2, 2, 2, 2, 2, 2, 2, 3),
    "segment": (10, 5, 10, 5, 8, 8, 5, 10, 10, 5),
    "vehicle": (7, 5, 7, 5, 8, 8, 5, 7, 7, 4),
    "yeast": (4, 4, 4, 4, 4, 4, 4, 4, 4, 4),
}
_ACCURACY = {
    "breast-cancer": (61.28, 63.79, 61.28, 65.18, 57.49, 63.79, 65.18, 61.28, 61.28, 65.18),
    "breast-wisconsin": (88.93, 91.45, 88.93, 92.18, 88.25, 89.76, 92.18, 88.25, 91.45, 92.18),
    "colic": (78.03, 78.03, 78.03, 80.72, 78.03, 75.69, 80.72, 75.69, 75.69, 80.72),
    "pima": (55.39, 62.05, 59.16, 62.05, 55.39, 59.16, 62.05, 55.39, 55.39, 62.05),
    "heart-statlog": (87.11, 87.11, 87.11, 87.11, 87.11, 87.11, 87.11, 87.11, 87.11, 87.11),
    "hepatitis": (56.78, 60.46, 56.78, 60.46, 58.12, 58.12, 60.46, 56.78, 56.78, 60.46),
    "ionosphere": (78.64, 80.63, 78.64, 80.92, 72.07, 72.07, 78.64, 80.63, 78.64, 80.92),
    "sonar": (92.12, 92.12, 92.12, 92.12, 92.12, 92.12, 92.12, 92.12, 92.12, 93.56),
    "vote": (89.64, 89.64, 89.64, 89.64, 89.64, 89.64, 89.64, 89.64, 89.64, 89.64),
    "autos": (63.98, 68.12, 63.98, 68.12, 63.98, 63.98, 68.12, 63.98, 63.98, 68.12),
    "car": (85.18, 87.82, 85.18, 90.06, 85.18, 87.82, 90.06, 85.18, 85.18, 90.06),
    "cleveland": (60.01, 60.01, 60.01, 60.01, 60.01, 60.01, 60.01, 60.01, 60.01, 60.01),
    "dermatology": (91.07, 94.52, 91.07, 94.52, 91.07, 91.07, 94.52, 91.07, 91.07, 94.52),
    "ecoli": (80.02, 80.02, 80.02, 80.02, 80.02, 80.02, 80.02, 80.02, 80.02, 80.02),
    "flare": (60.86, 69.02, 60.86, 73.28, 69.02, 60.86, 73.28, 60.86, 69.02, 73.28),
    "lymphography": (75.36, 75.36, 75.36, 75.36, 75.36, 75.36, 75.36, 75.36, 75.36, 79.73),
    "segment": (79.17, 92.18, 79.17, 92.18, 84.82, 84.82, 92.18, 79.17, 79.17, 92.18),
    "vehicle": (63.87, 68.02, 63.87, 68.02, 65.06, 65.06, 68.02, 63.87, 63.87, 69.94),
    "yeast": (60.76, 60.76, 60.76, 60.76, 60.76, 60.76, 60.76, 60.76, 60.76, 60.76),
}
CLUSTERS = {name: dict(zip(INDEXES, row, strict=True)) for name, row in _CLUSTERS.items()}
ACCURACY = {name: dict(zip(INDEXES, row, strict=True)) for name, row in _ACCURACY.items()}
ONE_CLASS_RANKS = dict(zip(INDEXES, (9.2, 4.1, 8.6, 2.7, 6.8, 5.8, 2.8, 7.3, 5.4, 2.3), strict=True))
MANY_CLASS_RANKS = dict(zip(INDEXES, (8.8, 4.5, 8.1, 2.8, 6.0, 5.4, 3.0, 7.9, 6.6, 2.2), strict=True))


def encoded_folds(dataset, repeats=REPEATS):
    """Twice a repeat, (X, y, held-out X, held-out y), each encoded from its training half alone."""
    rows = dataset.labelled
    for held in five_by_two(dataset.y[rows])[: 2 * repeats]:
        X, new = encode_fold(dataset, rows[~held], rows[held])
        yield X, dataset.y[rows[~held]], new, dataset.y[rows[held]]


def majority_class(dataset):
    """The paper's target class in a one-class problem."""
    return np.bincount(dataset.y[dataset.labelled]).argmax()
