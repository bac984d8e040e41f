"""Reads one cohort's outcomes and predictions, and counts the cases that leave."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.errors import InputError, Problem, Problems
from reportgen.outcomes import assessor_for
from reportgen.results import CohortSummary, FlowStep
from reportgen.results.description import FlowKind
from reportgen.spec import CohortSpec, Endpoint, Model, Outcome, Rule, Spec
from reportgen.stats.sample import Design, Floats, Ints, Mask, present
from reportgen.stats.verification import EstimatedWeights
from reportgen.tables import Table

from .blank_follow_up import without_blanks
from .blank_rows import with_blank_rows
from .cases import Cases, case_of_readings, id_codes, id_frame
from .cohort import Cohort, Eligible, had_event
from .detection import selection as detection
from .detection.marks import Marking, Marks
from .equation import predict
from .outputs import read_predictions
from .rules import satisfies
from .sources import Sources
from .times import read_follow_up
from .values import read_outcome
from .weights import Weights, case_weights

_NO_RESULT: tuple[FlowKind, ...] = ("not_assessable", "abstained", "missing_prediction")


@dataclass(frozen=True)
class _Read:
    """What a table says of each case, whether or not it has a reference result."""

    cases: Cases
    patient: Ints | None
    outcome: Floats
    time: Floats | None
    row_outputs: dict[str, Floats]
    predictions: dict[str, Floats]
    markings: dict[str, Marking] = field(default_factory=dict)
    case: Ints | None = None
    incomplete: dict[str, Mask] = field(default_factory=dict)

    @property
    def verified(self) -> Mask:
        return present(self.outcome) if self.time is None else present(self.outcome) & present(self.time)


def select(
    sources: Sources, endpoint: Endpoint, declared: CohortSpec, marks: Marks | None = None
) -> tuple[Cohort, Cases]:
    """The cohort without its groups, and its eligible cases: those of the cohort, then those without a reference."""
    spec = sources.spec
    table, flow = sources.cohort_rows(declared)
    read = _read_marks(marks) if marks else _read(spec, table, endpoint, declared)
    weights = case_weights(spec, table, read.cases, read.verified, _calls(spec, endpoint, declared, read.predictions))
    weight = weights.final
    kept = read.verified & present(weight)
    if not kept.any():
        column = declared.recorded(endpoint.outcome).column
        message = f"no case of {declared.name!r} has a reference result in {column!r}"
        raise InputError(Problem(message, "Check the column, its codes and any weights.", key=sources.key(declared)))
    flow += _reference_steps(spec, len(table), read.verified, kept)

    order = _canonical_order(read, weight, kept)
    cases, outcome, time = (
        read.cases.choose(order),
        read.outcome[order],
        None if read.time is None else read.time[order],
    )
    design = Design(np.arange(len(order)) if read.patient is None else read.patient[order], weight[order])
    predictions = {name: values[order] for name, values in read.predictions.items()}
    assessable_rows = ~_marked(table, spec.not_assessable)
    assessable = cases.any(assessable_rows)
    for model in spec.models_for(endpoint):
        abstained = cases.any(assessable_rows & _marked(table.seen_by(model.name), model.abstained))
        flow += _no_result_steps(model.name, present(predictions[model.name]), assessable, abstained)
    summary = CohortSummary(
        name=declared.name,
        outcome=endpoint.name,
        cases=len(order),
        patients=design.patients,
        events=int(had_event(outcome, time, endpoint.horizon).sum()) if endpoint.outcome.positive else None,
        clustered=design.clustered,
        weighted=design.weighted,
        flow=tuple(flow),
        unmatched_predictions=sources.unmatched.get(declared.name, 0),
    )
    unused = {
        name: cases.rows_within(~present(outputs), present(predictions[name]))
        for name, outputs in read.row_outputs.items()
    }
    incomplete = {name: marked[order] for name, marked in read.incomplete.items()}
    cohort = Cohort(declared, summary, design, outcome, time, predictions, assessable, unused, incomplete)
    if marks:
        cohort = replace(cohort, detected=detection.detected(marks, read.markings, read.predictions, order))
    unverified = _canonical_order(read, weights.sampling, ~read.verified & present(weights.sampling))
    everyone = np.concatenate([order, unverified])
    if len(unverified):
        cohort = _with_eligible(spec, endpoint, cohort, read, weights, everyone)
    return cohort, read.cases.choose(everyone)


def _with_eligible(spec: Spec, endpoint: Endpoint, cohort: Cohort, read: _Read, weights: Weights, rows: Ints) -> Cohort:
    half_recorded = np.zeros(len(rows), bool)
    if read.time is not None and endpoint.outcome.blank_follow_up:
        half_recorded = (present(read.outcome) != present(read.time))[rows]
    patient = np.arange(len(rows)) if read.patient is None else read.patient[rows]
    predictions = {name: values[rows] for name, values in read.predictions.items()}
    eligible = Eligible(patient, weights.sampling[rows], predictions, half_recorded)
    estimated = None
    if weights.stratum is not None:
        final = np.where(read.verified, weights.final, 0)[rows]
        estimated = EstimatedWeights(patient, weights.stratum[rows], eligible.weight, final)
    summary = replace(cohort.summary, corrected=bool(spec.verification))
    return replace(cohort, summary=summary, eligible=eligible, estimated=estimated)


def _read(spec: Spec, table: Table, endpoint: Endpoint, declared: CohortSpec) -> _Read:
    models, outcome = spec.models_for(endpoint), declared.recorded(endpoint.outcome)
    problems, outputs = Problems(), {}
    for model in models:
        with problems.collect():
            outputs[model.name] = row_outputs(spec, table, model, endpoint, declared)
    with problems.collect():
        cases = Cases.of(table, spec)
        patient = _patients(table, spec, cases)
    with problems.collect():
        row_outcome = read_outcome(table, outcome)
    with problems.collect():
        time = read_follow_up(table, outcome) if outcome.time else None
    problems.raise_any()
    if time is not None:
        row_outcome, time = without_blanks(table, outcome, row_outcome, time)
        time = cases.same(time, table, outcome.time or "", "Give a case one time.")
    for model in models if case_of_readings(table, spec) else ():
        column = model.column or outcome.column
        cases.same(outputs[model.name], table, column, "Give the model's one result for the case on each of its rows.")
    predictions = {model.name: cases.by_rule(outputs[model.name], model.aggregation) for model in models}
    incomplete = {
        model.name: with_blank_rows(spec, cases, row_outcome, outputs[model.name], usable_rows(spec, table, model))
        for model in (models if spec.aggregate else ())
    }
    combined = combine_outcomes(spec, table, cases, row_outcome, outcome)
    return _Read(cases, patient, combined, time, outputs, predictions, incomplete=incomplete)


def _read_marks(marks: Marks) -> _Read:
    spec, table, problems = marks.spec, marks.cases, Problems()
    markings, scores = {}, {}
    for model in spec.models:
        with problems.collect():
            usable = usable_rows(spec, table, model)
            markings[model.name] = marks.of_model(model, usable)
            scores[model.name] = detection.case_scores(markings[model.name], model, usable)
    with problems.collect():
        outcome = detection.has_lesions(marks)
    with problems.collect():
        # Cases with one score can differ in their marks, so their ids settle their order.
        case = id_codes(id_frame(table, spec, marks.detection.case))
        patient = id_codes(id_frame(table, spec)) if spec.columns.patient else case
    problems.raise_any()
    return _Read(Cases.of(table, spec), patient, outcome, None, scores, scores, markings, case)


def _reference_steps(spec: Spec, rows: int, verified: Mask, kept: Mask) -> Iterator[FlowStep]:
    cases, with_reference, weighted = len(verified), int(verified.sum()), int(kept.sum())
    if spec.aggregate or rows > cases:
        yield FlowStep(kind="aggregated", removed=rows - cases, remaining=cases)
    kind: FlowKind = "unverified" if spec.verification else "missing_reference"
    yield FlowStep(kind=kind, removed=cases - with_reference, remaining=with_reference)
    if weighted < with_reference:
        yield FlowStep(kind="missing_weight", removed=with_reference - weighted, remaining=weighted)


def combine_outcomes(spec: Spec, table: Table, cases: Cases, values: Floats, outcome: Outcome) -> Floats:
    if spec.aggregate and spec.aggregate.outcome == "any":
        return cases.highest(values)
    remedy = "Correct them, or set `aggregate.outcome: any`."
    if spec.readers:
        remedy = "Give every reading of a case the same reference result, and every case an id of its own."
    return cases.same(values, table, outcome.column, remedy)


def row_outputs(spec: Spec, table: Table, model: Model, endpoint: Endpoint, cohort: CohortSpec) -> Floats:
    """What the model gave for each row. Rows that were not assessable, or on which it abstained, are not read."""
    usable, table = usable_rows(spec, table, model), table.seen_by(model.name)
    rows = table if usable.all() else table.take(usable)
    if model.equation:
        read = model.sign * predict(rows, model, endpoint)
    else:
        # A risk must be one, though a vote among frames later makes it a score.
        as_read = model.model_copy(update={"kind": next(m.kind for m in spec.models if m.name == model.name)})
        read = read_predictions(rows, as_read, cohort.recorded(endpoint.outcome) if model.column else endpoint.outcome)
    values = np.full((len(table), *read.shape[1:]), np.nan)
    values[usable] = read
    return values


def usable_rows(spec: Spec, table: Table, model: Model) -> Mask:
    return ~_marked(table, spec.not_assessable) & ~_marked(table.seen_by(model.name), model.abstained)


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


def _canonical_order(read: _Read, weight: Floats, kept: Mask) -> Ints:
    """The kept cases by patient and then by content, so that shuffling a table changes no sum and no resample."""
    rows = np.flatnonzero(kept)
    values = [
        read.outcome,
        weight,
        *read.predictions.values(),
        *(each for each in (read.time, read.case) if each is not None),
    ]
    keys = [column for array in values for column in np.atleast_2d(array[rows].T)]
    keys += [] if read.patient is None else [read.patient[rows]]
    # Each key costs a sort. One that is the same throughout decides nothing, nor does any after a unique patient.
    if read.patient is not None and np.bincount(keys[-1]).max(initial=0) == 1:
        keys = keys[-1:]
    return rows[np.lexsort([key for key in keys if (key != key[:1]).any()] or keys)]


def _no_result_steps(model: str, scored: Mask, assessable: Mask, abstained: Mask) -> list[FlowStep]:
    counts = np.bincount(np.select([scored, ~assessable, abstained], [3, 0, 1], 2), minlength=4)[:3]
    remaining = len(scored) - np.cumsum(counts)
    return [
        FlowStep(kind=kind, removed=int(counts[step]), remaining=int(remaining[step]), model=model)
        for step, kind in enumerate(_NO_RESULT)
    ]
