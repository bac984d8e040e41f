"""What each column of a table looks like. The cells of a column that could identify patients are never kept."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from reportgen.data.patient_ids import SITE
from reportgen.errors import InputError, listing
from reportgen.tables import Table, fold_header
from reportgen.tools.codes import named, words_of

_MOST_LEVELS = 50
_BIRTH = "birth(?! (weight|wt|length|order|defects?|asphyxia|trauma))"
_PERSONAL = f"surname|initials|dob|{_BIRTH}|birthdate|address|postcode|zip|phone|email|comments?|notes?"
_PEOPLE = "patient|pat|pt|subject|participant|person"
_IDENTIFYING = (
    rf"{_PERSONAL}|id|uid|uuid|pid|ptid|mrn|nhs|ssn|usubjid|subjid|seqno|accession|(last|first|full) ?name|"
    rf"({_PEOPLE}|case|record|study|hospital) ?(id|no|nr|num|number|name|code|key)|"
    rf"^({_PEOPLE}|patient\w+|record|name|row|row names|index|idx|unnamed 0|image|file|path|filename)$"
)
_SERIAL_NUMBER = re.compile(r"[A-Za-z]*[-_ ]?\d{3,}([-_]\d+)*")


@dataclass
class Profile:
    name: str
    identifying: bool = False
    distinct: int = 0
    levels: tuple[str, ...] = ()
    """Empty unless the column holds a few values that many rows share."""
    range: tuple[float, float] | None = None
    """The lowest and highest value of a numeric column."""
    fault: str = ""
    """Why its cells cannot be read as they are."""
    items: tuple[str, ...] = ()
    """In a column of lists, the name of each item."""
    is_duration: bool = False

    @property
    def words(self) -> list[str]:
        return words_of(self.name).split()

    @property
    def is_risk(self) -> bool:
        return self.range is not None and self.distinct > 2 and 0 <= self.range[0] <= self.range[1] <= 1

    @property
    def levels_seen(self) -> str:
        return f"Levels seen: {listing(self.levels)}." if self.levels else ""


def profile(table: Table, column: str, ids: Collection[str] = ()) -> Profile:
    identifying = fold_header(column) in map(fold_header, ids) or (
        named(column, _IDENTIFYING) and not named(column, f"({SITE}) (id|code|name)")
    )
    found = Profile(column, identifying)
    try:
        found.distinct = table.distinct_count(column)
        if not identifying:
            found.items, found.is_duration = tuple(table.item_columns(column)), table.holds_durations(column)
        if not identifying and not found.items:
            found.levels = _shared_levels(table, column) if found.distinct <= 4 * _MOST_LEVELS else ()
            if table.is_numeric(column):
                values = table.numbers(column)
                found.range = float(np.nanmin(values)), float(np.nanmax(values))
    except InputError as error:
        found.fault = "" if identifying else str(error)
    return found


def _shared_levels(table: Table, column: str) -> tuple[str, ...]:
    is_site = named(column, SITE)
    seen = tuple(table.categories(column, site=is_site).categories)
    few = len(seen) <= min(_MOST_LEVELS, max(2, len(table) / 3))
    numbered = len(seen) > 4 and all(map(_SERIAL_NUMBER.fullmatch, seen)) and not is_site
    return seen if few and not numbered else ()
