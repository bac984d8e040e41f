"""Markdown as blocks. Nothing in it becomes markup: HTML and images stay the text that was typed."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from ..blocks import Block, Bullets, Emphasis, Paragraph, Section, Span, Strong, Table, Verbatim
from .keys import TextError

Resolver = Callable[[str, int], Span]
"""Takes what stands between double braces, and its line."""

# An unclosed key is matched too, so that it is reported and not printed.
_KEY = re.compile(r"\{\{[^{}]*(?:\}\})?")
_DEEPEST = 16


def _key_rule(state: StateInline, silent: bool) -> bool:
    if not (match := _KEY.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("key", "", 0)
        token.content, token.meta = match[0], {"offset": state.pos}
    state.pos = match.end()
    return True


def _parser() -> MarkdownIt:
    # Without `code`, an indented paragraph is still prose, and its keys are still filled in.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "reference"])
    parser.inline.ruler.push("key", _key_rule)
    return parser


def to_blocks(markdown: str, id: str, resolve: Resolver) -> tuple[Block, ...]:
    """Every heading, whatever its level, opens a subsection."""
    tokens = _parser().parse(markdown)
    _refuse_losses(tokens, re.split(r"\r\n?|\n", markdown))
    return tuple(_Converter(id, resolve).sectioned(SyntaxTreeNode(tokens).children))


def _refuse_losses(tokens: Sequence[Token], lines: Sequence[str]) -> None:
    """Markdown drops surplus cells and deeply nested text without a word."""
    columns = 0
    for token in tokens:
        line = token.map[0] if token.map else 0
        depth = max(accumulate(child.nesting for child in token.children or ()), default=0)
        if max(token.level, depth) > _DEEPEST:
            raise TextError("lists, quotations or emphasis are nested too deeply", "Flatten them.", line + 1)
        if token.type in ("table_open", "tr_open"):
            cells = len(
                re.findall(r"(?<!\\)\|", lines[line].lstrip("> \t").strip().removeprefix("|").removesuffix("|"))
            )
            columns = cells if token.type == "table_open" else columns
            if cells > columns:
                raise TextError("this row has more cells than its table's header", r"Write a bar as `\|`.", line + 1)


@dataclass(frozen=True)
class _Converter:
    id: str
    resolve: Resolver

    def sectioned(self, nodes: Sequence[SyntaxTreeNode]) -> Iterator[Block]:
        starts = [position for position, node in enumerate(nodes) if node.type == "heading"]
        yield from self.blocks(nodes[: starts[0]] if starts else nodes)
        for start, end in zip(starts, [*starts[1:], len(nodes)], strict=False):
            title = _plain(self.spans(nodes[start]))
            yield Section(f"{self.id}/{start}", title, tuple(self.blocks(nodes[start + 1 : end])))

    def blocks(self, nodes: Sequence[SyntaxTreeNode]) -> Iterator[Block]:
        for node in nodes:
            if node.type in ("bullet_list", "ordered_list"):
                yield Bullets(tuple(map(self.spans, node.children)), numbered=node.type == "ordered_list")
            elif node.type == "blockquote":
                yield from self.blocks(node.children)
            elif node.type == "table":
                yield self.table(node)
            elif node.type == "fence":
                yield from (Paragraph(Verbatim(line)) for line in node.content.splitlines() if line.strip())
            elif spans := self.spans(node):
                yield Paragraph(spans)

    def table(self, node: SyntaxTreeNode) -> Table:
        header, *rows = (tuple(map(self.spans, row.children)) for part in node.children for row in part.children)
        return Table(f"{self.id}/table/{_line(node)}", "", tuple(map(_plain, header)), tuple(rows), prose=True)

    def spans(self, node: SyntaxTreeNode) -> tuple[Span, ...]:
        merged: list[Span] = []
        for is_plain, run in groupby(self._spans(node), key=lambda span: isinstance(span, str)):
            spans = tuple(run)
            merged.extend([_plain(spans)] if is_plain else spans)
        return tuple(filter(None, merged))

    def _spans(self, node: SyntaxTreeNode) -> Iterator[Span]:
        if node.type == "key":
            yield self.resolve(node.content, _line(node))
        elif node.type == "text":
            yield node.content
        elif node.type in ("softbreak", "hardbreak"):
            yield " "
        elif node.type in ("code_inline", "fence"):
            yield Verbatim(node.content)
        elif node.type == "image":
            yield f"![{node.content}]({node.attrs['src']})"
        elif node.type in ("strong", "em"):
            style = Strong if node.type == "strong" else Emphasis
            yield from (style(span) if isinstance(span, str) else span for span in self._inside(node) if span)
        elif node.type == "link" and node.markup != "autolink":
            yield from (*self._inside(node), " (", Verbatim(str(node.attrs["href"])), ")")
        else:
            yield from self._inside(node)

    def _inside(self, node: SyntaxTreeNode) -> Iterator[Span]:
        """Blocks within a list item run on, so that the outer list keeps the numbers that were written."""
        for child in node.children:
            if child.block and child.previous_sibling:
                yield " "
            if child.type == "list_item":
                yield "– "
            yield from self._spans(child)


def _line(node: SyntaxTreeNode) -> int:
    holder = node
    while not holder.map and holder.parent:
        holder = holder.parent
    before = holder.content[: node.meta["offset"]] if node.type == "key" and holder.token else ""
    return (holder.map[0] if holder.map else 0) + before.count("\n") + 1


def _plain(spans: tuple[Span, ...]) -> str:
    return "".join(span if isinstance(span, str) else getattr(span, "text", "") for span in spans)
