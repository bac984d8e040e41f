"""Whether a goal that the pooled cases meet is met only because sites were pooled."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from reportgen import catalogue
from reportgen.analyses.places import OF_SIDES, Side, measured_at
from reportgen.analyses.scoring import Scorer
from reportgen.analyses.sites import by_site, ranking_within_sites
from reportgen.results import Key
from reportgen.spec import Claim
from reportgen.stats.measure import Measure, Measured
from reportgen.stats.sample import Ints
from reportgen.tools.caching import cached_property

from .goals import judge
from .order import simultaneous


@dataclass(frozen=True)
class Pooling:
    key: Key
    claim: Claim
    sides: list[Side]

    @cached_property
    def is_the_cause(self) -> bool:
        """Judged at the study's level: it qualifies a verdict and meets no goal, so it takes no share of α."""
        scorer, key = self.sides[0].scorer, self.key
        if key.analysis not in OF_SIDES or key.analysis == catalogue.TRANSFER or len(self._sites) < 2:
            return False
        if key.variable == scorer.study.spec.columns.site:
            return False
        level = scorer.study.spec.statistics.level
        return self._ranks_only_sites(level) if key.metric == scorer.assessor.ranking else self._fails_at_most(level)

    @cached_property
    def _sites(self) -> list[Ints]:
        cohort = self.sides[0].cohort
        return [cohort.sites.members[name] for name in cohort.summary.sites] if cohort.sites else []

    def _ranks_only_sites(self, level: float) -> bool:
        """Pairs from one site do not meet the goal, and not merely for being fewer."""
        within = measured_at(self.key, self.sides, measure=self._within)
        if not isinstance(within, Measure):
            return True
        if not within.deciding or (verdict := judge(self.claim, within.deciding(level))) == "met":
            return False
        gap = self._gap()
        lower, upper = gap.deciding(level) if isinstance(gap, Measure) and gap.deciding else (0, 0)
        return verdict == "not_met" or lower > 0 or upper < 0

    def _within(self, scorer: Scorer, rows: Ints) -> Measured:
        return scorer.assessor.within_strata(*by_site(scorer, self._sites_among(rows)))

    def _gap(self) -> Measured:
        def measure(scorer: Scorer, rows: Ints) -> Measured:
            return ranking_within_sites(scorer, self.key.metric, self._sites_among(rows))["pooled_minus_within_site"]

        return measured_at(self.key, self.sides, measure=measure)

    def _sites_among(self, rows: Ints) -> list[Ints]:
        holds = np.bincount(rows, minlength=len(self.sides[0].cohort)) > 0
        sites = [site[holds[site]] for site in self._sites]
        return [site for site in sites if len(site)] or sites

    def _fails_at_most(self, level: float) -> bool:
        found = (measured_at(self.key, self.sides, within=rows) for rows in self._sites)
        return fails_at_most_sites(self.claim, found, level)


def fails_at_most_sites(claim: Claim, found: Iterable[Measured], level: float) -> bool:
    """The estimate misses the goal at half of the sites or more, and at one of them beyond doubt."""
    sites = [each for each in found if isinstance(each, Measure)]
    missing = [each for each in sites if judge(claim, (each.value, each.value)) == "not_met"]
    sure = simultaneous(level, len(sites))
    return 2 * len(missing) >= len(sites) and any(
        each.deciding and not each.sparse and judge(claim, each.deciding(sure)) == "not_met" for each in missing
    )
