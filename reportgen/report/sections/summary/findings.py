"""Findings, ranked by what they mean for patients. Every number in them is looked up under the finding's key."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.report.blocks import Ref, See, Span, Strong, Table, Text
from reportgen.report.claim_words import without_implied
from reportgen.report.prose import counted, joined, named
from reportgen.results import Finding, Results

from ..performance.headline import headline_metrics
from .contrast_notes import contrast_note
from .note import Concern, Note
from .study_notes import cohort_notes, study_note

FINDINGS_TABLE = "findings-table"
_LEFT_OUT = (Concern.UNVERIFIED, Concern.MANY_LEFT_OUT, Concern.FEW_LEFT_OUT)
_MOST_TABLED = 8


def notes(results: Results, calibration: bool = True) -> dict[str, list[Note]]:
    """By their headline, the gravest first."""
    by_kind: dict[str, list[Finding]] = {}
    for finding in results.findings:
        if calibration or not finding.metric or results.spec.metric(finding.metric).topic != "calibration":
            by_kind.setdefault(finding.kind, []).append(finding)
    found = list(cohort_notes(results))
    for finding in (each for own in by_kind.values() for each in without_implied(results.spec, own)):
        if note := contrast_note(results, finding) or study_note(results, finding):
            found.append(replace(note, model=finding.model))
    grouped: dict[str, dict[str, Note]] = {}
    for note in sorted(found, key=lambda note: (note.concern, -note.size)):
        grouped.setdefault(note.headline, {}).setdefault(note.sentence, note)
    return {headline: list(own.values()) for headline, own in grouped.items()}


def findings_text(found: dict[str, list[Note]], most: int, strong: bool = True) -> list[Text]:
    """One item a headline, with at most `most` instances spelt out. Each points to where its numbers are."""
    items: list[Text] = []
    for headline, own in found.items():
        spans: list[Span] = [Strong(f"{headline}.") if strong else f"{headline}."]
        if not strong and own[0].concern in _LEFT_OUT:
            spans = []  # in running text, the sentence says it all
        for note in own[:most]:
            spans += [
                f" {note.sentence}" if spans else note.sentence,
                See(note.shows, note.display or FINDINGS_TABLE),
                ".",
            ]
        if rest := len(own[most:]):
            spans += [
                " There was one more instance (" if rest == 1 else f" There were {rest:,} more instances (",
                Ref(FINDINGS_TABLE),
                ").",
            ]
        items.append(tuple(spans))
    return items


def in_brief(results: Results, found: dict[str, list[Note]], most: int, instances: int) -> list[Text]:
    """The `most` gravest in full, and the others by their headlines. A share that was left out is always given."""
    full = {
        headline: own
        for position, (headline, own) in enumerate(found.items())
        if position < most or own[0].concern in _LEFT_OUT
    }
    items = findings_text(full, instances)
    if rest := [_headline(results, own) for headline, own in found.items() if headline not in full]:
        items.append((Strong("Also: "), "; ".join(rest), See(otherwise=FINDINGS_TABLE), "."))
    return items


def _headline(results: Results, own: list[Note]) -> str:
    """Without its sentence, a finding about a comparator would be taken for one about the first model."""
    headline, models = own[0].headline, [note.model for note in own]
    is_of_others = all(models) and results.spec.models[0].name not in models
    return headline[0].lower() + headline[1:] + f" for {joined(map(named, models), most=2)}" * is_of_others


def after_the_estimates(results: Results, note: Note) -> str:
    """A manuscript gives the main estimates first. Empty unless the finding would only repeat one of them."""
    spec = results.spec
    is_alone = len(spec.models) == len(spec.targets) == len(spec.endpoints) == 1
    return note.meaning if is_alone and {key.metric for key in note.shows} <= set(headline_metrics(results)) else ""


def grave(found: dict[str, list[Note]]) -> dict[str, list[Note]]:
    """Those that an abstract should not leave out."""
    return {headline: own for headline, own in found.items() if own[0].concern <= Concern.SITE_SHORTCUT}


def findings_table(results: Results) -> Iterator[Table]:
    rows: list[tuple[Text, Text]] = []
    for headline, own in notes(results).items():
        spans: list[Span] = []
        for note in own[:_MOST_TABLED]:
            spans += [note.sentence, See(note.shows, note.display), ". "]
        if rest := len(own[_MOST_TABLED:]):
            spans.append(f"The file results.json lists {counted(rest, 'further instances')}.")
        rows.append((headline, tuple(spans)))
    if rows:
        caption = "Findings, the most consequential first. Their intervals are not adjusted for their number."
        yield Table(FINDINGS_TABLE, caption, ("Finding", "What the data show"), tuple(rows), prose=True)
