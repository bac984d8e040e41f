"""The phenotypes of the whole source: how many there are, what marks them, and their outcomes."""

from collections.abc import Iterator

from reportgen.metrics.phenotypes import CLASS
from reportgen.report.blocks import Block, Cell, Figure, Heading, Notice, Paragraph, Strong, Table, Text
from reportgen.report.charts import HeatMap
from reportgen.report.numbers import NOT_APPLICABLE, capitalised, count, p_statement, percent
from reportgen.report.prose import counted
from reportgen.report.tabulating import TableRow
from reportgen.report.wording import worded
from reportgen.results import Estimate, terms
from reportgen.results.phenotypes import SOURCE

from . import descriptions
from .effects import sparse_note
from .view import StudyView, class_name

CRITERIA = "phenotypes/criteria"
_MOST_MARKS = 14
_MOST_LEVELS = 8
_CRITERIA = ("bic", "aic", "icl")


def blocks(view: StudyView) -> Iterator[Block]:
    yield Paragraph(f"{derivation_text(view)} {_certainty(view)}")
    if warnings := view.study.warnings:
        items = (f"{capitalised(warning)}." for warning in warnings)
        yield Notice("About the model", (*items, *_unseen(view)), "warning")
    if view.study.classes > 1:
        yield descriptions.table(view)
    yield from _candidates(view)
    yield from _profile_figure(view)
    yield _profiles(view)
    if view.plan.outcomes:
        yield _outcomes(view)


def derivation_text(view: StudyView) -> str:
    study, plan, size = view.study, view.plan, view.of_source("count")
    classes = counted(study.classes, "phenotypes")
    rows = counted(size.n if size else None, "patients")
    if size and size.patients != size.n:
        rows = f"{counted(size.n, 'rows')} of {counted(size.patients, 'patients')}"
    features = counted(len(study.continuous) + len(study.categorical), "features")
    if plan.model:
        return f"A saved model of {classes} and {features} was applied, unchanged, to {rows} in {view.source}."
    how = "was declared in advance" if plan.classes else f"was chosen by {plan.selection.criterion.upper()}"
    return f"A model of {classes} was fitted to {features} of {rows} in {view.source}. Their number {how}."


def _certainty(view: StudyView) -> str:
    if view.study.classes == 1:
        return "With one class there are no phenotypes to tell apart."
    entropy, posterior = (view.numbers.text(view.of_source(name)) for name in ("relative_entropy", "mean_posterior"))
    return (
        f"Relative entropy, which is 1 where every patient’s class is certain, is {entropy}. "
        f"The mean probability of the assigned class is {posterior}."
    )


def _unseen(view: StudyView) -> Iterator[str]:
    for row in view.results.index.select(analysis=SOURCE, metric="unseen"):
        yield f"{capitalised(view.label(row.variable))} has such a category in {counted(row.numerator, 'rows')}."


def _candidates(view: StudyView) -> Iterator[Table]:
    tried = [row.term for row in view.results.index.select(analysis=SOURCE, metric="bic")]
    if len(tried) < 2:
        return
    rows: list[TableRow] = []
    for term in tried:
        size = terms.read(term).value
        label: Text = Strong(f"{size} (chosen)") if size == str(view.study.classes) else size
        cells = (view.numbers.text(view.of_source(metric, term=term)) for metric in _CRITERIA)
        rows.append((label, *cells, _share(view, view.of_source("smallest_class", term=term))))
    least = percent(view.plan.selection.min_class_share)
    note = f"Lower is better. A model with a class of under {least} of the patients is passed over."
    caption = f"Information criteria by number of classes in {view.source}."
    header = ("Classes", *map(view.numbers.label, _CRITERIA), "Smallest class")
    yield Table(CRITERIA, caption, header, tuple(rows), notes=(note,))


def _share(view: StudyView, row: Estimate | None) -> str:
    if row is None or row.estimate is None:
        return view.numbers.text(row)
    return f"{count(row.numerator)} ({view.numbers.value(row.metric, row.estimate)})"


def _across(view: StudyView, metric: str, variable: str, level: str = "") -> list[Estimate | None]:
    return [
        view.of_source(metric, variable=variable, level=level, term=f"{CLASS}={number}")
        for number in range(view.study.classes)
    ]


def _levels(view: StudyView, feature: str) -> list[str]:
    """Of two levels, the second says it all."""
    rows = view.results.index.select(analysis=SOURCE, metric="share", variable=feature, term=f"{CLASS}=0")
    return [row.level for row in rows[len(rows) == 2 :]]


def _header(view: StudyView) -> tuple[str, ...]:
    return tuple(map(class_name, range(view.study.classes)))


