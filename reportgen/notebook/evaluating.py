"""`evaluate`: from outcomes and predictions to a spec and its table, and on through the pipeline."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, suggestion
from reportgen.pipeline.jobs import run_study
from reportgen.spec import Spec
from reportgen.spec.outcome import OutcomeKindName
from reportgen.spec.starter import Keys
from reportgen.tables import as_pandas

from .columns import Columns, Values, wrong_call
from .outcomes import codes, holds_models, model_keys, outcome_keys
from .results import InteractiveResults

COHORT = "Validation"
_BUILT_HERE = ("outcome", "outcomes", "models", "cohorts", "columns", "subgroups")
_OTHER_NAMES = {"sample_weight": "weight", "pos_label": "positive", "labels": "classes", "subgroups": "groups"}
_ON_KEYS = (
    "In `evaluate`, a key of the spec is an argument, as in `independent_rows=True`; one of a model goes in "
    '`model={"percent": True}`, and `cuts` are given as `cuts={"age": [65]}`.'
)


def evaluate(
    outcome: Values,
    prediction: Values | Mapping[str, Values],
    *,
    threshold: float | Mapping[str, float] | None = None,
    groups: Mapping[str, Values] | Values = None,
    cuts: Mapping[str, float | Sequence[float]] | None = None,
    patient: Values = None,
    site: Values = None,
    date: Values = None,
    weight: Values = None,
    kind: OutcomeKindName | None = None,
    positive: Any = None,
    negative: Any = None,
    classes: Any = None,
    time: Values = None,
    horizon: float | Sequence[float] | None = None,
    competing: Any = None,
    unit: str | None = None,
    tolerance: float | None = None,
    model: Mapping[str, Any] | None = None,
    data: Any = None,
    **keys: Any,
) -> InteractiveResults:
    """Validates predictions against what happened.

        results = reportgen.evaluate(y, model.predict_proba(X), threshold=0.3, groups={"sex": sex})

    `outcome` and `prediction` hold one value for each case: lists, NumPy arrays, pandas or Polars series, or names of
    columns of `data`. `prediction` may be a matrix, with a column for each class or horizon, or a dict of models.
    With `time` and `horizon`, the outcome is an event's status and the prediction its risk by the horizon.

    `groups` gives subgroups by name, and `cuts` the cut points of those that are numbers. `patient` makes intervals
    allow for repeated patients. `model` holds further keys of each model, such as `{"given_as": "logit"}`. Any other
    argument is a key of the spec, such as `title` or `claims`.
    """
    _check_names(keys)
    if data is not None and as_pandas(data) is None:
        raise wrong_call(f"`data` must be a DataFrame, not a {type(data).__name__}", "Pass `pandas.DataFrame(data)`.")
    table = Columns(as_pandas(data))
    if isinstance(outcome, np.ndarray) and len(outcome.dtype.names or ()) == 2 and time is None:
        # scikit-survival keeps the status and the time in one array.
        outcome, time = (outcome[name] for name in outcome.dtype.names or ())
    if (time is None) != (horizon is None):
        remedy = "Give both: each case's follow-up, and the time for which the risks are predicted."
        raise wrong_call("a time to an event needs `time` and `horizon`", remedy)

    truth = table.series(outcome, "outcome")
    given: Keys = {"column": table.add(truth, "outcome"), "kind": kind, "unit": unit, "tolerance": tolerance}
    coded = {"positive": positive, "negative": negative, "competing": competing, "classes": classes}
    given |= {key: codes(values) for key, values in coded.items()}
    if time is not None:
        given |= {
            "time": table.add(table.series(time, "time"), "time"),
            "horizon": np.ravel(np.asarray(horizon)).tolist(),
        }
    given = {key: value for key, value in given.items() if value}
    outputs = _outputs(prediction, truth, table, by_horizon=len(given.get("horizon", ())) > 1)
    described = outcome_keys(truth, next(iter(outputs.values())), given)
    models = [
        {"name": name, **model_keys(name, output, truth, given, described, table)} for name, output in outputs.items()
    ]
    roles = {"patient": patient, "site": site, "date": date, "weight": weight}
    spec = {
        "title": "Validation",
        "outcome": described,
        "columns": {role: table.add(table.series(v, role), role) for role, v in roles.items() if v is not None},
        "models": [each | dict(model or {}) for each in _with_thresholds(models, threshold)],
        "cohorts": [{"name": COHORT, "role": "target"}],
        "subgroups": _subgroups(groups, cuts or {}, table),
    }
    table.add_named_in([*keys.values(), *(model or {}).values()])
    cases = table.frame
    try:
        return InteractiveResults.of(run_study(spec | keys, cases, None), cases)
    except InputError as error:
        *first, last = error.problems
        raise InputError(*first, replace(last, remedy=f"{last.remedy} {_ON_KEYS}")) from None


def _check_names(keys: Keys) -> None:
    allowed = [key for key in Spec.model_fields if key not in _BUILT_HERE]
    for name, value in keys.items():
        if name in allowed and (name != "labels" or isinstance(value, Mapping)):
            continue
        if name in _OTHER_NAMES:
            remedy = f"Did you mean {_OTHER_NAMES[name]!r}?"
        elif name in _BUILT_HERE:
            remedy = "To write that part of the spec yourself, call `reportgen.run(spec, tables=frame)`."
        else:
            remedy = suggestion(name, [*list(inspect.signature(evaluate).parameters)[:-1], *allowed])
        raise wrong_call(f"there is no argument {name!r}", remedy)


def _outputs(prediction: Values, truth: pd.Series, table: Columns, by_horizon: bool) -> dict[str, pd.DataFrame]:
    if isinstance(prediction, Mapping):
        if not prediction:
            raise wrong_call("`prediction` is empty", "Give each model's predictions under its name.")
        return {str(name): table.matrix(values, f"prediction[{name!r}]") for name, values in prediction.items()}
    if _are_column_names(prediction, table):
        return {name: table.matrix(name, "prediction") for name in prediction}
    output = table.matrix(prediction, "prediction")
    if not by_horizon and holds_models(output, truth):
        return {str(name): values.to_frame() for name, values in output.items()}
    header = output.columns[0]
    return {header if output.shape[1] == 1 and isinstance(header, str) and header.strip() else "model": output}


def _are_column_names(values: Values, table: Columns) -> bool:
    if table.data is None or not isinstance(values, list | tuple):
        return False
    return len(values) != len(table.data) and all(isinstance(value, str) for value in values)


def _with_thresholds(models: list[Keys], threshold: float | Mapping[str, float] | None) -> list[Keys]:
    """One threshold holds for every model that can have one: a label has been through its own."""
    names = [model["name"] for model in models]
    if isinstance(threshold, Mapping):
        if unknown := [name for name in threshold if name not in names]:
            raise wrong_call(f"`threshold` names {unknown[0]!r}, which is no model", suggestion(unknown[0], names))
        by_name = dict(threshold)
    elif threshold is not None and np.ndim(threshold):
        remedy = 'Give the frozen one as `threshold`, and others as `model={"thresholds": [0.1, 0.2]}`.'
        raise wrong_call("`threshold` is one number", remedy)
    else:
        takers = [model["name"] for model in models if model["kind"] != "label"]
        by_name = {} if threshold is None else dict.fromkeys(takers, threshold)
    # float32(0.3) is meant as 0.3, and a column of that type is read so too.
    return [
        model | ({"threshold": str(by_name[model["name"]])} if model["name"] in by_name else {}) for model in models
    ]


def _subgroups(groups: Values, cuts: Mapping[str, float | Sequence[float]], table: Columns) -> list[Keys]:
    if groups is None:
        by_name = {}
    elif isinstance(groups, Mapping):
        by_name = {str(name): table.series(values, f"groups[{name!r}]") for name, values in groups.items()}
    elif _are_column_names(groups, table):
        by_name = {name: table.series(name, "groups") for name in groups}
    else:
        found = table.matrix(groups, "groups").items()
        by_name = {name if isinstance(name, str) else f"group {name or ''}".strip(): values for name, values in found}
    if unknown := [name for name in cuts if name not in by_name]:
        raise wrong_call(f"`cuts` names {unknown[0]!r}, which is not in `groups`", suggestion(unknown[0], by_name))
    return [
        {"column": table.add(values, name, keep_own_name=False)}
        | ({"cuts": np.ravel(cuts[name]).tolist()} if name in cuts else {})
        for name, values in by_name.items()
    ]
