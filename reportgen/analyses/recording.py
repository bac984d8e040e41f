"""Turns measures into result rows. Every analysis is `analyse(study) -> Iterator[Recorded | Curve]`."""

import math
from dataclasses import dataclass

from reportgen.results import Estimate, Key
from reportgen.stats.measure import IntervalRule, Measured, NotEstimable


@dataclass(frozen=True)
class Recorded:
    """A row, with the rule that gives the interval for a claim on it, at any level."""

    row: Estimate
    interval: IntervalRule | None = None


def record(key: Key, measured: Measured, level: float) -> Recorded:
    if isinstance(measured, NotEstimable):
        return Recorded(Estimate(**key.key_fields, n=measured.n, events=measured.events, note=measured.reason))
    lower, upper = measured.interval(level) if measured.interval else (None, None)
    row = Estimate(
        **key.key_fields,
        estimate=float(measured.value),
        lower=finite(lower),
        upper=finite(upper),
        n=measured.n,
        events=measured.events,
        method=measured.method,
        note=measured.note,
        numerator=measured.numerator,
        patients=measured.patients,
        se=finite(measured.se),
        p_value=finite(measured.p_value),
        sparse=bool(measured.sparse),
    )
    return Recorded(row, measured.deciding)


def finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
