"""Which columns look like a patient's id, and which spellings of an id may be one patient. `init` asks here too."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.tables import Table
from reportgen.tables.column import PADDED_ID
from reportgen.tools.codes import NO_QUANTITY, named
from reportgen.tools.id_names import OF_A_PERSON, OF_A_RECORD, OF_SOMETHING_ELSE, PERSON, SERIAL
from reportgen.tools.id_names import SITE as SITE

_RESAMPLE = re.compile(r"(?i)(fold|resample|bootstrap|repeat|split)[-_ ]?\d+")


class Likeness(IntEnum):
    """Why a column is taken for an id, the surest reason first."""

    NAMES_A_PERSON = 0
    NAMES_A_RECORD = 1
    SERIAL_CELLS = 2


# The less that the name says, the more the cells must: a `study_id` with eight values numbers studies.
_FEWEST_IDS = {Likeness.NAMES_A_PERSON: 2, Likeness.NAMES_A_RECORD: 10, Likeness.SERIAL_CELLS: 10}
_MOST_ROWS_AN_ID = {Likeness.NAMES_A_PERSON: np.inf, Likeness.NAMES_A_RECORD: 100, Likeness.SERIAL_CELLS: 10}


@dataclass(frozen=True)
class IdColumn:
    name: str
    likeness: Likeness
    ids: pd.Categorical


def likely_ids(table: Table, repeating: bool = False, headers: Iterable[str] | None = None) -> list[IdColumn]:
    """The columns that may name the patient, the likeliest first. One that cannot be read is passed over.

    With `repeating`, so is one that plainly never repeats within its file, which spares sorting its ids.
    """
    found = []
    for header in table.headers if headers is None else headers:
        with suppress(InputError):
            if (likeness := _likeness(table, header)) is not None and not (repeating and table.never_repeats(header)):
                ids = table.ids(header)
                if len(unknown := ids.categories[ids.categories.str.lower().isin(NO_QUANTITY)]):
                    ids = ids.remove_categories(unknown)
                if _has_the_shape(ids, likeness):
                    found.append(IdColumn(header, likeness, ids))
    # Of a patient's id and an image's, the patient's has fewer values.
    return sorted(found, key=lambda column: (column.likeness, len(column.ids.categories)))


def names_a_person(header: str) -> bool:
    return named(header, f"{OF_A_PERSON}|^(?:{PERSON})$")


def loosely(ids: pd.Categorical) -> pd.Categorical:
    """The ids without what one export keeps and another drops: letter case, leading zeros and a closing .0."""
    places, spellings = pd.factorize(bare_spellings(ids))
    return pd.Categorical.from_codes(np.append(places, -1)[ids.codes], spellings)


def bare_spellings(ids: pd.Categorical) -> pd.Index:
    """That of each category, as `loosely` spells it."""
    lower = ids.categories.astype("string[pyarrow]").str.lower()
    if not lower.str.contains(PADDED_ID).any():
        return lower
    return lower.str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True)


def counts_rows(ids: pd.Categorical) -> bool:
    """Whether the ids run 1, 2, 3 or P001, P002, if with gaps, as they do where each file was numbered afresh."""
    endings = pc.extract_regex(pa.array(ids.categories, pa.string()), r"(?P<number>\d{1,15})$")
    numbers = pc.struct_field(endings, "number").cast(pa.int64()).to_pandas()
    return bool(
        numbers.notna().all() and numbers.min() <= max(1, numbers.max() / 10) and numbers.max() <= 10 * len(numbers)
    )


def _likeness(table: Table, header: str) -> Likeness | None:
    if named(header, OF_A_PERSON):
        return Likeness.NAMES_A_PERSON
    if named(header, f"^(?:{PERSON})$") and _are_numbered(table, header):
        return Likeness.NAMES_A_PERSON
    if named(header, OF_A_RECORD):
        return Likeness.NAMES_A_RECORD
    cells = table.first_cells(header)
    if cells and all(map(SERIAL.fullmatch, cells)) and not named(header, OF_SOMETHING_ELSE):
        return Likeness.SERIAL_CELLS
    return None


def _are_numbered(table: Table, header: str) -> bool:
    """As 1, 2, 3 are, and neither 0 and 1 nor inpatient and outpatient. The first cells usually show it."""

    def numbered(ids: pd.Index) -> bool:
        return len(ids) > 2 and bool(ids.str.contains(r"\d").any())

    return numbered(pd.Index(table.first_cells(header)).unique()) or numbered(table.ids(header).categories)


def _has_the_shape(ids: pd.Categorical, likeness: Likeness) -> bool:
    distinct, rows = len(ids.categories), int(ids.notna().sum())
    if distinct < 2 or _RESAMPLE.fullmatch(ids.categories[0]):
        return False
    return distinct == rows or (distinct >= _FEWEST_IDS[likeness] and rows <= _MOST_ROWS_AN_ID[likeness] * distinct)
