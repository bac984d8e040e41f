"""Perturbations of the model's input, and evidence of what the model relies on."""

from typing import Literal

from pydantic import Field

from .base import Code, Column, SpecPart, Text


class Perturbation(SpecPart):
    """A change to the input whose scores the user supplies."""

    name: Text = Field(description="What the report calls it.")
    model: Text | None = Field(None, description="The model. The default is the first.")
    expect: Literal["invariant", "equivariant"] = Field(
        description="Whether the output should stay or move along."
    )
    evidence: Literal["preserved", "destroyed"] = Field(
        description="Whether the clinical evidence survives it."
    )
    columns: dict[Code, Column] = Field({}, description="For each severity, the column with the scores.")


class Reliance(SpecPart):
    """Per-case evidence of what the model relies on."""
