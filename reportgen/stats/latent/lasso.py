"""The lasso, for all penalties of a path at once.

scikit-learn's solvers share a random generator or warning filters between threads, and splits run in threads.
"""

import numpy as np

from ..distributions import expit
from ..sample import Floats

_FOLDS = 5
_PATH = np.geomspace(1, 0.01, 20)
_ITERATIONS = 2000
_TOLERANCE = 1e-6


def lasso(x: Floats, y: Floats, logistic: bool, penalty: float | None, rng: np.random.Generator) -> Floats:
    """Minimises the mean log loss, or half the mean squared error, plus `penalty` × Σ|β| (Tibshirani 1996).

    The columns of `x` are scaled. Without a penalty, five-fold cross-validation chooses one.
    """
    x = np.column_stack([np.ones(len(x)), x])
    if penalty is None:
        penalties, losses = np.abs((y - y.mean()) @ x).max() / len(y) * _PATH, np.zeros(len(_PATH))
        folds = rng.permutation(len(y)) % _FOLDS
        for held in (folds == fold for fold in range(_FOLDS)):
            linear, truth = x[held] @ _path(x[~held], y[~held], logistic, penalties), y[held, None]
            losses += (np.logaddexp(0, linear) - truth * linear if logistic else (linear - truth) ** 2).sum(axis=0)
        penalty = float(penalties[losses.argmin()])
    return _path(x, y, logistic, np.array([penalty]))[1:, 0]


def _path(x: Floats, y: Floats, logistic: bool, penalties: Floats) -> Floats:
    """Accelerated proximal gradient (Beck and Teboulle 2009). The first coefficient is not penalised."""
    gram, moments = x.T @ x / len(x), x.T @ y[:, None] / len(x)
    step = (4 if logistic else 1) / np.linalg.eigvalsh(gram)[-1]
    shrink = step * np.outer(np.arange(len(gram)) > 0, penalties)
    beta = ahead = np.zeros(shrink.shape)
    for iteration in range(_ITERATIONS):
        moved = ahead - step * ((x.T @ expit(x @ ahead) / len(x) if logistic else gram @ ahead) - moments)
        before, beta = beta, np.sign(moved) * np.maximum(np.abs(moved) - shrink, 0)
        if np.abs(beta - ahead).max() < _TOLERANCE:
            break
        ahead = beta + iteration / (iteration + 3) * (beta - before)
    return beta
