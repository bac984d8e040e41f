"""Who was studied: the flow of rows, the cohorts' characteristics, and the cases without a result."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.results import CohortSummary, Estimate

from ..blocks import Block, Paragraph, Ref, Section, Table, Text
from ..figures.flow import flow_figure
from ..imputation_words import sets_of
from ..missing_words import handling_sentences, lacks_references
from ..numbers import capitalised, count
from ..prose import counted, joined
from ..side_by_side import place_name
from ..tabulating import TableRow, estimate_notes
from ..view import View, cohort_named
from .characteristics import characteristics
from .performance import by_kind


def sections(view: View) -> list[Section]:
    cohorts = [view.summary(cohort.name) for cohort in view.spec.cohorts if not cohort.published]
    flow: list[Block] = [Paragraph(" ".join(_size(view, cohort) for cohort in cohorts))]
    flow += filter(None, [flow_figure(view)])
    parts: dict[tuple[str, str], list[Block]] = {
        ("flow", "Flow"): [*flow, *by_kind.blocks(view, "description")],
        ("characteristics", "Characteristics"): list(characteristics(view, cohorts)),
        ("assessability", "Cases without a result"): list(_no_results(view, cohorts)) if view.models else [],
    }
    return [Section(view.id(id), title, tuple(blocks)) for (id, title), blocks in parts.items() if blocks]


def size_text(view: View, cohort: CohortSummary) -> str:
    text = counted(cohort.cases, view.unit)
    if lacks_references(cohort):
        text += " with a reference result," if cohort.clustered else " with a reference result"
    if cohort.clustered:
        text += f" from {counted(cohort.patients, 'patients')}"
    if len(cohort.sites) > 1:
        text += f" at {len(cohort.sites)} sites"
    if view.endpoint.outcome.positive and cohort.events is not None:
        comparator = next(c.comparator_only for c in view.spec.cohorts if c.name == cohort.name)
        text += f", {count(cohort.events)} {'positive by the comparator' if comparator else 'with the outcome'}"
    return text


def _size(view: View, cohort: CohortSummary) -> str:
    text = f"{capitalised(cohort_named(cohort.name))} had {size_text(view, cohort)}."
    if cohort.unmatched_predictions != 0:
        text += f" In its predictions table, {counted(cohort.unmatched_predictions, 'rows')} matched no id."
    return text


def _no_results(view: View, cohorts: list[CohortSummary]) -> Iterator[Block]:
    rates = view.select(analysis=catalogue.ACCOUNTING, metric="no_result_rate", term="")
    models: dict[tuple[str, str], list[str]] = {}
    for row in view.select(analysis=catalogue.ACCOUNTING, term="unused_rows"):
        models.setdefault((row.cohort, count(row.estimate)), []).append(row.model)
    unused = [
        number + view.about(cohort, *(names if len(names) < len(view.models) else ()))
        for (cohort, number), names in models.items()
    ]
    if unused:
        yield Paragraph(
            "Where a row had no result of its own, its case's result rests on its other rows. Such rows:"
            f" {joined(unused)}."
        )
    if view.results.combination and view.results.combination.is_published:
        return
    if all(rate.estimate == 0 for rate in rates):
        yield Paragraph(
            "Every case with a reference result had a result from "
            + ("each model." if len(view.models) > 1 else "the model.")
        )
        return
    places = [
        (model.name, cohort.name)
        for cohort in cohorts
        for model in view.models
        if any(rate.estimate != 0 for rate in rates if (rate.model, rate.cohort) == (model.name, cohort.name))
    ]
    places = [place for place in places if place[1] in view.detailed] or places
    rows: list[TableRow] = []
    shown: list[Estimate | None] = []
    for label, key in _bound_lines(view):
        found = [view.one(cohort=cohort, model=model, **key) for model, cohort in places]
        if any(found):
            shown += found
            rows.append((label, *map(view.numbers.cell, found)))
    id = view.id("no_results")
    any_counted = any(model.no_result in ("positive", "negative") for model in view.models)
    yield Paragraph(
        (
            "The main results leave out cases for which the model gave no result"
            + (", except at a threshold, where they count as declared" if any_counted else "")
            + ". Those may be the hard ones, so ",
            Ref(id),
            " shows how common they were",
            "." if len(rows) == 1 else " and how far they could move the results.",
        )
    )
    bounds = (
        ("The worst case counts every missing result as wrong, and the best case as right.",)
        if (any(row and row.term == "worst_case" for row in shown))
        else ()
    )
    header = ("", *(place_name(view, cohort, model) for model, cohort in places))
    yield Table(
        id,
        f"Cases for which a model gave no result{view.about()}, and their possible effect.",
        header,
        tuple(rows),
        notes=(*bounds, *estimate_notes(view, shown)),
    )


def _bound_lines(view: View) -> Iterator[tuple[str, dict[str, str]]]:
    for term, label in (
        ("", "No result"),
        ("events", "No result, with the outcome"),
        ("non_events", "No result, without it"),
    ):
        yield label, {"analysis": catalogue.ACCOUNTING, "metric": "no_result_rate", "term": term}
    for metric in dict.fromkeys(row.metric for row in view.select(analysis=catalogue.ACCOUNTING, term="worst_case")):
        label = capitalised(view.numbers.label(metric))
        yield f"{label}, main result", {"analysis": catalogue.PERFORMANCE, "metric": metric}
        for term in ("worst_case", "best_case"):
            yield (
                f"{label}, {term.replace('_', ' ')}",
                {"analysis": catalogue.ACCOUNTING, "metric": metric, "term": term},
            )


def methods(view: View) -> list[Block]:
    spec = view.spec
    sentences: list[Text] = [f"{sentence} " for sentence in handling_sentences(view)]
    sentences.append("Missing values were multiply imputed. " if sets_of(view.results) else "Nothing was imputed. ")
    if any(step.kind in ("ineligible", "selected") for cohort in view.results.cohorts for step in cohort.flow):
        sentences.append(
            "Eligibility rules were applied in the order declared, and a row for which a rule could not be evaluated"
            " was counted apart. "
        )
    if spec.aggregate:
        sentences.append(
            "Rows were combined into cases by the frozen rule before any metric was computed. Where the rows of a case"
            " differ, it takes the mean of a number, the first of the dates, and the level “(mixed)” of a category. "
        )
    if spec.columns.weight:
        sentences.append("Every estimate and interval uses the sampling weights; counts are of real cases. ")
    if view.select(analysis=catalogue.CHARACTERISTICS, metric="smd"):
        sentences.append("A standardised difference is the difference in means over the root of the mean variance.")
    return [Paragraph("".join(map(str, sentences)).strip())]
