"""From a model's shares to class chances that allow for stray labels."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints

_LEAST_NOISE = 0.01
"""Even where a table shows no stray label, they are never taken to be rarer than this."""
_FIRST_NOISE = 0.05
_SHARPNESSES = (0.5, 0.7, 0.85, 1.0, 1.15, 1.3, 1.5, 1.8, 2.2)

type Classes = Ints | int | slice


@dataclass(frozen=True, eq=False)
class Noise:
    """A class's chance is its floor, the rate of stray labels, plus its share of the rest."""

    floors: Floats
    """(k,)"""

    @staticmethod
    def guessed(n_classes: int) -> Noise:
        return Noise(np.full(n_classes, _FIRST_NOISE / n_classes, dtype=np.float32))

    def chance(self, shares: Floats, classes: Classes) -> Floats:
        return self.floors[classes] + (1 - self.floors.sum()) * shares

    def trust(self, own_shares: Floats, y: Ints) -> Floats:
        """The chance that each label is not a stray one."""
        return 1 - self.floors[y] / self.chance(own_shares, y)

    def information(self, shares: Floats, classes: Classes) -> Floats:
        """What a row's label tells about the log odds of a class."""
        chances = self.chance(shares, classes)
        return ((1 - self.floors.sum()) * shares * (1 - shares)) ** 2 / (chances * (1 - chances) + 1e-9)

    def refitted(self, own_shares: Floats, y: Ints) -> Noise:
        """By expectation-maximisation."""
        noise, n_classes = self, len(self.floors)
        for _ in range(12):
            strays = np.bincount(y, 1 - noise.trust(own_shares, y), n_classes) / (len(y) + 2)
            noise = Noise(np.maximum(strays, _LEAST_NOISE / n_classes).astype(np.float32))
        return noise


def softmax(scores: Floats) -> Floats:
    """For `scores` (k, n): classes come first, because numpy reduces a short last axis slowly."""
    weights = np.exp(np.maximum(scores - scores.max(axis=0), -25))
    return weights / weights.sum(axis=0)


def own(values: Floats, y: Ints) -> Floats:
    """Each row's entry of `values` (k, n) for its own class."""
    return values[y, np.arange(len(y))]


def calibrate(scores: Floats, y: Ints) -> tuple[float, Noise]:
    """The factor for held-out `scores` (k, n), and the noise, that make the classes `y` most likely."""
    options = []
    for sharpness in _SHARPNESSES:
        shares = own(softmax(sharpness * scores), y)
        noise = Noise.guessed(len(scores)).refitted(shares, y)
        options.append((np.log(noise.chance(shares, y)).sum(), sharpness, noise))
    return max(options, key=lambda option: option[0])[1:]
