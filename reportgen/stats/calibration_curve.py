"""The smooth calibration curve and its distance from the diagonal (Austin and Steyerberg 2019)."""

import math
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from reportgen.catalogue.methods import LOESS_INVERSION, Method
from reportgen.catalogue.reasons import Reason
from reportgen.metrics.binary import FEWEST_EVENTS
from reportgen.tools.caching import cached_property
from reportgen.tools.immutable import immutable

from .distributions import Numbers
from .loess import Loess
from .measure import Influence, Measure, Measured
from .ranking import Ranking
from .rule import UPPER, ArrayRule
from .sample import Floats, Ints, run_numbers, run_starts
from .streams import stream
from .support import Support

FEWEST_FOR_CURVE = FEWEST_EVENTS["ici"]
_BINS = 1000
_POINTS = 50  # quantiles of risk at which the distance is simulated
_E90_MARGIN = 1.3  # the coverage study needed this to keep the misses of its upper limit rare
_QUANTILES = (np.arange(_POINTS) + 0.5) / _POINTS
_ONES = np.ones(_POINTS, np.float32)
_DRAWS = 100
_ROUNDING = 1e-12
_LEAST_ERROR = 1e-7  # less is the rounding of single precision
_SIZES = np.array([0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.5])  # true distances tried, over the one observed


