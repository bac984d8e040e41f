"""Claims and the places where they hold, in words."""

import re
from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from reportgen import catalogue
from reportgen.catalogue.reasons import SMALL_GROUP
from reportgen.metrics.binary import NRI
from reportgen.results import MISSING_LEVEL, Coverage, Key, Results, terms
from reportgen.results.terms import REST
from reportgen.spec import Claim, Spec
from reportgen.spec.phenotype_checks import is_phenotype_claim
from reportgen.spec.reader_claims import is_reader_claim

from .labels import in_sentence, name_and_unit, with_unit
from .numbers import Numbers, capitalised, percent
from .phenotype_words import class_scope, class_title, split_title
from .prose import joined, named
from .reader_words import condition_name, measure_name
from .view import endpoint_label

Row = TypeVar("Row", bound=Key)

_BAND = re.compile(r"(?:[<>≤≥]|[−-]?[\d.,]+ to <)[−-]?[\d.,]+")

TOPICS = {
    "discrimination": "Discrimination",
    "operating_point": "Classification",
    "detection": "Lesion detection",
    "workload": "Workload",
    "calibration": "Calibration",
    "accuracy": "Accuracy",
    "utility": "Clinical utility",
    "stability": "Stability",
    "reference": "Reference",
    "reliance": "Reliance",
    "phenotypes": "Phenotypes",
    "description": "Case mix",
}


def false_marks_a_case(rate: float) -> str:
    return f"{rate:g} false {'mark' if rate == 1 else 'marks'} per case"


AT_A_SITE = {"average_site": "at the average site", "new_site": "at a new site"}


def goal_number(spec: Spec, claim: Claim, value: float) -> str:
    is_percent = spec.metric(claim.metric).style == "percent"
    text = f"{100 * value:.10g}" + (" points" if claim.minus else "%") if is_percent else f"{value:.10g}"
    if unit := Numbers(spec).unit(claim.metric):
        return text.replace("-", "−") + unit
    return (f"{value:.2f}" if not is_percent and 0 < len(text.partition(".")[2]) < 2 else text).replace("-", "−")


def goal_text(spec: Spec, claim: Claim) -> str:
    number = partial(goal_number, spec, claim)
    if claim.at_least is not None and claim.at_most is not None:
        return f"between {number(claim.at_least)} and {number(claim.at_most)}"
    return (
        f"at least {number(claim.at_least)}" if claim.at_least is not None else f"at most {number(claim.at_most or 0)}"
    )


def _relation(claim: Claim) -> str:
    """What joins a metric to the side that is subtracted. An NRI belongs to the two together."""
    return "against" if claim.metric in NRI else "minus that of"


def claim_text(spec: Spec, claim: Claim) -> str:
    several_models, latent = len(spec.models) > 1, is_phenotype_claim(spec, claim)
    minus = claim.minus and (claim.minus.model or claim.minus.cohort or claim.minus.level)
    subject = spec.metric(claim.metric).label
    if is_reader_claim(spec, claim):
        subject, several_models, minus = measure_name(spec, claim.metric, claim.model or "", minus or ""), False, None
    parts = [
        subject,
        claim.of_class and f"for class {claim.of_class}",
        claim.model and several_models and f"of {named(claim.model)}",
        claim.outcome and len(spec.endpoints) > 1 and f"for {claim.outcome}",
        claim.adapted and "after adaptation",
        claim.threshold is not None and f"at threshold {claim.threshold:g}",
        claim.prevalence and f"at a prevalence of {percent(claim.prevalence)}",
        claim.false_marks and f"at {false_marks_a_case(claim.false_marks)}",
        claim.perturbation and f"under {claim.perturbation}",
        minus and f"{_relation(claim)} {'the other cases' if minus == REST else named(minus)}",
        goal_text(spec, claim),
        claim.at and AT_A_SITE[claim.at],
        class_scope(spec, claim)
        if latent
        else claim.variable and _scope_of_variable(spec, claim.variable, claim.level),
        claim.cohort and (latent or len(spec.targets) > 1) and f"in {named(split_title(spec, claim.cohort))}",
        _kind_of_margin(spec, claim),
    ]
    text = " ".join(part for part in parts if isinstance(part, str) and part)
    is_telling = claim.name and claim.name.casefold() not in (claim.metric, subject.casefold())
    return capitalised(f"{claim.name}: {text}" if is_telling else text)


