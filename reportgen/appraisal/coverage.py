"""Marks each setting and group as supported, below its goal, too sparse or absent."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reportgen import catalogue
from reportgen.catalogue.reasons import ABSENT
from reportgen.results import Coverage, Estimate, Index, Key, Results, Verdict
from reportgen.results.appraisal import FEWEST_CASES, CoverageStatus
from reportgen.spec import Claim

from .evidence import Evidence
from .goals import facing, judge
from .order import simultaneous
from .trial import Trial

_WORST_FIRST = ("absent", "below_goal", "too_sparse", "no_goal", "supported")
_COUNTED_WITHOUT_GOALS = (
    "auroc",
    "sensitivity",
    "specificity",
    "positive_percent_agreement",
    "negative_percent_agreement",
)
_BEYOND_REACH = 100_000


@dataclass(frozen=True)
class _Cell:
    """One goal in one group."""

    row: Estimate
    claim: Claim
    trial: Trial
    verdict: Verdict | None
    """Set where the claim itself covers this group."""


def coverage(evidence: Evidence) -> tuple[Coverage, ...]:
    results, verdicts = evidence.results, Index(evidence.results.claims)
    cells = {place: list(_cells(evidence, verdicts, place)) for place in _places(results)}
    explored = sum(cell.verdict is None for goals in cells.values() for cell in goals)
    found: list[Coverage] = []
    for place, goals in cells.items():
        statuses = [_status(evidence, cell, explored) for cell in goals] + list(_differences(results, verdicts, place))
        by_topic: dict[str, list[Coverage]] = {}
        for status in statuses:
            by_topic.setdefault(results.spec.metric(status.metric).topic, []).append(status)
        for topic in _open_in_cohort(results, verdicts, place) & by_topic.keys():
            by_topic[topic] = list(map(_unsupported, by_topic[topic]))
        found += [replace(min(of_topic, key=_severity), term=topic) for topic, of_topic in by_topic.items()]
        if not statuses:
            found.append(_without_goal(results, place))
    return tuple(found)


def _by_verdict(verdict: Verdict) -> CoverageStatus:
    if verdict.verdict == "met" and not verdict.is_qualified_by("only_pooled"):
        return "supported"
    return "below_goal" if verdict.verdict == "not_met" else "too_sparse"


def _severity(status: Coverage) -> tuple[int, float]:
    return _WORST_FIRST.index(status.status), -(math.inf if status.more_needed is None else status.more_needed)


def _places(results: Results) -> list[Key]:
    rows = (
        row
        for cohort in results.spec.targets
        for row in results.index.select(analysis=catalogue.PERFORMANCE, cohort=cohort.name)
    )
    parts = dict.fromkeys((row.cohort, row.model, row.variable, row.level, row.outcome) for row in rows)
    return [
        Key(analysis=catalogue.PERFORMANCE, cohort=c, model=m, variable=v, level=level, outcome=o)
        for c, m, v, level, o in parts
    ]


def _cells(evidence: Evidence, verdicts: Index[Verdict], place: Key) -> Iterator[_Cell]:
    """A group's own claims, and as a yardstick the whole cohort's claims on other metrics."""
    results = evidence.results
    where = {
        "analysis": catalogue.PERFORMANCE,
        "cohort": place.cohort,
        "model": place.model,
        "outcome": place.outcome,
    }
    own = verdicts.select(**where, variable=place.variable, level=place.level)
    claimed = {(verdict.metric, verdict.term) for verdict in own}
    whole = verdicts.select(**where, variable="", level="")
    # A goal for the cohort's prevalence says nothing of how the model does in a group.
    general = [v for v in whole if (v.metric, v.term) not in claimed and v.metric != "prevalence"]
    for verdict in (*own, *general):
        if row := results.index.one(**replace(place, metric=verdict.metric, term=verdict.term).key_fields):
            pooled = verdict.is_qualified_by("only_pooled")
            trial = Trial(evidence, verdict.claim, row.key, checks_pooling=pooled, gives_p_value=False)
            yield _Cell(row, results.spec.claims[verdict.claim], trial, verdict if verdict in own else None)


def _differences(results: Results, verdicts: Index[Verdict], place: Key) -> Iterator[Coverage]:
    """A claim on a difference is a goal of the place that it is about. It is no yardstick for others."""
    where = {name: getattr(place, name) for name in ("cohort", "model", "outcome", "variable", "level")}
    for verdict in verdicts.select(**where):
        if verdict.versus and (row := results.index.one(**replace(place, metric=verdict.metric).key_fields)):
            status = "absent" if row.note == ABSENT else _by_verdict(verdict)
            yield Coverage(
                **row.key_fields, status=status, confirmatory=verdict.confirmatory, cases=_count(results, row)
            )


def _open_in_cohort(results: Results, verdicts: Index[Verdict], place: Key) -> set[str]:
    """The topics of differences that a group's whole cohort has not shown, and that the group was not held to."""
    where = {name: getattr(place, name) for name in ("cohort", "model", "outcome")}
    own = {verdict.claim for verdict in verdicts.select(**where, variable=place.variable, level=place.level)}
    whole = (each for each in verdicts.select(**where, variable="", level="") if each.versus and each.claim not in own)
    return {results.spec.metric(each.metric).topic for each in whole if _by_verdict(each) != "supported"}


