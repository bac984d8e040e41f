"""Random-effects summaries of one metric over sites."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from reportgen.catalogue.methods import CLOPPER_PEARSON, COUNT, Method
from reportgen.catalogue.reasons import Reason
from reportgen.metrics import Metric

from .binomial import ClopperPearson
from .binomial_normal import binomial_normal
from .influence import sparse_if, transformed
from .intervals import RANGES, Scale, Wald
from .maps import Exp, Expit
from .measure import Measure, Measured, NotEstimable
from .reader_intervals import Widest
from .sample import Floats

Summary = dict[str, Measured]

METHOD = Method("hartung_knapp")
BINOMIAL_NORMAL = Method("binomial_normal")
_OF_A_SITE = ("random_effects", "prediction_interval")
_TERMS = (*_OF_A_SITE, "tau2", "i2")
_SMALL = Reason("small_sites")
LEAST_I2 = 0.5
"""Below this, τ² is too uncertain for the prediction interval to keep its level."""
FEWEST_DF = 5


@dataclass(frozen=True)
class RandomEffects:
    mean: float
    se: float
    tau2: float
    i2: float
    within: float
    """The typical variance within a site."""

    @property
    def prediction_se(self) -> float:
        """With t on k − 2 degrees of freedom it gives the interval for a new site (Higgins 2009)."""
        return float(np.sqrt(self.tau2 + self.se**2))


def is_share(metric: Metric) -> bool:
    return metric.style == "percent" and metric.scale == "logit" and metric.name != "balanced_accuracy"


def without_variance(measure: Measure) -> tuple[float, float]:
    """A site that ranks perfectly, or scores all alike, must still count.

    A perfect one gains half a case of the rarer outcome at a random rank. The variance is Hanley and McNeil's, in
    the symmetric form of Newcombe (2006).
    """
    events = measure.events or measure.n / 2
    others = max(measure.n - events, 1)
    margin = 0.25 / (min(events, others) + 1)
    a = min(max(measure.value, margin), 1 - margin)
    inflation = 1 + (measure.n / 2 - 1) * ((1 - a) / (2 - a) + a / (1 + a))
    return a, math.sqrt(a * (1 - a) * inflation / (events * others))


def on_scale(measure: Measure, metric: Metric) -> Measured:
    """The value and its standard error on the scale of pooling, by the delta method. A share is pooled as it is."""
    if is_share(metric):
        return measure if effective_size(measure) else NotEstimable(Reason("no_usable_variance"), 0)
    value, se, scale = measure.value, measure.se, metric.scale
    if scale == "logit" and (not se or value in (0, 1)):
        value, se = without_variance(measure)
    if not se or not math.isfinite(se) or not RANGES[scale][0] < value < RANGES[scale][1]:
        return NotEstimable(Reason("no_usable_variance"), measure.n, measure.events)
    if scale == "log":
        value, se = math.log(value), se / value
    elif scale == "logit":
        value, se = math.log(value / (1 - value)), se / (value * (1 - value))
    return Measure(value, measure.method, measure.n, measure.events, se=se)


def summarise(sites: Sequence[Measure], metric: Metric, claimed: Collection[str] = ()) -> dict[str, Measured]:
    """From each site's `on_scale`: the mean and the prediction on the natural scale, τ², I² and the count.

    The terms that are `claimed` get the guarded interval, on which a verdict may rest.
    """
    published, guarded = published_and_guarded(sites, metric)
    return published | {term: guarded[term] for term in claimed if term in guarded}


def published_and_guarded(sites: Sequence[Measure], metric: Metric) -> tuple[Summary, Summary]:
    k, n = len(sites), sum(site.n for site in sites)
    events = None if any(site.events is None for site in sites) else sum(site.events or 0 for site in sites)
    if is_share(metric):
        totals = [effective_size(site) for site in sites]
        both = _of_counts([site.value * total for site, total in zip(sites, totals, strict=True)], totals)
    elif k < 2:
        both = _too_few(k), {}
    else:
        values, variances = [site.value for site in sites], [(site.se or 0) ** 2 for site in sites]
        fit = random_effects(values, variances)
        fits = [fit, random_effects(values, _by_size(sites, variances))]
        both = _summary(fit, k, metric.scale, METHOD, Method("reml", detail=metric.scale)), {}
        both[1].update(_guarded(fits, k, metric.scale, Method("two_sets_of_weights").of(METHOD)))
        for found, term in product(both, _OF_A_SITE):
            if term in found:
                # The bias of the mean is held against the error of what is claimed.
                is_guarded_prediction = found is both[1] and term == "prediction_interval"
                error = math.sqrt(max(fit.tau2, fit.within) + fit.se**2) if is_guarded_prediction else fit.se
                found[term] = sparse_if(_are_small(sites, replace(fit, se=error), metric), found[term], _SMALL)
    published, guarded = ({term: replace(each, n=n, events=events) for term, each in found.items()} for found in both)
    return published, guarded


def summarise_counts(hits: Sequence[float], totals: Sequence[float]) -> dict[str, Measured]:
    """The same for a share, from each site's plain counts, by the binomial-normal model."""
    return {term: replace(each, n=round(sum(totals))) for term, each in _of_counts(hits, totals)[0].items()}


