"""A structured abstract of at most 300 words: the authors' framing around methods and results that are generated."""

from collections.abc import Iterator
from itertools import count

from ..blocks import Block, Paragraph, Ref, Section, See, Strong, Text
from ..plan_words import plan_sentences
from ..prose import joined, run_on, spans_of
from ..sections.summary import conclusion
from ..sections.summary.findings import after_the_estimates, grave, notes
from ..sections.summary.study_notes import cohort_notes
from .control import to_supply
from .parts import Parts
from .tree import rewritten
from .word_count import words_in

MOST_WORDS = 300
_Offer = tuple[int, str, Text]
"""A sentence's rank, its heading, and the sentence. Rank 0 is printed however much the authors write."""


def abstract(parts: Parts) -> Section:
    results, passages = parts.results, parts.passages
    aims = joined(topic.aim for topic in parts.highlights if topic.aim)
    headed: dict[str, list[Block]] = {
        "Background": [*(passages.get("context") or [Paragraph(to_supply(results.spec, "report.text.context"))])],
        "Objectives": [*(passages.get("objectives") or [Paragraph(f"To {aims}.")])],
        "Methods": [],
        "Results": [],
        "Conclusions": [
            *(passages.get("conclusions") or [Paragraph(to_supply(results.spec, "report.text.conclusions"))])
        ],
        "Registration": [*passages.get("registration", ())],
    }
    offers = [(rank, title, _without_links(text)) for rank, title, text in _offers(parts)]
    room = MOST_WORDS - words_in(list(headed.values())) - len(headed) - 1
    taken = set()
    for offer in sorted(offers, key=lambda offer: offer[0]):
        if offer[0] == 0 or words_in(offer[2]) <= room:
            room -= words_in(offer[2])
            taken.add(offer)
    for title in ("Methods", "Results"):
        if sentences := [offer[2] for offer in offers if offer in taken and offer[1] == title]:
            headed[title].append(Paragraph(run_on(sentences)))
    blocks = tuple(block for title, own in headed.items() if own for block in _run_in(title, *own))
    # The body holds the same passages, under their own ids.
    return Section("abstract", "Abstract", rewritten(blocks, lambda id: f"abstract:{id}"))


def _offers(parts: Parts) -> Iterator[_Offer]:
    """In reading order."""
    results = parts.results
    design = [sentence for topic in parts.highlights for sentence in topic.design]
    yield from ((1 if position < 2 else 6, "Methods", text) for position, text in enumerate(design))
    ranks = count(1)
    for topic in parts.highlights:
        if topic.participants:
            yield 1, "Results", topic.participants
        if topic.conclusion:
            yield 0, "Results", topic.conclusion
        yield from ((next(ranks), "Results", text) for text in topic.headline)
    if lead := conclusion.lead(results):
        yield 0, "Results", f"{lead}{conclusion.qualification(results)}."
        is_told = not results.spec.models and any(topic.conclusion for topic in parts.highlights)
        for position, text in enumerate(() if is_told else conclusion.details(results, 1)):
            yield (0 if position == 0 else 2), "Results", text
    if results.plan and results.plan.departures:
        yield from ((0, "Results", text) for text in plan_sentences(results))
    unverified = {note.headline for note in cohort_notes(results)}
    found = notes(results)
    for position, (headline, own) in enumerate((grave(found) | {each: found[each] for each in unverified}).items()):
        rank = 0 if headline in unverified else 1 if position == 0 else 5 + position
        told = own[0].sentence if headline in unverified else f"{headline}. {own[0].sentence}"
        yield rank, "Results", f"{after_the_estimates(results, own[0]) or told}."
    for topic in parts.highlights:
        yield from ((4 + position, "Results", text) for position, text in enumerate(topic.findings))


def _without_links(text: Text) -> Text:
    """An abstract is read apart from its tables, and sets nothing in bold."""
    spans = list(spans_of(text))
    for position, span in enumerate(spans):
        if isinstance(span, Ref):
            before, after = spans[position - 1 : position], spans[position + 1 : position + 2]
            spans[position - 1 : position + 2] = [
                *(part.removesuffix(" (") if isinstance(part, str) else part for part in before),
                "",
                *(part.removeprefix(")") if isinstance(part, str) else part for part in after),
            ]
    return tuple(span.text if isinstance(span, Strong) else span for span in spans if not isinstance(span, See))


def _run_in(title: str, first: Block, *rest: Block) -> list[Block]:
    heading = Strong(f"{title}. ")
    if isinstance(first, Paragraph):
        return [Paragraph((heading, *spans_of(first.text))), *rest]
    return [Paragraph(heading), first, *rest]
