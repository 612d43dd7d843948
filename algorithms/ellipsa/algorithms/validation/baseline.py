"""The standard classifier that findings and Ellipsa's own methods are measured against."""

from typing import Any

STANDARD_NAME = "Standard SVM"
# libsvm takes quadratic time and cannot be interrupted.
MAX_TRAINING_ROWS = 2000


def standard_classifier() -> Any:
    from sklearn.svm import SVC

    return SVC()
