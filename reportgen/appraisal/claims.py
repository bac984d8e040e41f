"""Holds each claim against the interval bounds of every place where it must hold."""

import math
from collections.abc import Iterator
from dataclasses import replace

from reportgen.metrics.phenotypes import EFFECTS
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Key, Results, Variable, Verdict, terms
from reportgen.results.appraisal import VerdictName
from reportgen.results.phenotypes import SPLITS
from reportgen.spec import Claim, Spec
from reportgen.spec.phenotype_checks import is_phenotype_claim
from reportgen.stats.measure import Interval

from .evidence import Evidence, simultaneous
from .places import whole_cohort_keys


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
        return replace(undecided, note=(row and row.note) or _why_undecided(results, key))
    lower, upper, bound = (
        float(limit) if math.isfinite(limit) else None for limit in (*interval, facing(claim, interval)[0])
    )
    bounded = replace(undecided, lower=lower, upper=upper, bound=bound)
    if row.sparse:
        return replace(bounded, note=row.note or "too sparse for the interval to be trusted")
    return replace(bounded, verdict=judge(claim, interval))


def _why_undecided(results: Results, key: Key) -> str:
    if key.analysis == SPLITS and key.level:
        return "this split has no estimate for the class"
    if key.variable not in (variable.name for variable in results.variables) or key.analysis == "robustness":
        return "there is no estimate with an interval"
    if not key.level:
        return "the cohort has no level of this variable to hold the claim against"
    rows = results.index.select(
        analysis="performance", cohort=key.cohort, variable=key.variable, level=key.level, outcome=key.outcome
    )
    return "there is no estimate with an interval" if any(row.note != terms.ABSENT for row in rows) else terms.ABSENT


def _places(results: Results, claim: Claim) -> Iterator[Key]:
    spec = results.spec
    if is_phenotype_claim(spec, claim):
        yield from _phenotype_places(results, claim)
        return
    for whole in whole_cohort_keys(spec, claim):
        yield from _subtracted(results, claim, _levels(results, claim, whole))


def _phenotype_places(results: Results, claim: Claim) -> Iterator[Key]:
    """Every split and class, with or without a row, so that no claim is met by a split's lacking a class or outcome."""
    study, plan = results.phenotypes, results.spec.phenotypes
    assert study
    assert plan
    classes = {split.label: {*split.classes, *range(study.classes)} for split in study.splits}
    for cohort in [claim.cohort] if claim.cohort else classes:
        whole = Key(analysis=SPLITS, cohort=cohort, metric=claim.metric, variable=claim.variable or "")
        numbers = classes.get(cohort, set()) if claim.variable and claim.metric != "psi" else set()
        each = [str(n) for n in sorted(numbers) if n != plan.reference_class or claim.metric not in EFFECTS]
        yield from (replace(whole, level=level) for level in ([claim.level] if claim.level else each or [""]))


def _levels(results: Results, claim: Claim, whole: Key) -> list[Key]:
    """Never empty: a variable that has no level to claim of leaves the claim open."""
    if not claim.variable:
        return [whole]
    variable = _variable(results, claim)
    if claim.level:
        levels = [terms.level_named(claim.level, variable.levels) or claim.level]
    else:
        rows = results.index.select(
            analysis="performance", cohort=whole.cohort, variable=variable.name, outcome=whole.outcome
        )
        seen = dict.fromkeys(row.level for row in rows if row.level != MISSING_LEVEL and MIXED_LEVEL not in row.level)
        levels = list(variable.covered or seen) or [""]
    return [replace(whole, variable=variable.name, level=level) for level in levels]


def _subtracted(results: Results, claim: Claim, keys: list[Key]) -> list[Key]:
    minus = claim.minus
    if minus is None:
        return keys
    if minus.model:
        return [replace(key, analysis="comparison", versus=minus.model) for key in keys]
    if minus.cohort:
        return [replace(key, analysis="transfer", versus=minus.cohort) for key in keys]
    baseline = terms.level_named(minus.level or "", _variable(results, claim).levels) or terms.REST
    others = [key for key in keys if key.level != baseline] or [replace(keys[0], level="")]
    return [replace(key, analysis="subgroups", versus=baseline) for key in others]


def _variable(results: Results, claim: Claim) -> Variable:
    return next(variable for variable in results.variables if variable.name == claim.variable)
