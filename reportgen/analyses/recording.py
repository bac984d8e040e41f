"""Measures under their keys. Every analysis is `analyse(study) -> Iterator[Recorded | Curve]`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from reportgen.catalogue.methods import RUBIN
from reportgen.results import Estimate, Key, Results
from reportgen.results.rows import key_values
from reportgen.stats.measure import IntervalRule, Measure, Measured, NotEstimable, plain_p_values
from reportgen.stats.rule import Rules
from reportgen.stats.sample import Floats
from reportgen.tools.batches import batched
from reportgen.tools.immutable import immutable, maker

_new_estimate = maker(Estimate)
_ROWS_AT_ONCE = 5000  # whose rules stay in the processor's cache


@immutable
class Recorded:
    """A measure that has no limits yet, so that it can still be pooled, or held to a stricter level."""

    key: Key
    measured: Measured
    p_adjusted: float | None = None
    counted: bool = True
    """False where the number of cases is unknown."""
    missing_information: float | None = None
    """Set where it is pooled over imputed data sets."""
    stored: Estimate | None = None
    """A hospital's own row, which is printed as that hospital stored it."""

    @property
    def interval(self) -> IntervalRule | None:
        """The rule on which a claim rests."""
        return self.measured.deciding if isinstance(self.measured, Measure) else None

    def under(self, key: Key) -> "Recorded":
        return Recorded(key, self.measured, self.p_adjusted, self.counted, self.missing_information, self.stored)


def estimates(recorded: Sequence[Recorded], level: float) -> tuple[Estimate, ...]:
    """Fixes the limits and the p-values, for thousands of rows at once."""
    return tuple(chain.from_iterable(_estimates(batch, level) for batch in batched(recorded, _ROWS_AT_ONCE)))


def _estimates(recorded: Sequence[Recorded], level: float) -> list[Estimate]:
    measures = [row.measured for row in recorded if isinstance(row.measured, Measure) and not row.stored]
    limits = _finite_or_none(Rules.of([each.interval for each in measures if each.interval])(level))
    tests = [each.p_value for each in measures if each.p_value is not None]
    p_values = _finite_or_none(np.array(plain_p_values(tests)))
    return [_estimate(row, limits, p_values) for row in recorded]


def _finite_or_none(values: Floats) -> Iterator[Any]:
    found: list[Any] = np.where(np.isfinite(values), values, np.array(None)).tolist()
    return iter(found)


def _estimate(row: Recorded, limits: Iterator[list[float | None]], p_values: Iterator[float | None]) -> Estimate:
    if row.stored:
        return replace(row.stored, **row.key.key_fields)
    measured, n = row.measured, row.measured.n if row.counted else None
    if isinstance(measured, NotEstimable):
        return _new_estimate(*key_values(row.key), n=n, events=measured.events, note=measured.reason)
    lower, upper = next(limits) if measured.interval else (None, None)
    is_unmarked = row.missing_information is not None and not measured.method.includes(RUBIN)
    return _new_estimate(
        *key_values(row.key),
        estimate=float(measured.value),
        lower=lower,
        upper=upper,
        n=n,
        events=measured.events,
        method=RUBIN.of(measured.method) if is_unmarked else measured.method,
        note=measured.note,
        numerator=measured.numerator,
        patients=measured.patients,
        se=finite(measured.se),
        p_value=None if measured.p_value is None else next(p_values),
        p_adjusted=row.p_adjusted,
        sparse=bool(measured.sparse),
        missing_information=finite(row.missing_information),
    )


def record(key: Key, measured: Measured) -> Recorded:
    """Without the influence values, which are as many as the patients."""
    if isinstance(measured, Measure) and measured.influence:
        measured = measured.but(influence=None)
    return Recorded(key, measured)


def with_deciding_limits(results: Results, recorded: Sequence[Recorded]) -> Results:
    """A proportion that a claim rests on is printed, everywhere, with the exact interval that decided it.

    Where the spec asks for exact intervals, so is every plain proportion, whichever analysis gave it.
    """
    settings, claimed = results.spec.statistics, {verdict.key for verdict in results.claims}
    rows, always = list(results.estimates), settings.proportion_interval == "clopper_pearson"
    exact = {
        position: replace(found, measured=found.measured.as_decided)
        for position, found in enumerate(recorded)
        if isinstance(found.measured, Measure) and found.measured.exact and (always or found.key in claimed)
    }
    if not exact:
        return results
    for position, row in zip(exact, estimates(list(exact.values()), settings.level), strict=True):
        rows[position] = replace(rows[position], lower=row.lower, upper=row.upper, method=row.method)
    return replace(results, estimates=tuple(rows))


def finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
