"""What a combined verdict must allow for: the cases that each site lost, as far as its aggregates tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen import catalogue
from reportgen.appraisal.missing import Loss, are_many, losses_at_entry, stand_ins_against, widened
from reportgen.appraisal.pooling import fails_at_most_sites
from reportgen.outcomes import Assessor, assessor_for
from reportgen.outcomes.base import StandIn
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Estimate, Key, Qualifier
from reportgen.results.appraisal import QualifierKind
from reportgen.spec import Claim, Model
from reportgen.stats.aggregates import restored_rule, summed
from reportgen.stats.intervals import UNIT, Mapped
from reportgen.stats.maps import Affine
from reportgen.stats.measure import Interval, Measure, Measured, NotEstimable
from reportgen.stats.reader_intervals import Widest
from reportgen.tools.caching import cached_property

from .participants import joint_flow
from .pool import Pool
from .site import RATES, Site, ungrouped, without_cohort
from .together import HIDDEN_AT_SITES, NEEDS_ROWS

_UNVERIFIED = ("missing_reference", "unverified")
_CARRIED: tuple[QualifierKind, ...] = (
    "with_reference", "with_value", "with_eligibility", "selected", "with_group", "blank_rows",
)  # fmt: skip
_OF_EVENTS = [first for first, _ in RATES]


@dataclass(frozen=True)
class OfSites:
    """For one row. Whatever a site had to say of its own verdict on that row is said of the combined one."""

    pool: Pool
    row: Estimate

    @cached_property
    def _at(self) -> Key:
        return without_cohort(self.row)

    @cached_property
    def _own(self) -> Key:
        """The row of each site that it is made from."""
        at = self._at
        if at.analysis == catalogue.SITES:
            return replace(at, analysis=catalogue.PERFORMANCE, term="")
        if at.analysis == catalogue.TRANSFER:
            return replace(at, analysis=catalogue.PERFORMANCE, versus="")
        if at.variable != self.pool.column:
            return at
        return (
            replace(ungrouped(at), analysis=catalogue.PERFORMANCE, versus="")
            if at.analysis == catalogue.SUBGROUPS
            else ungrouped(at)
        )

    @cached_property
    def _sites(self) -> Sequence[Site]:
        at = self._at
        if at.variable == self.pool.column and at.analysis != catalogue.SUBGROUPS:
            return [self.pool.by_name[at.level]] if at.level in self.pool.by_name else []
        return self.pool.sites

    @cached_property
    def _models(self) -> list[Model]:
        names = (self._at.model, self._at.versus if self._at.analysis == catalogue.COMPARISON else "")
        return [model for model in self.pool.spec.models if model.name in names]

    @cached_property
    def _assessor(self) -> Assessor:
        spec = self.pool.spec
        endpoint = next(endpoint for endpoint in spec.endpoints if endpoint.name == self._at.outcome)
        return assessor_for(endpoint, self._models[0], spec.targets[0], spec.statistics)

    @cached_property
    def _cases(self) -> int | None:
        return summed([site.summaries[self._at.outcome].cases for site in self._sites])

    @cached_property
    def _said(self) -> set[QualifierKind]:
        verdicts = (verdict for site in self._sites for verdict in site.verdicts.get(self._own, ()))
        return {qualifier.kind for verdict in verdicts for qualifier in verdict.qualifiers}

    def _removed(self, *kinds: str) -> int | None:
        return summed([site.removed(self._at.outcome, *kinds) for site in self._sites])

    def _again(self, sites: Sequence[Site]) -> Measured:
        return self.pool.of(sites).measure(self._at)

    # Cases without a reference result

    @property
    def is_corrected(self) -> bool:
        return "corrected" in self._said or any(site.summaries[self._at.outcome].corrected for site in self._sites)

    @cached_property
    def corrected(self) -> Measured | None:
        """With each site's corrected figure in place of its own. None if no site has one, or some site lacks one."""
        outcome, sites = self._at.outcome, []
        for site in self._sites:
            summary = site.summaries[outcome]
            if site.removed(outcome, *_UNVERIFIED) == 0 or summary.corrected:
                sites.append(site)
                continue
            row = site.rows.get(replace(self._own, analysis=catalogue.VERIFICATION, term="corrected"))
            row = self._as_decided(site, "corrected") or (None if self._own.term or self._own.versus else row)
            if row is None:
                return None
            # Its table no longer gives the figure, so its other rates must not stand in.
            summary = replace(summary, weighted=not self._own.variable, clustered=True)
            sites.append(replace(site.with_rows({self._own: row}), summaries={outcome: summary}))
        if all(old is new for old, new in zip(self._sites, sites, strict=True)):
            return None
        found = self._again(sites)
        return found if isinstance(found, Measure) else None

    @property
    def correction(self) -> Qualifier | None:
        lost, cases = self._removed(*_UNVERIFIED), self._cases
        return Qualifier(
            kind="corrected", share=lost / (cases + lost) if lost and cases and not self._own.variable else None
        )

    @property
    def unverified(self) -> list[Loss]:
        """Their calls are not stored, so all may bear on a predictive value. A group's count among the `losses`."""
        lost, cases = self._removed(*_UNVERIFIED), self._cases
        if not (lost and cases) or self._own.variable or self._at.analysis == catalogue.ACCOUNTING:
            return []
        if not are_many(lost, cases, self.row):
            return []
        unlabelled = self._unlabelled
        return [self._loss("with_reference", None if unlabelled is None else lost + unlabelled)]

    @property
    def _unlabelled(self) -> int | None:
        return summed([site.summaries[self._at.outcome].unmatched_predictions for site in self._sites])

    @property
    def unreached(self) -> Loss | None:
        if self._at.analysis == catalogue.ACCOUNTING:
            return None
        is_flagged = any(site.summaries[self._at.outcome].uncorrectable for site in self._sites)
        return Loss("with_reference", 1, 0, bounded=False) if is_flagged or "uncorrectable" in self._said else None

    @cached_property
    def with_uneven_losses(self) -> Measured | None:
        if "uneven_losses" not in self._said:
            return None
        rows = [self._as_decided(site, "uneven_losses") for site in self._sites]
        return self._again(
            [site.with_rows({self._own: row} if row else {}) for site, row in zip(self._sites, rows, strict=True)]
        )

    def _as_decided(self, site: Site, kind: QualifierKind) -> Estimate | None:
        """The site's row, with the figure that took its place in the site's own verdict."""
        row, spec = site.rows.get(self._own), self.pool.spec
        verdicts = site.verdicts.get(self._own, ())
        verdict = next((v for v in verdicts if v.is_qualified_by(kind) and not v.is_qualified_by("worst_case")), None)
        if row is None or verdict is None:
            return None
        if verdict.estimate is None or verdict.lower is None or verdict.upper is None:
            return Estimate(**row.key_fields, note=HIDDEN_AT_SITES, suppressed=True)
        bounds = (-1.0, 1.0) if row.versus else spec.metric(row.metric).range
        rule = restored_rule(verdict.estimate, None, (verdict.lower, verdict.upper), verdict.confidence, bounds)
        lower, upper = rule(spec.statistics.level)
        return replace(row, estimate=verdict.estimate, lower=lower, upper=upper, se=None, numerator=None)

    # Cases without a model's result

    @cached_property
    def _rests_on_calls(self) -> bool:
        return self._at.analysis != catalogue.ACCOUNTING and self._assessor.rests_on_calls(self._at.metric)

    def _unscored(self, models: Sequence[Model]) -> int | None:
        return summed([site.unscored(self._at.outcome, model.name) for site in self._sites for model in models])

    def _without_result(self, kind: QualifierKind, models: Sequence[Model]) -> Qualifier | None:
        if (lost := self._unscored(models)) == 0:
            return None
        is_known = lost and self._cases and len(models) == 1 and not self._own.variable
        return Qualifier(kind=kind, share=(lost or 0) / (self._cases or 1) if is_known else None)

    def _counting(self, way: str | None) -> list[Model]:
        return [model for model in self._models if self._rests_on_calls and model.no_result == way]

    @cached_property
    def worst_case(self) -> Qualifier | None:
        return self._without_result("worst_case", self._counting(None))

    @property
    def counted(self) -> list[Qualifier]:
        positive = self._without_result("counted_positive", self._counting("positive"))
        return list(filter(None, [positive, self._without_result("counted_negative", self._counting("negative"))]))

    def with_result(self, in_worst_case: bool) -> Qualifier | None:
        if self._at.analysis == catalogue.ACCOUNTING:
            return None
        allowed_for = [*self._counting("positive"), *self._counting("negative")]
        allowed_for += self._counting(None) if in_worst_case else []
        lacking = self._without_result("with_result", [model for model in self._models if model not in allowed_for])
        return lacking and replace(lacking, share=lacking.share and 1 - lacking.share)

    def worst_cases(self, claim: Claim) -> list[Measured]:
        """From the sites' own worst cases. Where they store none, every case without a result is set against it."""
        own = self._own
        if own.analysis == catalogue.PERFORMANCE and not (own.variable or own.term):
            ways = stand_ins_against(self.pool.spec, claim)
            found = [self._again([self._filled(site, way) for site in self._sites]) for way in ways]
            if self._at.analysis == catalogue.SITES or all(isinstance(each, Measure) for each in found):
                return found
        measured, lost = self.pool.measure(self._at), self._unscored(self._counting(None))
        at_zero, at_one = (self.widened((end, end), [Loss("with_result", lost or 0, 0)]) for end in UNIT)
        if not (lost and isinstance(measured, Measure) and measured.deciding and at_zero and at_one):
            return [NotEstimable(HIDDEN_AT_SITES if lost is None else NEEDS_ROWS, 0)]
        bounds = (-1.0, 1.0) if self._at.versus else UNIT
        maps = (Affine(at_one[side] - at_zero[side], at_zero[side]) for side in (0, 1))
        rule = Widest(tuple(Mapped(measured.deciding, each, bounds) for each in maps))
        return [replace(measured, interval=rule, exact=None)]

    def _filled(self, site: Site, way: StandIn) -> Site:
        if site.unscored(self._at.outcome, self._at.model) == 0:
            return site
        rows = {}
        for metric in (self._own.metric, *(metric for pair in RATES for metric in pair)):
            at = replace(self._own, metric=metric)
            is_right = way == "right" or (way != "wrong" and (way == "positive") == (metric in _OF_EVENTS))
            stored = replace(at, analysis=catalogue.ACCOUNTING, term="best_case" if is_right else "worst_case")
            if at in site.rows:
                rows[at] = site.rows.get(stored) or Estimate(**at.key_fields, note=NEEDS_ROWS, suppressed=True)
        return replace(site.with_rows(rows), hidden={})

    # Cases that nothing makes up for

    @cached_property
    def losses(self) -> list[Loss]:
        found = {kind: self._loss(kind, lost) for kind, lost in self._lost() if lost != 0 or kind in self._said}
        said = (self._loss(kind, None) for kind in _CARRIED if kind in self._said and kind not in found)
        return [*found.values(), *said]

    def _loss(self, kind: QualifierKind, lost: int | None) -> Loss:
        if not (lost and self._cases):
            return Loss(kind, 1, 0, bounded=False)
        loss = Loss(kind, lost, self._cases, bounded=kind not in (*self._said, "with_value"))
        if kind == "with_group":
            return replace(loss, kept=self._cases - lost)
        if kind == "with_reference":
            lacking = summed([self._removed(*_UNVERIFIED), self._unlabelled])
            is_known = lacking is not None and not self._own.variable
            return replace(loss, besides=(lacking or 0) - lost) if is_known else replace(loss, kept=0)
        flow = list(joint_flow([site.summaries[self._at.outcome].flow for site in self._sites]))
        return replace(loss, kept=next((each.kept for each in losses_at_entry(flow) if each.kind == kind), loss.kept))

    def _lost(self) -> Iterator[tuple[QualifierKind, int | None]]:
        yield "with_eligibility", self._removed("eligibility_unknown")
        yield "selected", self._removed("selected")
        weightless = self._removed("missing_weight")
        is_loss = any(loss.column == self._at.metric for loss in self.pool.spec.losses)
        yield "with_value", None if is_loss and self._lacks_values else weightless
        outcome = self._at.outcome
        uncorrected = [site for site in self._sites if not site.summaries[outcome].corrected]
        unverified = [site.removed(outcome, *_UNVERIFIED) for site in uncorrected if self.corrected is None]
        yield "with_reference", summed([*unverified, self._unlabelled])
        if self._own.variable and self._own.level not in (MISSING_LEVEL, MIXED_LEVEL):
            yield "with_group", summed([self._ungrouped(site) for site in self._sites])

    @property
    def _lacks_values(self) -> bool:
        """Whether a declared loss is unknown for some case that has a result."""
        at = replace(ungrouped(self._own), analysis=catalogue.PERFORMANCE, versus="")
        counts = summed([site.rows[at].n for site in self._sites if at in site.rows])
        return not (counts and self._cases) or counts + (self._unscored(self._models[:1]) or 0) < self._cases

    def _ungrouped(self, site: Site) -> int | None:
        if not site.results:
            return site.summaries[self._at.outcome].cases
        at = replace(self._own, analysis=catalogue.PERFORMANCE, versus="", term="", metric=self._assessor.metrics[0])
        rows = (site.rows.get(replace(at, level=level)) for level in (MISSING_LEVEL, MIXED_LEVEL))
        return summed([row.n for row in rows if row])

    def widened(self, interval: Interval, losses: Sequence[Loss]) -> Interval | None:
        return widened(self.pool.spec, self.row, interval, losses, self.pool.subtracted(self._at))

    # What the sites together would hide

    @property
    def has_one_outcome(self) -> bool:
        if not self._assessor.endpoint.outcome.positive or not self._assessor.needs_both_outcomes(self._at.metric):
            return False
        counted = replace(self._own, analysis=catalogue.PERFORMANCE, metric="prevalence", term="", versus="")
        rows = [site.rows[counted] for site in self._sites if counted in site.rows]
        events = summed([row.events for row in rows])
        return bool(rows) and events in (0, summed([row.n for row in rows]) or 0)

    def is_met_by_pooling(self, claim: Claim) -> bool:
        if self._at.analysis in (catalogue.SITES, catalogue.TRANSFER, catalogue.ACCOUNTING) or len(self._sites) < 2:
            return False
        found = [self.pool.at_site(site, self._own) for site in self._sites]
        return self._at.variable != self.pool.column and fails_at_most_sites(
            claim, found, self.pool.spec.statistics.level
        )
