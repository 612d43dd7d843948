"""The default rule for the number of clusters: the most that have a valley between every two.

No single index will do: six cannot choose one cluster, and the other four split round clusters.
"""

from collections.abc import Sequence

from ellipsa.algorithms.common.progress import Progress, silent

from .cmeans import Clustering
from .constants import OCCLUSTE
from .shapes import Areas, PlacedRows
from .valleys import have_valleys


def choose_clustering(rows: PlacedRows, sweep: Sequence[Clustering], progress: Progress = silent) -> Areas:
    """The refinement of one of the clusterings into 1, 2, ... clusters, or the first if none has valleys."""
    chosen: Areas = sweep[0]
    for count, clustering in enumerate(sweep[1:], start=2):
        progress(count / len(sweep))
        areas = clustering.distances(rows.X).argmin(axis=1)
        # Refining is the costly part, so far beyond the last success only plain cases are followed up.
        if count <= len(chosen.centers) + OCCLUSTE.patience or have_valleys(rows, areas):
            refined, areas = rows.refine(areas)
            if len(refined.centers) > len(chosen.centers) and have_valleys(rows, areas):
                chosen = refined
    return chosen
