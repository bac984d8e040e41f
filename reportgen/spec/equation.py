"""A published model, declared by its coefficients. Nothing in it is evaluated as an expression."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from reportgen.errors import Problem

from .base import Code, Column, Fraction, Number, Positive, Several, SpecPart, Text, Whole, invalid

if TYPE_CHECKING:
    from .model import Model
    from .study import Spec

Link = Literal["logistic", "probit", "cloglog", "cox", "identity", "log"]
RISK_LINKS = ("logistic", "probit", "cloglog", "cox")
BOUNDS = ("above", "at_least", "below", "at_most")
_SHAPING = ("floor", "cap", "shift", "divide_by", "log", "knot", "knots", "power")


class Factor(SpecPart):
    """One input, as a 0-or-1 indicator or as a number that is transformed in the order of these keys."""

    column: Column = Field(description="The column with the input.")
    category: Several[Code] = Field((), description="Makes it 1 for these codes and 0 for the others.")
    above: Number | None = Field(None, description="Makes it 1 where the input is above this, else 0.")
    at_least: Number | None = Field(None, description="Makes it 1 where the input is at least this, else 0.")
    below: Number | None = Field(None, description="Makes it 1 where the input is below this, else 0.")
    at_most: Number | None = Field(None, description="Makes it 1 where the input is at most this, else 0.")
    floor: Number | None = Field(None, description="Smaller inputs are raised to this.")
    cap: Number | None = Field(None, description="Larger inputs are lowered to this.")
    shift: Number | None = Field(None, description="Added to the input.")
    divide_by: Positive | None = Field(None, description="What it is then divided by, as in 10 for decades.")
    log: bool = Field(False, description="True to take the natural logarithm.")
    knot: Number | None = Field(None, description="Takes the excess over this knot, or 0 below it.")
    knots: tuple[Number, ...] = Field((), description="The rising knots of a restricted cubic spline.")
    basis: Whole = Field(1, ge=1, description="Which non-linear term of that spline: 1 for x′, 2 for x″.")
    normalised: bool = Field(
        True, description="Whether that term is divided by the squared span of the knots, as in R's rms."
    )
    power: Number | None = Field(None, description="The power that it is raised to, such as 2, 0.5 or -1.")
    centre: Number | None = Field(None, description="Subtracted last, such as the development mean.")

    @property
    def bounds(self) -> dict[str, float]:
        return {key: getattr(self, key) for key in BOUNDS if getattr(self, key) is not None}

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        shaped = any(getattr(self, key) is not Factor.model_fields[key].default for key in _SHAPING)
        if bool(self.category) + bool(self.bounds) + shaped > 1:
            raise invalid(
                "an input is a category, a band or a transformed number, and only one of them",
                "Keep one, and put the other under `times`.",
            )
        lower = [self.bounds[key] for key in ("above", "at_least") if key in self.bounds]
        upper = [self.bounds[key] for key in ("below", "at_most") if key in self.bounds]
        if len(lower) > 1 or len(upper) > 1 or (lower and upper and lower >= upper):
            raise invalid("a band has one lower end, below its one upper end", "Correct its ends.")
        if self.floor is not None and self.cap is not None and self.floor >= self.cap:
            raise invalid("`floor` must be below `cap`", "Swap or correct them.")
        return self

    @model_validator(mode="after")
    def _spline_is_whole(self) -> Self:
        if not self.knots:
            if self.basis != 1 or not self.normalised:
                raise invalid("`basis` and `normalised` describe a spline", "Add `knots`, or remove them.")
        elif self.knot is not None or any(a >= b for a, b in pairwise(self.knots)):
            raise invalid("a spline needs rising `knots` and no `knot`", "List the knots from low to high.")
        elif self.basis > len(self.knots) - 2:
            raise invalid(
                f"term {self.basis} of a spline needs at least {self.basis + 2} knots",
                "List every knot, the outer two included.",
            )
        return self


class Term(Factor):
    """A coefficient times an input, and times further inputs in an interaction."""

    coefficient: Number = Field(description="The published coefficient; the logarithm of a published ratio.")
    times: Several[Factor] = Field((), description="Further inputs that this one is multiplied by.")

    @property
    def factors(self) -> tuple[Factor, ...]:
        return (self, *self.times)


class Equation(SpecPart):
    """A linear predictor, and the link that turns it into the model's output."""

    link: Link = Field(
        description="For a risk: logistic, probit, cloglog or cox (also Fine–Gray). Else identity or log."
    )
    intercept: Number = Field(
        0.0, description="Added to the terms. For a centred Cox model, minus the mean linear predictor."
    )
    baseline_survival: dict[Positive, Fraction] = Field(
        {}, description="For `cox`: by horizon, one minus the risk where the linear predictor is 0."
    )
    terms: tuple[Term, ...] = Field(min_length=1, max_length=1000, description="The terms that are summed.")
    categories: dict[Column, Several[Code]] = Field(
        {}, description="Every code of each categorical input, with the reference. Any other is an error."
    )
    fill: dict[Column, Code] = Field(
        {}, description="The value that stands in for a missing input. Without one there is no prediction."
    )
    citation: Text | None = Field(None, description="Where the equation is printed.")

    @property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(factor for term in self.terms for factor in term.factors)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(factor.column for factor in self.factors))

    @model_validator(mode="after")
    def _baseline_fits_link(self) -> Self:
        if (self.link == "cox") != bool(self.baseline_survival):
            raise invalid(
                "`baseline_survival` goes with `link: cox`",
                "Give both, as in `baseline_survival: {5: 0.80}`, or neither.",
            )
        if any(a < b for (_, a), (_, b) in pairwise(sorted(self.baseline_survival.items()))):
            raise invalid("baseline survival rises with time", "Give survival, not risk, at each horizon.")
        return self

    @model_validator(mode="after")
    def _inputs_are_declared(self) -> Self:
        if unused := sorted({*self.categories, *self.fill} - set(self.columns)):
            raise invalid(f"no term reads {unused[0]!r}", "Remove it from `categories` and `fill`.")
        for factor in self.factors:
            if bool(factor.category) != (factor.column in self.categories):
                raise invalid(
                    f"{factor.column!r} needs both `category` in its terms and its codes in `categories`",
                    f"List every code, as in `categories: {{{factor.column}: [a, b, c]}}`.",
                )
            self._require_codes(factor.column, factor.category)
        for column, value in self.fill.items():
            if column in self.categories:
                self._require_codes(column, (value,))
            elif not _is_number(value):
                raise invalid(f"{column!r} is a number but is filled with {value!r}", "Give a number.")
        return self

    def _require_codes(self, column: str, codes: tuple[str, ...]) -> None:
        for code in codes:
            if code not in self.categories[column]:
                raise invalid(f"{code!r} is not a declared code of {column!r}", "Spell it as it is in `categories`.")


