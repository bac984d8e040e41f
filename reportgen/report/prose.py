"""Small pieces of English."""

import datetime
import textwrap
from collections.abc import Iterable

from .blocks import Span, Text

_SMALL = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def joined(items: Iterable[str], most: int | None = None, word: str = "and") -> str:
    """ "a, b and c", or "a, b and 3 more" past `most`."""
    names = list(dict.fromkeys(map(str, items)))
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int | None, plural: str) -> str:
    """A count with its noun; a hidden count reads "a hidden number of"."""
    if number is None:
        return f"a hidden number of {plural}"
    return f"{number:,} {plural.removesuffix('s') if number == 1 else plural}"


def spelt(number: int) -> str:
    return _SMALL[number] if number < len(_SMALL) else f"{number:,}"


def long_date(date: datetime.date) -> str:
    return f"{date.day} {date:%B %Y}"


def spans_of(text: Text) -> tuple[Span, ...]:
    return text if isinstance(text, tuple) else (text,)


def run_on(sentences: Iterable[Text]) -> Text:
    """Sentences as one paragraph."""
    spans = [span for text in sentences if text for span in (" ", *spans_of(text))]
    return tuple(spans[1:])


def named(name: str) -> str:
    """A cohort's or a model's name inside a sentence: in quotation marks, unless a capital already sets it apart."""
    return name if name[:1].isupper() else f"“{name}”"


def shortened(text: str, most: int) -> str:
    """Cut between words or, in a script without spaces, anywhere."""
    first, *rest = textwrap.wrap(text, most)
    return f"{first} …" if rest else first
