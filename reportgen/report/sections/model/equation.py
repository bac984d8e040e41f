"""A model that the spec declares as an equation, printed so that a reader can check it against its paper."""

from reportgen.report.blocks import Block, Facts, Table, Text
from reportgen.report.numbers import capitalised
from reportgen.report.prose import joined
from reportgen.results.terms import plain
from reportgen.spec import Model, Spec
from reportgen.spec.equation import Equation, Factor

_OUTPUTS = {
    "logistic": "1 / (1 + exp(−LP))",
    "probit": "Φ(LP), where Φ is the standard normal distribution function",
    "cloglog": "1 − exp(−exp(LP))",
    "cox": "1 − S₀^exp(LP)",
    "identity": "LP",
    "log": "exp(LP)",
}
_SPLINE_NOTE = (
    "Spline term j of x, with knots t(1) to t(k), is c(j) − c(k−1) × (t(k) − t(j)) / (t(k) − t(k−1)) + "
    "c(k) × (t(k−1) − t(j)) / (t(k) − t(k−1)), where c(j) = max(x − t(j), 0)³. Unless marked as unscaled, it "
    "is divided by (t(k) − t(1))²."
)


def blocks(model: Model, spec: Spec) -> list[Block]:
    equation = model.equation
    if equation is None:
        return []
    rows = [("Intercept", _number(equation.intercept))] if equation.intercept else []
    for term in equation.terms:
        product = " × ".join(_factor(factor, spec) for factor in term.factors)
        rows.append((product, _number(term.coefficient)))
    notes = (
        ["A condition in square brackets is 1 where it holds and 0 elsewhere."]
        if (any(factor.category or factor.bounds for factor in equation.factors))
        else []
    ) + ([_SPLINE_NOTE] if any(factor.knots for factor in equation.factors) else [])
    table = Table(
        f"equation/{model.name}",
        f"Equation of the model “{model.name}”. The linear predictor (LP) is the sum of each term times its "
        "coefficient.",
        ("Term", "Coefficient"),
        tuple(rows),
        notes=tuple(notes),
    )
    return [table, Facts(tuple(_facts(equation, model, spec)))]


def _facts(equation: Equation, model: Model, spec: Spec) -> list[tuple[str, Text]]:
    output = {"probability": "Predicted risk", "value": "Predicted value"}.get(model.kind, "Score")
    facts: list[tuple[str, Text]] = [(output, _OUTPUTS[equation.link])]
    if equation.baseline_survival:
        unit = next((end.outcome.unit for end in spec.endpoints if end.outcome.unit), None)
        at = [
            f"{plain(survival)} at " + (f"{plain(time)} {unit}" if unit else f"time {plain(time)}")
            for time, survival in equation.baseline_survival.items()
        ]
        facts.append(("Baseline survival S₀", joined(at)))
    if equation.categories:
        codes = [f"{spec.label(column)}: {', '.join(codes)}" for column, codes in equation.categories.items()]
        facts.append(("Categories", capitalised("; ".join(codes))))
    facts.append(("Missing inputs", _missing_rule(equation, spec)))
    if equation.citation:
        facts.append(("Published in", equation.citation))
    return facts


def _missing_rule(equation: Equation, spec: Spec) -> str:
    is_imputed = spec.imputation or spec.columns.imputation
    fate = "has it imputed in this study" if is_imputed else "gets no prediction"
    if not equation.fill:
        return f"A case with a missing input {fate}."
    fills = joined(f"{spec.label(column)} is taken as {value}" for column, value in equation.fill.items())
    others = len(equation.fill) < len(equation.columns)
    return f"Where missing, {fills}." + (f" A case that lacks any other input {fate}." if others else "")


def _factor(factor: Factor, spec: Spec) -> str:
    name = spec.label(factor.column)
    if factor.category:
        text = f"[{name} is {joined(factor.category, word='or')}]"
    elif factor.bounds:
        ends = joined(f"{key.replace('_', ' ')} {_number(bound)}" for key, bound in factor.bounds.items())
        text = f"[{name} is {ends}]"
    else:
        text = _transformed(factor, name)
    return f"({_plus(text, -factor.centre)})" if factor.centre else text


def _transformed(factor: Factor, name: str) -> str:
    text = name
    if factor.floor is not None:
        text = f"max({text}, {_number(factor.floor)})"
    if factor.cap is not None:
        text = f"min({text}, {_number(factor.cap)})"
    if factor.shift:
        text = f"({_plus(text, factor.shift)})"
    if factor.divide_by:
        text = f"({text} / {_number(factor.divide_by)})"
    if factor.log:
        text = f"ln{text}" if factor.shift or factor.divide_by else f"ln({text})"
    if factor.knot is not None:
        text = f"max({_plus(text, -factor.knot)}, 0)"
    if factor.knots:
        kind = "spline" if factor.normalised else "unscaled spline"
        text = f"{kind} term {factor.basis} of {text} (knots {', '.join(map(_number, factor.knots))})"
    if factor.power is not None:
        text = f"({text})" if factor.log or factor.knots else text
        text += f"^{_number(factor.power)}"
    return text


def _plus(text: str, number: float) -> str:
    return f"{text} {'−' if number < 0 else '+'} {_number(abs(number))}"


def _number(value: float) -> str:
    return plain(value).replace("-", "−")
