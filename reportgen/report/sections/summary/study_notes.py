"""Findings about one estimate, and about the study's design and size."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.report.claim_words import group_name, variable_phrase
from reportgen.report.labels import name_and_unit, with_unit
from reportgen.report.missing_words import correction_text, unverified
from reportgen.report.numbers import Numbers, capitalised, count, keys_of
from reportgen.report.place_words import cohort_phrase, site_name, whose
from reportgen.report.prose import counted, joined, named
from reportgen.report.verdict_words import share_text
from reportgen.report.view import View, outcome_had, views
from reportgen.results import Estimate, Finding, Key, Results, terms
from reportgen.results.appraisal import FEWEST_EVENTS, MANY_LEFT_OUT

from .note import Concern, Note


def study_note(results: Results, finding: Finding) -> Note | None:
    spec, numbers = results.spec, Numbers(results.spec)
    if finding.analysis == catalogue.DESIGN:
        return _of_design(results, finding)

    def find(**changes: str) -> Estimate | None:
        return results.index.one(**finding.key_fields | changes)

    row, subject = find(), capitalised(numbers.label(finding.metric)) + whose(spec, finding)
    value = row.estimate if row else None
    match finding.kind:
        case "reversed_score":
            sentence = (
                f"{subject} was {numbers.inline(row)}, which is below chance, so the score’s direction and the"
                " outcome’s codes need checking"
            )
            return Note(Concern.REVERSED, "The score may be reversed", sentence, keys_of(row))
        case "site_shortcut":
            pooled, within = find(term="pooled"), find(term="within_site")
            headline = f"Part of the {numbers.label(finding.metric)} came from differences between sites"
            if (value or 0) < 0:
                headline = f"Differences between sites lowered the pooled {numbers.label(finding.metric)}"
            sentence = f"{subject} was {numbers.bare(pooled)} pooled but {numbers.inline(within)} within a site"
            return Note(Concern.SITE_SHORTCUT, headline, sentence, keys_of(pooled, within), abs(value or 0))
        case "contradicted_risks":
            sentence = (
                f"The outcome contradicted a predicted risk of exactly 0 or 1{whose(spec, finding)} in"
                f" {counted(None if value is None else round(value), 'cases')}"
            )
            return Note(Concern.CERTAINTY, "Some predictions were certain and wrong", sentence, keys_of(row))
        case "broken_bound":
            sentence = (
                f"Under {named(finding.variable)} ({finding.level}), {numbers.text(row)} of the score shifts"
                f"{whose(spec, finding)} exceeded it, so it guarantees nothing"
            )
            return Note(Concern.CERTAINTY, "The declared bound on score shifts did not hold", sentence, keys_of(row))
        case "miscalibrated":
            subject += f" for class “{terms.read(finding.term).value}”" if finding.term else ""
            sentence, meaning = f"{subject} was {numbers.inline(row)}, and its interval excluded 1", ""
            if value is not None:
                fault = _miscalibration(finding.metric, value)
                sentence = f"{subject} was {numbers.inline(row)}, so predictions {fault}"
                meaning = "" if finding.term else f"By the {numbers.label(finding.metric)}, predictions {fault}"
            headline, size = "Predictions were miscalibrated", abs((value or 1) - 1)
            return Note(Concern.CALIBRATION, headline, sentence, keys_of(row), size, meaning=meaning)
        case "no_results":
            return _no_results(results, finding, row)
        case "case_mix_shift":
            return case_mix_note(results, finding, abs(value or 0))
    return None


def _miscalibration(metric: str, value: float) -> str:
    if metric == "observed_expected":
        return f"were too {'low' if value > 1 else 'high'} on average"
    if value < 0:
        return "ran the wrong way"
    return f"were too {'moderate' if value > 1 else 'extreme'}"


def _left_out(share: float | None) -> Concern:
    return Concern.MANY_LEFT_OUT if (share or 0) >= MANY_LEFT_OUT else Concern.FEW_LEFT_OUT


def _no_results(results: Results, finding: Finding, row: Estimate | None) -> Note:
    spec, numbers, view = results.spec, Numbers(results.spec), _view(results, finding)
    rates = results.index.select(analysis=finding.analysis, cohort=finding.cohort, metric=finding.metric, term="")
    # A model card has the estimates of every model, but speaks of one.
    rates = [rate for rate in rates if rate.model in (model.name for model in spec.models)]
    alike = len({(rate.estimate, rate.n) for rate in rates}) == 1
    place = Key(**finding.key_fields | ({"outcome": ""} if alike else {}))
    subject = "The model" if len(spec.models) == 1 else "The models" if alike else capitalised(named(finding.model))
    some = f"some {view.unit}"
    if row and row.estimate is not None:
        some = f"{numbers.bare(row)} of {view.unit}"
        if row.numerator is not None:
            some = f"{count(row.numerator)} of {counted(row.n, view.unit)} ({numbers.bare(row)})"
    sentence = f"{subject} gave no result for {some}{whose(spec, place, model=False)}"
    shown = [rates[0] if alike else row]
    if worst := _worst_case(results, rates[0] if alike else finding):
        owner = whose(spec, worst, cohort=False) if alike else ""
        sentence += f". Counting those as wrong, {numbers.label(worst.metric)}{owner} was {numbers.bare(worst)}"
        shown.append(worst)
    share = row.estimate if row else None
    return Note(_left_out(share), f"Some {view.unit} had no result", sentence, keys_of(*shown), share or 0)


def _worst_case(results: Results, place: Key) -> Estimate | None:
    """Sensitivity's, which concerns missed disease, unless the missing results leave that as it is."""
    key = {name: value for name, value in place.key_fields.items() if name != "metric"} | {"term": "worst_case"}
    for worst in results.index.select(**key):
        main = results.index.one(**worst.key_fields | {"analysis": catalogue.PERFORMANCE, "term": ""})
        if worst.estimate is not None and main and worst.estimate != main.estimate:
            return worst
    return None


