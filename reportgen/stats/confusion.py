"""The two-by-two table of calls against outcomes, and the metrics that follow from it.

A property that gives a metric is named after it. TP, FN, FP and TN are the weights of the four cells, and n their sum.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from reportgen.catalogue.methods import COUNT, DECLARED_PREVALENCE, LOG_WALD
from reportgen.catalogue.reasons import NO_CASES, Reason
from reportgen.metrics import guards
from reportgen.tools.caching import cached_property

from .contrasts import linear, ratio
from .influence import rescaled, transformed
from .intervals import UNIT, Wald
from .maps import DiceFromJaccard, PostTestRisk, Reciprocal
from .measure import Measure, Measured, NotEstimable
from .proportions import ProportionMethod, of_cells
from .sample import Ints, Mask, Sample
from .tally import Cells, Counted, Sums, Tally

TN, FP, FN, TP = 1, 2, 4, 8
"""The cells of a `Tally`, so that a set of them is their union."""
EVENTS, NON_EVENTS, FLAGGED, CLEARED, ALL = TP | FN, FP | TN, TP | FP, FN | TN, TP | FN | FP | TN


def tally_of(sample: Sample, flagged: Mask) -> Tally:
    return Tally.of(Sums(2 * sample.event + flagged, 4, sample.design))


def tallies_of(sample: Sample, grade: Ints, flagged: Mask) -> list[Tally]:
    """For many ways of calling: `flagged` has a row for each, which marks the grades that it flags."""
    grades = flagged.shape[1]
    sums = Sums(grades * sample.event + grade, 2 * grades, sample.design)
    return Tally.joining(sums, 4, np.concatenate([flagged, 2 + flagged], axis=1))


class Table(ABC):
    """The metrics that follow from the shares of the cells, at the sample's prevalence or at a declared one."""

    threshold: float

    @property
    @abstractmethod
    def event_share(self) -> Measured:
        """(TP + FN) / n."""

    @property
    @abstractmethod
    def ppv(self) -> Measured:
        """TP / (TP + FP)."""

    @property
    @abstractmethod
    def alerts(self) -> Measured:
        """(TP + FP) / n."""

    @property
    @abstractmethod
    def finds(self) -> Measured:
        """TP / n."""

    @property
    @abstractmethod
    def false_alerts(self) -> Measured:
        """FP / n."""

    @property
    @abstractmethod
    def misses(self) -> Measured:
        """FN / n."""

    @property
    @abstractmethod
    def overlap(self) -> Measured:
        """TP / (TP + FP + FN)."""

    @property
    @abstractmethod
    def clears(self) -> Measured:
        """TN / n."""

    @property
    @abstractmethod
    def error_rate(self) -> Measured:
        """(FP + FN) / n."""

    @abstractmethod
    def whole(self, measured: Measured) -> Measured:
        """With the counts of the whole sample, for a metric that draws on events and non-events."""

    @property
    def accuracy(self) -> Measured:
        """Accuracy = (TP + TN) / n. Source: Sokolova and Lapalme 2009.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).accuracy.value, 3)
        0.86
        """
        errors = self.error_rate
        right = complement(errors)
        if isinstance(errors, Measure) and isinstance(right, Measure) and errors.numerator is not None:
            return right.but(numerator=errors.n - errors.numerator)
        return right

    @property
    def f1(self) -> Measured:
        """F1 = 2TP / (2TP + FP + FN) = 2J / (1 + J), where J = TP / (TP + FP + FN) is a proportion. Source: Dice 1945.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).f1.value, 3)
        0.533
        """
        return transformed(self.overlap, DiceFromJaccard(), UNIT)

    @property
    def alerts_per_1000(self) -> Measured:
        """Alerts = 1000 (TP + FP) / n, the rate of positive results. Source: Romero-Brufau and others 2015.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).alerts_per_1000.value, 3)
        200.0
        """
        return per_1000(self.alerts)

    @property
    def false_alerts_per_1000(self) -> Measured:
        """False alerts = 1000 FP / n, a natural frequency. Source: Whiting and Davenport 2018.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).false_alerts_per_1000.value, 3)
        120.0
        """
        return per_1000(self.false_alerts)

    @property
    def missed_per_1000(self) -> Measured:
        """Missed cases = 1000 FN / n, a natural frequency. Source: Whiting and Davenport 2018.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).missed_per_1000.value, 3)
        20.0
        """
        return per_1000(self.misses)

    @property
    def reviewed_per_true_case(self) -> Measured:
        """The number needed to evaluate = 1 / PPV. Source: Romero-Brufau and others 2015.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).reviewed_per_true_case.value, 3)
        2.5
        """
        if isinstance(self.ppv, Measure) and not self.ppv.value:
            return NotEstimable(Reason("no_true_flags"), self.ppv.n, self.ppv.events)
        return transformed(self.ppv, Reciprocal())

    @property
    def net_benefit(self) -> Measured:
        """Net benefit = TP/n − FP/n × t/(1 − t), at the threshold t. Source: Vickers and Elkin 2006.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78, threshold=0.2).net_benefit.value, 3)
        0.05
        """
        odds = self.threshold / (1 - self.threshold)
        return self.whole(linear([(1.0, self.finds), (-odds, self.false_alerts)]))

    @property
    def net_benefit_treat_all(self) -> Measured:
        """Net benefit of treating all = f − (1 − f) t/(1 − t), at the prevalence f. Source: Vickers and Elkin 2006.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78, threshold=0.2).net_benefit_treat_all.value, 3)
        -0.125
        """
        return treat_all(self.event_share, self.threshold)

    @property
    def interventions_avoided(self) -> Measured:
        """Avoided = 100 [TN/n − FN/n × (1 − t)/t]: the gain over treating all, in false positives.

        Source: Vickers and Elkin 2006.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78, threshold=0.2).interventions_avoided.value, 3)
        70.0
        """
        if not self.threshold:
            return self.whole(NotEstimable(Reason("no_cost_to_avoid"), 0))
        net = linear([(1.0, self.clears), (1 - 1 / self.threshold, self.misses)])
        return self.whole(rescaled(net, 100.0, bounds=(-math.inf, 100.0)))


