"""Pools the measures that share a key."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen import catalogue
from reportgen.catalogue.reasons import NO_CASES, Reason
from reportgen.data.cohort import Study
from reportgen.metrics import Metric
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Key
from reportgen.spec import Spec
from reportgen.stats.contrasts import tested
from reportgen.stats.intervals import Scale
from reportgen.stats.measure import Interval, Measure, Measured, NotEstimable
from reportgen.stats.rubin import Pooled, pool, whole

from .. import sites
from ..recording import Recorded
from ..scoring import scorers

_WORST = "worst"
_DISTANCES = ("psi", "ks", "chi_square")  # they are tested, and may have a `versus`, but subtract nothing
_ABSENT = NotEstimable(NO_CASES, 0)


def pooled_measure(spec: Spec, key: Key, sets: Sequence[Measured]) -> Pooled:
    is_tested = any(isinstance(each, Measure) and each.interval and each.p_value is not None for each in sets)
    is_difference = (bool(key.versus) or is_tested) and key.metric not in _DISTANCES
    return pooled_as(spec.metric(key.metric), sets, is_difference)


def scale_and_range(metric: Metric, is_difference: bool) -> tuple[Scale, Interval]:
    least, most = metric.range
    return ("identity", (least - most, most - least)) if is_difference else (metric.scale, metric.range)


def pooled_as(metric: Metric, sets: Sequence[Measured], is_difference: bool = False) -> Pooled:
    pooled = pool(sets, *scale_and_range(metric, is_difference))
    measure = pooled.measured
    if measure is sets[0] or not isinstance(measure, Measure):
        return pooled
    if metric.style == "count" and not measure.interval:
        return Pooled(replace(measure, value=whole([each.value for each in sets if isinstance(each, Measure)])))
    if (
        is_difference
        and measure.interval
        and all(isinstance(each, Measure) and each.p_value is not None for each in sets)
    ):
        return pooled._replace(measured=tested(measure))
    return pooled


def pooled_rows(study: Study, sets: Sequence[Sequence[Recorded]]) -> list[Recorded]:
    """`study` is any one of the sets'. What is chosen from other estimates, or made of them, is so after pooling."""
    by_key: dict[Key, dict[int, Recorded]] = defaultdict(dict)
    for number, rows in enumerate(sets):
        for row in rows:
            key = replace(row.key, level="") if row.key.term == _WORST else row.key
            by_key[key][number] = row
    pooled: dict[Key, Recorded] = {}
    for key, found in by_key.items():
        if key.term == _WORST or (key.analysis == catalogue.SCAN and len(found) < len(sets)):
            continue
        measures = [found[number].measured if number in found else _ABSENT for number in range(len(sets))]
        measured, information = pooled_measure(study.spec, key, measures)
        pooled[key] = replace(next(iter(found.values())), measured=measured, missing_information=information)
    groups: dict[Key, dict[str, Recorded]] = defaultdict(dict)
    for key, row in pooled.items():
        if key.analysis == catalogue.PERFORMANCE and key.level and not key.term:
            groups[replace(key, level="")][key.level] = row
    worst = [row for key in by_key if key.term == _WORST for row in _worst(study.spec, key, groups)]
    summaries = list(_over_sites(study, groups)) if any(key.term == "sites_pooled" for key in pooled) else []
    anew = {"not_pooled", *(row.key.term for row in summaries)}
    kept = (row for key, row in pooled.items() if not (key.analysis == catalogue.SITES and key.term in anew))
    return [*kept, *worst, *summaries]


def _worst(spec: Spec, key: Key, groups: dict[Key, dict[str, Recorded]]) -> Iterator[Recorded]:
    shown = {
        level: row.measured
        for level, row in groups[replace(key, analysis=catalogue.PERFORMANCE, term="")].items()
        if isinstance(row.measured, Measure) and level not in (MISSING_LEVEL, MIXED_LEVEL)
        if _patients(groups, key, level, row.measured) >= spec.privacy.min_group_size
    }
    if len(shown) > 1:
        level = max(shown, key=lambda level: spec.metric(key.metric).shortfall(shown[level].value))
        yield Recorded(replace(key, level=level), replace(shown[level], note=Reason("chosen_afterwards")))


def _patients(groups: dict[Key, dict[str, Recorded]], key: Key, level: str, own: Measure) -> int:
    """Of the whole group, where the metric rests on a part of it."""
    everyone = groups.get(replace(key, analysis=catalogue.PERFORMANCE, term="", metric="prevalence"), {}).get(level)
    measure = everyone.measured if everyone and isinstance(everyone.measured, Measure) else own
    return measure.patients or measure.n


def _over_sites(study: Study, groups: dict[Key, dict[str, Recorded]]) -> Iterator[Recorded]:
    """Rubin's rules at each site come first, so that a site with much imputed weighs less (Burgess 2013)."""
    for scorer in scorers(study, study.targets):
        cohort = scorer.cohort
        if not (cohort.sites and sites.has_several(cohort)):
            continue
        place = {"cohort": cohort.name, "model": scorer.model.name, "variable": cohort.sites.name}
        by_site: dict[str, dict[str, Measured]] = defaultdict(dict)
        for metric in sites.pooled_metrics(scorer):
            for site, row in groups[Key(analysis=catalogue.PERFORMANCE, metric=metric, **place)].items():
                by_site[site][metric] = row.measured
        yield from sites.pooled(scorer, cohort.sites.name, by_site)
