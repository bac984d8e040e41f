"""Computes a declared equation on a table's rows."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from reportgen.errors import InputError, Problems, listing
from reportgen.spec import Endpoint, Model
from reportgen.spec.equation import Equation, Factor
from reportgen.stats.sample import Floats, present
from reportgen.stats.splines import spline_term
from reportgen.tables import Table

_COMPARE = {"above": np.greater, "at_least": np.greater_equal, "below": np.less, "at_most": np.less_equal}
# An equation is never certain. A risk that rounded to 0 or 1 would take its patient out of the calibration fits.
_RISK_RANGE = np.finfo(float).tiny, np.nextafter(1.0, 0.0)


def predict(table: Table, model: Model, endpoint: Endpoint) -> Floats:
    """The model's output as a column would hold it, with NaN where an input is missing and has no fill."""
    equation = model.equation
    assert equation is not None
    problems, inputs = Problems(), {}
    for column in equation.columns:
        with problems.collect():
            inputs[column] = read_input(table, equation, column)
    problems.raise_any()

    linear = np.full(len(table), equation.intercept)
    # Values that have no logarithm or root, or that overflow, are refused by the checks that follow.
    with np.errstate(all="ignore"):
        for term in equation.terms:
            with problems.collect():
                values = [_factor(table, equation, factor, inputs[factor.column]) for factor in term.factors]
                linear += term.coefficient * np.prod(values, axis=0)
        problems.raise_any()
        output = _linked(linear, equation, endpoint.horizon)
    complete = present(np.column_stack(list(inputs.values())))
    if (overflow := complete & ~(np.isfinite(linear) & np.isfinite(output))).any():
        message = f"the equation of {model.name!r} gives no finite number"
        raise InputError(table.problem(overflow, equation.columns[0], message, "Check its inputs' units."))
    return output


def read_input(table: Table, equation: Equation, column: str) -> Floats:
    """Numbers, or each row's position among the declared codes, with the declared fill."""
    fill = equation.fill.get(column)
    if column not in equation.categories:
        numbers = table.measurements(column)
        return numbers if fill is None else np.where(present(numbers), numbers, float(fill))
    codes = equation.categories[column]
    position = np.full(len(table), np.nan)
    for index, code in enumerate(codes):
        position[table.matches(column, (code,))] = index
    if (unknown := ~present(position) & ~table.missing(column)).any():
        found = listing(table.take(unknown).categories(column).dropna().unique(), most=5)
        remedy = f"Use one of {listing(codes)}, or add the code to the equation's `categories`."
        raise InputError(table.problem(unknown, column, f"the equation has no category {found}", remedy))
    return position if fill is None else np.where(present(position), position, codes.index(fill))


def check_indicators(tables: Sequence[Table], equation: Equation) -> None:
    """An input that is 0 or 1 in one cohort, and 1 or 2 in another, would shift every prediction there."""
    for column in (column for column in equation.columns if column not in equation.categories and len(tables) > 1):
        values = [table.numbers(column) for table in tables]
        codes = [set(np.unique(each[present(each)]).tolist()) for each in values]
        if {0, 1} in codes and {1, 2} in codes:
            place = codes.index({1, 2})
            message = "this input of the equation is 1 or 2 here, but 0 or 1 in another cohort"
            remedy = (
                "Code it one way. If 0, 1 and 2 are all meant, list them under the equation's `categories`, "
                "and write a term with `category: 1` and one with `category: 2`."
            )
            raise InputError(tables[place].problem(values[place] == 2, column, message, remedy))


def _factor(table: Table, equation: Equation, factor: Factor, x: Floats) -> Floats:
    if factor.category:
        value = np.isin(x, [equation.categories[factor.column].index(code) for code in factor.category]) * 1.0
    elif factor.bounds:
        value = np.all([_COMPARE[key](x, bound) for key, bound in factor.bounds.items()], axis=0) * 1.0
    else:
        value = _transformed(factor, x)
    if (undefined := present(x) & ~np.isfinite(value)).any():
        message = "the equation takes a logarithm or a power that this value does not have"
        remedy = "Correct the value, or give the term a `floor` or a `shift`."
        raise InputError(table.problem(undefined, factor.column, message, remedy))
    return np.where(present(x), value - (factor.centre or 0.0), np.nan)


def _transformed(factor: Factor, x: Floats) -> Floats:
    if factor.floor is not None:
        x = np.maximum(x, factor.floor)
    if factor.cap is not None:
        x = np.minimum(x, factor.cap)
    x = (x + (factor.shift or 0.0)) / (factor.divide_by or 1.0)
    if factor.log:
        x = np.log(x)
    if factor.knot is not None:
        x = np.maximum(x - factor.knot, 0.0)
    if factor.knots:
        x = spline_term(x, factor.knots, factor.basis, factor.normalised)
    return x if factor.power is None else x**factor.power


def _linked(linear: Floats, equation: Equation, horizon: float | None) -> Floats:
    output: Floats
    match equation.link:
        case "identity":
            output = linear
        case "log":
            output = np.exp(linear)
        case "logistic":
            output = 1 / (1 + np.exp(-linear))
        case "probit":
            output = np.vectorize(NormalDist().cdf, otypes=[float])(linear)
        case "cloglog":
            output = -np.expm1(-np.exp(linear))
        case "cox":
            baseline = equation.baseline_survival
            output = -np.expm1(np.log(baseline[horizon or min(baseline)]) * np.exp(linear))
    return output if equation.link in ("identity", "log") else np.clip(output, *_RISK_RANGE)
