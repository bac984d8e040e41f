"""A published model, declared by its coefficients."""

from .base import SpecPart


class Equation(SpecPart):
    """A model's equation, as data."""

    @property
    def columns(self) -> tuple[str, ...]:
        return ()
