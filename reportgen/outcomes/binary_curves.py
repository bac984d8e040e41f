"""The curves of a binary outcome. No point, and no step between two, stands for fewer than five patients."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen import catalogue
from reportgen.catalogue.methods import Method
from reportgen.results import Curve
from reportgen.stats.calibration_curve import CalibrationCurve
from reportgen.stats.confusion import AtPrevalence, treat_all
from reportgen.stats.distributions import normal_quantile
from reportgen.stats.measure import Measure, Measured
from reportgen.stats.ranking import from_here_up
from reportgen.stats.rule import Rules
from reportgen.stats.sample import Floats, run_starts
from reportgen.stats.thinning import FEWEST, Crowd, round_grid

from .binary_metrics import Fits, at_prevalence

_POINTS = 100
_FEWEST_TO_SMOOTH = 20
_WIDEST_GAP = 0.4  # of the range of risks
_GROUPS = 10
_THRESHOLDS = np.arange(1, 100) / 100  # division gives the doubles that 0.01 to 0.99 are read as
_RISKS_OF_A_LINE = _THRESHOLDS[::3]


def curve(metric: str, x: Floats, y: Floats, limits: Floats | None = None, method: Method | None = None) -> Curve:
    lower, upper = ((), ()) if limits is None else map(tuple, limits.T.tolist())
    xs, ys = tuple(x.tolist()), tuple(y.tolist())
    return Curve(analysis=catalogue.PERFORMANCE, metric=metric, method=method, x=xs, y=ys, lower=lower, upper=upper)


def curve_through(metric: str, x: Sequence[float], points: Sequence[Measured], level: float) -> Iterator[Curve]:
    """With a band if every point has an interval. Points without an estimate are left out."""
    kept = [(at, point) for at, point in zip(x, points, strict=True) if isinstance(point, Measure)]
    if kept:
        limits = Rules.of([point.interval for _, point in kept if point.interval])(level)
        at, values = np.array([(at, point.value) for at, point in kept]).T
        yield curve(metric, at, values, limits if len(limits) == len(kept) else None, kept[0][1].method)


def roc(evidence: Fits) -> Iterator[Curve]:
    finds, false_alerts = _flagged_shares(evidence)
    if len(finds) > 1:
        yield curve("roc", np.append(0, false_alerts / false_alerts[-1]), np.append(0, finds / finds[-1]))


def precision_recall(evidence: Fits) -> Iterator[Curve]:
    finds, false_alerts = _flagged_shares(evidence)
    if len(finds) > 1:
        yield curve("precision_recall", finds / finds[-1], finds / (finds + false_alerts))


def calibration_curve(evidence: Fits) -> Iterator[Curve]:
    if evidence.curve.loess.smooth:
        yield from smooth_curve(evidence.curve, evidence.statistics.level)


def smooth_curve(smooth: CalibrationCurve, level: float) -> Iterator[Curve]:
    """On round risks, in one piece for each stretch that has patients close by on both sides."""
    sample = smooth.ranking.sample
    crowd = Crowd.of(sample.prediction, sample.design)
    if not (span := crowd.inner_range) or crowd.patients < _FEWEST_TO_SMOOTH:
        return
    grid = round_grid(*span, _POINTS)
    dense = np.array([crowd.width_around(risk) <= _WIDEST_GAP * (span[1] - span[0]) for risk in grid])
    stretches = np.split(np.arange(len(grid)), run_starts(dense)[1:])
    for number, risks in enumerate((grid[each] for each in stretches if len(each) > 1 and dense[each[0]]), 1):
        fitted, se = smooth.at(risks)
        band = fitted[:, None] + normal_quantile(level) * np.outer(se, [-1, 1])
        piece = curve("calibration_curve", risks, fitted.clip(0, 1), band.clip(0, 1), smooth.smoother)
        yield replace(piece, term=f"piece={number}" if number > 1 else "")


def calibration_groups(evidence: Fits, prevalence: float | None) -> Iterator[Curve]:
    """Observed against mean risk in tenths of the cases. Equal risks stay together."""
    risk, crowd = evidence.sample.prediction, evidence.crowd
    if crowd.patients < FEWEST:
        return
    group = np.searchsorted(crowd.keep(crowd.quantiles(_GROUPS)), risk, side="right")
    groups = group.max() + 1
    weight = evidence.at_prevalence(prevalence).sample.design.share
    tables = evidence.tables(group, np.identity(groups, bool), [evidence.threshold] * groups)
    observed = [(AtPrevalence(table, prevalence) if prevalence else table).ppv for table in tables]
    expected = np.bincount(group, weight * risk) / np.bincount(group, weight)
    for points in curve_through("calibration_groups", expected.tolist(), observed, evidence.statistics.level):
        yield replace(points, n=tuple(np.bincount(group).tolist()))


def decision_curve(
    evidence: Fits, declared: Sequence[float], strictly_above: bool, prevalence: float | None
) -> Iterator[Curve]:
    """At whole percentages and the declared thresholds, whose counts the tables give anyway."""
    thresholds = evidence.crowd.keep(_THRESHOLDS, declared, repeats=True, strictly_above=strictly_above).tolist()
    passed = np.searchsorted(thresholds, evidence.sample.prediction, "left" if strictly_above else "right")
    # The curve ends at the first threshold that flags nobody, or at the last declared one.
    del thresholds[max([passed.max(), *map(thresholds.index, declared)]) + 1 :]
    flagged = np.arange(len(thresholds) + 1) > np.arange(len(thresholds))[:, None]
    model = [at_prevalence(table, prevalence).net_benefit for table in evidence.tables(passed, flagged, thresholds)]
    events = at_prevalence(evidence.own_table, prevalence).event_share
    for term, points in (("", model), ("treat_all", [treat_all(events, threshold) for threshold in thresholds])):
        for each in curve_through("decision_curve", thresholds, points, evidence.statistics.level):
            yield replace(each, term=term)


def decision_line(benefit: Callable[[str, float], Measured], declared: float, level: float) -> Iterator[Curve]:
    """Of a rule with one cut-off: as far as its net benefit is positive, and at least to the declared risk."""
    points: dict[float, Measured] = {}
    for risk in sorted({*_RISKS_OF_A_LINE.tolist(), declared}):
        point = benefit("net_benefit", risk)
        points[risk] = replace(point, influence=None) if isinstance(point, Measure) else point
        if risk >= declared and not (isinstance(point, Measure) and point.value > 0):
            break
    yield from curve_through("decision_curve", list(points), list(points.values()), level)
    treating_all = [benefit("net_benefit_treat_all", risk) for risk in points]
    for line in curve_through("decision_curve", list(points), treating_all, level):
        yield replace(line, term="treat_all")


def _flagged_shares(evidence: Fits) -> tuple[Floats, Floats]:
    """The weight of events, and of non-events, flagged at falling cuts that are evenly spread along the ROC."""
    ranking = evidence.ranking
    finds, false_alerts = from_here_up(ranking.events), from_here_up(ranking.non_events)
    along = 1 - (finds / finds[0] + false_alerts / false_alerts[0]) / 2
    steps = np.unique(np.searchsorted(along, np.arange(1, _POINTS) / _POINTS).clip(max=len(along) - 1))
    cuts = evidence.crowd.keep(ranking.scores[steps])
    steps = np.append(0, np.searchsorted(ranking.scores, cuts))[::-1]
    return finds[steps], false_alerts[steps]
