"""A study from its sites' results. From the estimates on, it takes the same steps as a run."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen import catalogue
from reportgen.analyses.recording import Recorded, estimates
from reportgen.appraisal import appraise
from reportgen.combining import belonging, participants, shared_spec
from reportgen.combining.allowances import OfSites
from reportgen.combining.pool import Pool
from reportgen.combining.publications import Publications
from reportgen.combining.reading import COMBINED, Input, is_results, located, numbered, read_hospitals
from reportgen.combining.rows import combined_rows
from reportgen.combining.site import Site
from reportgen.errors import InputError, Problem
from reportgen.privacy import suppress
from reportgen.report.authored import unresolved
from reportgen.results import Curve, InputFile, Provenance, Results
from reportgen.results.combination import Combination, CombinedSite
from reportgen.spec import Spec
from reportgen.spec.loading import LoadedSpec, SpecInput, load_spec
from reportgen.spec.redaction import redacted
from reportgen.study_files.assets import asset_paths, read_assets
from reportgen.study_files.provenance import declared_paths, provenance, versions
from reportgen.tools.codes import natural_order

from .computing import decided

_ALSO_COMBINED = (catalogue.SITES, catalogue.TRANSFER, catalogue.IMPUTATION)


def combine(inputs: Sequence[Input], spec: SpecInput | None = None, date: datetime.date | None = None) -> Results:
    loaded, named = load_spec(spec) if spec is not None else None, located(inputs)
    hospitals = read_hospitals([each for each in named if is_results(each[1])])
    tables = [Publications(path, name) for name, path in named if isinstance(path, Path) and not is_results(path)]
    record = _provenance(loaded, date)
    base, sites = _sites(loaded, record, hospitals, tables)
    shown = shared_spec.combined_spec(base, sites, is_coordinators=loaded is not None)
    pool = Pool(shown, sites, participants.variables(shown, sites))
    rows = list(combined_rows(pool))
    recorded = [row for row in rows if isinstance(row, Recorded)]
    results = Results(
        spec=shown,
        provenance=replace(
            record,
            date=shown.report.date or record.date,
            inputs=tuple(dict.fromkeys((*record.inputs, *_shared_files(loaded, hospitals), *(s.file for s in sites)))),
        ),
        cohorts=tuple(participants.summaries(shown, sites)),
        variables=tuple(pool.variables.values()),
        estimates=estimates(recorded, shown.statistics.level),
        curves=tuple(row for row in rows if isinstance(row, Curve)),
        plan=shared_spec.plan_record(shown, sites, base),
        combination=_combination(shown, sites),
        assets=_assets(loaded, shown, hospitals),
    )
    of_sites = partial(OfSites, pool)
    results = suppress(decided(results, recorded, partial(appraise, of_sites=of_sites)))
    if problems := unresolved(results):
        raise InputError(*map(loaded.locate, problems) if loaded else problems)
    return results


def input_paths(inputs: Sequence[Input], spec: SpecInput | None) -> list[Path]:
    """What no output may overwrite."""
    paths = [source for _, source in located(inputs) if isinstance(source, Path)]
    loaded = load_spec(spec) if spec else None
    return [*paths, loaded.folder / loaded.name, *declared_paths(loaded), *asset_paths(loaded)] if loaded else paths


def _provenance(loaded: LoadedSpec | None, date: datetime.date | None) -> Provenance:
    return (
        provenance(loaded, (), date) if loaded else Provenance(date=date or datetime.date.today(), versions=versions())
    )


def _sites(
    loaded: LoadedSpec | None, record: Provenance, hospitals: list[Site], tables: list[Publications]
) -> tuple[Spec, list[Site]]:
    """The spec that they share, and the sites in an order that owes nothing to the inputs'."""
    hospitals.sort(key=lambda site: (natural_order(site.name), site.file.sha256))
    tables.sort(key=lambda table: table.file.name)
    own = redacted(loaded.spec) if loaded else None
    if own and not (own.models and own.endpoints):
        raise InputError(Problem("the spec has no model and outcome", "Give the spec that the sites ran.", key=()))
    lock = next((file.sha256 for file in record.inputs if file.role == "lock"), "")
    models = {file.sha256 for file in record.inputs if file.role == "model" and loaded and file.sha256 != loaded.sha256}
    problems = list(belonging.problems(hospitals, own, lock, models))
    if len({table.file.sha256 for table in tables}) < len(tables):
        problems.append(Problem("a table of published summaries is given twice", "Give it once."))
    if problems:
        raise InputError(*problems)
    base = own or next((site.results.spec for site in hospitals if site.results), None)
    base = base or shared_spec.of_publications(tables)
    sites = numbered([*hospitals, *(site for table in tables for site in table.sites(base))])
    if len(sites) < 2:
        raise InputError(Problem("combining needs two sites or more", "Give each hospital's results.json."))
    return base, sites


def _shared_files(loaded: LoadedSpec | None, hospitals: list[Site]) -> list[InputFile]:
    """The lock and the model files, which are the same at every hospital."""
    files = hospitals[0].results.provenance.inputs if hospitals and hospitals[0].results else ()
    wanted = ("lock",) if loaded and not loaded.spec.plan.lock else () if loaded else ("lock", "model")
    return [file for file in files if file.role in wanted]


def _assets(loaded: LoadedSpec | None, shown: Spec, hospitals: list[Site]) -> dict[str, str]:
    if loaded:
        with loaded.locating():
            return read_assets(loaded)
    first = hospitals[0].results if hospitals else None
    return first.assets if first and first.spec.report == shown.report else {}


def _combination(spec: Spec, sites: Sequence[Site]) -> Combination:
    held = {row.analysis for site in sites if site.results for row in site.results.estimates}
    described = (
        CombinedSite(
            name=site.name,
            origin="results" if site.results else "published",
            file=site.file.name,
            min_cell_size=site.results.spec.privacy.min_cell_size if site.results else None,
            scope=scope,
        )
        for site, scope in zip(sites, shared_spec.own_scopes(sites), strict=True)
    )
    combined = {*COMBINED, *_ALSO_COMBINED} - (set() if spec.source else {catalogue.TRANSFER})
    return Combination(
        sites=tuple(described), left_out=tuple(name for name in catalogue.ANALYSES if name in held - combined)
    )
