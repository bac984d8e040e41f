"""The interval of a share of rightly ordered pairs: an AUROC or a concordance."""

import math

import numpy as np

from reportgen.catalogue import methods
from reportgen.catalogue.methods import Method
from reportgen.catalogue.reasons import Reason
from reportgen.metrics import guards
from reportgen.tools.immutable import immutable

from .distributions import Numbers, t_above, t_over_z
from .intervals import FurtherCase, Wald
from .measure import Measure
from .roots import crossing
from .rule import LOWER, ArrayRule, IntervalRule
from .support import Support


def with_interval(measure: Measure, support: Support, simple: bool) -> Measure:
    """Takes the share A, its standard error and the method of that; `simple` is for independent, unweighted rows.

    With m the patients who have the rarer outcome, m × min(A, 1 − A) is about the number of misranked cases. With
    enough of them the interval is Wald's on the logit scale. With fewer, much of the error
    lies with cases that a sample often lacks, so each limit allows for one more, ranked at random.
    """
    value, rarer = measure.value, max(min(support.with_event, support.with_non_event), 1)
    misranked, df = rarer * min(value, 1 - value), math.inf if simple else max(rarer - 1, 1)
    method: Method
    rule: IntervalRule
    if not measure.se:
        method = methods.NEWCOMBE_SCORE
        rule = NewcombeScore(value, max(support.with_event, 1), max(support.with_non_event, 1))
    elif misranked >= guards.MISRANKED_FOR_LOGIT:
        method, rule = methods.ON_LOGIT.of(measure.method), Wald(value, measure.se, "logit", df)
    else:
        method = methods.ONE_MORE_MISRANKED.of(measure.method)
        rule = FurtherCase(value, (measure.se * t_over_z(df)) ** 2, 1 / rarer, 1 / rarer, reach=0.5)
    note = Reason("below_one_half") if value < 0.5 else None
    return measure.but(method=method, interval=rule, misranked=misranked, sparse=False, note=note)


@immutable
class NewcombeScore(ArrayRule):
    """All t with (A − t)² ≤ z² t(1 − t)[1 + N(1 − t)/(2 − t) + Nt/(1 + t)]/mn, where N = (m + n)/2 − 1.

    Newcombe 2006, method 5.
    """

    value: float
    events: float
    non_events: float

    def limit(self, z: Numbers, side: int) -> Numbers:
        a = self.value if side == LOWER else 1 - self.value
        lower = crossing(lambda t: self._error(t, z) - (a - t), 0.0, np.minimum(a, 1 - 1e-13))
        return lower if side == LOWER else 1 - lower

    def p_above(self, goal: float) -> float:
        return t_above((self.value - goal) / self._error(goal), math.inf) if 0 < goal < 1 else float(goal >= 1)

    def p_below(self, goal: float) -> float:
        return t_above((goal - self.value) / self._error(goal), math.inf) if 0 < goal < 1 else float(goal <= 0)

    def _error(self, t: Numbers, z: Numbers = 1.0) -> Numbers:
        k, half = z**2 / (self.events * self.non_events), (self.events + self.non_events) / 2 - 1
        return np.sqrt(k * t * (1 - t) * (1 + half * ((1 - t) / (2 - t) + t / (1 + t))))
