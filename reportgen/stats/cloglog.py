"""The complementary log-log link, and least-squares regression with it."""

from dataclasses import dataclass

import numpy as np

from .sample import Floats

_ITERATIONS = 100
_TOLERANCE = 1e-8


def cloglog(risk: Floats) -> Floats:
    """log(−log(1 − risk)), which is infinite at 0 and 1."""
    with np.errstate(divide="ignore"):
        return np.log(-np.log1p(-risk))


def inverse_cloglog(linear: Floats) -> tuple[Floats, Floats]:
    """The risk, and its derivative."""
    hazard = np.exp(np.minimum(linear, 50.0))
    return -np.expm1(-hazard), hazard * np.exp(-hazard)


@dataclass(frozen=True)
class CloglogFit:
    coefficients: Floats
    influence: Floats
    """Each row's part in the coefficients' error, a column for each."""
    leverage: Floats


def fit_cloglog(
    values: Floats, covariates: Floats, share: Floats, start: Floats, offset: Floats | float = 0.0
) -> CloglogFit | None:
    """cloglog E[value] = offset + covariates · β, by Gauss–Newton; None if there is no finite minimum.

    This is the estimating equation of R's `geepack::geese` with a Gaussian variance, which takes
    pseudo-values outside 0 to 1.
    """

    def at(beta: Floats) -> tuple[Floats, Floats]:
        fitted, derivative = inverse_cloglog(offset + covariates @ beta)
        return values - fitted, derivative

    beta, (residual, derivative) = start, at(start)
    for _ in range(_ITERATIONS):
        gradient = covariates * derivative[:, None]
        information = gradient.T @ (gradient * share[:, None])
        if np.linalg.eigvalsh(information)[0] < 1e-14:
            return None
        inverse = np.linalg.inv(information)
        step = inverse @ ((share * residual) @ gradient)
        if (length := float(np.abs(step).max())) < _TOLERANCE:
            # Residuals bend the loss where the model is wrong; that counts if it makes the fit less sure.
            bend = share * residual * (1 - np.exp(np.minimum(offset + covariates @ beta, 50.0)))
            observed = information - gradient.T @ (covariates * bend[:, None])
            if np.linalg.eigvalsh(observed)[0] > 0 and np.linalg.inv(observed)[-1, -1] > inverse[-1, -1]:
                inverse = np.linalg.inv(observed)
            moves = share[:, None] * gradient @ inverse
            return CloglogFit(beta, moves * residual[:, None], (moves * gradient).sum(axis=1))
        step *= min(1.0, 2 / length)
        loss = share @ residual**2
        for _ in range(30):
            residual, derivative = at(beta + step)
            if share @ residual**2 <= loss * (1 + 1e-13):
                break
            step /= 2
        beta = beta + step
    return None
