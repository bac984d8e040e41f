"""The independent tasks of a study: each derives one model and scores the cohorts that it is tested on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.catalogue.methods import Method
from reportgen.catalogue.reasons import Reason
from reportgen.errors import InputError, Problem
from reportgen.results.phenotypes import DERIVATION, RECOVERED, SPLITS, FitMode, Match, SelectorMode, Split
from reportgen.spec.generalizability import CohortKind, Generalizability
from reportgen.spec.phenotype_checks import selects_on_outcome
from reportgen.stats.latent.agreement import adjusted_rand, cross_table
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.sample import Floats, Ints

from . import describing
from .coding import Scored
from .concordance import Relating
from .deriving import Derived, Fitter, derive, renumbered, select
from .gaps import Gaps, empty_classes
from .patients import Patients
from .preparing import sides
from .refitting import Refitter
from .sheet import Sheet
from .splitting import Cut
from .unrecorded import Unrecorded


@dataclass(frozen=True)
class Context:
    """What every task needs. It holds arrays and settings only, so that it can go to another machine."""

    tests: Generalizability
    fitter: Fitter
    confidence: float
    whole: Derived
    """The model of the whole source, or the frozen one."""
    source: Scored
    """The source, as that model classifies it."""
    selected: tuple[str, ...]
    frozen_on_source: bool
    """Whether a frozen model was fitted to these very rows."""
    keep_posteriors: bool
    effects_claimed: bool

    @property
    def per_split(self) -> bool:
        return self.tests.training_scope == "per_split" and not self.fitter.plan.model


@dataclass(frozen=True)
class External:
    label: str
    kind: CohortKind
    table: str
    patients: Patients
    left_out: int
    """Its rows with too few features."""


@dataclass(frozen=True)
class Validated:
    split: Split
    sheet: Sheet
    posterior: Floats | None


@dataclass(frozen=True)
class _Trained:
    derived: Derived
    scored: Scored
    fit_mode: FitMode
    selector_mode: SelectorMode
    seen_by: tuple[str, ...] = ()
    recovery: Measured | None = None


def run_task(task: tuple[Context, External | list[Cut]]) -> list[Validated]:
    """An external cohort, or the splits that share their derivation rows."""
    context, work = task
    source = context.source.patients
    if isinstance(work, External):
        return [_validate(context, _whole(context, context.source), work.patients, work)]
    derivation = sides(work[0], source)[0]
    patients = source.take(derivation)
    if context.per_split:
        trained = _train(context, patients, context.source.labels[derivation], work[0].label)
    else:
        seen = context.frozen_on_source or not context.fitter.plan.model
        trained = replace(_whole(context, context.whole.score(patients)), seen_by=("model fit",) if seen else ())
    return [_validate(context, trained, source.take(sides(cut, source)[1]), cut) for cut in work]


def _whole(context: Context, derivation: Scored) -> _Trained:
    plan = context.fitter.plan
    return _Trained(
        replace(context.whole, warnings=()),
        derivation,
        "frozen" if plan.model else "global",
        "global_reused" if plan.feature_selection else "none",
    )


def _train(context: Context, patients: Patients, study_labels: Ints, label: str) -> _Trained:
    fitter = context.fitter.at("the derivation rows of", label)
    names, mode, warnings = _features(context, patients, fitter, label)
    seen_by = ["feature selection"] if mode in ("global_reused", "global_reused_with_warning") else []
    classes, study_classes = fitter.plan.classes, len(context.whole.numbers)
    if not classes and context.tests.classes_scope == "global":
        classes = study_classes
        seen_by.append("choice of the number of classes")
    derived, scored, _ = derive(patients, names, classes, fitter)
    derived = renumbered(derived, scored.labels, study_labels, study_classes)
    scored = Scored.of(derived.model, patients, scored.features)
    recovery = _recovery(scored, study_labels)
    if derived.numbers != context.whole.numbers or (isinstance(recovery, Measure) and recovery.value < RECOVERED):
        warnings.append("the derivation rows gave other classes than the phenotypes described")
    derived = replace(derived, warnings=(*warnings, *derived.warnings))
    return _Trained(derived, scored, "per_split", mode, tuple(seen_by), recovery)


def _features(
    context: Context, patients: Patients, fitter: Fitter, label: str
) -> tuple[tuple[str, ...], SelectorMode, list[str]]:
    rule, scope = fitter.plan.feature_selection, context.tests.feature_selector_scope
    if rule is None or scope == "global":
        return context.selected, "global_reused" if rule else "none", []
    if selects_on_outcome(fitter.plan):
        obstacle = "the selector's target is an outcome whose effects are compared"
    elif patients.target is not None and pd.Series(patients.target).nunique() < 2:
        obstacle = "the selector's target does not vary in the derivation rows"
    else:
        return select(patients, rule, fitter), "per_split_refit", []
    if scope == "per_split":
        key = ("generalizability", "feature_selector_scope")
        raise InputError(Problem(f"{obstacle} of {label}", "Choose another `target_column`.", key=key))
    return context.selected, "global_reused_with_warning", [f"{obstacle}, so the features chosen on all rows were used"]


def _recovery(scored: Scored, study_labels: Ints) -> Measured:
    """How far the derivation rows alone give the whole source's classes."""
    table = cross_table(study_labels, scored.labels, (study_labels.max() + 1, scored.posterior.shape[1]))
    if np.count_nonzero(table) == 1:
        return NotEstimable(Reason("only_one_class"), len(study_labels))
    return Measure(adjusted_rand(table), Method("against_whole_source"), len(study_labels))


