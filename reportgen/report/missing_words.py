"""How the cases without a reference result, or without a model's result, were allowed for."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.results import CohortSummary

from .prose import joined, named
from .view import View

_MOST_QUOTED = 2


def lacks_references(summary: CohortSummary) -> bool:
    return unverified(summary)[0] != 0


def unverified(summary: CohortSummary) -> tuple[int | None, int | None]:
    """The eligible cases without a reference result, and all eligible cases. None where a count is hidden."""
    removed = [step.removed for step in summary.flow if step.kind in ("missing_reference", "unverified")]
    if None in removed:
        return None, None
    lacking = sum(filter(None, removed))
    return lacking, None if summary.cases is None else summary.cases + lacking


def correction_text(view: View, cohort: str) -> str:
    """The sentence that follows the share without a reference result, with an uncorrected figure if it misleads."""
    summary = view.summary(cohort)
    if summary.uncorrectable:
        return (
            "For some of the model’s results no case had one, so the estimates cannot be corrected and describe only"
            " the others."
        )
    if not view.models:
        return ""
    if not summary.corrected:
        return "Correcting for them moves no main estimate outside its interval." if lacks_references(summary) else ""
    shown = list(_uncorrected(view, cohort))
    return "All estimates are corrected for this" + (
        f"; uncorrected, they would be {joined(shown[:_MOST_QUOTED])}." if shown else "."
    )


def _uncorrected(view: View, cohort: str) -> Iterator[str]:
    """The first model's figures that the correction took outside their intervals."""
    place = {"analysis": catalogue.VERIFICATION, "cohort": cohort, "model": view.models[0].name}
    for row in view.select(**place, term="uncorrected"):
        other = view.one(**place, metric=row.metric, term="corrected")
        if other is None or other.estimate is None or row.estimate is None or row.lower is None or row.upper is None:
            continue
        if not row.lower <= other.estimate <= row.upper:
            yield f"{view.numbers.value(row.metric, row.estimate)} for {view.numbers.label(row.metric)}"


def handling_sentences(view: View) -> Iterator[str]:
    """For a summary of the methods."""
    summaries = [view.summary(cohort.name) for cohort in view.spec.cohorts if not cohort.published]
    unit = view.unit
    if corrected := [named(summary.name) for summary in summaries if summary.corrected]:
        where = f" in {joined(corrected)}" if len(corrected) < len(summaries) else ""
        yield f"Estimates{where} were weighted to stand for the {unit} without a reference result too."
    if not view.models and any(map(lacks_references, summaries)):
        yield f"{unit.capitalize()} without a reference result were left out."
    elif any(lacks_references(summary) and not summary.corrected for summary in summaries):
        yield (
            f"{'Elsewhere, those' if corrected else unit.capitalize()} without a reference result were left out, and a"
            " goal was met only if it also held after correcting for them."
        )
    lacking = [
        model
        for model in view.models
        if any(step.model == model.name and step.removed != 0 for summary in summaries for step in summary.flow)
    ]
    for way in dict.fromkeys(model.no_result for model in lacking):
        names = [named(model.name) for model in lacking if model.no_result == way]
        subject = f"{unit.capitalize()} without a result" + (f" from {joined(names)}" if len(view.models) > 1 else "")
        if way in ("positive", "negative"):
            yield f"{subject} counted as {way} at each threshold, and were left out of the other metrics."
        elif way or not view.spec.claims:
            yield f"{subject} were left out."
        else:
            is_measurement = view.endpoint.outcome.kind == "continuous"
            calls = "the share within tolerance" if is_measurement else "the model’s classifications"
            yield (
                f"{subject} were left out of the estimates, but any goal that rests on {calls} was met only if"
                " it also held with each of them counted against it."
            )
