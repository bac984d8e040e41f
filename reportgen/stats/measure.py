"""What estimators return."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, Self

import numpy as np

from reportgen.catalogue.methods import CLOPPER_PEARSON, Method
from reportgen.catalogue.reasons import Reason
from reportgen.tools.caching import cached_property
from reportgen.tools.immutable import immutable, slotted

from .rule import LOWER, UPPER, p_values
from .rule import Interval as Interval
from .rule import IntervalRule as IntervalRule
from .sample import Floats, Ints, run_numbers, run_starts

_SPARSEST = 6
_ROUNDING = 1e-12


class Influence:
    """Each patient's part in an estimate's error. It gives the covariance of any two estimates."""

    patient: Ints
    layers: Floats
    """The parts, then any further rows whose products add to a covariance: DeLong's small-sample divisors."""
    grain: float = 0.0
    """How far one case moves an estimate that moves in steps."""
    erratic: bool = False
    """True if the error is not near linear. `value` then shows only who is shared, and the worst is assumed."""

    def __init__(self, patient: Ints, parts: Floats, grain: float = 0.0, erratic: bool = False) -> None:
        self.patient, self.layers = patient, parts if parts.ndim > 1 else parts[None]
        self.grain, self.erratic = grain, erratic

    @property
    def value(self) -> Floats:
        return self.layers[0, :]

    @cached_property
    def depth(self) -> int:
        return len(self.layers)

    @property
    def size(self) -> int:
        """The number of patients."""
        return len(self.patient)

    @cached_property
    def squares(self) -> list[float]:
        """Each layer's part in the variance."""
        squares: list[float] = np.vecdot(self.layers, self.layers).tolist()
        return squares

    def product(self, other: "Influence", depth: int) -> float:
        """The covariance, from so many layers. A group against its whole cohort costs no more than the group."""
        few, many = (self, other) if self.size <= other.size else (other, self)
        if not few.size:
            return 0.0
        theirs = many.layers if few.patient is many.patient else many._at(few.patient)
        return float(np.vdot(few.layers[:depth], theirs[:depth]))

    def _at(self, patient: Ints) -> Floats:
        """The layers for other patients, with 0 for those who are not its own."""
        if (by_code := self._by_code) is not None:
            return by_code.take(patient, axis=1, mode="clip")
        place = self.patient[:-1].searchsorted(patient)
        return np.where(self.patient[place] == patient, self.layers.take(place, axis=1), 0.0)

    @cached_property
    def _by_code(self) -> Floats | None:
        """With a column for every code, where most of those are its own."""
        if (codes := self.patient[-1] + 2) > _SPARSEST * len(self.patient):
            return None
        by_code = np.zeros((self.depth, codes))
        for spread, layer in zip(by_code, self.layers, strict=True):
            spread[self.patient] = layer
        return by_code

    def times(self, factor: float) -> "Influence":
        return Influence.of_sum([factor], [self])

    @staticmethod
    def of_sum(coefficients: Sequence[float], parts: Sequence["Influence"]) -> "Influence":
        squares, erratic = 0.0, False
        for factor, part in zip(coefficients, parts, strict=True):
            squares, erratic = math.hypot(squares, factor * part.grain), erratic or part.erratic
        return Deferred(partial(_summed, coefficients, parts), squares, erratic)


class Deferred(Influence):
    """Its values are worked out when they are first read. Most are never read, and there is one for each patient."""

    def __init__(self, work: Callable[[], Influence], grain: float, erratic: bool = False) -> None:
        self._work, self.grain, self.erratic = work, grain, erratic

    @cached_property
    def _done(self) -> Influence:
        return self._work()

    @cached_property
    def patient(self) -> Ints:
        return self._done.patient

    @cached_property
    def layers(self) -> Floats:
        return self._done.layers


