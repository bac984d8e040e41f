"""One claim in one place, ready to be judged at whatever level the testing order gives it.

A verdict holds for the people that its sentence names. Where cases were lost, it survives that or says so.
"""

import math
from dataclasses import dataclass, field, replace

from reportgen import catalogue
from reportgen.analyses.changed import as_changed
from reportgen.analyses.places import OF_SIDES, Side, sides_of
from reportgen.analyses.verification import moves
from reportgen.catalogue.reasons import ABSENT, Reason
from reportgen.results import Estimate, Key, Qualifier, Results, Verdict
from reportgen.results.phenotypes import SPLITS
from reportgen.spec import Claim
from reportgen.stats.measure import IntervalRule, Measure, Measured
from reportgen.tools.caching import cached_property

from .allowances import Allowances, SiteAllowances
from .evidence import Evidence
from .goals import facing, judge, p_value
from .imputed import missing_in
from .missing import Loss
from .pooling import Pooling
from .readers import MissingReadings

_TOO_SPARSE = Reason("too_sparse")
_NO_INTERVAL = Reason("no_estimate_with_interval")


@dataclass(frozen=True)
class Trial:
    evidence: Evidence
    position: int
    key: Key
    checks_pooling: bool = True
    gives_p_value: bool = True
    _p_values: dict[IntervalRule, float] = field(default_factory=dict)
    """They take a search, and are the same at every level."""

    def at(self, level: float) -> Verdict:
        results, row = self.evidence.results, self._row
        undecided = Verdict(
            **self.key.key_fields,
            claim=self.position,
            verdict="inconclusive",
            estimate=row.estimate if row else None,
            confidence=level,
            confirmatory=results.spec.confirms(self._claim),
            post_hoc=bool(results.plan and self.position in results.plan.post_hoc_claims),
        )
        rule = self.evidence.rules.get(self.key)
        if row is None or row.estimate is None or rule is None:
            if results.is_unrecorded(self.key):
                return replace(undecided, note=Reason("not_recorded"))
            return replace(undecided, note=(row and row.note) or _why_undecided(results, self.key))
        verdict = self._judged(undecided, row.estimate, rule, (row.note or _TOO_SPARSE) if row.sparse else None)
        if not (missing := self._missing):
            return verdict
        if self._has_one_outcome:
            return _left_open(verdict, Reason("one_outcome"))
        for allowance in (self._for_all_references, self._for_all_followed, self._for_all_results):
            verdict = allowance(verdict, missing)
        losses = self._that_matter(verdict, _with_unverified(verdict, missing))
        verdict = _qualified(verdict, *(loss.qualifier for loss in losses))
        if verdict.verdict == "met" and self.checks_pooling and self._is_met_by_pooling:
            return _qualified(verdict, Qualifier(kind="only_pooled"))
        return verdict

    def _judged(self, verdict: Verdict, value: float, rule: IntervalRule, doubt: Reason | None = None) -> Verdict:
        interval = rule(verdict.confidence)
        lower, upper, bound = (
            float(limit) if math.isfinite(limit) else None for limit in (*interval, facing(self._claim, interval)[0])
        )
        verdict = replace(verdict, estimate=float(value), lower=lower, upper=upper, bound=bound, note=None)
        if doubt:
            return _left_open(verdict, doubt)
        if self.gives_p_value and rule not in self._p_values:
            self._p_values[rule] = p_value(self._claim, rule)
        return replace(verdict, verdict=judge(self._claim, interval), p_value=self._p_values.get(rule))

    def _on(self, verdict: Verdict, measured: Measured) -> Verdict:
        """The verdict if this figure decided."""
        if not isinstance(measured, Measure):
            return _left_open(verdict, measured.reason)
        if not measured.deciding:
            return _left_open(verdict, measured.note or _NO_INTERVAL)
        doubt = (measured.note or _TOO_SPARSE) if measured.sparse else None
        return self._judged(verdict, measured.value, measured.deciding, doubt)

    def _overruling(self, verdict: Verdict, measured: Measured | None) -> Verdict | None:
        """A corrected figure decides where it leaves the ordinary interval, or does not bear the verdict out."""
        if measured is None or not (row := self._row):
            return None
        other = self._on(verdict, measured)
        ordinary = (-math.inf if row.lower is None else row.lower), (math.inf if row.upper is None else row.upper)
        is_moved = isinstance(measured, Measure) and moves(ordinary, measured.value)
        return other if is_moved or verdict.verdict not in ("inconclusive", other.verdict) else None

    def _for_all_followed(self, verdict: Verdict, missing: Allowances) -> Verdict:
        other = self._overruling(verdict, missing.with_uneven_losses)
        if other is None or (other.verdict == "met" and verdict.verdict != "met"):
            return verdict
        return _qualified(other, Qualifier(kind="uneven_losses"))

    def _for_all_references(self, verdict: Verdict, missing: Allowances) -> Verdict:
        is_corrected = missing.is_corrected
        if other := self._overruling(verdict, missing.corrected):
            verdict, is_corrected = other, True
        gap = missing.unreached
        if gap and (verdict.verdict == "inconclusive" or self._matters(verdict, gap)):
            if verdict.verdict == "met":
                return _qualified(_left_open(verdict), Qualifier(kind="uncorrectable"))
            return _qualified(verdict, replace(gap.qualifier, share=None))
        return _qualified(verdict, missing.correction) if is_corrected else verdict

    def _for_all_results(self, verdict: Verdict, missing: Allowances) -> Verdict:
        """The worst case can leave a goal open. It cannot fail one, since it is no estimate."""
        faces_worst_case = verdict.verdict == "met" and missing.worst_case is not None
        if faces_worst_case:
            others = (self._on(verdict, measured) for measured in self._worst_cases)
            if worst := next((other for other in others if other.verdict != "met"), None):
                verdict = _qualified(replace(worst, verdict="inconclusive"), missing.worst_case)
            else:
                verdict = replace(verdict, note=Reason("holds_in_worst_case"))
        return _qualified(verdict, *missing.counted, missing.with_result(faces_worst_case))

    def _that_matter(self, verdict: Verdict, losses: list[Loss]) -> list[Loss]:
        """Losses that could not overturn it singly may do so together."""
        singly = [loss for loss in losses if self._matters(verdict, loss)]
        others = [loss for loss in losses if loss not in singly]
        return losses if len(others) > 1 and self._matters(verdict, *others) else singly

    def _matters(self, verdict: Verdict, *losses: Loss) -> bool:
        """Whether the lost cases could overturn a verdict that has been reached."""
        assert self._missing
        if verdict.verdict == "inconclusive":
            return False
        if not all(loss.bounded for loss in losses) or verdict.lower is None or verdict.upper is None:
            return True
        widened = self._missing.widened((verdict.lower, verdict.upper), losses)
        return widened is None or judge(self._claim, widened) != verdict.verdict

    @property
    def _claim(self) -> Claim:
        return self.evidence.results.spec.claims[self.position]

    @cached_property
    def _row(self) -> Estimate | None:
        return self.evidence.results.index.one(**self.key.key_fields)

    @cached_property
    def _missing(self) -> Allowances | None:
        """None where there are no cases to go back to, as for phenotypes."""
        if self._of_sites:
            return self._of_sites
        corrections = self.evidence.corrections.get(self.key.outcome)
        if not corrections or not self._row or catalogue.declared(self.key.analysis).rows is catalogue.Rows.LATENT:
            return None
        if self.key.analysis == catalogue.READERS:
            return MissingReadings(corrections[0], self._row, [])
        return missing_in(corrections, self._row)

    @cached_property
    def _of_sites(self) -> SiteAllowances | None:
        return self.evidence.of_sites(self._row) if self.evidence.of_sites and self._row else None

    @cached_property
    def _worst_cases(self) -> list[Measured]:
        return self._missing.worst_cases(self._claim) if self._missing else []

    @cached_property
    def _sides_by_set(self) -> list[list[Side]]:
        if self.key.analysis == catalogue.READERS:
            return []
        return [sides_of(each.study, self.key) for each in self.evidence.corrections[self.key.outcome]]

    @cached_property
    def _is_met_by_pooling(self) -> bool:
        """Of imputed data sets, in half or more."""
        if self._of_sites:
            return self._of_sites.is_met_by_pooling(self._claim)
        causes = [Pooling(self.key, self._claim, sides).is_the_cause for sides in self._sides_by_set]
        return any(causes) and 2 * sum(causes) >= len(causes)

    @cached_property
    def _has_one_outcome(self) -> bool:
        """With no event, any model has an NPV of 100%."""
        if self._of_sites:
            return self._of_sites.has_one_outcome
        term = self.key.term if self.key.analysis in OF_SIDES else ""

        def lacks_one(side: Side) -> bool:
            assessor, name = side.scorer.assessor, side.scorer.model.name
            if not assessor.needs_both_outcomes(self.key.metric):
                return False
            return not assessor.has_both_outcomes(side.cohort.sample(name, side.rows), term)

        return any(lacks_one(as_changed(side, self.key)) for sides in self._sides_by_set for side in sides)


