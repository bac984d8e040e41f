"""One latent class fit against StepMix's, from the same starts and with the same steps and tolerances.

Run as `python -m benchmarks.phenotype_fit`.
"""

from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from reportgen.stats.latent.em import Effort, fit
from reportgen.stats.latent.mixture import Features

from .phenotype_cohort import CATEGORICAL, CONTINUOUS, LEVELS, simulate
from .timing import report, side_by_side

# Patients, classes, starts and the share missing.
CASES = [(2000, 4, 100, 0.05), (2000, 4, 100, 0.0), (20_000, 4, 20, 0.05), (2000, 6, 20, 0.05)]


def matrix(frame: pd.DataFrame) -> np.ndarray:
    """Scaled numbers and category codes, with NaN where missing."""
    numbers = frame[CONTINUOUS]
    codes = frame[CATEGORICAL].apply(lambda column: column.map(dict(zip("abcd", range(4), strict=True))))
    return np.hstack([(numbers - numbers.mean()) / numbers.std(ddof=0), codes]).astype(float)


def ours(x: np.ndarray, classes: int, effort: Effort):
    codes = np.nan_to_num(x[:, len(CONTINUOUS) :], nan=-1).astype(np.intp)
    features = Features(x[:, : len(CONTINUOUS)], codes, tuple(LEVELS.values()))
    return fit(features, classes, effort, np.random.RandomState(0))


def theirs(x: np.ndarray, classes: int, effort: Effort):
    """On complete data, StepMix gets its quicker models."""
    from stepmix import StepMix

    suffix = "_nan" * bool(np.isnan(x).any())
    measurement = {
        "continuous": {"model": f"gaussian_diag{suffix}", "n_columns": len(CONTINUOUS)},
        "categorical": {"model": f"categorical{suffix}", "n_columns": len(CATEGORICAL)},
    }
    settings = {"max_iter": effort.max_iterations, "abs_tol": effort.abs_tol, "rel_tol": effort.rel_tol}
    model = StepMix(classes, measurement=measurement, n_init=effort.starts, random_state=0, progress_bar=0, **settings)
    return model.fit(x)


if __name__ == "__main__":
    for n, classes, starts, missing in CASES:
        x = matrix(simulate(n, missing=missing))
        plain = Effort(starts, mixed_starts=False, momentum=False)
        rivals = {"reportgen": partial(ours, x, classes, plain), "StepMix": partial(theirs, x, classes, plain)}
        with threadpool_limits(1):
            timings = side_by_side(rivals, 2)
        report(f"{n:,} patients, {classes} classes, {starts} starts, {missing:.0%} missing", timings)
        reached = timings["reportgen"].answer.log_likelihood, timings["StepMix"].answer.score(x) * n
        print("  log-likelihoods {:.6f} and {:.6f}".format(*reached))
        assert abs(reached[0] - reached[1]) < 1e-3
