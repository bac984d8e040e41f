"""Restricted cubic splines."""

from collections.abc import Sequence

import numpy as np

from .sample import Floats


def spline_term(x: Floats, knots: Sequence[float], basis: int = 1, normalised: bool = True) -> Floats:
    """Non-linear term j = `basis` of a spline with knots t₁ … tₖ that is linear beyond the outer two.

    (x − tⱼ)₊³ − (x − tₖ₋₁)₊³ (tₖ − tⱼ)/(tₖ − tₖ₋₁) + (x − tₖ)₊³ (tₖ₋₁ − tⱼ)/(tₖ − tₖ₋₁), over (tₖ − t₁)² if
    normalised (Harrell, Regression Modeling Strategies; R's Hmisc::rcspline.eval).
    """
    own, inner, last = knots[basis - 1], knots[-2], knots[-1]
    first, second, third = (np.maximum(x - knot, 0.0) ** 3 for knot in (own, inner, last))
    term: Floats = first + (third * (inner - own) - second * (last - own)) / (last - inner)
    return term / ((last - knots[0]) ** 2 if normalised else 1.0)
