"""Sums, differences and ratios of measures, and the test that several are equal.

A difference on the same patients is in `paired.py`. All else has the intervals of `mover.py`.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from reportgen.catalogue.methods import MOVER, Method
from reportgen.catalogue.reasons import Reason

from .covariance import Joint
from .distributions import chi_square_tail
from .measure import Influence, IntervalRule, Measure, Measured, NotEstimable, ZeroTest
from .mover import HUGE, MoverRatio, MoverSum
from .paired import is_paired, paired_interval
from .rule import FARTHEST, LOWER, UPPER, Rules
from .sample import Floats

_DEVIATES = np.array([0.25, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, FARTHEST])


def difference(a: Measured, b: Measured) -> Measured:
    """a − b, with the counts of a and the p-value for no difference."""
    if isinstance(a, Measure) and isinstance(b, Measure) and a.interval and b.interval and is_paired(a, b):
        assert a.influence
        assert b.influence
        change = Influence.of_sum([1.0, -1.0], [a.influence, b.influence])
        if found := paired_interval(a, b, change):
            return tested(_made_of(a.value - b.value, [a, b], *found, change))
    return combine([(1.0, a), (-1.0, b)])


def combine(parts: Sequence[tuple[float, Measured]]) -> Measured:
    """`linear`, with the p-value for zero."""
    return tested(linear(parts))


def tested(measured: Measured) -> Measured:
    """With the p-value for zero that agrees with its interval."""
    if isinstance(measured, NotEstimable) or not measured.interval:
        return measured
    return measured.but(p_value=ZeroTest(measured.value, measured.interval))


def linear(parts: Sequence[tuple[float, Measured]]) -> Measured:
    """Σ cᵢθᵢ ∓ √(Σ ρᵢⱼ dᵢ dⱼ), where dᵢ is cᵢ times the distance to the limit that moves the sum that way.

    The counts are those of the first part.
    """
    first, measures = parts[0][1], []
    for _, part in parts:
        if isinstance(part, NotEstimable):
            return NotEstimable(part.reason, first.n, first.events)
        measures.append(part)
    coefficients, values = tuple([float(each) for each, _ in parts]), tuple([float(each.value) for each in measures])
    joint = Joint(measures)
    rule = partial(MoverSum, coefficients, values, joint.correlation(coefficients))
    return _derived(sum(map(operator.mul, coefficients, values)), measures, joint, coefficients, rule)


def ratio(top: Measured, bottom: Measured) -> Measured:
    """The ratios R for which the interval of top − R × bottom holds zero (Donner and Zou 2012).

    Neither part may be negative. The value is infinite where only the bottom is zero.
    """
    if isinstance(top, NotEstimable) or isinstance(bottom, NotEstimable):
        return linear([(1.0, top), (1.0, bottom)])
    if top.value == bottom.value == 0:
        return NotEstimable(Reason("zero_over_zero"), top.n, top.events)
    value = top.value / bottom.value if bottom.value else math.inf
    slopes = (1 / bottom.value, -value / bottom.value) if bottom.value else (0.0, 0.0)
    joint = Joint([top, bottom])
    rule = partial(MoverRatio, top.value, bottom.value, joint.correlation(slopes)[0][1])
    return _derived(value, [top, bottom], joint, slopes, rule)


def heterogeneity(measures: Sequence[Measured]) -> float | None:
    """The p-value for one common value θ, from the least over θ of z′R⁻¹z, on k − 1 degrees of freedom.

    zᵢ is the normal deviate at which measure i's interval reaches θ, and R their correlation. That is
    Cochran's Q for Wald intervals and close to Pearson's test for proportions. Sparse measures are left out.
    """
    usable = [each for each in measures if isinstance(each, Measure) and each.interval and not each.sparse]
    if len(usable) < 2:
        return None
    precision, rank = _pseudo_inverse(np.array(Joint(usable).correlation()))
    if rank < 2:
        return None
    profiles = _profiles(usable)
    low, high = min(each.value for each in usable), max(each.value for each in usable)
    for _ in range(3):
        common = np.linspace(low, high, 33)
        deviates = np.array([np.interp(common, *profile) for profile in profiles])
        statistics = (deviates * (precision @ deviates)).sum(axis=0)
        best = int(statistics.argmin())
        low, high = common[max(best - 1, 0)], common[min(best + 1, len(common) - 1)]
    return chi_square_tail(max(float(statistics[best]), 0.0), rank - 1)


def _made_of(
    value: float,
    parts: Sequence[Measure],
    method: Method,
    se: float | None = None,
    rule: IntervalRule | None = None,
    influence: Influence | None = None,
) -> Measure:
    first = parts[0]
    measure = Measure(value, method, first.n, first.events, None, first.patients, se, rule, influence)
    for part in parts:
        if part.sparse:
            return measure.but(sparse=True, note=part.note)
    return measure


def _derived(
    value: float,
    parts: Sequence[Measure],
    joint: Joint,
    slopes: Sequence[float],
    combined: Callable[[tuple[IntervalRule, ...]], IntervalRule],
) -> Measure:
    rules, methods, errors = [], [], []
    for slope, part in zip(slopes, parts, strict=True):
        part = part.as_decided if part.few_hits else part
        if part.method not in methods:
            methods.append(part.method)
        if part.interval:
            rules.append(part.interval)
        if part.se is not None and not (part.influence and part.influence.erratic):
            errors.append(slope * part.se)
    if len(rules) < len(parts):
        return _made_of(value, parts, methods[0])
    se = joint.error(errors) if len(errors) == len(parts) else None
    return _made_of(value, parts, MOVER.of(*methods), se, combined(tuple(rules)), joint.influence(slopes))


def _profiles(measures: Sequence[Measure]) -> list[tuple[Floats, Floats]]:
    """For each, its limits in rising order and the signed deviate of each."""
    each = [rule for measure in measures if (rule := measure.deciding if measure.few_hits else measure.interval)]
    rules, z = Rules.of(each).take(np.repeat(np.arange(len(each)), len(_DEVIATES))), np.tile(_DEVIATES, len(each))
    lower, upper = (rules.limit(z, side).reshape(len(each), -1) for side in (LOWER, UPPER))
    values = np.array([[measure.value] for measure in measures])
    limits = np.clip(np.hstack([lower[:, ::-1], values, upper]), -HUGE, HUGE)
    deviates = np.concatenate([-_DEVIATES[::-1], [0.0], _DEVIATES])
    distinct = (limits != values) | (deviates == 0)
    return [(own[kept], deviates[kept]) for own, kept in zip(limits, distinct, strict=True)]


def _pseudo_inverse(correlation: Floats) -> tuple[Floats, int]:
    if np.count_nonzero(correlation) == len(correlation):
        return correlation, len(correlation)
    values, vectors = np.linalg.eigh(correlation)
    # Groups that overlap almost fully, or that add up to another, add nothing but noise.
    kept = values > 0.02
    return vectors[:, kept] / values[kept] @ vectors[:, kept].T, int(kept.sum())
