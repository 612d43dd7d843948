"""The statistical constants of the search. Limits that only bound its work stand where they are used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """The ablation benchmark measures what each adjustment among them is worth."""

    # Columns
    max_code_levels: int = 24
    """A column of numbers with no more values than this may be a category's codes..."""
    max_code_z_score: float = 4.0
    """...unless its rank correlation with some column or class has this z-score."""

    # The background
    min_noise: float = 0.01
    """Label noise is never taken to be rarer than this, even where a table shows none."""
    initial_noise: float = 0.05
    """The rate of label noise that expectation-maximisation starts from."""
    inverse_temperatures: tuple[float, ...] = (0.5, 0.7, 0.85, 1.0, 1.15, 1.3, 1.5, 1.8, 2.2)
    """The grid that temperature scaling chooses from."""
    initial_penalty: float = 0.2
    """The L2 penalty that MacKay's updates start from."""
    intercept_penalty: float = 0.01
    """The fixed L2 penalty of the intercept."""
    penalty_range: tuple[float, float] = (1e-3, 30.0)
    """The bounds of a learnt L2 penalty."""
    broad_centers: int = 64
    """Nyström centres of the broad RBF kernel."""
    narrow_centers: int = 192
    """Nyström centres of the narrow one."""
    max_gamma: float = 8.0
    """The narrow kernel's largest gamma, times the mean squared distance between rows."""

    # Screens
    screen_fractions: tuple[float, ...] = (0.95, 0.6)
    """The fractions of a neighbourhood that a group is assumed to hold."""
    screen_ring: int = 8
    """The fewest rows round a neighbourhood that give a local rate."""
    max_ring_rate: float = 0.3
    """A neighbourhood is enclosed if its class is no commoner than this round it."""
    screen_crowding: float = 8.0
    """Nats for each e-fold by which an enclosed neighbourhood is narrower than its ring."""
    strips: tuple[tuple[float, float], ...] = ((0.5, 0.6), (1.5, 0.35), (4.0, 0.12))
    """Each strip's width, in sides of a square of ten rows, and the group's fraction of a run."""
    box_fraction: float = 0.7
    """The fraction of a box that a group is assumed to hold."""
    wide_gap: float = 1.6
    """A ball stops where the next row is this many times as far from its centre."""
    notable_stretch: float = 1.5
    """A within-class scale is also tried if it stretches a column this much."""
    max_stretch: float = 5.0
    """The most that it may stretch one."""
    nearly_constant: float = 0.9
    """A column with one value in this fraction of rows is not scaled up."""

    # Embedded groups
    fractions: tuple[float, ...] = (0.99, 0.8, 0.5, 0.25)
    """The alternative hypotheses: the fraction of a window's rows that was relabelled."""
    fraction_priors: tuple[float, ...] = (0.5, 0.25, 0.15, 0.1)
    """Their prior weights."""
    column_priors: tuple[float, ...] = (0.5, 0.1, 0.35, 0.05)
    """How alpha is split over windows in all columns, and in one, two and three."""
    density_prior: float = 0.3
    """The part of alpha that goes to windows of unusually dense rows."""
    max_error: float = 1.0
    """The most that a standard error in log odds counts for. Beyond it, the doubt is mostly downwards."""
    local_bias: float = 0.25
    """The standard deviation of the background's local bias, in log odds."""
    neighbours: int = 4
    """The nearest rows of each member that count as next to the group."""
    max_own_neighbours: float = 0.32
    """A group with more of its own class next to it is not apart from that class."""
    penalty_thresholds: tuple[float, ...] = (0.15, 15)
    """The fraction of its own class next to a group, and its size: so much is free."""
    penalty_slopes: tuple[float, ...] = (20, 0.3)
    """Nats for each unit beyond. A broad group, or one near home, is often the model's misfit."""
    embedded_alpha: float = 0.6
    """The part of alpha that they get. The rest is room for isolated groups, whose bound is loose."""
    overlap_credit: float = 1.0
    """How far the Bonferroni count is eased because a group is reached from most of its rows."""
    class_penalty: float = 1.0
    """Nats for each e-fold of classes beyond two, whose modes the background follows less well."""

    # Isolated groups
    min_gap: float = 0.5
    """The least gap round a group, in standard deviations."""
    min_gap_in_spacings: float = 1.5
    """The least gap, in distances between the rows beyond it."""
    min_gap_in_steps: float = 1.5
    """The least gap, in steps of a discrete column."""
    tail_points: int = 30
    """The order statistics from which a class's tail index is estimated."""


CONSTANTS = Constants()
