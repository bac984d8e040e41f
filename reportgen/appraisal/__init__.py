"""Results in, verdicts out."""

from collections.abc import Mapping
from dataclasses import replace

from reportgen.results import Key, Results
from reportgen.stats.measure import IntervalRule

from .claims import verdicts
from .coverage import coverage
from .evidence import Evidence
from .findings import findings
from .multiplicity import with_adjusted_p_values


def appraise(results: Results, rules: Mapping[Key, IntervalRule]) -> Results:
    results = replace(results, estimates=with_adjusted_p_values(results.estimates))
    results = replace(results, claims=verdicts(Evidence(results, rules)))
    evidence = Evidence(results, rules)
    return replace(results, coverage=coverage(evidence), findings=findings(evidence))
