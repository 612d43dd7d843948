"""Temperature scaling, and class-conditional label noise."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.disjuncts.constants import CONSTANTS

type Classes = Ints | int | slice


@dataclass(frozen=True, eq=False)
class Noise:
    """P(label) = floor + (1 - sum of floors) * P(class). A class's floor is its rate of random labels."""

    floors: Floats
    """(k,)"""

    @staticmethod
    def guessed(n_classes: int) -> Noise:
        return Noise(np.full(n_classes, CONSTANTS.initial_noise / n_classes, dtype=np.float32))

    def chance(self, probs: Floats, classes: Classes) -> Floats:
        return self.floors[classes] + (1 - self.floors.sum()) * probs

    def clean_posterior(self, own_probs: Floats, y: Ints) -> Floats:
        """The posterior probability that each label is not noise."""
        return 1 - self.floors[y] / self.chance(own_probs, y)

    def information(self, probs: Floats, classes: Classes) -> Floats:
        """What a row's label tells about the log odds of a class."""
        chances = self.chance(probs, classes)
        return ((1 - self.floors.sum()) * probs * (1 - probs)) ** 2 / (chances * (1 - chances) + 1e-9)

    def refitted(self, own_probs: Floats, y: Ints) -> Noise:
        """By expectation-maximisation."""
        noise, n_classes = self, len(self.floors)
        for _ in range(12):
            noisy = np.bincount(y, 1 - noise.clean_posterior(own_probs, y), n_classes) / (len(y) + 2)
            noise = Noise(np.maximum(noisy, CONSTANTS.min_noise / n_classes).astype(np.float32))
        return noise


def softmax(scores: Floats) -> Floats:
    """For `scores` (k, n): classes come first, because numpy reduces a short last axis slowly."""
    weights = np.exp(np.maximum(scores - scores.max(axis=0), -25))
    return weights / weights.sum(axis=0)


def own(values: Floats, y: Ints) -> Floats:
    """Each row's entry of `values` (k, n) for its own class."""
    return values[y, np.arange(len(y))]


def calibrate(scores: Floats, y: Ints) -> tuple[float, Noise]:
    """The inverse temperature for held-out `scores` (k, n), and the noise, that best explain `y`."""
    options = []
    for inverse_temperature in CONSTANTS.inverse_temperatures:
        probs = own(softmax(inverse_temperature * scores), y)
        noise = Noise.guessed(len(scores)).refitted(probs, y)
        options.append((np.log(noise.chance(probs, y)).sum(), inverse_temperature, noise))
    return max(options, key=lambda option: option[0])[1:]
