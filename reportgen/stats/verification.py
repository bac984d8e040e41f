"""Corrects for cases that lack a reference result, if who has one depends only on what is known of all.

Each verified case stands for its stratum (Begg and Greenes 1983, Biometrics 39:207), and the variance allows for
the weights being estimated, as in two-phase sampling (Robins, Rotnitzky and Zhao 1994, JASA 89:846).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.catalogue.methods import Method
from reportgen.tools.caching import cached_property
from reportgen.tools.immutable import immutable

from .distributions import Numbers, chi_square_tail
from .intervals import FurtherCase
from .measure import Deferred, Influence, Measure, Measured
from .rule import FARTHEST, ArrayRule, IntervalRule
from .sample import Floats, Ints, Mask, present

ESTIMATED_WEIGHTS = Method("estimated_weights")
UNSEEN_CASE = Method("unseen_case")
NO_RESULT = -1
"""The call of a model that gave none."""
CHANCE = 0.001
"""A set of cases of whom none was verified is taken for a gap in the design if chance would do that so rarely."""
SPLIT_P = 0.05
"""A stratum is split by site or score only where the shares verified differ at this level."""
MOST_BANDS = 10
FEWEST_VERIFIED = 10
"""In a site or a band of scores that is a stratum of its own."""
WIDEST_GAP = 0.05
"""A run of scores with no verified case may borrow from its neighbours up to this share of the cases."""
EVEN_ENOUGH = 0.8
"""Weights that leave an effective size of this share of the verified cases need no guard on a ranking."""
FEWEST_TO_ESTIMATE = 5  # fewer show too little of their stratum's variance, so their weight counts as known


def strata(verified: Mask, calls: Sequence[Ints], site: Ints | None, scores: Sequence[Floats]) -> list[Ints]:
    """The rows of each stratum: by every model's call, then by site and by score wherever those matter."""
    found = [np.arange(len(verified))]
    for call in calls:
        found = [part for rows in found for part in _split(rows, verified, call[rows], 1)]
    if site is not None:
        found = [part for rows in found for part in _split_if_unequal(rows, verified, site[rows])]
    for score in scores:
        found = [
            part for rows in found for part in _split_if_unequal(rows, verified, _bands(score[rows], verified[rows]))
        ]
    return found


def unreached(verified: Mask, calls: Sequence[Ints], scores: Sequence[Floats]) -> Mask:
    """The cases that no verified case can stand for: a pattern of calls, or a run of scores, that has none."""
    gaps, found = np.zeros(len(verified), bool), [np.arange(len(verified))]
    for call in calls:
        parts = []
        for rows in found:
            for part in _by_code(rows, call[rows]):
                if verified[part].any():
                    parts.append(part)
                elif call[part[0]] != NO_RESULT:
                    gaps[part] = beyond_chance(len(part), verified[rows].mean())
        found = parts
    for score in scores:
        for rows in found:
            rows = rows[present(score[rows])]
            seen = np.unique(score[rows[verified[rows]]])
            between = rows[~np.isin(score[rows], seen)]
            run = np.searchsorted(seen, score[between])
            lengths = np.bincount(run)
            for long in np.flatnonzero(lengths > WIDEST_GAP * len(verified)):
                # There are as many runs as verified scores, and any might be the long one.
                gaps[between[run == long]] = beyond_chance(int(lengths[long]), verified[rows].mean(), len(seen) + 1)
    return gaps


def beyond_chance(unverified: int, share_verified: float, tries: int = 1) -> bool:
    return tries * (1 - share_verified) ** unverified < CHANCE


def _by_code(rows: Ints, codes: Ints) -> list[Ints]:
    order = np.argsort(codes, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(codes[order])) + 1) if len(rows) else []


def _split(rows: Ints, verified: Mask, codes: Ints, fewest: int) -> list[Ints]:
    """Parts with too few verified cases are pooled and, if still short, join the part that was verified least."""
    parts = _by_code(rows, codes)
    large = [part for part in parts if verified[part].sum() >= fewest]
    # Those who lack one model's result, and were never verified, may be like any of the others.
    if verified[rows].all() or not large or (codes.min() == NO_RESULT and not verified[parts[0]].any()):
        return [rows]
    if len(large) == len(parts):
        return parts
    rest = np.concatenate([part for part in parts if verified[part].sum() < fewest])
    if verified[rest].sum() >= fewest:
        return [*large, rest]
    least, *others = sorted(large, key=lambda part: verified[part].mean())
    return [np.concatenate([least, rest]), *others]


def _split_if_unequal(rows: Ints, verified: Mask, codes: Ints) -> list[Ints]:
    parts, share = _split(rows, verified, codes, FEWEST_VERIFIED), verified[rows].mean()
    if len(parts) < 2:
        return [rows]
    pearson = sum(len(part) * (verified[part].mean() - share) ** 2 for part in parts) / (share * (1 - share))
    return parts if chi_square_tail(pearson, len(parts) - 1) < SPLIT_P else [rows]


