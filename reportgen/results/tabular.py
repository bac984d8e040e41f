"""The CSV files: unrounded for scripts, and safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter

from reportgen.spec import Claim

from .container import Results
from .rows import Estimate
from .terms import plain

_FIXED = (
    "analysis", "cohort", "model", "variable", "level", "metric", "term", "estimate", "lower", "upper", "n",
    "events", "method", "note",
)  # fmt: skip
ESTIMATE_COLUMNS = tuple(dict.fromkeys((*_FIXED, *(part.name for part in fields(Estimate)))))
CLAIM_COLUMNS = (
    "cohort", "model", "variable", "level", "metric", "goal", "estimate", "bound", "verdict", "lower", "upper",
    "confidence", "confirmatory", "post_hoc", "claim", "name", "analysis", "term", "outcome", "versus", "note",
    "at_least", "at_most",
)  # fmt: skip

_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f]|\s*[=+\-@＝＋－＠]")
_NUMBER = r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?"
# A number, a range from cut points, or a grade such as "++": no spreadsheet computes anything from these.
_INERT = re.compile(rf"{_NUMBER}( to <?{_NUMBER})?|[+-]+")


def to_csv(header: Sequence[str], rows: Iterable[Iterable[object]], encoding: str = "utf-8") -> bytes:
    """None is an empty cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode(encoding, errors="backslashreplace")


def estimates_csv(results: Results) -> bytes:
    return to_csv(ESTIMATE_COLUMNS, map(attrgetter(*ESTIMATE_COLUMNS), results.estimates))


def claims_csv(results: Results) -> bytes:
    rows = []
    for verdict in results.claims:
        claim = results.spec.claims[verdict.claim]
        declared = {"goal": goal(claim), "claim": verdict.claim + 1}
        declared |= claim.model_dump(include={"name", "at_least", "at_most"})
        rows.append([declared[name] if name in declared else getattr(verdict, name) for name in CLAIM_COLUMNS])
    return to_csv(CLAIM_COLUMNS, rows)


def goal(claim: Claim) -> str:
    """As in ">=0.7", or ">=0.8 and <=1.2" for a range."""
    limits = ((">=", claim.at_least), ("<=", claim.at_most))
    return " and ".join(f"{sign}{plain(limit)}" for sign, limit in limits if limit is not None)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _ACTIVE.match(value) and not _INERT.fullmatch(value) else value
    return str(value).lower() if isinstance(value, bool) else value
