"""Sensitivity and specificity pooled jointly over the sites, with their regions."""

import math
from dataclasses import replace

import numpy as np

from reportgen import catalogue
from reportgen.catalogue.methods import Method
from reportgen.catalogue.reasons import Reason
from reportgen.results import Curve, Key
from reportgen.results.combination import BIVARIATE, BIVARIATE_CORRELATION, BIVARIATE_TAU2
from reportgen.stats.influence import transformed
from reportgen.stats.intervals import Wald
from reportgen.stats.maps import Expit
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.random_effects import effective_size

from .pool import Pool
from .site import RATES
from .together import HIDDEN_AT_SITES

_METHOD = Method("bivariate")


def pooled(pool: Pool, whole: Key) -> tuple[list[tuple[Key, Measured]], list[Curve]]:
    """The sites that hide a count are the extreme ones, so with any of them there is no fit."""
    from reportgen.stats.bivariate import FEWEST_SITES, bivariate  # SciPy's optimiser takes a while to load.

    for metrics in RATES:
        keys = [replace(whole, metric=metric) for metric in metrics]
        if sites := [site for site in pool.sites if all(at in site.rows for at in keys)]:
            break
    else:
        return [], []
    rows = [replace(at, analysis=catalogue.SITES, term=BIVARIATE) for at in keys]
    measures = [[pool.at_site(site, at) for at in keys] for site in sites]
    counts = np.array([[_counts(each) for each in own] for own in measures])
    counts = counts[counts[..., 1].any(axis=1)]
    if any(site.rows[at].suppressed for site in sites for at in keys):
        return [(at, NotEstimable(HIDDEN_AT_SITES, 0)) for at in rows], []
    if len(counts) < FEWEST_SITES or not (fit := bivariate(counts[..., 0], counts[..., 1])):
        reason = Reason("too_few_sites_for_bivariate" if len(counts) < FEWEST_SITES else "no_convergence")
        return [(at, NotEstimable(reason, 0)) for at in rows], []
    note = None if fit.is_correlated else Reason("separate_models")
    found: list[tuple[Key, Measured]] = []
    for side, at in enumerate(rows):
        mean, se = float(fit.mean[side]), math.sqrt(fit.covariance[side, side])
        logit = Measure(mean, _METHOD, sum(own[side].n for own in measures), se=se, interval=Wald(mean, se), note=note)
        found.append((at, transformed(logit, Expit())))
        found.append((replace(at, term=BIVARIATE_TAU2), Measure(float(fit.between[side, side]), _METHOD, logit.n)))
    if fit.is_correlated:
        found.append((replace(rows[0], term=BIVARIATE_CORRELATION), Measure(fit.correlation, _METHOD, logit.n)))
    blank = Curve(analysis=catalogue.SITES, x=(), y=(), method=_METHOD)
    regions = []
    for metric, of_new_site in (("confidence_region", False), ("prediction_region", True)):
        hit, miss = fit.region(pool.spec.statistics.level, of_new_site)
        regions.append(replace(blank, metric=metric, x=tuple((1 - miss).tolist()), y=tuple(hit.tolist())))
    return found, regions


def _counts(share: Measured) -> tuple[float, float]:
    """Hits and total. A site without cases of one kind still tells of the other."""
    if isinstance(share, NotEstimable):
        return 0.0, 0.0
    return share.value * effective_size(share), effective_size(share)
