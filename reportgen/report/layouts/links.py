"""Points each statement at the table or figure that shows its numbers, wherever a layout has put that."""

import re
from collections.abc import Collection, Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any

from reportgen.results import Key

from ..blocks import Cell, Document, Figure, Paragraph, Ref, Section, See, Span, Table
from ..charts import Goals, Mark
from ..labels import in_sentence
from ..prose import run_on
from .tree import displays_in, found_in, ids_in

_EVERY_NUMBER = "estimates.csv"


def linked(document: Document, generated: Collection[str]) -> Document:
    """A copy with every `See` resolved. What was `generated` but left out is cited as the file of estimates."""
    parts = [document, *filter(None, [document.supplement])]
    sections = [section for part in parts for section in (*part.front, *part.body, *part.appendix)]
    held = {id for section in sections for id in ids_in(section)}
    displays: dict[Key, list[str]] = {}
    order: dict[str, int] = {}
    for display in displays_in(sections):
        order[display.id] = len(order)
        for key in _shown(display):
            displays.setdefault(key, []).append(display.id)

    def pointing(see: See) -> tuple[Span, ...]:
        showing = [id for key in see.estimates for id in displays.get(key, ())]
        best = min(showing, key=lambda id: (-showing.count(id), order[id]), default=None)
        if best is None or (see.otherwise in held and showing.count(best) <= len(see.estimates) / 2):
            best = see.otherwise
        return (" (", Ref(best), ")") if best in held else ()

    def resolved(items: tuple[Any, ...]) -> Iterator[Any]:
        """Sentences in a row that rest on one table or figure cite it once."""
        last: tuple[Span, ...] = ()
        for each in items:
            if not isinstance(each, See):
                yield copy(each)
            elif (pointer := pointing(each)) and pointer != last:
                yield from (last := pointer)

    def copy(part: Any) -> Any:
        if isinstance(part, Ref):
            return _EVERY_NUMBER if part.target in generated and part.target not in held else part
        if isinstance(part, tuple):
            return tuple(resolved(part))
        if is_dataclass(part) and not isinstance(part, type | Figure):
            return replace(part, **{field.name: copy(getattr(part, field.name)) for field in fields(part)})
        return part

    result: Document = copy(document)
    if result.part != "manuscript":
        return result
    cited = {ref.target for ref in found_in(result.body, Ref)}
    return replace(result, body=tuple(_citing_all(section, cited) for section in result.body))


def _citing_all(section: Section, cited: Collection[str]) -> Section:
    """Journals want every table and figure cited in the text."""
    blocks = [_citing_all(block, cited) if isinstance(block, Section) else block for block in section.blocks]
    uncited = [each for each in blocks if isinstance(each, Table | Figure) and each.caption and each.id not in cited]
    if uncited:
        first = next(position for position, each in enumerate(blocks) if isinstance(each, Table | Figure))
        sentence = run_on((Ref(each.id), f" shows {_subject(each.caption)}.") for each in uncited)
        if first and isinstance(before := blocks[first - 1], Paragraph):
            blocks[first - 1] = replace(before, text=run_on([before.text, sentence]))
        else:
            blocks.insert(first, Paragraph(sentence))
    return replace(section, blocks=tuple(blocks))


def _subject(caption: str) -> str:
    return in_sentence(re.split(r"(?<!\bvs)(?<!\.\w)\. |: ", caption, maxsplit=1)[0].removesuffix("."))


def _shown(display: Table | Figure) -> set[Key]:
    if isinstance(display, Table):
        return {key for cell in found_in(display.rows, Cell) for key in cell.shows}
    if isinstance(display.chart, Goals):
        return set()  # its intervals are those that decided, not those that sentences quote
    return {key for mark in found_in(display.chart, Mark) for key in mark.shows}
