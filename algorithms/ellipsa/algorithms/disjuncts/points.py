"""The table as the search sees it: each distinct row once, on a common scale."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.hashing import row_hashes
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.common.scaling import standard_deviation, winsorised
from ellipsa.algorithms.common.threads import chunks

from .columns import Roles, category_codes, column_roles
from .constants import CONSTANTS

MIN_SIZE = 5
MIN_POINTS = 4
"""Of a group's rows, so many must differ."""
FEWEST_POINTS = 3 * MIN_SIZE
MAX_SIZE = 50
MIN_PURITY = 0.75
"""The least fraction of an isolated group's rows that have its class."""
POOL = 3 * MAX_SIZE
"""How many points round a candidate its test looks at."""
_MAX_SIZE_IN_SMALL_TABLES = 30
_SAMPLE_POINTS = 20_000
_POINTS_WORTH_THREADS = 2_000
_COMPARED_POINTS = 2_000
_CHUNK = 20_000
_MAX_INDICATORS = 128
_FURTHEST = 1e4
"""In standard deviations. It keeps squared distances well within float32."""


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """Distinct rows, in an order that owes nothing to the table's.

    The search numbers its columns so: measurements, other ordered columns, categories.
    """

    X: Floats
    """(m, d) float32: the ordered columns, standardised, and then indicators of the categories' levels."""
    y: Ints
    """(m,) the class of most of a point's copies."""
    steps: Floats
    """The usual distance between neighbouring values of each ordered column: near 0 unless it is discrete."""
    codes: Ints
    """(c, m) the level in each category."""
    sources: list[list[int]]
    """Where each of the search's columns stands in the table."""
    of_row: Ints
    """(n,) each table row's point."""
    row_y: Ints
    """(n,) each table row's class."""
    without_categories: DistinctRows | None = None
    """The table's measurements alone, if it has both those and categories."""

    @property
    def measured(self) -> DistinctRows | None:
        """The table's measurements alone, if it has any."""
        return self.without_categories if len(self.codes) else self

    @property
    def measured_columns(self) -> tuple[int, ...]:
        """The columns of a window in all measurements. Empty, meaning all, unless the table is mixed."""
        return tuple(range(len(self.without_categories.steps))) if self.without_categories else ()

    @cached_property
    def in_measured(self) -> Ints:
        """(m,) each point's place in `measured`."""
        places = np.arange(len(self.y))
        if self.without_categories:
            places[self.of_row] = self.without_categories.of_row
        return places

    def from_measured(self, members: Ints) -> Ints:
        """The points that `members` of `measured` stand for."""
        if not self.without_categories:
            return members
        points = np.flatnonzero(np.isin(self.in_measured, members, kind="table"))
        return points[self.y[points] == self.without_categories.y[members[0]]]

    @cached_property
    def level_sizes(self) -> list[Ints]:
        return [np.bincount(codes) for codes in self.codes]

    def ordered(self, columns: tuple[int, ...]) -> list[int] | slice:
        """Where in `X` the window's columns are, other than its categories."""
        if not columns:
            return slice(None)
        places = [column for column in columns if column < len(self.steps)]
        return slice(len(places)) if places == list(range(len(places))) else places

    def stratum(self, members: Ints, columns: tuple[int, ...]) -> Ints | slice:
        """The points that have the members' commonest level in each category among `columns`."""
        categories = [self.codes[column - len(self.steps)] for column in columns if column >= len(self.steps)]
        same = [codes == np.bincount(codes[members]).argmax() for codes in categories]
        return np.flatnonzero(np.logical_and.reduce(same)) if same else slice(None)

    @cached_property
    def copies(self) -> Ints:
        """(m,) how many rows of its own class each point stands for."""
        return np.bincount(self.of_row[self.row_y == self.y[self.of_row]], minlength=len(self.y))

    @cached_property
    def class_sizes(self) -> Ints:
        return np.bincount(self.y, minlength=self.row_y.max() + 1)

    @property
    def sample(self) -> Floats:
        """The first rows of `X`, which are a random sample of it."""
        return self.X[:_SAMPLE_POINTS]

    @cached_property
    def stretches(self) -> list[Floats]:
        """Factors for the columns: none, and those that undo the squeeze of classes that lie far apart."""
        X, y = self.sample, self.y[: len(self.sample)]
        sums = np.column_stack([np.bincount(y, column) for column in X.T])
        means = sums / np.maximum(np.bincount(y), 1)[:, None]
        ratios = np.abs(X - X.mean(axis=0)).mean(axis=0) / (np.abs(X - means[y]).mean(axis=0) + 1e-9)
        stretch = np.clip(ratios, 1, CONSTANTS.max_stretch).astype(np.float32)
        return [np.ones_like(stretch), stretch][: 1 + (stretch.max() > CONSTANTS.notable_stretch)]

    @cached_property
    def telling_columns(self) -> list[int] | slice:
        """All of `X`, or only its measurements if a point's neighbours there more often have its class."""
        if not self.measured_columns:
            return slice(None)

        def agreement(columns: list[int] | slice) -> float:
            X = self.X[:_COMPARED_POINTS, columns]
            neighbours = nearest(X[: len(X) // 2], X, 1 + CONSTANTS.neighbours)[0][:, 1:]
            return float((self.y[neighbours] == self.y[: len(neighbours), None]).mean())

        return max(self.ordered(self.measured_columns), slice(None), key=agreement)

    @property
    def size_limit(self) -> int:
        """The most rows that a small disjunct may have."""
        return min(max(len(self.row_y) // 100, _MAX_SIZE_IN_SMALL_TABLES), MAX_SIZE)

    def threads(self, n_jobs: int | None) -> int | None:
        """In a small table the work is mostly Python's, where threads only wait for each other."""
        return n_jobs if len(self.y) >= _POINTS_WORTH_THREADS else 1

    def is_small(self, members: Ints) -> bool:
        """Whether points of one class are few enough to be a disjunct, and not the class itself."""
        if len(members) < MIN_POINTS:
            return False
        third = self.class_sizes[self.y[members[0]]] / 3
        return bool(len(members) <= third and MIN_SIZE <= self.copies[members].sum() <= self.size_limit)

    def pools(self, groups: list[Ints], columns: tuple[int, ...], progress: Progress) -> Ints:
        """(len(groups), POOL) the points nearest to the middle of each group, in ordered `columns`."""
        X = self.X[:, self.ordered(columns)]
        centers = np.array([X[members].mean(axis=0) for members in groups]).reshape(len(groups), X.shape[1])
        return nearest(centers, X, POOL, progress)[0] if groups else np.empty((0, POOL), dtype=int)

    def rows(self, members: Ints) -> Ints:
        """The table rows that these points stand for."""
        chosen = np.zeros(len(self.y), dtype=bool)
        chosen[members] = True
        rows = np.flatnonzero(chosen[self.of_row])
        return rows[self.row_y[rows] == self.y[self.of_row[rows]]]


def distinct_points(X: Floats, y: Ints, categorical: Collection[int], progress: Progress) -> DistinctRows:
    """Collapse the copies in `X` (n, d), with classes `y` (n,) from 0, so that each counts once."""
    of_row, first = _copies(X, part(progress, 0, 0.3))
    roles = column_roles(X, y, first[:_SAMPLE_POINTS], categorical)
    points = _points(X, y, of_row, first, roles, part(progress, 0.3, 0.6))
    if not (roles.categories and roles.measured):
        return points
    of_row, first = _copies(X[:, roles.measured], part(progress, 0.6, 0.8))
    measured = _points(X, y, of_row, first, Roles(roles.measured, [], []), part(progress, 0.8, 1))
    return replace(points, without_categories=measured) if len(measured.y) >= FEWEST_POINTS else points


def _copies(X: Floats, progress: Progress) -> tuple[Ints, Ints]:
    """Each row's point, and a row for each point."""
    _, of_row = np.unique(row_hashes(X, progress), return_inverse=True)
    first = np.empty(of_row.max() + 1, dtype=np.intp)
    first[of_row] = np.arange(len(X))
    return of_row, first


def _points(X: Floats, y: Ints, of_row: Ints, first: Ints, roles: Roles, progress: Progress) -> DistinctRows:
    classes, ordered = _majority(of_row, y), roles.measured + roles.doubtful
    codes = np.empty((len(roles.categories), len(first)), dtype=np.int32)
    for place, columns in enumerate(roles.categories):
        progress(0.0)
        codes[place] = category_codes(X[:, columns])[first]
    categories, levels, heights = _indicators(codes, classes)
    spans = np.ptp(X, axis=0)[ordered]
    center, scale, steps = _scaling(X[first[:_SAMPLE_POINTS]][:, ordered], spans)
    scaled = np.empty((len(first), len(ordered) + len(levels)), dtype=np.float32)
    for run in chunks(len(first), _CHUNK):
        progress(run.start / len(first))
        offsets = X.take(first[run], axis=0).take(ordered, axis=1) - center
        scaled[run, : len(ordered)] = np.clip(offsets, -_FURTHEST * scale, _FURTHEST * scale) / scale
        scaled[run, len(ordered) :] = (codes[categories, run] == levels[:, None]).T * heights
    sources = [[column] for column in ordered] + roles.categories
    return DistinctRows(scaled, classes, steps / scale, codes, sources, of_row, y)


def _indicators(codes: Ints, y: Ints) -> tuple[Ints, Ints, Floats]:
    """The category, level and height of each indicator, such that any two levels are 2 apart.

    Of very many levels, those are taken whose classes differ most from the table's, by chi-squared.
    """
    found, class_sizes = [], np.bincount(y)
    for category, levels in enumerate(codes):
        sizes = np.bincount(levels)
        pairs, counts = np.unique(levels.astype(np.int64) * len(class_sizes) + y, return_counts=True)
        level, label = np.divmod(pairs, len(class_sizes))
        chi_squared = np.bincount(level, counts**2 * len(y) / (sizes[level] * class_sizes[label])) - sizes
        binary = len(sizes) == 2
        found += [
            (-chi_squared[level], category, level, 2 if binary else np.sqrt(2))
            for level in np.flatnonzero(sizes >= MIN_SIZE)[-1 if binary else 0 :]
        ]
    table = np.array(sorted(found)[:_MAX_INDICATORS]).reshape(-1, 4)
    return table[:, 1].astype(int), table[:, 2].astype(int), table[:, 3].astype(np.float32)


def _majority(of_row: Ints, y: Ints) -> Ints:
    n_classes = y.max() + 1
    pairs, counts = np.unique(of_row * n_classes + y, return_counts=True)
    points, classes = np.divmod(pairs, n_classes)
    best = np.zeros(points[-1] + 1, dtype=np.int64)
    np.maximum.at(best, points, counts * n_classes + classes)
    return best % n_classes


def _scaling(sample: Floats, spans: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's centre, scale and step."""
    ordered = np.sort(sample, axis=0).T
    center = ordered[:, len(sample) // 2]
    spreads = standard_deviation(winsorised(ordered.T - center, 0.95, 10))
    steps = np.array([_step(column) for column in ordered])
    # A rare level of a discrete column is one step away, not many standard deviations.
    scale = np.maximum(spreads, steps / 2)
    scale = np.where(scale > 0, scale, spans)
    # Where the caller has scaled the columns, a nearly constant one is not blown up to drown the others.
    low, usual, high = np.quantile(scale, [0.25, 0.5, 0.75]) if len(scale) else (0, 0, 0)
    nearly_constant = (ordered == center[:, None]).mean(axis=1) > CONSTANTS.nearly_constant
    return center, np.where(nearly_constant & (high < 2 * low), np.maximum(scale, usual / 2), scale), steps


def _step(ordered: Floats) -> float:
    """Where nearly all rows hold one of a few repeated values, the odd ones between those do not count."""
    values, counts = np.unique(ordered, return_counts=True)
    if np.count_nonzero(counts > 1) > 1 and counts[counts > 1].sum() >= 0.9 * len(ordered):
        values = values[counts > 1]
    return float(np.median(np.diff(values))) if len(values) > 1 else 0.0
