"""Tables and forests of estimates, as several sections lay them out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reportgen import catalogue
from reportgen.catalogue.methods import CLOPPER_PEARSON, MOVER, RUBIN, Method
from reportgen.catalogue.reasons import BLURRED, SMALL_GROUP, apart_from
from reportgen.results import Estimate
from reportgen.results.terms import at_prevalence
from reportgen.spec import Spec

from .blocks import Block, Cell, Heading, Paragraph, Table, Text
from .daggers import doubts, sparse_notes
from .imputation_words import sets_of
from .numbers import HIDDEN, NOT_APPLICABLE, SPARSE, Numbers, capitalised
from .prose import joined
from .view import View
from .wording import worded

TableRow = Heading | tuple[Text | Cell, ...]
_Setting = tuple[str, str, str]
"""A model, the heading of a term, and a cohort."""
_Settings = dict[_Setting, dict[str, Estimate]]
_Layout = tuple[tuple[str, ...], list[TableRow]]

_MOST_COLUMNS = 4
_MOST_MODELS_AS_BLOCKS = 3
_REFINEMENTS = ("on_logit", "on_log", "one_more_misranked", "greenwood", "with_logit_t", "censoring_weighted")
_VARIANTS = {
    "one_more_case": "korn_graubard",
    "guarded_paired_t": "paired_t",
    "skewed_t": "student",
    "paired_ratios": "paired_t",
    "guarded_paired_wald": "paired_wald",
}
_ABBREVIATIONS = {
    "auroc": "AUROC: area under the receiver operating characteristic curve; 0.5 is chance.",
    "cpm": "CPM: competition performance metric, the mean lesion sensitivity at 1/8 to 8 false marks per case.",
    "wafroc": "AFROC: alternative free-response ROC curve.",
    "ppv": "PPV: positive predictive value.",
    "npv": "NPV: negative predictive value.",
    "f1": "F1: harmonic mean of sensitivity and PPV.",
    "observed_expected": "O/E: observed over expected events; 1 is ideal.",
    "mae": "MAE: mean absolute error.",
    "rmse": "RMSE: root mean squared error.",
    "bias": "Bias: mean of predicted minus observed.",
    "ici": "ICI: mean distance of the calibration curve from the diagonal.",
    "e90": "E90: the 90th percentile of that distance.",
}


def abbreviations(metrics: Iterable[str]) -> tuple[str, ...]:
    """A note that spells out those of these metrics whose labels are abbreviations."""
    note = " ".join(_ABBREVIATIONS[metric] for metric in metrics if metric in _ABBREVIATIONS)
    return (note,) if note else ()


def estimate_notes(view: View, rows: Iterable[Estimate | None]) -> tuple[Text, ...]:
    """The method behind each metric's interval, and whatever else was noted of these estimates."""
    given = [row for row in rows if row]
    shown = [row for row in given if row.estimate is not None]
    methods: dict[str, list[str]] = {}
    remarks: dict[str, list[str]] = {}
    for row in shown:
        if row.lower is not None or row.upper is not None:
            for own in row.method.before_pooling if row.method else ():
                methods.setdefault(_family(own), []).append(view.numbers.label(row.metric))
        # Such rounding leaves the digits that a document prints.
        note = apart_from(row.note, BLURRED)
        for why in doubts(row):
            note = apart_from(note, why)
        if note and not (row.sparse and note.code.startswith("too_few")):  # the dagger's own note says that
            remarks.setdefault(worded(note), []).append(view.numbers.label(row.metric) + (SPARSE if row.sparse else ""))
    if (exact := worded(CLOPPER_PEARSON)) in methods and _is_exact_only_for_goals(view, shown):
        methods[f"{exact} where a goal rests on it"] = methods.pop(exact)
    by_labels: dict[str, list[str]] = {}
    for method, labels in methods.items():
        by_labels.setdefault(joined(sorted(labels, key=str.casefold)), []).append(method)
    listed = [
        joined(names, word="or") + (f" ({labels})" if len(by_labels) > 1 else "") for labels, names in by_labels.items()
    ]
    notes = [f"In parentheses, {view.numbers.interval_name}: {'; '.join(listed)}."] if methods else []
    if any(row.method and row.method.includes(RUBIN) for row in shown):
        notes.append(f"Estimates are pooled over {sets_of(view.results)} imputed data sets by Rubin's rules.")
    notes += [f"{capitalised(joined(labels))}: {note}." for note, labels in remarks.items()]
    if any(row.note == SMALL_GROUP for row in given):
        notes.append(small_group_note(view.spec))
    return (*notes, *sparse_notes(shown))


def _is_exact_only_for_goals(view: View, rows: Sequence[Estimate]) -> bool:
    """Whether one metric has two methods here for that reason, which the note must then tell apart."""
    exact = [row for row in rows if row.method == CLOPPER_PEARSON]
    others = {row.metric for row in rows if row.method != CLOPPER_PEARSON}
    claimed = {verdict.key for verdict in view.results.claims}
    return any(row.metric in others for row in exact) and all(row.key in claimed for row in exact)


def _family(method: Method) -> str:
    """Its name without its refinements, which the methods and estimates.csv give."""
    if method.includes(MOVER):
        return "variance estimates recovery"
    if method.code in _REFINEMENTS and len(method.parts) == 1:
        return _family(method.parts[0])
    return worded(replace(method, code=_VARIANTS.get(method.code, method.code)))


def small_group_note(spec: Spec) -> str:
    fewest = spec.privacy.min_group_size
    return f"To protect patients, the figures of a group with fewer than {fewest} of them are marked “{HIDDEN}”."


