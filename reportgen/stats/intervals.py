"""Interval rules that many estimators share."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.tools.immutable import immutable

from .distributions import Numbers, beta_below, beta_quantile, normal_quantile, normal_tail, t_above, t_deviate
from .maps import Map
from .rule import LOWER, UPPER, ArrayRule, Interval, IntervalRule

Scale = Literal["identity", "logit", "log"]
UNBOUNDED = (-math.inf, math.inf)
UNIT = (0.0, 1.0)
POSITIVE = (0.0, math.inf)
RANGES = {"identity": UNBOUNDED, "logit": UNIT, "log": POSITIVE}


@immutable
class Wald(ArrayRule):
    """value ± t × se, on a scale by the delta method. `se` is on the natural scale."""

    value: float
    se: float
    scale: Scale = "identity"
    df: float = math.inf
    bounds: Interval = UNBOUNDED

    @property
    def shape(self) -> Scale:
        return self.scale

    def limit(self, z: Numbers, side: int) -> Numbers:
        value, reach = self.value, t_deviate(z, self.df) * self.se * outwards(side)
        if self.scale == "identity":
            return held(value + reach, side, self.bounds)
        if self.scale == "log":
            return held(value * _exp(reach / value), side, self.bounds)
        return held(value / (value + (1 - value) * _exp(-reach / (value * (1 - value)))), side, self.bounds)

    def p_above(self, goal: float) -> float:
        return t_above(self._statistic(goal), self.df)

    def p_below(self, goal: float) -> float:
        return t_above(-self._statistic(goal), self.df)

    def _statistic(self, goal: float) -> float:
        value, (least, most) = self.value, within(*RANGES[self.scale], self.bounds)
        if not least < goal < most:
            return math.inf if goal <= least else -math.inf
        if self.scale == "identity":
            return _in_errors(value - goal, self.se)
        if self.scale == "log":
            return _in_errors(math.log(value / goal) * value, self.se)
        return _in_errors(math.log(value / goal * (1 - goal) / (1 - value)) * value * (1 - value), self.se)


@immutable
class Skewed(ArrayRule):
    """value + se × (b ± √(t² + b²)), where b = skewness × t²/2 and the skewness is the estimate's.

    These are all θ within t standard errors of the value when the variance changes linearly with θ, at the rate
    that the third moment implies. For a Poisson count that is the score interval. The skewness is itself
    uncertain, so neither side is let fall below the normal limit.
    """

    value: float
    se: float
    skewness: float
    df: float
    bounds: Interval = UNBOUNDED

    def limit(self, z: Numbers, side: int) -> Numbers:
        t = t_deviate(z, self.df)
        shift = self.skewness * t * t / 2
        reach = np.maximum(np.hypot(t, shift) + outwards(side) * shift, z)
        return held(self.value + outwards(side) * self.se * reach, side, self.bounds)

    def p_above(self, goal: float) -> float:
        if not self.bounds[0] < goal < self.bounds[1]:
            return float(goal >= self.bounds[1])
        return self._tail(goal) if goal < self.value else 1 - self._tail(goal)

    def p_below(self, goal: float) -> float:
        if not self.bounds[0] < goal < self.bounds[1]:
            return float(goal <= self.bounds[0])
        return self._tail(goal) if goal > self.value else 1 - self._tail(goal)

    def _tail(self, goal: float) -> float:
        z = _in_errors(goal - self.value, self.se)
        variance = 1 + self.skewness * z
        corrected = t_above(abs(z) / math.sqrt(variance), self.df) if 0 < variance < math.inf else 0.0
        return max(corrected, t_above(abs(z), math.inf))


@immutable
class FurtherCase(ArrayRule):
    """Beta limits for a value from 0 to 1, each after one more case has gone against it.

    A rare bad case that happens not to be sampled leaves no trace in the variance. Adding one turns these
    into Clopper and Pearson's limits for a plain proportion, as in Fay and Feuer (1997). The case has a share
    `down` or `up` of the weight, and lies `reach` short of 0 or 1.
    """

    value: float
    variance: float
    down: float
    up: float
    reach: float = 0.0

    def limit(self, z: Numbers, side: int) -> Numbers:
        if side == UPPER:
            return 1 - self._lower(1 - self.value, self.up, z)
        return self._lower(self.value, self.down, z)

    def p_above(self, goal: float) -> float:
        return self._tail(self.value, self.down, goal)

    def p_below(self, goal: float) -> float:
        return self._tail(1 - self.value, self.up, 1 - goal)

    def _lower(self, value: Numbers, share: Numbers, z: Numbers) -> Numbers:
        moved, size = self._beta(value, share)
        limit = np.minimum(beta_quantile(normal_tail(z), moved * size, (1 - moved) * size), value)
        return np.where(size, limit, moved)

    def _tail(self, value: float, share: float, goal: float) -> float:
        moved, size = self._beta(value, share)
        tail = beta_below(goal, moved * size, (1 - moved) * size) if size else float(goal > moved)
        return max(tail, 0.5) if goal > value else tail

    def _beta(self, value: Numbers, share: Numbers) -> tuple[Numbers, Numbers]:
        """The mean and the size of the beta distribution, which has no size if it has no spread."""
        worst = np.minimum(self.reach, value)
        moved = (value + share * worst) / (1 + share)
        spread = (self.variance + (share * (moved - worst)) ** 2) / (1 + share) ** 2
        return moved, moved * (1 - moved) / np.where((spread > 0) & (moved > 0) & (moved < 1), spread, np.inf)


@immutable
class Mapped(ArrayRule):
    """The limits of a monotone function of an estimate."""

    rule: IntervalRule
    map: Map
    bounds: Interval = UNBOUNDED

    @property
    def shape(self) -> tuple[type[Map], bool]:
        return type(self.map), self.map.rising

    def limit(self, z: Numbers, side: int) -> Numbers:
        maps = np.ravel(np.array(self.map))
        limits = self.rule.limit(z, side if maps[0].rising else 1 - side)
        mapped = [each(limit) for each, limit in zip(maps, np.ravel(limits).tolist(), strict=True)]
        return np.minimum(np.maximum(np.reshape(mapped, np.shape(limits)), self.bounds[0]), self.bounds[1])

    def p_above(self, goal: float) -> float:
        if not self.bounds[0] < goal <= self.bounds[1]:
            return float(goal > self.bounds[1])
        original = self.map.inverse(goal)
        return self.rule.p_above(original) if self.map.rising else self.rule.p_below(original)

    def p_below(self, goal: float) -> float:
        if not self.bounds[0] <= goal < self.bounds[1]:
            return float(goal < self.bounds[0])
        original = self.map.inverse(goal)
        return self.rule.p_below(original) if self.map.rising else self.rule.p_above(original)


@dataclass(frozen=True)
class Squared(IntervalRule):
    rule: IntervalRule

    def __call__(self, level: float) -> Interval:
        lower, upper = self.rule(level)
        return max(lower, -upper, 0) ** 2, max(-lower, upper) ** 2


@dataclass(frozen=True)
class Quoted(IntervalRule):
    """Published 95% limits. At another level each arm is stretched as a normal interval's would be."""

    value: float
    limits: Interval
    bounds: Interval = UNBOUNDED

    def __call__(self, level: float) -> Interval:
        if level == 0.95:
            return self.limits
        value, (lower, upper), stretch = self.value, self.limits, normal_quantile(level) / normal_quantile(0.95)
        return within(value - stretch * (value - lower), value + stretch * (upper - value), self.bounds)


def within(lower: float, upper: float, bounds: Interval) -> Interval:
    return max(lower, bounds[0]), min(upper, bounds[1])


def outwards(side: int) -> float:
    return 1.0 if side == UPPER else -1.0


def held(limit: Numbers, side: int, bounds: Interval) -> Numbers:
    """A limit, kept from passing the bound on its side."""
    return np.minimum(limit, bounds[UPPER]) if side == UPPER else np.maximum(limit, bounds[LOWER])


def _exp(x: Numbers) -> Numbers:
    return np.exp(np.minimum(np.maximum(x, -700), 700))


def clamped(value: float, bounds: Interval) -> float:
    return min(max(value, bounds[0]), bounds[1])


def _in_errors(gap: float, se: float) -> float:
    return gap / se if se else gap and math.copysign(math.inf, gap)
