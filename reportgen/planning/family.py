"""How many confirmatory verdicts a spec will give, as far as that is known without data."""

import math
from collections.abc import Iterator

from reportgen.appraisal.claims import is_confirmatory
from reportgen.outcomes import assessor_for
from reportgen.results.terms import REST
from reportgen.spec import Claim, CohortSpec, Endpoint, Spec


def family_size(spec: Spec) -> int | None:
    """M, or None where it depends on levels that only the data will show."""
    counts = [verdict_count(spec, claim) for claim in spec.claims if is_confirmatory(spec, claim)]
    return None if None in counts else sum(filter(None, counts))


def verdict_count(spec: Spec, claim: Claim) -> int | None:
    if not spec.models or spec.metric(claim.metric).topic == "phenotypes":
        return 1 if claim.cohort and (claim.level or not claim.variable) else None
    levels = 1 if claim.level or not claim.variable else level_count(spec, claim.variable)
    if levels is None:
        return None
    if claim.minus and claim.minus.level not in (None, REST) and not claim.level:
        levels -= 1
    return levels * sum(_per_level(spec, claim, endpoint, target) for endpoint, target in places(spec, claim))


def places(spec: Spec, claim: Claim) -> Iterator[tuple[Endpoint, CohortSpec]]:
    for endpoint in spec.endpoints:
        for target in spec.targets:
            if claim.outcome in (None, endpoint.key) and claim.cohort in (None, target.name):
                yield endpoint, target


def level_count(spec: Spec, variable: str) -> int | None:
    group = next((group for group in spec.subgroups if group.variable == variable), None)
    if group and (group.levels or group.groups or group.cuts):
        return len(group.levels or group.groups) or len(group.cuts) + 1
    if group and group.intersection and variable not in spec.plan.levels:
        counts = [level_count(spec, name) for name in group.intersection]
        return None if None in counts else math.prod(filter(None, counts))
    return spec.plan.levels.get(variable)


def _per_level(spec: Spec, claim: Claim, endpoint: Endpoint, target: CohortSpec) -> int:
    if claim.perturbation:
        return sum(len(part.severities) for part in spec.perturbations if part.name == claim.perturbation)
    topic = spec.metric(claim.metric).topic
    if topic == "reference":
        return max(len(target.reference_standard.second if target.reference_standard else ()), 1)
    if claim.adapted or topic == "reliance" or any(loss.column == claim.metric for loss in spec.losses):
        return 1
    subtracted = claim.minus and claim.minus.model
    models = [m for m in spec.models_for(endpoint) if claim.model in (None, m.name) and m.name != subtracted]
    if claim.model:
        return len(models)
    if claim.threshold is not None:
        models = [
            m.model_copy(update={"threshold": claim.threshold}) for m in models if claim.threshold in m.thresholds
        ]
    everywhere = claim.metric == "no_result_rate" or claim.of_class
    having = [
        m for m in models if everywhere or claim.metric in assessor_for(endpoint, m, target, spec.statistics).metrics
    ]
    return max(len(having), 1)