def never_estimable(view: View, rows: list[Estimate]) -> tuple[set[str], list[str]]:
    """The metrics that have no estimate anywhere, each for one reason, and a sentence for each reason."""
    causes: dict[str, set[str]] = {}
    for row in rows:
        causes.setdefault(row.metric, set()).add(
            worded(row.note) if row.estimate is None and not row.suppressed else ""
        )
    lacking = {metric: min(notes) for metric, notes in causes.items() if len(notes) == 1 and all(notes)}
    labels: dict[str, list[str]] = {}
    declared = {at_prevalence(share) for share in view.spec.statistics.prevalences}
    for metric, reason in lacking.items():
        others = view.select(analysis=catalogue.PERFORMANCE, variable="", metric=metric)
        elsewhere = any(row.term in declared and row.estimate is not None for row in others)
        why = "see the table of performance at declared prevalences" if elsewhere else f"not estimable ({reason})"
        labels.setdefault(why, []).append(view.numbers.label(metric))
    return set(lacking), [f"{capitalised(joined(names))}: {why}." for why, names in labels.items()]


def metric_table(
    view: View,
    id: str,
    caption: str,
    metrics: Sequence[str],
    terms: dict[str, str] | None = None,
    cohorts: Sequence[str] = (),
) -> list[Block]:
    """Whole-cohort performance, by default in every cohort. `terms` gives a heading for each term."""
    asked = {*view.spec.report.metrics, *(claim.metric for claim in view.spec.claims)}
    if "accuracy" in metrics and view.shows("accuracy") and view.spec.report.detail != "all":
        metrics = [metric for metric in metrics if metric != "error_rate" or metric in asked]
    found = [
        row
        for model in view.models
        for term in terms or [""]
        for cohort in cohorts or view.cohorts
        for metric in filter(view.shows, metrics)
        if (row := view.one(analysis=catalogue.PERFORMANCE, cohort=cohort, model=model.name, metric=metric, term=term))
    ]
    lacking, reasons = never_estimable(view, found)
    present = [row for row in found if row.metric not in lacking]
    if not present:
        return list(map(Paragraph, reasons))
    shown = {row.metric for row in present}
    labels = {metric: capitalised(view.numbers.label(metric)) for metric in metrics if metric in shown}
    settings: dict[_Setting, dict[str, Estimate]] = {}
    for row in present:
        settings.setdefault((row.model, (terms or {}).get(row.term, ""), row.cohort), {})[row.metric] = row
    if len(settings) <= _MOST_COLUMNS:
        header, rows = _side_by_side(view, settings, labels)
    elif len({row.model for row in present}) > _MOST_MODELS_AS_BLOCKS and not terms:
        header, rows = _a_row_a_model(view, settings, labels)
    else:
        header, rows = _in_blocks(view, settings, labels)
    caption = f"{caption}: {view.of((row.model for row in present), [row.cohort for row in present])}."
    notes = (*reasons, *abbreviations(labels), *estimate_notes(view, present))
    return [Table(view.id(id), caption, header, tuple(rows), notes=notes)]


def shared_basis(numbers: Numbers, rows: Iterable[Estimate]) -> str:
    bases = Counter(numbers.basis(row) for row in rows if row.numerator is None)
    return next((basis for basis, times in bases.most_common() if basis and times > 1), "")


def _side_by_side(view: View, settings: _Settings, labels: dict[str, str]) -> _Layout:
    """The count that most of a column's estimates share is given once."""
    numbers = view.numbers
    models, terms, cohorts = ({setting[axis] for setting in settings} for axis in range(3))
    titles = (
        ", ".join(filter(None, [model if len(models) > 1 else "", term, cohort if len(cohorts) > 1 else ""])) or cohort
        for model, term, cohort in settings
    )
    shared = [shared_basis(numbers, own.values()) for own in settings.values()]

    def cell(row: Estimate | None, given: str) -> Cell:
        return numbers.cell(row, counts=bool(row and numbers.basis(row) != given))

    rows: list[TableRow] = [("Based on", *(basis or NOT_APPLICABLE for basis in shared))] if any(shared) else []
    for metric, label in labels.items():
        rows.append(
            (label, *(cell(own.get(metric), given) for own, given in zip(settings.values(), shared, strict=True)))
        )
    return ("Metric", *(capitalised(title) if len(models) == 1 and any(terms) else title for title in titles)), rows


def _a_row_a_model(view: View, settings: _Settings, labels: dict[str, str]) -> _Layout:
    rows: list[TableRow] = []
    for cohort in dict.fromkeys(setting[2] for setting in settings):
        rows.append(Heading(cohort))
        rows += [
            (model, *(view.numbers.cell(own.get(metric)) for metric in labels))
            for (model, _, place), own in settings.items()
            if place == cohort
        ]
    return ("Model", *labels.values()), rows


def _in_blocks(view: View, settings: _Settings, labels: dict[str, str]) -> _Layout:
    cohorts = [cohort for cohort in view.cohorts if any(setting[2] == cohort for setting in settings)]
    rows: list[TableRow] = []
    for model, term in dict.fromkeys(setting[:2] for setting in settings):
        if heading := ", ".join(filter(None, [model if len(view.models) > 1 else "", term])):
            rows.append(Heading(capitalised(heading) if len(view.models) == 1 else heading))
        for metric, label in labels.items():
            estimates = [settings.get((model, term, cohort), {}).get(metric) for cohort in cohorts]
            if any(estimates):
                rows.append((label, *map(view.numbers.cell, estimates)))
    return ("Metric", *cohorts), rows