@dataclass(frozen=True)
class Confusion(Table):
    """Metrics at the sample's own prevalence."""

    tally: Tally
    within_outcomes: Tally
    """The same, without weights that depend on the outcome alone."""
    threshold: float = 0.5
    method: ProportionMethod = "default"

    @classmethod
    def of(
        cls, tp: int, fn: int, fp: int, tn: int, threshold: float = 0.5, method: ProportionMethod = "default"
    ) -> "Confusion":
        """From the counts of independent cases."""
        tally = Tally.of(Counted([tn, fp, fn, tp]))
        return cls(tally, tally, threshold, method)

    def rate(self, hits: Cells, among: Cells = ALL, if_empty: Reason = NO_CASES) -> Measured:
        """It carries the number of events in its denominator."""
        tally = self.within_outcomes if among in (EVENTS, NON_EVENTS) else self.tally
        if not tally.rows[among]:
            return NotEstimable(if_empty if tally.rows[ALL] else NO_CASES, 0, 0)
        typical = tally.typical_weight(ALL) if tally.design.weighted else 0.0
        return of_cells(tally, hits, among, self.method, typical, tally.rows[among & EVENTS])

    def count(self, cells: Cells) -> Measure:
        return Measure(self.tally.rows[cells], COUNT, self.tally.rows[ALL])

    @property
    def true_positives(self) -> Measure:
        return self.count(TP)

    @property
    def false_positives(self) -> Measure:
        return self.count(FP)

    @property
    def false_negatives(self) -> Measure:
        return self.count(FN)

    @property
    def true_negatives(self) -> Measure:
        return self.count(TN)

    @cached_property
    def prevalence(self) -> Measured:
        """Prevalence = events / n. Source: Altman and Bland 1994.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).prevalence.value, 3)
        0.1
        """
        return self.rate(EVENTS)

    @property
    def event_share(self) -> Measured:
        return self.prevalence

    @cached_property
    def sensitivity(self) -> Measured:
        """Sensitivity = TP / (TP + FN). Source: Altman and Bland 1994.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).sensitivity.value, 3)
        0.8
        """
        return self.rate(TP, EVENTS, Reason("no_events"))

    @cached_property
    def specificity(self) -> Measured:
        """Specificity = TN / (TN + FP). Source: Altman and Bland 1994.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).specificity.value, 3)
        0.867
        """
        return self.rate(TN, NON_EVENTS, Reason("no_non_events"))

    @property
    def positive_percent_agreement(self) -> Measured:
        """PPA = TP / (TP + FN), where a comparator stands in for the truth. Source: FDA 2007, statistical guidance.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).positive_percent_agreement.value, 3)
        0.8
        """
        return self.sensitivity

    @property
    def negative_percent_agreement(self) -> Measured:
        """NPA = TN / (TN + FP), where a comparator stands in for the truth. Source: FDA 2007, statistical guidance.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).negative_percent_agreement.value, 3)
        0.867
        """
        return self.specificity

    @cached_property
    def ppv(self) -> Measured:
        """PPV = TP / (TP + FP). Source: Altman and Bland 1994.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).ppv.value, 3)
        0.4
        """
        return self.rate(TP, FLAGGED, Reason("nobody_flagged"))

    @property
    def npv(self) -> Measured:
        """NPV = TN / (TN + FN). Source: Altman and Bland 1994.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).npv.value, 3)
        0.975
        """
        return self.rate(TN, CLEARED, Reason("everybody_flagged"))

    @cached_property
    def error_rate(self) -> Measured:
        """Error rate = (FP + FN) / n. Source: Sokolova and Lapalme 2009.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).error_rate.value, 3)
        0.14
        """
        return self.rate(FP | FN)

    @property
    def alerts(self) -> Measured:
        return self.rate(FLAGGED)

    @cached_property
    def false_alerts(self) -> Measured:
        return self.rate(FP)

    @cached_property
    def misses(self) -> Measured:
        return self.rate(FN)

    @property
    def clears(self) -> Measured:
        return self.rate(TN)

    @cached_property
    def finds(self) -> Measured:
        return self.rate(TP)

    @property
    def overlap(self) -> Measured:
        return self.whole(self.rate(TP, FLAGGED | EVENTS, Reason("no_events_or_flags")))

    def whole(self, measured: Measured) -> Measured:
        n, events = self.tally.rows[ALL], self.tally.rows[EVENTS]
        if isinstance(measured, NotEstimable):
            return NotEstimable(measured.reason, n, events)
        return measured.but(n=n, events=events, patients=self.tally.patients(ALL))

    @property
    def balanced_accuracy(self) -> Measured:
        """Balanced accuracy = (sensitivity + specificity) / 2. Source: Brodersen and others 2010.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).balanced_accuracy.value, 3)
        0.833
        """
        return self.whole(linear([(0.5, self.sensitivity), (0.5, self.specificity)]))

    @property
    def positive_likelihood_ratio(self) -> Measured:
        """LR+ = sensitivity / (1 − specificity). Source: Simel, Samsa and Matchar 1991.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).positive_likelihood_ratio.value, 3)
        6.0
        """
        return _finite(self.positive_ratio, Reason("no_false_positives"))

    @property
    def negative_likelihood_ratio(self) -> Measured:
        """LR− = (1 − sensitivity) / specificity. Source: Simel, Samsa and Matchar 1991.

        >>> round(Confusion.of(tp=8, fn=2, fp=12, tn=78).negative_likelihood_ratio.value, 3)
        0.231
        """
        return _finite(self.negative_ratio, Reason("no_true_negatives"))

    @cached_property
    def positive_ratio(self) -> Measured:
        """Se / (1 − Sp), which may be infinite."""
        return self._ratio(self.sensitivity, complement(self.specificity), Reason("nobody_flagged"))

    @cached_property
    def negative_ratio(self) -> Measured:
        """(1 − Se) / Sp, which may be infinite."""
        return self._ratio(complement(self.sensitivity), self.specificity, Reason("everybody_flagged"))

    def _ratio(self, top: Measured, bottom: Measured, if_both_zero: Reason) -> Measured:
        """Simel's interval, var log = 1/a − 1/n₁ + 1/b − 1/n₀, for independent rows with no small cell."""
        measured, design = ratio(top, bottom), self.tally.design
        if isinstance(top, Measure) and isinstance(bottom, Measure):
            cells = [round(share * part.n) for part in (top, bottom) for share in (part.value, 1 - part.value)]
            plain = not (design.clustered or design.weighted) and min(cells) >= guards.CELLS_FOR_LOG_RATIO
            if isinstance(measured, NotEstimable):
                measured = replace(measured, reason=if_both_zero)
            elif plain and measured.se:
                rule = Wald(measured.value, measured.se, "log")
                measured = measured.but(method=LOG_WALD, interval=rule)
        return self.whole(measured)


