"""What a phenotype study found, beyond its rows of estimates. Counts of patients are all in the rows."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen import catalogue
from reportgen.spec.generalizability import CohortKind
from reportgen.spec.phenotypes import Imputation

SPLITS = catalogue.PHENOTYPES
"""The `analysis` of the rows of each split."""
SOURCE = catalogue.PHENOTYPE_MODEL
"""Of the rows that describe the model of the whole source."""
ACCOUNTS = catalogue.PHENOTYPE_ACCOUNTING
"""Of the counts of rows that were read, used and left out."""
DERIVATION = "derivation"
"""The `term` of a row on the derivation side of a split. The validation side has none."""
OF_PHENOTYPES = "(phenotypes)"
"""The `outcome` of the summaries of this study's cohorts."""
RECOVERED = 0.7
"""Two classifications with a lower adjusted Rand index are not taken for the same phenotypes."""
WORST_CASES = ("worst_case_low", "worst_case_high")
"""The `term` of a ratio with every unknown outcome set so as to lower it, and so as to raise it."""
CONFIDENCE_TERMS = {"above_90": 0.9, "above_80": 0.8, "above_70": 0.7, "below_70": 0.7}

SelectorMode = Literal["none", "per_split_refit", "global_reused", "global_reused_with_warning"]
FitMode = Literal["per_split", "global", "frozen"]


@dataclass(frozen=True, kw_only=True)
class ContinuousFeature:
    """Everything is in the feature's own units, with one mean and deviation for each class."""

    name: str
    means: tuple[float, ...] = ()
    deviations: tuple[float, ...] = ()
    centre: float = 0.0
    scale: float = 1.0
    limits: tuple[float, float] | None = None
    """Values beyond these are clipped."""


@dataclass(frozen=True, kw_only=True)
class CategoricalFeature:
    name: str
    levels: tuple[str, ...]
    probabilities: tuple[tuple[float, ...], ...] = ()
    """For each class, the probability of each level."""
    commonest: int = 0
    """The position of the level that imputation fills in."""


@dataclass(frozen=True, kw_only=True)
class PhenotypeModel:
    """A fitted model with its preprocessing: all that is needed to classify a new patient."""

    format_version: Literal[1] = 1
    weights: tuple[float, ...]
    continuous: tuple[ContinuousFeature, ...]
    categorical: tuple[CategoricalFeature, ...]
    imputation: Imputation = "none"
    regressions: tuple[tuple[float, ...], ...] = ()
    """For iterative imputation: each scaled continuous feature's coefficients on the others."""
    fitted_on: tuple[str, ...] = ()
    """Hashes of the table and of its features, by which a later study knows the same rows again."""

    @property
    def features(self) -> tuple[str, ...]:
        return (*(each.name for each in self.continuous), *(each.name for each in self.categorical))


@dataclass(frozen=True, kw_only=True)
class Match:
    """How the classes of a cohort's own fit stand to the transferred ones. Matched classes share a number."""

    matched: tuple[int, ...]
    novel: dict[int, tuple[tuple[str, str], ...]] = field(default_factory=dict)
    """For each class that only this cohort has, what marks it: features, with "high", "low" or a level."""
    absent: tuple[int, ...] = ()
    equal_width_bins: bool = False
    """True where tied probabilities ruled out the quantile bins that the spec asked for."""
    single_valued: tuple[str, ...] = ()
    """The continuous features on one value of which a class of the cohort's own fit rests."""


@dataclass(frozen=True, kw_only=True)
class Split:
    """One validation cohort, and how it was scored. `label` is the `cohort` of its rows."""

    label: str
    kind: CohortKind
    since: str = ""
    """The first time of its rows, where the data and not the spec decided that."""
    table: str = ""
    """The file of an external cohort. It is empty for a split of the source."""
    fit_mode: FitMode
    feature_selector_mode: SelectorMode
    classes: tuple[int, ...]
    """The classes of the model that scored it, in the study's numbering."""
    features: tuple[str, ...]
    seen_by: tuple[str, ...] = ()
    """The steps that had seen the validation rows. If there are any, no claim rests on the split."""
    warnings: tuple[str, ...] = ()
    gap_warnings: tuple[str, ...] = ()
    """Those of the warnings that are about its columns."""
    missing_features: tuple[str, ...] = ()
    all_missing_features: tuple[str, ...] = ()
    missing_outcomes: tuple[str, ...] = ()
    unseen: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By feature, the categories that the model does not know. They count as missing."""
    known: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The categories that it does know, for the same features."""
    match: Match | None = None
    less_recorded: tuple[str, ...] = ()
    """The features that are clearly more often missing here than on the derivation side."""
    classified: float = 1.0
    """The share of its patients who had enough features to be classified, to two decimals."""
    classes_in_doubt: bool = False
    """Whether what is missing could have changed the classes of enough patients to matter."""
    single_valued: tuple[str, ...] = ()
    """The continuous features on one value of which a class of the model that scored it rests."""


@dataclass(frozen=True, kw_only=True)
class Skipped:
    """A cohort that the scheme called for, and why it was not validated."""

    label: str
    kind: CohortKind
    reason: str


@dataclass(frozen=True, kw_only=True)
class PhenotypeStudy:
    classes: int
    continuous: tuple[str, ...]
    categorical: tuple[str, ...]
    """The features of the whole source's model."""
    model: PhenotypeModel | None
    """None where it would give away counts that a minimum cell size hides."""
    warnings: tuple[str, ...] = ()
    splits: tuple[Split, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    single_valued: tuple[str, ...] = ()
    """The continuous features on one value of which a phenotype rests."""
