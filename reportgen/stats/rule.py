"""What every interval is: a few numbers that give limits at any level, and the p-values that agree with them."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import fields
from itertools import count
from numbers import Real
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from .distributions import Numbers, normal_quantile, normal_tail, normal_tails
from .roots import crossing
from .sample import Floats, Ints

Interval = tuple[float, float]

FARTHEST = 7.0  # the normal deviate past which a level can no longer be told from 1
LOWER, UPPER = 0, 1
_CLOSE_ENOUGH = 1e-6  # of the way to the goal; one more step then gives about nine digits


class IntervalRule(ABC):
    """Each kind is an immutable dataclass that holds no rows, and is listed in `stored_rules.py`.

    A kind must give its limits. It gives its p-values too where they have a closed form; otherwise they are
    found by searching for the level at which a limit reaches the goal.
    """

    @abstractmethod
    def __call__(self, level: float) -> Interval:
        """The limits at a two-sided level."""

    def limit(self, z: Numbers, side: int) -> Numbers:
        """The `LOWER` or `UPPER` one, at the level whose normal deviate is z."""
        return self(1 - normal_tails(z))[side]

    @property
    def shape(self) -> Hashable:
        """What rules of one kind must share for their fields to be put into arrays."""
        return None

    def p_above(self, goal: float) -> float:
        """One-sided, for H₀: θ ≤ goal. It is at most (1 − level)/2 just where the lower limit reaches the goal."""
        return float(_searched([self], goal, LOWER)[0])

    def p_below(self, goal: float) -> float:
        """The same for H₀: θ ≥ goal, and the upper limit."""
        return float(_searched([self], goal, UPPER)[0])


class ArrayRule(IntervalRule):
    """A kind that most estimates have. Its formula also holds where each field has an entry for each of many rules."""

    def __call__(self, level: float) -> Interval:
        z = np.float64(normal_quantile(level))
        with np.errstate(all="ignore"):
            return float(self.limit(z, LOWER)), float(self.limit(z, UPPER))

    @abstractmethod
    def limit(self, z: Numbers, side: int) -> Numbers:
        """Both branches of a choice are worked out, so it runs with NumPy's warnings off."""


class Rules:
    """Many rules, whose limits are worked out at once for each kind among them."""

    def __init__(self, kinds: list[ArrayRule | list[IntervalRule]], kind: Ints) -> None:
        self._kinds, self._kind = kinds, kind
        self._places = [(kind == number).nonzero()[0] for number in range(len(kinds))]

    @classmethod
    def of(cls, rules: Sequence[IntervalRule]) -> "Rules":
        if len(distinct := dict(zip(map(id, rules), rules, strict=True))) < len(rules):
            # Many differences subtract the same estimate.
            first = dict(zip(distinct, count()))
            return cls.of(list(distinct.values())).take(np.fromiter(map(first.get, map(id, rules)), np.intp))
        alike: dict[Hashable, list[int]] = defaultdict(list)
        for place, rule in enumerate(rules):
            alike[type(rule), rule.shape].append(place)
        kinds, kind = list[Any](), np.empty(len(rules), np.intp)
        for number, places in enumerate(alike.values()):
            kind[places], own = number, [rules[place] for place in places]
            kinds.append(_stacked(own) if isinstance(own[0], ArrayRule) else own)
        return cls(kinds, kind)

    def __call__(self, level: float) -> Floats:
        """A row for each rule, with its lower and upper limit."""
        limits, z = np.empty((len(self._kind), 2)), np.float64(normal_quantile(level))
        with np.errstate(all="ignore"):
            for rules, places in zip(self._kinds, self._places, strict=True):
                if isinstance(rules, ArrayRule):
                    limits[places, LOWER], limits[places, UPPER] = rules.limit(z, LOWER), rules.limit(z, UPPER)
                else:
                    limits[places] = [rule(level) for rule in rules]
        return limits

    def limit(self, z: Numbers, side: int) -> Floats:
        """As `IntervalRule.limit`. Each rule may have its own deviate."""
        limits = np.empty(len(self._kind))
        with np.errstate(all="ignore"):
            for rules, places in zip(self._kinds, self._places, strict=True):
                own = z[places] if np.ndim(z) else np.float64(z)
                if isinstance(rules, ArrayRule):
                    limits[places] = rules.limit(own, side)
                else:
                    each = np.broadcast_to(own, len(rules)).tolist()
                    limits[places] = [rule.limit(at, side) for rule, at in zip(rules, each, strict=True)]
        return limits

    def take(self, places: Ints) -> "Rules":
        if len(places) == len(self._kind) and (places == np.arange(len(places))).all():
            return self
        kind, kinds = np.empty(len(places), np.intp), list[Any]()
        for number, (rules, own) in enumerate(zip(self._kinds, self._places, strict=True)):
            if len(taken := (self._kind[places] == number).nonzero()[0]):
                kind[taken] = len(kinds)
                kinds.append(_taken(rules, own.searchsorted(places[taken])))
        return Rules(kinds, kind)


