"""Unpenalised logistic regression, with case weights and an offset."""

from dataclasses import dataclass

import numpy as np

from .distributions import expit
from .sample import Floats

_ITERATIONS = 50
_TOLERANCE = 1e-6
_SINGULAR = 1e-11
_PILOT, _EVERY = 1000, 17


@dataclass(frozen=True)
class LogisticFit:
    coefficients: Floats
    covariance: Floats
    """The inverse information, which suits independent, unweighted rows."""
    fitted: Floats
    influence: Floats
    """Each row's part in the coefficients' error, a column for each."""
    log_likelihood: float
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

    def at(beta: Floats) -> tuple[Floats, float]:
        linear = offset + beta @ x
        fitted = expit(linear)
        # log(1 + eˣ), from the larger of the two probabilities so that it stays finite.
        normaliser = np.maximum(linear, 0) - np.log(np.maximum(fitted, 1 - fitted))
        return fitted, float(weight @ (outcome * linear - normaliser))

    if len(outcome) > _PILOT * _EVERY:
        # A fit to a few of the rows saves most passes over all of them.
        few = slice(None, None, _EVERY)
        pilot = fit_logistic(
            outcome[few], covariates[few], weight[few], np.broadcast_to(offset, len(weight))[few], start
        )
        start = pilot.coefficients if pilot else start
    beta = np.zeros(len(x)) if start is None else start * size
    fitted, likelihood = at(beta)
    for _ in range(_ITERATIONS):
        variance = weight * fitted * (1 - fitted)
        information = (x * variance) @ x.T
        residual = weight * (outcome - fitted)
        # The ridge lets a start far from the maximum, where the information vanishes, take a step.
        covariance = np.linalg.inv(information + least * np.eye(len(x)))
        step = covariance @ (x @ residual)
        length = float(np.abs(step).max())
        if length < _TOLERANCE:
            if covariance.diagonal().max() * least > 0.01:
                return None
            solved = covariance @ x
            return LogisticFit(
                (beta + step) / size,
                covariance / np.outer(size, size),
                fitted,
                (solved / size[:, None] * residual).T,
                likelihood,
                variance * (solved * x).sum(axis=0),
            )
        step *= min(1.0, (10 + np.abs(beta).max()) / length)
        for _ in range(30):
            fitted, trial = at(beta + step)
            if trial >= likelihood - 1e-12 * abs(likelihood):
                break
            step /= 2
        beta, likelihood = beta + step, trial
    return None
