"""How far risks at a horizon agree with censored follow-up: O/E, intercept, slope, curve and Brier score."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from reportgen.catalogue.methods import SANDWICH, SPLINE_INVERSION, WALD, Method
from reportgen.catalogue.reasons import Reason
from reportgen.metrics import guards
from reportgen.metrics.outcomes import FEWEST_FOR_CENSORED_CURVE, FEWEST_FOR_PSEUDO_VALUES, FEWEST_FOR_RISK
from reportgen.tools.caching import cached_property

from .calibration import (
    FEWEST_FOR_FIT,
    FEWEST_FOR_LOSS,
    FEWEST_FOR_RATIO,
    CalibrationMethod,
    clipped,
    with_log_wald,
    with_wald,
)
from .calibration_curve import CalibrationCurve
from .censoring import FollowUp
from .cloglog import CloglogFit, cloglog, fit_cloglog, inverse_cloglog
from .confusion import count
from .cox import CoxFit, fit_cox
from .influence import from_influence, rescaled, sparse_if
from .intervals import UNIT
from .losses import positive_measure
from .means import METHOD, mean
from .measure import Measure, Measured, NotEstimable
from .ranking import Ranking
from .roots import crossing
from .sample import Floats, Mask, Sample
from .splines import spline_term

_KNOTS = (0.1, 0.5, 0.9)
_NO_FIT = Reason("no_convergence")


@dataclass(frozen=True)
class SurvivalCalibration:
    """Takes follow-up that reaches the horizon. With `competing_risks`, fits are to pseudo-values."""

    follow_up: FollowUp
    competing_risks: bool
    clip: float | None = None
    method: CalibrationMethod = "default"
    seed: int = 1

    @property
    def risk(self) -> Floats:
        return self.follow_up.sample.prediction

    @property
    def extreme(self) -> Mask:
        return np.isin(self.risk, (0, 1))

    @property
    def contradicted(self) -> Mask:
        return ~self.follow_up.lost & np.equal(self.risk, ~self.follow_up.event)

    @property
    def extreme_risks(self) -> Measure:
        return count(self.extreme)

    @property
    def contradicted_risks(self) -> Measure:
        return count(self.contradicted)

    @property
    def expected_risk(self) -> Measured:
        """E = Σwp / Σw, the mean predicted risk. Source: McLernon and others 2023.

        >>> follow_up = FollowUp.of(Sample.of([1, 0, 1, 0, 0], [0.8, 0.5, 0.3, 0.4, 0.2], time=[1, 2, 3, 6, 7]), 5)
        >>> round(SurvivalCalibration(follow_up, competing_risks=False).expected_risk.value, 3)
        0.44
        """
        return mean(self.risk, self.follow_up.design, UNIT)

    @property
    def observed_expected(self) -> Measured:
        """O/E = the observed risk / the mean risk. Independent rows take E as fixed: se(log O/E) = se(O)/O.

        Source: McLernon and others 2023.

        >>> follow_up = FollowUp.of(Sample.of([1, 0, 1, 0, 0], [0.8, 0.5, 0.3, 0.4, 0.2], time=[1, 2, 3, 6, 7]), 5)
        >>> round(SurvivalCalibration(follow_up, competing_risks=False).observed_expected.value, 3)
        1.061
        """
        follow_up, design = self.follow_up, self.follow_up.design
        if (expected := float(design.share @ self.risk)) < 1e-100:
            return follow_up.lacking(Reason("all_risks_zero"))
        if follow_up.support.one_sided:
            measured = rescaled(follow_up.observed_risk, 1 / expected)
            return follow_up.support.demand(FEWEST_FOR_RATIO, measured)
        observed, influence = follow_up.incidence
        value = observed / expected
        rows = (influence - value * design.share * (self.risk - expected)) / expected
        leverage = design.share * follow_up.weight * follow_up.event / observed
        measure = from_influence(value, rows, design, SANDWICH, scale="log", events=follow_up.events, leverage=leverage)
        if self.follow_up.design.simple:
            se = float(np.linalg.norm(influence)) / expected
            measure = with_log_wald(measure, se, self.method)
            of_risk = rescaled(follow_up.observed_risk, 1 / expected)
            # Where a claim may rest on few events, the log Wald lower limit is too high.
            few = (
                FEWEST_FOR_RATIO <= follow_up.events < guards.EVENTS_FOR_CENSORED_LOG_WALD and self.method == "default"
            )
            if few and isinstance(of_risk, Measure) and of_risk.interval:
                measure = replace(measure, method=of_risk.method, interval=of_risk.interval, exact=of_risk.exact)
        return follow_up.support.demand(FEWEST_FOR_RATIO, replace(measure, proportional=True))

    @property
    def squared_errors(self) -> Floats:
        return (self.follow_up.event - self.risk) ** 2

    @property
    def brier(self) -> Measured:
        """Brier score = the censoring-weighted mean of (event − risk)². Source: Graf and others 1999.

        >>> follow_up = FollowUp.of(Sample.of([1, 0, 1, 0, 0], [0.8, 0.5, 0.3, 0.4, 0.2], time=[1, 2, 3, 6, 7]), 5)
        >>> round(SurvivalCalibration(follow_up, competing_risks=False).brier.value, 3)
        0.192
        """
        return rescaled(self._loss(*self.follow_up.mean(self.squared_errors)), 1.0, bounds=UNIT)

    @property
    def scaled_brier(self) -> Measured:
        """Scaled score = 1 − Brier / O(1 − O), with O the observed risk. Source: Kattan and Gerds 2018.

        >>> follow_up = FollowUp.of(Sample.of([1, 0, 1, 0, 0], [0.8, 0.5, 0.3, 0.4, 0.2], time=[1, 2, 3, 6, 7]), 5)
        >>> round(SurvivalCalibration(follow_up, competing_risks=False).scaled_brier.value, 3)
        0.229
        """
        if self.follow_up.support.one_sided:
            return self.follow_up.support.one_sided
        (brier, rows), (risk, risk_rows) = self.follow_up.mean(self.squared_errors), self.follow_up.incidence
        null = risk * (1 - risk)
        relative = self._loss(brier / null, (rows - brier / null * (1 - 2 * risk) * risk_rows) / null)
        return rescaled(relative, -1.0, 1.0)

    @property
    def calibration_intercept(self) -> Measured:
        """a in cloglog(observed risk) = a + cloglog(risk), fitted to pseudo-values.

        Source: van Geloven and others 2022.

        >>> follow_up = FollowUp.of(Sample.of([1, 1, 1, 0], [0.5] * 4, time=[1, 2, 3, 6]), 5)
        >>> round(SurvivalCalibration(follow_up, competing_risks=False).calibration_intercept.value, 3)
        0.693
        """
        return self._coefficient(self.intercept_fit)

    @property
    def calibration_slope(self) -> Measured:
        """b = the coefficient of cloglog(risk): in a Cox model or, with competing risks, in the pseudo-value fit.

        Source: McLernon and others 2023; van Geloven and others 2022.

        >>> sample = Sample.of([1, 0, 0, 0, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4, time=[1, 6, 6, 6, 1, 1, 1, 6])
        >>> follow_up = FollowUp.of(sample, 5)
        >>> round(SurvivalCalibration(follow_up, competing_risks=True).calibration_slope.value, 3)
        0.51
        """
        return self._coefficient(self.slope_fit)

    @property
    def ici(self) -> Measured:
        """ICI = the mean over cases of |curve − risk|. Source: Austin, Harrell and van Klaveren 2020.

        >>> sample = Sample.of([1, 0, 0, 0, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4, time=[1, 6, 6, 6, 1, 1, 1, 6])
        >>> follow_up = FollowUp.of(sample, 5)
        >>> round(SurvivalCalibration(follow_up, competing_risks=True).ici.value, 3)
        0.15
        """
        return self.curve if isinstance(self.curve, NotEstimable) else self._distance(self.curve, self.curve.ici)

    @property
    def e90(self) -> Measured:
        """E90 = the 90th percentile of |curve − risk|. Source: Austin, Harrell and van Klaveren 2020.

        >>> sample = Sample.of([1, 0, 0, 0, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4, time=[1, 6, 6, 6, 1, 1, 1, 6])
        >>> follow_up = FollowUp.of(sample, 5)
        >>> round(SurvivalCalibration(follow_up, competing_risks=True).e90.value, 3)
        0.15
        """
        return self.curve if isinstance(self.curve, NotEstimable) else self._distance(self.curve, self.curve.e90)

    @property
    def shift(self) -> float | NotEstimable:
        """What must be added to every cloglog for the mean risk to equal the observed one."""
        rows, x = self._usable
        if lacking := rows.unfinished or rows.support.one_sided:
            return lacking
        share, observed = rows.design.share, rows.incidence[0]
        return float(crossing(lambda a: float(share @ inverse_cloglog(a + x)[0]) - observed, -30, 30))

    @cached_property
    def intercept_fit(self) -> CloglogFit | NotEstimable:
        rows, x = self._usable
        if lacking := rows.unfinished or rows.support.one_sided:
            return lacking
        fit = fit_cloglog(rows.pseudo_values, np.ones((len(x), 1)), rows.design.share, np.zeros(1), x)
        return fit or rows.lacking(_NO_FIT)

    @cached_property
    def slope_fit(self) -> CloglogFit | CoxFit | NotEstimable:
        rows, x = self._usable
        if lacking := rows.unfinished or rows.support.one_sided:
            return lacking
        if not np.ptp(x):
            return rows.lacking(Reason("all_risks_equal"))
        if not self.competing_risks:
            return fit_cox(rows.time, rows.event, x[:, None], rows.design.weight) or rows.lacking(_NO_FIT)
        start = np.array([cloglog(np.array(rows.incidence[0])) - rows.design.share @ x / 2, 0.5])
        fit = fit_cloglog(rows.pseudo_values, np.column_stack([np.ones(len(x)), x]), rows.design.share, start)
        return fit or rows.lacking(_NO_FIT)

    @cached_property
    def curve(self) -> CalibrationCurve | NotEstimable:
        """A Cox spline; or loess of the pseudo-values, with competing risks or too few distinct risks."""
        rows, x = self._usable
        if lacking := rows.unfinished or rows.support.one_sided:
            return lacking
        risk, knots = clipped(rows.sample.prediction, self.clip), np.quantile(x, _KNOTS).tolist()
        if self.competing_risks or len(set(knots)) < len(knots):
            return CalibrationCurve(Ranking.of(Sample(rows.pseudo_values, risk, rows.design)), rows.support, self.seed)
        fit = fit_cox(rows.time, rows.event, np.column_stack([x, spline_term(x, knots)]), rows.design.weight)
        if fit is None:
            return rows.lacking(_NO_FIT)
        ranking = Ranking.of(Sample(rows.event.astype(float), risk, rows.design))
        return SplineCurve(ranking, rows.support, self.seed, fit=fit, knots=knots)

    @cached_property
    def _usable(self) -> tuple[FollowUp, Floats]:
        """The rows whose risk has a cloglog, and that cloglog."""
        x = cloglog(clipped(self.risk, self.clip))
        finite = np.isfinite(x)
        return (self.follow_up, x) if finite.all() else (self.follow_up.take(finite), x[finite])

    def _coefficient(self, fit: CloglogFit | CoxFit | NotEstimable) -> Measured:
        if isinstance(fit, NotEstimable):
            return fit
        rows, value, influence = self._usable[0], float(fit.coefficients[-1]), fit.influence[:, -1]
        measure = from_influence(
            value, influence, rows.design, SANDWICH, events=rows.events, leverage=fit.leverage, symmetric=True
        )
        by_model = isinstance(fit, CoxFit)
        se = math.sqrt(fit.covariance[-1, -1] if isinstance(fit, CoxFit) else influence @ influence)
        if self.follow_up.design.simple and (self.method != "default" or by_model):
            measure = with_wald(measure, WALD, se)
        return rows.support.demand(FEWEST_FOR_FIT if by_model else FEWEST_FOR_PSEUDO_VALUES, self._noted(measure))

    def _distance(self, curve: CalibrationCurve, measured: Measured) -> Measured:
        return curve.support.demand(FEWEST_FOR_CENSORED_CURVE, self._noted(measured))

    def _noted(self, measured: Measured) -> Measured:
        if len(self._usable[0]) == len(self.follow_up) or isinstance(measured, NotEstimable):
            return measured
        if self.contradicted.any():
            return sparse_if(True, measured, Reason("omits_contradicted_extremes"))
        return replace(measured, note=measured.note or Reason("omits_extremes"))

    def _loss(self, value: float, rows: Floats) -> Measured:
        measure = replace(positive_measure(value, rows, self.follow_up.design), events=self.follow_up.events)
        return self.follow_up.support.demand(FEWEST_FOR_LOSS, measure)


@dataclass(frozen=True, kw_only=True)
class SplineCurve(CalibrationCurve):
    """The risk from a Cox model with a three-knot spline of cloglog(risk) (Austin and others 2020)."""

    fit: CoxFit
    knots: list[float]
    smoother: ClassVar[Method] = Method("cox_spline")
    method: ClassVar[Method] = SPLINE_INVERSION

    def at(self, risks: Floats) -> tuple[Floats, Floats]:
        fitted, gradient = self._evaluated(risks)
        return fitted, np.linalg.norm(gradient @ self._root_covariance, axis=1)

    def _evaluated(self, risks: Floats) -> tuple[Floats, Floats]:
        """The curve, and its derivatives by the log baseline hazard and the coefficients."""
        x = cloglog(risks)
        terms = np.column_stack([np.ones(len(x)), x, spline_term(x, self.knots)])
        fitted, derivative = inverse_cloglog(terms @ np.append(self.fit.log_hazard, self.fit.coefficients))
        return fitted, derivative[:, None] * terms

    @cached_property
    def _fitted(self) -> Floats:
        return self._evaluated(self._risk)[0]

    @cached_property
    def _basis(self) -> Floats:
        return self._evaluated(self._risk)[1]

    @cached_property
    def _root_covariance(self) -> Floats:
        influence = np.column_stack([self.fit.log_hazard_influence, self.fit.influence])
        return np.asarray(np.linalg.qr(self.ranking.sample.design.by_patient(influence), mode="r"), dtype=float).T


def net_benefit(follow_up: FollowUp, flagged: Mask, threshold: float) -> Measured:
    """Net benefit = P(flagged) × [F − (1 − F) t/(1 − t)], with F their observed risk. Source: Vickers and others 2008.

    >>> follow_up = FollowUp.of(Sample.of([1, 0, 1, 0, 0], [0.8, 0.5, 0.3, 0.4, 0.2], time=[1, 2, 3, 6, 7]), 5)
    >>> round(net_benefit(follow_up, follow_up.sample.prediction > 0.25, 0.25).value, 3)  # 4/5 × (5/8 − 1/8)
    0.4
    """
    design, chosen = follow_up.design, np.flatnonzero(flagged)
    group, share = follow_up.take(chosen), float(design.share @ flagged)
    if len(group) and group.unfinished:
        return follow_up.lacking(Reason("no_flagged_at_horizon"))
    risk, risk_rows = group.incidence if len(group) else (0.0, np.zeros(0))
    gain = (risk - threshold) / (1 - threshold)
    rows = gain * design.share * (flagged - share)
    rows[chosen] += share * risk_rows / (1 - threshold)
    measure = from_influence(share * gain + 0.0, rows, design, METHOD, bounds=(-math.inf, 1.0), events=follow_up.events)
    few = round(min(group.support.with_event, group.support.with_non_event)) < FEWEST_FOR_RISK
    measured = follow_up.support.demand(FEWEST_FOR_LOSS, measure)
    return sparse_if(few, measured, Reason("too_few_flagged"))


def interventions_avoided(follow_up: FollowUp, flagged: Mask, threshold: float) -> Measured:
    """Avoided = 100 (net benefit − that of treating all) (1 − t)/t. Source: Vickers and others 2008.

    >>> follow_up = FollowUp.of(Sample.of([1, 0, 1, 0, 0], [0.8, 0.5, 0.3, 0.4, 0.2], time=[1, 2, 3, 6, 7]), 5)
    >>> round(interventions_avoided(follow_up, follow_up.sample.prediction > 0.25, 0.25).value, 1)  # 300 (0.4 − 13/45)
    33.3
    """
    benefit = net_benefit(follow_up, flagged, threshold)
    if not isinstance(benefit, Measure) or not benefit.influence:
        return benefit
    if lacking := follow_up.unfinished or (None if threshold else follow_up.lacking(Reason("no_cost_to_avoid"))):
        return lacking
    (risk, risk_rows), design = follow_up.incidence, follow_up.design
    rows = -100 * risk_rows / threshold
    rows[design.starts] += 100 * (1 - threshold) / threshold * benefit.influence.value
    value = 100 * (benefit.value * (1 - threshold) - risk + threshold) / threshold
    measure = from_influence(value, rows, design, METHOD, bounds=(-math.inf, 100.0), events=follow_up.events)
    # Each event that the model clears weighs heavily, so it takes some to know their share.
    cleared = follow_up.take(~flagged).support
    few = benefit.sparse or round(min(cleared.with_event, cleared.with_non_event)) < FEWEST_FOR_RISK
    return sparse_if(few, measure, Reason("too_few_events"))