def problems(spec: "Spec") -> Iterator[Problem]:
    """Where an equation does not fit its model or the outcome."""
    for index, model in enumerate(spec.models):
        if model.equation and spec.endpoints:
            for message, remedy in _misfits(model.equation, model, spec):
                yield Problem(message, remedy, key=("models", index, "equation"))


def _misfits(equation: Equation, model: "Model", spec: "Spec") -> Iterator[tuple[str, str]]:
    horizons = [endpoint.horizon for endpoint in spec.endpoints]
    if model.kind == "label" or any(endpoint.outcome.classes for endpoint in spec.endpoints):
        yield "an equation gives one number, not a class", "Put the model's output in the table instead."
    elif model.kind != "score" and (model.kind == "probability") != (equation.link in RISK_LINKS):
        yield f"`link: {equation.link}` does not give a {model.kind}", "Change `link`, or the model's `kind`."
    elif model.kind != "score" and len(spec.outcomes) > 1:
        yield "an equation predicts one outcome", "Validate it in a spec with that `outcome` alone."
    elif model.kind == "probability" and len(horizons) > 1 and equation.link != "cox":
        yield "this equation gives one risk for several horizons", "Keep one horizon, or use `link: cox`."
    if model.percent:
        yield "an equation gives risks from 0 to 1", "Remove `percent`."
    if equation.link == "cox":
        for horizon in horizons:
            if horizon is None and len(equation.baseline_survival) > 1:
                yield "the outcome has no horizon to choose a baseline survival by", "Give only one."
            elif horizon is not None and horizon not in equation.baseline_survival:
                yield f"there is no baseline survival at {horizon:g}", "Add it under `baseline_survival`."


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False
