"""The default rule for the number of clusters: the most that have a valley between every two.

No single index will do: six cannot choose one cluster, and the other four split round clusters.
"""

from collections.abc import Sequence

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.distances import squared_distances
from ellipsa.algorithms.common.progress import Progress, silent

from .cmeans import Clustering
from .constants import OCCLUSTE
from .shapes import Areas, JoinedClustering, PlacedRows, ShapedClustering, joined
from .valleys import have_valleys, islands


def choose_clustering(rows: PlacedRows, sweep: Sequence[Clustering], progress: Progress = silent) -> Areas:
    """The refinement of one of the clusterings into 1, 2, ... clusters, or the first if none has valleys."""
    chosen: Areas = sweep[0]
    refinements: dict[int, tuple[ShapedClustering, Ints]] = {}
    origin, width = sweep[0].centers, sweep[0].width
    in_widths = (rows.X - origin) / width
    for count, clustering in enumerate(sweep[1:], start=2):
        progress(count / len(sweep))
        centers = (clustering.centers - origin) / width
        squared = squared_distances(in_widths, centers)
        nearest = squared.argmin(axis=1)
        # Refining is the costly part, so far beyond the last success only plain cases are followed up.
        near = count <= len(chosen.centers) + OCCLUSTE.patience
        if near or (_compact(squared, nearest, centers) and have_valleys(rows, nearest)):
            refined, areas = refinements[count] = rows.refine(nearest)
            if len(refined.centers) > len(chosen.centers) and have_valleys(rows, areas):
                chosen = refined
    return chosen if len(chosen.centers) > 1 else _joined_parts(rows, sweep, refinements) or chosen


def _joined_parts(
    rows: PlacedRows, sweep: Sequence[Clustering], refinements: dict[int, tuple[ShapedClustering, Ints]]
) -> JoinedClustering | None:
    """For segments that need several shapes each: the most islands, if several counts all have some."""
    found = []
    for count in OCCLUSTE.island_counts:
        if count > len(sweep):
            return None
        refined, areas = refinements.get(count) or rows.refine(
            sweep[count - 1].distances(rows.X).argmin(axis=1)
        )
        if not (groups := islands(rows, areas)).any():
            return None
        found.append(joined(refined, np.bincount(areas), groups))
    return max(found, key=lambda clustering: len(clustering.centers), default=None)


def _compact(squared: Floats, nearest: Ints, centers: Floats) -> bool:
    """Whether most rows are nearer to their centre than any two centres are to each other."""
    gaps = squared_distances(centers, centers)
    np.fill_diagonal(gaps, np.inf)
    return 2 * int(np.count_nonzero(squared[np.arange(len(nearest)), nearest] < gaps.min())) > len(nearest)
