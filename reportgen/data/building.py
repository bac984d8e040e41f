"""Builds a study's cohorts for each endpoint, reporting every problem with the tables at once."""

from dataclasses import replace

import numpy as np

from reportgen.errors import Problems, SpecPath
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL
from reportgen.spec import CohortSpec, Endpoint, Model, Spec
from reportgen.stats.sample import Floats
from reportgen.tables import Table, fold

from .cases import Cases
from .censoring_strata import censoring_strata
from .cohort import Cohort, Study
from .detection.marks import Marks, read_marks
from .detection.readers import with_readers_marks
from .detection.selection import with_lesion_groups
from .equation import check_indicators
from .extras import Extra, check_cohort, read_extras
from .grouping import Describer
from .independence import check_independent
from .needs import analysed_columns
from .overlap import with_overlaps
from .readings import with_readings
from .repeats import check_repeats
from .selection import combine_outcomes, select, usable_rows
from .sources import Sources
from .stacks import refuse_undeclared_stack
from .values import check_one_coding


def build_studies(sources: Sources) -> list[Study]:
    """With the checks that no patient counts twice."""
    problems, studies = Problems(), []
    source = sources.spec.source
    with problems.collect():
        studies = studies_of(sources)
    for cohort in sources.spec.cohorts:
        if not cohort.published and not problems.found:
            with problems.collect():
                refuse_undeclared_stack(sources.spec, sources.cohort_rows(cohort)[0])
                check_repeats(sources.spec, sources.cohort_rows(cohort)[0], analysed_columns(sources.spec))
    if sources.spec.models and source and not source.published:
        for target in sources.spec.targets:
            with problems.collect():
                check_independent(sources, source, target)
    problems.raise_any()
    return with_overlaps(sources, studies)


def studies_of(sources: Sources) -> list[Study]:
    problems, studies = Problems(), []
    for endpoint in sources.spec.endpoints:
        with problems.collect():
            studies.append(_build(sources, endpoint))
    problems.raise_any()
    return studies


def _build(sources: Sources, endpoint: Endpoint) -> Study:
    spec, problems = sources.spec, Problems()
    cohorts: list[Cohort] = []
    rows: list[tuple[Table, Cases]] = []
    everyone: list[tuple[Table, Cases]] = []
    marked: list[Marks] = []
    for declared in spec.cohorts:
        if declared.published:
            continue
        with problems.collect():
            marks = read_marks(sources, declared, endpoint.detection) if endpoint.detection else None
            cohort, eligible = select(sources, endpoint, declared, marks)
            marked += [marks] if marks else []
            table, cases = sources.cohort_rows(declared)[0], eligible.choose(np.arange(len(cohort)))
            cohort = _renumbered(cohort, sum(len(earlier) for earlier, _ in rows))
            if not spec.detection and declared in spec.read_cohorts:
                cohort = with_readings(spec, endpoint, cohort, table, cases)
            elif marks and declared in spec.read_cohorts:
                cohort = with_readers_marks(endpoint, cohort, marks, cases.chosen)
            cohorts.append(_with_extras(sources, endpoint, cohort, table, cases))
            rows.append((table, cases))
            everyone.append((table, eligible))
    with problems.collect():
        alike = [sources.cohort_rows(cohort.spec)[0] for cohort in cohorts if not cohort.spec.outcome]
        check_one_coding(alike, endpoint.outcome)
    for model in spec.models_for(endpoint):
        if model.equation:
            with problems.collect():
                read = [table.seen_by(model.name).take(usable_rows(spec, table, model)) for table, _ in rows]
                check_indicators(read, model.equation)
    if cohorts:
        cohorts = _with_groups(spec, cohorts, Describer(spec, rows), problems)
    problems.raise_any()
    if marked:
        cohorts = with_lesion_groups(spec, cohorts, marked)
    for cohort in cohorts:
        with problems.collect():
            check_cohort(spec, cohort)
    problems.raise_any()
    if any(cohort.eligible for cohort in cohorts):
        cohorts = _with_eligible_groups(spec, cohorts, Describer(spec, everyone))
    return Study(spec, endpoint, tuple(_with_sites(spec, cohort, cohorts) for cohort in cohorts))


def _renumbered(cohort: Cohort, first: int) -> Cohort:
    """Codes of different cohorts must differ, or their patients would seem to be shared."""
    eligible, estimated = cohort.eligible, cohort.estimated
    return replace(
        cohort,
        design=replace(cohort.design, patient=cohort.design.patient + first),
        eligible=eligible and replace(eligible, patient=eligible.patient + first),
        estimated=estimated and replace(estimated, patient=estimated.patient + first),
    )


