"""How estimates that share patients vary together."""

import math
import operator
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from .measure import Influence, Measure
from .sample import Floats

Correlation = tuple[tuple[float, ...], ...]
_Products = dict[tuple[int, int], float]

_NOBODY = Influence(np.empty(0, np.intp), np.empty(0))
_MOST_IN_PAIRS = 4


class Joint:
    """The influence values of several measures. One that has none is independent."""

    def __init__(self, measures: Sequence[Measure]) -> None:
        self._influences = influences = [measure.influence or _NOBODY for measure in measures]
        depth = min([each.depth for each in influences])
        self._spreads = [math.sqrt(sum(each.squares[:depth])) for each in influences]
        if len(influences) > _MOST_IN_PAIRS and any(each.patient is not influences[0].patient for each in influences):
            self._products = _products_of_many(influences, depth)
        else:
            pairs = combinations(range(len(influences)), 2)
            self._products = {(i, j): influences[i].product(influences[j], depth) for i, j in pairs}

    def correlation(self, signs: Sequence[float] | None = None) -> Correlation:
        """With the `signs` of a contrast, each covariance that narrows it gives up half a case.

        That is the continuity correction of Newcombe (1998, paired method 10). It keeps the interval open
        when two models happen to agree on every case.
        """
        influences, rows = self._influences, list(map(list, _identity(len(self._influences))))
        for (i, j), product in self._products.items():
            if signs is not None:
                if product * signs[i] * signs[j] < 0:
                    half_a_case = influences[i].grain * influences[j].grain / 2
                    product = math.copysign(max(abs(product) - half_a_case, 0.0), product)
                if influences[i].erratic or influences[j].erratic:
                    product = math.copysign(product, signs[i] * signs[j]) if signs[i] * signs[j] else 0.0
            if scale := self._spreads[i] * self._spreads[j]:
                rows[i][j] = rows[j][i] = product / scale
        return tuple(map(tuple, rows))

    def error(self, errors: Sequence[float]) -> float:
        """The standard error of a sum whose terms have these, each with the sign of its coefficient."""
        square = sum(map(operator.mul, errors, errors))
        for (i, j), product in self._products.items():
            if scale := self._spreads[i] * self._spreads[j]:
                square += 2 * errors[i] * errors[j] * product / scale
        return math.sqrt(max(square, 0.0)) if square < math.inf else math.inf

    def influence(self, coefficients: Sequence[float]) -> Influence:
        """That of Σ coefficient × measure."""
        return Influence.of_sum(coefficients, self._influences)


@lru_cache(maxsize=16)
def _identity(size: int) -> list[list[float]]:
    rows: list[list[float]] = np.eye(size).tolist()
    return rows


def _products_of_many(influences: Sequence[Influence], depth: int) -> _Products:
    """Of the pairs that share a patient, which are few among hundreds of sites."""
    k, patient = len(influences), np.concatenate([each.patient for each in influences])
    if not len(shared := np.flatnonzero(np.bincount(patient)[patient] > 1)):
        return {}
    order = shared[np.argsort(patient[shared], kind="stable")]
    patient, owner = patient[order], np.repeat(np.arange(k), [len(each.patient) for each in influences])[order]
    layers: list[Floats] = [np.concatenate([each.layers[at] for each in influences])[order] for at in range(depth)]
    products, first = np.zeros(k * k), np.flatnonzero(patient[1:] == patient[:-1])
    for lag in range(1, k):
        if not len(first):
            break
        second = first + lag
        terms = sum(layer[first] * layer[second] for layer in layers)
        products += np.bincount(owner[first] * k + owner[second], terms, k * k)
        first = first[:-1][np.diff(first) == 1]
    return {divmod(at, k): float(products[at]) for at in np.flatnonzero(products).tolist()}
