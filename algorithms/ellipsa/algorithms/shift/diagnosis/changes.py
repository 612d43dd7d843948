"""From the probes' readings to what changed, in which columns, and by how much."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.testing.panel import ASPECTS
from ellipsa.algorithms.shift.testing.probes import NO_COLUMN, Aspect, Kind

MODERATE, LARGE = 0.25, 0.8
_OWN = (
    *(Aspect.MEAN, Aspect.RANK, Aspect.SPREAD, Aspect.RANK_SPREAD, Aspect.LOW_TAIL, Aspect.HIGH_TAIL),
    *(Aspect.VALUE, Aspect.CATEGORY, Aspect.BLANK, Aspect.TIES),
)
_GIVEN_OTHERS = (Aspect.OFFSET, Aspect.SCATTER, Aspect.SLOPE, Aspect.STRETCH)
_BESIDE_COLUMNS = (Aspect.CLASS, Aspect.ERROR, Aspect.LOSS, Aspect.DUPLICATES)
# These are facts in themselves. The others also echo any change in a column.
_DIRECT = (*_OWN, Aspect.STEPS, Aspect.RUN, Aspect.NEW_VALUES, Aspect.CLASS, Aspect.ERROR, Aspect.DUPLICATES)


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


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """What a test says of a batch, as `ShiftResult` describes it, but as if the batch were shifted."""

    p_value: float
    size: float
    usual_size: float
    column_sizes: Floats
    changes: tuple[Change, ...]
    columns: list[int]
    ranking: list[int]


def diagnose(readings: np.ndarray, p_value: float, explained: Floats, sides: tuple[int, int]) -> Diagnosis:
    """Of independent rows, so many on each side. `explained` is each column's R^2 on the others."""
    size, column_sizes = _sizes(readings, len(explained))
    usual_size = float(np.sqrt(CONSTANTS.usual_squared_z * (1 / sides[0] + 1 / sides[1])))
    ranking, responsible = _rank_by_blame(readings, explained)
    return Diagnosis(p_value, size, usual_size, column_sizes, _changes(readings), responsible, ranking)


def best_explained(blame: Floats, explained: Floats) -> int:
    """Of the columns with about the most blame for a broken formula, the one that is the formula's result.

    Every term of a sum misses it alike. The sum itself needs the least change, for its spread, to mend it.
    """
    suspects = blame >= CONSTANTS.close_to_leader * blame.max()
    result = int(np.argmax(np.where(suspects, explained, -1)))
    return result if explained[result] >= CONSTANTS.formula_share else int(blame.argmax())


def size_word(size: float) -> str:
    return "large" if size >= LARGE else "moderate" if size >= MODERATE else "slight"


def _sizes(readings: np.ndarray, n_columns: int) -> tuple[float, Floats]:
    """The largest effect of all, and each column's, less what the best of so many probes shows by chance."""
    beyond_chance = np.maximum(_support(readings) - CONSTANTS.chance_support, 0)
    sizes = np.abs(readings["effect"]) * np.sqrt(beyond_chance / np.maximum(readings["evidence"], 1e-9))
    largest, piled, drained = np.zeros((3, n_columns + 1))  # the last place takes NO_COLUMN
    sized = _of(readings, *(aspect for aspect in Aspect if aspect.sized))
    np.maximum.at(largest, readings["column"][sized], sizes[sized])
    # A stuck column piles rows on one value. A nudged one only trades one pile for another.
    values = _of(readings, Aspect.VALUE)
    np.maximum.at(piled, readings["column"][values], (sizes * (readings["z"] > 0))[values])
    np.maximum.at(drained, readings["column"][values], -readings["effect"][values])
    largest = np.maximum(largest, piled - drained)
    return float(largest.max()), largest[:-1]


