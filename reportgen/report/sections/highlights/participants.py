"""Who was studied, in sentences."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.report.blocks import See, Span, Text
from reportgen.report.claim_words import variable_phrase
from reportgen.report.figures.curves import estimator
from reportgen.report.figures.panels import Place
from reportgen.report.imputation_words import sets_of
from reportgen.report.missing_words import handling_sentences, lacks_references
from reportgen.report.numbers import capitalised, count, keys_of
from reportgen.report.place_words import cohort_phrase
from reportgen.report.prose import counted, joined, spelt
from reportgen.report.view import View, cohort_named, endpoint_label, outcome_had, views
from reportgen.results import CohortSummary, Results

from ..summary.study_notes import case_mix_note
from ..topic import ANALYSIS, PARTICIPANTS, Highlights, MainItem, Point

_MOST_DESCRIBED = 3
_IMBALANCE = 0.1
_OF_FOLLOW_UP = ("median_follow_up", "censored_before_horizon", "competing_by_horizon")


def highlights(results: Results) -> Highlights:
    if not results.spec.judges_cases:
        return Highlights()
    view = views(results)[0]
    sizes = _sizes(view, view.targets)
    spans: list[Span] = [sizes.removesuffix("."), See(otherwise=view.id("flow-diagram")), "."]
    source = results.spec.source
    if source and not source.published:
        spans.append(f" {_sizes(view, [source.name])}")
    spans += [*_follow_up(view), *_characteristics(view)]
    planned = results.leading if results.leading.cohorts else results
    missing = [Point(ANALYSIS, _missing(view), 1)] if view.models or any(_handling(view)) else []
    return Highlights(
        population=_population(views(planned)[0]),
        participants=sizes,
        methods=(*missing, *_censoring(view)),
        results=(Point(PARTICIPANTS, tuple(spans), 1),),
        items=(MainItem(PARTICIPANTS, "flow-diagram", 1), MainItem(PARTICIPANTS, "characteristics/cohort", 2)),
    )


def _censoring(view: View) -> Iterator[Point]:
    if not view.models or view.endpoint.horizon is None:
        return
    competing = ", which allow for competing events" if view.endpoint.outcome.competing else ""
    text = (
        f"Observed risks are {estimator(view)} estimates{competing}. {capitalised(view.unit)} censored before the"
        " horizon were not counted as event-free: the others were weighted to stand for them."
    )
    yield Point(ANALYSIS, text, 1)


def _follow_up(view: View) -> list[Span]:
    """Of a sole validation cohort, for its first model."""
    if not view.models or view.endpoint.horizon is None or len(view.targets) > 1 or len(view.spec.endpoints) > 1:
        return []
    place = Place(view, view.targets[0], view.models[0].name)
    median, censored, competing = map(place.row, _OF_FOLLOW_UP)
    clauses, counts = [], []
    if median and median.estimate is not None:
        clauses.append(f"median follow-up was {view.numbers.bare(median)} {view.endpoint.outcome.unit or ''}".strip())
    for row, fate in ((censored, "censored before the horizon"), (competing, "with a competing event")):
        if row and row.estimate:
            counts.append(f"{counted(round(row.estimate), view.unit)} {fate}")
    if counts:
        clauses.append(f"those with a prediction included {joined(counts)}")
    if not clauses:
        return []
    return [f" In the validation cohort, {', and '.join(clauses)}", See(otherwise=view.id("follow_up")), "."]


def _characteristics(view: View) -> list[Span]:
    """A large shift in case mix is told as a finding."""
    rows = view.select(analysis=catalogue.CHARACTERISTICS, term="")
    shifts = [row for row in rows if row.metric == "smd" and row.estimate]
    if not shifts or any(finding.kind == "case_mix_shift" for finding in view.results.findings):
        return []
    largest = max(shifts, key=lambda row: (round(abs(row.estimate or 0), 9), row.estimate))
    if abs(largest.estimate or 0) < _IMBALANCE:
        text = f" No standardised difference between the cohorts reached {_IMBALANCE}"
        return [text, See(keys_of(largest)), "."]
    note = case_mix_note(view.results, largest, 0)
    variable = variable_phrase(view.spec, largest.variable)
    return [f" The cohorts differed most in {variable}. {note.sentence}", See(note.shows), "."]


def _analysed(view: View, cohort: CohortSummary) -> set[int | None]:
    """The cases with a result, by model."""
    last = {step.model: step.remaining for step in cohort.flow if step.model}
    return {last.get(model.name, cohort.cases) for model in view.models} or {cohort.cases}


def _population(view: View) -> str:
    """The cases that the estimates rest on where all share them; else all with a reference result."""
    results, cohorts = view.results, [view.summary(name) for name in view.targets]
    counts = [
        {size for each in views(results) for size in _analysed(each, each.summary(name))} for name in view.targets
    ]
    sizes = [max(own, key=lambda size: size or 0) for own in counts]
    most = "up to " if any(len(own) > 1 for own in counts) else ""
    if len(cohorts) > 1:
        kind = "overlapping validation" if any(cohort.shares_patients_with for cohort in cohorts) else "validation"
        return f"{spelt(len(cohorts))} {kind} cohorts{_of_sizes(view, sizes, most)}"
    text, (cohort,) = most + counted(sizes[0], view.unit), cohorts
    source = results.spec.source
    sites = f"{spelt(len(cohort.sites))} sites" if len(cohort.sites) > 1 else "a site"
    if source and not source.published and view.summary(source.name).sites and cohort.sites and not cohort.shared_sites:
        return f"{text} at {sites} that supplied no development data"
    if len(cohort.sites) > 1:
        return f"{text} at {sites}"
    is_whole = sizes[0] == cohort.cases and not lacks_references(cohort)
    return f"{cohort_named(cohort.name)} of {text}" if is_whole else f"{text} of {cohort_named(cohort.name)}"


def _of_sizes(view: View, sizes: list[int | None], most: str) -> str:
    """Cohorts may share patients, so their sizes are not added up."""
    known = [size for size in sizes if size is not None]
    if len(known) < len(sizes):
        return ""
    if len(set(known)) == 1:
        return f" of {most}{count(known[0])} {view.unit} each"
    listed = " and ".join(map(count, known)) if len(known) == 2 else f"{count(min(known))} to {count(max(known))}"
    return f" of {most}{listed} {view.unit}"


def _sizes(view: View, cohorts: list[str]) -> str:
    if len(cohorts) > _MOST_DESCRIBED:
        sizes = _of_sizes(view, [view.summary(name).cases for name in cohorts], "")
        return f"There were {spelt(len(cohorts))} validation cohorts{sizes}."
    return " ".join(f"{capitalised(cohort_phrase(view.spec, name))} had {_size(view, name)}." for name in cohorts)


def _size(view: View, name: str) -> str:
    cohort = view.summary(name)
    text = counted(cohort.cases, view.unit)
    if lacks_references(cohort) and len(view.spec.endpoints) == 1:
        text += " with a reference result," if cohort.clustered else " with a reference result"
    if cohort.clustered:
        text += f" from {counted(cohort.patients, 'patients')}"
    if len(cohort.sites) > 1:
        text += f" at {spelt(len(cohort.sites))} sites"
    if len(view.spec.endpoints) > 1:
        sizes = {each.cases for each in view.results.cohorts if each.name == name}
        return text if len(sizes) == 1 else f"{text} with a reference result for {endpoint_label(view.endpoint)}"
    if not view.endpoint.outcome.positive or cohort.events is None or not cohort.cases:
        return text
    # With censoring or weights, events over cases is no estimate of anything.
    is_plain = view.endpoint.horizon is None and not cohort.weighted
    share = f" ({view.numbers.value('prevalence', cohort.events / cohort.cases)})" if is_plain else ""
    is_comparator = any(each.comparator_only for each in view.spec.cohorts if each.name == name)
    outcome = "positive by the comparator" if is_comparator else f"with {outcome_had(view.endpoint)}"
    if name not in view.targets and not is_comparator:
        outcome = "with the outcome"  # the validation cohorts have named it
    return f"{text}, {count(cohort.events)}{share} {outcome}"


def _missing(view: View) -> Text:
    none_missing = "After imputation, no result was missing" if sets_of(view.results) else "No result was missing"
    return (
        " ".join(_handling(view)).removesuffix(".") or none_missing,
        See(otherwise="methods:participants"),
        ".",
    )


def _handling(view: View) -> Iterator[str]:
    if view.spec.columns.weight:
        yield "Estimates were weighted for how cases were sampled."
    elif view.spec.verification and not any(cohort.corrected for cohort in view.results.cohorts):
        yield "Estimates were weighted by the declared chance of verification."
    yield from handling_sentences(view)
