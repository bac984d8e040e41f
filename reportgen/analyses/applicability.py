"""Refuses a claim that the analyses could never decide."""

from collections.abc import Iterator, Sequence

from reportgen.data.cohort import Study
from reportgen.errors import Problem, SpecPath, suggestion
from reportgen.results.terms import REST, level_named
from reportgen.spec import Claim

from .scoring import Scorer, scorers

_CHECKED_ELSEWHERE = ("phenotypes", "stability", "reliance", "reference")


def claim_problems(studies: Sequence[Study]) -> Iterator[Problem]:
    for position, claim in enumerate(studies[0].spec.claims if studies else ()):
        if studies[0].spec.metric(claim.metric).topic in _CHECKED_ELSEWHERE:
            continue
        key: SpecPath = ("claims", position)
        for study in studies:
            for cohort in study.targets:
                if claim.outcome in (None, study.endpoint.key) and claim.cohort in (None, cohort.name):
                    named = [scorer for scorer in scorers(study, [cohort]) if claim.model in (None, scorer.model.name)]
                    yield from _metric_problems(claim, named, key)
        yield from _level_problems(claim, studies[0], key)


def _metric_problems(claim: Claim, named: list[Scorer], key: SpecPath) -> Iterator[Problem]:
    if not named or claim.of_class or (claim.metric == "no_result_rate" and not claim.variable):
        return
    able = [scorer for scorer in named if claim.metric in scorer.metrics]
    cohort, facts = named[0].cohort.spec, named[0].study.spec.metric(claim.metric)
    if not able:
        if "threshold" in facts.needs and all(s.model.threshold is None and s.model.kind != "label" for s in named):
            remedy = "Give the model its frozen `threshold`."
        else:
            remedy = suggestion(claim.metric, named[0].metrics)
        yield Problem(f"{claim.metric} does not apply to this model in {cohort.name!r}", remedy, key=key)
    elif claim.threshold is not None and not any(claim.threshold in scorer.model.thresholds for scorer in able):
        yield Problem("this is none of the model's further `thresholds`", "Add it there, or remove it here.", key=key)


def _level_problems(claim: Claim, study: Study, key: SpecPath) -> Iterator[Problem]:
    for grouping in study.cohorts[0].groupings:
        levels = grouping.variable.levels
        for name in (claim.level, claim.minus and claim.minus.level != REST and claim.minus.level):
            if grouping.name == claim.variable and name and not level_named(name, levels):
                yield Problem(f"{claim.variable!r} has no level {name!r}", suggestion(name, levels), key=key)
