"""AUROC and average precision."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.catalogue.methods import (
    AUROC_WALD,
    DELONG,
    OBUCHOWSKI,
    WILSON_ON_EVENTS,
    Method,
)
from reportgen.catalogue.reasons import Reason
from reportgen.metrics.binary import FEWEST_EVENTS, FEWEST_FOR_NAMED_AUROC
from reportgen.tools.immutable import immutable

from .binomial import Wilson
from .distributions import Numbers
from .influence import from_influence
from .intervals import UNIT, Wald
from .measure import Influence, IntervalRule, Measure, Measured
from .ordered_pairs import with_interval
from .ranking import Ranking, from_here_up
from .rule import UPPER, ArrayRule
from .sample import Design, Floats, Ints, Sample
from .support import Support, within_outcomes

AurocMethod = Literal["default", "delong_wald", "bootstrap"]

FEWEST_FOR_AUROC = FEWEST_EVENTS["auroc"]


def auroc(ranking: Ranking, support: Support, method: AurocMethod = "default") -> Measured:
    """AUROC = the weighted share of (event, non-event) pairs in the right order; a tie counts one half.

    Source: Hanley and McNeil 1982; DeLong and others 1988.

    >>> sample = Sample.of([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> auroc(Ranking.of(sample), Support.of(sample)).value
    0.75
    """
    if support.one_sided:
        return support.one_sided
    sample = ranking.sample
    if (evened := within_outcomes(sample)) is not sample:
        support = Support.of(evened)
    paired = ranking.through[::-1, -1][sample.event]
    return _from_pairs(sample, support, ranking.rightly_ordered, paired, method, evened.design)


def auroc_within(sample: Sample, strata: Sequence[Ints], method: AurocMethod = "default") -> Measured:
    """The same over the pairs that share a stratum, so each stratum counts by its number of pairs."""
    stratum = np.full(len(sample), -1)
    for code, rows in enumerate(strata):
        stratum[rows] = code
    sample, stratum = sample.take(stratum >= 0), stratum[stratum >= 0]
    support, share = Support.of(sample), sample.design.share
    events, non_events = (
        np.bincount(stratum, share * side, len(strata)) for side in (sample.outcome, 1 - sample.outcome)
    )
    if not events @ non_events:
        return support.one_sided or support.lacking(Reason("no_mixed_stratum"))
    # One ranking by stratum and then score; each row then gives back the strata on the right side of its own.
    place = stratum * float(len(sample)) + Ranking.of(sample).step
    beyond = np.array([events.sum() - np.cumsum(events), np.cumsum(non_events) - non_events])
    right = Ranking.of(replace(sample, prediction=place)).rightly_ordered - beyond[sample.event, stratum]
    mixed = Support.of(sample.take((events * non_events > 0)[stratum]))
    support = replace(mixed, n=support.n, events=support.events, holders=support.holders)
    paired = np.array([events, non_events])[sample.event, stratum]
    return _from_pairs(sample, support, right, paired, method, within_outcomes(sample).design)


def average_precision(ranking: Ranking, support: Support) -> Measured:
    """AP = Σ over steps of the gain in recall times the precision there, with no interpolation.

    Source: Boyd, Eng and Page 2013.

    >>> sample = Sample.of([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> round(average_precision(Ranking.of(sample), Support.of(sample)).value, 3)  # (1 + 2/3)/2
    0.833
    """
    if support.one_sided:
        return support.one_sided
    sample, events = ranking.sample, ranking.events
    flagged = from_here_up(events + ranking.non_events)
    precision, total = from_here_up(events) / flagged, events.sum()
    value = min(float(events @ precision / total), 1.0)
    # A row changes the precision at every step that flags it, and an event adds a term of its own.
    if_non_event = -(events * precision / flagged).cumsum()
    extra_if_event = precision - value + (events / flagged).cumsum()
    rows = (if_non_event[ranking.step] + sample.outcome * extra_if_event[ranking.step]) / total
    measure = from_influence(
        value, sample.design.share * rows, sample.design, Method("logit_t"), scale="logit", events=support.events
    )
    if not measure.interval or value > 1 - 1e-12:
        binomial = Wilson(value, support.with_event)
        measure = replace(measure, method=WILSON_ON_EVENTS, interval=binomial, sparse=False, note=None)
    else:
        cautious = _without_self(ranking, flagged, precision)
        odds_ratio = cautious / (1 - cautious) * (1 - value) / value
        measure = measure.but(interval=Lowered(measure.interval, odds_ratio))
    return support.demand(FEWEST_EVENTS["average_precision"], measure)


def _without_self(ranking: Ranking, flagged: Floats, precision: Floats) -> float:
    """Each event counts itself among the flagged, which lifts average precision in a small sample.

    Here it counts as half a case, beside a quarter of a false alert. The lower limit is moved to match.
    """
    design, event = ranking.sample.design, ranking.sample.event.nonzero()[0]
    own, step = design.share[event], ranking.step[event]
    false_alert = design.typical_weight / design.weight.sum() / 4
    lowered = (precision[step] * flagged[step] - own / 2) / (flagged[step] - own / 2 + false_alert)
    return float(own @ lowered / own.sum())


@immutable
class Lowered(ArrayRule):
    """A rule whose lower limit has its odds multiplied."""

    rule: IntervalRule
    odds_ratio: float

    def limit(self, z: Numbers, side: int) -> Numbers:
        limit = self.rule.limit(z, side)
        return limit if side == UPPER else self.odds_ratio * limit / (self.odds_ratio * limit + 1 - limit)

    def p_above(self, goal: float) -> float:
        return self.rule.p_above(goal / (goal + self.odds_ratio * (1 - goal)) if 0 < goal < 1 else goal)

    def p_below(self, goal: float) -> float:
        return self.rule.p_below(goal)


def _from_pairs(
    sample: Sample, support: Support, right: Floats, paired: Floats, method: AurocMethod, evened: Design
) -> Measured:
    """Takes, for each row, the weight of the other outcome that it is rightly ordered with and paired with.

    With a and b a patient's summed, centred placements as event and as non-event, the variance is
    K₁/(K₁ − 1) Σa² + K₀/(K₀ − 1) Σb² + 2K/(K − 1) Σab (Obuchowski 1997). With one row each it is DeLong's.
    """
    design = sample.design
    pairs = float(design.share @ paired) / 2
    value = min(max(round(float(design.share @ right) / 2 / pairs, 14), 0.0), 1.0)
    placements = design.by_kind_and_patient(design.share * (right - value * paired), sample.event, 2)
    counts = support.holders or (len(sample) - support.events, support.events)
    k0, k1, k = [count / max(count - 1, 1) for count in (*counts, design.patients)]
    both, events, non_events = [math.sqrt(max(each, 0)) / pairs for each in (k, k1 - k, k0 - k)]
    divisors = np.array([[both, both], [0.0, events], [non_events, 0.0]])
    influence = Influence(design.ids, divisors @ placements)
    se = math.sqrt(sum(influence.squares))
    varies = se >= 1e-12 and value not in UNIT
    name = OBUCHOWSKI if design.clustered else DELONG
    measure = Measure(
        value,
        name,
        support.n,
        support.events,
        patients=design.patients,
        se=se if varies else 0.0,
        influence=influence if varies else influence.times(0.0),
    )
    simple = not (design.clustered or evened.weighted)
    measure = with_interval(measure, support, simple)
    if varies and method == "delong_wald":
        # No count of misranked cases is too few, so differences are the plain paired test too.
        measure = replace(measure, method=AUROC_WALD.of(name), interval=Wald(value, se), misranked=math.inf)
        return support.demand(FEWEST_FOR_NAMED_AUROC, measure)
    return support.demand(FEWEST_FOR_AUROC, measure)
