"""A performance goal in one place, as it stands in a sentence."""

from collections import Counter
from collections.abc import Sequence

from reportgen import catalogue
from reportgen.metrics.binary import NRI
from reportgen.results import Results, Verdict
from reportgen.results.appraisal import QualifierKind
from reportgen.results.terms import REST
from reportgen.spec import Spec

from .claim_words import AT_A_SITE, false_marks_a_case, goal_text
from .numbers import Numbers, percent
from .place_words import cohort_phrase, group_phrase, whose
from .prose import counted, joined, named
from .reader_words import measure_name
from .verdict_words import word_verdict

_WORST_CASES: tuple[QualifierKind, ...] = ("worst_case", "worst_outcomes", "worst_readings")


def measure_phrase(spec: Spec, verdict: Verdict, model: bool = True) -> str:
    """What was measured, but not in whom: "sensitivity of “network” at threshold 0.4"."""
    claim = spec.claims[verdict.claim]
    if verdict.analysis == catalogue.READERS:
        return measure_name(spec, verdict.metric, verdict.model, verdict.versus)
    label = spec.metric(verdict.metric).label + whose(spec, verdict, model=model, cohort=False)
    if claim.minus:
        other = "the other cases" if verdict.versus == REST else named(verdict.versus)
        other = cohort_phrase(spec, verdict.versus) if claim.minus.cohort else other
        if claim.metric in NRI:
            return f"{label} against {other}"
        if claim.minus.model and model:
            measure = spec.metric(verdict.metric).label + whose(spec, verdict, model=False, cohort=False)
            return f"the difference in {measure} between {named(verdict.model)} and {other}"
        return f"the difference in {label} from {other}"
    if claim.at:
        return f"{label} {AT_A_SITE[claim.at]}"
    if claim.perturbation:
        return f"{label} under {named(claim.perturbation)}"
    if claim.threshold is not None:
        return f"{label} at threshold {claim.threshold:g}"
    if claim.prevalence is not None:
        return f"{label} at a prevalence of {percent(claim.prevalence)}"
    if claim.false_marks:
        return f"{label} at {false_marks_a_case(claim.false_marks)}"
    if claim.of_class:
        return f"{label} for class {claim.of_class}"
    return f"{label} after adaptation" if claim.adapted else label


def goal_phrase(spec: Spec, verdict: Verdict, model: bool = True) -> str:
    """The measure with its place: "sensitivity for device “Handheld”"."""
    parts = [measure_phrase(spec, verdict, model)]
    if verdict.analysis == catalogue.ROBUSTNESS:
        parts.append(f"({verdict.level})")
    elif verdict.analysis == catalogue.REFERENCE:
        parts.append(f"against {named(verdict.variable)}")
    elif verdict.level:
        parts.append(group_phrase(spec, verdict.variable, verdict.level))
    if verdict.cohort and [verdict.cohort] != [cohort.name for cohort in spec.targets]:
        parts.append(f"in {cohort_phrase(spec, verdict.cohort)}")
    return " ".join(parts)


def in_numbers(spec: Spec, verdicts: Sequence[Verdict], among: Sequence[Verdict]) -> str:
    """For more verdicts than can be named: "AUROC in 32 of 50 comparisons"."""
    found, totals = (Counter(verdict.metric for verdict in own) for own in (verdicts, among))
    return joined(
        (
            f"{spec.metric(metric).label} in {number} of {counted(totals[metric], 'comparisons')}"
            for metric, number in found.most_common()
        ),
        most=3,
    )


def observed(results: Results, verdict: Verdict) -> str:
    """ "92.2% (3,462/3,755) as observed", where a worst case decided. Alone, that would seem to fail the goal."""
    row = results.index.one(**verdict.key_fields)
    if row is None or row.estimate in (None, verdict.estimate) or not any(map(verdict.is_qualified_by, _WORST_CASES)):
        return ""
    numbers = Numbers(results.spec)
    return f"{numbers.counted(row) if numbers.fraction(row) else numbers.bare(row)} as observed"


def result_against_goal(results: Results, verdict: Verdict) -> str:
    """ "56.8% (50/88; 99.44% CI 42.2 to 71.2) against at least 75%", with whatever qualifies the verdict."""
    spec, numbers = results.spec, Numbers(results.spec)
    row = results.index.one(**verdict.key_fields)
    # A corrected or worst-case figure is not the fraction that was counted.
    fraction = numbers.fraction(row) if row and row.estimate == verdict.estimate else ""
    result = "its figures are hidden" if row and row.suppressed else numbers.inline(verdict, fraction)
    if seen := observed(results, verdict):
        result = f"{seen}, but {result}"
    terms = word_verdict(spec, [verdict]).terms
    return (
        " ".join(filter(None, [result, terms])) + f", against a goal of {goal_text(spec, spec.claims[verdict.claim])}"
    )
