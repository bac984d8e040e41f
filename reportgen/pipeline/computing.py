"""Runs the analyses and assembles the results."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from reportgen import catalogue
from reportgen.analyses import (
    adaptation,
    case_mix,
    comparison,
    detection,
    drift,
    main_figures,
    participants,
    performance,
    periods,
    readers,
    references,
    reliance,
    robustness,
    scan,
    sites,
    subgroups,
    verification,
)
from reportgen.analyses.imputation import combining
from reportgen.analyses.recording import Recorded, estimates, with_deciding_limits
from reportgen.appraisal import appraise, judged_again
from reportgen.data.cohort import Study
from reportgen.data.personal import described_as, without_ids
from reportgen.errors import InputError
from reportgen.privacy import suppress, withheld
from reportgen.report.authored import unresolved
from reportgen.results import CohortSummary, Curve, Key, Results, Variable
from reportgen.spec.loading import SpecInput
from reportgen.stats.measure import IntervalRule
from reportgen.study_files.provenance import provenance
from reportgen.tools.garbage import not_collecting
from reportgen.tools.immutable import changer
from reportgen.tools.parallel import one_blas_thread, parallel_map
from reportgen.tools.progress import progress

from .arguments import Tables
from .as_planned import held_to_plan
from .preparing import Prepared, prepare
from .sensitivity import with_variations
from .variations import Varied

Analysis = Callable[[Study], Iterable[Recorded | Curve]]
Judge = Callable[[Results, dict[Key, IntervalRule], Sequence[Study]], Results]

_with_outcome = changer(Key, "outcome")

ANALYSES: tuple[Analysis, ...] = (
    performance.analyse,
    subgroups.analyse,
    participants.analyse,
    verification.analyse,
    comparison.analyse,
    readers.analyse,
    scan.analyse,
    sites.analyse,
    periods.analyse,
    drift.analyse,
    case_mix.analyse,
    references.analyse,
    robustness.analyse,
    adaptation.analyse,
    reliance.analyse,
    detection.analyse,
)


@dataclass(frozen=True)
class Run:
    results: Results
    assignments: bytes | None = None
    """Each patient's phenotype, as CSV. It is kept apart because results hold no patient's row."""


def compute(spec: SpecInput, tables: Tables = None, date: datetime.date | None = None) -> Results:
    return execute(prepare(spec, tables), date).results


@not_collecting()
def execute(prepared: Prepared, date: datetime.date | None = None, assignments: bool = False) -> Run:
    run = appraised(prepared, date, assignments)
    varied = [
        as_varied(prepared, each, run.results)[1] for each in progress(prepared.variations, "Sensitivity analyses")
    ]
    results = with_variations(prepared, run.results, suppress(run.results), varied)
    if prepared.plan:
        results = held_to_plan(prepared, run.results, results, lambda planned: appraised(planned, date).results)
    if problems := unresolved(results):
        raise InputError(*map(prepared.loaded.locate, problems))
    return replace(run, results=results)


def as_varied(prepared: Prepared, varied: Varied, primary: Results) -> tuple[Prepared, Results]:
    """A sensitivity analysis, through the same steps. Only the analyses behind the verdicts are run."""
    analyses: list[Analysis] = [main_figures.analyse]
    kinds = {verdict.analysis for verdict in primary.claims} - {catalogue.PERFORMANCE, catalogue.SUBGROUPS}
    if kinds - {catalogue.COMPARISON, catalogue.TRANSFER}:
        analyses += (each for each in ANALYSES if each is not performance.analyse)
    else:
        analyses += [comparison.analyse] if kinds else []
        analyses += [subgroups.analyse] if any(verdict.variable for verdict in primary.claims) else []
    own = Prepared(varied.sources.loaded, varied.sources, varied.imputed, plan=prepared.plan)
    judge = partial(judged_again, primary.claims)
    return own, appraised(own, primary.provenance.date, analyses=analyses, judge=judge).results


def appraised(
    prepared: Prepared,
    date: datetime.date | None,
    assignments: bool = False,
    analyses: Sequence[Analysis] = ANALYSES,
    judge: Judge = appraise,
) -> Run:
    """Its small counts are not yet hidden."""
    loaded, imputed = prepared.loaded, prepared.imputed
    with one_blas_thread():
        by_endpoint = [verification.with_the_same_leading_figures(sets) for sets in zip(*imputed.sets, strict=True)]
    studies = [study for sets in by_endpoint for study in sets]
    found_in = iter(_rows(studies, analyses))
    rows: list[Recorded | Curve] = []
    summaries: list[CohortSummary] = []
    for sets in by_endpoint:
        rows += _named(sets[0], combining.rows(sets, [next(found_in) for _ in sets], imputed))
        summaries += combining.summaries(sets, imputed)
    latent = None
    if loaded.spec.phenotypes:
        from reportgen import phenotypes

        with loaded.locating():
            latent = phenotypes.analyse(prepared.sources, assignments=assignments)
        rows += latent.rows
        summaries += latent.cohorts
    recorded = [row for row in rows if isinstance(row, Recorded)]
    shown = without_ids(prepared.sources, loaded.spec)
    results = Results(
        spec=shown,
        provenance=provenance(loaded, prepared.sources.inputs, date),
        cohorts=described_as(summaries, loaded.spec, shown),
        variables=_variables(studies),
        estimates=estimates(recorded, loaded.spec.statistics.level),
        curves=tuple(row for row in rows if isinstance(row, Curve)),
        phenotypes=latent.study if latent else None,
        plan=prepared.plan.record if prepared.plan else None,
        assets=prepared.assets,
    )
    return Run(decided(results, recorded, judge, studies), latent.assignments if latent else None)


def decided(results: Results, recorded: Sequence[Recorded], judge: Judge, studies: Sequence[Study] = ()) -> Results:
    """With its verdicts, coverage and findings. `recorded` are the measures of its estimates, in their order."""
    private = withheld(results)
    rules = {found.key: found.interval for found in recorded if found.interval and found.key not in private}
    with one_blas_thread():
        return with_deciding_limits(judge(results, rules, studies), recorded)


def _rows(studies: list[Study], analyses: Sequence[Analysis]) -> list[list[Recorded | Curve]]:
    """Of every analysis, for each study."""
    work = [(analysis, study) for study in studies for analysis in analyses]
    largest = max((study.largest for study in studies), default=0)
    found = iter(parallel_map(_analyse, work, "Analyses", largest))
    return [[row for _ in analyses for row in next(found)] for _ in studies]


def _analyse(task: tuple[Analysis, Study]) -> list[Recorded | Curve]:
    analysis, study = task
    return list(analysis(study))


def _named(study: Study, rows: list[Recorded | Curve]) -> list[Recorded | Curve]:
    if not (outcome := study.endpoint.name):
        return rows
    return [
        replace(row, outcome=outcome) if isinstance(row, Curve) else row.under(_with_outcome(row.key, outcome))
        for row in rows
    ]


def _variables(studies: list[Study]) -> tuple[Variable, ...]:
    """A level can have a reference result for one finding and none for another, so levels are united."""
    united: dict[str, Variable] = {}
    for study in studies:
        for grouping in study.cohorts[0].groupings:
            known = united.get(grouping.name, grouping.variable)
            united[grouping.name] = replace(known, levels=tuple(dict.fromkeys(known.levels + grouping.variable.levels)))
    return tuple(united.values())
