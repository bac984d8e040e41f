"""The rows of the combined study: those of a run with sites, as far as the sites' aggregates give them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from reportgen import catalogue
from reportgen.analyses.recording import Recorded, record
from reportgen.analyses.sites import metrics_to_pool
from reportgen.analyses.subgroups import MOST_LEVELS_AGAINST_REST, across_levels
from reportgen.catalogue.methods import COUNT
from reportgen.catalogue.reasons import ABSENT, HIDDEN, Reason
from reportgen.outcomes import assessor_for
from reportgen.results import Curve, Estimate, Key, Variable, terms
from reportgen.results.combination import AVERAGE_SITE
from reportgen.spec import Endpoint, Model, Spec
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.tools.caching import cached_property

from . import curves, jointly, participants, ranking
from .pool import Pool
from .site import Site, is_plain
from .together import NEEDS_ROWS


def combined_rows(pool: Pool) -> Iterator[Recorded | Curve]:
    spec = pool.spec
    keys: dict[tuple[str, str], dict[Key, None]] = {}
    for site in pool.sites:
        for at in site.rows:
            keys.setdefault((at.outcome, at.model), {})[at] = None
    for endpoint in spec.endpoints:
        for (name, metric), measure in pool.at_source(endpoint.name).items():
            at = Key(analysis=catalogue.PERFORMANCE, model=name, metric=metric, outcome=endpoint.name)
            yield Recorded(replace(at, cohort=spec.cohorts[0].name), measure, counted=measure.n > 0)
        for model in spec.models_for(endpoint):
            yield from _OfModel(pool, endpoint, model, list(keys.get((endpoint.name, model.name), ()))).rows()
        for at, measured in participants.characteristics(pool, keys.get((endpoint.name, ""), ())):
            yield record(replace(at, cohort=spec.targets[0].name), measured)


@dataclass(frozen=True)
class _OfModel:
    pool: Pool
    endpoint: Endpoint
    model: Model
    keys: list[Key]
    """All that any site has."""

    def rows(self) -> Iterator[Recorded | Curve]:
        pool, whole = self.pool, self._at(catalogue.PERFORMANCE)
        yield from self._measured(at for at in self._of(catalogue.PERFORMANCE) if not _is_sites_own(at))
        yield from self._at_each_site()
        for variable in pool.variables.values():
            yield from self._of_groups(variable)
        yield from self._measured(self._of(catalogue.COMPARISON))
        yield from self._transfer()
        parts = [
            *self._over_sites(),
            *participants.accounting(pool, whole, self._of(catalogue.ACCOUNTING)),
            *ranking.within_sites(pool, replace(whole, metric=self._ranking or "")),
        ]
        joint, regions = jointly.pooled(pool, whole)
        yield from (self._record(at, measured) for at, measured in [*parts, *joint])
        for curve in (*regions, *curves.combined(pool, whole)):
            yield replace(curve, cohort=self._cohort, model=self.model.name, outcome=self.endpoint.name)

    @property
    def _spec(self) -> Spec:
        return self.pool.spec

    @property
    def _cohort(self) -> str:
        return self._spec.targets[0].name

    @cached_property
    def _metrics(self) -> list[str]:
        return [at.metric for at in self._of(catalogue.PERFORMANCE) if not (at.variable or at.term)]

    @cached_property
    def _headline(self) -> list[str]:
        assessor = assessor_for(self.endpoint, self.model, self._spec.targets[0], self._spec.statistics)
        named = (*assessor.headline, *(loss.column for loss in self._spec.losses))
        return [metric for metric in named if metric in self._metrics]

    @property
    def _ranking(self) -> str | None:
        return assessor_for(self.endpoint, self.model, self._spec.targets[0], self._spec.statistics).ranking

    @cached_property
    def _compared(self) -> list[str]:
        claimed = {claim.metric for claim in self._spec.claims if claim.minus}
        return [metric for metric in self._metrics if metric in self._headline or metric in claimed]

    def _at(self, analysis: str, **key: str) -> Key:
        return Key(analysis=analysis, model=self.model.name, outcome=self.endpoint.name, **key)

    def _of(self, analysis: str) -> list[Key]:
        return [at for at in self.keys if at.analysis == analysis]

    def _record(self, at: Key, measured: Measured) -> Recorded:
        is_nil = not measured.reason.includes(HIDDEN) if isinstance(measured, NotEstimable) else not measured.value
        is_counted = measured.n > 0 or is_nil
        return replace(record(replace(at, cohort=self._cohort), measured), counted=is_counted)

    def _measured(self, keys: Iterable[Key]) -> Iterator[Recorded]:
        return (self._record(at, self.pool.measure(at)) for at in keys)

    def _at_each_site(self) -> Iterator[Recorded]:
        claimed = {(claim.metric, terms.of_claim(claim)) for claim in self._spec.claims}
        keys = [at for at in self._of(catalogue.PERFORMANCE) if not at.term or (at.metric, at.term) in claimed]
        keys = [at for at in (*keys, *self._of(catalogue.COMPARISON)) if not at.variable]
        for site in self.pool.sites:
            for at in (at for at in keys if at in site.rows):
                placed, row = replace(at, variable=self.pool.column, level=site.name), site.rows[at]
                found = self._record(placed, self.pool.at_site(site, at))
                yield found if is_plain(row) else replace(found, stored=row)
            size = self._at(catalogue.SITES, variable=self.pool.column, level=site.name, metric="count")
            yield self._size(site, size)

    def _size(self, site: Site, at: Key) -> Recorded:
        rows = [site.rows.get(self._at(catalogue.PERFORMANCE, metric=metric)) for metric in self._metrics]
        if widest := max((row for row in rows if row and row.n), key=lambda row: row.n or 0, default=None):
            events = widest.events if site.results else site.summaries[""].events
            n = widest.n or 0
            return self._record(at, Measure(n, COUNT, n, events, patients=widest.patients))
        note = HIDDEN if site.results else Reason("not_reported")
        row = Estimate(analysis=at.analysis, note=note, suppressed=bool(site.results))
        return Recorded(replace(at, cohort=self._cohort), NotEstimable(note, 0), stored=row)

    def _of_groups(self, variable: Variable) -> Iterator[Recorded]:
        place = self._at(catalogue.PERFORMANCE, variable=variable.name)
        by_level = {
            level: {metric: self.pool.measure(replace(place, level=level, metric=metric)) for metric in self._compared}
            for level in variable.levels
        }
        by_level = {level: own for level, own in by_level.items() if any(map(_is_present, own.values()))}
        for metric in self._compared if variable.partition else ():
            measures = {level: own[metric] for level, own in by_level.items()}
            for level, term, measured in across_levels(self._spec.metric(metric), measures):
                at = replace(place, analysis=catalogue.SUBGROUPS, level=level, metric=metric, term=term)
                is_unavailable = any(isinstance(m, NotEstimable) and m.reason == NEEDS_ROWS for m in measures.values())
                yield self._record(at, NotEstimable(NEEDS_ROWS, 0) if is_unavailable and not level else measured)
        if variable.is_site and not any(c.minus and c.variable == variable.name for c in self._spec.claims):
            return
        baseline = self._baseline(variable, by_level)
        yield from self._measured(
            replace(place, analysis=catalogue.SUBGROUPS, level=level, metric=metric, versus=baseline)
            for level in by_level
            for metric in self._compared
            if level != baseline
        )

    def _baseline(self, variable: Variable, by_level: dict[str, dict[str, Measured]]) -> str:
        if declared := self._spec.reference_level(variable.name):
            return terms.level_named(declared, variable.levels) or declared
        if len(by_level) > MOST_LEVELS_AGAINST_REST and variable.partition:
            return max(by_level, key=lambda level: max(each.n for each in by_level[level].values()))
        return terms.REST

    def _transfer(self) -> Iterator[Recorded]:
        known = self.pool.at_source(self.endpoint.name)
        metrics = (metric for metric in self._metrics if (self.model.name, metric) in known)
        source = self._spec.cohorts[0].name
        return self._measured(self._at(catalogue.TRANSFER, metric=metric, versus=source) for metric in metrics)

    def _over_sites(self) -> Iterator[tuple[Key, Measured]]:
        for metric in metrics_to_pool(self._spec, self._headline, self._metrics):
            left_out, summary = self.pool.over_sites(self._at(catalogue.PERFORMANCE, metric=metric))
            at = self._at(catalogue.SITES, metric=metric)
            for site, why in left_out.items():
                yield replace(at, variable=self.pool.column, level=site, term="not_pooled"), why
            yield from ((replace(at, term=term), measured) for term, measured in summary.items())
        for at in self.keys:
            is_contrast = at.analysis == catalogue.SUBGROUPS and at.versus
            if at.metric not in self._compared or at.term:
                continue
            if at.analysis == catalogue.COMPARISON and not at.variable:
                analysis = catalogue.COMPARISON_OVER_SITES
            elif is_contrast or (at.analysis == catalogue.PERFORMANCE and at.variable):
                analysis = catalogue.SUBGROUPS_OVER_SITES
            else:
                continue
            summary = self.pool.over_sites(at)[1]
            if isinstance(summary[AVERAGE_SITE], Measure) or analysis == catalogue.COMPARISON_OVER_SITES:
                yield from ((replace(at, analysis=analysis, term=term), each) for term, each in summary.items())


def _is_present(measured: Measured) -> bool:
    return not (isinstance(measured, NotEstimable) and measured.reason == ABSENT)


def _is_sites_own(at: Key) -> bool:
    """Each site cut its risk groups where its own cases lay."""
    return terms.read(at.term).kind is terms.Kind.RISK_GROUP
