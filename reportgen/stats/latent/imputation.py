"""Single imputation of scaled features by chained linear regressions."""

import numpy as np

from ..sample import Floats

_ROUNDS = 10
_RIDGE = 1e-3


def fit_regressions(numbers: Floats) -> Floats:
    """Row j predicts feature j from the others, among the rows that have it. Each round refills the gaps."""
    missing, width = np.isnan(numbers), numbers.shape[1]
    filled, regressions = np.nan_to_num(numbers), np.zeros((width, width))
    for _ in range(_ROUNDS):
        products = filled.T @ filled
        for feature in range(width):
            others, gaps = np.arange(width) != feature, filled[missing[:, feature]]
            known = (products - gaps.T @ gaps) / (len(filled) - len(gaps)) + _RIDGE * np.eye(width)
            regressions[feature, others] = np.linalg.solve(known[others][:, others], known[others, feature])
        filled = impute(numbers, regressions)
    return regressions


def impute(numbers: Floats, regressions: Floats) -> Floats:
    """Each row is filled from its own values alone. Regressions of zero fill in the mean."""
    missing, filled = np.isnan(numbers), np.nan_to_num(numbers)
    gaps = [np.flatnonzero(column) for column in missing.T]
    for _ in range(_ROUNDS):
        for feature, rows in enumerate(gaps):
            filled[rows, feature] = filled[rows] @ regressions[feature]
    return filled
