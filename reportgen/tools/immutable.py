"""Dataclasses for the values that are made for every estimate."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, make_dataclass
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

Kind = TypeVar("Kind")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(kind: type[Kind]) -> type[Kind]:
    """Frozen for the type checker alone, since a frozen dataclass takes four times as long to make."""
    return dataclass(unsafe_hash=True)(kind)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def slotted(kind: type[Kind]) -> type[Kind]:
    """The same in less memory, for one that caches nothing."""
    return dataclass(unsafe_hash=True, slots=True)(kind)


def maker(kind: type[Kind]) -> Callable[..., Kind]:
    """As quick, for a dataclass with slots that users get, and so is truly frozen: each freezes once it is filled.

    It takes the fields by position or by name, and runs no `__post_init__`.
    """

    def freeze(self: Any) -> None:
        self.__class__ = kind

    own = [(part.name, part.type, field(default=part.default)) for part in fields(kind)]  # type: ignore[arg-type]
    filling = make_dataclass(kind.__name__, own, namespace={"__post_init__": freeze}).__init__  # type: ignore[misc]
    thawed = {"__setattr__": object.__setattr__, "__delattr__": object.__delattr__, "__slots__": ()}
    return type(kind.__name__, (kind,), thawed | {"__init__": filling, "__post_init__": freeze})


def changer(kind: type[Kind], name: str) -> Callable[[Kind, Any], Kind]:
    """`dataclasses.replace` for one field, by the `maker`."""
    names = [part.name for part in fields(kind)]  # type: ignore[arg-type]
    make, values_of, place = maker(kind), attrgetter(*names), names.index(name)

    def changed(old: Kind, new: Any) -> Kind:
        values = list(values_of(old))
        values[place] = new
        return make(*values)

    return changed
