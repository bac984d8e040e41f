"""An estimate once more, allowing for the cases that it leaves out; and who those are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen import catalogue
from reportgen.analyses import adaptation, detection, early_losses, references, reliance, robustness
from reportgen.analyses.changed import as_changed
from reportgen.analyses.places import REMEASURED, Side, measured_at
from reportgen.analyses.scoring import SOLE_CALL, Scorer
from reportgen.analyses.verification import corrected, unchecked_at_their_site
from reportgen.data.cohort import Cohort, Study
from reportgen.metrics.binary import NRI
from reportgen.metrics.detection import LESION_METRICS
from reportgen.outcomes.base import StandIn
from reportgen.results import MISSING_LEVEL, MIXED_LEVEL, Estimate, FlowStep, Key, Qualifier, terms
from reportgen.results.appraisal import MANY_LEFT_OUT, QualifierKind
from reportgen.spec import Claim, Spec
from reportgen.stats.measure import Interval, Measure, Measured, NotEstimable
from reportgen.stats.proportions import proportion
from reportgen.stats.sample import Design, Ints, Mask, present
from reportgen.tools.caching import cached_property

_WHOLE_ANALYSES = {
    catalogue.ROBUSTNESS: robustness.analyse,
    catalogue.ADAPTATION: adaptation.analyse,
    catalogue.RELIANCE: reliance.analyse,
    catalogue.REFERENCE: references.analyse,
    catalogue.LESION_GROUPS: detection.analyse,
}
_AT_ENTRY: dict[str, QualifierKind] = {"eligibility_unknown": "with_eligibility", "selected": "selected"}
_MEANS_OVER_CLASSES = ("auroc", "pairwise_auroc", "balanced_accuracy")
_OF_CHANGED_OUTPUTS = (catalogue.ROBUSTNESS, catalogue.ADAPTATION)
_OPPOSITE: dict[StandIn, StandIn] = {"wrong": "right", "right": "wrong", "positive": "negative", "negative": "positive"}


@dataclass(frozen=True)
class Loss:
    """Cases that an estimate says nothing of."""

    kind: QualifierKind
    lost: int
    kept: int
    """0 where the counts are not known."""
    bounded: bool = True
    """False where even the number of cases does not limit the harm, or where the verdict must always say so."""
    besides: int = 0
    """Further such cases, which do not bear on it or are made up for. Only the printed share counts them."""

    @property
    def is_counted(self) -> bool:
        """True for cases that the estimate does count, though on data that may be wrong."""
        return self.kind == "blank_rows"

    @property
    def qualifier(self) -> Qualifier:
        if not self.kept:
            return Qualifier(kind=self.kind)
        everyone = self.kept + self.lost + self.besides
        return Qualifier(kind=self.kind, share=(self.lost if self.is_counted else self.kept) / everyone)


@dataclass(frozen=True)
class Corrections:
    """A study's corrected cohorts and analyses, each made once."""

    study: Study
    _cohorts: dict[tuple[str, ...], tuple[Cohort, Mask]] = field(default_factory=dict)
    _unchecked: dict[str, Mask] = field(default_factory=dict)
    _rows: dict[tuple[str, str], dict[Key, Measured]] = field(default_factory=dict)

    def of(self, side: Side) -> tuple[Cohort, Mask]:
        """Its cohort, corrected within its group, and the eligible cases that the correction cannot reach."""
        cohort, eligible = side.cohort, side.cohort.eligible
        if eligible is None:
            return cohort, np.zeros(len(cohort), bool)
        apart = any(each.name == side.variable and not each.variable.partition for each in cohort.groupings)
        key = cohort.name, side.variable, side.level if apart else ""
        if key not in self._cohorts:
            groups = list(eligible.groups[side.variable].values()) if side.variable else None
            if apart:
                groups = [replace(side, outside=outside).eligible_rows for outside in (False, True)]
            self._cohorts[key] = corrected(self.study, cohort, groups)
        return self._cohorts[key]

    def unchecked(self, cohort: Cohort) -> Mask:
        if cohort.name not in self._unchecked:
            self._unchecked[cohort.name] = unchecked_at_their_site(self.study, cohort)
        return self._unchecked[cohort.name]

    def analysed(self, key: Key, cohort: Cohort) -> Measured | None:
        if (key.analysis, cohort.name) not in self._rows:
            rows = _WHOLE_ANALYSES[key.analysis](replace(self.study, cohorts=(cohort,)))
            self._rows[key.analysis, cohort.name] = {row.key: row.measured for row in rows}
        return self._rows[key.analysis, cohort.name].get(replace(key, outcome=""))


