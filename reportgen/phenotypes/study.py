"""Runs a phenotype study: the model of the whole source, then every split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from reportgen.analyses.recording import Recorded
from reportgen.errors import InputError, Problem, listing
from reportgen.metrics.phenotypes import EFFECTS
from reportgen.results import CohortSummary, Curve
from reportgen.results.phenotypes import ACCOUNTS, SOURCE, PhenotypeModel, PhenotypeStudy
from reportgen.results.tabular import to_csv
from reportgen.spec.phenotype_checks import is_phenotype_claim
from reportgen.stats.sample import Floats
from reportgen.tables import Table
from reportgen.tools.filenames import portable_path
from reportgen.tools.parallel import parallel_map

from . import describing
from .coding import Scored
from .concordance import Relating
from .deriving import Derived, Fitter, derive, select
from .gaps import Gaps, empty_classes
from .preparing import Prepared, sides
from .sheet import Sheet
from .splitting import Cut
from .validating import Context, External, Validated, run_task


@dataclass(frozen=True)
class PhenotypeRun:
    rows: list[Recorded | Curve]
    study: PhenotypeStudy
    cohorts: list[CohortSummary]
    assignments: bytes | None
    """Each row's class and probabilities as CSV, if that was asked for."""


def run_study(prepared: Prepared, assignments: bool) -> PhenotypeRun:
    spec, plan, source = prepared.spec, prepared.plan, prepared.source
    fitter = Fitter(plan, spec.statistics.seed, ())
    sheet = Sheet(SOURCE, source.name, spec.statistics.level)
    whole, selected = _whole_model(prepared, fitter.at("the source"), sheet)
    _check_class_numbers(prepared, whole)
    scored = whole.score(source.patients)
    describing.add_sizes(sheet, scored, whole.numbers)
    describing.add_certainty(sheet, scored, whole.numbers)
    describing.add_profiles(sheet, scored, whole.model)
    for outcome in source.patients.outcomes:
        Relating(sheet, whole.numbers, plan.reference_class).effects(scored, outcome)
    warnings = (
        *whole.warnings,
        *empty_classes(scored, whole, len(whole.numbers)),
        *Gaps.of(sheet, whole, source.patients).warnings(),
    )
    done: list[Validated] = []
    if prepared.tests:
        seen = bool({source.table.sha256, source.patients.digest} & set(whole.model.fitted_on))
        context = Context(
            prepared.tests, replace(fitter, thrifty=True), spec.statistics.level, whole,
            scored, selected, seen, assignments, any(claim.metric in EFFECTS for claim in spec.claims),
        )  # fmt: skip
        tasks = [(context, work) for work in _work(prepared)]
        done = [each for found in parallel_map(run_task, tasks, "Splits") for each in found]
    personal = not prepared.frozen and _describes_individuals(scored)
    study = PhenotypeStudy(
        classes=len(whole.numbers),
        continuous=tuple(each.name for each in whole.model.continuous),
        categorical=tuple(each.name for each in whole.model.categorical),
        model=None if _discloses(whole.model, scored, spec.privacy.min_cell_size) or personal else whole.model,
        warnings=warnings,
        splits=tuple(each.split for each in done),
        skipped=tuple(prepared.skipped),
        single_valued=whole.single_valued,
    )
    sheets = [sheet, *_accounts(prepared), *(each.sheet for each in done)]
    return PhenotypeRun(
        [row for each in sheets for row in each.rows],
        study,
        [cohort.summary for cohort in (source, *prepared.externals)],
        _assignments(prepared, scored, done) if assignments else None,
    )


def _whole_model(prepared: Prepared, fitter: Fitter, sheet: Sheet) -> tuple[Derived, tuple[str, ...]]:
    """With the features that were chosen for it."""
    if prepared.frozen:
        return Derived(prepared.frozen, tuple(range(len(prepared.frozen.weights)))), prepared.frozen.features
    plan, source = prepared.plan, prepared.source
    selected, warnings = plan.features, []
    if plan.feature_selection:
        if source.patients.target is not None and pd.Series(source.patients.target).nunique() < 2:
            key = ("phenotypes", "feature_selection", "target_column")
            raise InputError(Problem("this column does not vary", "Choose another.", key=key))
        selected = select(source.patients, plan.feature_selection, fitter)
        if dropped := [name for name in plan.features if name not in selected]:
            warnings.append(f"feature selection left out {listing(dropped)}")
    derived, _, fits = derive(source.patients, selected, plan.classes, fitter, all_reported=True)
    describing.add_candidates(sheet, fits)
    model = replace(derived.model, fitted_on=(source.table.sha256, source.patients.digest))
    return replace(derived, model=model, warnings=(*warnings, *derived.warnings)), selected


