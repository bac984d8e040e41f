"""How far risks of a binary outcome agree with it: O/E, intercept, slope, Brier score and log loss."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.catalogue.methods import HC3, LOG_WALD, POISSON_LOG_WALD, SANDWICH, WALD, Method
from reportgen.catalogue.reasons import NO_CASES, Reason
from reportgen.metrics import guards
from reportgen.metrics.binary import FEWEST_EVENTS
from reportgen.tools.caching import cached_property

from .confusion import count
from .distributions import logit
from .influence import from_influence, rescaled, sparse_if
from .intervals import POSITIVE, UNIT, Wald
from .means import METHOD, mean
from .measure import Measure, Measured, NotEstimable
from .proportions import proportion
from .regression import LogisticFit, fit_logistic
from .sample import Floats, Mask, Sample
from .support import Support

FEWEST_FOR_RATIO = FEWEST_EVENTS["observed_expected"]
FEWEST_FOR_FIT = FEWEST_EVENTS["calibration_slope"]
FEWEST_FOR_LOSS = FEWEST_EVENTS["brier"]
CalibrationMethod = Literal["default", "wald", "poisson"]

_VANISHING = 1e-50


@dataclass(frozen=True)
class Calibration:
    sample: Sample
    support: Support
    clip: float | None = None
    method: CalibrationMethod = "default"

    @property
    def extreme(self) -> Mask:
        rows: Mask = (self.sample.prediction == 0) | (self.sample.prediction == 1)
        return rows

    @property
    def contradicted(self) -> Mask:
        rows: Mask = self.sample.prediction == 1 - self.sample.outcome
        return rows

    @property
    def extreme_risks(self) -> Measure:
        return count(self.extreme)

    @property
    def contradicted_risks(self) -> Measure:
        return count(self.contradicted)

    @property
    def observed_expected(self) -> Measured:
        """O/E = Σwy / Σwp. For independent rows se(log O/E) = √((1 − O/n)/O). Source: Debray and others 2017.

        >>> sample = Sample.of([1, 1, 0, 0], [0.25] * 4)
        >>> round(Calibration(sample, Support.of(sample)).observed_expected.value, 3)
        2.0
        """
        sample, design, support = self.sample, self.sample.design, self.support
        observed, expected = float(design.share @ sample.outcome), float(design.share @ sample.prediction)
        if expected < _VANISHING:
            return support.lacking(Reason("all_risks_zero") if support.n else NO_CASES)
        if support.one_sided:
            measured = rescaled(proportion(sample.outcome == 1, design), 1 / expected)
            return support.demand(FEWEST_FOR_RATIO, replace(measured, events=support.events))
        value = observed / expected
        rows = design.share * (sample.outcome - value * sample.prediction) / expected
        leverage = design.share * sample.outcome / observed
        measure = from_influence(value, rows, design, SANDWICH, scale="log", events=support.events, leverage=leverage)
        if self.sample.design.simple:
            se = value * math.sqrt((1 - observed) / support.events)
            measure = with_log_wald(measure, se, self.method)
        return support.demand(FEWEST_FOR_RATIO, measure.but(proportional=True))

    @property
    def calibration_intercept(self) -> Measured:
        """a in logit P(y = 1) = a + logit p: calibration in the large. Source: Cox 1958.

        >>> sample = Sample.of([1, 1, 0, 0], [0.25] * 4)
        >>> round(Calibration(sample, Support.of(sample)).calibration_intercept.value, 3)
        1.099
        """
        return self._coefficient(self.intercept_fit, FEWEST_EVENTS["calibration_intercept"])

    @property
    def calibration_slope(self) -> Measured:
        """b in logit P(y = 1) = a′ + b logit p. Below 1, risks are too extreme. Source: Cox 1958.

        >>> sample = Sample.of([1, 0, 0, 0, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4)
        >>> round(Calibration(sample, Support.of(sample)).calibration_slope.value, 3)
        0.5
        """
        return self._coefficient(self.slope_fit, FEWEST_FOR_FIT)

    @cached_property
    def squared_errors(self) -> Floats:
        return (self.sample.outcome - self.sample.prediction) ** 2

    @property
    def brier(self) -> Measured:
        """Brier score = the mean of (y − p)². Source: Brier 1950.

        >>> sample = Sample.of([1, 0, 0, 0, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4)
        >>> round(Calibration(sample, Support.of(sample)).brier.value, 3)
        0.21
        """
        return self._loss(mean(self.squared_errors, self.sample.design, UNIT))

    @property
    def scaled_brier(self) -> Measured:
        """Scaled score = 1 − Brier / f(1 − f), with f the share of events. Source: Steyerberg and others 2010.

        >>> sample = Sample.of([1, 0, 0, 0, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4)
        >>> round(Calibration(sample, Support.of(sample)).scaled_brier.value, 3)
        0.16
        """
        if self.support.one_sided:
            return self.support.one_sided
        design, outcome, errors = self.sample.design, self.sample.outcome, self.squared_errors
        null_errors = (outcome - design.share @ outcome) ** 2
        null = float(design.share @ null_errors)
        value = float(design.share @ errors) / null
        rows = design.share * (errors - value * null_errors) / null
        relative = from_influence(
            value, rows, design, METHOD, bounds=POSITIVE, leverage=design.share * null_errors / null
        )
        return self._loss(rescaled(relative, -1.0, 1.0))

    @property
    def log_loss(self) -> Measured:
        """Log loss = the mean of −log of the probability given to what happened. Source: Good 1952.

        >>> sample = Sample.of([1, 1, 0, 0], [0.25] * 4)
        >>> round(Calibration(sample, Support.of(sample)).log_loss.value, 3)
        0.837
        """
        if not self.clip and self.contradicted.any():
            return self.support.lacking(Reason("contradicted_certainty"))
        given = np.abs(1 - self.sample.outcome - self.sample.prediction)
        return self._loss(mean(-np.log(clipped(given, self.clip)), self.sample.design, POSITIVE))

    @cached_property
    def intercept_fit(self) -> LogisticFit | NotEstimable:
        sample, support = self._logits
        if support.one_sided:
            return self._unfitted(support.one_sided)
        weight, ones = sample.design.share * len(sample), np.ones((len(sample), 1))
        fit = fit_logistic(sample.outcome, ones, weight, sample.prediction)
        return fit or support.lacking(Reason("no_convergence"))

    @cached_property
    def slope_fit(self) -> LogisticFit | NotEstimable:
        sample, support = self._logits
        if support.one_sided:
            return self._unfitted(support.one_sided)
        x = sample.prediction
        events, others = (x.compress(sample.outcome == side) for side in (1, 0))
        if events.min() >= others.max() or events.max() <= others.min():
            return support.lacking(Reason("all_risks_equal") if x.min() == x.max() else Reason("separated"))
        weight, covariates = sample.design.share * len(sample), np.array([np.ones(len(x)), x]).T
        fit = fit_logistic(sample.outcome, covariates, weight, start=np.array([0.0, 0.8]))
        return fit or support.lacking(Reason("no_convergence"))

    @cached_property
    def _logits(self) -> tuple[Sample, Support]:
        """The rows that have a logit, with it in place of the risk."""
        sample = replace(self.sample, prediction=logit(clipped(self.sample.prediction, self.clip)))
        if (has_logit := np.isfinite(sample.prediction)).all():
            return sample, self.support
        sample = sample.take(has_logit)
        return sample, Support.of(sample)

    def _unfitted(self, lacking: NotEstimable) -> NotEstimable:
        if lacking.n == self.support.n:
            return lacking
        return replace(lacking, reason=Reason("without_extremes").of(lacking.reason))

    def _coefficient(self, fit: LogisticFit | NotEstimable, fewest: int) -> Measured:
        if isinstance(fit, NotEstimable):
            return fit
        sample, support = self._logits
        value, se = float(fit.coefficients[-1]), math.sqrt(fit.covariance[-1, -1])
        measure = from_influence(
            value,
            fit.influence[:, -1],
            sample.design,
            SANDWICH,
            events=support.events,
            leverage=fit.leverage,
            symmetric=True,
        )
        if self.sample.design.simple and self.method != "default":
            measure = with_wald(measure, WALD, se)
        elif self.sample.design.simple:
            # The model's own variance is too small wherever the model is wrong, as a validation must allow.
            if np.linalg.inv(fit.covariance)[0, 0] >= guards.INFORMATION_FOR_HC3:
                robust = np.linalg.norm(fit.influence[:, -1] / np.maximum(1 - fit.leverage, 0.1))
                measure = with_wald(measure, HC3, float(robust))
            measure = measure.but(se=se)
        if support.n < self.support.n:
            if self.contradicted.any():
                note = Reason("omits_contradicted_extremes")
                return sparse_if(True, measure, note)
            measure = replace(measure, note=Reason("omits_extremes"))
        return support.demand(fewest, measure)

    def _loss(self, measured: Measured) -> Measured:
        return self.support.demand(FEWEST_FOR_LOSS, measured.but(events=self.support.events))


def clipped(risk: Floats, clip: float | None) -> Floats:
    return np.clip(risk, clip, 1 - clip) if clip else risk


def with_log_wald(ratio: Measure, se: float, method: CalibrationMethod) -> Measure:
    """The interval of O/E for independent rows. The Poisson form, se(log O/E) = 1/√O, is wider."""
    if method == "poisson" and ratio.events:
        return with_wald(ratio, POISSON_LOG_WALD, ratio.value / math.sqrt(ratio.events), log=True)
    return with_wald(ratio, LOG_WALD, se, log=True)


def with_wald(measure: Measure, method: Method, se: float, log: bool = False) -> Measure:
    rule = Wald(measure.value, se, "log" if log else "identity")
    return measure.but(method=method, se=se, interval=rule, sparse=False, note=None)