def _unsupported(status: Coverage) -> Coverage:
    return replace(status, status="too_sparse") if status.status == "supported" else status


def _status(evidence: Evidence, cell: _Cell, explored: int) -> Coverage:
    row, results = cell.row, evidence.results
    confirmatory = bool(cell.verdict and cell.verdict.confirmatory)
    status = Coverage(**row.key_fields, status="too_sparse", confirmatory=confirmatory, cases=_count(results, row))
    if row.note == ABSENT:
        return replace(status, status="absent")
    if row.suppressed or (row.estimate is None and results.combination):
        # More cases would not give what a site hides, or what needs its rows.
        return replace(status, cases=row.n and status.cases)
    level = results.spec.statistics.level
    verdict = cell.verdict or cell.trial.at(level)
    if not cell.verdict and verdict.verdict == "not_met":
        # Among many groups that no claim names, some would fall short by chance at the ordinary level.
        verdict = cell.trial.at(simultaneous(level, explored))
    if verdict.verdict != "inconclusive" or verdict.is_qualified_by("worst_case"):
        return replace(status, status=_by_verdict(verdict))
    return replace(status, more_needed=_more_needed(evidence, cell, status, explored))


def _more_needed(evidence: Evidence, cell: _Cell, status: Coverage, explored: int) -> int | None:
    """An interval narrows with the root of the count. A tiny group is assumed to perform as its cohort does."""
    results, have, basis = evidence.results, status.cases or 0, cell.row
    if have < FEWEST_CASES or basis.estimate is None:
        basis = results.index.one(**replace(basis.key, variable="", level="").key_fields) or basis
    if basis.estimate is None or not (rule := evidence.rules.get(basis.key)):
        return FEWEST_CASES - have if have < FEWEST_CASES else None
    interval = rule(cell.verdict.confidence if cell.verdict else results.spec.statistics.level)
    bound, goal = facing(cell.claim, interval)
    if judge(cell.claim, (basis.estimate, basis.estimate)) == "not_met":
        lower, upper = interval if cell.verdict else evidence.interval(basis, explored) or interval
        goal = facing(cell.claim, (basis.estimate, basis.estimate))[1]
        bound = upper if basis.estimate < goal else lower
    ratio = abs(bound - basis.estimate) / abs(goal - basis.estimate) if goal != basis.estimate else math.inf
    needed = max(_count(results, basis) * ratio**2, FEWEST_CASES) if math.isfinite(ratio) else math.inf
    return math.ceil(needed) - have if have < needed < _BEYOND_REACH else None


def _without_goal(results: Results, place: Key) -> Coverage:
    fields = {name: value for name, value in place.key_fields.items() if name != "metric"}
    rows = results.index.select(**fields)
    counted = [row for row in rows if row.metric in _COUNTED_WITHOUT_GOALS] or rows[:1]
    scarcest = min(counted, key=lambda row: _count(results, row))
    if scarcest.n is None and results.combination:
        return Coverage(**scarcest.key_fields, status="no_goal")
    cases = _count(results, scarcest)
    status = Coverage(**scarcest.key_fields, status="no_goal", cases=cases)
    if scarcest.note == ABSENT:
        return replace(status, status="absent")
    return replace(status, status="too_sparse", more_needed=FEWEST_CASES - cases) if cases < FEWEST_CASES else status


def _count(results: Results, row: Estimate) -> int:
    by_events = results.spec.metric(row.metric).rests_on == "events" and row.events is not None
    return (row.events if by_events else row.n) or 0
