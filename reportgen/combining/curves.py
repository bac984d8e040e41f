"""Calibration and decision curves: each site's own, and those of all sites together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen import catalogue
from reportgen.catalogue.methods import Method
from reportgen.outcomes.binary_curves import curve, curve_through
from reportgen.results import Curve, Key
from reportgen.stats.proportions import fraction
from reportgen.stats.sample import Floats

from .pool import Pool
from .site import Site

_BY_SITE = ("calibration_groups", "decision_curve", "value_groups", "class_calibration_groups")
_GROUPS = 10
_THRESHOLDS = np.arange(1, 100) / 100


def combined(pool: Pool, whole: Key) -> Iterator[Curve]:
    """A curve of all sites is given only if every hospital has its own."""
    hospitals = [site for site in pool.sites if site.results]
    by_kind: dict[tuple[str, str], list[tuple[Site, Curve]]] = {}
    for site in hospitals:
        for own in site.curves:
            is_wanted = (own.model, own.outcome) == (whole.model, whole.outcome) and own.metric in _BY_SITE
            if is_wanted and own.x and not own.variable and own.term != "treat_all":
                by_kind.setdefault((own.metric, own.term), []).append((site, own))
                yield replace(own, analysis=catalogue.SITES, variable=pool.column, level=site.name, lower=(), upper=())
    if any(site.summaries[whole.outcome].weighted for site in hospitals):
        return
    for (metric, term), curves in by_kind.items():
        if len(curves) == len(hospitals):
            found = _decision(whole, curves) if metric == "decision_curve" else _groups(pool, whole, curves)
            yield from (replace(each, term=each.term or term) for each in found)


def _groups(pool: Pool, whole: Key, curves: Sequence[tuple[Site, Curve]]) -> Iterator[Curve]:
    """The sites' groups in the order of their mean predictions, joined into tenths of all cases."""
    parts = [_all_groups(site, whole, own) for site, own in curves]
    if any(part is None for part in parts):
        return
    points = np.concatenate([part for part in parts if part is not None])
    x, y, n = points[np.argsort(points[:, 0], kind="stable")].T
    # Equal predictions stay together.
    before = (np.cumsum(n) - n)[np.searchsorted(x, x)]
    group = np.unique((before + n[np.searchsorted(x, x)] / 2) * _GROUPS // n.sum(), return_inverse=True)[1]
    sizes = np.bincount(group, n)
    means, observed = np.bincount(group, n * x) / sizes, np.bincount(group, n * y)
    metric, endpoint = curves[0][1].metric, next(end for end in pool.spec.endpoints if end.name == whole.outcome)
    is_simple = not any(site.summaries[whole.outcome].clustered for site, _ in curves)
    if is_simple and not endpoint.outcome.time and metric != "value_groups":
        shares = [fraction(round(hits), round(size), "default") for hits, size in zip(observed, sizes, strict=True)]
        found = next(curve_through(metric, means.tolist(), shares, pool.spec.statistics.level))
    else:
        found = curve(metric, means, observed / sizes, method=Method("mean_of_sites"))
    yield replace(found, n=tuple(map(round, sizes)))


def _all_groups(site: Site, whole: Key, own: Curve) -> Floats | None:
    """Mean prediction, mean outcome and size. The groups that a site hides are one more, from its totals."""
    points = np.array([own.x, own.y, own.n], float).T
    row = site.rows.get(
        replace(whole, metric="mae" if own.metric == "value_groups" else "observed_expected", term=own.term)
    )
    if row is None or row.n is None:
        return None
    if (rest := row.n - sum(own.n)) <= 0:
        return points
    if not (row.events and row.estimate) or replace(whole, metric="observed_risk") in site.rows:
        return None
    expected, observed = np.array([row.events / row.estimate, row.events]) - points[:, 2] @ points[:, :2]
    return np.vstack([points, [expected / rest, min(max(observed / rest, 0), 1), rest]])


def _decision(whole: Key, curves: Sequence[tuple[Site, Curve]]) -> Iterator[Curve]:
    """Net benefit is a mean over cases. Between the thresholds that a site stored, its own is interpolated."""
    last = max(own.x[-1] for _, own in curves)
    shared = set.intersection(*(set(own.x) for _, own in curves))
    grid = np.array(sorted({*_THRESHOLDS[last >= _THRESHOLDS].tolist(), *shared}))
    total, events, benefit = 0, 0.0, np.zeros(len(grid))
    for site, own in curves:
        rows = (site.rows.get(replace(whole, metric=metric)) for metric in ("prevalence", "observed_risk"))
        risk = next(filter(None, rows), None)
        if risk is None or risk.estimate is None or not risk.n:
            return
        points = dict(zip(own.x, own.y, strict=True))
        points = {0.0: risk.estimate} | points
        benefit += risk.n * np.interp(grid, list(points), list(points.values()), right=0.0)
        total, events = total + risk.n, events + risk.n * risk.estimate
    method = Method("mean_of_sites")
    yield curve("decision_curve", grid, benefit / total, method=method)
    yield replace(curve("decision_curve", grid, (events / total - grid) / (1 - grid), method=method), term="treat_all")
