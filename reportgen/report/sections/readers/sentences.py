"""What a reader study did and found, in sentences that the report and the manuscript share."""

from collections.abc import Iterator

from reportgen.report.numbers import capitalised, count, excludes_zero, p_statement
from reportgen.report.prose import counted, joined, named, spelt
from reportgen.report.reader_words import when
from reportgen.report.verdict_words import share_text
from reportgen.report.view import endpoint_label
from reportgen.results import Estimate

from .view import ReaderView

_MOST_CONDITIONS_LISTED = 3


def cases(study: ReaderView) -> str:
    cohort, unit = study.cohort, study.spec.report.unit or "cases"
    text = counted(cohort.cases, unit) + (f" from {counted(cohort.patients, 'patients')}" if cohort.clustered else "")
    return (
        text if cohort.events is None else f"{text} ({count(cohort.events)} with {endpoint_label(study.view.endpoint)})"
    )


def design(study: ReaderView) -> str:
    panel, readers = study.panel, capitalised(study.readers_text)
    conditions = joined(when(study.spec, name).strip() for name in panel.conditions)
    how = f", {'both ' if len(panel.conditions) == 2 else ''}{conditions}" if study.others else ""
    if panel.design == "crossed":
        each = " each" if len(panel.readers) > 1 else ""
        return f"{readers}{each} read {cases(study)}{how}{', in a fully crossed design' if each else ''}."
    if panel.design == "split_plot":
        return (
            f"{readers} read {cases(study)}{how}, in a split-plot design: each of {spelt(panel.blocks)} blocks of"
            f" readers had {study.spec.report.unit or 'cases'} of its own."
        )
    return f"{readers} read {cases(study)}{how}. Each was given only some of them, in a partly crossed design."


def missing(study: ReaderView) -> tuple[int | None, int | None]:
    """The readings without a result, and those that were due. None where a count is hidden."""
    rows = study.missing()
    if any(row.numerator is None for row in rows):
        return None, None
    return sum(row.numerator or 0 for row in rows), sum(row.n or 0 for row in rows)


def accounting(study: ReaderView) -> str:
    lacking, due = missing(study)
    if lacking is None or not due:
        return "A small number of the readings that were due have no result."
    if not lacking:
        return f"All {count(due)} readings have a result."
    verb = "has" if lacking == 1 else "have"
    share = share_text(lacking / due, 1)
    return f"Of the {count(due)} readings that were due, {count(lacking)} ({share}) {verb} no result."


def _change(study: ReaderView, row: Estimate) -> str:
    text = study.quoted(row)
    if row.p_value is None or row.key in study.guarded:
        return text
    return f"{text.removesuffix(')')}; {p_statement(row.p_value)})"


def of_metric(study: ReaderView, metric: str) -> str:
    numbers, spec = study.numbers, study.spec
    subject = f"The readers’ mean {numbers.label(metric)}"
    means = {name: study.row(metric, name) for name in study.panel.conditions}
    if not study.others:
        return f"{subject} was {study.quoted(means[study.baseline])}."
    if len(means) > _MOST_CONDITIONS_LISTED:
        changes = [row for name in study.others if (row := study.row(metric, name, study.baseline))]
        clear = sum(excludes_zero(row) and not row.sparse for row in changes)
        return (
            f"{subject} was {study.quoted(means[study.baseline])}{when(spec, study.baseline)}. Of the"
            f" {spelt(len(changes))} differences from that, {spelt(clear) if clear else 'none'} had an interval"
            " that excluded zero."
        )
    text = f"{subject} was {numbers.bare(means[study.baseline])}{when(spec, study.baseline)}"
    for name in study.others:
        text += f"{' and' if len(study.others) == 1 else ';'} {numbers.bare(means[name])}{when(spec, name)}"
        if (change := study.row(metric, name, study.baseline)) and change.estimate is not None:
            text += f", a difference of {_change(study, change)}"
    return f"{text}."


def by_reader(study: ReaderView, metric: str) -> str:
    if len(study.others) != 1 or len(study.panel.readers) < 2:
        return ""
    rows = (study.of_reader(reader, metric, study.others[0], study.baseline) for reader in study.panel.readers)
    changes = [row.estimate for row in rows if row and row.estimate is not None]
    if len(changes) < len(study.panel.readers):
        return ""
    tally = {"higher": sum(each > 0 for each in changes), "lower": sum(each < 0 for each in changes)}
    tally["the same"] = len(changes) - sum(tally.values())
    (first, number), *rest = [(word, number) for word, number in tally.items() if number]
    parts = [f"{first}{when(study.spec, study.others[0])} for {spelt(number)} of the {study.readers_text}"]
    if not rest:
        parts = [f"{first}{when(study.spec, study.others[0])} for every reader"]
    parts += [f"{word} for {spelt(number)}" for word, number in rest]
    return f"{capitalised(study.numbers.label(metric))} was {joined(parts)}."


def against_models(study: ReaderView) -> Iterator[tuple[str, Estimate]]:
    """Each main model against the baseline condition, on the first metric that it has."""
    numbers = study.numbers
    for model in study.view.main_models:
        rows = (
            study.row(metric, model, study.baseline) for metric in dict.fromkeys([study.main_metric, *study.metrics])
        )
        if row := next((row for row in rows if row and row.estimate is not None), None):
            text = (
                f"Alone, {named(model)} had {'an' if row.metric == 'auroc' else 'a'} {numbers.label(row.metric)} of"
                f" {numbers.bare(study.standalone(row.metric, model))}, a difference of {_change(study, row)} from the"
                f" readers’ mean{when(study.spec, study.baseline)}."
            )
            yield text, row
