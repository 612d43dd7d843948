"""The shift test's statistical constants. Limits on time and memory stand beside the code that they bound.

For independent rows permutation makes the false-alarm rate exact, and these set only the power and the
diagnosis. For a series they set the false-alarm rate too. The ablation benchmark measures what each is worth.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ShiftConstants:
    # Row model
    scale_trim: float = 0.01  # share winsorised at each end before a column's scale is taken
    linear_range: float = 4.0  # standard deviations past which a coordinate grows as its logarithm
    indicator_height: float = 1.5  # so that two categories lie about two standard deviations apart
    degrees_of_freedom: float = 6.0  # of the Student-t components
    rows_a_component: int = 25  # training rows needed for each component
    covariance_ridge: float = 2e-3  # keeps components on tied values from collapsing
    neighbours: int = 12  # rows that vote on a row's class and on each of its columns
    closest_neighbours: int = 3  # rows whose mean distance is the k-NN outlier score
    distance_floor: float = 0.05  # keeps the log distance of equal rows finite
    whitening_ridge: float = 0.02  # keeps whitening from inflating flat directions
    bandwidth: float = 0.2  # of each coordinate's kernel density, in standard deviations
    unusual_share: float = 0.02  # of clean rows that are called unusual

    # Test
    winsorised_share: float = 0.005  # at each end of a column, for its mean and spread
    fewest_ties: int = 3  # rows that a value needs to be watched by itself
    principal_axes: int = 3  # principal components whose means are compared
    most_copies: int = 30  # more equal rows than this are a common value, not copies
    chance_recurrences: float = 0.5  # equal rows expected less often than this are copies
    pseudocount: float = 0.25  # for a value that no other row has
    copying_evidence: float = 9.0  # -log p from which a batch counts as taken from the reference
    resampled_odds: float = 1e4  # how much clearer a difference must be when every row is the reference's
    material_duplicates: float = 0.15  # a smaller share of duplicates is no shift
    fewest_distinct_rows: int = 20  # with fewer, duplicates are the norm
    tail_shares: tuple[float, ...] = (0.002, 0.012, 0.06, 0.25)  # where a column's tails are cut
    fewest_in_tails: tuple[float, ...] = (4.5, 9.5, 0, 0)  # rows that each of those tails must hold
    outlier_shapes: tuple[tuple[float, float], ...] = ((0.3, 0.6), (0.02, 1), (0.006, 2))  # onset, steepness
    soft_limit: float = 4.0  # where scores level off, so that no row decides alone
    pooled_weight: float = 0.51  # this and the next three share alpha out among the panels
    model_weight: float = 0.48
    duplicates_weight: float = 0.01
    label_weight: float = 0.15  # each for the class mix and the accuracy

    # Series
    dependence_alpha: float = (
        1e-3  # level at which the reference's rows count as dependent in their own order
    )
    dated_dependence_alpha: float = 1e-2  # the same in the order of a date, which makes it likelier
    batch_dependence_alpha: float = 0.05  # the same for a batch, whose order is otherwise not used
    sorted_groups: int = 8  # more runs than this of a column's values are sites or customers, not a sort
    sorted_remainder: float = 0.1  # a score with less of its variance left follows the sort key
    change_points: int = 5  # a reference that is independent between so few may be sorted by a hidden class
    stretch_log_odds: float = (
        8.0  # against being random rows, that stretches need for the two to be told apart
    )
    random_draw_quantile: float = 0.9  # of stretches that a batch must outdo in resembling random rows
    fewest_stretches: int = 8  # the reference is cut into at least so many, even if the batch is longer
    summary_floor: float = 0.05  # least standard deviation of a summary, which may never have varied
    log_spread_floor: float = 0.15  # the same for a log spread, whose tails are heavier
    own_side_share: float = 0.7  # weight of the semivariance on the batch's side of the median
    tail_stretches: float = 4.0  # so many of the most extreme stretches lie in the tail that is modelled
    tail_rate: float = 4.2  # fall in log p as 1 + |z| grows by its value where the tail starts
    tail_caution: float = 6.0  # the number of stretches at which that rate is halved
    stretch_trim: float = 0.05  # share winsorised at each end of a stretch
    spike_height: float = 3.0  # standard deviations from its stretch's mean that make a value a spike
    spread_floor: float = 0.02  # in standard deviations, so that the log spread of a constant is finite
    regression_ridge: float = 1e-3  # of each column on the others

    # Diagnosis
    chance_support: float = 1.5  # what the best probe shows by chance, taken off the size
    usual_squared_z: float = 5.0  # what is left of the best probe's z^2 in one clean batch of 20
    clear_support: float = 3.5  # -log p, after Bonferroni's correction, that makes a change clear
    close_to_leader: float = 0.7  # share of the best support from which a change is named too
    grid_discount: float = 0.25  # weight of evidence that a column left its grid of values
    marginal_blame: float = 2.0  # weight of a column's own values against its fit to the others
    formula_share: float = 0.95  # R^2 from which a column is taken to be computed from others
    ellipsoid_alpha: float = 0.05  # significance level of the paper's evidence


CONSTANTS = ShiftConstants()
