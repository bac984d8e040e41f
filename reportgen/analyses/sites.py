"""Whether a pooled figure rests on site, and what to expect at a new site."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen import catalogue
from reportgen.catalogue.methods import Method
from reportgen.catalogue.reasons import NO_CASES, Reason
from reportgen.data.cohort import Cohort, Study, had_event
from reportgen.metrics import Metric
from reportgen.results.combination import OF_A_SITE
from reportgen.spec import Spec
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.random_effects import on_scale, summarise
from reportgen.stats.sample import Ints, Sample
from reportgen.stats.site_effect import within_and_gap

from .counting import count
from .recording import Recorded
from .scoring import Scorer, scorers

_ALSO_POOLED = ("observed_expected", "calibration_intercept", "calibration_slope", "sensitivity", "specificity")
_NOBODY = NotEstimable(NO_CASES, 0)


def analyse(study: Study) -> Iterator[Recorded]:
    for scorer in scorers(study, study.targets):
        cohort = scorer.cohort
        if cohort.sites and has_several(cohort):
            sites = {name: cohort.sites.members[name] for name in cohort.summary.sites}
            if ranking := scorer.assessor.ranking:
                for term, measured in ranking_within_sites(scorer, ranking, list(sites.values())).items():
                    yield scorer.record(catalogue.SITES, measured, metric=ranking, term=term)
            for site, rows in cohort.sites.members.items():
                if len(rows):
                    size = count(scorer, scorer.rows(rows))
                    yield scorer.record(catalogue.SITES, size, variable=cohort.sites.name, level=site, metric="count")


def has_several(cohort: Cohort) -> bool:
    return len(cohort.summary.sites) > 1


def by_site(scorer: Scorer, sites: list[Ints]) -> tuple[Sample, list[Ints]]:
    """The cases whose site is known, and each site's rows among them."""
    sites = [scorer.rows(rows) for rows in sites]
    rows = np.sort(np.concatenate(sites))
    return scorer.sample(rows), [np.searchsorted(rows, site) for site in sites]


def ranking_within_sites(scorer: Scorer, metric: str, sites: list[Ints]) -> dict[str, Measured]:
    sample, strata = by_site(scorer, sites)
    pooled = scorer.assessor.measure(sample, [metric])[metric]
    within, gap = within_and_gap(pooled, scorer.assessor.within_strata, sample, strata)
    site_only = _site_only(scorer, metric, sample, strata)
    return {"pooled": pooled, "within_site": within, "site_only": site_only, "pooled_minus_within_site": gap}


def _site_only(scorer: Scorer, metric: str, sample: Sample, strata: list[Ints]) -> Measured:
    """Every case is scored by its site's event rate, per unit of follow-up up to the horizon where there is one."""
    weight, rate = sample.design.weight, np.zeros(sample.prediction.shape)
    horizon = scorer.study.endpoint.horizon
    event = had_event(sample.outcome, sample.time, horizon)
    if rate.ndim > 1:
        event = np.equal(sample.outcome[:, None], np.arange(len(scorer.study.endpoint.outcome.classes)))
    exposure = weight if sample.time is None else weight * np.minimum(sample.time, horizon or np.inf)
    for rows in strata:
        rate[rows] = weight[rows] @ event[rows] / (exposure[rows].sum() or 1)
    measured = scorer.assessor.measure(replace(sample, prediction=rate), [metric])[metric]
    if isinstance(measured, NotEstimable):
        return measured
    note = Reason("flattered_ranking")
    return Measure(measured.value, Method("site_rates"), measured.n, measured.events, note=note)


def pooled_metrics(scorer: Scorer) -> list[str]:
    return metrics_to_pool(scorer.study.spec, scorer.headline, scorer.metrics)


def metrics_to_pool(spec: Spec, headline: Sequence[str], metrics: Sequence[str]) -> list[str]:
    further = {*_ALSO_POOLED, *(claim.metric for claim in spec.claims if claim.at)}
    return [*headline, *(metric for metric in metrics if metric in further and metric not in headline)]


def pooled(scorer: Scorer, variable: str, at_sites: Mapping[str, Mapping[str, Measured]]) -> Iterator[Recorded]:
    """Summaries of what the analysis of groups has measured at each site that has cases."""
    spec, record = scorer.study.spec, partial(scorer.record, catalogue.SITES)
    for metric in pooled_metrics(scorer):
        own = {site: at_sites.get(site, {}).get(metric, _NOBODY) for site in scorer.cohort.summary.sites}
        left_out, summary = over_sites(spec, spec.metric(metric), own)
        for site, why in left_out.items():
            yield record(why, variable=variable, level=site, metric=metric, term="not_pooled")
        yield from (record(measured, metric=metric, term=term) for term, measured in summary.items())


def pooled_again(scorer: Scorer, metric: str, term: str) -> Measured:
    """One summary, from a scorer with other weights or results."""
    spec, cohort = scorer.study.spec, scorer.cohort
    assert cohort.sites
    own = {site: scorer.one(metric, within=cohort.sites.members[site]) for site in cohort.summary.sites}
    return over_sites(spec, spec.metric(metric), own)[1][term]


def over_sites(
    spec: Spec, metric: Metric, at_sites: Mapping[str, Measured], may_be_claimed: bool = True
) -> tuple[dict[str, NotEstimable], dict[str, Measured]]:
    """The sites that cannot contribute, each with the reason; and the summary of the others."""
    entries = {site: _entry(metric, measured, spec.statistics.min_site_events) for site, measured in at_sites.items()}
    claimed = [OF_A_SITE[claim.at] for claim in spec.claims if claim.at and claim.metric == metric.name]
    usable = [entry for entry in entries.values() if isinstance(entry, Measure)]
    left_out = {site: entry for site, entry in entries.items() if isinstance(entry, NotEstimable)}
    return left_out, summarise(usable, metric, claimed if may_be_claimed else ())


def _entry(metric: Metric, measured: Measured, fewest: int) -> Measured:
    """A site's estimate on the scale of pooling, or why it cannot contribute."""
    if isinstance(measured, NotEstimable):
        return measured
    counts = {metric.rests_on: measured.n}
    if metric.rests_on == "events" and measured.events is not None and metric.style != "percent":
        counts = {"events": measured.events, "non-events": measured.n - measured.events}
    for kind, number in counts.items():
        # A paper, or a minimum cell size, may give an estimate without its counts.
        if measured.n and number < fewest:
            return NotEstimable(Reason("too_few", detail=kind), measured.n, measured.events)
    return on_scale(measured, metric)