@dataclass(frozen=True)
class CalibrationCurve:
    """Past 1,000 distinct risks, neighbours are pooled into at most 2,000 narrow bins."""

    smoother: ClassVar[Method] = Method("loess")
    method: ClassVar[Method] = LOESS_INVERSION

    ranking: Ranking
    support: Support
    seed: int = 1

    @property
    def ici(self) -> Measured:
        """ICI = the mean over cases of |curve − risk|. Source: Austin and Steyerberg 2019.

        >>> from reportgen.stats.sample import Sample
        >>> sample = Sample.of([1, 0, 0, 0, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4)
        >>> round(CalibrationCurve(Ranking.of(sample), Support.of(sample)).ici.value, 3)
        0.15
        """
        if self.support.one_sided:
            return self.support.one_sided
        distance = np.abs(self._gap)
        value = float(self._weight @ distance)
        return self._measure(value, distance - value, (self._simulated @ _ONES).astype(float) / _POINTS)

    @property
    def e90(self) -> Measured:
        """E90 = the 90th percentile of |curve − risk|, with linear interpolation. Source: Austin and Steyerberg 2019.

        >>> from reportgen.stats.sample import Sample
        >>> sample = Sample.of([1, 0, 0, 0, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4)
        >>> round(CalibrationCurve(Ranking.of(sample), Support.of(sample)).e90.value, 3)
        0.15
        """
        if self.support.one_sided:
            return self.support.one_sided
        distance = np.abs(self._gap)
        low, value, high = self._percentiles(distance, np.array([0.87, 0.9, 0.93]))
        is_beyond = distance > value + _ROUNDING
        beyond = is_beyond - self._weight @ is_beyond
        rank = round(0.9 * _POINTS)
        rising = np.sort(self._simulated)
        draws = (rising[..., rank - 1] + rising[..., rank]).astype(float) / 2
        return self._measure(float(value), beyond * (high - low) / 0.06, draws, _E90_MARGIN)

    def at(self, risks: Floats) -> tuple[Floats, Floats]:
        """The curve and its standard error."""
        basis = self.loess.basis(risks)
        return basis @ self._coefficients, np.linalg.norm(basis @ self._root_covariance, axis=1)

    @cached_property
    def loess(self) -> Loess:
        return Loess.on(self._risk, self._weight, self.support.n)

    @cached_property
    def _first_steps(self) -> Ints:
        """Where bins start. A bin holds at most a thousandth of the steps, and of the range of risks."""
        scores = self.ranking.scores
        starts = np.arange(len(scores))
        if len(scores) > _BINS:
            by_range = ((scores - scores[0]) / (scores[-1] - scores[0]) * _BINS).astype(np.intp)
            starts = run_starts(by_range + starts * _BINS // len(scores))
        # A network's risks of 1e-300 and 1e-200 are the same point on this scale.
        return starts[run_starts(scores[starts].round(12))]

    def _binned(self, by_row: Floats) -> Floats:
        """Sums by bin, in which each row counts by its share."""
        return np.bincount(self._bin, self.ranking.sample.design.share * by_row).astype(float, copy=False)

    @cached_property
    def _bin(self) -> Ints:
        return run_numbers(self._first_steps, len(self.ranking.scores))[self.ranking.step]

    @cached_property
    def _weight(self) -> Floats:
        return np.bincount(self._bin, self.ranking.sample.design.share).astype(float, copy=False)

    @cached_property
    def _risk(self) -> Floats:
        ranking = self.ranking
        if len(self._first_steps) == len(ranking.scores):
            return ranking.scores
        return self._binned(ranking.sample.prediction) / self._weight

    @cached_property
    def _coefficients(self) -> Floats:
        # Not the ranking's events: these outcomes may be pseudo-values.
        return self.loess.operator @ self._binned(self.ranking.sample.outcome)

    @cached_property
    def _basis(self) -> Floats:
        return self.loess.basis(self._risk)

    @cached_property
    def _fitted(self) -> Floats:
        return self._basis @ self._coefficients

    @cached_property
    def _gap(self) -> Floats:
        return self._fitted - self._risk

    @cached_property
    def _residual(self) -> Floats:
        sample = self.ranking.sample
        return sample.design.share * (sample.outcome - self._fitted[self._bin])

    @cached_property
    def _root_covariance(self) -> Floats:
        """A square root of the coefficients' sandwich covariance."""
        design, operator = self.ranking.sample.design, self.loess.operator
        if design.stratum is not None:
            parts = np.array([design.influence(self._residual * each[self._bin]) for each in operator])
            covariance = parts @ parts.T
        elif design.clustered:
            parts = design.by_kind(self._residual, self._bin, operator.shape[1]) @ operator.T
            covariance = parts.T @ parts
        else:
            covariance = operator * np.bincount(self._bin, self._residual**2) @ operator.T
        spread = np.sqrt(covariance.diagonal()) + 1e-150
        values, vectors = np.linalg.eigh(covariance / spread / spread[:, None])
        root: Floats = spread[:, None] * (vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T)
        return root

    @cached_property
    def _simulated(self) -> NDArray[np.float32]:
        """|curve − risk| by true size, draw and quantile of risk, were the true gap of the observed shape."""
        points = self._weight.cumsum().searchsorted(_QUANTILES)
        spread = self._basis[points] @ self._root_covariance
        # Single precision halves the work, and errs far less than so few draws do.
        noise = (_normal_draws(self.seed, spread.shape[1]) @ spread.T).astype(np.float32)
        gaps = np.empty((len(_SIZES), *noise.shape), np.float32)
        gaps[:] = (_SIZES[:, None, None] * self._gap[points]).astype(np.float32)
        gaps += noise
        return np.abs(gaps, out=gaps)

    def _percentiles(self, distance: Floats, shares: Floats) -> Floats:
        order = distance.argsort()
        counts = self._weight[order] * self.support.n
        through, ranks = counts.cumsum(), np.empty(2 * len(order))
        ranks[::2], ranks[1::2] = through - counts, through - np.minimum(counts, 1)
        return np.asarray(np.interp(shares * ranks[-1], ranks, distance[order].repeat(2)))

    def _measure(self, value: float, own_part: Floats, draws: Floats, margin: float = 1.0) -> Measured:
        """`own_part` is how a row in each bin would move the value even if the curve were known."""
        design = self.ranking.sample.design
        direct = design.influence(design.share * own_part[self._bin])
        centre = draws.sum(axis=1) / draws.shape[1]
        errors = draws - centre[:, None]
        spread = margin * np.sqrt(np.vecdot(errors, errors) / draws.shape[1] + direct @ direct)
        se = float(spread[_SIZES >= 1].max())
        rule = InvertedDistance(value, se, tuple(centre.tolist()), tuple(spread.tolist()))
        support = self.support
        influence = Influence(design.ids, design.patient_share, erratic=True)
        measure = Measure(
            value,
            self.method,
            support.n,
            support.events,
            patients=design.patients,
            se=se,
            interval=rule,
            influence=influence,
        )
        if se < _LEAST_ERROR:
            return measure.but(se=None, interval=None, sparse=True, note=Reason("no_variation"))
        return support.demand(FEWEST_FOR_CURVE, measure)


@cache
def _normal_draws(seed: int, size: int) -> Floats:
    """Mirrored, and with exactly the identity as covariance, so that few are enough."""
    basis, _ = np.linalg.qr(stream(seed, "calibration curve").standard_normal((_DRAWS, size)))
    return np.asarray(np.concatenate([basis, -basis]) * math.sqrt(_DRAWS))


@immutable
class InvertedDistance(ArrayRule):
    """Noise alone lifts a distance, so the lower limit is the least true one that could give `value`.

    `centre` and `spread` are the estimate's mean and standard deviation at each of `_SIZES` times the value.
    """

    value: float
    se: float
    centre: tuple[float, ...]
    spread: tuple[float, ...]

    def limit(self, z: Numbers, side: int) -> Numbers:
        if side == UPPER:
            return self.value + z * self.se
        reach = np.maximum.accumulate(np.array(self.centre) + z * np.array(self.spread))
        # Linear between the sizes: each step counts for as much of it as the value has climbed.
        climbed = np.where(
            self.value >= reach[1:], 1.0, np.maximum((self.value - reach[:-1]) / (reach[1:] - reach[:-1]), 0)
        )
        return self.value * np.minimum((climbed.T * np.diff(_SIZES)).T.sum(axis=0), 1.0)
