"""The part of a pooled ranking metric that comes from pairs of cases at different sites."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.catalogue.methods import Method

from .contrasts import combine
from .measure import Interval, IntervalRule, Measure, Measured, plain_p_values
from .sample import Ints, Sample

Within = Callable[[Sample, Sequence[Ints]], Measured]


def within_and_gap(
    pooled: Measured, within: Within, sample: Sample, sites: Sequence[Ints]
) -> tuple[Measured, Measured]:
    """The metric within sites, and the pooled figure minus that.

    Counting pairs weighs a site by the square of its size, so a large weak site opens a gap with no shortcut.
    With sites weighed by their events the gap is nil whenever non-events score alike at every site. The limit
    that faces zero and the p-value are the more cautious of the two, so only a gap that both show excludes zero.
    """
    by_pairs = within(sample, sites)
    gap, other = (
        combine([(1.0, pooled), (-1.0, each)]) for each in (by_pairs, within(_by_events(sample, sites), sites))
    )
    if not (isinstance(gap, Measure) and isinstance(other, Measure) and gap.interval and other.interval):
        return by_pairs, gap
    return by_pairs, replace(
        gap,
        method=Method("two_weightings").of(gap.method),
        interval=Cautious(gap.value, gap.interval, other.interval),
        p_value=max(plain_p_values([gap.p_value or 0, other.p_value or 0])) if gap.value * other.value > 0 else 1.0,
    )


@dataclass(frozen=True)
class Cautious(IntervalRule):
    """`own`, with the limit that faces zero moved out to `other`'s."""

    gap: float
    own: IntervalRule
    other: IntervalRule

    def __call__(self, level: float) -> Interval:
        (lower, upper), (other_lower, other_upper) = self.own(level), self.other(level)
        return (min(lower, other_lower), upper) if self.gap > 0 else (lower, max(upper, other_upper))


def _by_events(sample: Sample, sites: Sequence[Ints]) -> Sample:
    """Weights under which each site's pairs add up to its events or, among several classes, to its cases."""
    weight = sample.design.weight.copy()
    for rows in sites:
        others = weight[rows] @ (sample.outcome[rows] != 1) if sample.prediction.ndim == 1 else 0
        weight[rows] /= np.sqrt(others or weight[rows].sum() or 1)
    return replace(sample, design=replace(sample.design, weight=weight))
