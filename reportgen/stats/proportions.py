"""A proportion and its interval, for independent, clustered or weighted rows."""

import math
from typing import Literal, cast

import numpy as np

from reportgen.catalogue.methods import (
    CLOPPER_PEARSON,
    EFFECTIVE_SIZE,
    KORN_GRAUBARD,
    ONE_MORE_CASE,
    WALD,
    WILSON,
    Method,
)
from reportgen.catalogue.reasons import NO_CASES, Reason
from reportgen.metrics import guards
from reportgen.metrics.binary import FEWEST_CLUSTERS, FEWEST_FOR_WALD_PROPORTION

from .binomial import ClopperPearson, KornGraubard, Wilson
from .distributions import t_over_z
from .influence import sparse_if
from .intervals import UNIT, FurtherCase, Wald
from .measure import IntervalRule, Measure, Measured, NotEstimable
from .sample import Design, Mask
from .tally import Cells, Counted, OfCells, Sums, Tally

ProportionMethod = Literal["default", "wilson", "clopper_pearson", "korn_graubard", "wald", "logit"]

_MISSES, _HITS = 1, 2
_TOO_FEW_PATIENTS = Reason("too_few_patients")


def proportion(
    hit: Mask, design: Design, method: ProportionMethod = "default", typical_weight: float = 0.0
) -> Measured:
    """p = Σ w·hit / Σw, with se² = p(1 − p)/n, or K/(K − 1) Σu² over K patients if rows are not independent.

    `typical_weight` is that of the weighted sample from which these rows were picked.
    Source: Wilson 1927; Clopper and Pearson 1934; Korn and Graubard 1998.

    >>> share = proportion(np.arange(71) < 70, Design.independent(71))
    >>> [round(each, 3) for each in (share.value, *share.deciding(0.95))]
    [0.986, 0.924, 1.0]
    """
    tally = Tally.of(Sums(hit.astype(np.intp), 2, design))
    return of_cells(tally, _HITS, _HITS | _MISSES, method, len(hit) and typical_weight and typical_weight / tally.unit)


def of_cells(
    tally: Tally, hits: Cells, among: Cells, method: ProportionMethod, typical: float = 0.0, events: int | None = None
) -> Measured:
    """The same for the share of some cells among more.

    Clustered or weighted rows count at their effective size in every method. A case that weighted rows lack could
    weigh as much as a `typical` one, which is in the tally's unit.
    """
    if not (n := tally.rows[among]):
        return NotEstimable(NO_CASES, 0, events)
    misses, count, patients, total = among & ~hits, tally.rows[hits], tally.patients(among), tally.weight[among]
    is_weighted, is_clustered = tally.weights.differ[among], patients < n
    p = min(tally.weight[hits] / total, 1.0) if is_weighted and count < n else count / n
    influence = OfCells(tally, hits, misses, ((1 - p) / total, -p / total), 1 / n)
    variance, size, kish = p * (1 - p) / n, float(n), total * total / tally.product(among, among)
    if is_weighted or is_clustered:
        variance = influence.squares[0] * patients / max(patients - 1, 1)
        size = p * (1 - p) / variance if variance >= 1e-20 and 0 < p < 1 else kish
        # Without weights it lies between Kish's count of the patients and the rows.
        size = size if is_weighted else min(max(size, kish), n)
        influence.grain = 1 / size
    published = KornGraubard(p, size, n, patients)
    name, rule = KORN_GRAUBARD, cast(IntervalRule, published)
    is_by_design = method == "default" and bool(typical or is_weighted or is_clustered)
    if is_by_design:
        case = 1 / n, 1 / n
        if is_weighted or typical:
            case = _further_share(tally, misses, among, typical), _further_share(tally, hits, among, typical)
        name, rule = by_design(published, case, kish if is_clustered else math.inf)
    numerator = None if is_weighted else count
    measure = Measure(p, name, n, events, numerator, patients, math.sqrt(variance), rule, influence)
    measured = measure if is_by_design or method == "korn_graubard" else _named(measure, method, size)
    return sparse_if(is_clustered and patients < FEWEST_CLUSTERS, measured, _TOO_FEW_PATIENTS)


def fraction(hits: int, n: int, method: ProportionMethod = "default") -> Measure:
    """The same from the counts of independent cases.

    >>> [round(each, 3) for each in fraction(70, 71).deciding(0.95)]
    [0.924, 1.0]
    """
    measure = of_cells(Tally.of(Counted([n - hits, hits])), _HITS, _HITS | _MISSES, method)
    assert isinstance(measure, Measure)
    return measure.but(influence=None)


def by_design(published: KornGraubard, case: tuple[float, float], clusters: float) -> tuple[Method, IntervalRule]:
    """Korn and Graubard's interval where there are enough effective hits and misses.

    Otherwise each limit allows for one more case. `case` has its shares of the weight as a miss and as a hit; it
    counts for no less than one effective case, or half a cluster.
    """
    p, size = published.p, published.size
    if size * min(p, 1 - p) >= guards.HITS_FOR_KORN_GRAUBARD:
        return KORN_GRAUBARD, published
    size /= t_over_z(max(published.patients - 1, 1)) ** 2
    down, up = (max(share, 1 / size, 0.5 / clusters) for share in case)
    return ONE_MORE_CASE, FurtherCase(p, p * (1 - p) / size, down, up)


def _further_share(tally: Tally, side: Cells, among: Cells, typical: float) -> float:
    """The share of the weight that one more case on this side would have: Σw³/Σw², which sets a total's skewness."""
    typical, weights = max(typical, tally.typical_weight(among)), tally.weights
    return (weights.cubes[side] + typical**3) / (weights.squares[side] + typical**2) / tally.weight[among]


def _named(measure: Measure, method: ProportionMethod, size: float) -> Measured:
    p, se = measure.value, measure.se

    def at_size(name: Method) -> Method:
        return name if size == measure.n else EFFECTIVE_SIZE.of(name)

    if method == "clopper_pearson":
        return measure.but(method=at_size(CLOPPER_PEARSON), interval=ClopperPearson(p, size))
    if method in ("wald", "logit") and se and 0 < p < 1:
        name = WALD if method == "wald" else Method("logit_wald")
        rule = Wald(p, se, "identity" if method == "wald" else "logit", bounds=UNIT)
        few = method == "wald" and min(p, 1 - p) * size < FEWEST_FOR_WALD_PROPORTION
        return sparse_if(few, measure.but(method=name, interval=rule), Reason("too_few_for_wald"))
    measure = measure.but(method=at_size(WILSON), interval=Wilson(p, size))
    if method != "default":
        return measure
    few = round(min(p, 1 - p) * size) < guards.HITS_FOR_WILSON_PART
    return measure.but(exact=ClopperPearson(p, size), few_hits=few)
