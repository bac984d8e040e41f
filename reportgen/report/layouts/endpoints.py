"""Says once what is the same for every endpoint of a study."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from reportgen.spec import Endpoint

from ..blocks import Block, Section, block_id
from ..view import endpoint_label
from .tree import ids_in, rewritten

B = TypeVar("B", bound=Block)


def common_sections(
    by_endpoint: Mapping[Endpoint, Sequence[Section]],
) -> list[tuple[Endpoint | None, Section]]:
    """A section that differs only in the endpoint's name is given once, for no endpoint in particular."""
    if len(by_endpoint) == 1:
        return [(None, section) for sections in by_endpoint.values() for section in sections]
    neutral = {e: [_neutral(section, e) for section in sections] for e, sections in by_endpoint.items()}
    first, *others = neutral.values()
    common = [section for section in first if all(section in other for other in others)]
    merged = {id for section in common for id in ids_in(section)}
    own = [
        (endpoint, _pointing_at(merged, section, endpoint))
        for endpoint, sections in by_endpoint.items()
        for section, plain in zip(sections, neutral[endpoint], strict=True)
        if plain not in common
    ]
    return [*((None, section) for section in common), *own]


def common_blocks(by_endpoint: Mapping[Endpoint, Sequence[Block]]) -> list[Block]:
    """Every distinct block, in order. Methods differ between endpoints only by what they add."""
    distinct: list[Block] = []
    for blocks in by_endpoint.values():
        distinct += [block for block in blocks if block not in distinct]
    return distinct


def _bare(id: str, endpoint: Endpoint) -> str:
    return id.removesuffix(f"/{block_id(endpoint.name)}")


def _neutral(block: B, endpoint: Endpoint) -> B:
    about = f" for {endpoint_label(endpoint)}"
    return rewritten(block, lambda id: _bare(id, endpoint), lambda text: text.replace(about, ""))


def _pointing_at(merged: set[str], block: B, endpoint: Endpoint) -> B:
    return rewritten(block, lambda id: _bare(id, endpoint) if _bare(id, endpoint) in merged else id)
