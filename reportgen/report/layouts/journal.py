"""A manuscript within a journal's limits, and a supplement that holds everything else."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.results import Results
from reportgen.spec.passages import Conduct, Discussion, Observations

from ..blocks import Block, Paragraph, Section, See
from ..plan_words import plan_sentences
from ..prose import run_on
from ..sections import topic
from ..sections.performance.main_table import MAIN_TABLE, holds_goals
from ..sections.summary import conclusion
from ..sections.summary.findings import after_the_estimates, findings_text, notes
from ..sections.summary.note import Concern
from ..sections.summary.scope import untested
from ..sections.topic import Point
from ..testing_words import tested_text
from . import chapters
from .abstract import MOST_WORDS as MOST_IN_ABSTRACT
from .abstract import abstract
from .chapters import Arrangement
from .control import approval, to_supply
from .main_items import Display, main_items
from .methods import statistical_methods
from .parts import Parts
from .tree import without
from .word_count import words_in

MOST_WORDS = 3000
_WORDS_OF_HEADINGS = 120
_MOST_IN_PARAGRAPH = 130
_GOALS = "Performance goals"
_HEADINGS = {
    topic.PARTICIPANTS: (
        Concern.OTHER_TASK, Concern.UNVERIFIED, Concern.MANY_LEFT_OUT, Concern.FEW_LEFT_OUT, Concern.CASE_MIX,
        Concern.DESIGN, Concern.PRECISION,
    ),
    topic.GROUPS: (
        Concern.TIME, Concern.SITES, Concern.GROUPS, Concern.SITE_SHORTCUT, Concern.TRADE_OFF,
        Concern.UNEVEN_CALIBRATION,
    ),
}  # fmt: skip
_OPENING_PASSAGES = ("design", "data_sources")


def arrange(parts: Parts) -> Arrangement:
    supplement = _supplement(parts)
    items = main_items([item for each in parts.highlights for item in each.items], supplement)
    room = MOST_WORDS - MOST_IN_ABSTRACT - _WORDS_OF_HEADINGS - words_in([display for _, display in items])
    methods, results = _within(room, list(_methods(parts)), list(_results(parts)))
    body = [
        *chapters.introduction(parts, opening=False),
        Section("chapter:methods", "Methods", tuple(_methods_chapter(parts, methods))),
        Section("chapter:results", "Results", tuple(_results_chapter(parts, results, items))),
        _discussion(parts),
        *chapters.declarations(parts),
        chapters.REFERENCES,
    ]
    rest = without(supplement, {display.id for _, display in items})
    return Arrangement("Manuscript", [abstract(parts)], [each for each in body if each.blocks], [], rest)


def _supplement(parts: Parts) -> list[Section]:
    return [
        *parts.sections("settings", "model"),
        *chapters.statistics(statistical_methods(parts)),
        *chapters.deviations(parts),
        *chapters.goals(parts),
        *chapters.evidence(parts),
        *parts.sections("limits", "provenance"),
        *approval(parts.results.spec.report),
    ]


def _methods(parts: Parts) -> Iterator[Point]:
    results = parts.results
    yield from (point for each in parts.highlights for point in each.methods)
    if results.leading.claims:
        rule = (
            "A performance goal was met if its whole interval satisfied it, missed if its whole interval failed it,"
            " and otherwise inconclusive."
        )
        yield Point(topic.ANALYSIS, f"{rule} {tested_text(results.leading)}", 1)
    if results.plan:
        yield Point(
            topic.ANALYSIS,
            run_on(
                [
                    *plan_sentences(results),
                    (
                        "The deviations are listed in full"
                        if results.plan.departures
                        else "Sizes are compared with it",
                        See(otherwise="deviations"),
                        ".",
                    ),
                ]
            ),
            1,
        )
    version = results.provenance.versions.get("reportgen", "")
    yield Point(topic.ANALYSIS, f"Analyses were run with reportgen {version}".strip() + ".", 1)


def _results(parts: Parts) -> Iterator[Point]:
    results = parts.results
    points = [point for each in parts.highlights for point in each.results]
    yield from (point for point in points if point.heading == topic.PARTICIPANTS)
    yield from _findings(results, topic.PARTICIPANTS)
    yield from (point for point in points if point.heading == topic.PERFORMANCE)
    yield from _findings(results, topic.PERFORMANCE)
    placed = (topic.PARTICIPANTS, topic.PERFORMANCE, topic.GROUPS)
    others = [point for point in points if point.heading not in placed]
    # The goals follow the results that they concern, which without a model are a topic's own.
    before, after = ([], others) if results.spec.models else (others, [])
    yield from before
    if lead := conclusion.lead(results):
        shown = See(
            otherwise=MAIN_TABLE if holds_goals(results) else "goals" if results.spec.models else "claims-table"
        )
        opening = lead + conclusion.qualification(results), shown, "."
        yield Point(_GOALS, run_on([opening, *conclusion.details(results, 3)]), 0)
    yield from (point for point in points if point.heading == topic.GROUPS)
    yield from _findings(results, topic.GROUPS)
    if gaps := untested(results.leading):
        yield Point(topic.GROUPS, f"There was too little evidence, or none, for {gaps}.")
    yield from after


def _findings(results: Results, heading: str) -> Iterator[Point]:
    for headline, own in notes(results).items():
        concern = own[0].concern
        if heading == next((name for name, kinds in _HEADINGS.items() if concern in kinds), topic.PERFORMANCE):
            own = [replace(note, sentence=after_the_estimates(results, note) or note.sentence) for note in own]
            (text,) = findings_text({headline: own}, 2, strong=False)
            yield Point(heading, text, 1 if concern <= Concern.GROUPS else 2)


def _within(room: int, methods: list[Point], results: list[Point]) -> tuple[list[Point], list[Point]]:
    """The points that fit, by rank. The supplement has the numbers of those that do not."""
    kept = set()
    for point in sorted([*results, *methods], key=lambda point: point.rank):
        if words_in(point.text) <= room:
            room -= words_in(point.text)
            kept.add(point)
    return [point for point in methods if point in kept], [point for point in results if point in kept]


def _paragraphs(points: Sequence[Point], heading: str) -> list[Block]:
    """Short points run on, so that no paragraph is a lone line."""
    groups: list[list[Point]] = []
    for point in (point for point in points if point.heading == heading):
        if groups and words_in([each.text for each in (*groups[-1], point)]) <= _MOST_IN_PARAGRAPH:
            groups[-1].append(point)
        else:
            groups.append([point])
    return [Paragraph(run_on([point.text for point in group])) for group in groups]


def _methods_chapter(parts: Parts, points: list[Point]) -> Iterator[Section]:
    yield from parts.text(*_OPENING_PASSAGES)
    for heading in dict.fromkeys(point.heading for point in points if point.heading != topic.ANALYSIS):
        yield Section(f"main:{heading}", heading, tuple(_paragraphs(points, heading)))
    yield from parts.text(*(place for place in Conduct.model_fields if place not in _OPENING_PASSAGES))
    if analysis := _paragraphs(points, topic.ANALYSIS):
        yield Section(f"main:{topic.ANALYSIS}", topic.ANALYSIS, tuple(analysis))


def _results_chapter(parts: Parts, points: list[Point], items: list[tuple[str, Display]]) -> Iterator[Section]:
    for heading in dict.fromkeys([*(point.heading for point in points), *(heading for heading, _ in items)]):
        displays = [display for own, display in items if own == heading]
        yield Section(f"main:results:{heading}", heading, (*_paragraphs(points, heading), *displays))
    yield from parts.text(*Observations.model_fields)


def _discussion(parts: Parts) -> Section:
    written = tuple(replace(passage, minor=True) for passage in parts.written(Discussion))
    prompt = Paragraph(to_supply(parts.results.spec, "report.text.interpretation"))
    return Section("chapter:discussion", "Discussion", written or (prompt,))
