"""From a batch's summaries among the reference's stretches to what changed, where and how much."""

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.series.judgement import Judgement
from ellipsa.algorithms.shift.series.summaries import STATISTICS, Statistic
from ellipsa.algorithms.shift.testing.probes import NO_COLUMN, Aspect

from .changes import Change, Diagnosis, best_explained

_ASPECTS = {
    Statistic.MEAN: Aspect.RANK,
    Statistic.CATEGORY_LOSS: Aspect.SCATTER,
    **dict.fromkeys([Statistic.STEPS, Statistic.ROUGHNESS], Aspect.STEPS),
    **dict.fromkeys([Statistic.LONGEST_RUN, Statistic.ODD_RUN], Aspect.RUN),
    **dict.fromkeys([Statistic.RESIDUAL_SPREAD, Statistic.RESIDUAL_STEPS], Aspect.SLOPE),
    Statistic.MAGNITUDE: Aspect.MEAN,
    **dict.fromkeys([Statistic.SPREAD, Statistic.SPIKES], Aspect.SPREAD),
    Statistic.MODE: Aspect.VALUE,
    Statistic.NEW_VALUES: Aspect.NEW_VALUES,
    Statistic.BLANK: Aspect.BLANK,
    Statistic.CATEGORY: Aspect.CATEGORY,
    Statistic.RESIDUAL_MEAN: Aspect.OFFSET,
    Statistic.CLASS: Aspect.CLASS,
    Statistic.LOSS: Aspect.ERROR,
    Statistic.DUPLICATES: Aspect.DUPLICATES,
}
_GIVEN_OTHERS = (
    Statistic.RESIDUAL_MEAN,
    Statistic.RESIDUAL_SPREAD,
    Statistic.RESIDUAL_STEPS,
    Statistic.CATEGORY_LOSS,
)
_LARGEST_SIZE = 10.0


def diagnose_stretch(judgement: Judgement, explained: Floats, alpha: float) -> Diagnosis:
    """`explained` is each column's R^2 on the others."""
    z, columns = np.abs(judgement.z), judgement.columns

    def by_column(values: Floats, chosen: Bools) -> Floats:
        largest = np.zeros(len(explained) + 1)  # the last place takes NO_COLUMN
        np.maximum.at(largest, columns[chosen], values[chosen])
        return largest

    # When one column changes, the others stop fitting it too. So its own values count for most.
    relations = judgement.of(*_GIVEN_OTHERS)
    own, given = by_column(z, ~relations)[:-1], by_column(z, relations)[:-1]
    critical = judgement.critical_z(alpha)
    clear = min(critical, z.max())
    responsible = own >= clear
    if not responsible.any() and given.max() >= clear:
        # Any wild number spoils the prediction of a category, so that says less.
        echoes = by_column(z, judgement.of(Statistic.CATEGORY_LOSS))[:-1] / 2
        responsible[best_explained(own + given - echoes, explained)] = True
    ranking = np.lexsort([-(own + given * ~responsible), ~responsible])

    p_values = judgement.p_values(z)
    told = (z >= clear) | (np.r_[responsible, False][columns] & (z >= CONSTANTS.close_to_leader * clear))
    changes: dict[tuple[Aspect, int, bool], Change] = {}
    for k in sorted(np.flatnonzero(told).tolist(), key=lambda k: (relations[k], -z[k])):
        aspect, column = _ASPECTS[STATISTICS[judgement.statistics[k]]], int(columns[k])
        effect = float(judgement.z[k] * judgement.scales[k])
        aspect = Aspect.SCATTER if aspect is Aspect.SLOPE and effect > 0 else aspect
        if column == NO_COLUMN or responsible[column]:
            named = None if column == NO_COLUMN else column
            change = Change(aspect, named, float(judgement.details[k]), effect, float(-np.log(p_values[k])))
            changes.setdefault((aspect, column, effect > 0), change)

    chance = float(np.median(judgement.usual)) ** 2
    sizes = np.minimum(judgement.scales * np.sqrt(np.maximum(z**2 - chance, 0)), _LARGEST_SIZE)
    sized = ~judgement.of(Statistic.NEW_VALUES) & (~relations | np.r_[responsible, False][columns])
    column_sizes = by_column(sizes, sized)
    # The band is that of a typical summary, unless the one that decides has a wider or a narrower one.
    if z.max() >= critical:
        scale = min(judgement.usual_scale, judgement.scales[z.argmax()])
    else:
        scale = max(judgement.usual_scale, judgement.scales[np.argmax(sizes * sized)] * column_sizes.any())
    return Diagnosis(
        float(p_values.min()),
        float(column_sizes.max()),
        float(scale * np.sqrt(max(critical**2 - chance, 0))),
        column_sizes[:-1],
        tuple(changes.values()),
        ranking[responsible[ranking]].tolist(),
        ranking.tolist(),
    )
