"""Reads a cohort's features and outcomes, in an order that the table's own does not affect."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data.blank_follow_up import check_blank_times
from reportgen.data.cases import id_codes, id_frame
from reportgen.data.times import read_time
from reportgen.data.values import read_outcome, refuse
from reportgen.errors import Problems
from reportgen.spec import Outcome, Spec
from reportgen.spec.phenotypes import PhenotypeOutcome
from reportgen.stats.drift import Values
from reportgen.stats.sample import Design, Floats, Ints, Mask, Rows
from reportgen.tables import Table
from reportgen.tools import limits
from reportgen.tools.caching import cached_property

_MOST_TARGET_LEVELS = 10


@dataclass(frozen=True)
class Events:
    """An outcome: 1 or 0 with NaN where it is unknown, and the time at which that was so, if there is one."""

    status: Floats
    time: Floats | None

    def take(self, rows: Rows) -> "Events":
        return Events(self.status[rows], None if self.time is None else self.time[rows])


@dataclass(frozen=True)
class Patients:
    """Raw values. A column that the table lacks has no entry."""

    design: Design
    features: dict[str, Values]
    outcomes: dict[str, Events]
    target: Values | None = None
    """What a supervised feature selector predicts."""

    def __len__(self) -> int:
        return len(self.design)

    def take(self, rows: Rows) -> "Patients":
        return Patients(
            self.design.take(rows),
            {name: values[rows] for name, values in self.features.items()},
            {name: events.take(rows) for name, events in self.outcomes.items()},
            None if self.target is None else self.target[rows],
        )

    def lacks(self, feature: str) -> bool:
        return feature not in self.features or bool(pd.isna(self.features[feature]).all())

    def recorded(self) -> Ints:
        """How many features each row has."""
        return pd.DataFrame(self.features, index=range(len(self))).notna().sum(axis=1).to_numpy(np.intp)

    @cached_property
    def fingerprints(self) -> NDArray[np.uint64]:
        """Equal for rows with equal features."""
        return np.asarray(pd.util.hash_pandas_object(pd.DataFrame(self.features), index=False))

    @property
    def digest(self) -> str:
        return hashlib.sha256(np.sort(self.fingerprints).tobytes()).hexdigest()


def read_features(
    table: Table, continuous: Sequence[str], categorical: Mapping[str, Sequence[str]]
) -> dict[str, Values]:
    """`categorical` gives each feature's known levels, whose spelling the table's cells then take."""
    problems = Problems()
    features: dict[str, Values] = {}
    for name in filter(table.has, continuous):
        with problems.collect():
            features[name] = table.measurements(name)
    for name in filter(table.has, categorical):
        with problems.collect():
            features[name] = values = table.categories(name, keep=categorical[name])
            too_many = np.full(len(table), len(values.categories) > limits.LEVELS)
            message = f"a categorical feature has more than {limits.LEVELS} levels"
            refuse(table, too_many, name, message, "Group them, or list the column under `continuous`.")
    problems.raise_any()
    return features


def read_patients(
    table: Table, spec: Spec, features: dict[str, Values], ties: Sequence[Values] = (), first_code: int = 0
) -> tuple[Patients, Ints]:
    """The rows in their fixed order, and where each stands in the table. `ties` order rows that are alike."""
    assert spec.phenotypes
    problems = Problems()
    outcomes = {}
    for outcome in spec.phenotypes.outcomes:
        if table.has(outcome.column) and table.has(outcome.time or outcome.column):
            with problems.collect():
                outcomes[outcome.label] = _events(table, outcome)
    problems.raise_any()
    selection = spec.phenotypes.feature_selection
    target = _target(table, selection.target_column if selection else None)
    named = bool(spec.columns.patient and table.has(spec.columns.patient))
    patient = id_codes(id_frame(table, spec)) if named else np.zeros(len(table), np.intp)
    parts = [part for events in outcomes.values() for part in (events.status, events.time)]
    keys = [key for key in (*features.values(), *ties, *parts, target) if key is not None]
    order = np.lexsort([*(key.codes if isinstance(key, pd.Categorical) else key for key in keys[::-1]), patient])
    if not named:
        patient[order] = np.arange(len(table))
    return Patients(Design(patient + first_code, np.ones(len(table))), features, outcomes, target).take(order), order


def usable(patients: Patients, max_missing: float) -> Mask:
    """The rows that have some feature, and lack no more than the allowed share of the table's."""
    recorded, columns = patients.recorded(), len(patients.features)
    return (recorded > 0) & (columns - recorded <= max_missing * columns + 1e-9)


def _events(table: Table, outcome: PhenotypeOutcome) -> Events:
    coding = Outcome(column=outcome.column, positive=outcome.positive, negative=outcome.negative)
    status = read_outcome(table, coding)
    if not outcome.time:
        return Events(status, None)
    time = read_time(table, outcome.time)
    if not outcome.blank_follow_up:
        remedy = "Fill in their follow-up. If it is unknown, give the outcome `blank_follow_up: excluded`."
        check_blank_times(table, outcome.time, status, np.isnan(time) & ~np.isnan(status), remedy)
    return Events(np.where(np.isnan(time), np.nan, status), time)


def _target(table: Table, column: str | None) -> Values | None:
    if not column or not table.has(column):
        return None
    if table.is_numeric(column) and pd.Series(numbers := table.numbers(column)).nunique() > _MOST_TARGET_LEVELS:
        return numbers
    return table.categories(column)