def _summed(coefficients: Sequence[float], parts: Sequence[Influence]) -> Influence:
    """With the layers that all parts have."""
    depth, patient = min(part.depth for part in parts), parts[0].patient
    scaled = [factor * part.layers[:depth] for factor, part in zip(coefficients, parts, strict=True)]
    if all(part.patient is patient or np.array_equal(part.patient, patient) for part in parts):
        total = Influence(patient, sum(scaled[1:], scaled[0]))
        # Where the parts cancel, rounding errors are left, and they would correlate with anything by chance.
        is_nil = total.squares[0] < _ROUNDING**2 * coefficients[0] ** 2 * parts[0].squares[0]
        return Influence(patient, np.zeros_like(total.layers)) if is_nil else total
    patient = np.concatenate([part.patient for part in parts])
    order = np.argsort(patient, kind="stable")
    starts = run_starts(patient[order])
    place = run_numbers(starts, len(order))
    layers = [np.bincount(place, layer[order]) for layer in np.concatenate(scaled, axis=1)]
    return Influence(patient[order[starts]], np.array(layers, dtype=float))


@immutable
class ZeroTest:
    """A two-sided p-value that is still to be found: one minus the level at which the interval reaches zero.

    Most need a search, which is made for all of a study's at once.
    """

    value: float
    rule: IntervalRule

    def __float__(self) -> float:
        return plain_p_values([self])[0]


def plain_p_values(tests: Sequence[float | ZeroTest]) -> list[float]:
    found = [1.0 if isinstance(test, ZeroTest) else test for test in tests]
    for side, sign in ((LOWER, 1), (UPPER, -1)):
        own = {
            at: test.rule for at, test in enumerate(tests) if isinstance(test, ZeroTest) and sign * test.value >= 1e-14
        }
        for at, one_sided in zip(own, p_values(list(own.values()), 0.0, side), strict=True):
            found[at] = min(2 * one_sided, 1.0)
    return found


class _Amendable:
    __slots__ = ()

    def but(self, **changes: Any) -> Self:
        """As `dataclasses.replace`, in a fifth of the time, for the steps that every estimate passes through."""
        kind = type(self)
        amended = kind(*_FIELDS[kind](self))
        for name in changes:
            setattr(amended, name, changes[name])
        return amended


@slotted
class Measure(_Amendable):
    """An estimate with its uncertainty. A count has no `interval`."""

    value: float
    method: Method
    n: int
    """The cases in its denominator."""
    events: int | None = None
    """The cases with the outcome among them."""
    numerator: int | None = None
    """Set where the value is the plain fraction numerator / n."""
    patients: int | None = None
    se: float | None = None
    interval: IntervalRule | None = None
    influence: Influence | None = None
    p_value: float | ZeroTest | None = None
    sparse: bool = False
    """True where the interval is not known to keep its level, so that no claim may rest on it."""
    note: Reason | None = None
    """Never holds a count, which a minimum cell size could not then hide."""
    exact: IntervalRule | None = None
    """Clopper and Pearson's rule, for a plain proportion whose `interval` is Wilson's. It decides claims."""
    guarded: IntervalRule | None = None
    """A wider rule that decides claims, where `interval` is a published one that tables go on printing."""
    few_hits: bool = False
    """True for a plain proportion with so few hits, or misses, that it brings its `exact` limits to a sum."""
    proportional: bool = False
    """True if a paired difference errs in proportion to its size: two ratios with one uncertain numerator."""
    misranked: float | None = None
    """For a share of ordered pairs: about how many cases are on the wrong side."""

    @property
    def deciding(self) -> IntervalRule | None:
        """The rule on which a verdict rests."""
        return self.interval and (self.exact or self.guarded or self.interval)

    @property
    def as_decided(self) -> "Measure":
        """With the interval on which a verdict rests as its only one."""
        return self.but(method=CLOPPER_PEARSON, interval=self.exact, exact=None) if self.exact else self

    @property
    def is_plain_fraction(self) -> bool:
        return self.numerator is not None and self.patients == self.n


@slotted
class NotEstimable(_Amendable):
    reason: Reason
    n: int
    events: int | None = None


Measured = Measure | NotEstimable
_FIELDS: dict[type, Callable[[Any], Any]] = {kind: attrgetter(*kind.__match_args__) for kind in (Measure, NotEstimable)}
