"""Any estimate of the combined study, by its key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from reportgen import catalogue
from reportgen.analyses.published import published_measures
from reportgen.analyses.sites import over_sites
from reportgen.catalogue.methods import COUNT, Method
from reportgen.catalogue.reasons import ABSENT, Reason
from reportgen.catalogue.reasons import together as noted
from reportgen.data.cohort import Study
from reportgen.metrics.metric import ANY
from reportgen.results import Key, Variable, terms
from reportgen.results.combination import AVERAGE_SITE, NEW_SITE
from reportgen.spec import Spec
from reportgen.stats.contrasts import difference
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.reader_intervals import Widest
from reportgen.tools.caching import cached_property

from .site import RATES, Site, counted_row, measure_of, ungrouped
from .together import HIDDEN_AT_SITES, LACKS_HIDDEN, NEEDS_ROWS, together

NOT_REPORTED = Reason("not_reported")
_WITHIN_RANGES = Reason("hidden_counts_at_midpoint")
Summary = dict[str, Measured]


@dataclass(frozen=True)
class Pool:
    spec: Spec
    sites: Sequence[Site]
    variables: dict[str, Variable]
    _known: dict[Key, Measured] = field(default_factory=dict, init=False)

    @property
    def column(self) -> str:
        return self.spec.columns.site or ""

    @cached_property
    def by_name(self) -> dict[str, Site]:
        return {site.name: site for site in self.sites}

    def of(self, sites: Sequence[Site]) -> "Pool":
        return replace(self, sites=sites)

    def measure(self, at: Key) -> Measured:
        if at not in self._known:
            self._known[at] = self._measure(at)
        return self._known[at]

    def _measure(self, at: Key) -> Measured:
        if at.analysis == catalogue.SITES:
            return self.over_sites(replace(at, analysis=catalogue.PERFORMANCE, term=""))[1][at.term]
        if at.analysis == catalogue.SUBGROUPS and (other := self.subtracted(at)):
            return difference(self.measure(replace(at, analysis=catalogue.PERFORMANCE, versus="")), other)
        if at.analysis == catalogue.TRANSFER:
            own = replace(at, analysis=catalogue.PERFORMANCE, versus="")
            return difference(self.measure(own), self.at_source(at.outcome)[at.model, at.metric])
        if at.variable == self.column:
            return (
                self.at_site(self.by_name[at.level], ungrouped(at))
                if at.level in self.by_name
                else NotEstimable(ABSENT, 0)
            )
        found = [{"": together(self.spec, at, [(site, at) for site in sites])} for sites in self._readings(at)]
        return _whatever_is_hidden(found)[""]

    def subtracted(self, at: Key) -> Measured | None:
        """The other group's or model's own estimate, where the row is a difference from that."""
        own = replace(at, analysis=catalogue.PERFORMANCE, versus="")
        if at.analysis == catalogue.SUBGROUPS:
            return self._rest(own) if at.versus == terms.REST else self.measure(replace(own, level=at.versus))
        return self.measure(replace(own, model=at.versus)) if at.analysis == catalogue.COMPARISON else None

    def at_site(self, site: Site, at: Key) -> Measured:
        return measure_of(self.spec, site.rows[at]) if at in site.rows else NotEstimable(NOT_REPORTED, 0)

    def at_source(self, outcome: str) -> dict[tuple[str, str], Measure]:
        endpoint = next(endpoint for endpoint in self.spec.endpoints if endpoint.name == outcome)
        return published_measures(Study(self.spec, endpoint, ()))

    def _rest(self, at: Key) -> Measured:
        if at.variable == self.column:
            return self.of([site for site in self.sites if site.name != at.level]).measure(ungrouped(at))
        variable = self.variables[at.variable]
        if not variable.partition:
            return NotEstimable(NEEDS_ROWS, 0)
        others = [replace(at, level=level) for level in variable.levels if level != at.level]
        return together(self.spec, at, list(product(self.sites, others)))

    def over_sites(self, at: Key) -> tuple[dict[str, NotEstimable], Summary]:
        """The sites that cannot contribute, and the random-effects summary of the others' rows under this key."""
        metric = self.spec.metric(at.metric)
        if at.versus:
            metric = replace(metric, range=ANY, scale="identity")
        found = []
        for sites in self._readings(at):
            rows = {site.name: site.rows[at] for site in sites if at in site.rows}
            by_site = {site.name: self.at_site(site, at) for site in sites if site.name in rows or not at.variable}
            left_out, summary = over_sites(self.spec, metric, by_site, may_be_claimed=not (at.variable or at.versus))
            fewest = self.spec.statistics.min_site_events
            if any(row.suppressed and (row.n or fewest) >= fewest for row in rows.values()):
                summary |= {term: _lacking_sites(summary[term]) for term in (AVERAGE_SITE, NEW_SITE)}
            found.append(summary)
        return left_out, _whatever_is_hidden(found)

    def _readings(self, at: Key) -> Iterator[Sequence[Site]]:
        """The sites with each hidden count in the middle of its range, and then at the ends that matter."""
        on_calls = "threshold" in self.spec.metric(at.metric).needs and at.analysis == catalogue.PERFORMANCE
        term = "" if terms.read(at.term).kind is terms.Kind.PREVALENCE else at.term
        rates = [replace(at, metric=metric, term=term) for pair in RATES for metric in pair]
        hidden = [rate for rate in rates if on_calls and any(rate in site.hidden for site in self.sites)]
        if any(at.metric in pair for pair in RATES):
            hidden = [rate for rate in hidden if rate.metric == at.metric]
        if not hidden:
            yield self.sites
            return
        for ends in [(0.5,) * len(hidden), *product((0, 1), repeat=len(hidden))]:
            yield [_filled_in(site, dict(zip(hidden, ends, strict=True))) for site in self.sites]


def _filled_in(site: Site, ends: dict[Key, float]) -> Site:
    counts = {at: site.hidden[at] for at in ends if at in site.hidden and site.rows[at].suppressed}
    return site.with_rows(
        {
            at: counted_row(at, count.least + int(ends[at] * (count.most - count.least)), count.n)
            for at, count in counts.items()
        }
    )


def _lacking_sites(measured: Measured) -> Measured:
    return replace(measured, sparse=True, note=LACKS_HIDDEN) if isinstance(measured, Measure) else measured


def _whatever_is_hidden(found: Sequence[Summary]) -> Summary:
    """The first reading's estimates, with intervals that cover those of every reading."""
    if len(found) == 1:
        return found[0]
    return {term: _covering([each[term] for each in found]) for term in found[0]}


def _covering(readings: Sequence[Measured]) -> Measured:
    middle, measures = readings[0], [each for each in readings if isinstance(each, Measure)]
    if isinstance(middle, NotEstimable):
        return middle
    if len(measures) < len(readings) or middle.method == COUNT:
        is_unmoved = len(measures) == len(readings) and all(each.value == middle.value for each in measures)
        return middle if is_unmoved else NotEstimable(HIDDEN_AT_SITES, middle.n)
    rules = tuple(each.deciding for each in measures if each.deciding)
    doubt = next((each.note for each in measures if each.sparse), None)
    is_same_size = len({each.n for each in measures}) == 1
    return Measure(
        middle.value,
        Method("whatever_is_hidden").of(middle.as_decided.method) if rules else middle.method,
        middle.n if is_same_size else min(each.n for each in measures),
        middle.events if is_same_size else None,
        interval=Widest(rules) if rules else None,
        sparse=any(each.sparse for each in measures),
        note=noted(doubt, _WITHIN_RANGES),
    )
