"""Holds each claim against the interval bounds of every place where it must hold."""

import math
from collections.abc import Iterator
from dataclasses import replace

from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Key, Results, Verdict, terms
from reportgen.results.appraisal import VerdictName
from reportgen.spec import Claim, Spec
from reportgen.stats.measure import Interval

from .evidence import Evidence, simultaneous


def verdicts(evidence: Evidence) -> tuple[Verdict, ...]:
    spec = evidence.results.spec
    places = [(position, key) for position, claim in enumerate(spec.claims) for key in _places(evidence.results, claim)]
    family_size = sum(is_confirmatory(spec, spec.claims[position]) for position, _ in places)
    return tuple(_verdict(evidence, position, key, family_size) for position, key in places)


def is_confirmatory(spec: Spec, claim: Claim) -> bool:
    return not claim.exploratory and (claim.variable is None or spec.is_confirmatory(claim.variable))


def judge(claim: Claim, interval: Interval) -> VerdictName:
    (lower, upper), (least, most) = interval, _goal(claim)
    if upper < least or lower > most:
        return "not_met"
    return "met" if lower >= least and upper <= most else "inconclusive"


def facing(claim: Claim, interval: Interval) -> tuple[float, float]:
    """The bound that has least room, and the goal that it faces."""
    (lower, upper), (least, most) = interval, _goal(claim)
    if claim.at_most is None or (claim.at_least is not None and lower - least <= most - upper):
        return lower, least
    return upper, most


def _goal(claim: Claim) -> Interval:
    return (
        -math.inf if claim.at_least is None else claim.at_least,
        math.inf if claim.at_most is None else claim.at_most,
    )


def _verdict(evidence: Evidence, position: int, key: Key, family_size: int) -> Verdict:
    results = evidence.results
    claim, row = results.spec.claims[position], results.index.one(**key.key_fields)
    confirmatory = is_confirmatory(results.spec, claim)
    size = family_size if confirmatory else 1
    undecided = Verdict(
        **key.key_fields,
        claim=position,
        verdict="inconclusive",
        estimate=row.estimate if row else None,
        confidence=simultaneous(results.spec.statistics.level, size),
        confirmatory=confirmatory,
        post_hoc=bool(results.plan and position in results.plan.post_hoc_claims),
    )
    interval = evidence.interval(row, size)
    if row is None or interval is None:
        return replace(undecided, note=(row and row.note) or "there is no estimate with an interval")
    lower, upper, bound = (
        float(limit) if math.isfinite(limit) else None for limit in (*interval, facing(claim, interval)[0])
    )
    bounded = replace(undecided, lower=lower, upper=upper, bound=bound)
    if row.sparse:
        return replace(bounded, note=row.note or "too sparse for the interval to be trusted")
    return replace(bounded, verdict=judge(claim, interval))


def _places(results: Results, claim: Claim) -> Iterator[Key]:
    spec = results.spec
    if spec.metric(claim.metric).topic == "phenotypes" or not spec.models:
        yield from _phenotype_places(results, claim)
        return
    for endpoint in spec.endpoints:
        for cohort in spec.targets:
            if claim.outcome in (None, endpoint.key) and claim.cohort in (None, cohort.name):
                yield from _places_in(
                    results,
                    claim,
                    Key(analysis="", cohort=cohort.name, metric=claim.metric, outcome=endpoint.name),
                )


def _phenotype_places(results: Results, claim: Claim) -> Iterator[Key]:
    rows = results.index.select(
        analysis="phenotypes", metric=claim.metric, variable=claim.variable or "", term="", versus=""
    )
    keys = [row.key for row in rows if claim.cohort in (None, row.cohort) and claim.level in (None, row.level)]
    return iter(keys or [Key(analysis="phenotypes", cohort=claim.cohort or "", metric=claim.metric)])


def _places_in(results: Results, claim: Claim, place: Key) -> Iterator[Key]:
    topic = results.spec.metric(claim.metric).topic
    if claim.perturbation:
        yield from _matching(
            results, claim, replace(place, analysis="robustness", variable=claim.perturbation), "variable"
        )
    elif claim.adapted:
        yield from _matching(results, claim, replace(place, analysis="adaptation", term="adapted"), "variable")
    elif topic == "reference":
        yield from _matching(results, claim, replace(place, analysis="reference"))
    else:
        analysis = (
            "reliance" if topic == "reliance" else "accounting" if claim.metric == "no_result_rate" else "performance"
        )
        for whole in _matching(
            results, claim, replace(place, analysis=analysis, term=terms.of_claim(claim)), "variable"
        ):
            yield from _differences(results, claim, list(_levels(results, claim, whole)))


def _matching(results: Results, claim: Claim, wanted: Key, *further: str) -> list[Key]:
    """The rows of each model that has the metric. Without any, the claim still gets its verdict."""
    fields = ("analysis", "cohort", "metric", "term", "outcome", "versus", *further)
    rows = results.index.select(**{name: getattr(wanted, name) for name in fields})
    keys = [row.key for row in rows if not row.model or claim.model in (None, row.model)]
    has_outcome = results.index.select(cohort=wanted.cohort, outcome=wanted.outcome, model=claim.model or "")
    return keys or ([replace(wanted, model=claim.model or "")] if has_outcome or not claim.model else [])


def _levels(results: Results, claim: Claim, whole: Key) -> Iterator[Key]:
    if not claim.variable:
        yield whole
        return
    variable = next(variable for variable in results.variables if variable.name == claim.variable)
    if claim.level:
        levels = [terms.level_named(claim.level, variable.levels) or claim.level]
    else:
        rows = results.index.select(
            analysis="performance", cohort=whole.cohort, variable=variable.name, outcome=whole.outcome
        )
        seen = dict.fromkeys(row.level for row in rows if row.level not in (MISSING_LEVEL, MIXED_LEVEL))
        levels = list(variable.covered or seen)
    yield from (replace(whole, variable=variable.name, level=level) for level in levels)


def _differences(results: Results, claim: Claim, keys: list[Key]) -> list[Key]:
    minus = claim.minus
    if minus is None:
        return keys
    if minus.model:
        return [replace(key, analysis="comparison", versus=minus.model) for key in keys if key.model != minus.model]
    if minus.cohort:
        return [replace(key, analysis="transfer", versus=minus.cohort) for key in keys]
    levels = next(variable.levels for variable in results.variables if variable.name == claim.variable)
    baseline = terms.level_named(minus.level or "", levels) or terms.REST
    return [replace(key, analysis="subgroups", versus=baseline) for key in keys if key.level != baseline]
