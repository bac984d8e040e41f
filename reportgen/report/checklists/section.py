"""A checklist, filled in against the sections of one document."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from reportgen.results import Results

from ..authored import supplied
from ..blocks import Cite, Heading, Paragraph, Ref, Section, Span, Strong, Table, Text, Verbatim
from ..numbers import NOT_APPLICABLE
from . import CHECKLISTS
from .needs import Answer, Checklist, Contents, Item

UNANSWERED = "To be supplied by the authors"
_CAUTION = (
    "An entry says where something is reported, not how well. The topics are paraphrased, so check them, "
    "and their numbers, against the official form before submission."
)


def sections(results: Results, present: Mapping[str, str], layout: str) -> list[Section]:
    """`present` gives the id of each section with content, in reading order, by the name that items use."""
    report = results.spec.report.model_copy(update={"layout": layout})
    spec = results.spec.model_copy(update={"report": report})
    evidence = Contents(spec, supplied(spec, results.assets), present)
    return [_section(name, CHECKLISTS[name], evidence) for name in report.checklists]


def _section(name: str, checklist: Checklist, evidence: Contents) -> Section:
    answers = {item: _in_reading_order(item.need(evidence), evidence) for item in checklist.items}
    # A spec key helps the authors of a draft. It means nothing to an editor or a regulator.
    with_keys = evidence.spec.status != "final" and evidence.spec.report.layout != "regulatory"
    # A page number cannot lead from a supplement into its manuscript.
    header = ("Item", "Topic", "Where", *(() if evidence.spec.report.layout == "journal" else ("From page",)))
    rows: list[Heading | tuple[Text, ...]] = []
    for title, items in checklist.parts.items():
        rows += [Heading(title), *(_row(item, answers[item], with_keys)[: len(header)] for item in items)]
    caption = f"Where each item of {checklist.title} is answered."
    table = Table(f"checklist:{name}:table", caption, header, tuple(rows), prose=True)
    opening = (f"{checklist.title} ", Cite(checklist.reference), _tally(list(answers.values())))
    return Section(f"checklist:{name}", f"{checklist.title} checklist", (Paragraph(opening), table))


def _in_reading_order(answer: Answer, evidence: Contents) -> Answer:
    return replace(answer, sections=tuple(id for id in (evidence.sections or {}).values() if id in answer.sections))


def _tally(answers: list[Answer]) -> str:
    open_rows = sum(bool(answer.keys) for answer in answers)
    remarked = sum(bool(answer.remark) for answer in answers)
    return (
        f" has {len(answers)} entries. Answered here: {len(answers) - open_rows - remarked}. "
        f"Not reported, or only in part: {open_rows}. "
        f"Not applicable, or left to the authors' check: {remarked}. {_CAUTION}"
    )


def _row(item: Item, answer: Answer, with_keys: bool) -> tuple[Text, ...]:
    page = tuple(Ref(section, "page") for section in answer.sections[:1])
    return (item.number, item.topic, tuple(_where(answer, with_keys)), page or NOT_APPLICABLE)


def _where(answer: Answer, with_keys: bool) -> Iterator[Span]:
    places = tuple(_listed([Ref(section) for section in answer.sections]))
    if answer.keys and not with_keys:
        yield from ("In part: ", *places) if places else (Strong("Not reported"),)
    elif answer.keys:
        yield from (Strong(f"{UNANSWERED}: "), *_listed([Verbatim(key) for key in answer.keys]))
        yield from (". In part: ", *places) if places else ()
    elif answer.remark:
        yield answer.remark
        yield from (" See ", *places) if places else ()
    else:
        yield from places


def _listed(spans: list[Span]) -> Iterator[Span]:
    for position, span in enumerate(spans):
        yield from (", ", span) if position else (span,)
