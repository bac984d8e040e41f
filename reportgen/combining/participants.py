"""Who was studied at all sites together: the flow, the characteristics, and the cases without a result."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import get_args

from reportgen import catalogue
from reportgen.catalogue.methods import COUNT, DESCRIPTION
from reportgen.catalogue.reasons import Reason
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, CohortSummary, Estimate, FlowStep, Key, Variable
from reportgen.results.description import FlowKind
from reportgen.spec import Spec
from reportgen.stats.aggregates import summed
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.tools.codes import fold, natural_order

from .pool import Pool
from .site import Site, counted_row
from .together import HIDDEN_AT_SITES, NEEDS_ROWS

_BOOKKEEPING = ("read", "empty", "other_cohort", "no_cohort")
_ORDER = [kind for kind in get_args(FlowKind) if kind not in ("selected", "eligibility_unknown")]


def summaries(spec: Spec, sites: Sequence[Site]) -> Iterator[CohortSummary]:
    cohort = spec.targets[0]
    developers = set(map(fold, cohort.development_sites))
    for endpoint in spec.endpoints:
        own = [site.summaries[endpoint.name] for site in sites]
        # A paper that gives no size adds none, which the report says.
        sized = [each for site, each in zip(sites, own, strict=True) if site.results or each.cases] or own
        shared = (
            site.name
            for site, each in zip(sites, own, strict=True)
            if each.shared_sites or fold(site.name) in developers
        )
        yield CohortSummary(
            name=cohort.name,
            outcome=endpoint.name,
            cases=summed([each.cases for each in sized]),
            patients=summed([each.patients for each in sized]),
            events=summed([each.events for each in own]),
            clustered=any(each.clustered for each in own),
            weighted=any(each.weighted for each in own),
            corrected=any(each.corrected for each in own),
            uncorrectable=any(each.uncorrectable for each in own),
            sites=tuple(site.name for site in sites),
            shared_sites=tuple(shared),
            unrecorded=tuple(name for name in own[0].unrecorded if all(name in each.unrecorded for each in own)),
            flow=tuple(joint_flow([each.flow for each in sized])),
            unmatched_predictions=summed([each.unmatched_predictions for each in own]),
            imputations=max(each.imputations for each in own),
            described_as_imputed=any(each.described_as_imputed for each in own),
        )


def joint_flow(flows: Sequence[Sequence[FlowStep]]) -> Iterator[FlowStep]:
    """It starts from the cases that each site assessed. A step that a site lacks removed nobody there."""
    start = [[step for step in flow if step.kind in _BOOKKEEPING][-1].remaining for flow in flows]
    yield FlowStep(kind="read", removed=0, remaining=summed(start))
    by_name = [{(s.model, s.kind, s.detail): s for s in flow if s.kind not in _BOOKKEEPING} for flow in flows]
    names = list(dict.fromkeys(name for steps in by_name for name in steps))
    models = list(dict.fromkeys(["", *(model for model, _, _ in names)]))
    names.sort(key=lambda name: (models.index(name[0]), _ORDER.index(name[1] if name[1] in _ORDER else "ineligible")))
    left = {"": start}
    for model, kind, detail in names:
        steps = [own.get((model, kind, detail)) for own in by_name]
        left[model] = [
            before if step is None else _after(before, step)
            for before, step in zip(left.get(model, left[""]), steps, strict=True)
        ]
        removed = summed([step.removed for step in steps if step])
        yield FlowStep(kind=kind, removed=removed, remaining=summed(left[model]), detail=detail, model=model)


def _after(before: int | None, step: FlowStep) -> int | None:
    """Sites may apply their criteria in another order."""
    if before is None or step.removed is None or step.remaining is None or step.kind == "aggregated":
        return step.remaining
    return before - step.removed


def variables(spec: Spec, sites: Sequence[Site]) -> dict[str, Variable]:
    found: dict[str, list[Variable]] = {}
    for site in sites:
        for variable in site.results.variables if site.results else ():
            found.setdefault(variable.name, []).append(variable)
    spelt = {(at.variable, fold(at.level)): at.level for site in sites for at in site.rows if at.level}
    united = {}
    for group in (group for group in spec.subgroups if group.variable in found and not spec.is_site(group.variable)):
        name, own = group.variable, found[group.variable]
        levels, covered = (
            list(dict.fromkeys(spelt.get((name, fold(level)), level) for each in own for level in getattr(each, key)))
            for key in ("levels", "covered")
        )
        if len({each.levels for each in own}) > 1 and group.column and not (group.cuts or group.levels):
            levels.sort(key=natural_order)
        levels.sort(key=lambda level: level in (MISSING_LEVEL, MIXED_LEVEL))
        partition = all(each.partition for each in own)
        united[name] = Variable(name=name, levels=tuple(levels), covered=tuple(covered), partition=partition)
    column, names = spec.columns.site or "", tuple(site.name for site in sites)
    declared = next((group.levels for group in spec.subgroups if group.variable == column), ())
    return united | {column: Variable(name=column, levels=names, covered=declared, partition=True, is_site=True)}


def accounting(pool: Pool, whole: Key, keys: Iterable[Key]) -> Iterator[tuple[Key, Measured]]:
    """A site at which every case had a result stores no worst case, since that is its ordinary figure."""
    hospitals = [site for site in pool.sites if site.results]
    for at in keys:
        if at.term == "unused_rows":
            rows = [site.rows[at] for site in hospitals if at in site.rows]
            total = summed([None if row.estimate is None else round(row.estimate) for row in rows])
            n = sum(site.summaries[at.outcome].cases or 0 for site in hospitals)
            yield at, NotEstimable(HIDDEN_AT_SITES, 0) if total is None else Measure(total, COUNT, n)
        else:
            yield at, pool.of([_with_nothing_lost(site, whole, at) for site in hospitals]).measure(at)


def _with_nothing_lost(site: Site, whole: Key, at: Key) -> Site:
    summary = site.summaries[at.outcome]
    if at in site.rows:
        return site
    if at.metric != "no_result_rate":
        own = site.rows.get(replace(whole, metric=at.metric))
        return site.with_rows({at: own} if own else {})
    if summary.cases is None or summary.events is None:
        return site.with_rows({at: Estimate(**at.key_fields, suppressed=True)})
    n = summary.events if at.term == "events" else summary.cases - summary.events
    return site.with_rows({at: counted_row(at, 0, n) if n else Estimate(**at.key_fields, n=0)})


def characteristics(pool: Pool, keys: Iterable[Key]) -> Iterator[tuple[Key, Measured]]:
    spec, hospitals = pool.spec, [site for site in pool.sites if site.results]
    described = {*spec.features, *(group.column for group in spec.subgroups)}
    keys = [at for at in keys if at.analysis == catalogue.CHARACTERISTICS and at.variable in described]
    measured = {at.variable for at in keys if at.metric == "mean"}
    levels: dict[tuple[str, str], list[Key]] = {}
    for at in (at for at in keys if at.metric == "share"):
        levels.setdefault((at.variable, at.term), []).append(at)
    for at in keys:
        own = levels.get((at.variable, at.term), [])
        if at.metric == "smd" or (at.metric == "share" and at.variable in measured):
            continue
        if any(site.summaries[at.outcome].weighted for site in hospitals):
            yield at, NotEstimable(Reason("needs_weights"), 0)
        elif at.metric in ("missing", "share"):
            yield at, _share([_count(site, at) for site in hospitals])
        elif at.metric in ("mean", "sd"):
            yield at, _moment(at.metric, [part for site in hospitals for part in _moments(site, at, own)])
        else:
            yield at, NotEstimable(NEEDS_ROWS, 0)


def _count(site: Site, at: Key) -> tuple[int, int] | None:
    """The numerator and the denominator. A level that a site never saw has nobody there."""
    row = site.rows.get(at) or site.rows.get(replace(at, metric="missing", level=""))
    if row is None or row.n is None or (row.n and row.numerator is None):
        return None
    return (row.numerator or 0, row.n) if at in site.rows else (0, row.n - (row.numerator or 0))


def _share(counts: Sequence[tuple[int, int] | None]) -> Measured:
    if None in counts:
        return NotEstimable(HIDDEN_AT_SITES, 0)
    hits, n = map(sum, zip(*filter(None, counts), strict=True))
    return Measure(hits / n, DESCRIPTION, n, numerator=hits) if n else NotEstimable(Reason("no_values"), 0)


def _moments(site: Site, at: Key, levels: Sequence[Key]) -> Iterator[tuple[int, float, float] | None]:
    """Counts, means and standard deviations. A site that saw few values of a number stored their shares instead."""
    mean, sd = (site.rows.get(replace(at, metric=metric)) for metric in ("mean", "sd"))
    if mean and mean.n != 0:
        is_shown = mean.n and mean.estimate is not None and sd and sd.estimate is not None
        yield (mean.n or 0, mean.estimate or 0.0, sd.estimate or 0.0) if is_shown and sd else None
    for level in (level for level in levels if level in site.rows):
        count = _count(site, level)
        try:
            yield count and (count[0], float(level.level), 0.0)
        except ValueError:
            yield None


def _moment(metric: str, parts: Sequence[tuple[int, float, float] | None]) -> Measured:
    if None in parts:
        return NotEstimable(HIDDEN_AT_SITES, 0)
    groups = [part for part in parts if part and part[0]]
    if (n := sum(size for size, _, _ in groups)) < 2:
        return NotEstimable(Reason("too_few_to_summarise"), n)
    mean = sum(size * own for size, own, _ in groups) / n
    squares = sum((size - 1) * sd**2 + size * (own - mean) ** 2 for size, own, sd in groups)
    return Measure(mean if metric == "mean" else math.sqrt(squares / (n - 1)), DESCRIPTION, n)
