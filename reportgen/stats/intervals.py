"""Interval rules that many estimators share."""

import math
from typing import Literal

from .distributions import beta_quantile, normal_quantile, t_quantile
from .measure import Interval, IntervalRule

Scale = Literal["identity", "logit", "log"]
UNBOUNDED = (-math.inf, math.inf)
UNIT = (0.0, 1.0)
POSITIVE = (0.0, math.inf)
RANGES = {"identity": UNBOUNDED, "logit": UNIT, "log": POSITIVE}


def wald(
    value: float, se: float, scale: Scale = "identity", df: float = math.inf, bounds: Interval = UNBOUNDED
) -> IntervalRule:
    """value ± t × se, on a scale by the delta method. `se` is on the natural scale."""

    def limits(level: float) -> Interval:
        reach = t_quantile(level, df) * se
        if scale == "identity":
            return _within(value - reach, value + reach, bounds)
        if scale == "log":
            factor = math.exp(min(reach / value, 700))
            return _within(value / factor, value * factor, bounds)
        factor = math.exp(min(reach / (value * (1 - value)), 700))
        return _within(value / (value + (1 - value) * factor), value / (value + (1 - value) / factor), bounds)

    return limits


def skewed(value: float, se: float, skewness: float, df: float, bounds: Interval = UNBOUNDED) -> IntervalRule:
    """value + se × (b ± √(t² + b²)), where b = skewness × t²/2 and the skewness is the estimate's.

    These are all θ within t standard errors of the value when the variance changes linearly with θ, at the rate
    that the third moment implies. For a Poisson count that is the score interval. The skewness is itself
    uncertain, so neither side is let fall below the normal limit.
    """

    def limits(level: float) -> Interval:
        t = t_quantile(level, df)
        shift = skewness * t * t / 2
        reach = math.hypot(t, shift)
        down, up = (max(side, normal_quantile(level)) for side in (reach - shift, reach + shift))
        return _within(value - se * down, value + se * up, bounds)

    return limits


def with_further_case(value: float, variance: float, down: float, up: float, reach: float = 0.0) -> IntervalRule:
    """Beta limits for a value from 0 to 1, each after one more case has gone against it.

    A rare bad case that happens not to be sampled leaves no trace in the variance. Adding one turns these
    into Clopper and Pearson's limits for a plain proportion, as in Fay and Feuer (1997). The case has a share
    `down` or `up` of the weight, and lies `reach` short of 0 or 1.
    """

    def lower(value: float, share: float, level: float) -> float:
        worst = min(reach, value)
        moved = (value + share * worst) / (1 + share)
        spread = (variance + (share * (moved - worst)) ** 2) / (1 + share) ** 2
        if not spread or not 0 < moved < 1:
            return moved
        size = moved * (1 - moved) / spread
        return min(beta_quantile((1 - level) / 2, moved * size, (1 - moved) * size), value)

    return lambda level: (lower(value, down, level), 1 - lower(1 - value, up, level))


def widest(*rules: IntervalRule) -> IntervalRule:
    def limits(level: float) -> Interval:
        lowers, uppers = zip(*(rule(level) for rule in rules), strict=True)
        return min(lowers), max(uppers)

    return limits


def _within(lower: float, upper: float, bounds: Interval) -> Interval:
    return max(lower, bounds[0]), min(upper, bounds[1])
