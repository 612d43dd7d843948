"""The numbers that shape SEP-C's results. tests/benchmarks/sepc/ablation.py measures them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    # The automatic allowance of impurities
    overlap_fraction: float = 0.12  # of the rows whose nearest neighbour has another class
    min_allowance_fraction: float = 0.003  # of all rows
    min_allowance: int = 2
    large_table: int = 20_000  # beyond these rows, ellipsoids reach far into the tails,
    tail_power: float = 0.2  # and the allowance grows with this power of the size
    comparable_units: float = 10.0  # columns within this ratio of scales count as already scaled

    # Cuts
    hull_fractions: tuple[float, ...] = (0.9, 0.7, 0.5, 0.3)  # the paper's K, over a side's rows
    max_aspect: float = 2.5  # an ellipsoid this many times as long as wide is cut across, not along
    min_kept: float = 0.5  # the least of its members that a cut keeps,
    max_kept: float = 0.95  # and the most, so that the steps are few
    kept_if_impure: float = 0.8  # or less, where the allowance is far exceeded
    shrink_power: float = 0.3  # impurities fall at best with about the third power of the fraction kept

    # Splitting groups that are pure, but not compact
    min_group: int = 5  # fewer rows beyond a gap are outliers, not a group
    group_gap: float = 2.2  # parts two groups, in standard deviations across the gap
    outlier_gap: float = 3.0  # parts outliers from a group, in radii of the group
    outlier_rows: int = 40  # in a larger group, a few far rows are only its tail
    needle_aspect: float = 5.0  # a few rows in an ellipsoid this much longer than wide are halved,
    needle_rows: int = 12  # up to this many rows
    needle_columns: int = 3  # and columns: with more, any few rows are far apart and flat

    # Pooling and growing
    pool_factor: int = 4  # leftovers are tried together, up to this many times the last partition's size
    growth_columns: int = 5  # with more, growing doubles the time and saves hardly an ellipsoid
    min_rows_to_grow: int = 4
    growth: float = 0.3  # the fraction of members that a round tries to add,
    growth_reach: float = 1.5  # from within this multiple of the ellipsoid
    growth_rounds: int = 8

    # The density, and the grids that cross-validation searches; see `Smoothing` and `Weighing`
    density_columns: int = 128  # wider rows are modelled along this many principal axes
    mean_shrinkage: float = 0.5  # the most that a mean moves towards its class's, as a fraction of the way
    folds: int = 3
    prior_rows: tuple[float, ...] = (2.0, 12.0, 70.0, 400.0, 2000.0)
    shrinkages: tuple[float, ...] = (0.003, 0.03, 0.15, 0.4, 0.75)
    degrees_of_freedom: tuple[float, ...] = (5.0, 40.0)
    rough_inverse_temperatures: tuple[float, ...] = (0.08, 0.17, 0.35, 0.7, 1.4)  # to compare smoothings
    inverse_temperatures: tuple[float, float, int] = (0.02, 2.0, 12)  # first, last and count, geometric
    discriminant_powers: tuple[float, ...] = (0.0, 0.15, 0.3, 0.5, 0.7, 0.9)
    discriminant_smoothing: tuple[float, float, float] = (30.0, 0.05, 10.0)
    bonuses: tuple[float, ...] = (0.0, 0.5, 1.0, 2.0)
    loss_floor: float = 0.01  # added to each probability, so that label noise does not steer the choice
    loss_noise: float = 1.5  # total log losses this close are about equally good

    # Trust
    trust_ridge: float = 4.0  # the penalty that holds the calibration near the plain posterior
    novelty_quantile: float = 0.99  # trust fades beyond this quantile of held-out squared distances,
    novelty_margin: float = 2.0  # times this


SEPC = Constants()
