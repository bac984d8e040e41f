"""Numbers a document's sections, tables, figures and citations, and resolves the references to them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Literal

from reportgen.report import blocks
from reportgen.report.blocks import Block, Document, Figure, Section, Table, Text

_IN_TWO_COLUMNS = range(17, 81)

RunKind = Literal["plain", "strong", "emphasis", "verbatim", "badge", "ref", "page", "cite"]


@dataclass(frozen=True)
class Target:
    """A section, table or figure, as a reference to it sees it."""

    anchor: str
    kind: Literal["Section", "Appendix", "Table", "Figure"]
    title: str
    number: str = ""
    series: str = ""
    """The letter of the appendix that holds it."""
    depth: int = 0
    new_page: bool = False
    minor: bool = False

    @property
    def label(self) -> str:
        return f"{self.kind} {self.number}" if self.number else self.title

    @property
    def marker(self) -> str:
        """What stands before a section's title."""
        return self.label if self.kind == "Appendix" else self.number


@dataclass(frozen=True)
class Run:
    """A stretch of text in one style."""

    text: str
    kind: RunKind = "plain"
    tone: str = ""
    target: Target | None = None


class Outline:
    def __init__(self, document: Document, main: "Outline | None" = None) -> None:
        self.document = document
        self.targets: dict[str, Target] = {}
        self.figures: list[Figure] = []
        self.tables: list[Table] = []
        self.citations: list[str] = []
        self._counts: Counter[tuple[str, str]] = Counter()
        self._anchors = {"contents", "report"}
        self._page_ended = False
        for section in document.front:
            self._number(section, "", "", 1)
        is_manuscript = document.part == "manuscript"
        self.contents_on_new_page, self._page_ended = self._page_ended, is_manuscript
        for place, section in enumerate(document.body, 1):
            self._number(section, "" if is_manuscript else str(place), "", 1)
        for letter, section in zip(ascii_uppercase, document.appendix, strict=False):
            self._number(section, letter, letter, 1)
        self.supplement = Outline(document.supplement, self) if document.supplement else None
        self._other = main or self.supplement

    @property
    def contents(self) -> list[Target]:
        """Chapters, and the numbered sections directly under them."""
        return [t for t in self.targets.values() if t.depth == 1 or (t.depth == 2 and t.number)]

    @property
    def contents_halves(self) -> list[list[Target]]:
        """For paper: two columns, parted before a chapter, unless they would be short or pass one page."""
        entries = self.contents
        if len(entries) not in _IN_TWO_COLUMNS:
            return [entries]
        chapters = (place for place, entry in enumerate(entries) if entry.depth == 1)
        middle = min(chapters, key=lambda place: abs(2 * place - len(entries)))
        return [entries[:middle], entries[middle:]]

    def runs(self, text: Text) -> list[Run]:
        runs: list[Run] = []
        for span in _spans(text):
            if isinstance(span, blocks.Cite) and runs and not runs[-1].text.endswith(" "):
                runs.append(Run(" "))
            runs.append(self._run(span))
        return runs

    def plain(self, text: Text) -> str:
        return "".join(run.text for run in self.runs(text))

    def _run(self, span: blocks.Span) -> Run:
        match span:
            case str():
                return Run(span.replace("\n", " "))
            case blocks.Strong():
                return Run(span.text, "strong")
            case blocks.Emphasis():
                return Run(span.text, "emphasis")
            case blocks.Verbatim():
                return Run(span.text, "verbatim")
            case blocks.Badge():
                return Run(span.text, "badge", span.tone)
            case blocks.Cite():
                return Run(f"[{self.citations.index(span.reference) + 1}]", "cite")
            case blocks.Ref():
                if span.target not in self.targets:
                    return self._elsewhere(span)
                target = self.targets[span.target]
                if span.show == "page":
                    return Run("–", "page", target=target)
                return Run(target.label, "ref", target=target)
            case blocks.See():
                raise LookupError("The layout left a reference to an estimate unresolved.")

    def _elsewhere(self, ref: blocks.Ref) -> Run:
        """No link or page number can lead into another file."""
        if self._other is None or ref.target not in self._other.targets:
            raise LookupError(f"The document refers to {ref.target!r}, which it does not hold.")
        target, part = self._other.targets[ref.target], self._other.document.part
        if ref.show == "page":
            return Run("–")
        if target.kind in ("Table", "Figure"):
            return Run(target.label)
        return Run(f"{part.capitalize()}, section {target.number}" if target.number else f"{target.title} ({part})")

    def _number(self, section: Section, number: str, series: str, depth: int) -> None:
        kind: Literal["Section", "Appendix"] = "Appendix" if series and depth == 1 else "Section"
        new_page = bool(self.targets) and (section.own_page or self._page_ended)
        self._page_ended = False
        anchor = self._anchor(section.id)
        self._add(section.id, Target(anchor, kind, section.title, number, series, depth, new_page, section.minor))
        subsections = 0
        for block in section.blocks:
            if isinstance(block, Section):
                subsections += not block.minor
                self._number(
                    block,
                    f"{number}.{subsections}" if number and depth < 3 and not block.minor else "",
                    series,
                    depth + 1,
                )
            elif isinstance(block, Table):
                self.tables.append(block)
                self._caption(block, "Table", series)
            elif isinstance(block, Figure):
                self.figures.append(block)
                self._caption(block, "Figure", series)
            for span in (span for text in _texts(block) for span in _spans(text)):
                if isinstance(span, blocks.Cite) and span.reference not in self.citations:
                    self.citations.append(span.reference)
        self._page_ended |= section.own_page

    def _caption(self, block: Table | Figure, kind: Literal["Table", "Figure"], series: str) -> None:
        series = "S" if self.document.part == "supplement" else series
        self._counts[kind, series] += bool(block.caption)
        number = f"{series}{self._counts[kind, series]}" if block.caption else ""
        self._add(block.id, Target(self._anchor(block.id), kind, block.caption or "the table", number, series))

    def _add(self, identity: str, target: Target) -> None:
        if self.targets.setdefault(identity, target) is not target:
            raise LookupError(f"Two parts of the document have the id {identity!r}.")

    def _anchor(self, identity: str) -> str:
        """Short enough for a bookmark in Word."""
        anchor = re.sub("[^a-z0-9]+", "_", identity.lower())[:28].strip("_") or "part"
        while anchor in self._anchors:
            anchor += f"_{len(self._anchors)}"
        self._anchors.add(anchor)
        return anchor


def as_cell(entry: Text | blocks.Cell) -> blocks.Cell:
    return entry if isinstance(entry, blocks.Cell) else blocks.Cell(entry)


def _spans(text: Text) -> Iterable[blocks.Span]:
    return text if isinstance(text, tuple) else (text,)


def _texts(block: Block) -> Iterator[Text]:
    match block:
        case blocks.Paragraph():
            yield block.text
        case blocks.Bullets() | blocks.Notice():
            yield from block.items
        case blocks.Facts():
            yield from (text for _, text in block.items)
        case Table():
            yield from (as_cell(entry).text for row in block.rows if isinstance(row, tuple) for entry in row)
            yield from block.notes
