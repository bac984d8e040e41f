"""A proportion and its interval, for independent, clustered or weighted rows."""

import math
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from reportgen.metrics.binary import FEWEST_CLUSTERS, FEWEST_FOR_WALD_PROPORTION

from .distributions import beta_quantile, normal_quantile, t_quantile
from .influence import sparse_if
from .intervals import UNIT, wald, widest, with_further_case
from .measure import Influence, Interval, IntervalRule, Measure, Measured, NotEstimable
from .sample import Design, Mask

ProportionMethod = Literal["default", "wilson", "clopper_pearson", "korn_graubard", "wald", "logit"]

WILSON = "Wilson"
CLOPPER_PEARSON = "Clopper–Pearson"
KORN_GRAUBARD = "Korn–Graubard"
GUARDED = "guarded Korn–Graubard"
_NEAR_AN_END = 0.3


def proportion(
    hit: Mask, design: Design, method: ProportionMethod = "default", typical_weight: float = 0.0
) -> Measured:
    """p = Σ w·hit / Σw, with se² = p(1 − p)/n, or K/(K − 1) Σu² over K patients if rows are not independent.

    Clustered or weighted rows count at their effective size in every method. `typical_weight` is that of
    the weighted sample from which these rows were picked: a case that they lack could weigh as much.
    """
    n, count = len(hit), int(np.count_nonzero(hit))
    if not n:
        return NotEstimable("no cases", 0)
    p = min(float(design.share @ hit), 1.0) if design.weighted and count < n else count / n
    parts, patients = design.by_patient(design.share * (hit - p)), design.patients
    independent = not (design.clustered or design.weighted)
    variance = p * (1 - p) / n if independent else float(parts @ parts) * patients / max(patients - 1, 1)
    size = n if independent else _effective_size(p, variance, design)
    measure = Measure(
        p,
        WILSON,
        n,
        numerator=None if design.weighted else count,
        patients=patients,
        se=math.sqrt(variance),
        influence=Influence(design.ids, parts, grain=1 / size),
    )
    if method == "korn_graubard":
        measured: Measured = replace(measure, method=KORN_GRAUBARD, interval=korn_graubard(p, size, n, patients))
    elif method == "default" and (typical_weight or not independent):
        down, up = (_further_share(side, design, typical_weight) for side in (~hit, hit))
        clusters = design.effective_patients if design.clustered else math.inf
        rule = guarded(korn_graubard(p, size, n, patients), p, variance, (down, up), clusters)
        measured = replace(measure, method=GUARDED, interval=rule)
    else:
        measured = _named(measure, method, size)
    return sparse_if(design.clustered and patients < FEWEST_CLUSTERS, measured, "too few patients")


def wilson(p: float, n: float, level: float) -> Interval:
    """[p + z²/2n ± z √(p(1 − p)/n + z²/4n²)] / (1 + z²/n) (Wilson 1927)."""
    k = normal_quantile(level) ** 2 / n
    reach = math.sqrt(k * p * (1 - p) + k * k / 4)
    lower, upper = (p + k / 2 - reach) / (1 + k), (p + k / 2 + reach) / (1 + k)
    return lower if p > 0 else 0.0, upper if p < 1 else 1.0


def clopper_pearson(p: float, n: float, level: float) -> Interval:
    """The beta quantiles B(α/2; x, n − x + 1) and B(1 − α/2; x + 1, n − x) (Clopper and Pearson 1934)."""
    return _exact_lower(p, n, level), 1 - _exact_lower(1 - p, n, level)


def _exact_lower(p: float, n: float, level: float) -> float:
    return beta_quantile((1 - level) / 2, p * n, (1 - p) * n + 1) if p * n > 0 else 0.0


def _strict_wilson(p: float, n: float, level: float) -> Interval:
    """A Wilson limit that runs towards a nearby 0 or 1 is too short. The exact one is not."""
    lower, upper = wilson(p, n, level)
    if lower < _NEAR_AN_END:
        lower = min(lower, _exact_lower(p, n, level))
    if 1 - upper < _NEAR_AN_END:
        upper = max(upper, 1 - _exact_lower(1 - p, n, level))
    return lower, upper


def _effective_size(p: float, variance: float, design: Design) -> float:
    """p(1 − p)/variance. Without weights it lies between Kish's count of the patients and the rows."""
    if variance < 1e-20 or not 0 < p < 1:
        return design.effective_patients
    size = p * (1 - p) / variance
    return size if design.weighted else min(max(size, design.effective_patients), len(design))


def korn_graubard(p: float, size: float, rows: int, patients: int) -> IntervalRule:
    """Clopper–Pearson at the effective size times (t for rows / t for patients)² (Korn and Graubard 1998)."""

    def limits(level: float) -> Interval:
        at = max(level, 0.5)
        shrink = t_quantile(at, max(rows - 1, 1)) / t_quantile(at, max(patients - 1, 1))
        return clopper_pearson(p, size * shrink**2, level)

    return limits


def guarded(rule: IntervalRule, p: float, variance: float, case: tuple[float, float], clusters: float) -> IntervalRule:
    """Widened for one more case, with these shares of the weight as a miss and as a hit, or half a cluster."""
    down, up = (max(share, 0.5 / clusters) for share in case)
    return widest(rule, with_further_case(p, variance, down, up))


def _further_share(side: Mask, design: Design, typical_weight: float) -> float:
    """The share of the weight that one more case on this side would have: Σw³/Σw², which sets a total's skewness."""
    typical = max(typical_weight, design.typical_weight)
    on_side = design.weight * side
    squares = (on_side / typical) ** 2
    return float((squares @ on_side + typical) / (squares.sum() + 1) / design.weight.sum())


def _named(measure: Measure, method: ProportionMethod, size: float) -> Measured:
    p, se = measure.value, measure.se
    suffix = "" if size == measure.n else " at the effective sample size"
    if method == "clopper_pearson":
        return replace(measure, method=CLOPPER_PEARSON + suffix, interval=partial(clopper_pearson, p, size))
    if method in ("wald", "logit") and se and 0 < p < 1:
        name = "Wald" if method == "wald" else "Wald on the logit scale"
        rule = wald(p, se, "identity" if method == "wald" else "logit", bounds=UNIT)
        few = method == "wald" and min(p, 1 - p) * size < FEWEST_FOR_WALD_PROPORTION
        return sparse_if(few, replace(measure, method=name, interval=rule), "too few cases for a Wald interval")
    return replace(
        measure,
        method=WILSON + suffix,
        interval=partial(wilson, p, size),
        strict=partial(_strict_wilson, p, size) if method == "default" else None,
    )
