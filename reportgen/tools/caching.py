"""A cached property that does not make threads wait for each other."""

import functools
from typing import TYPE_CHECKING, Any, TypeVar

Value = TypeVar("Value")


class cached_property(functools.cached_property[Value]):
    """Python 3.11 holds one lock for all instances of a class while any of them computes the property."""

    if not TYPE_CHECKING:

        def __get__(self, instance: Any, owner: type[Any] | None = None) -> Any:
            if instance is None:
                return self
            # Touching `__dict__` would make Python build one for each instance.
            object.__setattr__(instance, self.attrname, value := self.func(instance))
            return value
