"""The numbers that shape OCClustE's results. tests/benchmarks/occluste/ablation.py measures them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    # Fuzzy c-means
    inlier_fraction: float = 0.98  # of the rows, which set the width and the fuzzifier without the outliers
    max_dimensions: int = 50  # the fuzzifier is 1 + 1 / effective dimensions, counted up to this
    rows_per_cluster: int = 3  # a class is swept up to one cluster for this many rows
    comparable_units: float = 10.0  # columns within this ratio of scales count as already scaled

    # Shapes of clusters
    linear_spreads: float = 2.0  # from the median, beyond which values are drawn in
    own_shape: float = 0.5  # the most of a cluster's covariance that is its own; the rest is pooled,
    ball_share: float = 0.3  # and this much of the pooled one is a ball's
    degrees_of_freedom: float = 8.0
    blur: float = 0.5  # in steps between a column's values: the least that leaves two values no valley
    tied_fraction: float = 0.15  # of the rows, which make their shared value a category of its own

    # The number of clusters
    valley_width: float = 0.12  # the density's bandwidth, over the distance between two clusters
    valley_depth: float = 0.75  # a valley holds at most this fraction of what one lump would,
    valley_z: float = 2.3  # and falls short of it by this many standard errors,
    search_z: float = 3.5  # plus these times the root of columns over rows
    island_counts: tuple[int, ...] = (4, 5, 6)  # if no count is wholly parted, these must all be partly so
    patience: int = 3  # counts beyond the best so far that are refined in any case
    volume_dimensions: int = 24  # wider rows' shapes and volumes are taken in this many principal components
    volume_ridge: float = 1e-3  # of the class's mean variance, added to an area's so that none is flat

    # Scales of columns, and the kernel's width
    winsor_quantile: float = 0.95  # offsets from the median are clipped at this quantile of the non-zero
    winsor_factor: float = 3.0  # ones, times this
    range_weight: float = 0.2  # of the range is added to a spread, so that no rare category outweighs all
    constant_spread: float = 0.3  # the spread of a constant column, over the median spread
    max_emphasis: float = 2.0  # with one class, how much more a steady column may count
    whitening_ridge: float = 0.1  # of the mean variance, added to that of each direction of one class,
    whitening_rows: float = 8.0  # plus this times columns over rows, since few rows seem related by chance
    neighbour_fraction: float = 0.03  # of the rows, which make a neighbourhood
    min_neighbourhood: float = 0.1  # of the median distance, or duplicates would shrink the kernel to nothing
    one_class_width: float = 0.6  # in neighbourhoods
    class_width: float = 0.25  # telling classes apart takes a narrower kernel than telling what is usual

    # Metric learning
    metric_rounds: int = 2  # each fits in the metric of the one before
    metric_clip: float = 10.0  # in spreads; larger values would decide the directions alone
    metric_ridge: float = 0.1  # the penalty of the kernel ridge regression
    diagonal_weight: float = 0.1  # extra for single columns, which are estimated better than combinations
    stretch_power: float = 0.33  # under the square root that the gradients call for, as they are noisy
    discriminant_weight: float = 0.5  # the discriminant coordinates' part in a distance, over the columns'
    min_eigenvalue: float = 1e-3  # of the largest: a row far out along any direction must still be refused

    # The members
    nu: float = 0.8  # high, so that many rows shape the boundary; held-out rows set what is accepted
    min_membership: float = 0.02  # of an area's strongest, below which a row is left out of its SVM
    folds: int = 5  # for held-out supports
    few_rows: int = 300  # up to these get twice the folds: losing a fifth would change the supports too much

    # Output codes
    max_exhaustive: int = 7  # classes; more get a random code as long as theirs, 63 columns
    code_features: int = 32  # with more classes, the columns see principal components of the log supports
    max_deficit: float = 20.0  # a log support further below the row's best says no more
    outlier_fraction: float = 0.01  # of the rows, the furthest from every class, have their distance capped
    code_ridge: float = 4.0  # the penalty that holds a column near its plain log odds
    inverse_temperatures: tuple[float, float, int] = (0.25, 16, 19)  # first, last and count, geometric


OCCLUSTE = Constants()
