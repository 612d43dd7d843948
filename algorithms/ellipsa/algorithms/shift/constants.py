"""The shift test's statistical constants. Limits on time and memory stand beside the code that they bound.

None of them bears on the false-alarm rate of independent rows, which permutation makes exact. They set the
power and the diagnosis, and the ablation benchmark measures what each is worth.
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

    # Diagnosis
    chance_support: float = 1.5  # what the best probe shows by chance, taken off the size
    usual_squared_z: float = 5.0  # what is left of the best probe's z^2 in one clean batch of 20
    clear_support: float = 3.5  # -log p, after Bonferroni's correction, that makes a change clear
    close_to_leader: float = 0.7  # share of the best support from which a change is named too
    grid_discount: float = 0.25  # weight of evidence that a column left its grid of values
    marginal_blame: float = 2.0  # weight of a column's own values against its fit to the others
    ellipsoid_alpha: float = 0.05  # significance level of the paper's evidence


CONSTANTS = ShiftConstants()
