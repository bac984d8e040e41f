"""The difference of two estimates on the same patients, from the differences of their influence values."""

import math

import numpy as np

from reportgen.catalogue import methods
from reportgen.catalogue.methods import Method
from reportgen.metrics import guards
from reportgen.tools.immutable import immutable

from .distributions import Numbers, t_above, t_over_z
from .influence import satterthwaite
from .intervals import Wald, outwards
from .measure import Influence, Measure
from .roots import crossing
from .rule import LOWER, UPPER, ArrayRule, IntervalRule

_ROUNDING = 1e-9


def is_paired(first: Measure, second: Measure) -> bool:
    ours, theirs = first.influence, second.influence
    if not (ours and theirs) or ours.erratic or theirs.erratic or ours.size != theirs.size:
        return False
    return ours.patient is theirs.patient or np.array_equal(ours.patient, theirs.patient)


def paired_interval(first: Measure, second: Measure, change: Influence) -> tuple[Method, float, IntervalRule] | None:
    """The method, standard error and rule; or None where the paired values say too little for any.

    `change` is the first's influence minus the second's.
    """
    assert first.influence
    assert second.influence
    value, patients = first.value - second.value, len(change.patient)
    variance = sum(change.squares)
    if first.is_plain_fraction and second.is_plain_fraction:
        discordant = round(patients * (patients * variance + value**2))
        gained = (discordant + round(patients * value)) // 2
        return methods.TANGO, math.sqrt(variance), Tango(gained, discordant - gained, patients)
    if patients < 2:
        return None
    if change.depth == 1:
        variance *= patients / (patients - 1)
    se = math.sqrt(variance)
    if first.misranked is not None and second.misranked is not None:
        return _of_rankings(value, se, (first.misranked + second.misranked) / 2)
    step = max(first.influence.grain, second.influence.grain)
    if step:
        guarded = math.sqrt(variance + guards.UNSEEN_DISCORDANT_CASES * step**2)
        return methods.GUARDED_PAIRED_T, se, Wald(value, guarded, df=patients - 1)
    if se <= _ROUNDING * max(first.se or 0.0, second.se or 0.0):
        return None
    # A sample understates heavy tails, so the degrees of freedom that it shows are too many.
    df = max(satterthwaite(change.value) / 2, 1)
    if first.proportional and second.proportional:
        relative_variance = first.influence.squares[0] / first.value**2
        return methods.PAIRED_RATIOS, se, GrowingVariance(value, se * t_over_z(df), abs(value) * relative_variance)
    return methods.PAIRED_T, se, Wald(value, se, df=df)


def _of_rankings(value: float, se: float, misranked: float) -> tuple[Method, float, IntervalRule] | None:
    if misranked < guards.FEWEST_MISRANKED_FOR_PAIRING or se < _ROUNDING:
        return None
    if misranked >= guards.MISRANKED_FOR_PAIRED_WALD:
        return methods.PAIRED_WALD, se, Wald(value, se)
    return methods.GUARDED_PAIRED_WALD, se, GrowingVariance(value, se, guards.VARIANCE_GROWTH * se / misranked)


@immutable
class GrowingVariance(ArrayRule):
    """All θ with (θ − value)² ≤ z² [se² + growth × max(|θ| − |value|, 0)].

    Two good models differ through a few badly ranked cases. A sample that lacks them understates both the
    difference and its variance, so a larger difference must be tested at a larger variance. The test of no
    difference is Wald's.
    """

    value: float
    se: float
    growth: float

    def limit(self, z: Numbers, side: int) -> Numbers:
        # Towards zero the variance starts to grow only at −value.
        constant_for, half = 2 * np.maximum(-outwards(side) * self.value, 0), z * z * self.growth / 2
        growing = half + np.sqrt(half**2 + z * z * (self.se**2 - self.growth * constant_for))
        return self.value + outwards(side) * np.where(z * self.se <= constant_for, z * self.se, growing)

    def p_above(self, goal: float) -> float:
        return t_above(self._statistic(goal), math.inf)

    def p_below(self, goal: float) -> float:
        return t_above(-self._statistic(goal), math.inf)

    def _statistic(self, goal: float) -> float:
        return (self.value - goal) / math.sqrt(self.se**2 + self.growth * max(abs(goal) - abs(self.value), 0))


@immutable
class Tango(ArrayRule):
    """The score interval for the difference of two proportions on the same n cases (Tango 1998).

    `gained` cases are hits for the first alone, and `lost` for the second alone. The statistic for a difference θ is
    (gained − lost − nθ) / √(n [2q + θ(1 − θ)]), with q the likeliest share of lost cases under θ. At zero it is
    McNemar's.
    """

    gained: int
    lost: int
    n: int

    def limit(self, z: Numbers, side: int) -> Numbers:
        if side == UPPER:
            return -Tango(self.lost, self.gained, self.n).limit(z, LOWER)
        value = (self.gained - self.lost) / self.n
        # No limit lies farther out than it would for a count of the discordant cases.
        farthest = np.maximum(value - z * (np.sqrt(self.gained + self.lost) + 2 * z) / self.n, -1.0)
        return crossing(lambda at: z * self._error(at) - (value - at), farthest, np.maximum(value - 1e-13, -1.0))

    def p_above(self, goal: float) -> float:
        return t_above(self._statistic(goal), math.inf)

    def p_below(self, goal: float) -> float:
        return t_above(-self._statistic(goal), math.inf)

    def _statistic(self, goal: float) -> float:
        if not -1 < goal < 1:
            return math.copysign(math.inf, -goal)
        gap = (self.gained - self.lost) / self.n - goal
        return gap and float(gap / self._error(goal))

    def _error(self, at: Numbers) -> Numbers:
        gained, lost, n = self.gained, self.lost, self.n
        linear = (2 * n - gained + lost) * at - gained - lost
        q = (np.sqrt(np.maximum(linear**2 + 8 * n * lost * at * (1 - at), 0.0)) - linear) / (4 * n)
        return np.sqrt(np.maximum(2 * q + at * (1 - at), 0.0) / n)