def _bands(score: Floats, verified: Mask) -> Ints:
    """Equally many cases in each. Equal scores share a band, and so do missing ones."""
    count, known = int(np.clip(verified.sum() // (2 * FEWEST_VERIFIED), 2, MOST_BANDS)), score[present(score)]
    cuts = np.quantile(known, np.arange(1, count) / count) if len(known) else known
    return np.where(present(score), np.searchsorted(cuts, score), NO_RESULT)


@dataclass(frozen=True)
class EstimatedWeights:
    """Weights that were made to add up to each stratum's cases. Each array has an entry for every case."""

    patient: Ints
    stratum: Ints
    """-1 for a case that nobody stands for."""
    sampling: Floats
    weight: Floats
    """0 for a case without a reference result."""

    def applied_to(self, measured: Measured) -> Measured:
        """A case's influence φ becomes φ − (w − b) Σφ/Σb, with its weight w, sampling weight b and stratum's sums.

        For sensitivity and specificity that is Begg and Greenes' variance. The limits move in proportion to the
        standard error. With several cases a patient the weights count as known, which errs on the wide side.
        """
        if not isinstance(measured, Measure) or not measured.interval or not self._is_one_a_patient:
            return measured
        if not (known := measured.influence) or known.erratic or not known.squares[0]:
            return measured
        place = self._place[known.patient]
        stratum, size = self._stratum[place], len(self._inverse_size)
        slopes = np.bincount(stratum, known.value, size) * self._inverse_size
        # The new sum of squares, without a pass over the cases outside this estimate.
        crossed = np.bincount(stratum, known.value * self._shortfall[place], size)
        added = float(slopes @ (2 * crossed + slopes * self._squared_shortfall))
        factor = math.sqrt(max(1 + added / known.squares[0], 0.0))
        if math.isclose(factor, 1):
            return measured
        measured = measured.but(
            method=ESTIMATED_WEIGHTS.of(measured.method),
            se=measured.se and measured.se * factor,
            interval=Scaled(measured.interval, factor),
            influence=Deferred(partial(self._influence, known, place, slopes), known.grain),
        )
        return _with_unseen_case(measured) if self._is_uneven else measured

    def _influence(self, known: Influence, place: Ints, slopes: Floats) -> Influence:
        value = slopes[self._stratum]
        value *= self._shortfall
        value[place] += known.value
        corrections = (np.bincount(place, each, len(value)) for each in known.layers[1:])
        return Influence(self._patient, np.array([value, *corrections]))

    @cached_property
    def _is_uneven(self) -> bool:
        return bool(self.weight.sum() ** 2 / (self.weight @ self.weight) < EVEN_ENOUGH * np.count_nonzero(self.weight))

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.patient, kind="stable")

    @cached_property
    def _patient(self) -> Ints:
        return self.patient[self._order]

    @cached_property
    def _place(self) -> Ints:
        """In `_patient`, by a patient's code."""
        place = np.zeros(self._patient[-1] + 1, np.intp)
        place[self._patient] = np.arange(len(self._patient))
        return place

    @cached_property
    def _stratum(self) -> Ints:
        return self.stratum[self._order] + 1

    @cached_property
    def _shortfall(self) -> Floats:
        return (self.sampling - self.weight)[self._order]

    @cached_property
    def _squared_shortfall(self) -> Floats:
        """By stratum."""
        return np.bincount(self._stratum, self._shortfall**2).astype(float)

    @cached_property
    def _is_one_a_patient(self) -> bool:
        return bool(np.diff(self._patient).all())

    @cached_property
    def _inverse_size(self) -> Floats:
        size, seen = (np.bincount(self.stratum + 1, each) for each in (self.sampling, self.weight > 0))
        estimated = (seen >= FEWEST_TO_ESTIMATE) & (np.arange(len(size)) > 0)
        return np.divide(1.0, size, out=np.zeros(len(size)), where=estimated)


def _with_unseen_case(measure: Measure) -> Measure:
    """A ranking rests on the few misranked cases among those seldom verified, and a sample often lacks them.

    So where the weights are uneven, each limit allows for one more case, on the wrong side of every pair.
    """
    if not (measure.misranked and measure.se and 0 < measure.value < 1 and math.isfinite(measure.misranked)):
        return measure
    effective = measure.misranked / min(measure.value, 1 - measure.value)
    rule = FurtherCase(measure.value, measure.se**2, 1 / effective, 1 / effective)
    return replace(measure, method=UNSEEN_CASE, interval=rule)


@immutable
class Scaled(ArrayRule):
    """Another rule's limits at `factor` times the normal deviate."""

    rule: IntervalRule
    factor: float

    def limit(self, z: Numbers, side: int) -> Numbers:
        return self.rule.limit(np.minimum(z * self.factor, FARTHEST), side)