def _check_class_numbers(prepared: Prepared, whole: Derived) -> None:
    spec, reference = prepared.spec, str(prepared.plan.reference_class)
    named = {("phenotypes", "reference_class"): reference} | {
        ("claims", position, "level"): claim.level
        for position, claim in enumerate(spec.claims)
        if claim.level and is_phenotype_claim(spec, claim)
    }
    known = list(map(str, whole.numbers))
    if unknown := {key: number for key, number in named.items() if number not in known}:
        remedy = f"The classes are {listing(known)}."
        raise InputError(*(Problem(f"there is no class {number}", remedy, key=key) for key, number in unknown.items()))


def _work(prepared: Prepared) -> Iterator[External | list[Cut]]:
    for _, cuts in groupby(prepared.cuts, lambda cut: (cut.kind, cut.derivation)):
        yield list(cuts)
    yield from (
        External(each.name, each.kind, portable_path(each.table.name), each.patients, each.left_out)
        for each in prepared.externals
    )


def _accounts(prepared: Prepared) -> Iterator[Sheet]:
    for (cohort, reason), rows in prepared.counts.items():
        if rows or reason == "skipped":
            sheet = Sheet(ACCOUNTS, cohort, prepared.spec.statistics.level)
            sheet.count(rows, reason)
            yield sheet


def _discloses(model: PhenotypeModel, scored: Scored, fewest: int | None) -> bool:
    """Whether its weights and probabilities stand for counts below the minimum cell size."""
    if fewest is None:
        return False
    sizes = len(scored.labels) * np.array(model.weights)
    cells = [sizes, *((sizes[:, None] * np.array(each.probabilities)).ravel() for each in model.categorical)]
    counts = np.concatenate(cells).round()
    return bool(((counts > 0) & (counts < fewest)).any())


def _describes_individuals(scored: Scored) -> bool:
    """Whether a class, or its mean of some feature, rests on so few rows that it would repeat their values."""
    recorded = np.column_stack([np.ones(len(scored.labels)), ~np.isnan(scored.features.numbers)])
    counts = (scored.posterior.T @ recorded).round()
    return bool(((counts > 0) & (counts < describing.FEWEST_DESCRIBED)).any())


def _assignments(prepared: Prepared, source: Scored, done: Sequence[Validated]) -> bytes:
    """A block of rows for the source under the whole model, then one for each validation cohort."""
    whole, column = prepared.source, prepared.spec.columns.patient
    classes = tuple(range(source.posterior.shape[1]))
    tables = [whole.table.take(sides(cut, whole.patients)[1]) for cut in prepared.cuts]
    tables += [cohort.table for cohort in prepared.externals]
    most = 1 + max(number for numbers in (classes, *(each.split.classes for each in done)) for number in numbers)

    def block(label: str, table: Table, numbers: Sequence[int], posterior: Floats | None) -> Iterator[list[object]]:
        assert posterior is not None
        ids = table.ids(column).tolist() if column and table.has(column) else [None] * len(table)
        lines, labels, shares = table.lines.tolist(), posterior.argmax(axis=1).tolist(), posterior.tolist()
        for row in np.argsort(lines).tolist():
            by_number = dict(zip(numbers, shares[row], strict=True))
            yield [label, lines[row], ids[row], numbers[labels[row]], *map(by_number.get, range(most))]

    blocks = [block(whole.name, whole.table, classes, source.posterior)]
    blocks += [
        block(each.split.label, table, each.split.classes, each.posterior)
        for each, table in zip(done, tables, strict=True)
    ]
    header = ["cohort", "line", "patient", "phenotype", *(f"phenotype_prob_{number}" for number in range(most))]
    return to_csv(header, (row for rows in blocks for row in rows))
