"""A value that logic can test, and that only `report/wording/` puts into words."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self, cast


@dataclass(frozen=True)
class Coded:
    code: str
    parts: tuple[Any, ...] = ()
    """The values of its own kind that it is made of."""
    detail: str = ""
    """A word of the program's that completes it. Never a count, nor anything from a table."""

    def of(self, *parts: Self | None) -> Self:
        return cast(Self, _composed(self, parts))

    def includes(self, *wanted: Self) -> bool:
        """Whether it is one of these, or is made of one."""
        return any(self.code == each.code for each in wanted) or any(part.includes(*wanted) for part in self.parts)

    def __hash__(self) -> int:
        return hash(self.code)

    def __str__(self) -> str:
        # The one import against the order of layers: a value prints as words in a CSV file, a DataFrame or a prompt.
        from reportgen.report.wording import worded

        return worded(cast(Any, self))


@lru_cache(maxsize=1024)
def _composed(whole: Coded, parts: tuple[Coded | None, ...]) -> Coded:
    """Shared, since a study has a few dozen methods for its many thousand estimates."""
    return replace(whole, parts=tuple(part for part in parts if part))