def _changes(readings: np.ndarray) -> tuple[Change, ...]:
    """The best probe of each aspect, column and direction, if it is clear or close to the best of all."""
    support = _support(readings)
    if _of(readings, Aspect.CLASS).any():  # labels say more than predictions
        support[_of(readings, Aspect.LIKELY_CLASS)] = -np.inf
    order = np.argsort(-support, kind="stable")
    changes: dict[tuple[int, int, bool], Change] = {}
    for k in order[support[order] >= min(CONSTANTS.clear_support, float(support.max()) - 1)]:
        aspect, column, detail, effect = readings[["aspect", "column", "detail", "effect"]][k].item()
        change = Change(
            ASPECTS[aspect], None if column == NO_COLUMN else column, detail, effect, float(support[k])
        )
        changes.setdefault((aspect, column, effect > 0), change)
    return tuple(changes.values())


def name_kinds(changes: tuple[Change, ...]) -> tuple[Kind, ...]:
    """The kinds of the changes that are more than an echo of the clearest."""
    leader = changes[0].support if changes else 0
    telling = [
        change
        for change in changes
        if change.support >= min(leader, CONSTANTS.close_to_leader * leader)
        or (change.aspect in _DIRECT and change.support >= CONSTANTS.clear_support)
    ]
    return tuple(dict.fromkeys(change.aspect.kind for change in telling))


def _rank_by_blame(readings: np.ndarray, explained: Floats) -> tuple[list[int], list[int]]:
    """All columns, the most responsible first; and those of them that are responsible at all.

    When one column changes, the others stop fitting it too. So its own values count for most.
    """
    support, columns, n_columns = _support(readings), readings["column"], len(explained)

    def by_column(chosen: Bools, owners: Ints = columns, values: Floats = support) -> Floats:
        largest = np.zeros(n_columns)
        np.maximum.at(largest, owners[chosen], values[chosen])
        return largest

    own = by_column(_of(readings, *_OWN))
    pairs = _of(readings, Aspect.CORRELATION)
    partners = np.where(pairs, readings["detail"], 0).astype(np.int64)
    in_pairs = np.maximum(by_column(pairs), by_column(pairs, partners))
    given = [by_column(_of(readings, aspect)) for aspect in _GIVEN_OTHERS]
    blame = CONSTANTS.marginal_blame * own + np.max(given, axis=0) + np.mean([*given, in_pairs], axis=0)
    leaning = np.bincount(columns + 1, readings["z"] ** 2, n_columns + 1)[1:]
    ranking = np.lexsort([-leaning, -blame])
    changed = by_column(_of(readings, *_OWN) & ~_of(readings, Aspect.TIES)) >= CONSTANTS.clear_support
    responsible = changed.copy()
    leader = readings[support.argmax()]
    if ASPECTS[leader["aspect"]] not in _BESIDE_COLUMNS:
        responsible |= blame > max(CONSTANTS.close_to_leader * blame.max(), CONSTANTS.clear_support)
        responsible[ranking[0]] |= blame.max() > 0
        misfit = by_column(_of(readings, *_GIVEN_OTHERS), values=np.abs(readings["z"]))
        result = best_explained(misfit, explained)
        if explained[result] >= CONSTANTS.formula_share and np.max(given) > 0:
            # A broken formula has one culprit: the column that changed in itself, or else the result.
            first = ranking[0] if own[ranking[0]] >= CONSTANTS.chance_support else result
            ranking, responsible = (
                np.r_[first, ranking[ranking != first]],
                changed | (np.arange(n_columns) == first),
            )
    return ranking.tolist(), ranking[responsible[ranking]].tolist()


def _support(readings: np.ndarray) -> Floats:
    """A probe's evidence beyond that of the best of its aspect by chance.

    The least nudge takes a column off its grid of values, so that evidence is discounted.
    """
    support = readings["evidence"] - np.log(np.bincount(readings["aspect"])[readings["aspect"]])
    of_grid = _of(readings, Aspect.TIES) | (_of(readings, Aspect.VALUE) & (readings["z"] < 0))
    return support - of_grid * (1 - CONSTANTS.grid_discount) * np.maximum(
        support - CONSTANTS.clear_support, 0
    )


def _of(readings: np.ndarray, *aspects: Aspect) -> Bools:
    return np.array([aspect in aspects for aspect in ASPECTS])[readings["aspect"]]
