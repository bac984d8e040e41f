"""One estimate from the same estimate in each of several imputed data sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist, fmean
from typing import NamedTuple

from reportgen.catalogue.methods import RUBIN
from reportgen.catalogue.reasons import Reason

from .binomial import ClopperPearson, Wilson
from .distributions import normal_quantile, normal_tails, t_above, t_quantile
from .intervals import RANGES, UNBOUNDED, Scale, Wald, clamped, within
from .measure import Interval, IntervalRule, Measure, Measured, NotEstimable, ZeroTest
from .rule import FARTHEST, Rules

RECOVERED_AT = (0.95, 0.999)
"""The levels at which a set's variance is read from its limits, where its interval is no Wald interval."""


class Pooled(NamedTuple):
    measured: Measured
    missing_information: float | None = None
    """The share of what complete data would tell that is lost. None where the sets agree, or give no interval."""


@dataclass(frozen=True)
class Variance:
    """T = Ū + (1 + 1/m) B, from the mean variance within m sets and the variance between their estimates.

    With λ = (1 + 1/m) B / T and ν_c degrees of freedom in complete data,
    1/ν = λ²/(m − 1) + (ν_c + 3) / ((ν_c + 1) ν_c (1 − λ)).
    Source: Rubin 1987; Barnard and Rubin 1999.

    >>> variance = Variance(within=0.04, between=0.01, sets=5, complete_df=99)
    >>> [round(each, 3) for each in (variance.total, variance.df, variance.missing_information)]
    [0.052, 37.443, 0.269]
    """

    within: float
    between: float
    sets: int
    complete_df: float = math.inf

    @property
    def total(self) -> float:
        return self.within + (1 + 1 / self.sets) * self.between

    @property
    def share_between(self) -> float:
        return (1 + 1 / self.sets) * self.between / self.total if self.total else 0.0

    @property
    def df(self) -> float:
        share, complete = self.share_between, self.complete_df
        inverse = share**2 / (self.sets - 1)
        if math.isfinite(complete) and share < 1:
            inverse += (complete + 3) / ((complete + 1) * complete * (1 - share))
        return 1 / inverse if inverse else math.inf

    @property
    def missing_information(self) -> float:
        return self.share_between + (1 - self.share_between) * 2 / (self.df + 3)

    def reach(self, level: float) -> float:
        return t_quantile(level, self.df) * math.sqrt(self.total)


@dataclass(frozen=True)
class Rubin(IntervalRule):
    """Rubin's rules with a variance within sets for each side, so that a lopsided interval stays lopsided.

    `below` and `above` hold that variance on `scale` at each level of `RECOVERED_AT`. Between those levels its root
    is linear in the normal deviate.
    """

    value: float
    scale: Scale
    below: tuple[float, float]
    above: tuple[float, float]
    between: float
    sets: int
    bounds: Interval = UNBOUNDED

    def __call__(self, level: float) -> Interval:
        first, second = map(normal_quantile, RECOVERED_AT)
        along = clamped((normal_quantile(level) - first) / (second - first), (0.0, 1.0))

        def reach(near: float, far: float) -> float:
            if math.isinf(near) or (along and math.isinf(far)):
                return math.inf
            inside = ((1 - along) * math.sqrt(near) + along * math.sqrt(far)) ** 2 if along else near
            return Variance(inside, self.between, self.sets).reach(level)

        centre, down, up = _on(self.scale, self.value), reach(*self.below), reach(*self.above)
        return within(_off(self.scale, centre - down), _off(self.scale, centre + up), self.bounds)


@dataclass(frozen=True)
class Studentised(IntervalRule):
    """A binomial rule at its size times (z/t)². For Wilson's, that is to put Student's t in the place of z."""

    rule: Wilson | ClopperPearson
    df: float

    def __call__(self, level: float) -> Interval:
        at = max(level, 0.5)
        return replace(self.rule, n=self.rule.n * (normal_quantile(at) / t_quantile(at, self.df)) ** 2)(level)


