"""The CSV files: unrounded for scripts, and safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from types import NoneType

from reportgen.catalogue.coded import Coded

from .container import Results
from .rows import Estimate

_FIXED = (
    "analysis", "cohort", "model", "variable", "level", "metric", "term", "estimate", "lower", "upper", "n",
    "events", "method", "note",
)  # fmt: skip
ESTIMATE_COLUMNS = tuple(dict.fromkeys((*_FIXED, *(part.name for part in fields(Estimate)))))

_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f]|\s*[=+\-@＝＋－＠]")
_NUMBER = r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?"
# A number, a range from cut points, or a grade such as "++": no spreadsheet computes anything from these.
_INERT = re.compile(rf"{_NUMBER}( to <?{_NUMBER})?|[+-]+")


def to_csv(header: Sequence[str], rows: Iterable[Iterable[object]], encoding: str = "utf-8") -> bytes:
    """None is an empty cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, header))
    writer.writerows(zip(*map(_column, zip(*rows, strict=True)), strict=True))
    return text.getvalue().encode(encoding, errors="backslashreplace")


def estimates_csv(results: Results) -> bytes:
    return to_csv(ESTIMATE_COLUMNS, map(attrgetter(*ESTIMATE_COLUMNS), results.estimates))


def _column(values: Sequence[object]) -> Iterable[object]:
    return values if set(map(type, values)) <= {float, int, NoneType} else map(_cell, values)


@lru_cache(maxsize=4096, typed=True)
def _cell(value: object) -> object:
    if not isinstance(value, str | bool | Coded):
        return value
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return f"'{text}" if _ACTIVE.match(text) and not _INERT.fullmatch(text) else text
