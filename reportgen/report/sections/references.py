"""Agreement between two references, and performance against each."""

from reportgen import catalogue
from reportgen.results import Estimate

from ..blocks import Block, Paragraph, Section, Table
from ..daggers import sparse_notes
from ..numbers import capitalised
from ..side_by_side import Row, paired_table, place_name, under_headings
from ..view import View

_AMONG = {
    "primary_positive": "Agreement where the primary reference is positive",
    "primary_negative": "Agreement where the primary reference is negative",
}


def sections(view: View) -> list[Section]:
    agreement: dict[str, list[Estimate]] = {}
    performance: dict[str, list[Estimate]] = {}
    for row in view.select(analysis=catalogue.REFERENCE):
        name = f"{row.variable} in {place_name(view, row.cohort, row.model)}"
        if row.model and row.model not in view.main_models and view.spec.report.detail != "all":
            continue
        (performance if row.model else agreement).setdefault(name, []).append(row)
    if not agreement:
        return []
    text = (
        "Some cases have a second reference result. Where the two disagree, measured performance changes although "
        "the model's output does not. The comparison does not say which reference is right."
    )
    caption = f"Agreement of each second reference with the primary one{view.about()}, in cases that have both."
    table = Table(
        view.id("references", "agreement"),
        caption,
        ("Measure", f"Estimate ({view.numbers.interval_name})"),
        under_headings({name: [_agreement_row(view, row) for row in rows] for name, rows in agreement.items()}),
        notes=sparse_notes(row for rows in agreement.values() for row in rows),
    )
    against = paired_table(
        view,
        view.id("references", "performance"),
        f"Performance against each reference{view.about()}, in cases that have both; second minus primary.",
        {"primary": "Primary reference", "second": "Second reference"},
        performance,
    )
    return [Section(view.id("references"), "A second reference", (Paragraph(text), table, against))]


def _agreement_row(view: View, row: Estimate) -> Row:
    return _AMONG.get(row.term) or capitalised(view.numbers.label(row.metric)), view.numbers.cell(row)


def methods(view: View) -> list[Block]:
    if not view.select(analysis=catalogue.REFERENCE):
        return []
    agreement = (
        "the mean difference (second minus primary) and the mean absolute difference"
        if view.endpoint.outcome.kind == "continuous"
        else "the share of identical results and Cohen's kappa"
    )
    text = (
        f"Two references were compared on the cases that have both, by {agreement}. Intervals for the change in "
        "performance allow for both estimates coming from the same patients."
    )
    return [Paragraph(text)]