def p_values(rules: Sequence[IntervalRule], goal: float, side: int) -> list[float]:
    """Each rule's `p_above`, for the `LOWER` side, or its `p_below`."""
    name = "p_above" if side == LOWER else "p_below"
    is_searched = [getattr(type(rule), name) is getattr(IntervalRule, name) for rule in rules]
    found = iter(_searched([rule for rule, each in zip(rules, is_searched, strict=True) if each], goal, side).tolist())
    return [next(found) if each else getattr(rule, name)(goal) for rule, each in zip(rules, is_searched, strict=True)]


def _searched(each: Sequence[IntervalRule], goal: float, tested: int) -> Floats:
    rules, found = Rules.of(each), np.full(len(each), 0.5)
    for side in (tested, 1 - tested):
        start = rules.limit(0.0, side)
        if len(places := np.flatnonzero(goal < start if side == LOWER else goal > start)):
            tails = normal_tail(_reaching(rules.take(places), goal, side, start[places]))
            found[places] = tails if side == tested else 1 - tails
        if len(places) == len(each):
            break
    return found


def _reaching(rules: Rules, goal: float, side: int, start: Floats) -> Floats:
    """The deviate at which each limit has moved out from `start` to the goal."""
    tried, gaps = np.zeros(len(start)), np.full(len(start), -1.0)

    def passed(z: Floats) -> Floats:
        new = np.flatnonzero(z != tried)
        with np.errstate(all="ignore"):
            gaps[new] = np.minimum((rules.take(new).limit(z[new], side) - goal) / (goal - start[new]), 1e3)
        tried[:] = z
        return gaps.copy()

    is_near = (at_two := passed(np.full(len(start), 2.0))) >= 0
    low, high = np.where(is_near, 0.0, 2.0), np.where(is_near, 2.0, FARTHEST)
    ends = np.where(is_near, -1.0, at_two), passed(high)
    z = crossing(passed, low, high, _CLOSE_ENOUGH, ends)
    return np.where(ends[1] < 0, FARTHEST / np.maximum(1 + ends[1], 1e-3), z)


def _stacked(values: Sequence[Any]) -> Any:
    """One rule from several of a kind and shape. The last axis of each of its fields runs over them."""
    return type(values[0])(*(_column(list(map(attrgetter(part.name), values))) for part in fields(values[0])))


def _column(values: Sequence[Any]) -> Any:
    first = values[0]
    if isinstance(first, str):
        return first
    if isinstance(first, IntervalRule):
        return Rules.of(values)
    if isinstance(first, tuple):
        return tuple(_column(list(map(itemgetter(at), values))) for at in range(len(first)))
    return np.fromiter(values, float if isinstance(first, Real) else object, len(values))


def _taken(value: Any, places: Ints) -> Any:
    if isinstance(value, np.ndarray | Rules):
        return value.take(places)
    if isinstance(value, tuple):
        return tuple(_taken(each, places) for each in value)
    if isinstance(value, list):
        return [value[place] for place in places]
    return value if isinstance(value, str) else type(value)(*(_taken(each, places) for each in vars(value).values()))