@dataclass(frozen=True)
class Missing:
    corrections: Corrections
    row: Estimate
    sides: list[Side]

    @cached_property
    def _corrected_sides(self) -> list[Side]:
        return [side.on(self.corrections.of(side)[0]) for side in self.sides]

    @cached_property
    def corrected(self) -> Measured | None:
        """After correcting for who has a reference result; None if that changes nothing."""
        if self.row.analysis == catalogue.ACCOUNTING:
            return self._rate_among_all()
        if all(old.cohort is new.cohort for old, new in zip(self.sides, self._corrected_sides, strict=True)):
            return None
        if self.row.analysis in REMEASURED:
            return measured_at(self.row, self._corrected_sides)
        return self.corrections.analysed(self.row.key, self._corrected_sides[0].cohort)

    @cached_property
    def with_uneven_losses(self) -> Measured | None:
        """With censoring weights by the model's output; None unless that foretells who is lost to follow-up."""
        if self.row.analysis not in REMEASURED:
            return None
        sides, metric = self._corrected_sides, self.row.metric
        found = [early_losses.reweighted(side.scorer.for_metric(metric), metric, side.rows) for side in sides]
        if not any(found):
            return None
        if lacking := next((each for each in found if isinstance(each, NotEstimable)), None):
            return lacking
        changed = [
            replace(side, scorer=new) if isinstance(new, Scorer) else side
            for side, new in zip(sides, found, strict=True)
        ]
        return measured_at(self.row, changed)

    @property
    def is_corrected(self) -> bool:
        return any(side.cohort.summary.corrected for side in self.sides)

    def _rate_among_all(self) -> Measured | None:
        """Whether a case has a result is known without its reference result."""
        scorer, eligible = self.sides[0].scorer, self.sides[0].cohort.eligible
        if eligible is None:
            return None
        order = np.argsort(eligible.patient, kind="stable")
        unscored = ~present(eligible.predictions[scorer.model.name])[order]
        design = Design(eligible.patient[order], eligible.weight[order])
        return proportion(unscored, design, scorer.study.spec.statistics.proportion_interval)

    @cached_property
    def correction(self) -> Qualifier | None:
        """None if every eligible case has a reference result."""
        shares = [1 - len(side.rows) / len(side.eligible_rows) for side in self.sides if len(side.eligible_rows)]
        return _sole_share("corrected", shares)

    @property
    def unverified(self) -> list[Loss]:
        """Where many of the cases that it rests on lack a reference result, all of those."""
        counts = list(map(self._lacking_and_verified, self.sides))
        if not any(are_many(*each, self.row) for each in counts):
            return []
        found = (
            self._without_reference(side, max(lacking, self._unweighted(side)))
            for side, (lacking, _) in zip(self.sides, counts, strict=True)
        )
        return [loss for loss in dict.fromkeys(found) if loss.lost > 0]

    def _lacking_and_verified(self, side: Side) -> tuple[int, int]:
        rows = side.eligible_rows
        return self._bearing(side, rows[rows >= len(side.cohort)]), self._bearing(side, rows[rows < len(side.cohort)])

    def _without_reference(self, side: Side, lost: int) -> Loss:
        """These, and the predictions without a row of outcomes, whose group is not known."""
        unlabelled = side.cohort.unlabelled
        kept = 0 if unlabelled and side.variable else len(side.rows)
        return Loss("with_reference", lost + unlabelled, kept, besides=len(side.eligible_rows) - len(side.rows) - lost)

    @cached_property
    def unreached(self) -> Loss | None:
        """Cases of a kind of which none has a reference result."""
        lost = 0
        for side in self.sides:
            lost += self._bearing(side, side.eligible_rows[self.corrections.of(side)[1][side.eligible_rows]])
        kept = sum(len(side.eligible_rows) for side in self.sides) - lost
        return Loss("with_reference", lost, kept) if lost else None

    def _bearing(self, side: Side, rows: Ints) -> int:
        """How many of these eligible cases bear on it. A predictive value rests on one call only."""
        call, eligible = SOLE_CALL.get(self.row.metric), side.cohort.eligible
        if self.row.analysis == catalogue.ACCOUNTING:
            return 0
        if not len(rows) or call is None or self.row.term or not eligible:
            return len(rows)
        calls = side.scorer.assessor.decisions(eligible.predictions[side.scorer.model.name][rows])
        return int(np.count_nonzero(calls == call))

    def worst_cases(self, claim: Claim) -> list[Measured]:
        """With each missing result set against the goal, where the spec does not say how they count."""
        found = []
        key = replace(self.row.key, term="") if self.row.analysis in _OF_CHANGED_OUTPUTS else self.row.key
        for ways in self.worst_ways(claim):
            sides = [
                side if side.scorer.model.no_result else replace(side, scorer=side.scorer.filled(way, key.term))
                for side, way in zip((as_changed(each, key) for each in self._corrected_sides), ways, strict=False)
            ]
            found.append(measured_at(key, sides))
        return found

    def worst_ways(self, claim: Claim) -> list[tuple[StandIn, StandIn]]:
        """For each worst case, how missing results count on the first side, and on the one that is subtracted."""
        against = stand_ins_against(self.corrections.study.spec, claim) if self.worst_case else []
        return [(stand_in, _OPPOSITE[stand_in]) for stand_in in against]

    @cached_property
    def _changed_sides(self) -> list[Side]:
        return [as_changed(side, self.row) for side in self.sides]

    def _counting_as(self, *declared: str | None) -> list[Side]:
        """The sides on which this estimate treats a missing result in one of these ways."""
        pairs = zip(self.sides, self._changed_sides, strict=True)
        return [side for side, own in pairs if self._rests_on_calls and own.scorer.model.no_result in declared]

    @cached_property
    def _rests_on_calls(self) -> bool:
        if self.row.analysis in _OF_CHANGED_OUTPUTS:
            assessor = self._changed_sides[0].scorer.assessor
            return self.row.metric in assessor.metrics and assessor.rests_on_calls(self.row.metric)
        is_of_a_model = self.row.analysis in (*REMEASURED, catalogue.LESION_GROUPS)
        return is_of_a_model and self.sides[0].scorer.assessor.rests_on_calls(self.row.metric)

    def _without_result(self, kind: QualifierKind, declared: str | None) -> Qualifier | None:
        sides = self._counting_as(declared)
        return _sole_share(kind, [1 - len(side.scorer.rows(side.rows)) / max(len(side.rows), 1) for side in sides])

    @cached_property
    def worst_case(self) -> Qualifier | None:
        """None if no case lacks a result, or the spec says how such cases count."""
        return self._without_result("worst_case", None)

    @property
    def counted(self) -> list[Qualifier]:
        found = (
            self._without_result("counted_positive", "positive"),
            self._without_result("counted_negative", "negative"),
        )
        return [qualifier for qualifier in found if qualifier]

    def with_result(self, in_worst_case: bool) -> Qualifier | None:
        """For a verdict on the cases that have a result, unless those without one are all allowed for."""
        if self.row.analysis in (catalogue.ACCOUNTING, catalogue.REFERENCE):
            return None
        allowed_for = self._counting_as("positive", "negative", *([None] if in_worst_case else []))
        sides = [side for side in self.sides if not any(side is each for each in allowed_for)]
        shares = [1 - len(side.scorer.rows(side.rows)) / max(len(side.rows), 1) for side in sides]
        if self.row.analysis == catalogue.COMPARISON and len(sides) > 1:
            rows = sides[0].rows
            shares = [1 - len(sides[1].scorer.rows(sides[0].scorer.rows(rows))) / max(len(rows), 1)]
        lacking = _sole_share("with_result", shares)
        return lacking and replace(lacking, share=lacking.share and 1 - lacking.share)

    @cached_property
    def losses(self) -> list[Loss]:
        """Those that no weight or stand-in makes up for."""
        found = [loss for side in self.sides for loss in self._losses(side)]
        if self.row.analysis in (catalogue.ROBUSTNESS, catalogue.RELIANCE, catalogue.REFERENCE):
            found += self._untested(self.sides[0])
        return [loss for loss in dict.fromkeys(found) if loss.lost > 0]

    def _losses(self, side: Side) -> Iterator[Loss]:
        cohort, summary, scorer = side.cohort, side.cohort.summary, side.scorer
        yield from losses_at_entry(summary.flow)
        for step in summary.flow:
            if step.kind == "missing_weight":
                yield Loss("with_value", step.removed or 0, step.remaining or 0, bounded=False)
        if self.row.analysis != catalogue.ACCOUNTING:
            yield self._without_reference(side, self._unweighted(side))
        if side.variable and not side.outside and side.level not in (MISSING_LEVEL, MIXED_LEVEL):
            unknown = sum(len(replace(side, level=level).eligible_rows) for level in (MISSING_LEVEL, MIXED_LEVEL))
            yield Loss("with_group", unknown, len(cohort.eligible or cohort) - unknown)
        if self.row.analysis == catalogue.LESION_GROUPS and cohort.detected and self.row.level != MISSING_LEVEL:
            yield Loss("with_group", *cohort.detected.unknown_and_known(self.row.model, self.row.variable))
        if scorer.model.name in cohort.incomplete and self.row.analysis != catalogue.ACCOUNTING:
            incomplete = cohort.incomplete[scorer.model.name][scorer.rows(side.rows)]
            yield Loss("blank_rows", int(incomplete.sum()), int((~incomplete).sum()))
        if self.row.metric in scorer.losses:
            recorded = present(scorer.losses[self.row.metric][scorer.rows(side.rows)])
            yield Loss("with_value", int((~recorded).sum()), int(recorded.sum()))

    def _unweighted(self, side: Side) -> int:
        """Cases without a reference result for whom the model's output and the site do not tell who can stand in."""
        eligible, rows = side.cohort.eligible, side.eligible_rows
        if eligible is None:
            return 0
        unscored = ~present(eligible.predictions[side.scorer.model.name][rows])
        if (unscored & (rows < len(side.cohort))).any():
            unscored[:] = False
        unchecked = self.corrections.unchecked(side.cohort)[rows]
        return int((unscored | eligible.half_recorded[rows] | unchecked).sum())

    def _untested(self, side: Side) -> list[Loss]:
        """Cases that were not perturbed, or lack the second reference or the evidence."""
        row, cohort = self.row, side.cohort
        rows: Ints = side.scorer.rows()
        if row.analysis == catalogue.ROBUSTNESS:
            key = "perturbed", row.variable, row.level
            recorded = (present(cohort.extras[key]) | (cohort.extras["lost", *key] > 0))[rows]
        elif row.analysis == catalogue.REFERENCE:
            recorded = present(cohort.extras["reference", row.variable])
        else:
            rows = replace(side, variable=row.variable, level=row.level).rows
            recorded = present(cohort.extras["reliance", row.metric][rows])
        return [Loss("with_value", int((~recorded).sum()), int(recorded.sum()))]

    def widened(self, interval: Interval, losses: Sequence[Loss]) -> Interval | None:
        return widened(self.corrections.study.spec, self.row, interval, losses, self._subtracted)

    @cached_property
    def _subtracted(self) -> Measured | None:
        if len(self.sides) < 2 or self.row.metric in NRI:
            return None
        return measured_at(replace(self.row.key, analysis=catalogue.PERFORMANCE), self.sides[1:])


