"""One hospital or published study: its rows, found without the name of its cohort."""

from collections import ChainMap
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, field, replace
from typing import cast

from reportgen.catalogue.methods import DESCRIPTION, RUBIN, Method
from reportgen.catalogue.reasons import HIDDEN
from reportgen.results import CohortSummary, Curve, Estimate, InputFile, Key, Results, Verdict
from reportgen.results.combination import HiddenCount
from reportgen.spec import CohortSpec, Spec
from reportgen.stats.aggregates import restored_rule, se_from_limits, summed
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.proportions import fraction

RATES = (("sensitivity", "specificity"), ("positive_percent_agreement", "negative_percent_agreement"))
_NOT_COUNTED = (RUBIN, Method("censoring_weighted"))


def without_cohort(row: Key) -> Key:
    """The key under which every site holds its own such row."""
    return Key(**row.key_fields | {"cohort": ""})


def ungrouped(key: Key) -> Key:
    return replace(key, variable="", level="")


@dataclass(frozen=True)
class Site:
    name: str
    file: InputFile
    rows: Mapping[Key, Estimate]
    summaries: Mapping[str, CohortSummary]
    """By outcome."""
    results: Results | None = None
    """What its file holds besides the rows. None for a published study."""
    cohort: CohortSpec | None = None
    curves: tuple[Curve, ...] = ()
    verdicts: Mapping[Key, list[Verdict]] = field(default_factory=dict)
    hidden: Mapping[Key, HiddenCount] = field(default_factory=dict)

    def with_rows(self, rows: dict[Key, Estimate]) -> "Site":
        """With these in place of its own."""
        return replace(self, rows=ChainMap(rows, cast(MutableMapping[Key, Estimate], self.rows))) if rows else self

    def removed(self, outcome: str, *kinds: str) -> int | None:
        """The cases that these steps of the flow took out; None if that is hidden."""
        return summed([step.removed for step in self.summaries[outcome].flow if step.kind in kinds])

    def unscored(self, outcome: str, model: str) -> int | None:
        return summed([step.removed for step in self.summaries[outcome].flow if step.model == model])

    def table(self, at: Key) -> tuple[int, int, int, int] | None:
        """TP, FN, FP and TN, where they are counts of independent cases."""
        for metrics in RATES:
            hit, miss = (self.rows.get(replace(at, metric=metric)) for metric in metrics)
            if hit and miss and all(row.n == 0 or is_plain(row) for row in (hit, miss)):
                tp, tn = hit.numerator or 0, miss.numerator or 0
                summary = self.summaries[at.outcome]
                is_simple = not (summary.weighted or summary.clustered)
                return (tp, (hit.n or 0) - tp, (miss.n or 0) - tn, tn) if is_simple else None
        return None


def is_plain(row: Estimate) -> bool:
    """Whether it is a count of independent cases over another."""
    is_fraction = row.numerator is not None and bool(row.n) and row.patients == row.n
    return is_fraction and not (row.method and row.method.includes(*_NOT_COUNTED))


def measure_of(spec: Spec, row: Estimate) -> Measured:
    """A stored row as the measure that it was. A hidden number of cases becomes 0."""
    n, level, facts = row.n or 0, spec.statistics.level, spec.metric(row.metric)
    if row.estimate is None:
        return NotEstimable(row.note or HIDDEN, n, row.events)
    if is_plain(row) and not row.versus:
        return replace(fraction(row.numerator or 0, n, spec.statistics.proportion_interval), events=row.events)
    se, rule = row.se, None
    if row.lower is not None and row.upper is not None:
        (least, most), limits = facts.range, (row.lower, row.upper)
        rule = restored_rule(
            row.estimate, se, limits, level, (least - most, most - least) if row.versus else facts.range
        )
        se = (
            se_from_limits(row.estimate, limits, level, "identity" if row.versus else facts.scale) if se is None else se
        )
    return Measure(
        row.estimate, row.method or DESCRIPTION, n, row.events, row.numerator, row.patients, se, rule,
        p_value=row.p_value, sparse=row.sparse, note=row.note,
    )  # fmt: skip


def counted_row(at: Key, hits: int, n: int) -> Estimate:
    """A plain fraction, which `measure_of` gives its interval."""
    return Estimate(**at.key_fields, estimate=hits / n, numerator=hits, n=n, patients=n)
