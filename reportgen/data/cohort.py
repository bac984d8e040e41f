"""Typed cohorts, ready for the analyses."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen.results import MISSING_LEVEL, CohortSummary, Variable
from reportgen.spec import CohortSpec, Endpoint, Model, Spec
from reportgen.stats.sample import Design, Floats, Ints, Mask, Sample, present
from reportgen.stats.verification import EstimatedWeights
from reportgen.tools.caching import cached_property

from .detection.detected import Detected
from .panel import Panel


@dataclass(frozen=True)
class Grouping:
    """A variable's groups in one cohort. Every level of the study is there, empty or not."""

    variable: Variable
    members: dict[str, Ints]
    """Each level's rows, in rising order."""
    recruited: tuple[str, ...] = ()
    """The sites that have eligible rows in this cohort, with a reference result or without."""

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def is_unrecorded(self) -> bool:
        return [level for level, rows in self.members.items() if len(rows)] == [MISSING_LEVEL]

    def expects(self, level: str) -> bool:
        """Whether having no case of this level is a gap in the evidence."""
        return level in self.variable.covered or level in self.recruited


@dataclass(frozen=True)
class Eligible:
    """What is known of every eligible case: first those of the cohort, in its order, then those without a reference."""

    patient: Ints
    weight: Floats
    """The sampling weight."""
    predictions: dict[str, Floats]
    half_recorded: Mask
    """True where the spec lets a case with only a time, or only a status, be left out."""
    groups: dict[str, dict[str, Ints]] = field(default_factory=dict)
    """By variable and level."""

    def __len__(self) -> int:
        return len(self.patient)


@dataclass(frozen=True)
class Cohort:
    """The eligible cases that have a reference result, in an order that the table's own does not affect.

    Every array has one entry a case, and NaN where a value is missing.
    """

    spec: CohortSpec
    summary: CohortSummary
    design: Design
    outcome: Floats
    time: Floats | None
    predictions: dict[str, Floats]
    """By model; NaN where it gave no result."""
    assessable: Mask
    """False where the spec's `not_assessable` rule holds."""
    unused_rows: dict[str, int] = field(default_factory=dict)
    """By model, the frames without a result in cases that have one from their other frames."""
    incomplete: dict[str, Mask] = field(default_factory=dict)
    """By model, the aggregated cases with a blank row that could have changed their result or outcome."""
    subgroups: tuple[Grouping, ...] = ()
    sites: Grouping | None = None
    dates: pd.DatetimeIndex | None = None
    features: dict[str, Floats | pd.Categorical] = field(default_factory=dict)
    """The spec's features and subgroup columns, as recorded. A categorical has the same levels in every cohort."""
    extras: dict[tuple[str, ...], Floats] = field(default_factory=dict)
    """Further per-case values, under the keys that `data.extras` gives them."""
    eligible: Eligible | None = None
    """Set where some cases have no reference result."""
    estimated: EstimatedWeights | None = None
    """Set where the weights make up for those cases, by the share of each stratum that was verified."""
    never_verified: dict[str, float] = field(default_factory=dict)
    """By model, a call that it made but that no case with a reference result has."""
    positions: Ints = field(default_factory=lambda: np.arange(0))
    """One row of each case, by `Table.positions`, so that another analysis of the table can be matched to this."""
    detected: Detected | None = None
    """Set in a detection study."""
    censoring: Ints | None = None
    """Each case's stratum, where censoring weights are estimated by strata."""
    unlabelled: int = 0
    """Rows of the predictions table that belong to no case of any cohort."""
    panel: Panel | None = None
    """Set where readers read these cases."""

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def groupings(self) -> tuple[Grouping, ...]:
        """The subgroups, then the sites unless a subgroup has their name already."""
        named = {grouping.name for grouping in self.subgroups}
        return (*self.subgroups, self.sites) if self.sites and self.sites.name not in named else self.subgroups

    def scored(self, *models: str, within: Ints | None = None) -> Ints:
        """The rows, of all or of some, for which each of these models gave a result."""
        rows = np.arange(len(self)) if within is None else within
        for model in models:
            if model in self._lacking_results:
                rows = rows[present(self.predictions[model][rows])]
        return rows

    @cached_property
    def _lacking_results(self) -> set[str]:
        return {model for model, output in self.predictions.items() if np.isnan(output).any()}

    def sample(self, model: str, within: Ints | None = None) -> Sample:
        """A model's results on all rows or on some, without the rows where it gave none."""
        findings = self.detected.findings[model] if self.detected else None
        whole = Sample(self.outcome, self.predictions[model], self.design, self.time, findings, self.censoring)
        if within is None and model not in self._lacking_results:
            return whole
        return whole.take(self.scored(model, within=within))

    def with_scores(self, prediction: Floats) -> Sample:
        """Every row, with any predictions. Take the rows that have one before measuring."""
        return Sample(self.outcome, prediction, self.design, self.time, censoring=self.censoring)


@dataclass(frozen=True)
class Study:
    """The cohorts of one endpoint. A source that is known only by its published figures is not among them."""

    spec: Spec
    endpoint: Endpoint
    cohorts: tuple[Cohort, ...]

    @cached_property
    def models(self) -> tuple[Model, ...]:
        return self.spec.models_for(self.endpoint)

    @property
    def largest(self) -> int:
        """The cases of the largest cohort."""
        return max(map(len, self.cohorts))

    @property
    def source(self) -> Cohort | None:
        return next((cohort for cohort in self.cohorts if cohort.spec.role == "source"), None)

    @property
    def targets(self) -> tuple[Cohort, ...]:
        return tuple(cohort for cohort in self.cohorts if cohort.spec.role == "target")


def had_event(outcome: Floats, time: Floats | None, horizon: float | None) -> Mask:
    """The cases with the outcome; by the horizon, where there is one."""
    event: Mask = outcome == 1
    return event if time is None or horizon is None else event & (time <= horizon)