def pool(sets: Sequence[Measured], scale: Scale = "identity", bounds: Interval = UNBOUNDED) -> Pooled:
    """`scale` and `bounds` are used where the sets' intervals have none of their own, and all lie inside them.

    A measure that is the same in every set keeps its own interval. One that some set lacks has no estimate: the
    sets that have it are no random draw.
    """
    first = sets[0]
    if all(_alike(first, other) for other in sets[1:]):
        return Pooled(first)
    n, events = whole([each.n for each in sets]), _whole_if_known([each.events for each in sets])
    measures = [each for each in sets if isinstance(each, Measure) and math.isfinite(each.value)]
    if len(measures) < len(sets):
        reason = next((each.reason for each in sets if isinstance(each, NotEstimable)), Reason("infinite"))
        return Pooled(NotEstimable(Reason("in_some_imputations").of(reason) if measures else reason, n, events))
    pooled = _without_interval(measures, n, events)
    rules = [each.interval for each in measures if each.interval]
    if len(rules) < len(measures):
        return Pooled(pooled)
    values, exact = [each.value for each in measures], [each.exact for each in measures if each.exact]
    found = _of_shares(rules) or _of_wald(rules, (pooled.patients or n) - 1) or _recovered(values, rules, scale, bounds)
    if len(exact) == len(measures):
        deciding = _of_shares(exact) or _recovered(values, exact, found.scale, bounds)
        pooled = replace(pooled, exact=deciding.rule, few_hits=any(each.few_hits for each in measures))
    pooled = replace(
        pooled,
        value=found.value,
        method=RUBIN.of(*dict.fromkeys(each.method for each in measures)),
        numerator=pooled.numerator if len({(each.numerator, each.n) for each in measures}) == 1 else None,
        se=found.se,
        interval=found.rule,
    )
    return Pooled(pooled, found.variance.missing_information)


def pooled_p_value(p_values: Sequence[float]) -> float:
    """For a test without an interval: Rubin's rules on the normal deviates, whose variance is 1 (Licht 2010)."""
    if len(set(p_values)) == 1:
        return p_values[0]
    deviates = list(map(_deviate, p_values))
    variance = Variance(1.0, _spread(deviates), len(deviates))
    return t_above(fmean(deviates) / math.sqrt(variance.total), variance.df)


def whole(counts: Sequence[float]) -> int:
    """The mean count, rounded. A half goes the first set's way, so that two parts still add up to their total."""
    mean = fmean(counts)
    return math.floor(mean + 0.5) if counts[0] > mean else math.ceil(mean - 0.5)


