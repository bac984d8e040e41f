"""MOVER, the method of variance estimates recovery (Zou and Donner 2008).

It recovers variances from each part's own limits, so it inherits their care near 0 and 1. Two Wilson intervals give
Newcombe's method 10; two Wald intervals give the Wald interval.
"""

import numpy as np

from reportgen.tools.immutable import immutable

from .distributions import Numbers
from .intervals import outwards
from .rule import LOWER, UPPER, ArrayRule, IntervalRule

HUGE = 1e100
"""A limit beyond this counts as infinite."""


@immutable
class MoverSum(ArrayRule):
    coefficients: tuple[float, ...]
    values: tuple[float, ...]
    correlation: tuple[tuple[float, ...], ...]
    rules: tuple[IntervalRule, ...]

    @property
    def shape(self) -> tuple[bool, ...]:
        return tuple([coefficient > 0 for coefficient in self.coefficients])

    def limit(self, z: Numbers, side: int) -> Numbers:
        value, distances = 0.0, []
        for coefficient, part, rule in zip(self.coefficients, self.values, self.rules, strict=True):
            own_side = side if np.ravel(coefficient)[0] > 0 else 1 - side
            distances.append(coefficient * np.minimum(outwards(own_side) * (rule.limit(z, own_side) - part), HUGE**2))
            value += coefficient * part
        square, is_finite = 0.0, True
        for distance, row in zip(distances, self.correlation, strict=True):
            square += distance * sum(rho * other for rho, other in zip(row, distances, strict=True))
            is_finite &= np.abs(distance) < HUGE
        return value + outwards(side) * np.where(is_finite, np.sqrt(np.maximum(square, 0.0)), np.inf)


@immutable
class MoverRatio(ArrayRule):
    top: float
    bottom: float
    correlation: float
    rules: tuple[IntervalRule, ...]

    def limit(self, z: Numbers, side: int) -> Numbers:
        if side == UPPER:
            return 1 / MoverRatio(self.bottom, self.top, self.correlation, self.rules[::-1]).limit(z, LOWER)
        a, a_lower, b, b_upper = self.top, self.rules[0].limit(z, LOWER), self.bottom, self.rules[1].limit(z, UPPER)
        middle = a * b - self.correlation * (a - a_lower) * (b_upper - b)
        constant, leading = a_lower * (2 * a - a_lower), b_upper * (2 * b - b_upper)
        divisor = middle + np.sqrt(np.maximum(middle * middle - constant * leading, 0.0))
        return np.where((a_lower > 0) & (divisor > 0), constant / divisor, 0.0)
