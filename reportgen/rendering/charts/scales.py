"""Settles an axis's range, so that marks which run off it can be drawn as such."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from reportgen.report.charts import Axis

from ..text import width
from .sketch import Spec

_ROUND_DIGITS = ((1,), (2, 5), (1.5, 3, 7), (1.2, 1.4, 4, 6, 8), (1.1, 1.3, 2.5, 9), (1.05, 9.5))
_ENOUGH_TICKS = 4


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

    def share(self, value: float) -> float:
        """How far along a value lies: 0 at the low end and 1 at the high end."""
        if self.axis.log:
            return math.log(max(value, self.low / 2) / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def position(self, field: str, start: float, end: float, axis: Spec | None) -> Spec:
        """Places a field's values between two pixel positions."""
        kind = "log" if self.axis.log else "linear"
        scale = {"type": kind, "domain": [self.low, self.high], "range": [start, end], "nice": False}
        return {"field": field, "type": "quantitative", "scale": scale, "axis": axis}

    def guide(self, length: float, **look: Any) -> Spec:
        """An axis of `length` pixels. Vega chooses the ticks, and drops labels that would collide."""
        if self.axis.doubling:
            powers = range(math.ceil(math.log2(self.low)), math.floor(math.log2(self.high)) + 1)
            step = math.ceil(len(powers) / max(length // 24, 2)) or 1
            fractions = "datum.value < 1 ? '1/' + round(1 / datum.value) : datum.value"
            return dict(values=[2.0**power for power in powers if power % step == 0], labelExpr=fractions, **look)
        if self.axis.log:
            # Given a count as well, Vega would drop every other one of these.
            return dict(values=self._round_ratios(length), format=",~%" if self.axis.percent else ",~r", **look)
        most = min(max(round(length / 42), 3), 6)
        if self.axis.mirrored:
            look["labelExpr"] = "replace(datum.label, '−', '')"
        if self.axis.difference:
            look["labelExpr"] = "replace(datum.label, '%', '')"
        return dict(
            tickCount=max(min(most, int(self.high - self.low)), 1) if self.axis.whole else most,
            format=",%" if self.axis.percent else ",f",
            **look,
        )

    def _round_ratios(self, length: float) -> list[float]:
        """Vega labels too few ticks of a short logarithmic axis. The roundest values get a place first."""
        powers = range(math.floor(math.log10(self.low)), math.floor(math.log10(self.high)) + 1)
        ticks: list[float] = []
        for digits in _ROUND_DIGITS:
            values = (float(f"{digit}e{power}") for power in powers for digit in digits)
            for value in sorted(filter(self.holds, values), key=lambda value: abs(math.log(value))):
                if all(self._are_apart(value, tick, length) for tick in ticks):
                    ticks.append(value)
            if len(ticks) >= _ENOUGH_TICKS:
                break
        if len(ticks) < _ENOUGH_TICKS - 1:
            ticks = max(ticks, self._even_steps(length), key=len)
        return sorted(ticks) or [self.low, self.high]

    def _even_steps(self, length: float) -> list[float]:
        """A range as narrow as 3.5 to 4.4 holds few round ratios, but is nearly linear."""
        unit = 10.0 ** math.floor(math.log10(self.high - self.low) - 1)
        for step in (unit * times for times in (1, 2, 5, 10, 20, 50)):
            places = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
            values = [float(f"{place * step:.10g}") for place in places]
            if all(self._are_apart(*pair, length) for pair in pairwise(values)):
                return values
        return []

    def _are_apart(self, one: float, other: float, length: float) -> bool:
        scale, sign = (100, "%") if self.axis.percent else (1, "")
        labels = width(f"{scale * one:,g}{sign}{scale * other:,g}{sign}", 10)
        return abs(self.share(one) - self.share(other)) * length >= labels / 2 + 12


def ruler(axis: Axis, values: Iterable[float | None]) -> Ruler:
    """The declared range, or else one that holds all the values with a margin that does not cross 0 or 100%."""
    if axis.ticks:
        return Ruler(axis, -0.5, len(axis.ticks) - 0.5)
    shown = [v for v in values if v is not None and math.isfinite(v) and (v > 0 or not axis.log)] or [1.0]
    declared = axis.domain
    if declared and declared[0] < declared[1] and (declared[0] > 0 or not axis.log):
        return Ruler(axis, *declared)
    low, high = min(shown), max(shown)
    if axis.log:
        factor = max((high / low) ** 0.05, 1.05)
        return Ruler(axis, low / factor, high * factor)
    margin = (high - low) / 20
    if math.isclose(low, high, abs_tol=1e-9):
        margin = abs(low) / 10 if abs(low) > 1e-6 else 0.1
    floor, ceiling = 0 if low >= 0 else -math.inf, 1 if high <= 1 else math.inf
    return Ruler(axis, max(low - margin, floor), min(high + margin, ceiling))
