"""Interval rules for a share `p` of `n` trials. Neither need be whole, so that `n` can be an effective size."""

import math

import numpy as np

from reportgen.tools.immutable import immutable

from .distributions import Numbers, beta_below, beta_quantile, normal_quantile, normal_tail, t_above, t_deviate
from .rule import LOWER, UPPER, ArrayRule


@immutable
class Wilson(ArrayRule):
    """[p + z²/2n ± z √(p(1 − p)/n + z²/4n²)] / (1 + z²/n), which inverts the score test (Wilson 1927)."""

    p: float
    n: float

    def limit(self, z: Numbers, side: int) -> Numbers:
        p, k = self.p, z * z / self.n
        reach = np.sqrt(k * p * (1 - p) + k * k / 4)
        if side == UPPER:
            return np.where(p < 1, (p + k / 2 + reach) / (1 + k), 1.0)
        return np.where(p > 0, (p + k / 2 - reach) / (1 + k), 0.0)

    def p_above(self, goal: float) -> float:
        return t_above(self._score(goal), math.inf)

    def p_below(self, goal: float) -> float:
        return t_above(-self._score(goal), math.inf)

    def _score(self, goal: float) -> float:
        if not 0 < goal < 1:
            return math.inf if goal <= 0 else -math.inf
        return (self.p - goal) / math.sqrt(goal * (1 - goal) / self.n)


@immutable
class ClopperPearson(ArrayRule):
    """The beta quantiles B(α/2; x, n − x + 1) and B(1 − α/2; x + 1, n − x) (Clopper and Pearson 1934).

    Its p-values are those of the exact binomial test.
    """

    p: float
    n: float

    def limit(self, z: Numbers, side: int) -> Numbers:
        return _exact_limit(self.p, self.n, z, side)

    def p_above(self, goal: float) -> float:
        return self._tail(self.p, goal)

    def p_below(self, goal: float) -> float:
        return self._tail(1 - self.p, 1 - goal)

    def _tail(self, p: float, goal: float) -> float:
        return beta_below(goal, p * self.n, (1 - p) * self.n + 1) if p * self.n > 0 else float(goal > 0)


@immutable
class KornGraubard(ArrayRule):
    """Clopper–Pearson at the effective size times (t for rows / t for patients)² (Korn and Graubard 1998)."""

    p: float
    size: float
    rows: int
    patients: int

    def limit(self, z: Numbers, side: int) -> Numbers:
        at = np.maximum(z, normal_quantile(0.5))
        shrink = t_deviate(at, np.maximum(self.rows - 1, 1)) / t_deviate(at, np.maximum(self.patients - 1, 1))
        return _exact_limit(self.p, self.size * shrink**2, z, side)


def _exact_limit(p: Numbers, n: Numbers, z: Numbers, side: int) -> Numbers:
    if side == UPPER:
        return 1 - _exact_limit(1 - p, n, z, LOWER)
    return np.where(p * n > 0, beta_quantile(normal_tail(z), p * n, (1 - p) * n + 1), 0.0)
