"""Reads one cohort's outcomes and predictions, and counts the cases that leave."""

import numpy as np

from reportgen.errors import InputError, Problem, Problems
from reportgen.outcomes import assessor_for
from reportgen.results import CohortSummary, FlowStep
from reportgen.results.description import FlowKind
from reportgen.spec import CohortSpec, Endpoint, Model, Outcome, Rule, Spec
from reportgen.stats.sample import Design, Floats, Ints, Mask, present
from reportgen.tables import Table

from .cases import Cases, id_codes, id_frame
from .cohort import Cohort, had_event
from .equation import predict
from .needs import outcome_in
from .rules import satisfies
from .sources import Sources
from .values import read_outcome, read_predictions, read_time
from .weights import case_weights

_NO_RESULT: tuple[FlowKind, ...] = ("not_assessable", "abstained", "missing_prediction")


def select(sources: Sources, endpoint: Endpoint, declared: CohortSpec) -> tuple[Cohort, Cases]:
    """The cohort without its groups, and the cases that it was made of."""
    spec, models = sources.spec, sources.spec.models_for(endpoint)
    table, flow = sources.cohort_rows(declared)
    outcome = outcome_in(declared, endpoint.outcome)
    assessable = ~_marked(table, spec.not_assessable)

    problems, outputs = Problems(), {}
    for model in models:
        with problems.collect():
            outputs[model.name] = row_outputs(spec, table, model, endpoint, declared)
    with problems.collect():
        cases = Cases.of(table, spec)
        patient = _patients(table, spec, cases)
    with problems.collect():
        row_outcome = read_outcome(table, outcome)
    problems.raise_any()

    if spec.aggregate:
        flow.append(FlowStep(kind="aggregated", removed=len(table) - len(cases), remaining=len(cases)))
    observed = combine_outcomes(spec, table, cases, row_outcome, outcome)
    time = (
        cases.same(read_time(table, outcome.time), table, outcome.time, "Give a case one time.")
        if outcome.time
        else None
    )
    predictions = {model.name: cases.by_rule(outputs[model.name], model.aggregation) for model in models}
    verified = present(observed) if time is None else present(observed) & present(time)
    weight = case_weights(spec, table, cases, verified, _calls(spec, endpoint, declared, predictions))

    kept = verified & present(weight)
    removed = int((~verified).sum())
    flow.append(
        FlowStep(
            kind="unverified" if spec.verification else "missing_reference",
            removed=removed,
            remaining=len(cases) - removed,
        )
    )
    if unweighted := int((verified & ~kept).sum()):
        flow.append(FlowStep(kind="missing_weight", removed=unweighted, remaining=int(kept.sum())))
    if not kept.any():
        message = f"no case of {declared.name!r} has a reference result in {outcome.column!r}"
        raise InputError(Problem(message, "Check the column, its codes and any weights.", key=sources.key(declared)))

    order = _canonical_order(
        kept, patient, [observed, weight, *predictions.values(), *([] if time is None else [time])]
    )
    cases = cases.choose(order)
    design = Design(np.arange(len(order)) if patient is None else patient[order], weight[order])
    predictions = {name: values[order] for name, values in predictions.items()}
    for model in models:
        abstained = cases.any(assessable & _marked(table, model.abstained))
        flow += _no_result_steps(model.name, present(predictions[model.name]), cases.any(assessable), abstained)
    summary = CohortSummary(
        name=declared.name,
        outcome=endpoint.name,
        cases=len(order),
        patients=design.patients,
        events=int(had_event(observed, time, endpoint.horizon)[kept].sum()) if outcome.positive else None,
        clustered=design.clustered,
        weighted=design.weighted,
        flow=tuple(flow),
        unmatched_predictions=sources.unmatched.get(declared.name, 0),
    )
    unused = {name: cases.rows_within(~present(outputs[name]), present(predictions[name])) for name in outputs}
    times = None if time is None else time[order]
    return Cohort(declared, summary, design, observed[order], times, predictions, cases.any(assessable), unused), cases


def combine_outcomes(spec: Spec, table: Table, cases: Cases, values: Floats, outcome: Outcome) -> Floats:
    if spec.aggregate and spec.aggregate.outcome == "any":
        return cases.highest(values)
    return cases.same(values, table, outcome.column, "Correct them, or set `aggregate.outcome: any`.")


def row_outputs(spec: Spec, table: Table, model: Model, endpoint: Endpoint, cohort: CohortSpec) -> Floats:
    """What the model gave for each row. Rows that were not assessable, or on which it abstained, are not read."""
    usable = ~_marked(table, spec.not_assessable) & ~_marked(table, model.abstained)
    rows = table if usable.all() else table.take(usable)
    if model.equation:
        read = model.sign * predict(rows, model, endpoint)
    else:
        read = read_predictions(rows, model, outcome_in(cohort, endpoint.outcome) if model.column else endpoint.outcome)
    values = np.full((len(table), *read.shape[1:]), np.nan)
    values[usable] = read
    return values


def _marked(table: Table, rule: Rule | None) -> Mask:
    return satisfies(table, [rule])[0] if rule else np.zeros(len(table), bool)


def _patients(table: Table, spec: Spec, cases: Cases) -> Ints | None:
    if not spec.columns.patient:
        return None
    return cases.highest(id_codes(id_frame(table, spec)).astype(float)).astype(np.intp)


def _calls(spec: Spec, endpoint: Endpoint, cohort: CohortSpec, predictions: dict[str, Floats]) -> Floats | None:
    """The first model's call for each case, where verification depends on it."""
    if not spec.verification:
        return None
    model = spec.models_for(endpoint)[0]
    calls = assessor_for(endpoint, model, cohort, spec.statistics).decisions(predictions[model.name])
    return None if calls is None else np.where(present(predictions[model.name]), calls, np.nan)


def _canonical_order(kept: Mask, patient: Ints | None, values: list[Floats]) -> Ints:
    """The kept cases by patient and then by content, so that shuffling a table changes no sum and no resample."""
    rows = np.flatnonzero(kept)
    keys = [column for array in values for column in array[rows].reshape(len(rows), -1).T]
    return rows[np.lexsort(keys if patient is None else [*keys, patient[rows]])]


def _no_result_steps(model: str, scored: Mask, assessable: Mask, abstained: Mask) -> list[FlowStep]:
    counts = np.bincount(np.select([scored, ~assessable, abstained], [3, 0, 1], 2), minlength=4)[:3]
    remaining = len(scored) - np.cumsum(counts)
    return [
        FlowStep(kind=kind, removed=int(counts[step]), remaining=int(remaining[step]), model=model)
        for step, kind in enumerate(_NO_RESULT)
    ]
