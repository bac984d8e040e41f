"""Small counts in the flow of rows, and the totals between which they lie."""

from collections.abc import Container, Iterator
from dataclasses import replace

from reportgen.results import CohortSummary, FlowStep

from .cells import UNSCORED, UNSCORED_BY_OUTCOME, Group, Split, sample_of
from .hiding import Hiding

_SHARED_STEPS = ("read", "empty", "other_cohort")


def protected_cohorts(hiding: Hiding) -> tuple[CohortSummary, ...]:
    cohorts = hiding.results.cohorts
    protected = [_summary(hiding, cohort) for cohort in cohorts]
    # Cohorts from one table start from the same total, and each one's rows are what the others leave out.
    withheld = {old.flow[0] for old, new in zip(cohorts, protected, strict=True) if old.flow[:1] != new.flow[:1]}
    return tuple(
        replace(new, flow=tuple(map(_without_shared, new.flow))) if old.flow and old.flow[0] in withheld else new
        for old, new in zip(cohorts, protected, strict=True)
    )


def _summary(hiding: Hiding, cohort: CohortSummary) -> CohortSummary:
    def hidden(*splits: Split) -> bool:
        return hiding.hides((Group(cohort.name), split) for split in splits)

    no_size = _hides_size(hiding, cohort)
    no_events = no_size or hidden(Split("outcome", cohort.outcome), Split(UNSCORED_BY_OUTCOME, cohort.outcome))
    common = [step for step in cohort.flow if not step.model]
    by_model = [step for step in cohort.flow if step.model]
    unsized = {step.model for step in by_model if hidden(sample_of(cohort.outcome, step.model))}
    return replace(
        cohort,
        cases=None if no_size else cohort.cases,
        patients=None if no_size else cohort.patients,
        events=None if no_events else cohort.events,
        unmatched_predictions=None if hiding.is_small(cohort.unmatched_predictions) else cohort.unmatched_predictions,
        flow=(
            *_common_steps(common, set(_small_steps(hiding, cohort)), no_size),
            *_model_steps(hiding, by_model, no_size, unsized),
        ),
    )


def _hides_size(hiding: Hiding, cohort: CohortSummary) -> bool:
    return hiding.hides([(Group(cohort.name), Split(UNSCORED, cohort.outcome))])


def _small_steps(hiding: Hiding, cohort: CohortSummary) -> Iterator[tuple[str, str]]:
    """A cohort's outcomes start from the same rows, so a total that one must hide goes for all."""
    for other in (other for other in hiding.results.cohorts if other.name == cohort.name):
        yield from ((s.kind, s.detail) for s in other.flow if s.kind != "empty" and hiding.is_small(s.removed))
        if other is not cohort and _hides_size(hiding, other):
            yield from (("missing_reference", ""), ("unverified", ""))


def _common_steps(steps: list[FlowStep], small_steps: Container[tuple[str, str]], no_size: bool) -> Iterator[FlowStep]:
    """The last total is the sample size, which estimates give away. So the totals before a small step go."""
    small = [(step.kind, step.detail) in small_steps for step in steps]
    for position, step in enumerate(steps):
        yield replace(
            step,
            removed=None if small[position] else step.removed,
            remaining=None if no_size or any(small[position + 1 :]) else step.remaining,
        )


def _model_steps(hiding: Hiding, steps: list[FlowStep], no_size: bool, unsized: set[str]) -> Iterator[FlowStep]:
    """These add up to a known number, and models share some, so one small step hides them all."""
    last = {step.model: position for position, step in enumerate(steps)}
    hide = no_size or bool(unsized) or any(hiding.is_small(step.removed) for step in steps)
    for position, step in enumerate(steps):
        shown = not hide or (position == last[step.model] and step.model not in unsized)
        yield replace(step, removed=None if hide else step.removed, remaining=step.remaining if shown else None)


def _without_shared(step: FlowStep) -> FlowStep:
    if step.kind not in _SHARED_STEPS:
        return step
    return replace(step, removed=None) if step.kind == "other_cohort" else replace(step, remaining=None)