def are_many(lost: int, kept: int, row: Estimate) -> bool:
    """Beside the estimate's scarcest count too, since a few missing references may all be those of events."""
    return lost > 0 and lost / (min(kept, _scarcest(row) if row.n else kept) + lost) >= MANY_LEFT_OUT


def losses_at_entry(flow: Sequence[FlowStep]) -> Iterator[Loss]:
    """Rows whose eligibility is unknown, or was decided by what became of them, over all the criteria."""
    for step_kind, kind in _AT_ENTRY.items():
        if steps := [step for step in flow if step.kind == step_kind]:
            yield Loss(kind, sum(step.removed or 0 for step in steps), steps[-1].remaining or 0)


def stand_ins_against(spec: Spec, claim: Claim) -> list[StandIn]:
    """For each limit of the goal, the call that goes against it."""
    better = spec.metric(claim.metric).better
    lowering: StandIn = "wrong" if better == "higher" else "right" if better == "lower" else "negative"
    goals = ((claim.at_least, lowering), (claim.at_most, _OPPOSITE[lowering]))
    return [stand_in for goal, stand_in in goals if goal is not None]


def widened(
    spec: Spec, row: Estimate, interval: Interval, losses: Sequence[Loss], subtracted: Measured | None
) -> Interval | None:
    """The interval if all these cases went against it (Manski 1989), for a share of cases or pairs.

    A summary over sites has no such bound, since the cases may all be one site's. Nor does the number of cases
    limit their sampling weights, their lesions, or their part in a mean over classes. A difference holds only the
    counts of its first side, and the `subtracted` one may be smaller.
    """
    facts = spec.metric(row.metric)
    if row.analysis == catalogue.SITES or spec.columns.weight or row.metric in LESION_METRICS:
        return None
    if facts.scale != "logit" or not row.n or terms.read(row.term).kind is terms.Kind.PREVALENCE:
        return None
    if row.metric in _MEANS_OVER_CLASSES and row.events is None:
        return None
    scarcest = min(_scarcest(row), _scarcest(subtracted)) if isinstance(subtracted, Measure) else _scarcest(row)
    lost = sum(loss.lost for loss in losses if not loss.is_counted)
    share, least = lost / (scarcest + lost), -1.0 if row.versus else 0.0
    turned = (1 - least) * sum(loss.lost for loss in losses if loss.is_counted) / scarcest
    lower, upper = max(interval[0] - turned, least), min(interval[1] + turned, 1.0)
    return lower + share * (least - lower), upper + share * (1 - upper)


def _scarcest(counts: Estimate | Measure) -> int:
    n = counts.n or 1
    if counts.numerator is None and counts.events is not None:
        return min(filter(None, (counts.events, n - counts.events)))
    return n


def _sole_share(kind: QualifierKind, shares: list[float]) -> Qualifier | None:
    """A difference whose sides lose unequal shares has none to state."""
    losing = {share for share in shares if share > 0}
    return Qualifier(kind=kind, share=min(losing) if len(losing) == 1 else None) if losing else None
