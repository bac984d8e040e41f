"""Chooses an axis's range and ticks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Literal

import altair as alt

from reportgen.report.charts import Axis

from ..text import width


@dataclass(frozen=True)
class Ruler:
    """An axis whose range is settled."""

    axis: Axis
    low: float
    high: float

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def clamp(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def position(self, field: str, start: float, end: float, axis: alt.Axis) -> alt.PositionFieldDef:
        """Places a field's values between two pixel positions."""
        kind: Literal["log", "linear"] = "log" if self.axis.log else "linear"
        scale = alt.Scale(type=kind, domain=[self.low, self.high], range=[start, end], nice=False)
        return alt.PositionFieldDef(field=field, type="quantitative", scale=scale, axis=axis)

    def ticks(self, length: float) -> tuple[list[float], str]:
        """Values whose labels have room along `length` pixels, and their d3 format."""
        unit = 100 if self.axis.percent else 1
        label = width(f"{max(-self.low, self.high) * unit:,.0f}", 10) + 22
        most = min(max(int(length / label), 2), 6)
        if self.axis.log and self.high / self.low > 6:
            return self._log_ticks(most + 1), ",~%" if self.axis.percent else ",~r"
        for pieces in count(most):
            step = _step(self.high - self.low, pieces)
            first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
            if first < last:
                break
        digits = max(-math.floor(math.log10(step * unit) + 1e-9), 0)
        values = [round(place * step, digits + 2) for place in range(first, last + 1)]
        return values, f",.{digits}{'%' if self.axis.percent else 'f'}"

    def _log_ticks(self, most: int) -> list[float]:
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        for leads in ((1, 2, 5), (1, 3), (1,)):
            values = [v for power in powers for lead in leads if self.holds(v := float(f"{lead}e{power}"))]
            if len(values) <= most:
                break
        return values[:: math.ceil(len(values) / most) or 1]


def ruler(axis: Axis, values: Iterable[float | None]) -> Ruler:
    """The declared range, or else one that holds all the values."""
    if axis.ticks:
        return Ruler(axis, -0.5, len(axis.ticks) - 0.5)
    shown = [v for v in values if v is not None and math.isfinite(v) and (v > 0 or not axis.log)] or [1.0]
    declared = axis.domain
    if declared and declared[0] < declared[1] and (declared[0] > 0 or not axis.log):
        return Ruler(axis, *declared)
    low, high = min(shown), max(shown)
    if axis.log:
        margin = max((high / low) ** 0.05, 1.05)
        return Ruler(axis, low / margin, high * margin)
    if math.isclose(low, high, abs_tol=1e-9):
        margin = abs(low) / 10 if abs(low) > 1e-6 else 0.1
        low, high = low - margin, high + margin
    step = _step(high - low, 10)
    return Ruler(axis, min(math.floor(low / step) * step, low), max(math.ceil(high / step) * step, high))


def _step(span: float, most: int) -> float:
    """The least round step that cuts the span into at most `most` pieces."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(lead * power for lead in (1, 2, 5, 10) if span / (lead * power) <= most + 0.5)
