"""The cases without a reference result, and what correcting for them does to the main figures."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.results import Estimate

from ..blocks import Block, Cite, Heading, Paragraph, Section, Table
from ..missing_words import correction_text, unverified
from ..numbers import capitalised, count
from ..prose import joined
from ..side_by_side import by_place, place_name
from ..tabulating import TableRow, estimate_notes
from ..view import View, cohort_named

_BEGG = Cite(
    "Begg CB, Greenes RA. Assessment of diagnostic tests when disease verification is subject to selection bias. "
    "Biometrics 1983;39:207–215."
)
_TERMS = {"uncorrected": "With a reference result", "corrected": "Corrected"}


def sections(view: View) -> list[Section]:
    places = by_place(view.select(analysis=catalogue.VERIFICATION))
    if not places:
        return []
    alike: dict[str, list[str]] = {}
    for cohort in dict.fromkeys(cohort for cohort, _ in places):
        lacking, eligible = unverified(view.summary(cohort))
        some = f"{count(lacking)} of {count(eligible)}" if lacking and eligible else "some"
        alike.setdefault(correction_text(view, cohort), []).append(f"{some} {view.unit} in {cohort_named(cohort)}")
    blocks: list[Block] = [
        Paragraph(f"There was no reference result{view.about()} for {joined(cohorts)}. {correction}")
        for correction, cohorts in alike.items()
    ]
    places = {place: rows for place, rows in places.items() if not view.summary(place[0]).uncorrectable}
    rows: list[TableRow] = []
    for place, own in places.items():
        rows += [Heading(place_name(view, *place))] if len(places) > 1 else []
        rows += _rows(view, own)
    if rows:
        caption = (
            f"The main estimates{view.about()} among the {view.unit} with a reference result, and corrected to stand"
            f" for all, with {view.numbers.interval_name}s."
        )
        notes = estimate_notes(view, [row for own in places.values() for row in own])
        is_slight = not any(view.summary(cohort).corrected for cohort, _ in places)
        header = ("", *_TERMS.values())
        blocks.append(Table(view.id("verification"), caption, header, tuple(rows), notes=notes, on_request=is_slight))
    return [Section(view.id("unverified"), "Cases without a reference result", tuple(blocks))]


def _rows(view: View, own: list[Estimate]) -> Iterator[TableRow]:
    found = {(row.metric, row.term): row for row in own}
    for metric in dict.fromkeys(row.metric for row in own):
        cells = (view.numbers.cell(found[metric, term], counts=False) for term in _TERMS)
        yield capitalised(view.numbers.label(metric)), *cells


def methods(view: View) -> list[Block]:
    declared = view.spec.verification
    if not view.select(analysis=catalogue.VERIFICATION):
        text = "Each case was weighted by the inverse of its declared chance of verification, taken as known."
        return [Paragraph(text)] if declared and declared.probability else []
    start = ""
    if declared:
        basis = "declared chance of" if declared.probability else "observed rate, by result and declared strata, of"
        start = f"Each verified case was weighted by the inverse of its {basis} verification. "
    paragraph = (
        f"{start}To correct for who had a reference result{' beyond that' if declared else ''}, the verified cases of"
        " each stratum were weighted up to all of its eligible cases",
        _BEGG,
        ". Strata were the models’ results, divided by site and by up to ten bands of score where the shares verified"
        " differed (χ² test, p < 0.05, at least ten verified cases each); a goal for a group was corrected within that"
        " group. This assumes that, within a stratum, having a reference result did not depend on the outcome. ",
        _variance(view),
        " Where the correction moved a main estimate outside its interval, every estimate of that cohort is corrected.",
    )
    return [Paragraph(paragraph)]


def _variance(view: View) -> str:
    if all(summary.clustered for summary in view.results.cohorts):
        return "With several cases a patient, the weights were taken as known."
    return (
        "Where each patient had one case, standard errors allow for the weights being estimated, and the normal deviate"
        " of each interval was scaled by the ratio of that error to the one for known weights. Where the weights left"
        " an effective size below 80% of the verified cases, the limits of an AUROC or C were beta quantiles after one"
        " more case, of weight 1/m for an effective m of the rarer outcome, was put on the wrong side of every pair."
    )
