"""Sums of group means under the mixtures of two independent cohorts: decomposition and standardisation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.catalogue.methods import Method
from reportgen.catalogue.reasons import Reason
from reportgen.tools.caching import cached_property
from reportgen.tools.immutable import immutable

from .distributions import Numbers, t_deviate
from .influence import sparse_if
from .intervals import Squared, held
from .measure import Interval, Measure, Measured
from .rule import UPPER, ArrayRule
from .sample import Average, Design, Floats, Ints, Mask, products_of

METHOD = Method("price_bonett")
FEW_PATIENTS = 10
"""A term is sparse if groups with fewer effective patients than this supply most of its variance."""

Blend = tuple[float, float, float]
"""Weights for the groups: so much of the source's mixture, of the target's and of a declared one."""

NONE: Blend = (0, 0, 0)
SOURCE: Blend = (1, 0, 0)
TARGET: Blend = (0, 1, 0)
DECLARED: Blend = (0, 0, 1)

Sum = tuple[Blend, Blend]
"""The weights on the means of the source's groups, and on those of the target's."""

DECOMPOSITION: dict[str, Sum] = {
    "total_change": ((-1, 0, 0), TARGET),
    "mixture_change": ((-1, 1, 0), NONE),
    "within_group_change": ((0, -1, 0), TARGET),
}
"""Rt − Rs = Σ (wt − ws) Rs + Σ wt (Rt − Rs), summed over groups (Kitagawa 1955)."""

_DOMINATED = Reason("small_groups_dominate")


@dataclass(frozen=True)
class Strata:
    """One cohort's groups of a partition, for one metric that is a mean over cases."""

    cases: Ints
    total: Floats
    mean: Floats
    products: Floats
    """Cross-products over patients of each group's weight, then of each group's weighted residual."""

    @classmethod
    def of(cls, average: Average, design: Design, group: Ints, groups: int) -> "Strata":
        rows = (average.base * design.weight != 0).nonzero()[0]
        design, group, value = (
            design if len(rows) == len(design) else design.take(rows),
            group[rows],
            average.value[rows],
        )
        weight = design.weight * average.base[rows]
        total = np.bincount(group, weight, groups).astype(float)
        mean = np.bincount(group, weight * value, groups) / np.where(total, total, 1)
        parts = [design.by_kind(part, group, groups) for part in (weight, weight * (value - mean[group]))]
        products = np.concatenate([np.concatenate([products_of(one, other) for one in parts]) for other in parts], 1)
        return cls(np.bincount(group, minlength=groups), total, mean, products)

    def take(self, kept: Mask) -> "Strata":
        if kept.all():
            return self
        both = np.tile(kept, 2)
        return Strata(self.cases[kept], self.total[kept], self.mean[kept], self.products[both][:, both])

    @cached_property
    def share(self) -> Floats:
        return np.asarray(self.total / self.total.sum())

    @cached_property
    def patients(self) -> Floats:
        """Kish's effective count in each group."""
        return np.asarray(self.total**2 / self.products.diagonal()[: len(self.total)])

    @cached_property
    def variance(self) -> Floats:
        """Of each group's mean."""
        return np.asarray(self.products.diagonal()[len(self.total) :] / self.total**2)

    def variances_of(self, by_share: Floats, by_mean: Floats) -> Floats:
        """The sandwich variances of functions, in rows, with these derivatives in the groups' shares and means."""
        centred = by_share - (by_share @ self.share)[:, None]
        slopes = np.concatenate([centred / self.total.sum(), by_mean / self.total], axis=1)
        return np.asarray(np.maximum(np.vecdot(slopes @ self.products, slopes), 0.0))