def _scope_of_variable(spec: Spec, variable: str, level: str | None) -> str:
    if level:
        return f"for {group_name(spec, variable, level)}"
    return "at every site" if variable == spec.columns.site else f"for every level of {variable_phrase(spec, variable)}"


def _kind_of_margin(spec: Spec, claim: Claim) -> str:
    """These words are used only where a margin was declared."""
    if not claim.minus:
        return ""
    if claim.at_least is not None and claim.at_most is not None:
        return "(equivalence)" if claim.at_least < 0 < claim.at_most else ""
    better = spec.metric(claim.metric).better
    margin = {"higher": claim.at_least, "lower": claim.at_most and -claim.at_most}.get(str(better))
    return "" if margin is None else "(non-inferiority)" if margin < 0 else "(superiority)"


def variable_label(spec: Spec, variable: str) -> str:
    subgroup = next((group for group in spec.subgroups if group.variable == variable), None)
    if subgroup and subgroup.intersection and not subgroup.name:
        return " × ".join(variable_label(spec, part) for part in subgroup.intersection)
    return spec.label(variable)


def variable_phrase(spec: Spec, variable: str) -> str:
    """As it stands inside a sentence, without its unit."""
    parts = variable_label(spec, variable).split(" × ")
    return " × ".join(in_sentence(name_and_unit(part)[0]) for part in parts)


def level_label(level: str) -> str:
    return "Not recorded" if level == MISSING_LEVEL else level


def group_name(spec: Spec, variable: str, level: str) -> str:
    """A group, named so that it can stand in a sentence."""
    if title := class_title(spec, variable, level):
        return title
    crossed = next((group.intersection for group in spec.subgroups if group.variable == variable), ())
    variables, levels = crossed or terms.uncrossed(variable), terms.uncrossed(level)
    if len(variables) == len(levels) > 1:
        first, *others = (group_name(spec, *pair) for pair in zip(variables, levels, strict=True))
        return f"{first} with {joined(others)}"
    label = variable_phrase(spec, variable)
    if _BAND.fullmatch(level):
        return f"{label} {with_unit(level, name_and_unit(variable_label(spec, variable))[1])}"
    if level.casefold().startswith(f"{label.casefold()} "):
        return level
    return f"{label} not recorded" if level == MISSING_LEVEL else f"{label} “{level}”"


def setting_name(spec: Spec, key: Key, model: bool = True) -> str:
    """The cohort, with the model and the endpoint where the study has several."""
    endpoint = next((endpoint for endpoint in spec.endpoints if endpoint.name and endpoint.name == key.outcome), None)
    further = [key.model if model and len(spec.models) > 1 else "", endpoint_label(endpoint) if endpoint else ""]
    if model and key.analysis == catalogue.READERS and spec.readers and spec.readers.condition:
        further[0] = condition_name(spec, key.model)
    cohort = named(split_title(spec, key.cohort))
    return f"{cohort} ({', '.join(filter(None, further))})" if any(further) else cohort


def is_of_few_patients(results: Results, row: Coverage) -> bool:
    """Its count of events is withheld, which must not make it pass for a large group."""
    estimate = results.index.one(**row.key_fields | {"term": ""})
    return estimate is not None and estimate.note == SMALL_GROUP


def without_implied(spec: Spec, rows: Sequence[Row]) -> list[Row]:
    """Leaves out an intersection that lies inside a group which is itself among the rows."""
    listed = {(row.cohort, row.model, row.outcome, row.variable, row.level) for row in rows}
    crossed = {group.variable: group.intersection for group in spec.subgroups}
    return [
        row
        for row in rows
        if not any(
            (row.cohort, row.model, row.outcome, *parent) in listed
            for parent in zip(crossed.get(row.variable, ()), terms.uncrossed(row.level), strict=False)
        )
    ]
