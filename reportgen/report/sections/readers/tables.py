"""The readers' means, each reader's own figures, and the model beside the readers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen import catalogue
from reportgen.report.blocks import Cell, Heading, Strong, Table, Text
from reportgen.report.daggers import sparse_notes
from reportgen.report.numbers import NOT_APPLICABLE, SPARSE, capitalised, count, decimal, keys_of, p_value
from reportgen.report.prose import named
from reportgen.report.reader_words import condition_title, contrast_name, contrast_title, is_model, when
from reportgen.report.tabulating import TableRow, abbreviations, estimate_notes
from reportgen.results import Estimate, terms

from .view import ReaderView

_TWO_SIDED = "p is two-sided and unadjusted, for no difference."


def _p(row: Estimate | None) -> str:
    return p_value(row.p_value if row else None)


def _label(study: ReaderView, metric: str) -> str:
    return capitalised(study.numbers.label(metric))


def _guard_note(study: ReaderView, rows: Iterable[Estimate | None]) -> tuple[str, ...]:
    """Where a verdict is printed elsewhere beside other limits than this table's."""
    if not any(row and row.key in study.guarded for row in rows):
        return ()
    return ("These usual intervals can be too narrow with few readers or near 100%, so wider ones decided the goals.",)


def means_table(study: ReaderView) -> Table:
    """With two conditions, a row a measure. With more, a block a measure."""
    numbers, spec, baseline = study.numbers, study.spec, study.baseline
    rows: list[TableRow] = []
    shown: list[Estimate | None] = []
    header: tuple[str, ...]
    for metric in study.metrics:
        means = [study.row(metric, name) for name in study.panel.conditions]
        changes = [study.row(metric, name, baseline) for name in study.others]
        shown += [*means, *changes]
        cells = [numbers.cell(row, counts=False) for row in means]
        tests: list[tuple[Cell | str, ...]] = [(numbers.cell(row, counts=False), _p(row)) for row in changes]
        label = Cell(_label(study, metric), numbers.basis(means[0]) if means[0] else "")
        if len(changes) < 2:
            rows.append((label, *cells, *(cell for test in tests for cell in test)))
            continue
        rows.append(Heading(_label(study, metric)))
        for name, cell, test in zip(study.panel.conditions, cells, [("Baseline", ""), *tests], strict=True):
            rows.append((condition_title(spec, name), cell, *test))
    if len(study.others) < 2:
        titles = [condition_title(spec, name) for name in study.panel.conditions] if study.others else ["Readers’ mean"]
        header = ("Measure", *titles, *(("Difference", "p") if study.others else ()))
    else:
        header = ("Condition", "Readers’ mean", "Difference from baseline", "p")
    notes = (*abbreviations(study.metrics), *estimate_notes(study.view, shown), *_guard_note(study, shown))
    if len(study.others) == 1:
        notes += (f"The difference is {contrast_name(spec, study.others[0], baseline)}. {_TWO_SIDED}",)
    elif study.others:
        notes += (_TWO_SIDED,)
    caption = f"Mean performance of the {study.readers_text}{study.about}."
    return Table(study.id("readers-table"), caption, header, tuple(rows), notes=notes)


def summary_table(study: ReaderView) -> Table:
    """For page one: a row a condition, difference and model."""
    numbers, spec = study.numbers, study.spec
    lines = {
        condition_title(spec, name): [study.row(m, name) for m in study.metrics] for name in study.panel.conditions
    }
    if len(study.others) == 1:
        lines["Difference"] = [study.row(metric, study.others[0], study.baseline) for metric in study.metrics]
    for model in study.view.main_models:
        lines[f"{capitalised(model)} alone"] = [study.standalone(metric, model) for metric in study.metrics]

    def cell(row: Estimate | None) -> Cell:
        if row is None or row.estimate is None:
            return Cell(numbers.text(row))
        value, interval = numbers.value(row.metric, row.estimate, bool(row.versus)), numbers.interval(row)
        return Cell(Strong(value + (SPARSE if row.sparse else "")), interval and f"({interval})", keys_of(row))

    rows: tuple[TableRow, ...] = tuple((title, *map(cell, own)) for title, own in lines.items())
    note = " ".join([f"Means over readers. In parentheses, {numbers.interval_name}.", *abbreviations(study.metrics)])
    guarded = _guard_note(study, (row for own in lines.values() for row in own))
    sparse = sparse_notes(row for own in lines.values() for row in own)
    header = ("", *(_label(study, metric) for metric in study.metrics))
    return Table("summary-readers", "", header, rows, notes=(note, *guarded, *sparse))