def _with_unverified(verdict: Verdict, missing: Allowances) -> list[Loss]:
    """A correction that changes nothing shows only that the models' outputs do not explain who lacks a reference.

    The outcome may, so where many lack one, they count as lost.
    """
    is_said = verdict.is_qualified_by("corrected") or verdict.is_qualified_by("with_reference")
    if is_said or not (unverified := missing.unverified):
        return missing.losses
    return [*unverified, *(loss for loss in missing.losses if loss.kind != "with_reference")]


def _left_open(verdict: Verdict, reason: Reason | None = None) -> Verdict:
    return replace(verdict, verdict="inconclusive", p_value=None, note=reason)


def _qualified(verdict: Verdict, *qualifiers: Qualifier | None) -> Verdict:
    united = tuple(dict.fromkeys((*verdict.qualifiers, *filter(None, qualifiers))))
    return verdict if united == verdict.qualifiers else replace(verdict, qualifiers=united)


def _why_undecided(results: Results, key: Key) -> Reason:
    if key.analysis == catalogue.SITES:
        return Reason("needs_sites")
    if key.analysis == SPLITS and key.level:
        return Reason("no_estimate_for_class")
    if key.variable not in (variable.name for variable in results.variables) or key.analysis == catalogue.ROBUSTNESS:
        return Reason("no_estimate_with_interval")
    if not key.level:
        return Reason("no_level_to_claim")
    rows = results.index.select(
        analysis=catalogue.PERFORMANCE, cohort=key.cohort, variable=key.variable, level=key.level, outcome=key.outcome
    )
    return Reason("no_estimate_with_interval") if any(row.note != ABSENT for row in rows) else ABSENT
