"""Ellipsa's methods on numeric arrays, in scikit-learn's conventions.

Names load on first use, so that the app can draw a partition before scikit-learn is imported.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ellipsa.algorithms.disjuncts.search import Disjunct as Disjunct
    from ellipsa.algorithms.disjuncts.search import find_disjuncts as find_disjuncts
    from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid as Ellipsoid
    from ellipsa.algorithms.geometry.enclosing import enclosing_ellipsoid as enclosing_ellipsoid
    from ellipsa.algorithms.occluste.classifier import OCClustEClassifier as OCClustEClassifier
    from ellipsa.algorithms.occluste.detector import OCClustE as OCClustE
    from ellipsa.algorithms.sepc.classifier import SEPClassifier as SEPClassifier
    from ellipsa.algorithms.shift.detector import ShiftDetector as ShiftDetector
    from ellipsa.algorithms.shift.result import ShiftResult as ShiftResult

_HOMES = {
    "Disjunct": ".disjuncts.search",
    "Ellipsoid": ".geometry.ellipsoid",
    "OCClustE": ".occluste.detector",
    "OCClustEClassifier": ".occluste.classifier",
    "SEPClassifier": ".sepc.classifier",
    "ShiftDetector": ".shift.detector",
    "ShiftResult": ".shift.result",
    "enclosing_ellipsoid": ".geometry.enclosing",
    "find_disjuncts": ".disjuncts.search",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
