"""An estimate for the cases of all sites together, where their aggregates give it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen import catalogue
from reportgen.catalogue.methods import COUNT, IDENTICAL, TANGO, Method
from reportgen.catalogue.reasons import ABSENT, NO_CASES, Reason
from reportgen.metrics import METRICS, Metric
from reportgen.metrics.binary import FEWEST_EVENTS, FEWEST_FOR_MEAN
from reportgen.outcomes.base import named
from reportgen.outcomes.binary_metrics import AT_PREVALENCE, at_prevalence
from reportgen.results import Estimate, Key, terms
from reportgen.results.outcome_terms import called
from reportgen.spec import Endpoint, Spec
from reportgen.stats.aggregates import mean_of_sites, paired_shares_of_sites, share_of_sites, summed, totals
from reportgen.stats.agreement import AGREEMENT_Z
from reportgen.stats.calibration import with_log_wald
from reportgen.stats.class_metrics import ClassCalls
from reportgen.stats.confusion import Confusion
from reportgen.stats.contrasts import tested
from reportgen.stats.influence import rescaled, sparse_if, transformed
from reportgen.stats.intervals import UNIT, Mapped
from reportgen.stats.maps import Affine, SquareRoot
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.proportions import fraction
from reportgen.stats.reader_intervals import Widest
from reportgen.stats.sample import Sample
from reportgen.stats.support import Support
from reportgen.tools.caching import cached_property

from .site import RATES, Site, is_plain, measure_of

NEEDS_ROWS = Reason("needs_rows")
HIDDEN_AT_SITES = Reason("hidden_at_sites")
LACKS_HIDDEN = Reason("lacks_hidden_sites")

Part = tuple[Site, Key]
"""A site's cases, or one group of them."""

_OF_EVENTS, _OF_NON_EVENTS = zip(*RATES, strict=True)
_WHATEVER_THE_CENSORING = ("expected_risk", "alerts_per_1000", "no_result_rate")
_MEANS = (
    *_OF_EVENTS, *_OF_NON_EVENTS, *_WHATEVER_THE_CENSORING, "prevalence", "error_rate", "accuracy", "within_one_class",
    "within_tolerance", "false_alerts_per_1000", "missed_per_1000", "net_benefit", "net_benefit_treat_all", "brier",
    "multiclass_brier", "log_loss", "bias", "mae", "mse",
)  # fmt: skip
"""Means over cases that no model's output chooses, so that the difference of two models' is a mean too."""
_OF_CONFUSION = ("balanced_accuracy", "kappa", "linear_kappa", "quadratic_kappa")
_BARRED = tuple(
    map(
        Reason,
        ("needs_prevalence", "needs_event_rate", "needs_class_mix", "no_positive_verified", "no_negative_verified"),
    )
)
"""What holds of one site's cases then holds of them all."""


def together(spec: Spec, at: Key, parts: Sequence[Part]) -> Measured:
    """A whole cohort's figure is given only if every site has it. A group's may lack those who hide it, and says so."""
    rows = [(part, part[0].rows.get(part[1])) for part in parts]
    if at.variable or at.metric == "confusion":
        rows = [(part, row) for part, row in rows if row and row.note != ABSENT]
        if not rows:
            return NotEstimable(ABSENT, 0)
    given = [row for _, row in rows if row]
    n, events = sum(row.n or 0 for row in given), summed([row.events for row in given])
    if barred := next((row.note for row in given if row.note and row.note.includes(*_BARRED)), None):
        return NotEstimable(barred, n, events)
    hidden = [row for row in given if row.suppressed or (row.n is None and at.variable)]
    if not (at.variable and hidden):
        return _Cases(spec, at, [part for part, _ in rows]).measure()
    shown = [part for part, row in rows if row and not (row.suppressed or row.n is None)]
    if not shown or spec.metric(at.metric).style == "count":
        return NotEstimable(HIDDEN_AT_SITES, n, events)
    return _without(spec.metric(at.metric), at, _Cases(spec, at, shown).measure(), summed([row.n for row in hidden]))


def _without(metric: Metric, at: Key, measured: Measured, lacking: int | None) -> Measured:
    """A known number of hidden cases can move a share only so far. Its interval then covers whatever they were."""
    if not isinstance(measured, Measure):
        return measured
    if lacking is None or metric.style != "percent" or not measured.deciding or at.versus:
        return replace(measured, sparse=True, note=LACKS_HIDDEN)
    share = lacking / (measured.n + lacking)
    rule = Widest(tuple(Mapped(measured.deciding, Affine(1 - share, share * end), UNIT) for end in UNIT))
    method = Method("whatever_is_hidden").of(measured.as_decided.method)
    return replace(measured, method=method, interval=rule, exact=None, few_hits=False)


