"""The validation cohorts: who is in them, who was left out, and how common each phenotype is."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.metrics.phenotypes import CLASS
from reportgen.report.blocks import Block, Bullets, Figure, Paragraph, Table, Text
from reportgen.report.charts import HeatMap
from reportgen.report.figures.flow import excluded
from reportgen.report.numbers import NOT_APPLICABLE, capitalised, count, p_value, percent
from reportgen.report.prose import counted, joined
from reportgen.results import Estimate
from reportgen.results.phenotypes import ACCOUNTS, DERIVATION, OF_PHENOTYPES, SPLITS, Split

from .view import StudyView, class_name

_MOST_WARNINGS = 10
_MOST_NAMED = 12
_ON_NEITHER_SIDE = {
    "no_time": "no time",
    "unreadable_time": "a time that is not a date",
    "no_site": "no site",
}


def design_sentences(view: StudyView) -> Iterator[str]:
    temporal, sites = view.tests.temporal, view.tests.multisite
    if temporal:
        yield {
            "cutoff": f"Rows up to and including {temporal.time_cutoff} were set against later ones.",
            "fraction": f"The latest {percent(temporal.time_test_fraction or 0)} of rows were set against the rest.",
            "sliding": f"Each of {temporal.n_windows} windows in time was set against the block of rows before it.",
            "expanding": f"Each of {temporal.n_windows} windows in time was set against all earlier rows.",
        }[temporal.scheme]
    if since := [split.since for split in view.study.splits if split.since]:
        yield f"{'They start' if len(since) > 1 else 'Validation starts'} at {joined(since, 6)}."
    if sites:
        label = view.label(sites.site_column)
        yield {
            "logo": f"Each {label} was held out in turn and set against all the others.",
            "holdout": f"The rows with {label} {joined(sites.holdout_sites, 6, 'or')} were held out together.",
            "pairwise": f"Each {label} was set against each other one.",
        }[sites.scheme]
    if external := [split.label for split in view.study.splits if split.table]:
        yield f"{joined(external, 6)} {'was' if len(external) == 1 else 'were'} set against the whole of {view.source}."


def left_out(view: StudyView) -> Iterator[Text]:
    for cohort in (cohort for cohort in view.results.cohorts if cohort.outcome == OF_PHENOTYPES):
        steps = [step for step in cohort.flow[1:] if step.removed != 0]
        if steps:
            sizes = f"{counted(cohort.flow[0].remaining, 'rows')} read, {count(cohort.cases)} used"
            yield f"{capitalised(cohort.name)}: {sizes}. " + " ".join(f"{excluded(step)}." for step in steps)
    rows = view.results.index.select(analysis=ACCOUNTS)
    for row in (row for row in rows if row.term in _ON_NEITHER_SIDE):
        scheme = "site" if row.term == "no_site" else "time"
        yield f"On neither side of the splits by {scheme}: {counted(row.n, 'rows')} with {_ON_NEITHER_SIDE[row.term]}."

    def listed(term: str, cohorts: set[str]) -> str:
        found = (row for row in rows if row.term == term and row.cohort in cohorts)
        return joined((f"{view.title(row.cohort)} ({counted(row.n, 'rows')})" for row in found), _MOST_NAMED)

    if shared := listed("shared", {row.cohort for row in rows}):
        yield f"Kept out of validation, because the patient is on the derivation side too: {shared}."
    for reason in dict.fromkeys(each.reason for each in view.study.skipped):
        labels = {each.label for each in view.study.skipped if each.reason == reason}
        yield f"Not validated, with {reason}: {listed('skipped', labels)}."


def blocks(view: StudyView) -> Iterator[Block]:
    yield Paragraph(" ".join(design_sentences(view)))
    yield _table(view)
    if remarks := list(_remarks(view)):
        yield Bullets(tuple(remarks))
    if view.alike(view.charted):
        yield _prevalence(view)


def _remarks(view: StudyView) -> Iterator[Text]:
    by_warning: dict[str, list[Split]] = {}
    for split in view.study.splits:
        for warning in split.warnings:
            by_warning.setdefault(warning, []).append(split)
    warnings = sorted(by_warning, key=lambda warning: -len(by_warning[warning]))
    for warning in warnings[:_MOST_WARNINGS]:
        yield f"In {view.names(by_warning[warning], _MOST_NAMED)}, {warning}."
    if rest := warnings[_MOST_WARNINGS:]:
        yield f"The cohorts’ JSON files hold {counted(len(rest), 'further remarks')}."
    unseen = view.results.index.select(analysis=SPLITS, metric="unseen", term="scoring")
    if unseen:
        counts = (
            f"{view.label(row.variable)}, {counted(row.numerator, 'rows')} in {view.title(row.cohort)}"
            for row in unseen
        )
        yield f"Rows with a category that the model never saw: {'; '.join(list(counts)[:_MOST_NAMED])}."


def _table(view: StudyView) -> Table:
    def plain(split: Split, metric: str, term: str = "") -> str:
        row = view.one(split, metric, term=term)
        return view.numbers.text(row and replace(row, lower=None, upper=None))

    rows = []
    for split in view.tabled:
        test = view.one(split, "chi_square", variable=CLASS)
        rows.append(
            (
                view.name(split),
                f"{plain(split, 'count')} ({plain(split, 'count', DERIVATION)})",
                str(len(split.classes)),
                plain(split, "ari", DERIVATION),
                f"{plain(split, 'log_likelihood')} ({plain(split, 'log_likelihood', DERIVATION)})",
                plain(split, "relative_entropy"),
                p_value(test.p_value if test else None),
            )
        )
    header = ("Cohort", "Rows", "Classes", "Recovery", "Log-likelihood", "Entropy", "Prevalence p")
    note = (
        "In parentheses, the derivation side. Recovery: adjusted Rand index between the split’s model and the whole "
        "development cohort’s, on the derivation rows. Log-likelihood is the mean for a row, and rises with missing "
        "values. "
        "Entropy is relative. Prevalence p: chi-square test of equal class shares on the two sides."
    )
    caption = f"The validation cohorts, and how well the transferred model fits each.{view.note(view.tabled)}"
    return Table("phenotypes/cohorts", caption, header, tuple(rows), notes=(note,))


def _prevalence(view: StudyView) -> Figure:
    classes = range(view.study.classes)
    levels, shown = list(map(str, classes)), view.alike(view.charted)
    found = [[view.of_source("class_share", variable=CLASS, level=level) for level in levels]]
    found += [[view.one(split, "class_share", variable=CLASS, level=level) for level in levels] for split in shown]

    def text(row: Estimate | None) -> str:
        if row is None or row.estimate is None:
            return view.numbers.text(row) if row else NOT_APPLICABLE
        share, lower, upper = (f"{100 * (value or 0):.0f}" for value in (row.estimate, row.lower, row.upper))
        gap = "\n" if len(classes) > 4 else " "
        return f"{count(row.numerator)}: {share}%{gap}({lower}–{upper})"

    chart = HeatMap(
        (capitalised(f"all of {view.source}"), *map(view.name, shown)),
        tuple(map(class_name, classes)),
        tuple(tuple(row.estimate if row else None for row in rows) for rows in found),
        tuple(tuple(map(text, rows)) for rows in found),
    )
    caption = (
        f"Prevalence of each phenotype in each validation cohort: count, percentage and {view.numbers.interval_name}."
        + (" A dash marks a class that the split’s model does not have." if any(None in rows for rows in found) else "")
    )
    if further := [split for split in shown if not all(map(view.describes, split.classes))]:
        caption += f" The models for {view.names(further)} have further classes, which hold the remaining patients."
    return Figure("phenotypes/prevalence", caption + view.unlike_note + view.note(view.charted), chart)
