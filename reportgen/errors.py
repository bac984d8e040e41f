"""The one error that bad input raises, and the problems that it carries."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches

SpecPath = tuple[str | int, ...]


def key_text(key: SpecPath) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")


@dataclass(frozen=True)
class Problem:
    """One thing to mend. A problem with a `key` and no `file` is given its line in the spec later."""

    message: str
    remedy: str
    file: str = ""
    line: int | None = None
    key: SpecPath = ()

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        heading = ": ".join(filter(None, [place, key_text(self.key), self.message]))
        return f"{heading}\n  Remedy: {self.remedy}"


class InputError(Exception):
    """The spec, a table or an argument cannot be used as it is."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__(*self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class CannotDrawError(InputError):
    """The process that draws charts, or that prints the PDF, has ended. Whatever needs neither can still be written."""

    kept = ""
    """The file in which the results were saved all the same, if they were."""


class Problems:
    """Collects problems from independent steps, so that the user gets all of them at once."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.found.extend(error.problems)

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found)


def listing(names: Iterable[object], most: int = 12) -> str:
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(name: str, choices: Iterable[str]) -> str:
    """A remedy for a name that refers to nothing."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    return f"Use one of {listing(by_folded.values())}." if by_folded else "Declare it first, or remove this key."


def unknown(name: str | None, choices: Collection[str], what: str, key: SpecPath) -> Iterator[Problem]:
    if name is not None and name not in choices:
        yield Problem(f"there is no {what} called {name!r}", suggestion(name, choices), key=key)
