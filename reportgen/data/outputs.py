"""Reads a model's outputs, and turns percentages, logits and survival probabilities into risks."""

from collections.abc import Sequence

import numpy as np

from reportgen.errors import listing
from reportgen.spec import Model, Outcome
from reportgen.stats.sample import Floats
from reportgen.tables import Table

from .values import class_positions, refuse, yes_or_no

# Probabilities that were rounded to two decimals can miss one by this much for each class.
_ROUNDING = 0.005
_ENOUGH_TO_TELL_LOGITS = 20


def read_predictions(table: Table, model: Model, outcome: Outcome) -> Floats:
    """The values of `Sample.prediction` from the model's column or columns, with NaN where there is none."""
    if model.column is None:
        return _class_probabilities(table, model, [model.columns[code] for code in outcome.classes])
    if model.kind != "label":
        return model.sign * _scores(table, model, model.column)
    if outcome.classes:
        return class_positions(table, model.column, outcome.classes)
    negative = model.negative if model.positive or model.negative else outcome.negative
    return yes_or_no(table, model.column, model.positive or outcome.positive, negative, (), "model")


def _scores(table: Table, model: Model, column: str) -> Floats:
    if model.given_as == "softmax":
        return _softmax_of_list(table, column)
    values = _numbers(table, model, [column])[:, 0]
    if model.given_as == "logit":
        given = values[~np.isnan(values)]
        if len(given) >= _ENOUGH_TO_TELL_LOGITS and ((given >= 0) & (given <= 1)).all():
            message = "`given_as: logit` is set, but every value lies between 0 and 1, as a risk does"
            refuse(table, ~np.isnan(values), column, message, "Remove `given_as`.")
        if _is_one_of_two(table, column, values):
            message = "this is one of two opposite logits, whose own logistic is not the model's risk"
            refuse(table, ~np.isnan(values), column, message, "Write `given_as: softmax`.")
        return _softmax(np.column_stack([np.zeros(len(values)), values]))[:, 1]
    # Rounded, so that 1 − 0.9 is the 0.1 that a threshold is written as.
    return np.round(1 - values, 15) if model.given_as == "complement" else values


def _class_probabilities(table: Table, model: Model, columns: Sequence[str]) -> Floats:
    values = _numbers(table, model, columns)
    missing = np.isnan(values)
    off = missing.any(axis=1)
    if model.given_as in ("logit", "softmax"):
        values = _softmax(values)
    off |= np.abs(np.nansum(values, axis=1) - 1) > min(_ROUNDING * len(columns), 0.02) + 1e-9
    message = f"the probabilities in {listing(columns)} do not sum to one"
    refuse(table, off & ~missing.all(axis=1), columns[0], message, "Give every class's probability, unrounded.")
    return values


def _numbers(table: Table, model: Model, columns: Sequence[str]) -> Floats:
    is_risk = model.kind == "probability" and model.given_as in ("risk", "complement")
    values = np.column_stack([(table.numbers if is_risk else table.measurements)(column) for column in columns])
    if model.percent and not (signed := np.array([table.has_percent_signs(column) for column in columns])).all():
        if not (values > 1).any():
            message = "`percent: true` is set, but no risk is above 1"
            refuse(table, ~np.isnan(values[:, 0]), columns[0], message, "Remove `percent`.")
        # Rounded, so that 29 becomes the 0.29 that a threshold is written as.
        values = np.where(signed, values, np.round(values / 100, 15))
    if is_risk:
        for column, risks in zip(columns, values.T, strict=True):
            refuse(table, (risks < 0) | (risks > 1), column, "a risk lies outside 0 to 1", _range_remedy(risks))
    return values


def _range_remedy(values: Floats) -> str:
    outside = values[(values < 0) | (values > 1)]
    if len(np.unique(outside)) <= 2 and len(outside) < len(values) / 10:
        return "Correct the cell. If it stands for no result, list it under the cohort's `format.missing`."
    if (outside < 0).any():
        return (
            "If these are logits, set the model's `given_as: logit`, or `given_as: softmax` where there is one for "
            "each class. If they only rank, set `kind: score`."
        )
    return "If risks run from 0 to 100, set the model's `percent: true`. If they only rank, set `kind: score`."


def _softmax(logits: Floats) -> Floats:
    # Imported here, since `check` on an ordinary table needs no SciPy.
    from scipy.special import softmax

    return np.asarray(softmax(logits, axis=1))


def _softmax_of_list(table: Table, column: str) -> Floats:
    items = table.item_columns(column)
    if column not in items:
        remedy = 'Name one item of a list of logits, as in `"logits[1]"`. For a single logit write `given_as: logit`.'
        refuse(table, ~table.missing(column), column, "a softmax needs every class's logit", remedy)
        return table.numbers(column)
    return _softmax(np.column_stack(list(map(table.numbers, items))))[:, items.index(column)]


def _is_one_of_two(table: Table, column: str, values: Floats) -> bool:
    """The logits of a two-class head move against each other. Those of two findings do not."""
    others = [item for item in table.item_columns(column) if item != column]
    if len(others) != 1:
        return False
    other = table.numbers(others[0])
    both = ~np.isnan(values + other)
    return bool(both.sum() > 1 and np.var((values + other)[both]) < np.var((values - other)[both]) / 4)