def _measure(context: Context, trained: _Trained, scored: Scored, sheet: Sheet) -> tuple[Match | None, list[str]]:
    """Adds the rows of one validation cohort, and gives its match with any warnings."""
    tests, derived, derivation = context.tests, trained.derived, trained.scored
    describing.add_sizes(sheet, scored, derived.numbers)
    describing.add_sizes(sheet, derivation, derived.numbers, DERIVATION)
    describing.add_prevalence_test(sheet, derivation, scored)
    describing.add_certainty(sheet, scored, derived.numbers)
    if trained.recovery:
        sheet.add("ari", trained.recovery, term=DERIVATION)
    match, warnings = None, list[str]()
    if tests.refit:
        first_free = max(*derived.numbers, *context.whole.numbers) + 1
        refitter = Refitter(derived, derivation, scored, tests, context.fitter.at(sheet.cohort), first_free)
        match, warnings = refitter.run(sheet)
    rule = tests.outcome_concordance if tests.outcome_concordance.enabled else None
    relating = Relating(sheet, derived.numbers, context.fitter.plan.reference_class)
    for outcome in derivation.patients.outcomes:
        relating.compare(derivation, scored, outcome, rule)
        if context.effects_claimed and tests.missing_data == "guarded" and outcome in scored.patients.outcomes:
            relating.add_worst_cases(derivation, scored, outcome)
    if trained.seen_by:
        seen = Reason("seen", detail=" and the ".join(trained.seen_by))
        sheet.bar_claims(seen)
        warnings.insert(0, f"{seen}, so no claim rests on the classes")
    # Drift owes nothing to the model, so it can carry a claim whatever the model has seen.
    if tests.drift.enabled:
        describing.add_drift(sheet, derivation.patients, scored.patients, tests.drift.n_bins)
    return match, warnings


def _validate(context: Context, trained: _Trained, patients: Patients, cohort: Cut | External) -> Validated:
    derived, derivation = trained.derived, trained.scored
    sheet, scored = Sheet(SPLITS, cohort.label, context.confidence), derived.score(patients)
    match, warnings = _measure(context, trained, scored, sheet)
    warnings += [*derived.warnings, *empty_classes(scored, derived, len(context.whole.numbers))]
    gaps = Gaps.of(sheet, derived, patients)
    missing_outcomes = tuple(name for name in derivation.patients.outcomes if name not in patients.outcomes)
    gap_warnings = (*gaps.warnings(), *(f"the table lacks the outcome {name!r}" for name in missing_outcomes))
    unrecorded = Unrecorded.of(derived, derivation, patients, cohort.left_out)
    split = Split(
        label=cohort.label,
        kind=cohort.kind,
        since=cohort.since if isinstance(cohort, Cut) else "",
        table=cohort.table if isinstance(cohort, External) else "",
        fit_mode=trained.fit_mode,
        feature_selector_mode=trained.selector_mode,
        classes=derived.numbers,
        features=derived.model.features,
        seen_by=trained.seen_by,
        warnings=(*warnings, *gap_warnings),
        gap_warnings=gap_warnings,
        missing_features=gaps.no_column,
        all_missing_features=gaps.no_value,
        missing_outcomes=missing_outcomes,
        unseen=gaps.unseen,
        known={each.name: each.levels for each in derived.model.categorical if each.name in gaps.unseen},
        match=match,
        less_recorded=unrecorded.features,
        classified=unrecorded.classified,
        classes_in_doubt=unrecorded.classes_in_doubt,
        single_valued=derived.single_valued,
    )
    return Validated(split, sheet, scored.posterior if context.keep_posteriors else None)
