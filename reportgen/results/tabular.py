"""The CSV files: unrounded for scripts, and safe to open in a spreadsheet."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from types import NoneType

from pydantic_core import to_json

from reportgen.catalogue.coded import Coded

from .container import Results
from .rows import Estimate

_FIXED = (
    "analysis", "cohort", "model", "variable", "level", "metric", "term", "estimate", "lower", "upper", "n",
    "events", "method", "note",
)  # fmt: skip
ESTIMATE_COLUMNS = tuple(dict.fromkeys((*_FIXED, *(part.name for part in fields(Estimate)))))

_ROWS_AT_ONCE = 500  # which stay in the processor's cache while each column is read
_SPECIAL = re.compile(r'[",\r\n]')
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f]|\s*[=+\-@＝＋－＠]")
_NUMBER = r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?"
# A number, a range from cut points, or a grade such as "++": no spreadsheet computes anything from these.
_INERT = re.compile(rf"{_NUMBER}( to <?{_NUMBER})?|[+-]+")


def to_csv(header: Sequence[str], rows: Iterable[Iterable[object]], encoding: str = "utf-8") -> bytes:
    """None is an empty cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    lines, rows = [",".join(map(_cell, header))], iter(rows)
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        lines += map(",".join, zip(*map(_column, zip(*some, strict=True)), strict=True))
    return "\r\n".join([*lines, ""]).encode(encoding, errors="backslashreplace")


def estimates_csv(results: Results) -> bytes:
    return to_csv(ESTIMATE_COLUMNS, map(attrgetter(*ESTIMATE_COLUMNS), results.estimates))


def _column(values: Sequence[object]) -> Iterable[str]:
    """A large study has millions of cells, but only its numbers differ much. They have the digits of results.json."""
    if set(map(type, values)) <= {float, int, NoneType}:
        return to_json(values).decode()[1:-1].replace("null", "").split(",")
    cells = {identity: _cell(value) for identity, value in dict(zip(map(id, values), values, strict=True)).items()}
    return map(cells.__getitem__, map(id, values))


@lru_cache(maxsize=4096, typed=True)
def _cell(value: object) -> str:
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    if isinstance(value, str | Coded) and _ACTIVE.match(text) and not _INERT.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _SPECIAL.search(text) else text
