"""Who was studied, and for whom the goals were met, missed or untested."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen import catalogue
from reportgen.report.blocks import See, Span, Strong, Text
from reportgen.report.claim_words import group_name, is_of_few_patients, variable_phrase, without_implied
from reportgen.report.goal_words import in_numbers, measure_phrase
from reportgen.report.labels import in_sentence
from reportgen.report.numbers import capitalised
from reportgen.report.place_words import cohort_phrase, group_phrase, site_name, whose
from reportgen.report.prose import counted, joined, shortened, spelt
from reportgen.report.verdict_words import word_verdict
from reportgen.results import Coverage, Key, Results, Verdict
from reportgen.results.appraisal import FEWEST_CASES, VerdictName
from reportgen.spec import CohortSpec, Spec

_MOST_NAMED = 3
_MOST_CHARACTERS = 110
_LEADS: dict[VerdictName, str] = {
    "met": "Goals were met for",
    "not_met": "Goals were not met for",
    "inconclusive": "The evidence is inconclusive for",
}
_Place = tuple[str, str, str]
"""A cohort, a variable and a level."""


def studied(spec: Spec) -> dict[str, str]:
    """The authors' statements on the validation cohorts, in brief. What they left unstated is left out."""
    described = [_described(cohort) for cohort in spec.targets]
    found = {}
    for title in described[0] if described else ():
        texts = {cohort.name: own[title] for cohort, own in zip(spec.targets, described, strict=True)}
        if len(set(texts.values())) == 1:
            found[title] = described[0][title]
        elif len(texts) == 2:
            found[title] = "; ".join(f"{text or 'not stated'} ({name})" for name, text in texts.items())
        else:
            found[title] = "Varied by cohort"
    return {title: text for title, text in found.items() if text and text.casefold() != "not applicable"}


def _described(cohort: CohortSpec) -> dict[str, str]:
    who, reference = cohort.eligibility, cohort.reference_standard
    patients = [who.referral_pathway, who.period, "sampled by outcome" if cohort.enriched else ""] if who else []
    method = _brief(reference and reference.method)
    return {
        "Patients": capitalised(", ".join(in_sentence(text) for text in map(_brief, patients) if text)),
        "Devices": _brief(cohort.acquisition and cohort.acquisition.devices),
        "Reference standard": _comparator(method) if cohort.comparator_only else method,
    }


def _comparator(method: str) -> str:
    return f"A comparator only: {method}" if method else "A comparator only"


def _brief(text: object) -> str:
    return shortened(text, _MOST_CHARACTERS).rstrip(".") if text and isinstance(text, str) else ""


def scope_lines(results: Results) -> Iterator[Text]:
    leading = results.leading
    if statements := studied(results.spec):
        yield tuple(span for title, text in statements.items() for span in (Strong(f"{title}: "), f"{text}. "))
    below = _below_goal(leading)
    for name, opening in _LEADS.items():
        places = _places(leading, name)
        further: tuple[Span, ...] = ()
        if name == "not_met" and below:
            further = (f" In exploratory comparisons, {below}", See(otherwise="coverage"), ".")
        if places:
            yield Strong(opening), f" {places}.", *further
        elif further:
            yield Strong("Some groups fell short."), *further
    if gaps := untested(leading):
        yield Strong("There is too little evidence, or none, for"), f" {gaps}."
    if unsettled := _unsettled(leading):
        yield (
            f"In {unsettled}, an exploratory comparison with some goal was inconclusive",
            See(otherwise="coverage"),
            ".",
        )


def _place(verdict: Verdict) -> _Place:
    is_group = verdict.level and verdict.analysis not in (catalogue.ROBUSTNESS, catalogue.REFERENCE)
    return (verdict.cohort, verdict.variable, verdict.level) if is_group else (verdict.cohort, "", "")


