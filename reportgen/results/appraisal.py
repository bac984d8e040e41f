"""What the estimates show: verdicts, coverage and findings. The report puts them into words."""

from dataclasses import dataclass
from typing import Literal

from .rows import Key

FEWEST_CASES = 20
"""With fewer of the cases that a metric rests on, a group without a goal is too sparse."""
FEWEST_EVENTS = 100
"""The customary least number of events, and of non-events, for a validation."""
LEAST_MISCALIBRATION = 0.1
"""An O/E ratio or a slope that is nearer to 1 than this is no finding, however large the study."""
SITE_SHARE = 0.1
"""Pooled ranking rests on site if this share of its lead over chance is gone within sites."""

CoverageStatus = Literal["supported", "below_goal", "too_sparse", "absent", "no_goal"]
VerdictName = Literal["met", "not_met", "inconclusive"]


@dataclass(frozen=True, kw_only=True, slots=True)
class Verdict(Key):
    """One claim in one place, under the key of the estimate that decides it."""

    claim: int
    """Its position in the spec's `claims`."""
    verdict: VerdictName
    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    bound: float | None = None
    """The limit that faces the goal."""
    confidence: float
    confirmatory: bool
    post_hoc: bool = False
    note: str = ""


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
]  # fmt: skip


@dataclass(frozen=True, kw_only=True, slots=True)
class Finding(Key):
    """Something that a reader must not miss, under the key of the estimate that shows it."""

    kind: FindingKind
