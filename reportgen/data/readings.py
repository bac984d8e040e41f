"""Reads a table with one row a reading into the panel of its cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.errors import InputError, Problem, Problems, listing, suggestion
from reportgen.outcomes import assessor_for
from reportgen.results import MISSING_LEVEL
from reportgen.results.description import PanelSummary, ReadingDesign
from reportgen.results.terms import level_named
from reportgen.spec import Endpoint, Model, Spec
from reportgen.spec.readers import SOLE_CONDITION, Readers
from reportgen.stats.sample import Floats, Ints, Mask
from reportgen.tables import Table
from reportgen.tools import limits
from reportgen.tools.codes import fold, natural_order

from .cases import Cases
from .cohort import Cohort
from .panel import Panel
from .rated_panel import RatedPanel
from .values import refuse, yes_or_no


@dataclass(frozen=True)
class Roster:
    """Who made each row of a table, and under which condition."""

    conditions: tuple[str, ...]
    condition: Ints
    readers: tuple[str, ...]
    reader: Ints
    groups: dict[str, dict[str, Ints]]

    @classmethod
    def of(cls, spec: Spec, declared: Readers, table: Table) -> "Roster":
        conditions, condition = _conditions(spec, declared, table)
        readers, reader = _named(table, declared.reader, "reader", limits.READERS)
        groups = {column: _groups(table, column, reader, len(readers)) for column in declared.subgroups}
        return cls(conditions, condition, readers, reader, groups)


def with_readings(spec: Spec, endpoint: Endpoint, cohort: Cohort, table: Table, cases: Cases) -> Cohort:
    declared = spec.readers
    assert declared
    assert cases.case is not None
    roster, problems = Roster.of(spec, declared, table), Problems()
    shape = len(roster.conditions), len(roster.readers), int(cases.case.max()) + 1
    if np.prod(shape) > limits.READING_GRID:
        message = f"conditions × readers × cases come to {np.prod(shape):,}, and the limit is {limits.READING_GRID:,}"
        raise InputError(Problem(message, "Check `case` and `reader`, or divide the study.", key=("readers",)))
    cell = np.ravel_multi_index((roster.condition, roster.reader, cases.case), shape)
    with problems.collect():
        message = "a reader has read this case more than once" + (" under one condition" if declared.condition else "")
        remedy = "Keep one reading. If they differ by condition or session, name that column as `readers.condition`."
        refuse(table, pd.Index(cell).duplicated(keep=False), declared.case or "", message, remedy)
    for group in spec.subgroups:
        with problems.collect():
            if group.column and table.has(group.column):
                _check_of_case(table, cases, group.column)
    with problems.collect():
        by_row = _recorded(declared, endpoint, cohort, table)
    problems.raise_any()

    listed = np.zeros(shape, bool)
    listed.flat[cell] = True
    kind, assigned = assigned_cases(declared, np.asarray(listed.any(axis=0)))
    _check_paired(roster, np.asarray(listed.any(axis=2)))
    recorded = {}
    for name, values in by_row.items():
        grid = np.full(shape, np.nan)
        grid.flat[cell] = values
        recorded[name] = grid[..., cases.chosen]
    panel = RatedPanel(
        conditions=roster.conditions,
        readers=roster.readers,
        groups=roster.groups,
        kind=kind,
        assigned=assigned[:, cases.chosen],
        event=cohort.outcome == 1,
        design=cohort.design,
        recorded=recorded,
        statistics=spec.statistics,
        outputs={model.name: model_outputs(spec, endpoint, cohort, model) for model in spec.models_for(endpoint)},
    )
    return with_panel(cohort, panel)


def with_panel(cohort: Cohort, panel: Panel) -> Cohort:
    groups = {
        column: {level: tuple(panel.readers[each] for each in members) for level, members in levels.items()}
        for column, levels in panel.groups.items()
    }
    blocks = len({own.tobytes() for own in panel.assigned})
    summary = PanelSummary(
        conditions=panel.conditions, readers=panel.readers, design=panel.kind, blocks=blocks, groups=groups
    )
    return replace(cohort, panel=panel, summary=replace(cohort.summary, panel=summary))


def _named(table: Table, column: str, what: str, most: int, keep: Sequence[str] = ()) -> tuple[tuple[str, ...], Ints]:
    values = table.categories(column, keep=keep, site=True).remove_unused_categories()
    refuse(table, values.isna(), column, f"the {what} is missing", "Fill it in.")
    if len(values.categories) > most:
        message = f"{column!r} names {len(values.categories):,} {what}s, and the limit is {most:,}"
        raise InputError(Problem(message, "Name the column that has one code for each.", key=("readers", what)))
    names = tuple(sorted(values.categories, key=natural_order))
    return names, values.reorder_categories(names).codes.astype(np.intp)


def _conditions(spec: Spec, declared: Readers, table: Table) -> tuple[tuple[str, ...], Ints]:
    if declared.condition and declared.baseline:
        names, codes = _named(table, declared.condition, "condition", limits.CONDITIONS, [declared.baseline])
        if (baseline := level_named(declared.baseline, names)) is None:
            message = f"no reading of {table.name} has the condition {declared.baseline!r}"
            raise InputError(Problem(message, suggestion(declared.baseline, names), key=("readers", "baseline")))
        ordered = (baseline, *(name for name in names if name != baseline))
        codes = np.array([ordered.index(name) for name in names])[codes]
    else:
        ordered, codes = (SOLE_CONDITION,), np.zeros(len(table), np.intp)
    for position, model in enumerate(spec.models):
        if fold(model.name) in map(fold, ordered):
            message = f"{model.name!r} is also a condition of the readers"
            raise InputError(Problem(message, "Give the model another `name`.", key=("models", position)))
    return ordered, codes


def _groups(table: Table, column: str, reader: Ints, readers: int) -> dict[str, Ints]:
    values = table.categories(column).remove_unused_categories()
    codes = np.where(values.codes < 0, np.nan, values.codes)
    own = pd.Series(codes).groupby(reader).agg(["min", "max"]).reindex(range(readers))
    differs = (own["min"] < own["max"]).to_numpy()[reader]
    remedy = "Give each reader one value. A column that describes cases belongs under the study's `subgroups`."
    refuse(table, differs, column, "one reader's rows hold different values", remedy)
    found = {level: np.flatnonzero(own["max"] == code) for code, level in enumerate(values.categories)}
    ordered = {level: found[level] for level in sorted(found, key=natural_order)}
    return ordered | ({MISSING_LEVEL: unknown} if len(unknown := np.flatnonzero(own["max"].isna())) else {})


def _check_of_case(table: Table, cases: Cases, column: str) -> None:
    codes = table.categories(column).codes
    remedy = "Give each case one value. A column that describes readers belongs under `readers.subgroups`."
    cases.same(np.where(codes < 0, np.nan, codes), table, column, remedy)


def _recorded(declared: Readers, endpoint: Endpoint, cohort: Cohort, table: Table) -> dict[str, Floats]:
    found = {}
    if declared.rating:
        found["rating"] = declared.sign * table.measurements(declared.rating)
        if declared.threshold is not None:
            is_positive = found["rating"] >= declared.sign * declared.threshold
            found["call"] = np.where(np.isnan(found["rating"]), np.nan, is_positive)
    if declared.decision:
        codes = declared if declared.positive else cohort.spec.recorded(endpoint.outcome)
        negative = declared.negative or codes.negative
        found["call"] = yes_or_no(table, declared.decision, codes.positive, negative, (), "readers block")
    if declared.seconds:
        found["seconds"] = table.numbers(declared.seconds)
        remedy = "Correct it. If it stands for no time, list it under the cohort's `format.missing`."
        refuse(table, found["seconds"] < 0, declared.seconds, "a reading time is negative", remedy)
    for name, column in (("rating", declared.rating), ("call", declared.decision), ("seconds", declared.seconds)):
        if column and np.isnan(found[name]).all():
            raise InputError(Problem(f"the column {column!r} is empty", "Name another, or remove it.", table.name))
    return found


def assigned_cases(declared: Readers, listed: Mask) -> tuple[ReadingDesign, Mask]:
    """Readers who share any case are one block, each of whom was to read all of the block's cases.

    So a reader's skipped cases are missing, though the table has no row for them.
    """
    if declared.design == "as_listed":
        return "as_listed", listed
    together = listed.astype(np.float32) @ listed.T.astype(np.float32) > 0
    while not np.array_equal(wider := together @ together, together):
        together = wider
    if declared.design == "split_plot" and together.all():
        message = "the readers form no separate blocks: each shares cases with the others"
        remedy = "If blocks overlap by design, write `design: as_listed`."
        raise InputError(Problem(message, remedy, key=("readers", "design")))
    if declared.design == "crossed" or together.all():
        return "crossed", np.ones(listed.shape, bool)
    return "split_plot", together.astype(np.float32) @ listed.astype(np.float32) > 0


def _check_paired(roster: Roster, took_part: Mask) -> None:
    if apart := [
        name for name, own in zip(roster.conditions, took_part, strict=True) if not (own & took_part[0]).any()
    ]:
        message = f"no reader read under both {roster.conditions[0]!r} and {listing(apart)}"
        remedy = (
            "Give each reader one code throughout. If other readers had each condition, make it a `subgroups` column."
        )
        raise InputError(Problem(message, remedy, key=("readers", "condition")))


def model_outputs(spec: Spec, endpoint: Endpoint, cohort: Cohort, model: Model) -> dict[str, Floats]:
    output = cohort.predictions[model.name]
    found = {} if model.kind == "label" else {"rating": output}
    calls = assessor_for(endpoint, model, cohort.spec, spec.statistics).decisions(output)
    if calls is not None:
        stand_in = {"positive": 1.0, "negative": 0.0}.get(model.no_result or "", np.nan)
        found["call"] = np.where(np.isnan(output), stand_in, calls)
    return found
