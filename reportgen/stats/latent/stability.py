"""Limits for the population stability index, so that it can carry a claim."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..distributions import normal_quantile
from ..measure import Interval, Measure, Measured, NotEstimable


def with_limits(index: Measure, n: int, m: int, bins: int) -> Measure:
    """√PSI is close to the length of a normal vector, each of whose parts has variance s² = 1/n + 1/m.

    An estimated length is at least its part along the true vector, which gives the upper limit √PSI + z s. It
    passes the true length by at most the length of the error, which gives the lower, √PSI − s √χ²(bins).
    """
    root, s = math.sqrt(index.value), math.sqrt(1 / n + 1 / m)

    def limits(level: float) -> Interval:
        from scipy.special import chdtri

        lower = max(root - s * math.sqrt(chdtri(bins, (1 - level) / 2)), 0.0)
        return lower**2, (root + s * normal_quantile(level)) ** 2

    return replace(index, interval=limits)


def largest_psi(indices: Sequence[Measure]) -> Measured:
    """The largest lower limit, each at Bonferroni's level, and the largest upper limit, which needs no such help."""
    if not indices:
        return NotEstimable("no feature has values on both sides", 0)
    rules = [index.interval for index in indices if index.interval]

    def limits(level: float) -> Interval:
        shared = 1 - (1 - level) / len(rules)
        return max(rule(shared)[0] for rule in rules), max(rule(level)[1] for rule in rules)

    largest = max(indices, key=lambda index: index.value)
    return replace(largest, method="largest over features", interval=limits)
