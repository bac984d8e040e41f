"""Conditions on rows, written as data."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from .base import Code, Column, Several, SpecPart, invalid

_SYMBOLS = {
    "<": "below",
    "<=": "at_most",
    ">": "above",
    ">=": "at_least",
    "==": "is",
    "=": "is",
    "!=": "is_not",
}

Comparison = Literal["is", "is_not", "below", "at_most", "above", "at_least", "missing", "present"]
ORDERINGS = ("below", "at_most", "above", "at_least")


class Rule(SpecPart):
    """A condition on one column."""

    column: Column = Field(description="The column that is tested.")
    comparison: Annotated[Comparison, BeforeValidator(lambda word: _SYMBOLS.get(str(word), word))] = Field(
        "is", description='How the cell is compared with the value. Quoted symbols such as ">=" work too.'
    )
    value: Several[Code] = Field(
        (),
        description="A number, a date (YYYY-MM-DD) or a code. `is` and `is_not` also take a list of codes.",
    )

    @model_validator(mode="after")
    def _value_fits_comparison(self) -> Self:
        if self.comparison in ("missing", "present"):
            if self.value:
                raise invalid(f"`{self.comparison}` takes no value", "Remove `value`.")
        elif not self.value or (self.comparison in ORDERINGS and len(self.value) > 1):
            raise invalid(f"`{self.comparison}` needs one value", "Write it as in `value: 18`.")
        return self