def reader_tables(study: ReaderView) -> Iterator[Table]:
    numbers, spec = study.numbers, study.spec
    columns = [(name, "") for name in study.panel.conditions] + [(name, study.baseline) for name in study.others]
    titles = [
        ("Difference" if len(study.others) == 1 else contrast_title(spec, *pair))
        if pair[1]
        else condition_title(spec, pair[0])
        for pair in columns
    ]
    layouts = [(m, [(m, *pair) for pair in columns], titles) for m in study.metrics]
    if not study.others:
        layouts = [("", [(m, *columns[0]) for m in study.metrics], [_label(study, m) for m in study.metrics])]
    for metric, keys, header in layouts:
        found = {reader: [study.of_reader(reader, *key) for key in keys] for reader in study.panel.readers}
        rows: list[tuple[Text | Cell, ...]] = [
            (_reader_cell(study, reader), *(numbers.cell(row, counts=_is_fraction(row)) for row in own))
            for reader, own in found.items()
        ]
        rows.append((Strong("Mean"), *(numbers.cell(study.row(*key), counts=False) for key in keys)))
        notes = estimate_notes(study.view, (row for own in found.values() for row in own))
        notes += ("A reader’s own interval allows for the sampling of cases only.",)
        caption = f"{_label(study, metric) if metric else 'Performance'} of each reader{study.about}."
        yield Table(study.id("each_reader-table", metric), caption, ("Reader", *header), tuple(rows), notes=notes)


def _is_fraction(row: Estimate | None) -> bool:
    return bool(row and row.numerator is not None)


def _reader_cell(study: ReaderView, reader: str) -> Cell:
    levels = (level for own in study.panel.groups.values() for level, members in own.items() if reader in members)
    return Cell(study.reader_name(reader), ", ".join(levels))


def standalone_table(study: ReaderView) -> Table | None:
    numbers, spec = study.numbers, study.spec
    rows: list[TableRow] = []
    shown: list[Estimate | None] = []
    for model in spec.models:
        for condition in study.panel.conditions:
            own = [(metric, row) for metric in study.metrics if (row := study.row(metric, model.name, condition))]
            if own and (len(spec.models) > 1 or study.others):
                rows.append(Heading(f"{capitalised(model.name)} against the readers{when(spec, condition)}"))
            for metric, change in own:
                found = [study.standalone(metric, model.name), study.row(metric, condition), change]
                rows.append((_label(study, metric), *(numbers.cell(row, counts=False) for row in found), _p(change)))
                shown.append(change)
    if not shown:
        return None
    alone = named(spec.models[0].name) if len(spec.models) == 1 else "each model"
    notes = (
        f"Each reader is compared with the model on that reader’s own cases. {_TWO_SIDED}",
        *estimate_notes(study.view, shown),
        *_guard_note(study, shown),
    )
    caption = f"Performance of {alone} alone, against the readers’ mean{study.about}."
    header = ("Measure", "Model alone", "Readers’ mean", "Model minus readers", "p")
    return Table(study.id("standalone-table"), caption, header, tuple(rows), notes=notes)


def readings_table(study: ReaderView) -> Table | None:
    """Only where something is missing."""
    labels = {
        "": "Without a result",
        "events": "Without a result, of cases with the outcome",
        "non_events": "Without a result, of cases without it",
        terms.UNTIMED: "Without a reading time",
    }
    found = {label: own for term, label in labels.items() if (own := study.missing(term))}
    if all(row.estimate == 0 for own in found.values() for row in own):
        return None
    rows: tuple[TableRow, ...] = tuple((label, *map(study.numbers.cell, own)) for label, own in found.items())
    header = ("Readings that were due", *(condition_title(study.spec, name) for name in study.panel.conditions))
    return Table(study.id("reader_design-missing"), f"Missing readings{study.about}.", header, rows)


def variance_table(study: ReaderView) -> Table:
    """From which a statistician can recompute each interval, or plan another study."""
    spec, found = study.spec, dict[tuple[str, str, str], dict[str, Estimate]]()
    for row in study.view.select(analysis=catalogue.READER_VARIANCE, cohort=study.cohort.name):
        if row.metric in study.metrics and (row.versus or not study.others):
            found.setdefault((row.metric, row.model, row.versus), {})[row.term] = row
    rows: list[TableRow] = []
    for (metric, model, versus), own in found.items():
        title = contrast_title(spec, model, versus) if versus else condition_title(spec, model)
        parts = (own[term] for term in (terms.BETWEEN_READERS, terms.OF_ONE_READER, terms.SHARED_BY_READERS))
        df = own.get(terms.DEGREES_OF_FREEDOM)
        rows.append(
            (
                Cell(_label(study, metric), title),
                count(own[terms.READERS].estimate),
                *(NOT_APPLICABLE if row.estimate is None else f"{row.estimate:.3g}".replace("-", "−") for row in parts),
                "∞" if df is None else NOT_APPLICABLE if df.estimate is None else decimal(df.estimate, 1),
            )
        )
    header = ("", "Readers", "Between readers (B)", "One reader (V)", "Two readers (C)", "df")
    caption = f"The terms of the variance of each {'difference' if study.others else 'estimate'}{study.about}."
    table = Table(study.id("reader_variance"), caption, header, tuple(rows))
    has_models = any(is_model(spec, model) for _, model, _ in found)
    return replace(table, on_request=not (study.others or has_models))
