"""Refuses a study whose source and target share patients."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.errors import InputError, Problem, Problems
from reportgen.spec import CohortSpec, Spec
from reportgen.tables import Table, fold

from .cases import id_frame
from .needs import analysed_columns
from .patient_ids import bare_spellings, counts_rows, loosely
from .repeats import EXACT_IDS_REMEDY, undeclared_ids
from .sources import Sources
from .values import refuse

IDS_REMEDY = "Remove them from one side. If the same id means different people, set `ids: cohort` or `ids: site`."
_FEWEST_COPIED = 20
_TIMES_CHANCE = 5
_ODD_MULTIPLIER = np.uint64(1_000_003)


def check_independent(sources: Sources, source: CohortSpec, target: CohortSpec) -> None:
    spec = sources.spec
    developed, tested = sources.cohort_rows(source)[0], sources.cohort_rows(target)[0]
    if sources.shared_rows(source, target):
        message = f"rows of {tested.name} are in both the source {source.name!r} and this target"
        remedy = "Give each cohort its own rows, by `file` or `where`."
        raise InputError(Problem(message, remedy, key=sources.key(target)))
    problems, one_table = Problems(), sources.origin(source) == sources.origin(target)
    with problems.collect():
        in_both = f"in both the source {source.name!r} and the target {target.name!r}"
        check_no_shared_ids(spec, developed, tested, in_both, one_table)
    if spec.models:
        developed, tested = (table.seen_by(spec.models[0].name) for table in (developed, tested))
    may_be_a_copy = spec.models and not target.distinct_from_source
    lacking = {*sources.lacking_columns(source), *sources.lacking_columns(target)}
    recorded = [column for column in analysed_columns(spec) if column not in lacking]
    if may_be_a_copy and (copied := _copied_rows(developed, tested, recorded)):
        message = (
            f"{copied:,} of the {len(tested):,} rows of this target repeat the values of rows of the source "
            f"{source.name!r}, far more than chance explains"
        )
        remedy = (
            "Check both cohorts' `file`, and remove the development patients from the target. If they are other "
            "patients with the same values, give the target `distinct_from_source: true`."
        )
        problems.found.append(Problem(message, remedy, key=sources.key(target)))
    problems.raise_any()


def check_no_shared_ids(spec: Spec, developed: Table, tested: Table, in_both: str, one_table: bool = False) -> None:
    if spec.ids == "cohort":
        return
    # Without a patient's id, that of the examination is the only one there is.
    cases = spec.aggregate.by if spec.aggregate else spec.detection.case if spec.detection else ()
    columns = [spec.columns.patient] if spec.columns.patient else cases
    if columns and all(map(tested.has, columns)):
        _check_declared(spec, developed, tested, columns, in_both)
    if not spec.independent_rows:
        _check_undeclared(spec, developed, tested, in_both, one_table)


def _check_declared(spec: Spec, developed: Table, tested: Table, columns: Sequence[str], in_both: str) -> None:
    if not _have_one_in_common(developed.ids(columns[0]), tested.ids(columns[0])):
        return
    ours, theirs = (id_frame(table, spec, columns) for table in (developed, tested))
    shared = _keys(spec, theirs, exact=True).isin(_keys(spec, ours, exact=True))
    refuse(tested, shared, columns[0], f"a patient is {in_both}", IDS_REMEDY)
    if not spec.exact_ids:
        shared = _keys(spec, theirs, exact=False).isin(_keys(spec, ours, exact=False))
        message = f'but for leading zeros or ".0", a patient\'s id is {in_both}'
        refuse(tested, shared, columns[0], message, f"{IDS_REMEDY} {EXACT_IDS_REMEDY}")


def _check_undeclared(spec: Spec, developed: Table, tested: Table, in_both: str, one_table: bool) -> None:
    for column in undeclared_ids(spec, tested, repeating=one_table):
        try:
            ours = developed.ids(column.name)
        except InputError:
            continue
        if not _have_one_in_common(ours, column.ids):
            continue
        if not one_table and counts_rows(ours) and counts_rows(column.ids):
            continue
        frames = [pd.DataFrame({column.name: ids}) for ids in (ours, column.ids)]
        if spec.ids == "site" and (site := spec.columns.site) and tested.has(site):
            for frame, table in zip(frames, (developed, tested), strict=True):
                frame[site] = table.categories(site, site=True)
        known, new = (_keys(spec, frame, spec.exact_ids) for frame in frames)
        remedy = f"{IDS_REMEDY} If this column is no `columns.patient`, set `independent_rows: true`."
        message = f"this looks like a patient's id, and one is {in_both}"
        refuse(tested, new.isin(known) & column.ids.notna(), column.name, message, remedy)


def _have_one_in_common(ours: pd.Categorical, theirs: pd.Categorical) -> bool:
    """Most cohorts have none, which is quick to see."""
    return bool(pc.any(pc.is_in(pa.array(bare_spellings(theirs)), pa.array(bare_spellings(ours)))).as_py())


def _keys(spec: Spec, ids: pd.DataFrame, exact: bool) -> pd.MultiIndex:
    def comparable(column: str) -> "pd.Series[str] | pd.Categorical":
        if exact or spec.is_site(column):
            return ids[column].map(fold if spec.is_site(column) else str.lower, na_action="ignore")
        return loosely(pd.Categorical(ids[column]))

    return pd.MultiIndex.from_arrays([comparable(column) for column in ids.columns])


def _copied_rows(developed: Table, tested: Table, columns: Sequence[str]) -> int:
    """The target's rows whose values are a source row's, if chance cannot explain them; otherwise 0.

    Rounded scores repeat by chance. A new patient matches one of the source's unique rows with a chance of about
    2 N2 / n, where N2 of its n rows' patterns occur twice (Good 1953, Biometrika 40:237).
    """
    ours, theirs = _fingerprints(developed, tested, columns)
    (patterns, times), (new_patterns, new_times) = (np.unique(rows, return_counts=True) for rows in (ours, theirs))
    unique_met = int(np.isin(patterns[times == 1], new_patterns, assume_unique=True).sum())
    by_chance = len(theirs) * 2 * (int((times == 2).sum()) + 1) / len(ours)
    identical = np.array_equal(patterns, new_patterns) and np.array_equal(times, new_times)
    if unique_met >= max(_FEWEST_COPIED, _TIMES_CHANCE * by_chance) or (identical and len(patterns) >= _FEWEST_COPIED):
        return int(np.isin(theirs, patterns).sum())
    return 0


def _fingerprints(developed: Table, tested: Table, columns: Sequence[str]) -> list[NDArray[np.uint64]]:
    """Equal for rows with equal values."""
    rows = [np.zeros(len(table), np.uint64) for table in (developed, tested)]
    for column in columns:
        # Faulty cells are reported where the column is analysed.
        with suppress(InputError):
            ours, theirs = (_hashed(table, column, developed.is_numeric(column)) for table in (developed, tested))
            rows = [sofar * _ODD_MULTIPLIER + cells for sofar, cells in zip(rows, (ours, theirs), strict=True)]
    return rows


def _hashed(table: Table, column: str, numeric: bool) -> NDArray[np.uint64]:
    if numeric:
        # Single precision, since a copy may have passed through a program that keeps no more.
        values = np.clip(table.numbers(column), -1e38, 1e38).astype(np.float32)
        return np.asarray(pd.util.hash_array(np.nan_to_num(values, nan=np.inf)))
    levels = table.categories(column)
    return np.asarray(pd.util.hash_array(np.array([*map(fold, levels.categories), ""], dtype=object))[levels.codes])
