"""From the files that a coordinator has collected to sites, each with a name of its own."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen import catalogue
from reportgen.errors import InputError, Problem, Problems
from reportgen.results import InputFile, Key, Results, Verdict
from reportgen.results.storage import RESULTS_FILE, load_results, to_json
from reportgen.study_files.output import file_sha256
from reportgen.tools.codes import fold
from reportgen.tools.progress import progress

from .site import Site, ungrouped, without_cohort

Input = str | Path | Results
COMBINED = (
    catalogue.PERFORMANCE, catalogue.COMPARISON, catalogue.ACCOUNTING, catalogue.CHARACTERISTICS,
    catalogue.VERIFICATION, catalogue.SUBGROUPS,
)  # fmt: skip


def located(inputs: Sequence[Input]) -> list[tuple[str, Path | Results]]:
    """Each input under the name that the report gives it: its path from the folder that holds them all."""
    for each in inputs:
        if not isinstance(each, str | os.PathLike | Results):
            remedy = "Pass results, the paths of results.json files, or the path of a table of published summaries."
            raise InputError(Problem(f"a {type(each).__name__} cannot be combined", remedy))
    paths = {at: Path(each) for at, each in enumerate(inputs) if not isinstance(each, Results)}
    paths = {at: path / RESULTS_FILE if path.is_dir() else path for at, path in paths.items()}
    root = os.path.commonpath([path.absolute().parent for path in paths.values()]) if paths else ""
    return [
        (f"input {at + 1}", each)
        if isinstance(each, Results)
        else (Path(os.path.relpath(paths[at], root)).as_posix(), paths[at])
        for at, each in enumerate(inputs)
    ]


def is_results(source: Path | Results) -> bool:
    return isinstance(source, Results) or source.suffix.lower() == ".json"


def read_hospitals(inputs: Sequence[tuple[str, Path | Results]]) -> list[Site]:
    """One site for each target cohort."""
    problems, sites = Problems(), list[Site]()
    for name, source in progress(inputs, "Reading results"):
        with problems.collect():
            if isinstance(source, Results):
                results, sha256 = source, hashlib.sha256(to_json(source)).hexdigest()
            else:
                results, sha256 = load_results(source), file_sha256(source)
            sites += _sites(results, InputFile(role="results", name=name, sha256=sha256))
    problems.raise_any()
    return _with_one_spelling(_named(sites))


def _sites(results: Results, file: InputFile) -> Iterator[Site]:
    spec = results.spec
    if results.combination:
        raise InputError(Problem("these results are already combined", "Give the sites' own results.", file.name))
    if not (spec.models and spec.endpoints) or spec.readers:
        message = "only studies of models against an outcome can be combined, not of readers, lesions or phenotypes"
        raise InputError(Problem(message, "Leave this file out.", file.name))
    examples = tuple({row.analysis: row for row in results.estimates}.values())
    rest = replace(results, estimates=examples, curves=(), claims=(), coverage=(), findings=())
    for cohort in spec.targets:
        summaries = {summary.outcome: summary for summary in results.cohorts if summary.name == cohort.name}
        if summaries.keys() != {endpoint.name for endpoint in spec.endpoints}:
            message = f"the file is damaged: it does not describe the cohort {cohort.name!r}"
            raise InputError(Problem(message, "Use the results file as reportgen wrote it.", file.name))
        rows = {
            without_cohort(row): row
            for row in results.estimates
            if row.cohort == cohort.name and row.analysis in COMBINED and not spec.is_site(row.variable)
        }
        verdicts: dict[Key, list[Verdict]] = defaultdict(list)
        for verdict in (verdict for verdict in results.claims if verdict.cohort == cohort.name):
            verdicts[
                ungrouped(without_cohort(verdict)) if spec.is_site(verdict.variable) else without_cohort(verdict)
            ].append(verdict)
        yield Site(
            cohort.name,
            file,
            rows,
            summaries,
            rest,
            cohort,
            tuple(c for c in results.curves if c.cohort == cohort.name and c.analysis == catalogue.PERFORMANCE),
            dict(verdicts),
            {without_cohort(count): count for count in results.hidden_counts if count.cohort == cohort.name},
        )


def _named(sites: list[Site]) -> list[Site]:
    """By its cohort; or, where hospitals kept one name, by its sole site, its file or its folder."""
    of_cohort = Counter(fold(site.name) for site in sites)
    return [site if of_cohort[fold(site.name)] == 1 else replace(site, name=_other_name(site)) for site in sites]


def _other_name(site: Site) -> str:
    inner = {name for summary in site.summaries.values() for name in summary.sites}
    if len(inner) == 1:
        return inner.pop()
    path = Path(site.file.name)
    name = path.parent.as_posix() if path.name == RESULTS_FILE and path.parent.name else path.with_suffix("").as_posix()
    return f"{name}: {site.name}" if site.results and len(site.results.spec.targets) > 1 else name


def numbered(sites: Sequence[Site]) -> list[Site]:
    """The second site of a name becomes "Name (2)"."""
    seen: Counter[str] = Counter()
    named = []
    for site in sites:
        seen[key := fold(site.name)] += 1
        named.append(site if seen[key] == 1 else replace(site, name=f"{site.name} ({seen[key]})"))
    return named


def _with_one_spelling(sites: list[Site]) -> list[Site]:
    """Levels that differ only in letter case are one level, as they would be in one table."""
    spellings: dict[tuple[str, str], str] = {}
    respelt = []
    for site in sorted(sites, key=lambda site: site.name):
        levels = {(at.variable, at.level) for at in site.rows if at.level}
        own = {level: spellings.setdefault((level[0], fold(level[1])), level[1]) for level in sorted(levels)}
        if any(level != spelling for (_, level), spelling in own.items()):
            site = replace(
                site,
                rows={_respelt(at, own): row for at, row in site.rows.items()},
                verdicts={_respelt(at, own): found for at, found in site.verdicts.items()},
            )
        respelt.append(site)
    return respelt


def _respelt(at: Key, spellings: dict[tuple[str, str], str]) -> Key:
    versus = spellings.get((at.variable, at.versus), at.versus) if at.analysis == catalogue.SUBGROUPS else at.versus
    return replace(at, level=spellings.get((at.variable, at.level), at.level), versus=versus)