def _places(results: Results, name: VerdictName) -> str:
    """Only planned, confirmatory verdicts count. A place is named with the measures that got this one."""
    spec = results.spec
    by_place: dict[_Place, list[Verdict]] = {}
    for verdict in results.claims:
        if verdict.confirmatory and not verdict.post_hoc:
            by_place.setdefault(_place(verdict), []).append(verdict)
    several_models = len({verdict.model for verdict in results.claims}) > 1
    alike: dict[str, list[str]] = {}
    for place, own in by_place.items():
        found = [verdict for verdict in own if verdict.verdict == name]
        if name == "met":
            missed = {verdict.key for verdict in own if verdict.verdict != "met"}
            found = [each for each in found if each.key not in missed and not each.is_qualified_by("only_pooled")]
        if not found:
            continue
        if name == "inconclusive" and len(by_place) == 1:
            continue  # the conclusion has said it
        named = dict.fromkeys(measure_phrase(spec, verdict, several_models) for verdict in found)
        measures = joined(named) if len(named) <= _MOST_NAMED + 1 else in_numbers(spec, found, own)
        goals = len({verdict.claim for verdict in own})
        if name == "met" and len(found) == len(own) and goals > 2:
            measures = f"all {spelt(goals)} counts"
        terms = word_verdict(spec, found).terms if name == "met" else ""
        remark = f"({terms}) on {measures}" if terms else f"on {measures}"
        alike.setdefault(remark, []).append(_name(spec, *place))
    phrases = [f"{joined(names, most=_MOST_NAMED)} {remark}" for remark, names in alike.items()]
    rest = [f"{len(phrases) - _MOST_NAMED} more"] if len(phrases) > _MOST_NAMED + 1 else phrases[_MOST_NAMED:]
    return "; for ".join([*phrases[:_MOST_NAMED], *rest])


def _name(spec: Spec, cohort: str, variable: str, level: str) -> str:
    if not variable:
        return f"{cohort_phrase(spec, cohort)} as a whole"
    group = site_name(level) if variable == spec.columns.site else group_name(spec, variable, level)
    return group + whose(spec, Key(analysis=catalogue.DESIGN, cohort=cohort))


def _groups(results: Results, status: str) -> list[Coverage]:
    with_goals = {row.model for row in results.coverage if row.term}
    one_site = {cohort.name for cohort in results.cohorts if len(cohort.sites) == 1}
    return [
        row
        for row in results.coverage
        if row.status == status
        and row.variable
        and (row.model in with_goals or not with_goals)
        and (row.variable != results.spec.columns.site or row.cohort not in one_site)
    ]


def _group(row: Coverage) -> _Place:
    return row.cohort, row.variable, row.level


def _below_goal(results: Results) -> str:
    spec = results.spec
    several_models = len({verdict.model for verdict in results.claims}) > 1
    by_measure: dict[str, list[str]] = {}
    for row in without_implied(spec, _groups(results, "below_goal")):
        if not row.confirmatory:
            measure = spec.metric(row.metric).label + whose(spec, row, model=several_models)
            by_measure.setdefault(measure, []).append(group_phrase(spec, row.variable, row.level))
    if len(by_measure) > _MOST_NAMED:
        return f"some goal was missed in {counted(len(set(map(_group, _groups(results, 'below_goal')))), 'groups')}"
    phrases = [f"{measure} missed its goal {joined(own, most=_MOST_NAMED)}" for measure, own in by_measure.items()]
    return joined(phrases, most=_MOST_NAMED)


def _scarce(results: Results) -> dict[_Place, Coverage]:
    scarce: dict[_Place, Coverage] = {}
    for row in sorted(_groups(results, "too_sparse"), key=lambda row: row.cases or 0):
        if (row.cases is not None and row.cases < FEWEST_CASES) or is_of_few_patients(results, row):
            scarce.setdefault(_group(row), row)
    return scarce


def untested(results: Results) -> str:
    spec = results.spec
    absent = [
        f"{variable_phrase(spec, row.variable)}{whose(spec, replace(row, outcome=''), model=False)} (not recorded)"
        if results.is_unrecorded(row)
        else f"{_name(spec, *_group(row))} (none enrolled)"
        for row in without_implied(spec, _groups(results, "absent"))
    ]
    scarce = [f"{_name(spec, *place)} ({_size(spec, row)})" for place, row in _scarce(results).items()]
    return joined([*absent, *scarce], most=_MOST_NAMED + 1)


def _size(spec: Spec, row: Coverage) -> str:
    if row.cases is None:
        return f"fewer than {spec.privacy.min_group_size} patients"
    counts = spec.metric(row.metric).rests_on
    if counts == "events" and all(endpoint.outcome.classes for endpoint in spec.endpoints):
        return f"{counted(row.cases, 'cases')} in one class"
    return counted(row.cases, counts)


def _unsettled(results: Results) -> str:
    """How many groups no other line names."""
    named = {*_scarce(results), *map(_group, _groups(results, "below_goal")), *map(_place, results.claims)}
    number = len({_group(row) for row in _groups(results, "too_sparse") if row.term} - named)
    other = " other" if any(place[-1] for place in named) else ""
    return f"{spelt(number)}{other} group{'s' * (number > 1)}" if number else ""
