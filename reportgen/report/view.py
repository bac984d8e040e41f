"""The results of one endpoint, as the sections look things up in them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen.results import CohortSummary, Curve, Estimate, Index, Results
from reportgen.spec import Endpoint, Model, Spec

from .blocks import block_id
from .numbers import Numbers
from .prose import joined, named

_LESSER = ("f1", "balanced_accuracy", "e90", "log_loss", "extreme_risks", "contradicted_risks")
"""For a yes-or-no outcome, other metrics or a sentence say what these do."""


@dataclass(frozen=True)
class View:
    results: Results
    endpoint: Endpoint

    @property
    def spec(self) -> Spec:
        return self.results.spec

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.spec)

    @cached_property
    def models(self) -> tuple[Model, ...]:
        return self.spec.models_for(self.endpoint)

    @cached_property
    def main_models(self) -> list[str]:
        """The first model and those that a claim names. Only these get the longer breakdowns."""
        claimed = {claim.model for claim in self.spec.claims}
        return [model.name for model in self.models if model is self.models[0] or model.name in claimed]

    @property
    def cohorts(self) -> list[str]:
        return [cohort.name for cohort in self.spec.cohorts]

    @property
    def targets(self) -> list[str]:
        return [cohort.name for cohort in self.spec.targets]

    @property
    def detailed(self) -> list[str]:
        """The cohorts that the lesser tables cover."""
        return self.cohorts if self.spec.report.detail == "all" else self.targets

    @property
    def unit(self) -> str:
        """What the rows that are analysed are called."""
        if self.spec.report.unit:
            return self.spec.report.unit
        one_each = self.spec.columns.patient and not any(summary.clustered for summary in self.results.cohorts)
        return "patients" if one_each else "cases"

    def shows(self, metric: str) -> bool:
        return is_shown(self.spec, metric)

    def summary(self, cohort: str) -> CohortSummary:
        return next(s for s in self.results.cohorts if (s.name, s.outcome) == (cohort, self.endpoint.name))

    def select(self, **key: str) -> list[Estimate]:
        return self.results.index.select(outcome=self.endpoint.name, **key)

    def one(self, **key: str) -> Estimate | None:
        return self.results.index.one(outcome=self.endpoint.name, **key)

    def curves(self, **key: str) -> list[Curve]:
        return self._curves.select(outcome=self.endpoint.name, **key)

    @cached_property
    def _curves(self) -> Index[Curve]:
        return Index(self.results.curves)

    def id(self, *parts: str) -> str:
        """An id for a block that no other endpoint's block has."""
        return block_id(*parts, self.endpoint.name)

    def about(self, cohort: str = "", *models: str) -> str:
        """The end of a caption: the endpoint, model and cohort, each only if the study has a choice of them."""
        parts = [
            f"for {endpoint_label(self.endpoint)}" if self.endpoint.name else "",
            f"with {joined(map(named, models))}" if any(models) and len(self.models) > 1 else "",
            f"in {cohort_named(cohort)}" if cohort else "",
        ]
        return "".join(f" {part}" for part in parts if part)

    def of(self, models: Iterable[str], cohorts: Sequence[str] = ()) -> str:
        """The subject of a caption that must stand alone."""
        cohorts = cohorts or self.cohorts
        where = ", by cohort" if len(set(cohorts)) > 1 else f" in {cohort_named(cohorts[0])}"
        return f"{joined(map(named, models), most=3)} for {endpoint_label(self.endpoint)}{where}"


def cohort_named(name: str) -> str:
    if name.casefold().startswith("cohort"):
        return named(name)
    return f"the {named(name)}" if name.casefold().endswith("cohort") else f"the {named(name)} cohort"


def is_shown(spec: Spec, metric: str) -> bool:
    """Whether the authors want this measure of performance printed."""
    chosen = spec.report.metrics
    if metric in chosen or any(claim.metric == metric for claim in spec.claims):
        return True
    is_lesser = metric in _LESSER and all(endpoint.outcome.positive for endpoint in spec.endpoints)
    return not chosen and (spec.report.detail == "all" or not is_lesser)


def views(results: Results) -> list[View]:
    return [View(results, endpoint) for endpoint in results.spec.endpoints]


def endpoint_label(endpoint: Endpoint) -> str:
    if endpoint.horizon is None:
        return endpoint.outcome.label
    if not endpoint.outcome.unit:
        return f"{endpoint.outcome.label} by time {endpoint.horizon:g}"
    return f"{endpoint.outcome.label} within {duration(endpoint.horizon, endpoint.outcome.unit)}"


def outcome_had(endpoint: Endpoint) -> str:
    """What follows "30 patients with". An event is nothing that a patient is "with"."""
    label = endpoint_label(endpoint)
    is_event = endpoint.horizon is not None or re.search(r"\b(death|died|mortality|within)\b", label, re.IGNORECASE)
    return f"the outcome ({label})" if is_event else label


def duration(time: float, unit: str) -> str:
    return f"{time:g} {unit.removesuffix('s') if time == 1 else unit}"
