"""The analysis populations by name, with their counts."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.results import CohortSummary, Results

from ..blocks import Cell, Heading, Table
from ..figures.flow import row_noun
from ..numbers import capitalised, count
from ..prose import named
from ..tabulating import TableRow
from ..view import View, endpoint_label, views

_BEFORE_ELIGIBILITY = ("read", "empty", "other_cohort", "no_cohort")
_BEFORE_REFERENCE = (*_BEFORE_ELIGIBILITY, "ineligible", "selected", "eligibility_unknown", "aggregated")


def populations(results: Results) -> Iterator[Table]:
    if not results.spec.judges_cases:
        return
    every = views(results)
    rows: list[TableRow] = []
    for view in every:
        own = list(_rows(view, [view.summary(name) for name in view.targets]))
        if view is every[0]:
            rows += own[:2]
        if len(every) > 1:
            rows.append(Heading(capitalised(endpoint_label(view.endpoint))))
        rows += own[2:]
    caption = "The analysis populations of the validation, and their sizes."
    yield Table("populations", caption, ("Population", *every[0].targets), tuple(rows))


def _rows(view: View, cohorts: list[CohortSummary]) -> Iterator[TableRow]:
    def after(cohort: CohortSummary, kinds: tuple[str, ...]) -> str:
        return count([step for step in cohort.flow if step.kind in kinds][-1].remaining)

    giver = "every reader" if view.spec.readers and not view.models else "the model"
    assessed = capitalised(row_noun(view, cohorts[0]))
    yield Cell("Screened", f"{assessed} assessed for eligibility"), *(after(c, _BEFORE_ELIGIBILITY) for c in cohorts)
    yield Cell("Enrolled", f"Eligible {view.unit}"), *(after(cohort, _BEFORE_REFERENCE) for cohort in cohorts)
    yield (
        Cell("Intention to diagnose", f"Enrolled, with a reference result, whether or not {giver} gave a result"),
        *(_size(cohort.cases, cohort.events) for cohort in cohorts),
    )
    for model in view.models:
        name = f"Evaluable with {named(model.name)}" if len(view.models) > 1 else "Evaluable"
        yield Cell(name, "With a valid result from the model too"), *(_evaluable(view, c, model.name) for c in cohorts)


def _size(cases: int | None, events: int | None) -> Cell:
    return Cell(count(cases), "" if events is None else f"{count(events)} with the outcome")


def _evaluable(view: View, cohort: CohortSummary, model: str) -> Cell:
    cases = next((step.remaining for step in reversed(cohort.flow) if step.model == model), cohort.cases)
    rows = view.select(analysis=catalogue.PERFORMANCE, cohort=cohort.name, model=model, variable="", term="")
    return _size(cases, next((row.events for row in rows if row.n == cases and row.events is not None), None))
