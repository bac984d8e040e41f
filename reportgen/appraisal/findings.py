"""What a reader must not miss. Each kind that rests on a test holds its error rate over the whole report."""

from collections.abc import Iterator, Sequence
from itertools import product

from reportgen import catalogue
from reportgen.results import Estimate, Finding, Results, terms
from reportgen.results.appraisal import FEWEST_EVENTS, LEAST_MISCALIBRATION, SITE_SHARE, FindingKind
from reportgen.results.terms import REST
from reportgen.spec.statements import wording

from .changes import case_mix_shifts, changes_over_time
from .evidence import Evidence

_RANKING = ("auroc", "harrell_c")
_AGREEMENT = ("positive_percent_agreement", "negative_percent_agreement")
_GRAVEST = (
    *_RANKING,
    "pairwise_auroc",
    "sensitivity",
    "specificity",
    *_AGREEMENT,
    "balanced_accuracy",
    "mae",
    "cpm",
    "wafroc",
    "lesion_sensitivity",
)
_BY_CASE_MIX = ("accuracy", "kappa", "quadratic_kappa", "rmse", "within_tolerance", "false_marks_per_case")
"""Main metrics that another cohort's cases would move. A group that they are worse in is still served worse."""


def findings(evidence: Evidence) -> tuple[Finding, ...]:
    results = evidence.results
    kinds: dict[FindingKind, Sequence[Estimate]] = {
        "reversed_score": _reversed(results),
        "site_shortcut": list(_site_shortcuts(evidence)),
        "weak_group": _weak_groups(results, reference=False),
        "weak_reference": _weak_groups(results, reference=True),
        "sites_differ": _differing_sites(results),
        "contradicted_risks": [row for row in _overall(results, "contradicted_risks") if row.estimate],
        "broken_bound": [
            r for r in results.index.select(analysis=catalogue.ROBUSTNESS, metric="bound_breaches") if r.estimate
        ],
        "worse_than_source": list(_worse_than_source(evidence)),
        "miscalibrated": list(_miscalibrated(evidence)),
        "changed_over_time": list(changes_over_time(evidence, (*_GRAVEST, "observed_expected"))),
        "case_mix_shift": case_mix_shifts(results),
        "no_results": [
            row for row in _overall(results, "no_result_rate", analysis=catalogue.ACCOUNTING) if row.estimate
        ],
    }
    found = [Finding(**row.key_fields, kind=kind) for kind, rows in kinds.items() for row in rows]
    return (*_of_design(results), *found, *_few_events(results))


def _below(value: float | None, limit: float) -> bool:
    return value is not None and value < limit


def _overall(results: Results, *metrics: str, analysis: str = catalogue.PERFORMANCE) -> list[Estimate]:
    return [
        row
        for cohort in results.spec.targets
        for metric in metrics
        for row in results.index.select(analysis=analysis, cohort=cohort.name, variable="", term="", metric=metric)
    ]


def _reversed(results: Results) -> list[Estimate]:
    """An estimate below chance says nothing where a sound measure of the same ranking is above it."""
    rows = _overall(results, *_RANKING)
    sound = {(row.cohort, row.model, row.outcome) for row in rows if (row.estimate or 0) > 0.5 and not row.sparse}
    return [
        row for row in rows if _below(row.estimate, 0.5 - 1e-9) and (row.cohort, row.model, row.outcome) not in sound
    ]


def _site_shortcuts(evidence: Evidence) -> Iterator[Estimate]:
    results = evidence.results
    targets = {cohort.name for cohort in results.spec.targets}
    gaps = [
        row
        for row in results.index.select(analysis=catalogue.SITES, term="pooled_minus_within_site")
        if row.cohort in targets
    ]
    for gap in gaps:
        place = {"cohort": gap.cohort, "model": gap.model, "metric": gap.metric, "outcome": gap.outcome}
        pooled, interval = (
            results.index.one(analysis=catalogue.PERFORMANCE, **place),
            evidence.interval(gap, len(gaps)),
        )
        if pooled and pooled.estimate is not None and gap.estimate and interval:
            beyond_chance = interval[0] > 0 or interval[1] < 0
            if beyond_chance and abs(gap.estimate) >= SITE_SHARE * abs(pooled.estimate - 0.5):
                yield gap


def _is_worse(results: Results, change: Estimate) -> bool:
    """Whether a difference leaves the first of its two sides worse than the second."""
    facts = results.spec.metric(change.metric)
    own = results.index.one(**change.key_fields | {"analysis": catalogue.PERFORMANCE, "versus": ""})
    if facts.better is None or change.estimate is None or own is None or own.estimate is None:
        return False
    return facts.shortfall(own.estimate) > facts.shortfall(own.estimate - change.estimate)