@dataclass(frozen=True)
class CaseMix:
    """The groups that both cohorts have, with the least and the greatest value that a case can take."""

    source: Strata
    target: Strata
    extremes: tuple[float, float]
    declared: Floats

    @property
    def pooled(self) -> Blend:
        """Each cohort's mixture, in proportion to its cases."""
        part = self.source.cases.sum() / (self.source.cases.sum() + self.target.cases.sum())
        return (part, 1 - part, 0)

    def sums(self, wanted: Sequence[Sum]) -> list[Measured]:
        sides, blends = (self.source, self.target), np.array(wanted, dtype=float)
        factors = blends @ np.array([self.source.share, self.target.share, self.declared])
        means, patients = np.array([side.mean for side in sides]), np.concatenate([side.patients for side in sides])
        values = (factors * means).sum(axis=1).sum(axis=1)
        variances = np.add(*(side.variances_of(blends[:, :, i] @ means, factors[:, i]) for i, side in enumerate(sides)))
        is_used = blends.any(axis=2) | blends[:, :, :2].any(axis=1)
        cases = is_used @ np.array([side.cases.sum() for side in sides])
        factors = factors.reshape(len(wanted), -1)
        is_sparse = (patients < FEW_PATIENTS) @ _parts(factors.T, patients[:, None]) > 0.5
        groups = means.ravel().tolist(), np.concatenate([side.variance for side in sides]).tolist(), patients.tolist()
        found = []
        columns = [column.tolist() for column in (factors, values, variances, cases, is_sparse)]
        for blend, factor, value, variance, n, sparse in zip(wanted, *columns, strict=True):
            own = tuple(zip(factor, *groups, strict=True))
            rule = PriceBonett(value, variance, own, self.extremes, _range(blend, self.extremes))
            found.append(
                sparse_if(sparse, Measure(value, METHOD, n, se=math.sqrt(variance), interval=rule), _DOMINATED)
            )
        return found


def standardised(blend: Blend) -> tuple[Sum, Sum, Sum]:
    """Σ w Rs, Σ w Rt and their difference, under one mixture w."""
    return (blend, NONE), (NONE, blend), ((-blend[0], -blend[1], -blend[2]), blend)


def stand_in_error(estimate: Measure, gap: Measure) -> dict[str, Measure]:
    """The mean squared error of the source's `estimate`, as one of the target's value, = se² + gap².

    Source: the split into variance and squared bias, as in Geman, Bienenstock and Doursat 1992.

    >>> parts = stand_in_error(Measure(0.8, METHOD, 100, se=0.5), Measure(-0.25, METHOD, 100))
    >>> parts["source_variance"].value, parts["squared_gap"].value
    (0.25, 0.0625)
    """
    rule = gap.interval and Squared(gap.interval)
    return {
        "source_variance": Measure((estimate.se or 0.0) ** 2, Method("squared_error"), estimate.n),
        "squared_gap": Measure(gap.value**2, gap.method, gap.n, interval=rule, sparse=gap.sparse),
    }


def _range(blends: Sum, extremes: tuple[float, float]) -> Interval:
    """A standardised mean lies between the extremes; a change is no larger than their distance."""
    low, high = extremes
    return (low, high) if sum(map(sum, blends)) > 0.5 else (low - high, high - low)


def _parts(factor: Floats, patients: Floats) -> Floats:
    """Each group's part in the variance, were cases equally variable in all."""
    parts = factor**2 / patients
    return np.asarray(parts / np.maximum(parts.sum(axis=0), 1e-300))


@immutable
class PriceBonett(ArrayRule):
    """A t interval of Σ factor × mean, after z²/2 patients at each extreme are shared out among the groups.

    Without them a small group with no error would count as known exactly (Price and Bonett 2004).
    """

    value: float
    variance: float
    groups: tuple[tuple[float, float, float, float], ...]
    """For each group of both cohorts: its factor, its mean, that mean's variance, and its effective patients."""
    extremes: Interval
    bounds: Interval

    @property
    def shape(self) -> int:
        return len(self.groups)

    def limit(self, z: Numbers, side: int) -> Numbers:
        factor, own_mean, own_variance, patients = map(np.array, zip(*self.groups, strict=True))
        added = _parts(factor, patients) * z**2 / 2
        size = patients + 2 * added
        mean = (patients * own_mean + added * sum(self.extremes)) / size
        squares = patients**2 * own_variance + patients * (own_mean - mean) ** 2
        squares += added * sum((extreme - mean) ** 2 for extreme in self.extremes)
        parts = factor**2 * squares / size**2
        variance = np.maximum(self.variance + (parts - factor**2 * own_variance).sum(axis=0), self.variance)
        spread = (parts**2 / np.maximum(patients - 1, 1)).sum(axis=0)
        df = np.minimum(np.where(spread, variance**2 / spread, np.inf), patients.sum(axis=0))
        centre, half = self.value + (factor * (mean - own_mean)).sum(axis=0), t_deviate(z, df) * np.sqrt(variance)
        limit = np.maximum(centre + half, self.value) if side == UPPER else np.minimum(centre - half, self.value)
        return held(limit, side, self.bounds)
