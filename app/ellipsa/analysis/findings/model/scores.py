"""What a model says of some rows."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Scores:
    predicted: Ints
    """(n,) positions in the classes, or -1 for no prediction. For a numeric target, the range of `values`."""
    probabilities: Floats | None = None
    """(n, k), if the model gives them. NaN in a row that has none."""
    values: Floats | None = None
    """(n,) the predicted numbers, for a numeric target."""

    @property
    def trust(self) -> Floats | None:
        """(n,) the chance that the model gives its own prediction."""
        if self.probabilities is None:
            return None
        chances = self.probabilities[np.arange(len(self.predicted)), self.predicted]
        return np.where(self.predicted >= 0, chances, np.nan).astype(float)
