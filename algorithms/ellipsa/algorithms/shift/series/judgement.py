"""Whether a batch differs from the reference more than the reference's stretches differ from each other.

Each summary is scaled by its spread between stretches, and the test statistic is the largest of them. The
stretches themselves, each left out in turn, show how large that usually is.
"""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.testing.permutation import SMALLEST_P_VALUE

from .dependence import dependence_p_value
from .series import Series, middle_span, runs_in_order
from .summaries import STATISTICS, Statistic, Summaries, mean_present
from .yardstick import Yardstick

_MOST_LEFT_OUT = 24
_MOST_PIECES = 8
_RANDOM_DRAWS = 12
_ORDERED = (
    Statistic.STEPS,
    Statistic.ROUGHNESS,
    Statistic.RESIDUAL_STEPS,
    Statistic.LONGEST_RUN,
    Statistic.ODD_RUN,
)
_ONE_SIDED = (Statistic.NEW_VALUES, Statistic.LOSS, Statistic.CATEGORY_LOSS, Statistic.DUPLICATES)
_LOG_SPREADS = (
    Statistic.SPREAD,
    Statistic.STEPS,
    Statistic.ROUGHNESS,
    Statistic.RESIDUAL_SPREAD,
    Statistic.RESIDUAL_STEPS,
)
_MARGINAL = (Statistic.MEAN, Statistic.SPREAD, Statistic.CATEGORY, Statistic.CLASS)


@dataclass(frozen=True, eq=False)
class Judgement:
    """Of a batch's s summaries."""

    statistics: Ints
    """(s,) positions in `STATISTICS`."""
    columns: Ints
    details: Floats
    z: Floats
    """(s,) from the stretches' median, in their standard deviations."""
    scales: Floats
    """(s,) those standard deviations."""
    usual: Floats
    """(k,) the largest |z| of each stretch, when it is left out."""
    usual_scale: float
    """The typical scale of the summary that has it."""

    def of(self, *statistics: Statistic) -> Bools:
        return _of(self.statistics, statistics)

    def p_values(self, z: Floats) -> Floats:
        """The chance that a clean stretch's largest |z| is as large as each of these.

        Ranks among k stretches stop at 1 / (k + 1). Past a high quantile the tail is taken as exponential,
        with a rate that is as uncertain as k stretches leave it, which makes it a generalised Pareto.
        """
        k, (level, anchor) = len(self.usual), self._anchor
        excess = np.maximum((1 + np.abs(z)) / (1 + anchor) - 1, 0)
        by_rank = (1 + k - np.searchsorted(np.sort(self.usual), np.abs(z))) / (k + 1)
        tail = level * (1 + self._rate * excess / k) ** -k
        return np.where(excess > 0, np.maximum(tail, SMALLEST_P_VALUE), by_rank)

    def critical_z(self, alpha: float) -> float:
        k, (level, anchor) = len(self.usual), self._anchor
        return float((1 + anchor) * (1 + k * ((level / alpha) ** (1 / k) - 1) / self._rate) - 1)

    @property
    def _rate(self) -> float:
        """Few stretches have shown little of what a series can do, so their tail falls more slowly."""
        return CONSTANTS.tail_rate * len(self.usual) / (len(self.usual) + CONSTANTS.tail_caution)

    @property
    def _anchor(self) -> tuple[float, float]:
        """A share of the stretches, and the largest |z| that so many exceed."""
        level = float(np.clip(CONSTANTS.tail_stretches / (len(self.usual) + 1), 0.1, 0.5))
        return level, float(np.quantile(self.usual, 1 - level, method="weibull"))


