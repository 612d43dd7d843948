"""The points round a candidate, as a background that never saw the candidate expects them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.disjuncts.constants import CONSTANTS

from .calibration import Noise, softmax
from .model import Background

_SMALL_STEP = 0.5
"""In log odds."""


@dataclass(frozen=True, eq=False)
class Expectation:
    y: Ints
    label: int
    """The candidate's class."""
    log_odds: Floats
    """(m,) of that class."""
    error: float
    """The standard error of the candidate's mean log odds."""
    host: int
    """The class that the background expects in the candidate's place."""
    host_probs: Floats
    """(m,) its part of what the other classes have."""
    noise: Noise

    @cached_property
    def alike(self) -> Bools:
        return self.y == self.label

    @property
    def hosts(self) -> Bools:
        return self.y == self.host

    def chances(self, shifts: Floats | float = 0.0, some: Ints | slice = slice(None)) -> Floats:
        """Of the candidate's class at `some` points, with `shifts` added to the log odds."""
        return self.noise.chance(expit(self.log_odds[some] + shifts), self.label)

    def log_ratios(self, shifts: Floats | float = 0.0, some: Ints | slice = slice(None)) -> Floats:
        """(..., h, m) each point's log likelihood ratio, for each way in which a group may have come about.

        A group takes a fraction of the rows of every other class, or of the host class alone.
        """
        probs, alike = expit(self.log_odds[some] + shifts)[..., None, :], self.alike[some]
        chances = self.noise.chance(probs, self.label)
        ways = [(1 - chances, ~alike)]
        if len(self.noise.floors) > 2:
            ways.append((self.noise.chance((1 - probs) * self.host_probs[some], self.host), self.hosts[some]))
        fractions = np.array(CONSTANTS.fractions)[:, None]
        ratios = [np.log1p(fractions * (alike * taken / chances - spared)) for taken, spared in ways]
        return np.concatenate(ratios, axis=-2)

    @property
    def log_priors(self) -> Floats:
        """(h,) the weight of each way."""
        n_others, priors = len(self.noise.floors) - 1, np.array(CONSTANTS.fraction_priors)
        return np.log(priors if n_others == 1 else np.r_[priors, priors / n_others] / 2)

    def members(self, inside: Ints) -> Ints:
        """A window's points of the class, less the ordinary ones where those are many."""
        members = inside[self.alike[inside]]
        surprising = members[self.chances(some=members) < 0.5]
        return members if len(surprising) >= 0.8 * len(members) else surprising


class Pool:
    """Methods name points by their place in `points`."""

    def __init__(self, background: Background, points: Ints, label: int) -> None:
        self.points, self.label = points, label
        self._background, self._model = background, background.of_class(label)
        self._features = background.basis(background.points.X[points])
        scores = background.inverse_temperature * background.model.scores(self._features)
        own_scores = scores[label].copy()
        scores[label] = -np.inf
        self._log_odds, self._others = own_scores - np.logaddexp.reduce(scores, axis=0), softmax(scores)

    def guess(self, members: Ints) -> Expectation:
        """Quickly and roughly, without the members."""
        return self._expectation(self._model.newton_step(self.points[members]), members, math.nan)

    def refit(self, left_out: Ints, members: Ints, progress: Progress) -> Expectation:
        """Without the `left_out` points. One Newton step will do if they had little say in the fit."""
        points, there = self.points[left_out], self._features[members].mean(axis=0)
        step = self._model.newton_step(points)
        if abs(there @ step) > _SMALL_STEP:
            step = self._model.refitted_step(points, progress)
        return self._expectation(step, members, self._model.error(points, there))

    def _expectation(self, step: Floats, members: Ints, error: float) -> Expectation:
        background = self._background
        host = int(self._others[:, members].sum(axis=1).argmax())
        return Expectation(
            y=background.points.y[self.points],
            label=self.label,
            log_odds=self._log_odds + background.inverse_temperature * (self._features @ step),
            error=background.inverse_temperature * error,
            host=host,
            host_probs=self._others[host],
            noise=background.noise,
        )