def _profile_figure(view: StudyView) -> Iterator[Figure]:
    found = {view.label(name): _across(view, "smd", name) for name in view.study.continuous}
    for name in view.study.categorical:
        found |= {f"{view.label(name)}: {level}": _across(view, "smd", name, level) for level in _levels(view, name)}
    values = {label: tuple(row.estimate if row else None for row in rows) for label, rows in found.items()}
    reach = {label: max(abs(value or 0) for value in row) for label, row in values.items()}
    labels = [label for label in sorted(reach, key=lambda label: -reach[label])[:_MOST_MARKS] if reach[label]]
    if view.study.classes > 1 and labels:
        texts = tuple(
            tuple(NOT_APPLICABLE if value is None else view.numbers.value("smd", value) for value in values[label])
            for label in labels
        )
        chart = HeatMap(
            tuple(map(capitalised, labels)),
            _header(view),
            tuple(values[label] for label in labels),
            texts,
            diverging=True,
        )
        caption = (
            f"The features that most set the phenotypes apart in {view.source}: each phenotype’s mean or share "
            "minus that of all patients, in standard deviations."
        )
        yield Figure("phenotypes/marks", caption, chart)


def _profiles(view: StudyView) -> Table:
    numbers, levels = view.numbers, list(map(str, range(view.study.classes)))
    sizes = (view.of_source("class_share", variable=CLASS, level=level) for level in levels)
    certainty = (view.of_source("mean_posterior", variable=CLASS, level=level) for level in levels)
    rows: list[TableRow] = [
        ("Patients", *(Cell(_share(view, row), numbers.interval(row) if row else "") for row in sizes)),
        ("Mean probability of the class", *(_bare(view, row) for row in certainty)),
    ]
    for name in view.study.continuous:
        pairs = zip(_across(view, "mean", name), _across(view, "sd", name), strict=True)
        rows.append(
            (capitalised(view.label(name)), *(_bare(view, mean) + _in_brackets(view, sd) for mean, sd in pairs))
        )
    for name in view.study.categorical:
        shown = _levels(view, name)
        for level in shown[:_MOST_LEVELS]:
            rows.append(
                (
                    capitalised(f"{view.label(name)}: {level}"),
                    *(_share(view, row) for row in _across(view, "share", name, level)),
                )
            )
        if rest := shown[_MOST_LEVELS:]:
            rows.append(
                Heading(f"{view.label(name)} has {counted(len(rest), 'more levels')}; see the table of estimates")
            )
    note = (
        "Mean (SD), or count (percentage of those with a value), among the patients for whom the class is the most "
        "probable. Values are as recorded, and need three such patients. "
        f"With each class’s share, its {numbers.interval_name}."
    )
    caption = f"Profiles of the phenotypes in {view.source}, in the features’ own units."
    return Table("phenotypes/profiles", caption, ("", *_header(view)), tuple(rows), notes=(note,))


def _bare(view: StudyView, row: Estimate | None) -> str:
    return view.numbers.value(row.metric, row.estimate) if row and row.estimate is not None else view.numbers.text(row)


def _in_brackets(view: StudyView, row: Estimate | None) -> str:
    return f" ({_bare(view, row)})" if row and row.estimate is not None else ""


def _outcomes(view: StudyView) -> Table:
    numbers, rows, ratios = view.numbers, list[TableRow](), list[Estimate | None]()
    notes = [f"Ratios are unadjusted, with their {numbers.interval_name}."]
    for outcome in view.plan.outcomes:
        metric, label = outcome.metric, view.label(outcome.label)
        rows.append(Heading(f"{capitalised(label)}: {numbers.label(metric)}s"))
        for number in range(view.study.classes):
            rate, ratio = (
                view.of_source(m, variable=outcome.label, level=str(number)) for m in ("class_event_rate", metric)
            )
            events = (
                f"{numbers.basis(rate)} ({_bare(view, rate)})"
                if rate and rate.numerator is not None
                else numbers.text(rate)
            )
            effect = "reference" if number == view.plan.reference_class else numbers.cell(ratio, counts=False)
            rows.append((class_name(number), events, effect))
            ratios.append(ratio)
        if (test := view.of_source("proportional_hazards", variable=outcome.label)) and test.p_value is not None:
            notes.append(f"Test of proportional hazards for {label}: {p_statement(test.p_value)}.")
        elif test and test.note:
            notes.append(f"Proportional hazards could not be tested for {label}: {worded(test.note)}.")
    if sparse := [row for row in ratios if row and row.sparse]:
        notes.append(sparse_note(sparse))
    caption = f"Outcomes by phenotype in {view.source}."
    return Table("phenotypes/outcomes", caption, ("", "Events", "Ratio"), tuple(rows), notes=(" ".join(notes),))
