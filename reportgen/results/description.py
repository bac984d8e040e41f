"""Who was studied, and what computed the results."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

MISSING_LEVEL = "(missing)"
MIXED_LEVEL = "(mixed)"

FlowKind = Literal[
    "read", "empty", "other_cohort", "no_cohort", "ineligible", "selected", "eligibility_unknown", "aggregated",
    "missing_reference", "unverified", "missing_weight", "not_assessable", "abstained", "missing_prediction",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class FlowStep:
    """One step of the flow diagram. A count is None where a minimum cell size hides it."""

    kind: FlowKind
    removed: int | None
    remaining: int | None
    detail: str = ""
    """The criterion's words."""
    model: str = ""
    """Set for the last steps, which differ by model."""


ReadingDesign = Literal["crossed", "split_plot", "as_listed"]


@dataclass(frozen=True, kw_only=True)
class PanelSummary:
    """Who read a cohort's cases, and under which conditions."""

    conditions: tuple[str, ...]
    """The baseline first."""
    readers: tuple[str, ...]
    design: ReadingDesign
    blocks: int
    """How many different sets of cases the readers were given."""
    groups: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)
    """For each column that divides the readers, each level's readers."""


@dataclass(frozen=True, kw_only=True)
class CohortSummary:
    """A cohort's cases with a reference result, whether or not a model gave a result for them."""

    name: str
    outcome: str = ""
    cases: int | None
    patients: int | None
    events: int | None
    clustered: bool = False
    weighted: bool = False
    corrected: bool = False
    """True if its estimates are weighted to stand for the cases without a reference result too."""
    uncorrectable: bool = False
    """True if, for some of the models' outputs, no case had a reference result."""
    sites: tuple[str, ...] = ()
    shared_sites: tuple[str, ...] = ()
    """A target's sites that also supplied development data."""
    shares_patients_with: tuple[str, ...] = ()
    """The other targets that hold some of its patients. Their results must never be pooled with its own."""
    unrecorded: tuple[str, ...] = ()
    """The subgroup variables that none of its cases has a value for."""
    flow: tuple[FlowStep, ...] = ()
    unmatched_predictions: int | None = 0
    """Rows of the predictions table that match no row of the cohort's table."""
    panel: PanelSummary | None = None
    imputations: int = 0
    """The imputed data sets over which its estimates are pooled. Counts are then their means."""
    described_as_imputed: bool = False
    """True if its characteristics are averages over those sets, and not the values as recorded."""


@dataclass(frozen=True, kw_only=True)
class Variable:
    """A subgroup variable, or the sites, with its levels in the order shown."""

    name: str
    levels: tuple[str, ...]
    covered: tuple[str, ...]
    """The levels that the intended use covers, so that lacking one is a gap."""
    partition: bool
    is_site: bool = False


@dataclass(frozen=True, kw_only=True)
class InputFile:
    role: Literal["spec", "table", "model", "lock", "results"]
    name: str
    sha256: str
    reading: str = ""
    """How a table was read: its encoding, separator or sheet."""


@dataclass(frozen=True, kw_only=True)
class Provenance:
    date: date
    inputs: tuple[InputFile, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