def judge(series: Series, rows: Floats, y: Ints, times: Floats | None, seed: int) -> Judgement | None:
    """Of a batch's (m, c) rows in their own order. None if they are drawn from all over the series."""
    order = np.arange(len(rows)) if times is None else np.argsort(times, kind="stable")
    k = series.n_stretches(len(rows))
    yardstick, step = series.yardstick(k)

    def summarise(taken: Ints) -> Floats:
        cells = series.cleaning(rows[taken.ravel()]).reshape(*taken.shape, -1)
        return _joined(yardstick.summarise(cells, y[taken]))

    n_pieces = max(1, round(len(rows) / (len(series.order) // k)))
    pieces = order[: len(order) // n_pieces * n_pieces].reshape(n_pieces, -1)[
        :: -(-n_pieces // _MOST_PIECES), ::step
    ]
    found = mean_present(summarise(pieces)[None])[0]
    usual = _joined(yardstick.usual)
    statistics, columns, details = _labels(yardstick.usual)

    runs = runs_in_order(order, rows.shape[1])
    p_value = dependence_p_value(series.cleaning(rows[runs]), y[runs], series.categorical)
    one_period = times is not None and middle_span(times) < series.middle_span / 2
    if p_value > CONSTANTS.batch_dependence_alpha and not one_period:
        if series.in_blocks or series.spanned_by(rows[runs]):
            return None
        whole = found if n_pieces == 1 else summarise(order[None, :: step * n_pieces])[0]
        if _is_random_draw(whole, yardstick, _of(statistics, _MARGINAL), seed):
            return None
        found[_of(statistics, _ORDERED)] = np.nan  # shuffled, or sorted by something else

    kept = ~np.isnan(found) & (np.count_nonzero(~np.isnan(usual), axis=0) > len(usual) / 2)
    usual, one_sided = usual[:, kept], _of(statistics[kept], _ONE_SIDED)
    floors = np.where(
        _of(statistics[kept], _LOG_SPREADS), CONSTANTS.log_spread_floor, CONSTANTS.summary_floor
    )
    noise = floors**2 + 1 / yardstick.y.shape[1]
    z, scales = _standardised(found[None, kept], usual, noise, one_sided)
    folds = np.arange(len(usual)) * min(len(usual), _MOST_LEFT_OUT) // len(usual)
    left_out = [
        _standardised(usual[folds == f], usual[folds != f], noise, one_sided) for f in np.unique(folds)
    ]
    usual_z, usual_scales = (np.abs(np.vstack(parts)) for parts in zip(*left_out, strict=True))
    leading = usual_scales[np.arange(len(usual)), usual_z.argmax(axis=1)]
    return Judgement(
        statistics[kept],
        columns[kept],
        details[kept],
        z[0],
        scales[0],
        usual_z.max(axis=1),
        float(np.median(leading)),
    )


def _standardised(found: Floats, usual: Floats, noise: Floats, one_sided: Bools) -> tuple[Floats, Floats]:
    """z and scale of (n, s) summaries among (k, s) usual ones. A skewed one has room on its long side."""
    ordered = np.sort(usual, axis=0)
    n = np.count_nonzero(~np.isnan(usual), axis=0)
    median = np.take_along_axis(ordered, np.array([(n - 1) // 2, n // 2]), axis=0).mean(axis=0)
    offsets = np.nan_to_num(usual - median)
    above, below = (np.square(side(offsets, 0)).sum(axis=0) for side in (np.maximum, np.minimum))
    own_side = 2 * np.where(found > median, above, below)
    share = CONSTANTS.own_side_share
    scales = np.sqrt((share * own_side + (1 - share) * (above + below)) / np.maximum(n, 1) + noise)
    z = np.nan_to_num((found - median) / scales)
    return np.where(one_sided, np.maximum(z, 0), z), scales


def _is_random_draw(found: Floats, yardstick: Yardstick, chosen: Bools, seed: int) -> bool:
    """Whether a batch is more like random rows of the reference than like a stretch, by naive Bayes."""
    (k, m, c), rng = yardstick.cells.shape, np.random.default_rng(seed)
    drawn = rng.integers(k * m, size=(_RANDOM_DRAWS, m))
    draws = _joined(yardstick.summarise(yardstick.cells.reshape(-1, c)[drawn], yardstick.y.ravel()[drawn]))
    stretches = _joined(yardstick.usual)
    chosen = chosen & ~np.isnan(np.vstack([found, draws, stretches])).any(axis=0)
    found, draws, stretches = found[chosen], draws[:, chosen], stretches[:, chosen]

    def log_likelihood(summaries: Floats, like: Floats) -> float:
        """Student's t with 3 degrees of freedom, so that a fault in one column does not decide."""
        variance = like.var(axis=0, ddof=1) + 0.1 / m
        squares = np.square(summaries - like.mean(axis=0)) / variance
        return float(np.sum(-2 * np.log1p(squares / 3) - np.log(variance) / 2))

    usual = [
        log_likelihood(stretch, draws) - log_likelihood(stretch, np.delete(stretches, left_out, axis=0))
        for left_out, stretch in enumerate(stretches)
    ]
    ratio = log_likelihood(found, draws) - log_likelihood(found, stretches)
    separable = np.median(usual) < -CONSTANTS.stretch_log_odds
    return bool(separable and ratio > max(0, np.quantile(usual, CONSTANTS.random_draw_quantile)))


def _joined(summaries: list[Summaries]) -> Floats:
    return np.hstack([group.values for group in summaries])


def _labels(summaries: list[Summaries]) -> tuple[Ints, Ints, Floats]:
    """Each summary's statistic, column and detail."""
    groups = [
        np.broadcast_arrays(STATISTICS.index(group.statistic), group.columns, group.details, group.values[0])[
            :3
        ]
        for group in summaries
    ]
    statistics, columns, details = map(np.concatenate, zip(*groups, strict=True))
    return statistics, columns.astype(np.int64), details


def _of(statistics: Ints, chosen: tuple[Statistic, ...]) -> Bools:
    return np.isin(statistics, [STATISTICS.index(statistic) for statistic in chosen])
