"""From the probes' readings to what changed, in which columns, and by how much."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from .panel import ASPECTS
from .probes import NO_COLUMN, Aspect, Kind

MODERATE, LARGE = 0.25, 0.8
_CLEAR_SUPPORT = 2.5
_SHARE_OF_LEADER = 0.25


@dataclass(frozen=True)
class Change:
    aspect: Aspect
    column: int | None
    detail: float
    """A value, a threshold, a second column or a class, as the aspect needs. Otherwise NaN."""
    effect: float
    """Signed, in standard deviations of the probe's score."""
    support: float
    """About -log p, after allowing for the number of like probes."""

    @property
    def kind(self) -> Kind:
        return self.aspect.kind


def size_word(size: float) -> str:
    return "large" if size >= LARGE else "moderate" if size >= MODERATE else "slight"


def change_size(readings: np.ndarray) -> float:
    """The largest effect, shrunk by the part of it that the best of so many probes would show by chance."""
    sized = readings[np.array([aspect.sized for aspect in ASPECTS])[readings["aspect"]]]
    real = 1 - np.log(len(sized) + 1) / np.maximum(sized["evidence"], 1e-9)
    return float(np.max(np.abs(sized["effect"]) * np.sqrt(np.maximum(real, 0)), initial=0))


def _support(readings: np.ndarray) -> Floats:
    return readings["evidence"] - np.log(np.bincount(readings["aspect"])[readings["aspect"]])


def _of(readings: np.ndarray, *aspects: Aspect) -> Bools:
    return np.isin(readings["aspect"], [ASPECTS.index(aspect) for aspect in aspects])


def find_changes(readings: np.ndarray) -> tuple[Change, ...]:
    """The clearest probe of each aspect and column, where it is clear or close to the clearest of all."""
    support = _support(readings)
    order = np.argsort(-support, kind="stable")
    changes: dict[tuple[int, int], Change] = {}
    for k in order[support[order] >= min(_CLEAR_SUPPORT, support.max() - 1)]:
        aspect, column, detail, effect = readings[["aspect", "column", "detail", "effect"]][k].item()
        change = Change(
            ASPECTS[aspect], None if column == NO_COLUMN else column, detail, effect, float(support[k])
        )
        changes.setdefault((aspect, column), change)
    return tuple(changes.values())


def rank_by_blame(readings: np.ndarray, n_columns: int) -> tuple[list[int], int]:
    """All columns, the most responsible first, and how many of them are responsible at all."""
    blame = _blame(readings, n_columns)
    responsible = (blame > 0) & (blame >= _SHARE_OF_LEADER * blame.max())
    return np.argsort(-blame, kind="stable").tolist(), int(np.count_nonzero(responsible))


def _largest_by_column(columns: Ints, support: Floats, n_columns: int) -> Floats:
    largest = np.zeros(n_columns)
    np.maximum.at(largest, columns, support)
    return largest


def _blame(readings: np.ndarray, n_columns: int) -> Floats:
    support = _support(readings)
    columns = readings["column"]
    own = np.array([aspect.kind == "columns" for aspect in ASPECTS])[readings["aspect"]] & (columns >= 0)
    given = _of(readings, Aspect.OFFSET, Aspect.SCATTER, Aspect.SLOPE, Aspect.STRETCH)
    return sum(w * _largest_by_column(columns[f], support[f], n_columns) for w, f in [(2, own), (1, given)])