def _with_eligible_groups(spec: Spec, cohorts: list[Cohort], describer: Describer) -> list[Cohort]:
    variables = [describer.subgroup(group, ("subgroups", position)) for position, group in enumerate(spec.subgroups)]
    variables += [describer.sites(spec.columns.site)] if spec.columns.site else []
    return [
        replace(cohort, eligible=replace(cohort.eligible, groups={each[i].name: each[i].members for each in variables}))
        if cohort.eligible
        else cohort
        for i, cohort in enumerate(cohorts)
    ]


def _unlabelled(sources: Sources, cohort: CohortSpec) -> int:
    """A table of predictions may serve other cohorts' tables too."""
    sharing = {
        sources.origin(other): other
        for other in sources.spec.cohorts
        if other.predictions and cohort.predictions and other.predictions.file == cohort.predictions.file
    }
    others = (other for origin, other in sharing.items() if origin != sources.origin(cohort))
    return max(sources.unmatched.get(cohort.name, 0) - sum(len(sources.whole_table(other)) for other in others), 0)


def _with_extras(sources: Sources, endpoint: Endpoint, cohort: Cohort, table: Table, cases: Cases) -> Cohort:
    spec = sources.spec
    extras = read_extras(sources, endpoint, cohort.spec, table)
    extras |= {("loss", loss.column): Extra(table.measurements(loss.column), "mean") for loss in spec.losses}
    return replace(
        cohort,
        positions=cases.lowest(table.positions.astype(float)).astype(np.intp),
        censoring=censoring_strata(spec, endpoint, cohort, table, cases),
        unlabelled=_unlabelled(sources, cohort.spec),
        dates=cases.first_date(table.dates(spec.columns.date)) if spec.columns.date else None,
        extras={key: _combined(spec, endpoint, table, cases, key, extra) for key, extra in extras.items()},
    )


def _combined(spec: Spec, endpoint: Endpoint, table: Table, cases: Cases, key: tuple[str, ...], extra: Extra) -> Floats:
    if isinstance(extra.combine, Model):
        return cases.by_rule(extra.values, extra.combine.aggregation)
    if extra.combine == "mean":
        return cases.mean(extra.values)
    if extra.combine == "outcome":
        return combine_outcomes(spec, table, cases, extra.values, endpoint.outcome)
    return cases.same(extra.values, table, " ".join(key), "Give all rows of a case the same value.")


def _with_groups(spec: Spec, cohorts: list[Cohort], describer: Describer, problems: Problems) -> list[Cohort]:
    features, subgroups, sites = {}, [], None
    described: dict[str, SpecPath] = {column: ("features", i) for i, column in enumerate(spec.features)}
    for position, subgroup in enumerate(spec.subgroups):
        with problems.collect():
            subgroups.append(describer.subgroup(subgroup, ("subgroups", position)))
            if subgroup.column and not spec.is_site(subgroup.column):
                described.setdefault(subgroup.column, ("subgroups", position))
    for column, key in described.items():
        with problems.collect():
            features[column] = describer.feature(column, key)
    if spec.columns.site:
        with problems.collect():
            sites = describer.sites(spec.columns.site)
    return [
        replace(
            cohort,
            features={column: values[position] for column, values in features.items()},
            subgroups=tuple(groupings[position] for groupings in subgroups),
            sites=sites[position] if sites else None,
        )
        for position, cohort in enumerate(cohorts)
    ]


def _site_names(cohort: Cohort) -> tuple[str, ...]:
    members = cohort.sites.members if cohort.sites else {}
    return tuple(site for site, rows in members.items() if len(rows) and site not in (MISSING_LEVEL, MIXED_LEVEL))


def _with_sites(spec: Spec, cohort: Cohort, cohorts: list[Cohort]) -> Cohort:
    developed = [site for other in cohorts if other.spec.role == "source" for site in _site_names(other)]
    folded = {
        fold(site) for site in (*developed, *(site for other in spec.cohorts for site in other.development_sites))
    }
    sites = _site_names(cohort)
    shared = tuple(site for site in sites if fold(site) in folded) if cohort.spec.role == "target" else ()
    unrecorded = tuple(grouping.name for grouping in cohort.subgroups if grouping.is_unrecorded)
    return replace(cohort, summary=replace(cohort.summary, sites=sites, shared_sites=shared, unrecorded=unrecorded))
