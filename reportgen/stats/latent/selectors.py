"""Feature selectors. Each gives a mask over the continuous features, then the categorical ones.

They see scaled values, so none depends on a feature's units.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from ..drift import Values
from ..sample import Floats, Ints, Mask
from .agreement import cross_table, mutual_information
from .lasso import lasso
from .mixture import Features

_BINS = 5


def by_variation(features: Features, most: float) -> Mask:
    """Drops a feature whose commonest value has more than the share `most` of its values."""
    recorded = [*(x[~np.isnan(x)] for x in features.numbers.T), *(x[x >= 0] for x in features.codes.T)]
    return np.array([np.unique(x, return_counts=True)[1].max() <= most * len(x) for x in recorded], dtype=bool)


def by_correlation(features: Features, most: float, among: Mask) -> Mask:
    """Of two continuous features with |r| above `most`, keeps the more complete, or else the first listed."""
    strong = pd.DataFrame(features.numbers).corr().abs().to_numpy() > most
    kept, accepted = among.copy(), np.zeros(len(strong), bool)
    for feature in np.argsort(np.isnan(features.numbers).sum(axis=0), kind="stable"):
        kept[feature] &= not strong[feature, accepted].any()
        accepted[feature] = kept[feature]
    return kept


def by_information(features: Features, target: Values | None, count: int | None) -> Mask:
    """Keeps those with most mutual information with the target or, without one, with the other features.

    Numbers are cut at their quintiles. The information that chance would give is subtracted, so that a feature
    gains nothing from having many levels.
    """
    columns = [*map(_binned, features.numbers.T), *features.codes.T]
    scores = np.zeros(len(columns))
    if target is None:
        for first, second in combinations(range(len(columns)), 2):
            scores[[first, second]] += _information(columns[first], columns[second])
    else:
        codes = target.codes.astype(np.intp) if isinstance(target, pd.Categorical) else _binned(target)
        scores += [_information(column, codes) for column in columns]
    return _highest(scores, count or (len(columns) + 1) // 2)


def _binned(values: Floats) -> Ints:
    edges = np.unique(np.nanquantile(values, np.arange(1, _BINS) / _BINS))
    # A value at the top that ties with an edge would otherwise share its bin with all below it.
    edges = np.minimum(edges, np.nextafter(np.nanmax(values), -np.inf))
    return np.where(np.isnan(values), -1, np.searchsorted(edges, values))


def _information(first: Ints, second: Ints) -> float:
    both = (first >= 0) & (second >= 0)
    if not both.any():
        return 0.0
    table = cross_table(first[both], second[both], (first.max() + 1, second.max() + 1))
    df = (np.count_nonzero(table.sum(axis=0)) - 1) * (np.count_nonzero(table.sum(axis=1)) - 1)
    return float(mutual_information(table) - df / (2 * both.sum()))


def by_lasso(
    features: Features, target: Values, count: int | None, penalty: float | None, rng: np.random.Generator
) -> Mask:
    """Keeps those with a coefficient, in L1 logistic regression of categories or L1 linear regression of numbers.

    Every column, level indicators and a numeric target included, is scaled, with its mean in the gaps.
    """
    known = ~np.asarray(pd.isna(target))
    levels = [
        np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(size))
        for codes, size in zip(features.codes.T, features.levels, strict=True)
    ]
    frame = pd.DataFrame(np.hstack([features.numbers, *levels])[known])
    x = ((frame - frame.mean()) / frame.std(ddof=0)).fillna(0.0).to_numpy()
    sizes = np.array([1] * features.numbers.shape[1] + list(features.levels))
    y = target[known]
    if isinstance(y, pd.Categorical):
        sides = np.unique(y.codes)
        fits = [lasso(x, 1.0 * (y.codes == side), True, penalty, rng) for side in sides[len(sides) == 2 :]]
    else:
        fits = [lasso(x, (y - y.mean()) / y.std(), False, penalty, rng)]
    scores = np.maximum.reduceat(np.abs(fits).max(axis=0), np.cumsum(sizes) - sizes)
    return _highest(scores, count or len(scores)) & (scores > 0)


def _highest(scores: Floats, count: int) -> Mask:
    return np.isin(np.arange(len(scores)), np.argsort(-scores, kind="stable")[:count])
