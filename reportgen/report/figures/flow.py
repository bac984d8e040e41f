"""The flow of patients through every cohort, which ends in STARD's branches where there is a threshold."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.results import CohortSummary, FlowStep

from ..blocks import Figure
from ..charts import Flow, FlowArm, FlowBranch, FlowStage
from ..numbers import capitalised, count
from ..prose import counted, joined, named
from ..view import View

_REASONS = {
    "empty": "Empty row",
    "other_cohort": "In another cohort",
    "no_cohort": "In none of the cohorts",
    "ineligible": "Fails “{}”",
    "selected": "Fails “{}”",
    "eligibility_unknown": "Eligibility unknown (“{}”)",
    "missing_reference": "No reference result",
    "unverified": "Not verified (weighted for)",
    "missing_weight": "No weight",
    "not_assessable": "Not assessable",
    "abstained": "Model abstained",
    "missing_prediction": "No prediction",
}
_BOOKKEEPING = ("read", "empty", "other_cohort", "no_cohort")
_ELIGIBILITY = ("ineligible", "selected", "eligibility_unknown")
_RESULTS = {"positive": ("true_positives", "false_positives"), "negative": ("false_negatives", "true_negatives")}
_MOST_LOSSES = 3


def excluded(step: FlowStep) -> str:
    return f"{_REASONS[step.kind].format(step.detail)}: {count(step.removed)}"


def flow_figure(view: View) -> Figure | None:
    cohorts = [view.summary(cohort.name) for cohort in view.spec.cohorts if not cohort.published]
    if not cohorts or (view.results.combination and view.results.combination.is_published):
        return None
    model = next((model.name for model in view.models if model.threshold is not None), "")
    arms = tuple(_arm(view, cohort, model) for cohort in cohorts)
    caption = f"Flow of {view.unit}{view.about(cohorts[0].name if len(cohorts) == 1 else '')}."
    if any(arm.branches for arm in arms):
        whose = f"the result of {named(model)}" if len(view.models) > 1 else "the model’s result"
        caption += f" The last boxes give {whose} against the reference."
    alt = " ".join(f"{arm.title or 'Flow'}: {'; '.join(stage.text for stage in arm.stages)}." for arm in arms)
    return Figure(view.id("flow-diagram"), caption, Flow(arms), alt)


def _arm(view: View, cohort: CohortSummary, model: str) -> FlowArm:
    stages = list(_stages(view, cohort))
    branches = tuple(_branches(view, cohort, model)) if view.endpoint.outcome.kind == "binary" else ()
    if not branches:
        stages += _analysed(view, [step for step in cohort.flow if step.model])
    return FlowArm(cohort.name if len(view.spec.cohorts) > 1 else "", tuple(stages), branches)


def row_noun(view: View, cohort: CohortSummary) -> str:
    """What the rows of the cohort's table are."""
    if not any(step.kind == "aggregated" for step in cohort.flow):
        return view.unit
    return "records" if view.spec.aggregate else "readings"


def _stages(view: View, cohort: CohortSummary) -> Iterator[FlowStage]:
    """Up to the cases with a reference result. Which rows of a file belong to the cohort is left to the provenance."""
    steps = [step for step in cohort.flow if not step.model]
    aggregated = [step for step in steps if step.kind == "aggregated"]
    noun = row_noun(view, cohort)
    assessed = [step for step in steps if step.kind in _BOOKKEEPING][-1]
    yield FlowStage(capitalised(f"{counted(assessed.remaining, noun)} assessed for eligibility"))
    criteria = [step for step in steps if step.kind in _ELIGIBILITY]
    if aggregated:
        records = counted([assessed, *criteria][-1].remaining, noun)
        yield _stage(f"{counted(aggregated[-1].remaining, view.unit)} eligible ({records})", criteria)
    elif any(step.removed != 0 for step in criteria):
        yield _stage(f"{counted(criteria[-1].remaining, noun)} eligible", criteria)
    unjudged = [step for step in steps if step.kind not in (*_BOOKKEEPING, *_ELIGIBILITY, "aggregated")]
    text = f"{counted(steps[-1].remaining, view.unit)} with a reference result"
    if view.endpoint.outcome.positive and cohort.events is not None:
        text += f", {count(cohort.events)} {'positive' if _has_comparator(view, cohort) else 'with the outcome'}"
    yield _stage(text, unjudged)


def _stage(text: str, steps: list[FlowStep]) -> FlowStage:
    return FlowStage(capitalised(text), tuple(excluded(step) for step in steps if step.removed != 0))


def _has_comparator(view: View, cohort: CohortSummary) -> bool:
    return any(each.comparator_only for each in view.spec.cohorts if each.name == cohort.name)


def _analysed(view: View, steps: list[FlowStep]) -> Iterator[FlowStage]:
    """Models that lose the same cases share their lines."""
    losses: dict[tuple[tuple[str, ...], int | None], list[str]] = {}
    for model in view.models:
        if own := [step for step in steps if step.model == model.name]:
            reasons = tuple(excluded(step) for step in own if step.removed != 0)
            losses.setdefault((reasons, own[-1].remaining), []).append(model.name)
    if len(losses) == 1:
        ((reasons, remaining),) = losses
        yield FlowStage(capitalised(f"{counted(remaining, view.unit)} analysed"), reasons)
    elif len(losses) > _MOST_LOSSES:
        sizes = [remaining for _, remaining in losses if remaining is not None]
        span = f"{count(min(sizes))} to {count(max(sizes))}" if len(sizes) == len(losses) else "A varying number of"
        yield FlowStage(f"{span} {view.unit} analysed, by model", ("No result from the model",))
    elif losses:
        by_models = {joined(models, most=2): loss for loss, models in losses.items()}
        lines = (f"{counted(left, view.unit)} analysed with {models}" for models, (_, left) in by_models.items())
        reasons = tuple(f"{line} ({models})" for models, (lost, _) in by_models.items() for line in lost)
        yield FlowStage("\n".join(map(capitalised, lines)), reasons)


def _branches(view: View, cohort: CohortSummary, model: str) -> Iterator[FlowBranch]:
    place = {"cohort": cohort.name, "model": model}
    reference = "Comparator" if _has_comparator(view, cohort) else "Reference"

    def branch(result: str, total: float | None, cells: list[float | None]) -> FlowBranch:
        lines = (f"{reference} {sign}: {count(cell)}" for sign, cell in zip("+−", cells, strict=True))
        return FlowBranch(f"{result}: {count(total)}", tuple(lines))

    for result, metrics in _RESULTS.items():
        rows = [view.one(analysis=catalogue.PERFORMANCE, **place, metric=metric) for metric in metrics]
        if not all(rows):
            return
        cells = [row.estimate for row in rows if row]
        known = [cell for cell in cells if cell is not None]
        yield branch(f"Test {result}", sum(known) if len(known) == len(cells) else None, cells)
    if any(step.removed != 0 for step in cohort.flow if step.model == model):
        whole, *parts = (
            view.one(analysis=catalogue.ACCOUNTING, **place, metric="no_result_rate", term=term)
            for term in ("", "events", "non_events")
        )
        cells = [(0 if row.n == 0 else row.numerator) if row else None for row in parts]
        yield branch("No result", whole.numerator if whole else None, cells)
