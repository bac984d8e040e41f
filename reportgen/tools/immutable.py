"""Dataclasses for the values that are made for every estimate."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Kind = TypeVar("Kind")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(kind: type[Kind]) -> type[Kind]:
    """Frozen for the type checker alone, since a frozen dataclass takes four times as long to make."""
    return dataclass(unsafe_hash=True)(kind)
