"""What every report does: a group of too few patients shows its size and nothing else."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen import catalogue
from reportgen.catalogue import Analysis, Level, Rows, Term, declared
from reportgen.catalogue.reasons import BLURRED, SMALL_GROUP, together
from reportgen.metrics import METRICS, Metric
from reportgen.results import Coverage, Curve, Estimate, Key, Results, Verdict
from reportgen.results.phenotypes import PhenotypeStudy

from .cells import VARIANT, is_latent
from .curves import with_points
from .sizes import Sample, Sizes, is_published
from .small_classes import SmallClasses

_TOPICS_OF_OWN_VALUES = ("calibration", "accuracy", "stability", "reference", "reliance")
# Fits and counts: neither adds up over groups to give one patient's risk or measurement.
_NO_SUMS = (
    "calibration_intercept", "calibration_slope", "ici", "e90", "kappa", "linear_kappa", "quadratic_kappa",
    "reference_kappa",
)  # fmt: skip
_DESCRIPTIONS = ("mean", "sd", "smd", "median", "lower_quartile", "upper_quartile")


@dataclass(frozen=True)
class SmallGroups:
    results: Results

    @cached_property
    def _sizes(self) -> Sizes:
        return Sizes(self.results)

    @cached_property
    def _classes(self) -> SmallClasses:
        return SmallClasses(self._sizes)

    @cached_property
    def withheld(self) -> set[Key]:
        """The estimates that no output shows, and on which nothing may be decided."""
        sizes, rows = self._sizes, self.results.estimates
        if not sizes.small:
            # No group of cases is small, so most rows need no closer look.
            apart = {name for name, analysis in catalogue.ANALYSES.items() if _has_own_groups(analysis)}
            rows = tuple(row for row in rows if row.analysis in apart or sizes.is_few(row.patients or row.n))
        few = (row for row in rows if self._averages_few(row) or self._adds_up_few(row) or self._is_of_few(row))
        return {row.key for row in few if not is_published(row)}

    def protect(self, shown: Results) -> Results:
        """`shown` is these results, of which a minimum cell size may have hidden some."""
        return replace(
            shown,
            estimates=tuple(self._estimates(shown)),
            curves=tuple(self._curves(shown)),
            claims=tuple(map(self._verdict, shown.claims)),
            coverage=tuple(self._coverage(row) for row in shown.coverage if not self._sizes.lies_within_few(row)),
            phenotypes=self._study(shown.phenotypes),
            findings=tuple(row for row in shown.findings if row.key not in self.withheld),
        )

    def _curves(self, shown: Results) -> Iterator[Curve]:
        """Where points are groups, a small one is left out."""
        for curve in (curve for curve in shown.curves if not self._is_of_few(curve)):
            kept = [at for at, size in enumerate(curve.n) if not self._sizes.is_few(size)]
            if len(kept) == len(curve.n):
                yield curve
            elif kept:
                yield with_points(curve, kept)

    def _study(self, study: PhenotypeStudy | None) -> PhenotypeStudy | None:
        """A model that was fitted here holds each class's profile."""
        plan = self.results.spec.phenotypes
        if not (study and plan):
            return study
        profiles = (key for key in self.withheld if key.analysis == catalogue.PHENOTYPE_MODEL)
        describes_few = not plan.model and any(key.metric in ("mean", "share") for key in profiles)
        splits = tuple(map(self._classes.split, study.splits))
        return replace(study, model=None if describes_few else study.model, splits=splits)

    def _is_of_few(self, row: Key) -> bool:
        if is_latent(row):
            return self._classes.rests_on_few(row)
        return self._sizes.rests_on_few(row) or self._sizes.lies_within_few(row)

    def _averages_few(self, row: Estimate) -> bool:
        """In a group of any size, only a few may have the value that is averaged."""
        if row.estimate is None or not self._sizes.is_few(row.patients or row.n):
            return False
        is_mean = row.metric in _DESCRIPTIONS or self._sums_own_values(row.metric)
        is_profile = is_latent(row) and row.metric == "share"
        return (is_mean or is_profile) and not self._sizes.is_small_cohort(row.cohort)

    def _adds_up_few(self, row: Estimate) -> bool:
        """The share of a metric's cases in all the groups that it leaves out would give a small group's."""
        if declared(row.analysis).term is not Term.METRIC or row.level:
            return False
        place = {name: value for name, value in row.key_fields.items() if name != "level"}
        return any(self._is_of_few(part) for part in self.results.index.select(**place) if part.level)

    def _sums_own_values(self, metric: str) -> bool:
        if metric not in METRICS or metric == "expected_risk":
            return True
        facts = METRICS[metric]
        return facts.topic in _TOPICS_OF_OWN_VALUES and facts.style != "percent" and metric not in _NO_SUMS

    def _estimates(self, shown: Results) -> Iterator[Estimate]:
        if not (self.withheld or self._exposing):
            yield from shown.estimates
            return
        for row in shown.estimates:
            if not self.withheld or row.key not in self.withheld:
                yield self._blurred(row)
            elif not self._tells_by_its_key(row):
                yield row if row.suppressed else self._size_alone(row)

    def _tells_by_its_key(self, row: Estimate) -> bool:
        """Such a row is there only if the group did worst, or has cases of one outcome, or of another group."""
        return row.term == "worst" or declared(row.analysis).term is Term.METRIC or self._sizes.lies_within_few(row)

    def _size_alone(self, row: Estimate) -> Estimate:
        """Built from its key, so that a field added to rows later is withheld too."""
        bare = Estimate(**row.key_fields, note=SMALL_GROUP, suppressed=True)
        size = self._sizes.small.get(Sample(self._sizes.group(row), row.outcome, row.model))
        # A minimum cell size may have taken the size away.
        if size is None or row.versus or row.n is None:
            return bare
        sized = replace(bare, n=size.cases, patients=size.patients)
        if row.metric == "count":
            return replace(sized, estimate=row.estimate, method=row.method, note=None, suppressed=False)
        return sized if declared(row.analysis).rows is Rows.COUNTING else bare

    def _verdict(self, verdict: Verdict) -> Verdict:
        if verdict.key in self.withheld or self._is_of_few(verdict):
            outcome = verdict.verdict if verdict.verdict == "not_tested" else "inconclusive"
            return replace(without_figures(verdict), verdict=outcome, qualifiers=(), note=SMALL_GROUP)
        if (digits := self._digits(verdict)) is None:
            return verdict
        estimate, lower, upper, bound = (
            _rounded(value, digits) for value in (verdict.estimate, verdict.lower, verdict.upper, verdict.bound)
        )
        return replace(verdict, estimate=estimate, lower=lower, upper=upper, bound=bound, p_value=_p(verdict.p_value))

    def _coverage(self, row: Coverage) -> Coverage:
        """Which metric fell shortest would tell who had the outcome, so the topic's first stands for it."""
        if not self._sizes.rests_on_few(replace(row.key, term="")):
            return row
        place = {name: getattr(row, name) for name in ("analysis", "cohort", "model", "outcome", "variable", "level")}
        metrics = [each.metric for each in self.results.index.select(**place)]
        first = next((name for name in metrics if self.results.spec.metric(name).topic == row.term), metrics[0])
        return Coverage(**place, metric=first, term=row.term, status="too_sparse", confirmatory=row.confirmatory)

    def _blurred(self, row: Estimate) -> Estimate:
        if row.estimate is None or (digits := self._digits(row)) is None:
            return row
        estimate, lower, upper = (_rounded(value, digits) for value in (row.estimate, row.lower, row.upper))
        return replace(
            row, estimate=estimate, lower=lower, upper=upper, se=None, p_value=_p(row.p_value),
            p_adjusted=_p(row.p_adjusted), note=together(row.note, BLURRED),
        )  # fmt: skip

    def _digits(self, row: Key) -> int | None:
        """The decimals left to a sum that, with the others, could be taken from the total to give a few patients'."""
        if not self._exposing or not self._sums_own_values(row.metric):
            return None
        analysis, group = declared(row.analysis), self._sizes.group(row)
        levels = self._exposing.get((group.cohort, group.variable))
        is_figure = row.term not in ("heterogeneity_p", "weight") and analysis.level is not Level.SITE
        if levels is None or not is_figure:
            return None
        if analysis.rows is Rows.COUNTING and not row.versus and row.level not in levels:
            return None
        place = {"cohort": row.cohort, "model": row.model, "outcome": row.outcome, "metric": row.metric}
        counting = row.analysis if analysis.cases == "measured" else catalogue.PERFORMANCE
        return _printed_digits(self.results.spec.metric(row.metric), self.results.index.one(analysis=counting, **place))

    @cached_property
    def _exposing(self) -> dict[tuple[str, str], set[str]]:
        """By cohort and variable, the levels to round: in a partition the largest, whose rounding hides most."""
        sizes: dict[tuple[str, str, str, str], dict[str, int]] = defaultdict(dict)
        for (group, outcome, model), size in self._sizes.of_samples.items():
            if not group.variable.startswith(VARIANT):
                sizes[group.cohort, group.variable, outcome, model][group.level] = size.patients
        crossings = {each.variable for each in self.results.spec.subgroups if each.intersection}
        overlapping = {each.name for each in self.results.variables if not each.partition}
        exposing: dict[tuple[str, str], set[str]] = defaultdict(set)
        for (cohort, variable, _, _), levels in sizes.items():
            few = [patients for level, patients in levels.items() if level and self._sizes.is_few(patients)]
            if few and variable in crossings | overlapping:
                exposing[cohort, variable] |= set(levels)
            elif self._sizes.is_few(sum(few)):
                exposing[cohort, variable].add(max(levels, key=levels.__getitem__))
        return dict(exposing)


def _has_own_groups(analysis: Analysis) -> bool:
    """Whether it describes the values of a variable, or latent classes, rather than the study's groups."""
    return analysis.level is Level.VALUE or analysis.rows is Rows.LATENT


def without_figures(verdict: Verdict) -> Verdict:
    qualifiers = tuple(replace(qualifier, share=None) for qualifier in verdict.qualifiers)
    return replace(verdict, estimate=None, lower=None, upper=None, bound=None, p_value=None, qualifiers=qualifiers)


def _printed_digits(metric: Metric, whole: Estimate | None) -> int:
    if metric.style != "measurement":
        return metric.digits + (2 if metric.style == "percent" else 0)
    size = max(abs(value or 0) for value in (whole.estimate, whole.lower, whole.upper)) if whole else 0
    return metric.digits - 1 - (math.floor(math.log10(size)) if size else 0)


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits) + 0.0


def _p(value: float | None) -> float | None:
    return value and float(f"{value:.2g}")
