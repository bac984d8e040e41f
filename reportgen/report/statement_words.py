"""Scope statements and their keys, in words."""

from collections.abc import Iterator

from pydantic import BaseModel

from reportgen.errors import SpecPath
from reportgen.spec import Spec
from reportgen.spec.completeness import is_statement, missing_statements

from .blocks import Emphasis, Text
from .claim_words import variable_label
from .numbers import capitalised
from .prose import joined

NOT_STATED = Emphasis("Not stated")


def statements(kind: type[BaseModel], part: BaseModel | None) -> Iterator[tuple[str, object]]:
    """The title and the value, or None, of each statement that a part of this kind holds."""
    for name, field in kind.model_fields.items():
        if is_statement(field):
            yield field.title or name, getattr(part, name, None)


def stated(value: object) -> Text:
    return NOT_STATED if value is None else str(value)


def still_missing(spec: Spec) -> list[str]:
    """One line for the models, cohorts or subgroups that lack the same statements."""
    by_owner: dict[str, dict[str, list[str]]] = {}
    for path in missing_statements(spec):
        title, *inner = _titles(spec, path)
        by_owner.setdefault(_owner(spec, path), {}).setdefault(title, []).append(": ".join(inner))
    owners: dict[str, list[str]] = {}
    for owner, titles in by_owner.items():
        lacking = joined(f"{title} ({joined(inner)})" if any(inner) else title for title, inner in titles.items())
        owners.setdefault(lacking, []).append(owner)
    return [f"{capitalised(joined(own, most=6))}: {lacking}." for lacking, own in owners.items()]


def _owner(spec: Spec, path: SpecPath) -> str:
    if path[0] == "readers":
        return "the readers"
    part = getattr(spec, str(path[0]))[path[1]]
    name = variable_label(spec, part.variable) if path[0] == "subgroups" else part.name
    return f"{str(path[0]).removesuffix('s')} “{name}”"


def _titles(spec: Spec, path: SpecPath) -> list[str]:
    part, rest, titles = getattr(spec, str(path[0])), path[1:], []
    if isinstance(rest[0], int):
        part, rest = part[rest[0]], rest[1:]
    for name in map(str, rest):
        titles.append((type(part).model_fields[name].title or name).lower())
        part = getattr(part, name)
    return titles
