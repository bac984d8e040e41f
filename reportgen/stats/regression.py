"""Unpenalised logistic regression, with case weights and an offset."""

from dataclasses import dataclass

import numpy as np

from .distributions import expit
from .sample import Floats

_ITERATIONS = 50
_TOLERANCE = 1e-6
_SINGULAR = 1e-11
_SURE_STEP = 1.75  # a Newton step that moves no logit by more than this always raises the likelihood
_PILOT, _EVERY = 1000, 17


@dataclass(frozen=True)
class LogisticFit:
    coefficients: Floats
    covariance: Floats
    """The inverse information, which suits independent, unweighted rows."""
    fitted: Floats
    influence: Floats
    """Each row's part in the coefficients' error, a column for each."""
    leverage: Floats


def fit_logistic(
    outcome: Floats,
    covariates: Floats,
    weight: Floats | None = None,
    offset: Floats | float = 0.0,
    start: Floats | None = None,
) -> LogisticFit | None:
    """logit P(outcome = 1) = offset + covariates · β, by Newton's method with step halving.

    `covariates` has a column each, with one of ones for an intercept. The result is None where they are
    collinear or the maximum is at infinity (separation).
    """
    weight = np.ones(len(outcome)) if weight is None else weight
    x = np.ascontiguousarray(covariates.T)
    size = np.abs(x).max(axis=1, initial=0.0)
    if not size.all():
        return None
    x = x / size[:, None]
    least = _SINGULAR * weight.sum()

    def likelihood(beta: Floats) -> float:
        linear = offset + beta @ x
        return float(weight @ (outcome * linear - np.logaddexp(0, linear)))

    if len(outcome) > _PILOT * _EVERY:
        # A fit to a few of the rows saves most passes over all of them.
        few = slice(None, None, _EVERY)
        pilot = fit_logistic(
            outcome[few], covariates[few], weight[few], np.broadcast_to(offset, len(weight))[few], start
        )
        start = pilot.coefficients if pilot else start
    beta = np.zeros(len(x)) if start is None else start * size
    # The ridge lets a start far from the maximum, where the information vanishes, take a step.
    products, ridge = (x[:, None] * x).reshape(len(x) ** 2, -1), least * np.identity(len(x))
    for _ in range(_ITERATIONS):
        fitted = expit(beta @ x + offset)
        variance, residual = weight * fitted * (1 - fitted), weight * (outcome - fitted)
        covariance = np.linalg.inv((products @ variance).reshape(ridge.shape) + ridge)
        step = covariance @ (x @ residual)
        length = max(map(abs, step.tolist()))
        if length < _TOLERANCE:
            if covariance.diagonal().max() * least > 0.01:
                return None
            solved = covariance @ x
            return LogisticFit(
                (beta + step) / size,
                covariance / size / size[:, None],
                fitted,
                (solved / size[:, None] * residual).T,
                variance * (covariance.ravel() @ products),
            )
        if length * len(x) > _SURE_STEP:
            step *= min(1.0, (10 + np.abs(beta).max()) / length)
            before = likelihood(beta)
            for _ in range(30):
                if likelihood(beta + step) >= before - 1e-12 * abs(before):
                    break
                step /= 2
        beta = beta + step
    return None
