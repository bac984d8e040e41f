"""Further per-row values: perturbed outputs, evidence of reliance, adaptation cases and second references."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.errors import InputError, Problem, Problems, SpecPath, suggestion, unknown
from reportgen.results.terms import level_named
from reportgen.spec import CohortSpec, Endpoint, Model, Spec
from reportgen.spec.robustness import Perturbation, Reliance
from reportgen.spec.transport_checks import model_of, second_references
from reportgen.stats.sample import Floats, present
from reportgen.tables import Table

from .cases import id_codes, id_frame
from .cohort import Cohort
from .periods import calendar
from .perturbed import agreement, has_columns, perturbed_tables, shares
from .rules import satisfies
from .selection import row_outputs
from .sources import Sources
from .values import read_outcome, read_predictions, refuse

ExtraKey = tuple[str, ...]


@dataclass(frozen=True)
class Extra:
    values: Floats
    combine: Model | Literal["outcome", "mean", "same"]
    """How frames become a case. A model stands for its frozen rule."""


Found = Iterator[tuple[ExtraKey, Extra]]


def read_extras(sources: Sources, endpoint: Endpoint, cohort: CohortSpec, table: Table) -> dict[ExtraKey, Extra]:
    reader, spec = _Reader(sources, endpoint, cohort, table), sources.spec
    parts = [*map(reader.perturbation, spec.perturbations), reader.adaptation(), reader.references()]
    extras: dict[ExtraKey, Extra] = {}
    problems = Problems()
    for part in (*parts, reader.reliance(spec.reliance) if spec.reliance else ()):
        with problems.collect():
            extras.update(part)
    problems.raise_any()
    return extras


def supplied(cohort: Cohort, *key: str) -> Floats | None:
    """Outputs to set beside the frozen ones. A case has none unless each of its scored frames has one."""
    if key not in cohort.extras:
        return None
    values = cohort.extras[key].copy()
    values[cohort.extras.get(("incomplete", *key), np.zeros(len(cohort))) > 0] = np.nan
    return values


def check_cohort(spec: Spec, cohort: Cohort) -> None:
    """What can be checked only once rows have become cases."""
    if cohort.spec.role == "target":
        calendar(spec, cohort)
    if problems := [*_adaptation_problems(spec, cohort), *_mixture_problems(spec, cohort)]:
        raise InputError(*problems)


def _adaptation_problems(spec: Spec, cohort: Cohort) -> Iterator[Problem]:
    if ("adaptation", "cases") not in cohort.extras:
        return
    key: SpecPath = ("cohorts", spec.cohorts.index(cohort.spec), "adaptation", "cases")
    used = cohort.extras["adaptation", "cases"] > 0
    if used.all() or not used.any():
        message = f"{'every' if used.any() else 'no'} case of {cohort.name!r} is an adaptation case"
        yield Problem(message, "Choose some patients to adapt on, and leave others to evaluate on.", key=key)


def _mixture_problems(spec: Spec, cohort: Cohort) -> Iterator[Problem]:
    for variable in (grouping.variable for grouping in cohort.subgroups if grouping.name in spec.mixtures):
        key = ("mixtures", variable.name)
        if not variable.partition:
            yield Problem("these groups overlap or leave cases out", "Standardise on a partition.", key=key)
        for name in spec.mixtures[variable.name]:
            if level_named(name, variable.levels) is None:
                yield Problem(f"there is no level {name!r}", suggestion(name, variable.levels), key=(*key, name))


@dataclass(frozen=True)
class _Reader:
    sources: Sources
    endpoint: Endpoint
    cohort: CohortSpec
    table: Table

    def perturbation(self, perturbation: Perturbation) -> Found:
        if not (model := model_of(self.sources.spec, self.endpoint, perturbation)):
            return
        original = self._frozen(model)
        for severity, outputs in perturbed_tables(self.sources, self.cohort, self.table, perturbation).items():
            place = (perturbation.name, severity.name)
            if perturbation.output != "score":
                if self._is_shown(values := agreement(self.table, outputs, perturbation, severity)):
                    yield ("perturbed", *place), Extra(values, "mean")
                continue
            values = self._beside(original, outputs, model, perturbation.columns_of(severity))
            if self._is_shown(values):
                yield from _with_gaps(("perturbed", *place), values, original, model)
            if limit := perturbation.limit(severity):
                yield (
                    ("breach", *place),
                    Extra((np.round(np.abs(values - original) - limit, 12) > 0).astype(float), "mean"),
                )

    def reliance(self, reliance: Reliance) -> Found:
        if not (model := model_of(self.sources.spec, self.endpoint, reliance)):
            return
        found = {}
        if reliance.assessable and self._has(("reliance", "assessable"), reliance.assessable.column):
            holds, undecided = satisfies(self.table, [reliance.assessable])
            found["evidence_assessable"] = np.where(undecided, np.nan, holds)
        if reliance.saliency and self._has(("reliance", "saliency"), reliance.saliency):
            found["saliency_on_finding"] = shares(self.table, reliance.saliency)
        if reliance.removed and reliance.control and self._has(("reliance",), reliance.removed, reliance.control):
            original = self._frozen(model)
            removed, control = (
                self._beside(original, self.table, model, (c,)) for c in (reliance.removed, reliance.control)
            )
            original = np.where(present(removed + control), original, np.nan)
            found |= {"removal_drop": original - removed, "control_drop": original - control}
            found["reliance_gap"] = control - removed
        for metric, values in found.items():
            if self._is_shown(values):
                yield ("reliance", metric), Extra(values, "mean")

    def adaptation(self) -> Found:
        adaptation = self.cohort.adaptation
        if not (adaptation and adaptation.cases and (model := model_of(self.sources.spec, self.endpoint, adaptation))):
            return
        used = satisfies(self.table, adaptation.cases)[0]
        if column := self.sources.spec.columns.patient:
            # On all eligible rows: one with no reference result may still have served an adaptation made elsewhere.
            patient = id_codes(id_frame(self.table, self.sources.spec))
            message = "this patient is among both the adaptation and the evaluation cases"
            both = np.isin(patient, np.intersect1d(patient[used], patient[~used]))
            refuse(self.table, both, column, message, "Put all of a patient's rows on one side.")
        yield ("adaptation", "cases"), Extra(used.astype(float), "same")
        if adaptation.column:
            self._need(adaptation.column, "adaptation", "column")
            original = self._frozen(model)
            values = self._beside(original, self.table, model, (adaptation.column,))
            yield from _with_gaps(("adaptation", "scores"), values, original, model)

    def references(self) -> Found:
        for position, reference in enumerate(second_references(self.cohort)):
            outcome = reference.applied_to(self.cohort.recorded(self.endpoint.outcome))
            self._need(outcome.column, "reference_standard", "second", position, "column")
            yield ("reference", reference.name), Extra(read_outcome(self.table, outcome), "outcome")

    def _has(self, key: SpecPath, *columns: str) -> bool:
        return has_columns(self.sources, self.table, columns, key)

    def _need(self, column: str, *key: str | int) -> None:
        if not self.table.has(column):
            raise InputError(*unknown(column, self.table.headers, "column", (*self.sources.key(self.cohort), *key)))

    def _is_shown(self, values: Floats) -> bool:
        """A source with only blanks lacks the test. A target with only blanks is shown as untested."""
        return self.cohort.role == "target" or bool(present(values).any())

    def _frozen(self, model: Model) -> Floats:
        return row_outputs(self.sources.spec, self.table, model, self.endpoint, self.cohort)

    def _beside(self, original: Floats, table: Table, model: Model, columns: tuple[str, ...]) -> Floats:
        """Outputs in other columns, read as the model's own are, on the rows for which it gave a result."""
        outcome, scored = self.cohort.recorded(self.endpoint.outcome), present(original)
        source = (
            {"columns": dict(zip(outcome.classes, columns, strict=True))} if model.columns else {"column": columns[0]}
        )
        values = np.full_like(original, np.nan)
        values[scored] = read_predictions(table.take(scored), model.model_copy(update=source), outcome)
        return values


def _with_gaps(key: ExtraKey, values: Floats, original: Floats, model: Model) -> Found:
    yield key, Extra(values, model)
    if model.aggregation:
        yield ("incomplete", *key), Extra((present(original) & ~present(values)).astype(float), "mean")
