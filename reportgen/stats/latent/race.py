"""Which starts of the EM algorithm need not go on: those that cannot win, and those that have met another."""

import math
from dataclasses import dataclass

import numpy as np

from ..sample import Floats, Ints, Mask
from .mixture import VARIANCE_FLOOR, Basis

_SPIKE_ROWS = 5
_PACE_KEPT = 0.3


@dataclass(frozen=True)
class Standings:
    """Where each start has got to. Arrays of three axes are classes × starts × columns of the basis."""

    coefficients: Floats
    sums: Floats
    """Of the E step from those coefficients, over the number of rows."""
    log_likelihood: Floats
    """The mean over rows."""
    converged: Mask
    leader: Ints
    """The start that it has met and goes on as, or else itself."""

    @classmethod
    def at(cls, coefficients: Floats) -> "Standings":
        count = coefficients.shape[1]
        nowhere = np.zeros(coefficients.shape), np.full(count, -np.inf), np.zeros(count, bool)
        return cls(coefficients.copy(), *nowhere, np.arange(count))

    def merit(self, basis: Basis, n: int, starts: Ints | slice = slice(None)) -> Floats:
        """The likelihood has no bound where a class closes in on a few equal values, so those ends rank last."""
        sums = self.sums[:, starts]
        spikes = (basis.maximise(sums).variances <= VARIANCE_FLOOR) & (n * basis.recorded(sums) < _SPIKE_ROWS)
        merit: Floats = self.log_likelihood[starts] - 1e6 * spikes.any(axis=(0, 2))
        return merit

    def best(self, basis: Basis, n: int, starts_each: int) -> Ints:
        """The winner of each run of starts."""
        merits = self.merit(basis, n)[self.leader].reshape(-1, starts_each)
        winners: Ints = self.leader[merits.argmax(axis=1) + starts_each * np.arange(len(merits))]
        return winners

    def divergence(self, first: Ints, second: Ints) -> Floats:
        """The mean over rows of Σ (p − q) log(p / q), between starts' class probabilities. Source: Jeffreys 1946.

        log p is linear in the coefficients, up to a term that cancels, so the sums give this without a pass over
        the rows. Classes are paired by size.
        """
        one, other = ((np.argsort(self.sums[:, starts, 0], axis=0), starts) for starts in (first, second))
        return inner(self.coefficients[one] - self.coefficients[other], self.sums[one] - self.sums[other])


def inner(coefficients: Floats, sums: Floats) -> Floats:
    by_start: Floats = np.einsum("ksw,ksw->s", coefficients, sums)
    return by_start


@dataclass(frozen=True)
class Rules:
    horizon: int | None
    """A start is hopeless if so many more steps at its recent pace would not do. With None, no start ever is."""
    nearness: float
    """The divergence below which two starts have met."""


EXHAUSTIVE, PATIENT, THRIFTY = Rules(None, 1e-4), Rules(2000, 1e-4), Rules(30, 3e-2)


class Race:
    """Starts come in `runs` of `starts_each`, each run on its own `n` rows. Only the best of a run matters.

    Below the `needed` log-likelihood even that is of no use.
    """

    def __init__(
        self, basis: Basis, n: int, runs: int, starts_each: int, rules: Rules, needed: float = -math.inf
    ) -> None:
        self._basis, self._n, self._rules, self._starts_each = basis, n, rules, starts_each
        self._pace, self._bar = np.zeros(runs * starts_each), np.full(runs, needed / n)

    def retired(self, standings: Standings, active: Ints, gain: Floats, with_momentum: bool) -> Mask:
        """Which of the `active` starts stop after this step. One that is gathering pace never does."""
        if len(ended := active[standings.converged[active]]):
            np.maximum.at(self._bar, ended // self._starts_each, standings.merit(self._basis, self._n, ended))
        slowing = np.zeros(len(self._pace), bool)
        slowing[active] = gain < self._pace[active]
        # A step that was taken back, or the plain one after it, says little about the pace.
        self._pace[active] = np.maximum(gain, self._pace[active] * _PACE_KEPT * with_momentum)
        self._join(standings, slowing & ~standings.converged)
        retired: Mask = (slowing & self._hopeless(standings))[active] | (standings.leader[active] != active)
        return retired

    def _hopeless(self, standings: Standings) -> Mask:
        """Those that would stay below a rival's end, or below what is needed. The highest of a run always goes on."""
        if self._rules.horizon is None:
            return np.zeros(len(self._pace), bool)
        heights, pace = (each.reshape(-1, self._starts_each) for each in (standings.log_likelihood, self._pace))
        behind: Mask = heights + self._rules.horizon * pace < self._bar[:, None]
        behind &= heights < heights.max(axis=1, keepdims=True)
        return behind.ravel()

    def _join(self, standings: Standings, willing: Mask) -> None:
        """A start that classifies the rows almost as the next highest of its run does goes on as that one."""
        leader, nearness = standings.leader, self._rules.nearness
        heights = np.where(leader == np.arange(len(leader)), standings.log_likelihood, np.nan)
        ranked = np.argsort(heights.reshape(-1, self._starts_each), axis=1, kind="stable")
        ranked += self._starts_each * np.arange(len(ranked))[:, None]
        lower, higher = ranked[:, :-1].ravel(), ranked[:, 1:].ravel()
        level = willing[lower] & (heights[higher] - heights[lower] < nearness)
        lower, higher = lower[level], higher[level]
        # By Pinsker's inequality, class sizes that differ by more than this rule a meeting out.
        sizes = np.sort(standings.sums[..., 0], axis=0)
        alike = np.abs(sizes[:, lower] - sizes[:, higher]).sum(axis=0) ** 2 < nearness
        if alike.any():
            lower, higher = lower[alike], higher[alike]
            met = standings.divergence(lower, higher) < nearness
            for follower, ahead in zip(lower[met], higher[met], strict=True):
                leader[leader == follower] = ahead