def _whole_if_known(counts: Sequence[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return whole(known) if len(known) == len(counts) else None


def _alike(one: Measured, other: Measured) -> bool:
    """But for the order of sums, which follows the imputed values."""
    if isinstance(one, NotEstimable) or isinstance(other, NotEstimable):
        return one == other
    if (one.n, one.events, one.method, one.sparse) != (other.n, other.events, other.method, other.sparse):
        return False
    pairs = ((one.value, other.value), (one.se or 0.0, other.se or 0.0), (_plain_p(one) or 0.0, _plain_p(other) or 0.0))
    return all(math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-14) for ours, theirs in pairs)


def _plain_p(measure: Measure) -> float | None:
    """One that follows from an interval is not pooled, but follows from the pooled interval."""
    return None if isinstance(measure.p_value, ZeroTest) else measure.p_value


def _without_interval(measures: Sequence[Measure], n: int, events: int | None) -> Measure:
    doubtful = next((each for each in measures if each.sparse or not each.interval), measures[0])
    p_values = [p for p in map(_plain_p, measures) if p is not None]
    p_value = pooled_p_value(p_values) if len(p_values) == len(measures) else None
    is_test = p_value is not None and all(each.value == each.p_value for each in measures)
    return Measure(
        p_value if p_value is not None and is_test else fmean(each.value for each in measures),
        doubtful.method,
        n,
        events,
        numerator=_whole_if_known([each.numerator for each in measures]),
        patients=_whole_if_known([each.patients for each in measures]),
        p_value=p_value,
        sparse=any(each.sparse for each in measures),
        note=doubtful.note,
    )


class _Found(NamedTuple):
    value: float
    scale: Scale
    variance: Variance
    rule: IntervalRule

    @property
    def se(self) -> float:
        return math.sqrt(self.variance.total) * _slope(self.scale, self.value)


def _of_shares(rules: Sequence[IntervalRule]) -> _Found | None:
    """The sets' own binomial interval around the mean share, at the size n Ū/T (Lott and Reiter 2020).

    Unlike a logit, that has a value where a set has no hit or no miss.
    """
    shares = [rule for rule in rules if isinstance(rule, Wilson | ClopperPearson)]
    if len(shares) < len(rules):
        return None
    p, n = fmean(each.p for each in shares), fmean(each.n for each in shares)
    inside = fmean(each.p * (1 - each.p) / each.n for each in shares) or p * (1 - p) / n
    variance = Variance(inside, _spread([each.p for each in shares]), len(shares))
    rule = replace(shares[0], p=p, n=n * (1 - variance.share_between))
    return _Found(p, "identity", variance, Studentised(rule, variance.df))


def _of_wald(rules: Sequence[IntervalRule], residual_df: int) -> _Found | None:
    walds = [rule for rule in rules if isinstance(rule, Wald)]
    if len(walds) < len(rules) or len({each.scale for each in walds}) > 1:
        return None
    scale, df = walds[0].scale, fmean(each.df for each in walds)
    values = [_on(scale, each.value) for each in walds]
    inside = fmean((each.se / _slope(scale, each.value)) ** 2 for each in walds)
    variance = Variance(inside, _spread(values), len(walds), df if math.isfinite(df) else max(residual_df, 1))
    value = _off(scale, fmean(values))
    se = math.sqrt(variance.total) * _slope(scale, value)
    return _Found(value, scale, variance, Wald(value, se, scale, variance.df, walds[0].bounds))


def _recovered(values: Sequence[float], rules: Sequence[IntervalRule], scale: Scale, bounds: Interval) -> _Found:
    """Each set's variance on a side is the square of its distance to that limit, over the normal quantile."""
    limits = [each.tolist() for each in map(Rules.of(rules), RECOVERED_AT)]
    least, most = RANGES[scale]
    if not all(least < lower and upper < most for lower, upper in limits[-1]):
        scale = "identity"
    if not all(bounds[0] <= lower and upper <= bounds[1] for lower, upper in limits[0]):
        bounds = UNBOUNDED
    centres = [_on(scale, value) for value in values]

    def variances(side: int) -> tuple[float, float]:
        near, far = (
            fmean((_on(scale, pair[side]) - at) ** 2 for pair, at in zip(pairs, centres, strict=True))
            / normal_quantile(level) ** 2
            for level, pairs in zip(RECOVERED_AT, limits, strict=True)
        )
        return near, far

    below, above = variances(0), variances(1)
    variance = Variance(
        fmean([each for each in (below[0], above[0]) if each < math.inf] or [math.inf]), _spread(centres), len(rules)
    )
    value = _off(scale, fmean(centres))
    return _Found(value, scale, variance, Rubin(value, scale, below, above, variance.between, len(rules), bounds))


def _spread(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1)


def _deviate(tail: float) -> float:
    return -NormalDist().inv_cdf(clamped(tail, (normal_tails(FARTHEST) / 2, 1 - normal_tails(FARTHEST) / 2)))


def _on(scale: Scale, value: float) -> float:
    if scale == "identity":
        return value
    return math.log(value) if scale == "log" else math.log(value / (1 - value))


def _off(scale: Scale, value: float) -> float:
    if scale == "identity":
        return value
    return math.exp(min(value, 700)) if scale == "log" else 1 / (1 + math.exp(min(-value, 700)))


def _slope(scale: Scale, value: float) -> float:
    """Of the natural value against the one on the scale."""
    if scale == "identity":
        return 1.0
    return value if scale == "log" else value * (1 - value)
