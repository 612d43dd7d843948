"""Samples, icons and the report template."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent
ICON = FOLDER / "ellipsa.svg"


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    file: str
    batches: tuple[str, ...] = ()

    @property
    def paths(self) -> list[Path]:
        return [FOLDER / "samples" / name for name in (self.file, *self.batches)]


SAMPLES = (
    Sample(
        "Tour: why customers leave",
        "Made-up customers with a model's predictions, one finding of each kind, and six later months.",
        "customers.csv",
        tuple(f"2026-{month:02}.csv" for month in range(1, 7)),
    ),
    Sample("Iris", "150 flowers of three species. R. A. Fisher, through UCI and scikit-learn.", "iris.csv"),
    Sample(
        "Wine",
        "178 wines of three cultivars. M. Forina and others, through UCI and scikit-learn.",
        "wine.csv",
    ),
    Sample(
        "Breast cancer",
        "569 tumours in 30 columns. Wolberg, Street and Mangasarian, through UCI and scikit-learn.",
        "breast-cancer.csv",
    ),
)