@dataclass(frozen=True)
class _Cases:
    spec: Spec
    at: Key
    parts: Sequence[Part]

    def measure(self) -> Measured:
        at = self.at
        if of_table := self._of_table():
            return of_table
        if len(self._rows) < len(self.parts):
            return self._lacking(Reason("not_reported_by_all"))
        if any(row.suppressed or row.n is None for row in self._rows):
            return self._lacking(HIDDEN_AT_SITES if self._is_additive else NEEDS_ROWS)
        if not any(row.n for row in self._rows):
            return self._lacking(self._rows[0].note or NO_CASES)
        if self._facts.style == "count":
            return totals(self._measures, sum(each.value for each in self._measures), COUNT)
        if not at.versus and all(is_plain(row) or not row.n for row in self._rows):
            return self._fraction()
        if not self._is_additive:
            return self._lacking(NEEDS_ROWS)
        if at.metric in ("rmse", "scaled_brier", "lower_agreement_limit", "upper_agreement_limit"):
            return self._derived()
        if at.metric in _OF_CONFUSION:
            return self._of_confusion()
        if failed := next((row for row in self._rows if row.n and row.estimate is None), None):
            return self._lacking(Reason("at_some_site").of(failed.note))
        if at.metric == "observed_expected":
            return self._observed_expected()
        return tested(self._mean()) if at.versus else self._mean()

    @property
    def _facts(self) -> Metric:
        return self.spec.metric(self.at.metric)

    @property
    def _endpoint(self) -> Endpoint:
        return next(endpoint for endpoint in self.spec.endpoints if endpoint.name == self.at.outcome)

    @cached_property
    def _rows(self) -> list[Estimate]:
        return [site.rows[at] for site, at in self.parts if at in site.rows]

    @cached_property
    def _filled(self) -> list[Part]:
        return [(site, at) for site, at in self.parts if site.rows[at].n]

    @cached_property
    def _measures(self) -> list[Measure]:
        found = (measure_of(self.spec, site.rows[at]) for site, at in self._filled)
        return [each for each in found if isinstance(each, Measure)]

    @property
    def _is_additive(self) -> bool:
        """Whether the sites' own figures would give it, were none hidden."""
        metric, outcome = self.at.metric, self._endpoint.outcome
        if metric not in METRICS or metric in _WHATEVER_THE_CENSORING or self._facts.style == "count":
            return True
        if outcome.time or terms.read(self.at.term).kind is terms.Kind.PREVALENCE:
            return False
        if self.at.versus or metric in _MEANS:
            return metric in _MEANS
        if metric in _OF_CONFUSION and outcome.classes:
            return not self.at.variable
        derived = ("ppv", "npv", "observed_expected", "rmse", "scaled_brier")
        return metric in derived or metric.endswith("agreement_limit") or (self._is_of_table and self._is_simple)

    @property
    def _is_of_table(self) -> bool:
        return "threshold" in self._facts.needs and hasattr(Confusion, self.at.metric) and not self.at.versus

    @property
    def _is_simple(self) -> bool:
        summaries = (site.summaries[self.at.outcome] for site, _ in self.parts)
        return not any(each.weighted or each.clustered or each.imputations for each in summaries)

    def _lacking(self, reason: Reason) -> NotEstimable:
        rows = self._rows
        return NotEstimable(reason, sum(row.n or 0 for row in rows), summed([row.events for row in rows]))

    def _other(self, metric: str) -> Measured:
        parts = [(site, replace(at, metric=metric)) for site, at in self.parts]
        return _Cases(self.spec, replace(self.at, metric=metric), parts).measure()

    def _of_table(self) -> Measured | None:
        if not self._is_of_table or self.at.analysis != catalogue.PERFORMANCE:
            return None
        kind, value = terms.read(self.at.term)
        declared = float(value) if kind is terms.Kind.PREVALENCE else None
        tables = [site.table(replace(at, term="") if declared else at) for site, at in self.parts]
        if None in tables or (declared and self.at.metric not in AT_PREVALENCE):
            return None
        model = next(model for model in self.spec.models_for(self._endpoint) if model.name == self.at.model)
        threshold = (
            float(value) if kind is terms.Kind.THRESHOLD else 0.5 if model.threshold is None else model.threshold
        )
        tp, fn, fp, tn = map(sum, zip(*filter(None, tables), strict=True))
        table = Confusion.of(tp, fn, fp, tn, threshold, self.spec.statistics.proportion_interval)
        measured = named(at_prevalence(table, declared), self.at.metric)
        return replace(measured, influence=None) if isinstance(measured, Measure) else measured

    def _fraction(self) -> Measured:
        counts = totals(self._measures, 0, COUNT)
        hits = sum(each.numerator or 0 for each in self._measures)
        return replace(fraction(hits, counts.n, self.spec.statistics.proportion_interval), events=counts.events)

    def _mean(self, masses: Sequence[float | None] | None = None) -> Measured:
        sites, facts = self._measures, self._facts
        masses = masses or [self._mass(site, at) for site, at in self._filled]
        if not sum(weights := [mass or 0 for mass in masses]) or None in masses:
            return self._lacking(Reason("needs_weights"))
        if self.at.versus:
            is_counted = all(site.method.code in (TANGO.code, IDENTICAL.code) for site in sites)
            if is_counted and facts.style == "percent" and self._is_simple:
                return paired_shares_of_sites(sites)
            width = facts.range[1] - facts.range[0]
            measured = mean_of_sites(sites, weights, (-width, width))
        elif facts.style == "percent" and self.at.metric != "expected_risk":
            return share_of_sites(sites, weights)
        else:
            measured = mean_of_sites(sites, weights, facts.range)
        return sparse_if(_is_sparse(measured, sites), measured, Reason("too_few_patients"))

    def _mass(self, site: Site, at: Key, metric: str = "") -> float | None:
        """The weight of the metric's denominator. A corrected site's cases stand for all that were eligible."""
        summary, metric = site.summaries[at.outcome], metric or at.metric
        if not summary.weighted:
            return site.rows[at].events if metric != at.metric else site.rows[at].n
        own = site.results.spec if site.results else self.spec
        unverified = site.removed(at.outcome, "missing_reference", "unverified")
        if own.columns.weight or at.variable or unverified is None or summary.cases is None:
            return None
        eligible, whole = summary.cases + unverified, replace(at, analysis=catalogue.PERFORMANCE, versus="")
        if metric in (*_OF_EVENTS, *_OF_NON_EVENTS):
            is_class = terms.read(at.term).kind is terms.Kind.CLASS
            row, scale = site.rows.get(replace(whole, metric="prevalence", term=at.term if is_class else "")), 1
        elif metric in ("ppv", "npv"):
            row, scale = site.rows.get(replace(whole, metric="alerts_per_1000")), 1000
        else:
            return eligible
        if row is None or row.estimate is None:
            return None
        return eligible * (row.estimate / scale if metric in (*_OF_EVENTS, "ppv") else 1 - row.estimate / scale)

    def _observed_expected(self) -> Measured:
        """A mean of the sites' ratios, weighted by their expected events."""
        expected = [self._expected(site, at) for site, at in self._filled]
        mean = self._mean(expected)
        if not isinstance(mean, Measure) or mean.events is None:
            return mean
        support = Support(mean.n, mean.events, mean.events, mean.n - mean.events)
        if self._is_simple and not support.one_sided:
            se = mean.value * math.sqrt((1 - mean.events / mean.n) / mean.events)
            mean = with_log_wald(mean, se, self.spec.statistics.calibration_interval)
        return support.demand(FEWEST_EVENTS["observed_expected"], mean)

    def _expected(self, site: Site, at: Key) -> float | None:
        row = site.rows[at]
        if row.estimate:
            events = self._mass(site, at, "sensitivity")
            return events and events / row.estimate
        if not (row.n and row.upper and self._is_simple):
            return None
        # With no event, the upper limit is that of the share of events over the mean risk.
        share = fraction(0, row.n, "default").interval
        return row.n * share(self.spec.statistics.level)[1] / row.upper if share else None

    def _derived(self) -> Measured:
        metric = self.at.metric
        if metric == "rmse":
            return transformed(self._other("mse"), SquareRoot())
        first, second = map(self._other, ("brier", "prevalence") if metric == "scaled_brier" else ("bias", "mse"))
        if not isinstance(first, Measure) or not isinstance(second, Measure):
            return second if isinstance(first, Measure) else first
        if metric == "scaled_brier":
            null = second.value * (1 - second.value)
            return rescaled(first, -1 / null, 1.0) if null else self._lacking(Reason("one_outcome"))
        if len(self._measures) < len(self._filled):
            return self._lacking(Reason("at_some_site").of(Reason("too_few_cases")))
        spread = math.sqrt(max(second.value - first.value**2, 0) * first.n / (first.n - 1))
        value = first.value + (-1 if metric == "lower_agreement_limit" else 1) * AGREEMENT_Z * spread
        mean = self._mean()
        return rescaled(mean, 1.0, value - mean.value) if isinstance(mean, Measure) else mean

    def _of_confusion(self) -> Measured:
        codes, counts = self._endpoint.outcome.classes, []
        if not (codes and self._is_simple):
            return self._lacking(NEEDS_ROWS)
        for true, call in np.ndindex(len(codes), len(codes)):
            cell = replace(self.at, metric="confusion", term=called(codes[true], codes[call]))
            rows = [site.rows[cell] for site, _ in self.parts if cell in site.rows]
            if any(row.estimate is None for row in rows):
                return self._lacking(HIDDEN_AT_SITES)
            counts.append(round(sum(row.estimate or 0 for row in rows)))
        sample = Sample.of(*np.divmod(np.repeat(np.arange(len(counts)), counts), len(codes)))
        return named(ClassCalls(sample, len(codes), self.spec.statistics.proportion_interval), self.at.metric)


def _is_sparse(mean: Measure, sites: Sequence[Measure]) -> bool:
    fewest = [mean.patients or mean.n]
    if mean.events is not None and all(site.sparse for site in sites):
        fewest += [mean.events, mean.n - mean.events]
    return min(fewest) < FEWEST_FOR_MEAN or not mean.interval
