"""A yes-or-no outcome."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.catalogue.reasons import Reason
from reportgen.metrics.binary import BINARY
from reportgen.results import Curve, terms
from reportgen.spec.adaptation import Adaptation
from reportgen.spec.threshold_rule import ThresholdRule
from reportgen.stats import thresholds
from reportgen.stats.discrimination import auroc_within
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.recalibration import recalibrated
from reportgen.stats.sample import Average, Floats, Ints, Mask, Sample
from reportgen.tools.caching import cached_property

from . import binary_curves, histograms
from .base import Adapted, Assessor, Detail, named
from .binary_metrics import AGREEMENT, AT_PREVALENCE, OF_RISKS, Fits, at_prevalence

_OF_COMPARATOR = {
    "prevalence", "auroc", "true_positives", "false_positives", "false_negatives", "true_negatives",
    *AGREEMENT, "alerts_per_1000",
}  # fmt: skip
_HEADLINE = ("auroc", "sensitivity", "specificity", *AGREEMENT, "observed_expected", "calibration_slope")
_BY_THRESHOLD = {metric.name for metric in BINARY if "threshold" in metric.needs}
_BY_PREVALENCE = {*AT_PREVALENCE, *OF_RISKS}
_ENRICHED = Reason("needs_prevalence")


@dataclass(frozen=True)
class BinaryAssessor(Assessor):
    @cached_property
    def metrics(self) -> tuple[str, ...]:
        return self._applicable(self._threshold is not None)

    @property
    def headline(self) -> tuple[str, ...]:
        barred = _BY_PREVALENCE if self.cohort.enriched else ()
        return tuple(name for name in _HEADLINE if name in self.metrics and name not in barred)

    @property
    def ranking(self) -> str | None:
        return None if self.model.kind == "label" else "auroc"

    def measure(self, sample: Sample, metrics: Collection[str] | None = None) -> dict[str, Measured]:
        evidence, found = self._evidence(sample), dict[str, Measured]()
        for name in self.metrics if metrics is None else filter(metrics.__contains__, self.metrics):
            if self.cohort.enriched and name in _BY_PREVALENCE:
                found[name] = evidence.support.lacking(_ENRICHED)
            else:
                found[name] = named(evidence.own_table, name) if name in _BY_THRESHOLD else evidence.measure(name)
        if self.cohort.enriched and isinstance(prevalence := found.get("prevalence"), Measure):
            found["prevalence"] = prevalence.but(note=Reason("sampled_prevalence"))
        return found

    def details(self, sample: Sample) -> Iterator[Detail]:
        evidence, enriched = self._evidence(sample), self.cohort.enriched
        for threshold in dict.fromkeys(self.model.thresholds):
            point = evidence.table(*self._calls(sample, threshold))
            for name in self._applicable(True):
                if name in _BY_THRESHOLD and not (enriched and name in _BY_PREVALENCE):
                    yield name, terms.at_threshold(threshold), named(point, name)
        own = None if self._threshold is None else evidence.own_table
        for prevalence in dict.fromkeys(self.statistics.prevalences):
            term, reweighted = terms.at_prevalence(prevalence), evidence.at_prevalence(prevalence)
            for name in self.metrics:
                if own and name in AT_PREVALENCE:
                    yield name, term, named(at_prevalence(own, prevalence), name)
                elif enriched and name in OF_RISKS:
                    yield name, term, evidence.support.one_sided or reweighted.measure(name)

    def curves(self, sample: Sample) -> Iterator[Curve]:
        evidence = self._evidence(sample)
        if evidence.support.one_sided:
            return
        yield from self._decision_lines(evidence)
        if self.model.kind == "label":
            return
        yield from binary_curves.roc(evidence)
        yield from histograms.score_distribution(evidence, self.model.sign, self.model.kind == "probability")
        if self.cohort.comparator_only:
            return
        if not self.cohort.enriched:
            yield from self._curves_by_prevalence(evidence, None)
            return
        for prevalence in dict.fromkeys(self.statistics.prevalences):
            for curve in self._curves_by_prevalence(evidence, prevalence):
                yield replace(curve, variable="prevalence", level=terms.plain(prevalence))

    def averages(self, sample: Sample) -> dict[str, Average]:
        everyone, outcome = np.ones(len(sample)), sample.outcome
        averages = {}
        if (calls := self.decisions(sample.prediction)) is not None:
            averages["error_rate"] = Average(np.abs(calls - outcome), everyone)
            averages["sensitivity"] = averages[AGREEMENT[0]] = Average(calls, outcome)
            averages["specificity"] = averages[AGREEMENT[1]] = Average(1 - calls, 1 - outcome)
        if self.model.kind == "probability":
            averages["brier"] = Average((outcome - sample.prediction) ** 2, everyone)
        barred = _BY_PREVALENCE if self.cohort.enriched else ()
        order = ("error_rate", "brier", "sensitivity", "specificity", *AGREEMENT)
        return {name: averages[name] for name in order if name in self.metrics and name not in barred}

    def decisions(self, prediction: Floats) -> Floats | None:
        if self._threshold is None:
            return None
        return np.where(np.isnan(prediction), np.nan, self._flagged(prediction, self._threshold))

    def correct(self, sample: Sample) -> Mask | None:
        calls = self.decisions(sample.prediction)
        return None if calls is None else calls == sample.outcome

    def within_strata(self, sample: Sample, strata: Sequence[Ints]) -> Measured:
        if not self.ranking:
            return super().within_strata(sample, strata)
        return auroc_within(sample, strata, self.statistics.auroc_interval)

    def adapt(self, sample: Sample, adaptation: Adaptation) -> Adapted | NotEstimable:
        if adaptation.method == "threshold":
            return self._with_new_threshold(sample, adaptation)
        evidence = self._evidence(sample)
        if self.model.kind != "probability":
            return evidence.support.lacking(Reason("not_risks"))
        if self.cohort.enriched:
            return evidence.support.lacking(Reason("no_prevalence_to_fit"))
        calibration = evidence.calibration
        fit = calibration.intercept_fit if adaptation.method == "intercept" else calibration.slope_fit
        if isinstance(fit, NotEstimable):
            return fit
        parameters = dict(zip(("intercept", "slope"), map(float, fit.coefficients), strict=False))
        return Adapted(self.model, partial(recalibrated, "logit", self.model.clip, parameters), parameters)

    @cached_property
    def _threshold(self) -> float | None:
        """As declared, before the model's direction turns it."""
        return 0.5 if self.model.kind == "label" else self.model.threshold

    def _applicable(self, threshold: bool) -> tuple[str, ...]:
        kind = self.model.kind
        has = {"threshold": threshold, "score": kind != "label", "probability": kind == "probability"}
        names = [
            metric.name
            for metric in BINARY
            if all(has[need] for need in metric.needs) or (threshold and self.has_utility(metric.name))
        ]
        if self.cohort.comparator_only:
            return tuple(name for name in names if name in _OF_COMPARATOR)
        return tuple(name for name in names if name not in AGREEMENT)

    def _flagged(self, prediction: Floats, threshold: float) -> Mask:
        turned = self.model.sign * threshold
        return prediction >= turned if self.model.at_threshold == "positive" else prediction > turned

    def _evidence(self, sample: Sample) -> Fits:
        calls = () if self._threshold is None else self._calls(sample, self._threshold)
        return Fits(sample, self.statistics, self.model.clip, (self.cohort.name, self.model.name), *calls)

    def _calls(self, sample: Sample, threshold: float) -> tuple[Mask, float]:
        """Who is flagged, and the risk at which that is weighed."""
        risk = self.model.acts_from(threshold)
        return self._flagged(sample.prediction, threshold), threshold if risk is None else risk

    def _decision_lines(self, evidence: Fits) -> Iterator[Curve]:
        """A score or label flags the same cases at every threshold risk."""
        if self._threshold is None or not self.model.risk_threshold or self.cohort.comparator_only:
            return
        for prevalence in dict.fromkeys(self.statistics.prevalences) if self.cohort.enriched else [None]:

            def benefit(metric: str, risk: float, prevalence: float | None = prevalence) -> Measured:
                return named(at_prevalence(replace(evidence.own_table, threshold=risk), prevalence), metric)

            for line in binary_curves.decision_line(benefit, self.model.risk_threshold, self.statistics.level):
                yield replace(line, variable="prevalence", level=terms.plain(prevalence)) if prevalence else line

    def _curves_by_prevalence(self, evidence: Fits, prevalence: float | None) -> Iterator[Curve]:
        weighted = evidence.at_prevalence(prevalence)
        yield from binary_curves.precision_recall(weighted)
        if self.model.kind == "probability":
            yield from binary_curves.calibration_curve(weighted)
            yield from binary_curves.calibration_groups(evidence, prevalence)
            declared = [cut for cut in (self._threshold, *self.model.thresholds) if cut is not None]
            strictly_above = self.model.at_threshold == "negative"
            yield from binary_curves.decision_curve(evidence, declared, strictly_above, prevalence)

    def _with_new_threshold(self, sample: Sample, adaptation: Adaptation) -> Adapted | NotEstimable:
        aim = ThresholdRule.model_construct(sensitivity=adaptation.sensitivity, specificity=adaptation.specificity)
        if isinstance(threshold := self.threshold_for(sample, aim), NotEstimable):
            return threshold
        return Adapted(self.model.model_copy(update={"threshold": threshold}), np.asarray, {"threshold": threshold})

    def threshold_for(self, sample: Sample, rule: ThresholdRule) -> float | NotEstimable:
        evidence = self._evidence(sample)
        support = evidence.support
        if not self.ranking:
            return support.lacking(Reason("label_has_no_threshold"))
        if rule.sensitivity and support.events:
            low, high = thresholds.for_sensitivity(evidence.ranking, rule.sensitivity)
        elif rule.specificity and support.events < support.n:
            low, high = thresholds.for_specificity(evidence.ranking, rule.specificity)
        elif rule.youden and not support.one_sided:
            low, high = thresholds.for_youden(evidence.ranking)
        else:
            return support.one_sided or support.lacking(Reason("no_aim"))
        least, most = (0.0, 1.0) if self.model.kind == "probability" else (-math.inf, math.inf)
        low, high = max(low, least), min(high, most)
        if low >= high:
            return support.lacking(Reason("aim_out_of_reach"))
        return self.model.sign * thresholds.shortest_between(low, high)