@dataclass(frozen=True)
class AtPrevalence(Table):
    """The same metrics from sensitivity and specificity, at a prevalence f that is taken as known."""

    table: Confusion
    prevalence: float
    threshold: float = 0.5

    @property
    def event_share(self) -> Measured:
        return Measure(self.prevalence, DECLARED_PREVALENCE, self.table.tally.rows[ALL])

    @cached_property
    def ppv(self) -> Measured:
        """logit PPV = logit f + log LR+. Source: Mercaldo, Lau and Zhou 2007.

        >>> round(AtPrevalence(Confusion.of(tp=8, fn=2, fp=12, tn=78), 0.5).ppv.value, 3)
        0.857
        """
        return self._after(self.table.positive_ratio)

    @property
    def npv(self) -> Measured:
        """logit (1 − NPV) = logit f + log LR−. Source: Mercaldo, Lau and Zhou 2007.

        >>> round(AtPrevalence(Confusion.of(tp=8, fn=2, fp=12, tn=78), 0.5).npv.value, 4)
        0.8125
        """
        return complement(self._after(self.table.negative_ratio))

    @property
    def error_rate(self) -> Measured:
        """Error rate = f (1 − sensitivity) + (1 − f)(1 − specificity). Source: Alberg and others 2004.

        >>> round(AtPrevalence(Confusion.of(tp=8, fn=2, fp=12, tn=78), 0.5).error_rate.value, 3)
        0.167
        """
        return self.table.whole(linear([(1.0, self.misses), (1.0, self.false_alerts)]))

    @property
    def alerts(self) -> Measured:
        return self.table.whole(linear([(1.0, self.finds), (1.0, self.false_alerts)]))

    @property
    def false_alerts(self) -> Measured:
        return rescaled(complement(self.table.specificity), 1 - self.prevalence)

    @property
    def misses(self) -> Measured:
        return rescaled(complement(self.table.sensitivity), self.prevalence)

    @property
    def clears(self) -> Measured:
        return rescaled(self.table.specificity, 1 - self.prevalence)

    @property
    def finds(self) -> Measured:
        return rescaled(self.table.sensitivity, self.prevalence)

    @property
    def overlap(self) -> Measured:
        return self.table.whole(ratio(self.finds, rescaled(self.false_alerts, 1.0, self.prevalence)))

    def whole(self, measured: Measured) -> Measured:
        return self.table.whole(measured)

    def _after(self, likelihood_ratio: Measured) -> Measured:
        return transformed(likelihood_ratio, PostTestRisk(self.prevalence / (1 - self.prevalence)))


def count(rows: Mask) -> Measure:
    """A number of rows, whatever their weights."""
    return Measure(int(np.count_nonzero(rows)), COUNT, len(rows))


def complement(measured: Measured) -> Measured:
    return rescaled(measured, -1.0, 1.0)


def per_1000(measured: Measured) -> Measured:
    return rescaled(measured, 1000.0)


def _finite(likelihood_ratio: Measured, reason: Reason) -> Measured:
    if isinstance(likelihood_ratio, Measure) and math.isinf(likelihood_ratio.value):
        return NotEstimable(Reason("infinite_ratio").of(reason), likelihood_ratio.n, likelihood_ratio.events)
    return likelihood_ratio


def treat_all(prevalence: Measured, threshold: float) -> Measured:
    """f − (1 − f) t/(1 − t)."""
    return rescaled(prevalence, 1 / (1 - threshold), -threshold / (1 - threshold))
