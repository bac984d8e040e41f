"""Interval rules as JSON, and back.

>>> to_data(Wilson(0.9, 50))
{'kind': 'wilson', 'p': 0.9, 'n': 50}
>>> from_data({"kind": "wilson", "p": 0.9, "n": 50}) == Wilson(0.9, 50)
True
"""

import math
from dataclasses import fields
from functools import cache
from typing import Any, get_type_hints

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from . import maps
from .binomial import ClopperPearson, KornGraubard, Wilson
from .bootstrap import Percentiles
from .calibration_curve import InvertedDistance
from .case_mix import PriceBonett
from .detection.operating_point import FurtherCount
from .discrimination import Lowered
from .intervals import FurtherCase, Mapped, Quoted, Skewed, Squared, Wald
from .latent.limits import RefitLimits
from .latent.stability import Largest, PsiLimits
from .mover import MoverRatio, MoverSum
from .ordered_pairs import NewcombeScore
from .paired import GrowingVariance, Tango
from .reader_intervals import Widest
from .rubin import Rubin, Studentised
from .rule import IntervalRule
from .site_effect import Cautious
from .verification import Scaled

KINDS: dict[str, type[Any]] = {
    "wald": Wald,
    "skewed": Skewed,
    "further_case": FurtherCase,
    "further_count": FurtherCount,
    "mapped": Mapped,
    "squared": Squared,
    "quoted": Quoted,
    "wilson": Wilson,
    "tango": Tango,
    "growing_variance": GrowingVariance,
    "clopper_pearson": ClopperPearson,
    "korn_graubard": KornGraubard,
    "mover_sum": MoverSum,
    "mover_ratio": MoverRatio,
    "newcombe_score": NewcombeScore,
    "lowered": Lowered,
    "percentiles": Percentiles,
    "inverted_distance": InvertedDistance,
    "price_bonett": PriceBonett,
    "scaled": Scaled,
    "rubin": Rubin,
    "studentised": Studentised,
    "widest": Widest,
    "cautious": Cautious,
    "psi": PsiLimits,
    "largest": Largest,
    "refit": RefitLimits,
    "affine": maps.Affine,
    "exp": maps.Exp,
    "expit": maps.Expit,
    "square_root": maps.SquareRoot,
    "reciprocal": maps.Reciprocal,
    "post_test_risk": maps.PostTestRisk,
    "dice_from_jaccard": maps.DiceFromJaccard,
    "correlation_from_odds": maps.CorrelationFromOdds,
}
"""Stored files hold these names, so they outlast any renaming of the classes."""
_NAMES = {kind: name for name, kind in KINDS.items()}


def to_data(rule: IntervalRule) -> dict[str, Any]:
    """Strict JSON: a field at its default is left out, and an infinite number is the text "inf" or "-inf"."""
    data: dict[str, Any] = _plain(rule)
    return data


def from_data(data: object) -> IntervalRule:
    """Raises ValueError for anything that `to_data` could not have written."""
    rule = _built(data)
    if not isinstance(rule, IntervalRule):
        raise ValueError("this is no interval rule")
    return rule


def _plain(value: Any) -> Any:
    if isinstance(value, IntervalRule | maps.Map):
        kind = type(value)
        name = _NAMES[kind]
        given = [field.name for field in fields(KINDS[name]) if getattr(value, field.name) != field.default]
        return {"kind": name} | {field: _plain(getattr(value, field)) for field in given}
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def _built(data: object) -> Any:
    if isinstance(data, list):
        return [_built(each) for each in data]
    if not isinstance(data, dict):
        return data
    if not (kind := KINDS.get(str(data.get("kind")))):
        raise ValueError(f"no interval rule is of the kind {data.get('kind')!r}")
    checks = _checks(str(data["kind"]))
    try:
        return kind(
            **{name: checks[name].validate_python(_built(each)) for name, each in data.items() if name != "kind"}
        )
    except (KeyError, TypeError) as error:
        raise ValueError(f"a rule of the kind {data['kind']!r} has other fields than these") from error


@cache
def _checks(name: str) -> dict[str, TypeAdapter[Any]]:
    config = ConfigDict(arbitrary_types_allowed=True)
    return {field: TypeAdapter(hint, config=config) for field, hint in get_type_hints(KINDS[name]).items()}
