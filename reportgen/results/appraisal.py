"""What the estimates show: verdicts, coverage and findings. The report puts them into words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from reportgen.catalogue.reasons import Reason
from reportgen.spec.testing import TestingMethod

from .rows import Key

FEWEST_CASES = 20
"""With fewer of the cases that a metric rests on, a group without a goal is too sparse."""
FEWEST_EVENTS = 100
"""The customary least number of events, and of non-events, for a validation."""
LEAST_MISCALIBRATION = 0.1
"""An O/E ratio or a slope that is nearer to 1 than this is no finding, however large the study."""
MANY_LEFT_OUT = 0.1
"""From this share of cases, page one warns of their loss, and a verdict does not take it for chance."""
SITE_SHARE = 0.1
"""Pooled ranking rests on site if this share of its lead over chance is gone within sites."""
LEAST_CHANGE = 0.05
"""A proportion or an AUROC that moves less than this over time is no finding, however large the study."""
LARGE_SHIFT = 0.5
"""The standardised difference at which the population stability index of a normal variable reaches 0.25."""

CoverageStatus = Literal["supported", "below_goal", "too_sparse", "absent", "no_goal"]
VerdictName = Literal["met", "not_met", "inconclusive", "not_tested"]
QualifierKind = Literal[
    "with_result", "worst_case", "counted_positive", "counted_negative", "corrected", "with_reference", "with_value",
    "with_eligibility", "with_group", "uncorrectable", "only_pooled", "alone", "worst_outcomes", "as_recorded",
    "uneven_losses", "worst_readings", "with_reading", "blank_rows", "selected",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True, slots=True)
class Qualifier:
    """For whom, or on what terms, a verdict holds. No verdict is printed without its qualifiers."""

    kind: QualifierKind
    share: float | None = None
    """Of the cases: for a kind that starts `with_`, those that remain; for the others, those that were missing."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Verdict(Key):
    """One claim in one place, under the key of the estimate that decides it."""

    claim: int
    """Its position in the spec's `claims`."""
    verdict: VerdictName
    estimate: float | None = None
    """With `lower` and `upper`, what decided. It is the corrected or worst-case figure where a qualifier says so."""
    lower: float | None = None
    upper: float | None = None
    bound: float | None = None
    """The limit that faces the goal."""
    confidence: float
    confirmatory: bool
    post_hoc: bool = False
    note: Reason | None = None
    qualifiers: tuple[Qualifier, ...] = ()
    p_value: float | None = None
    """One-sided and unadjusted. It is below (1 - `confidence`) / 2 just when the interval satisfies the goal."""
    step: int = 1
    """Its place in the testing order. A step is tested only if every claim of the earlier ones was met."""
    testing: TestingMethod = "bonferroni"
    """How the claims of its step share the error rate."""

    def is_qualified_by(self, kind: QualifierKind) -> bool:
        return any(qualifier.kind == kind for qualifier in self.qualifiers)


def overall(verdicts: Iterable[Verdict]) -> VerdictName:
    """A claim on several places is met only if it is met in all of them."""
    names = {verdict.verdict for verdict in verdicts}
    worst_first: tuple[VerdictName, ...] = ("not_met", "inconclusive", "not_tested", "met")
    return next((name for name in worst_first if name in names), "inconclusive")


def by_claim(verdicts: Iterable[Verdict]) -> dict[int, list[Verdict]]:
    grouped: dict[int, list[Verdict]] = {}
    for verdict in verdicts:
        grouped.setdefault(verdict.claim, []).append(verdict)
    return grouped


@dataclass(frozen=True)
class Conclusion:
    """The study's one conclusion. It rests on the confirmatory claims of the first step."""

    primary: tuple[Verdict, ...]
    has_later_steps: bool

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> "Conclusion | None":
        confirmatory = [verdict for verdict in verdicts if verdict.confirmatory]
        if not confirmatory:
            return None
        first = min(verdict.step for verdict in confirmatory)
        primary = tuple(verdict for verdict in confirmatory if verdict.step == first)
        return cls(primary, len(primary) < len(confirmatory))

    @property
    def by_claim(self) -> dict[int, list[Verdict]]:
        return by_claim(self.primary)

    @property
    def co_primary(self) -> bool:
        return self.primary[0].testing == "all" and len(self.by_claim) > 1

    @property
    def outcome(self) -> VerdictName | Literal["partly_met"]:
        """Co-primary claims succeed together or not at all."""
        joint = overall(self.primary)
        some_met = any(overall(verdicts) == "met" for verdicts in self.by_claim.values())
        return "partly_met" if joint != "met" and some_met and not self.co_primary else joint


@dataclass(frozen=True, kw_only=True, slots=True)
class Coverage(Key):
    """How far the evidence covers one setting or group on one topic, its `term`. `metric` decides the status."""

    status: CoverageStatus
    confirmatory: bool = False
    cases: int | None = None
    """The group's cases of the kind that the metric rests on."""
    more_needed: int | None = None
    """Further such cases that would settle a sparse group."""


FindingKind = Literal[
    "reversed_score", "contradicted_risks", "site_shortcut", "weak_group", "weak_reference",
    "sites_differ", "not_external", "different_task",
    "miscalibrated", "worse_than_source", "broken_bound", "few_events", "no_results",
    "changed_over_time", "case_mix_shift",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True, slots=True)
class Finding(Key):
    """Something that a reader must not miss, under the key of the estimate that shows it."""

    kind: FindingKind