def _weak_groups(results: Results, reference: bool) -> list[Estimate]:
    """One finding a group, on its clearest difference in a main or a claimed metric; the clearest groups first."""
    alpha = 1 - results.spec.statistics.level
    tests = [
        row for row in results.index.select(analysis=catalogue.SUBGROUPS, term="") if _below(row.p_adjusted, alpha)
    ]
    claimed = (claim.metric for claim in results.spec.claims)
    grave = {*_GRAVEST, *_BY_CASE_MIX, *(name for name in claimed if results.spec.metric(name).better is not None)}
    clearest: dict[tuple[str, ...], Estimate] = {}
    for row in sorted(tests, key=lambda row: (row.metric not in _GRAVEST, row.p_value or 0)):
        weak = row.level if _is_worse(results, row) else row.versus
        if row.metric in grave and weak != REST and weak == (row.versus if reference else row.level):
            clearest.setdefault((row.cohort, row.model, row.outcome, row.variable, weak), row)
    return list(clearest.values())


def _differing_sites(results: Results) -> list[Estimate]:
    """One finding a model and cohort, on a claimed metric if one differs."""
    alpha, claimed = 1 - results.spec.statistics.level, {claim.metric for claim in results.spec.claims}
    tests = results.index.select(
        analysis=catalogue.SUBGROUPS, variable=results.spec.columns.site or "", term="heterogeneity_p"
    )
    clearest: dict[tuple[str, ...], Estimate] = {}
    for row in sorted(tests, key=lambda row: (row.metric not in claimed, row.metric not in _GRAVEST, row.p_value or 0)):
        if _below(row.p_adjusted, alpha) and row.metric in (*_GRAVEST, *claimed):
            clearest.setdefault((row.cohort, row.model, row.outcome), row)
    return list(clearest.values())


def _excluding(evidence: Evidence, rows: Sequence[Estimate], values: Sequence[float]) -> Iterator[Estimate]:
    for row, value in zip(rows, values, strict=True):
        interval = evidence.interval(row, len(rows))
        if interval and not row.sparse and not interval[0] <= value <= interval[1]:
            yield row


def _worse_than_source(evidence: Evidence) -> Iterator[Estimate]:
    results = evidence.results
    # The other metrics move with prevalence, or have a finding of their own.
    rows = [row for row in results.index.select(analysis=catalogue.TRANSFER) if row.metric in _GRAVEST]
    # Verifying only some of the model's results narrows the range of scores, which lowers them by itself.
    narrowed = {(cohort.name, cohort.outcome) for cohort in results.cohorts if cohort.uncorrectable}
    rows = [row for row in rows if not {(row.cohort, row.outcome), (row.versus, row.outcome)} & narrowed]
    return (row for row in _excluding(evidence, rows, [0.0] * len(rows)) if _is_worse(results, row))


def _miscalibrated(evidence: Evidence) -> Iterator[Estimate]:
    results, metrics = evidence.results, ("observed_expected", "calibration_slope")
    rows = [
        row
        for cohort, metric in product(results.spec.targets, metrics)
        for row in results.index.select(analysis=catalogue.PERFORMANCE, cohort=cohort.name, variable="", metric=metric)
        if terms.read(row.term).kind is terms.Kind.CLASS or not row.term
    ]
    shown = _excluding(evidence, rows, [1.0] * len(rows))
    return (row for row in shown if abs((row.estimate or 0) - 1) >= LEAST_MISCALIBRATION)


def _of_design(results: Results) -> Iterator[Finding]:
    spec = results.spec
    definitions = {
        cohort.name: wording(cohort.reference_standard.target_definition)
        for cohort in spec.cohorts
        if cohort.reference_standard and cohort.reference_standard.target_definition
    }
    for target in spec.targets:
        if spec.source and len({definitions.get(spec.source.name), definitions.get(target.name)} - {None}) > 1:
            yield Finding(analysis=catalogue.DESIGN, cohort=target.name, kind="different_task")
        if any(summary.shared_sites for summary in results.cohorts if summary.name == target.name):
            yield Finding(analysis=catalogue.DESIGN, cohort=target.name, kind="not_external")


def _few_events(results: Results) -> Iterator[Finding]:
    """The customary number is that for validating a model. A reader study is sized by its power."""
    targets = {cohort.name for cohort in results.spec.targets if results.spec.models}
    for cohort in results.cohorts:
        if cohort.name not in targets or cohort.cases is None or cohort.events is None:
            continue
        if min(cohort.events, cohort.cases - cohort.events) < FEWEST_EVENTS:
            yield Finding(analysis=catalogue.DESIGN, cohort=cohort.name, outcome=cohort.outcome, kind="few_events")