def case_mix_note(results: Results, finding: Key, size: float) -> Note:
    spec, numbers = results.spec, Numbers(results.spec)
    described = finding.key_fields | {"metric": "share" if finding.level else "mean"}
    now, before = (
        results.index.one(**described | {"cohort": cohort})
        for cohort in (finding.cohort, spec.source.name if spec.source else "")
    )
    variable = variable_phrase(spec, finding.variable)
    subject, unit = f"Mean {variable} was", name_and_unit(spec.label(finding.variable))[1]
    if finding.level:
        subject, unit = f"{capitalised(group_name(spec, finding.variable, finding.level))} made up", ""
    of = "of" if finding.level else "in"
    sentence = (
        f"{subject} {with_unit(numbers.bare(now), unit)} {of} {cohort_phrase(spec, finding.cohort)},"
        f" against {numbers.bare(before)} {of} the development cohort"
    )
    if any(row and row.suppressed for row in (now, before)):
        sentence = f"The cohorts differed in {variable}; the figures are hidden"
    headline = "The case mix differed greatly from development"
    return Note(Concern.CASE_MIX, headline, sentence, keys_of(now, before, finding), size)


def _view(results: Results, key: Key) -> View:
    return next((view for view in views(results) if view.endpoint.name == key.outcome), views(results)[0])


def _of_design(results: Results, finding: Finding) -> Note:
    spec = results.spec
    cohort = cohort_phrase(spec, finding.cohort)
    if finding.kind == "different_task":
        sentence = (
            f"The outcome was defined otherwise in {cohort} than in the development cohort, so its results are not"
            " those of the same task at a new site"
        )
        return Note(Concern.OTHER_TASK, "The task differed from development", sentence, display="settings/0")
    view = _view(results, finding)
    summary = view.summary(finding.cohort)
    if finding.kind == "few_events":
        events, cases = summary.events, summary.cases
        fewer = f"fewer than {FEWEST_EVENTS} {view.unit} with, or without,"
        if events is not None and cases is not None:
            side = "with" if 2 * events <= cases else "without"
            fewer = f"{counted(min(events, cases - events), view.unit)} {side}"
        sentence = (
            f"{capitalised(cohort)} had {fewer} {outcome_had(view.endpoint)}, where {FEWEST_EVENTS} is the"
            " customary least number"
        )
        headline = "There were few events, so estimates are imprecise"
        return Note(Concern.PRECISION, headline, sentence, size=-(events or 0), display=view.id("flow-diagram"))
    sites = joined(map(site_name, summary.shared_sites), most=4)
    if set(summary.sites) <= set(summary.shared_sites):
        sentence = f"{capitalised(cohort)} came from {sites} too, so the results say nothing of a new site"
        return Note(Concern.DESIGN, "The validation was temporal, or in other patients of the same sites", sentence)
    sentence = f"{capitalised(cohort)} includes {sites}, so its results are only partly those of new sites"
    return Note(Concern.DESIGN, "Some sites also supplied development data", sentence)


def cohort_notes(results: Results) -> Iterator[Note]:
    for view in views(results) if results.spec.judges_cases else ():
        for cohort in view.targets:
            yield from _without_reference(view, cohort)
            yield from _excluded_with_hindsight(view, cohort)


def _without_reference(view: View, cohort: str) -> Iterator[Note]:
    summary = view.summary(cohort)
    lacking, eligible = unverified(summary)
    if lacking == 0:
        return
    share = lacking / eligible if lacking and eligible else None
    some = share and f"{count(lacking)} of {count(eligible)} eligible {view.unit} ({share_text(share, 1)})"
    place = whose(view.spec, Key(analysis=catalogue.DESIGN, cohort=cohort, outcome=view.endpoint.name))
    sentence = f"The reference was missing for {some or 'a small number'}{place}"
    headline, concern = f"Some {view.unit} had no reference result", _left_out(share)
    if summary.corrected or summary.uncorrectable:
        sentence, concern = f"{sentence}. {correction_text(view, cohort).removesuffix('.')}", Concern.UNVERIFIED
    yield Note(concern, headline, sentence, size=share or 0, display=view.id("flow-diagram"))


def _excluded_with_hindsight(view: View, cohort: str) -> Iterator[Note]:
    """A share only, since the criteria count rows, which may be frames of cases."""
    steps = [step for step in view.summary(cohort).flow if step.kind == "selected" and step.removed != 0]
    if not steps:
        return
    lost, kept = sum(step.removed or 0 for step in steps), steps[-1].remaining
    share = lost / (lost + kept) if kept and all(step.removed for step in steps) else None
    place = whose(view.spec, Key(analysis=catalogue.DESIGN, cohort=cohort))
    sentence = (
        f"Criteria on the follow-up, the outcome or the model’s result excluded"
        f" {share_text(share, 1) if share else 'some'} of the data{place}, which can bias every estimate"
    )
    headline = f"Some {view.unit} were excluded with hindsight"
    yield Note(_left_out(share), headline, sentence, size=share or 0, display=view.id("flow-diagram"))
