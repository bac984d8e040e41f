"""Refuses a cohort whose rows would count as more patients than there are."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from reportgen.errors import InputError, Problem
from reportgen.spec import Spec
from reportgen.stats.sample import Ints
from reportgen.tables import ROW_NAMES, Table, fold_header

from .cases import Cases, case_of_readings, id_codes, id_frame
from .needs import analysed_columns
from .patient_ids import IdColumn, Likeness, bare_spellings, likely_ids, loosely, names_a_person
from .values import refuse

# One pair such as 007 and 7 can be two people, and moves no interval. Several are the trace of two exports.
_FEWEST_RESPELT = 5
# If each of so many different rows stands there twice, that is no chance.
_FEWEST_DOUBLED = 30
EXACT_IDS_REMEDY = "If 007 and 7 are different people, set `exact_ids: true`."


def check_repeats(spec: Spec, table: Table, used: Collection[str]) -> None:
    """`used` holds the columns that the analyses read."""
    for case in case_of_readings(table, spec):
        _check_spelling(spec, table, case)
    if spec.columns.patient and table.has(spec.columns.patient):
        _check_spelling(spec, table, spec.columns.patient)
        for column in () if spec.independent_rows else undeclared_ids(spec, table, repeating=True):
            _check_column(spec, table, id_codes(id_frame(table, spec)), column)
    elif not spec.independent_rows:
        cases = Cases.of(table, spec)
        for column in undeclared_ids(spec, table, repeating=True):
            _check_column(spec, table, np.arange(len(table)) if cases.case is None else cases.case, column)
        if cases.case is None:
            check_whole_rows(
                table, used, "Remove the copies. If every row is another patient, set `independent_rows: true`."
            )


def undeclared_ids(spec: Spec, table: Table, repeating: bool) -> list[IdColumn]:
    """A column that the spec takes for the site, or analyses, is no id unless its name leaves no doubt.

    Beside a declared id such as `image_id`, only a column that names a person counts. Beside a person's, none does.
    """
    headers, declared = None, spec.columns.patient
    if declared and table.has(declared):
        headers = [] if names_a_person(table.header_of(declared)) else list(filter(names_a_person, table.headers))
    in_use = {fold_header(column or "") for column in (spec.columns.site, *analysed_columns(spec))}
    of_readings = set(
        map(fold_header, (*spec.readers.columns.values(), *spec.readers.subgroups) if spec.readers else ())
    )
    return [
        column
        for column in likely_ids(table, repeating, headers)
        if fold_header(column.name) not in of_readings
        and (column.likeness == Likeness.NAMES_A_PERSON or fold_header(column.name) not in in_use)
    ]


def _check_column(spec: Spec, table: Table, unit: Ints, column: IdColumn) -> None:
    """`unit` numbers what the analyses would take for a patient."""
    ids = loosely(column.ids)
    if len(ids.categories) == ids.notna().sum():
        return
    if spec.exact_ids or len(column.ids.categories) - len(ids.categories) < _FEWEST_RESPELT:
        ids = column.ids
    rows = pd.DataFrame({"id": ids.codes, "site": 0, "case": unit})
    # Beside a declared id, this one may be each hospital's own numbering.
    if (spec.ids == "site" or spec.columns.patient) and spec.columns.site and table.has(spec.columns.site):
        rows["site"] = table.categories(spec.columns.site, site=True).codes
    of_cases = rows[rows["id"] >= 0].drop_duplicates()
    repeated = of_cases.duplicated(["id", "site"], keep=False)
    if not repeated.any():
        return
    patients = len(of_cases.drop_duplicates(["id", "site"]))
    units = f"values of {spec.columns.patient!r}" if spec.columns.patient else "cases"
    message = (
        f"this looks like a patient's id, and it repeats: {len(of_cases):,} {units} have {patients:,} ids. "
        "Counted as separate patients, they would make every interval too narrow"
    )
    remedy = f"Set `columns.patient: {column.name}`. If every row is another patient, set `independent_rows: true`."
    if spec.models and table.has("model") and not spec.stacked:
        remedy += f" If each model has rows of its own, set `stacked: {{model: model, by: {column.name}}}`."
    refuse(table, np.isin(rows.index, of_cases.index[repeated]), column.name, message, remedy)


def check_whole_rows(table: Table, used: Collection[str], remedy: str) -> None:
    """A table that was appended to itself, and has no id to show it."""
    if not used:
        return
    rows = np.zeros(len(table), np.int64)
    for header in dict.fromkeys([*used, *(header for header in table.headers if header != ROW_NAMES)]):
        try:
            cells = table.cell_codes(header)
        except InputError:
            continue
        if (np.bincount(cells) == 1).any():
            return
        rows = pd.factorize(rows * (cells.max() + 1) + cells)[0]
        times = np.bincount(rows)
        if times.min() == 1:
            return
    if len(times) >= _FEWEST_DOUBLED and (copies := int(np.gcd.reduce(times))) > 1:
        message = f"the same {len(table) // copies:,} rows stand in the table {copies} times over"
        raise InputError(Problem(message, remedy, table.name))


def _check_spelling(spec: Spec, table: Table, column: str) -> None:
    if spec.exact_ids or table.never_repeats(column) or bare_spellings(table.ids(column)).is_unique:
        return
    exact = id_frame(table, spec, [column])
    spellings = exact.drop_duplicates()
    loose = spellings.assign(**{column: loosely(pd.Categorical(spellings[column]))})
    respelt = loose.duplicated(keep=False)
    if len(loose[respelt].drop_duplicates()) >= _FEWEST_RESPELT:
        message = 'ids differ only by leading zeros or ".0", so one patient may count as two'
        rows = np.isin(exact.index, loose.index[respelt])
        refuse(table, rows, column, message, f"Spell each id one way. {EXACT_IDS_REMEDY}")
