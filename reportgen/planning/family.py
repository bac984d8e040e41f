"""How many confirmatory verdicts a spec will give, as far as that is known without data."""

import math

from reportgen.appraisal.claims import is_confirmatory
from reportgen.appraisal.places import whole_cohort_keys
from reportgen.results.terms import REST
from reportgen.spec import Claim, Spec
from reportgen.spec.phenotype_checks import is_phenotype_claim


def family_size(spec: Spec) -> int | None:
    """M, or None where it depends on levels that only the data will show."""
    counts = [verdict_count(spec, claim) for claim in spec.claims if is_confirmatory(spec, claim)]
    return None if None in counts else sum(filter(None, counts))


def verdict_count(spec: Spec, claim: Claim) -> int | None:
    if is_phenotype_claim(spec, claim):
        return 1 if claim.cohort and (claim.level or not claim.variable) else None
    levels = 1 if claim.level or not claim.variable else level_count(spec, claim.variable)
    if levels is None:
        return None
    if claim.minus and claim.minus.level not in (None, REST) and not claim.level:
        levels -= 1
    return levels * len(list(whole_cohort_keys(spec, claim)))


def level_count(spec: Spec, variable: str) -> int | None:
    group = next((group for group in spec.subgroups if group.variable == variable), None)
    if group and (group.levels or group.groups or group.cuts):
        return len(group.levels or group.groups) or len(group.cuts) + 1
    if group and group.intersection and variable not in spec.plan.levels:
        counts = [level_count(spec, name) for name in group.intersection]
        return None if None in counts else math.prod(filter(None, counts))
    return spec.plan.levels.get(variable)