def _of_counts(hits: Sequence[float], totals: Sequence[float]) -> tuple[Summary, Summary]:
    """Maximum likelihood understates the variance of k sites by (k − 1)/k, which both intervals make up for.

    If no site has a miss, or none a hit, nothing shows a spread, and the interval is Clopper and Pearson's on the
    totals.
    """
    k, total = len(totals), sum(totals)
    if k < 2:
        return _too_few(k), {}
    if (share := sum(hits) / total) in (0, 1):
        found = _too_few(k) | dict.fromkeys(_TERMS, NotEstimable(Reason("no_spread_between_sites"), 0))
        found["random_effects"] = Measure(share, CLOPPER_PEARSON, 0, interval=ClopperPearson(share, total))
        return found, {}
    likeliest, unbiased = binomial_normal(hits, totals), k / (k - 1)
    p = Expit()(likeliest.mean)
    within = _typical(1 / (np.array(totals) * max(p * (1 - p), 1e-12)))
    i2 = likeliest.tau2 / (likeliest.tau2 + within)
    fit = RandomEffects(likeliest.mean, likeliest.se * math.sqrt(unbiased), likeliest.tau2 * unbiased, i2, within)
    found = _summary(fit, k, "logit", BINOMIAL_NORMAL, BINOMIAL_NORMAL)
    found["tau2"] = Measure(likeliest.tau2, BINOMIAL_NORMAL, 0)
    return found, _guarded([fit], k, "logit", BINOMIAL_NORMAL)


def _by_size(sites: Sequence[Measure], variances: Sequence[float]) -> list[float]:
    """Variances in inverse proportion to the sites' sizes, so that no site's weight moves with its estimate."""
    sizes = np.array([site.n for site in sites], float)
    if not sizes.all():
        return list(variances)
    return list(np.mean(sizes * variances) / sizes)


def _guarded(fits: Sequence[RandomEffects], k: int, scale: Scale, method: Method) -> Summary:
    """Each limit is the more cautious of the fits'. The estimate is the first's.

    A prediction takes τ² as no less than the typical variance within a site, below which it is hardly determined.
    Its degrees of freedom are Satterthwaite's for that τ², but from `FEWEST_DF` to k − 2.
    """

    def predicted(fit: RandomEffects) -> Wald:
        tau2 = max(fit.tau2, fit.within)
        df = (k - 1) * (tau2 / (tau2 + fit.within)) ** 2
        return Wald(fit.mean, math.sqrt(tau2 + fit.se**2), df=min(max(df, FEWEST_DF), k - 2))

    def widest(rules: list[Wald], method: Method) -> Measured:
        return _natural(Measure(fits[0].mean, method, 0, se=rules[0].se, interval=Widest(tuple(rules))), scale)

    found = {"random_effects": widest([Wald(fit.mean, fit.se, df=k - 1) for fit in fits], method)}
    if k > 2:
        found["prediction_interval"] = widest(list(map(predicted, fits)), Method("guarded_prediction"))
    return found


def effective_size(site: Measure) -> float:
    """The number of independent, unweighted cases that would give a site's share its precision.

    A paper, or a minimum cell size, may give the share without its count, which is then 0.
    """
    if site.numerator is not None and site.patients in (None, site.n):
        return site.n
    if site.se and 0 < site.value < 1:
        return min(site.value * (1 - site.value) / site.se**2, site.n or math.inf)
    return site.patients or site.n


