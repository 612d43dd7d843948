"""The partitions' density in the few coordinates that tell the classes apart.

In the plain density every column has the same say, so where a few columns decide, the others drown them.
"""

from dataclasses import dataclass

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.discriminants import Discriminants, fit_discriminants

from .components import Moments, fit_frame
from .constants import SEPC
from .density import PartitionDensity, Smoothing, density_from
from .partitioning import Partitioning


@dataclass(frozen=True, eq=False)
class DiscriminantDensity:
    discriminants: Discriminants
    density: PartitionDensity

    def likelihoods(self, X: Floats) -> Floats:
        """(k, n) log p(a row's discriminant coordinates | class)."""
        return self.density.likelihoods(self.discriminants.place(X))


def fit_discriminant_density(
    X: Floats, y: Ints, partitioning: Partitioning, n_classes: int
) -> DiscriminantDensity:
    discriminants = fit_discriminants(X, y)
    Z = discriminants.place(X)
    frame = fit_frame(Z)
    smoothing = Smoothing(*SEPC.discriminant_smoothing)
    return DiscriminantDensity(
        discriminants, density_from(Moments(Z, partitioning, frame, n_classes), frame, smoothing)
    )
