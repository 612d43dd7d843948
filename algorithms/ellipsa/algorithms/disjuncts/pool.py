"""The points round a candidate, as a background that never saw the candidate expects them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from ..arrays import Bools, Floats, Ints
from ..progress import Progress
from .background import Background
from .calibration import Noise, softmax

_SHARES = np.array([0.99, 0.8, 0.5, 0.25])[:, None]
_SHARE_WEIGHTS = np.array([0.5, 0.25, 0.15, 0.1])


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
    host_shares: Floats
    """(m,) its part of what the other classes share."""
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

        A group takes a share of the rows of every other class, or of the host class alone.
        """
        shares, alike = expit(self.log_odds[some] + shifts)[..., None, :], self.alike[some]
        chances = self.noise.chance(shares, self.label)
        ways = [(1 - chances, ~alike)]
        if len(self.noise.floors) > 2:
            ways.append(
                (self.noise.chance((1 - shares) * self.host_shares[some], self.host), self.hosts[some])
            )
        ratios = [np.log1p(_SHARES * (alike * taken / chances - spared)) for taken, spared in ways]
        return np.concatenate(ratios, axis=-2)

    @property
    def log_priors(self) -> Floats:
        """(h,) the weight of each way."""
        n_others = len(self.noise.floors) - 1
        return np.log(
            _SHARE_WEIGHTS if n_others == 1 else np.r_[_SHARE_WEIGHTS, _SHARE_WEIGHTS / n_others] / 2
        )

    def members(self, inside: Ints) -> Ints:
        """A window's points of the class, less the ordinary ones where those are many."""
        members = inside[self.alike[inside]]
        surprising = members[self.chances(some=members) < 0.5]
        return members if len(surprising) >= 0.8 * len(members) else surprising


class Pool:
    """Methods name points by their place in `points`."""

    def __init__(self, background: Background, points: Ints, label: int) -> None:
        self.points, self.label = points, label
        self._background = background
        self.X = background.points.X[points]
        self._features = background.basis(self.X)
        self._white = background.white(self._features, label)
        self._scores = background.model.scores(self._features)

    def guess(self, members: Ints) -> Expectation:
        """Quickly, from one Newton step. It leaves a part of a group that the model has learnt."""
        step, _, _ = self._background.forgetting(self.points[members], self.label)
        scores = self._scores.copy()
        scores[self.label] += self._white @ step
        return self._expectation(scores, members, math.nan)

    def refit(self, forgotten: Ints, members: Ints, progress: Progress) -> Expectation:
        _, gone, regained = self._background.forgetting(self.points[forgotten], self.label)
        middle = self._white[members].mean(axis=0)
        variance = middle @ middle + (gone @ middle) @ regained @ (gone @ middle)
        scores = self._background.refitted(self.points[forgotten], progress).scores(self._features)
        return self._expectation(scores, members, math.sqrt(max(variance, 0)))

    def _expectation(self, scores: Floats, members: Ints, error: float) -> Expectation:
        background = self._background
        scores = background.sharpness * scores
        log_odds = scores[self.label].copy()
        scores[self.label] = -np.inf
        log_odds -= np.logaddexp.reduce(scores, axis=0)
        others = softmax(scores)
        host = int(others[:, members].sum(axis=1).argmax())
        y = background.points.y[self.points]
        return Expectation(
            y, self.label, log_odds, background.sharpness * error, host, others[host], background.noise
        )
