"""Grids for curves, coarse enough that no patient's own value can be read back from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .sample import Design, Floats, Ints

FEWEST = 5


@dataclass(frozen=True)
class Crowd:
    """Values in rising order, and whose they are."""

    values: Floats
    patient: Ints
    patients: int

    @classmethod
    def of(cls, values: Floats, design: Design) -> "Crowd":
        order = np.argsort(values)
        return cls(values[order], design.patient[order], design.patients)

    @property
    def inner_range(self) -> tuple[float, float] | None:
        """From the fifth lowest patient to the fifth highest, where there are ten."""
        if self.patients < 2 * FEWEST:
            return None
        ends = self.values[_enough(self.patient) - 1], self.values[-_enough(self.patient[::-1])]
        return float(min(ends)), float(max(ends))

    def width_around(self, value: float) -> float:
        """From the fifth patient at or below a value to the fifth at or above it; infinite if there is none."""
        through, start = np.searchsorted(self.values, value, "right"), np.searchsorted(self.values, value)
        down, up = _enough(self.patient[:through][::-1]), _enough(self.patient[start:])
        return float(self.values[start + up - 1] - self.values[through - down]) if down and up else math.inf

    def quantiles(self, groups: int) -> Floats:
        return np.unique(self.values[np.arange(1, groups) * len(self.values) // groups])

    def keep(
        self, cuts: Floats, fixed: Sequence[float] = (), repeats: bool = False, strictly_above: bool = False
    ) -> Floats:
        """The `fixed` cuts, and those others that leave five patients between neighbours and at each end.

        A value on a cut lies above it, unless `strictly_above`. With `repeats`, a cut may also have nobody
        between it and a neighbour.
        """
        cuts = np.union1d(cuts, fixed)
        is_fixed, places = (
            np.isin(cuts, fixed),
            np.searchsorted(self.values, cuts, "right" if strictly_above else "left"),
        )
        stops = np.append(places[is_fixed], len(self.values))
        kept, last = [], 0
        for cut, place, forced in zip(cuts, places, is_fixed, strict=True):
            gaps = self.patient[last:place], self.patient[place : stops[np.searchsorted(stops, place)]]
            if forced or all(_enough(gap) or (repeats and not len(gap)) for gap in gaps):
                kept.append(cut)
                last = place
        return np.array(kept, dtype=float)


def round_grid(low: float, high: float, steps: int) -> Floats:
    """Multiples of 1, 2 or 5 times a power of ten that cover the range in about this many steps at most."""
    rough = (high - low or abs(high) or 1.0) / steps
    power = math.floor(math.log10(rough))
    unit = next(each for each in (1, 2, 5, 10) if each * 10.0**power >= rough * (1 - 1e-9))
    first, last = math.floor(low / (unit * 10.0**power)), math.ceil(high / (unit * 10.0**power))
    return np.array([float(f"{unit * k}e{power}") for k in range(first, max(last, first + 1) + 1)])


def _enough(patient: Ints) -> int:
    """How many rows from the start it takes to see five patients, or 0 if they never do."""
    seen = set()
    for rows, code in enumerate(patient, 1):
        seen.add(code)
        if len(seen) == FEWEST:
            return rows
    return 0