def _too_few(k: int) -> dict[str, Measured]:
    return {"sites_pooled": Measure(k, COUNT, 0), **dict.fromkeys(_TERMS, NotEstimable(Reason("too_few_sites"), 0))}


def _summary(fit: RandomEffects, k: int, scale: Scale, method: Method, of_tau2: Method) -> dict[str, Measured]:
    """The caller fills in the counts."""

    def around_mean(se: float, df: int, method: Method) -> Measured:
        return _natural(Measure(fit.mean, method, 0, se=se, interval=Wald(fit.mean, se, df=df)), scale)

    prediction: Measured = NotEstimable(Reason("too_few_sites_to_predict"), 0)
    if k > 2:
        prediction = around_mean(fit.prediction_se, k - 2, Method("prediction_t"))
    return {
        "sites_pooled": Measure(k, COUNT, 0),
        "random_effects": around_mean(fit.se, k - 1, method),
        "prediction_interval": sparse_if(fit.i2 < LEAST_I2, prediction, Reason("uncertain_spread")),
        "tau2": Measure(fit.tau2, of_tau2, 0),
        "i2": Measure(fit.i2, Method("from_tau2"), 0),
    }


def _are_small(sites: Sequence[Measure], fit: RandomEffects, metric: Metric) -> bool:
    """A small site's weight moves with its estimate, which biases the mean by more than its error if many are small.

    Each rule compares the order of that bias with the standard error. Their factors come from the coverage study.
    """
    variances = np.array([site.se for site in sites]) ** 2
    typical = np.average(variances, weights=1 / (variances + fit.tau2))
    if metric.scale == "identity":
        events = np.mean([site.events or site.n for site in sites])
        return bool(2.5 * np.sqrt(typical / events) > fit.se)
    if metric.scale == "log":
        return bool(1.25 * typical > fit.se)
    distance_from_half = abs(math.tanh(fit.mean / 2))
    return bool(distance_from_half * typical > fit.se)


def _natural(measure: Measure, scale: Scale) -> Measured:
    if scale == "logit":
        return transformed(measure, Expit())
    if scale == "log":
        return transformed(measure, Exp())
    return measure


def random_effects(estimates: Sequence[float], variances: Sequence[float]) -> RandomEffects:
    """The mean of two or more sites, weighted by w = 1 / (v + τ²), with τ² by REML (Viechtbauer 2005).

    SE² = Σ w (y − mean)² / ((k − 1) Σ w), for t on k − 1 degrees of freedom (Hartung and Knapp 2001). That
    shrinks to nothing when sites agree by chance, so where τ² is 0 it is at least 1 / Σ w.
    I² = τ² / (τ² + s²), with Higgins and Thompson's typical within-site variance s².
    """
    y, v, k = np.array(estimates), np.array(variances), len(estimates)
    tau2 = _reml(y, v)
    w = 1 / (v + tau2)
    mean = w @ y / w.sum()
    dispersion = w @ (y - mean) ** 2 / (k - 1)
    se = np.sqrt((dispersion if tau2 else max(dispersion, 1)) / w.sum())
    return RandomEffects(float(mean), float(se), tau2, tau2 / (tau2 + _typical(v)), _typical(v))


def _typical(variances: Floats) -> float:
    """(k − 1) Σw / ((Σw)² − Σw²), with the divisor summed over pairs, which one precise site cannot cancel."""
    precision = 1 / variances
    return float((len(variances) - 1) * precision.sum() / (2 * precision[1:] @ precision[:-1].cumsum()))


def _reml(y: Floats, v: Floats) -> float:
    """Searches ever finer grids, since the restricted likelihood can have two peaks and iteration can cycle."""
    grid = np.append(0, np.geomspace(v.min() / 1e3, np.ptp(y) ** 2 + v.max(), 200))
    for _ in range(6):
        w = 1 / (v + grid[:, None])
        total = w.sum(axis=1)
        residual = y - (w @ y / total)[:, None]
        best = int(np.argmax(np.log(w).sum(axis=1) - np.log(total) - (w * residual**2).sum(axis=1)))
        tau2 = float(grid[best])
        grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 33)
    return tau2 if tau2 > v.min() * 1e-6 else 0.0
